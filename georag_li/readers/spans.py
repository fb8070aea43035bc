"""Tables whose cells span rows and columns, as a full grid."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_COLUMN_SPAN = 1000  # as in browsers


class Merged(str):
    """A merged cell's text. The same object stands in every place that the cell covers, unlike equal neighbours."""

    __slots__ = ()


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1
    column: int | None = None  # where the source says which column the cell stands in


def fill_spans(rows: Iterable[Iterable[Cell]]) -> Iterator[list[str]]:
    """Each row, with a merged cell repeated in every place it covers."""
    carried: dict[int, tuple[str, int]] = {}  # column: its text, and how many more rows it covers
    for cells in rows:
        row = {column: text for column, (text, _) in carried.items()}
        carried = {column: (text, left - 1) for column, (text, left) in carried.items() if left > 1}
        column = 0
        for cell in cells:
            column = column if cell.column is None else cell.column
            while column in row and cell.column is None:
                column += 1
            text = Merged(cell.text) if cell.columns > 1 or cell.rows > 1 else cell.text
            for _ in range(min(max(cell.columns, 1), MAX_COLUMN_SPAN)):
                row[column] = text
                if cell.rows > 1:
                    carried[column] = (text, cell.rows - 1)
                column += 1
        yield [row.get(index, "") for index in range(max(row, default=-1) + 1)]
