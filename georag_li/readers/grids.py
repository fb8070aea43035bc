"""Rows of a sheet or an export to blocks: titles and notes as paragraphs, and one table for each header."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from georag_li.cleaning.table_headers import MAX_HEADER_ROWS, SAMPLE_ROWS, count_header_rows, has_values, is_unit_row
from georag_li.document import Block, Kind, Locator, Table
from georag_li.geology.cells import is_missing, is_value
from georag_li.geology.columns import understand_columns

COMMENT_MARKS = ("#", "//", "!")
_NOTE_STARTS = ("注", "备注", "说明", "Note", "note", "Source", *COMMENT_MARKS)
MIN_KNOWN_COLUMNS = 2  # names such as 孔号 and 深度 that make a row a header with no gap above it


class GridReader:
    """Takes rows one at a time, so that a million of them are never held as lists."""

    def __init__(self, sheet: str | None = None) -> None:
        self._sheet = sheet
        self._blocks: list[Block] = []
        self._table: Table | None = None
        self._header: list[list[str]] = []
        self._has_data = False
        self._numeric = -1  # a column that held a number in the first row of data
        self._gap = False
        self._hanging = 0  # rows that cells of the first row, directly or in turn, are merged down into
        self._repeats: dict[int, set[int]] = {}  # by row
        self._lone: list[tuple[list[str], Locator]] = []  # rows of one value: a title or a band, as the next row tells

    def blank(self) -> None:
        self._gap = True

    def note(self, text: str, line: int, offset: int | None = None) -> None:
        self._blocks.append(Block(Kind.PARAGRAPH, text, [Locator(line=line, sheet=self._sheet, offset=offset)]))

    def row(
        self,
        cells: list[str],
        line: int,
        offset: int | None = None,
        doubt: str | None = None,
        repeats: set[int] | None = None,
        hangs: bool = False,
    ) -> None:
        """`repeats` are the columns merged with the one to their left; `hangs` says that a cell is merged from above."""
        table, column = self._table, self._numeric
        # Nearly every row takes this short way.
        plain = table is not None and not self._gap and not self._lone and 0 <= column < len(cells)
        if not (plain and (hangs or (cells[column][:1].isdigit() and not repeats))):
            table = self._place(cells, Locator(line=line, sheet=self._sheet, offset=offset))
        if table is not None:
            if doubt:
                table.doubts[len(table)] = doubt
            if hangs and len(table) == self._hanging + 1:
                self._hanging += 1
            if repeats:
                self._repeats[len(table)] = repeats
            table.append(cells, line=line)

    def finish(self) -> list[Block]:
        self._close()
        return self._blocks

    def _place(self, cells: list[str], place: Locator) -> Table | None:
        """The table that the row belongs to, or None if it is no row."""
        filled = list(dict.fromkeys(cell for cell in cells if cell))
        if not filled:
            self._gap = True
            return None
        if self._is_lone(cells, filled):
            self._lone.append((cells, place))
            return None
        is_data = has_values(cells)
        if self._table is not None and self._has_data and not is_data:
            is_repeated = _trimmed(cells) in self._header
            if is_repeated and not self._lone:
                self._gap = True
                return None
            if is_repeated or self._is_new_header(cells, filled):
                self._close()
        if self._table is None or (not self._header and not self._has_data):
            self._close()
            self._table = Table()
            self._table.is_dataset = True
            self._blocks.append(Block(Kind.TABLE, spans=[place], table=self._table))
        table = self._table
        if (self._gap or self._lone) and self._has_data:
            table.breaks.append(len(table))
        for band, band_place in self._lone:
            table.append(band, line=band_place.line)
        self._gap, self._lone = False, []
        if is_data and not self._has_data:
            self._has_data = True
        elif not self._has_data and len(self._header) < MAX_HEADER_ROWS:
            self._header.append(_trimmed(cells))
        if is_data and self._numeric < 0:
            self._numeric = max(index for index, cell in enumerate(cells) if is_value(cell))
        return table

    def _is_lone(self, cells: list[str], filled: list[str]) -> bool:
        if self._table is None and all(":" in cell or "：" in cell for cell in filled) and not has_values(cells):
            return True  # 工程名称: …   日期: …
        if filled[0].endswith((":", "：")) and len(filled) == 2 and (self._table is None or self._gap or self._lone):
            return True  # a label and its value
        if (
            len(filled) > 1
            or is_value(filled[0])
            or is_missing(filled[0])
            or (self._table is not None and is_unit_row(cells))
        ):
            return False
        spread = len(cells) == 1 or sum(map(bool, cells)) > max(1, len(cells) // 2)
        return self._table is None or self._gap or bool(self._lone) or spread or filled[0].startswith(_NOTE_STARTS)

    def _is_new_header(self, cells: list[str], filled: list[str]) -> bool:
        if any(map(is_missing, filled)):
            return False
        known = sum(column.role is not None for column in understand_columns(cells))
        fills_numbers = (
            self._numeric >= len(cells) or bool(cells[self._numeric]) or len(filled) == len(_trimmed(cells)) > 2
        )
        return known >= MIN_KNOWN_COLUMNS or ((self._gap or bool(self._lone)) and fills_numbers)

    def _close(self) -> None:
        for block in self._blocks[::-1] if self._table is not None else ():
            if block.table is not None and block.table is self._table:
                if self._hanging and self._header and self._hanging + 1 < len(block.table):
                    block.table.header_rows = max(self._hanging + 1, count_header_rows(block.table.head(SAMPLE_ROWS)))
                block.table = _as_seen(block.table, self._repeats)
                block.spans.append(replace(block.place, line=block.table.line_of(len(block.table) - 1), offset=None))
                break
        for cells, place in self._lone:
            self._blocks.append(Block(Kind.PARAGRAPH, " ".join(dict.fromkeys(filter(None, cells))), [place]))
        self._table, self._header, self._lone, self._repeats = None, [], [], {}
        self._has_data, self._gap, self._numeric, self._hanging = False, False, -1, 0


def _trimmed(cells: Sequence[str]) -> list[str]:
    end = max((index + 1 for index, cell in enumerate(cells) if cell), default=0)
    return list(cells[:end])


def _as_seen(table: Table, repeats: dict[int, set[int]]) -> Table:
    """Without columns that have no name and no value, or that only widen the one to their left."""
    empty = set(range(table.width))
    for row in table:
        if not (empty := {column for column in empty if not row[column]}):
            break
    widening = _widening_columns(table, repeats) if repeats else set()
    if not empty and not widening:
        return table
    starts = [column for column in range(table.width) if column not in empty | widening]
    groups = list(pairwise([*starts, table.width]))
    narrow = Table([" ".join(dict.fromkeys(filter(None, row[start:end]))) for start, end in groups] for row in table)
    narrow.header_rows = table.header_rows
    narrow.lines, narrow.doubts, narrow.breaks, narrow.is_dataset = table.lines, table.doubts, table.breaks, True
    return narrow


def _widening_columns(table: Table, repeats: dict[int, set[int]]) -> set[int]:
    header = table.header_rows or count_header_rows(table.head(SAMPLE_ROWS))
    columns = set().union(*repeats.values())
    merged_values: set[int] = set()
    for index, row in enumerate(table):
        if index >= header and has_values(row):
            merged_values |= repeats.get(index, set())
            columns = {column for column in columns if not row[column] or column in repeats.get(index, ())}
    # An empty column with a heading of its own is still a column.
    headed = {c for row in table.head(header) for c in columns if row[c] and row[c - 1] and row[c] != row[c - 1]}
    return columns - (headed - merged_values)
