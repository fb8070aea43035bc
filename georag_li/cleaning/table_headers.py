"""Which rows of a table are its header, and which rows belong to one drill hole."""

import re
from collections.abc import Sequence
from itertools import pairwise

from georag_li.document import Block, Table
from georag_li.geology.cells import is_missing, is_value
from georag_li.geology.columns import is_unit, understand_columns

Row = Sequence[str]
MAX_HEADER_ROWS = 20
USUAL_HEADER_ROWS = 8
MAX_HEADER_CELL = 150  # characters
SAMPLE_ROWS = 60
_YEAR = re.compile(r"(?:19|20)\d\d")


def understand_tables(blocks: list[Block]) -> None:
    for block in blocks:
        if (table := block.table) is not None:
            if table.header_rows is None:
                rows = table.head(SAMPLE_ROWS)
                table.header_rows = count_header_rows(rows)
                if not table.is_dataset:
                    table.header_rows = next(
                        (n for n in range(1, table.header_rows) if not _stacks(rows[n - 1], rows[n])), table.header_rows
                    )
            if table.is_dataset:
                _break_at_holes(table)


def _stacks(above: Row, row: Row) -> bool:
    """In a report, a header's second row shows itself by merged or empty cells, or by units."""
    if max(map(len, row)) > MAX_HEADER_CELL:
        return False
    merged = any(a == b for a, b in (*pairwise(above), *zip(above, row, strict=True)))
    return merged or not all(above) or not all(row) or any(map(is_unit, row[1:]))


def is_unit_row(row: Row) -> bool:
    filled = [cell for cell in row if cell and not is_missing(cell)]
    return (bool(filled) and sum(map(is_unit, filled)) * 3 >= len(filled) * 2) or (
        len(filled) > 1 and filled[0] in ("单位", "Unit", "Units") and not any(map(is_value, filled))
    )


def has_values(row: Row) -> bool:
    return any(map(is_value, row))


def count_header_rows(rows: Sequence[Row]) -> int:
    """The header is what stands above the first row that has numbers where the table has numbers."""
    if len(rows) < 2:
        return 0
    numeric = _numeric_columns(rows)
    count = 0
    if numeric:
        while count < min(MAX_HEADER_ROWS, len(rows) - 1) and _is_heading_row(rows, count, numeric):
            count += 1
    elif not has_values(rows[0]):
        stacked = len(rows) > 2 and any(a and a == b for a, b in zip(rows[0], rows[0][1:], strict=False))
        count = 2 if stacked else 1
    # A row of units closes the header, even one that holds numbers such as sieve sizes.
    for index in range(count, min(USUAL_HEADER_ROWS, len(rows) - 1)) if count else ():
        if is_unit_row(rows[index]):
            return index + 1
    return count


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    body = rows[min(USUAL_HEADER_ROWS, len(rows) // 2) :]
    body = [row for row in body if sum(map(is_value, row)) * 2 > sum(map(bool, row))] or body
    columns = []
    for column in range(max(map(len, rows))):
        cells = [row[column] for row in body if column < len(row) and row[column] and not is_missing(row[column])]
        if cells and sum(map(is_value, cells)) * 5 >= len(cells) * 3:
            columns.append(column)
    return columns


def _is_heading_row(rows: Sequence[Row], index: int, numeric: list[int]) -> bool:
    row = rows[index]
    cells = [row[column] for column in numeric if column < len(row) and row[column]]
    if index and len(set(row)) == 1:
        return False  # a band across the table, such as `Indicated`
    values = [cell for cell in cells if is_value(cell) or is_missing(cell)]
    if len(values) > 1 and all(map(_YEAR.fullmatch, values)) and len(set(values)) > 1:
        return not any(_YEAR.fullmatch(cell) for cell in rows[-1])
    # A cell merged down from the header carries the header with it.
    merged_down = index > 0 and bool(row[0]) and row[0] == rows[0][0] and row[0] != rows[-1][0] and not is_value(row[0])
    return merged_down or len(values) * 2 < len(cells)


def _break_at_holes(table: Table) -> None:
    roles = [column.role for column in understand_columns(table.column_names)]
    if "hole" not in roles:
        return
    column, hole = roles.index("hole"), ""
    starts = []
    for index, row in enumerate(table):
        if row[column] and row[column] != hole:  # an empty cell means "as above"
            hole = row[column]
            starts.append(index)
    table.breaks = starts
