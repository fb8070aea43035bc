"""One sheet's rows as blocks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from georag_li.cleaning.lines import join_lines
from georag_li.document import Block, Kind, Locator
from georag_li.readers.grids import GridReader


class Merge(NamedTuple):
    """Counted from 0, with the ends left out."""

    top: int
    bottom: int
    left: int
    right: int


def fill_merges(rows: Iterable[list[str]], merges: list[Merge]) -> Iterator[list[str]]:
    coming = sorted(merges, reverse=True)
    active: list[tuple[Merge, str]] = []
    for index, cells in enumerate(rows):
        while coming and coming[-1].top <= index:
            merge = coming.pop()
            if merge.left < len(cells) and cells[merge.left]:
                active.append((merge, cells[merge.left]))
        active = [(merge, text) for merge, text in active if index < merge.bottom]
        for merge, text in active:
            cells += [""] * (merge.right - len(cells))
            cells[merge.left : merge.right] = [text] * (merge.right - merge.left)
        yield cells


def sheet_blocks(name: str, rows: Iterable[list[str]]) -> list[Block]:
    grid = GridReader(sheet=name)
    for number, cells in enumerate(rows, 1):
        grid.row([_one_line(cell) if "\n" in cell else cell for cell in cells], number)
    blocks = grid.finish()
    return [Block(Kind.HEADING, name, [Locator(sheet=name)], level=1), *blocks] if blocks else []


def _one_line(cell: str) -> str:
    lines = cell.splitlines()
    # A break that someone typed between two numbers is not a break inside one.
    return " ".join(lines) if any(line[-1:].isdigit() for line in lines[:-1]) else join_lines(lines)
