"""One sheet's rows as blocks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from georag_li.cleaning.lines import join_lines
from georag_li.document import Block, Kind, Locator
from georag_li.readers.grids import GridReader
from georag_li.readers.spans import Merged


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
                active.append((merge, Merged(cells[merge.left])))
        active = [(merge, text) for merge, text in active if index < merge.bottom]
        for merge, text in active:
            cells += [""] * (merge.right - len(cells))
            cells[merge.left : merge.right] = [text] * (merge.right - merge.left)
        yield cells


def sheet_blocks(name: str, rows: Iterable[list[str]]) -> list[Block]:
    grid = GridReader(sheet=name)
    above: list[str] = []
    for number, cells in enumerate(rows, 1):
        is_merged = Merged in map(type, cells)
        carried = (
            [isinstance(a, Merged) and a is b for a, b in zip(cells, above, strict=False) if a] if is_merged else []
        )
        # Report generators draw on a fine grid, where a row may hold nothing but the lower parts of tall cells.
        if not carried or sum(carried) < sum(map(bool, cells)):
            repeats = (
                {c for c in range(1, len(cells)) if isinstance(cells[c], Merged) and cells[c] is cells[c - 1]}
                if is_merged
                else None
            )
            grid.row(
                [_one_line(cell) if "\n" in cell else cell for cell in cells],
                number,
                repeats=repeats,
                hangs=any(carried),
            )
        above = cells
    blocks = grid.finish()
    return [Block(Kind.HEADING, name, [Locator(sheet=name)], level=1), *blocks] if blocks else []


def _one_line(cell: str) -> str:
    text = ""
    for line in cell.splitlines():
        # A break that someone typed after a number is not a break inside one.
        text = f"{text} {line.strip()}".rstrip() if text[-1:].isdigit() else join_lines([text, line])
    return text
