"""A table that holds millions of rows in little memory."""

import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

# ASCII's unit and record separators. Rows are kept joined, so one string operation treats thousands of cells.
CELL_END = "\x1f"
ROW_END = "\x1e"
ROWS_PER_PACK = 4096
_SEPARATORS_TO_SPACES = str.maketrans(CELL_END + ROW_END, "  ")


class Table:
    """Rows of cells as printed, header rows first. A merged cell is repeated in each place it covers."""

    def __init__(self, rows: Iterable[Sequence[str]] = (), header_rows: int | None = None) -> None:
        self.header_rows = header_rows  # None until known
        self.width = 0
        self.is_dataset = False  # an export or sheet, as opposed to a table in a report
        self.breaks: list[int] = []  # rows that begin a batch or a drill hole
        self.doubts: dict[int, str] = {}
        self.null = ""  # the file's own mark for a missing value
        self.pages = array("I")  # by row; 0 is unknown
        self.lines = array("I")
        self._packs: list[bytes] = []
        self._open: list[str] = []
        for row in rows:
            self.append(row)

    def __len__(self) -> int:
        return len(self.pages)

    def __iter__(self) -> Iterator[list[str]]:
        return chain.from_iterable(self.batches())

    def append(self, cells: Sequence[str], page: int | None = None, line: int | None = None) -> None:
        joined = CELL_END.join(cells)
        if ROW_END in joined or joined.count(CELL_END) >= len(cells):
            joined = CELL_END.join(cell.translate(_SEPARATORS_TO_SPACES) for cell in cells)
        if len(cells) > self.width:
            self.width = len(cells)
        self.pages.append(page or 0)
        self.lines.append(line or 0)
        self._open.append(joined)
        if len(self._open) == ROWS_PER_PACK:
            self._packs.append(_pack(ROW_END.join(self._open)))
            self._open = []

    def extend(self, other: "Table", skip: int = 0) -> None:
        """Append another table's rows, after its first `skip`, with their places and doubts."""
        for row, cells in islice(enumerate(other), skip, None):
            if row in other.doubts:
                self.doubts[len(self)] = other.doubts[row]
            self.append(cells, other.page_of(row), other.line_of(row))

    def page_of(self, row: int) -> int | None:
        return self.pages[row] or None

    def line_of(self, row: int) -> int | None:
        return self.lines[row] or None

    def head(self, count: int) -> list[list[str]]:
        return list(islice(self, count))

    @property
    def header(self) -> list[list[str]]:
        return self.head(self.header_rows or 0)

    @property
    def column_names(self) -> list[str]:
        """Each column's stacked header cells as one name, such as `品位/% Cu`."""
        return [_stacked_name(cells) for cells in zip(*self.header, strict=True)] or [""] * self.width

    def texts(self) -> Iterator[str]:
        """The rows, some thousands at a time, parted by CELL_END and ROW_END. Short rows are not padded."""
        yield from map(_unpack, self._packs)
        if self._open:
            yield ROW_END.join(self._open)

    def batches(self) -> Iterator[list[list[str]]]:
        for text in self.texts():
            rows = [row.split(CELL_END) for row in text.split(ROW_END)]
            for row in rows:
                if len(row) < self.width:
                    row += [""] * (self.width - len(row))
            yield rows

    def rewrite(self, change: Callable[[str], str]) -> None:
        """Apply a change of characters, which must leave the separators alone, to every cell."""
        for index, pack in enumerate(self._packs):
            text = _unpack(pack)
            if (changed := change(text)) != text:
                self._packs[index] = _pack(changed)
        if self._open:
            self._open = change(ROW_END.join(self._open)).split(ROW_END)


def _pack(text: str) -> bytes:
    return zlib.compress(text.encode("utf-8", "surrogatepass"), level=1)


def _unpack(pack: bytes) -> str:
    return zlib.decompress(pack).decode("utf-8", "surrogatepass")


def _stacked_name(cells: Sequence[str]) -> str:
    name = previous = ""
    for cell in cells:
        if cell and cell != previous:
            # Narrow Chinese columns are headed one character a row: 含, 水, 率.
            joins = not name or (len(previous) <= 2 and len(cell) <= 2 and min(previous[-1], cell[0]) >= "\u4e00")
            name += cell if joins else f" {cell}"
            previous = cell
    return name
