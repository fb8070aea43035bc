"""Word tables, from cells that hold blocks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from georag_li.cleaning.lines import join_lines
from georag_li.document import Block, Kind, Locator, Table

_IN_CELL = (Kind.PARAGRAPH, Kind.HEADING, Kind.LIST, Kind.FORMULA, Kind.CAPTION, Kind.FIGURE)


class WordCell(NamedTuple):
    blocks: list[Block]
    columns: int = 1
    continues_above: bool = False


class WordRow(NamedTuple):
    cells: list[WordCell]
    page: int | None = None


def table_blocks(rows: list[WordRow], place: Locator) -> list[Block]:
    """The table, then what its cells hold besides text: nested tables, notes and comments."""
    inner = [block for row in rows for cell in row.cells for block in cell.blocks]
    if all(len(row.cells) < 2 for row in rows) or (
        len(rows) == 1 and any(b.kind in (Kind.FORMULA, Kind.FIGURE) for b in inner)
    ):
        return inner  # a frame around text, or a formula beside its number
    table = Table()
    for row, cells in zip(rows, _without_split_columns(list(_grid(rows))), strict=True):
        if doubts := [
            doubt for cell in row.cells for block in cell.blocks if block.kind in _IN_CELL for doubt in block.doubts
        ]:
            table.doubts[len(table)] = doubts[0]
        if any(cells):
            table.append(cells, page=row.page)
    others = [block for block in inner if block.kind not in _IN_CELL]
    pages = list(dict.fromkeys(row.page for row in rows))
    spans = [Locator(page=page, paragraph=place.paragraph) for page in pages]
    return [Block(Kind.TABLE, spans=spans, table=table), *others] if len(table) else others


def _grid(rows: list[WordRow]) -> Iterator[list[tuple[str, int]]]:
    """Each place as its text and the identity of the cell that covers it."""
    above: list[tuple[str, int]] = []
    for row in rows:
        places: list[tuple[str, int]] = []
        for cell in row.cells:
            text = _cell_text(cell.blocks)
            merged = cell.continues_above and len(places) < len(above) and not text
            places += [above[len(places)] if merged else (text, id(cell))] * cell.columns
        yield places
        above = places


def _without_split_columns(grid: list[list[tuple[str, int]]]) -> list[list[str]]:
    """Edges dragged a hair apart make columns that only repeat a neighbour."""
    width = max(map(len, grid))
    grid = [row + [("", 0)] * (width - len(row)) for row in grid]
    kept = list(range(width))
    for column in range(width):
        index = kept.index(column)
        beside = kept[max(0, index - 1) : index] + kept[index + 1 : index + 2]
        if beside and all(
            not row[column][1] or any(row[other][1] == row[column][1] for other in beside) for row in grid
        ):
            kept.remove(column)
    return [[row[column][0] for column in kept] for row in grid]


def _cell_text(blocks: list[Block]) -> str:
    text = ""
    for block in blocks:
        for line in (
            (f"${block.text}$" if block.kind == Kind.FORMULA else block.text).split("\n")
            if block.kind in _IN_CELL
            else ()
        ):
            # Two paragraphs never make one number.
            text = f"{text} {line}" if re.search(r"[\dA-Za-z.]$", text) else join_lines([text, line])
    return text.strip()
