"""A chart's labels line up as a table's cells do. Its axis tells them apart."""

from itertools import pairwise

from georag_li.geology.cells import read_number
from georag_li.readers.layout.cells import Cells

MIN_TICKS = 5


def is_chart(rows: list[Cells]) -> bool:
    """An outer column counts down in even steps, and most of its numbers stand beside nothing.

    A table of mine levels counts down too, but has something to say of each.
    """
    axes = {column: ticks for column in (0, len(rows[0]) - 1) if (ticks := _ticks(rows, column))}
    plot = [column for column in range(len(rows[0])) if column not in axes]
    return bool(plot) and any(
        sum(not any(rows[row][column] for column in plot) for row in ticks) * 2 >= len(ticks) for ticks in axes.values()
    )


def _ticks(rows: list[Cells], column: int) -> list[int]:
    """The rows of the column's numbers, if they fall in even steps."""
    numbers = {
        index: reading.number
        for index, row in enumerate(rows)
        for word in row[column]
        if (reading := read_number(word.text.removesuffix("%")))
    }
    steps = [above - below for above, below in pairwise(numbers.values())]
    is_scale = len(numbers) >= MIN_TICKS and steps[0] > 0 and len(set(steps)) == 1
    return list(numbers) if is_scale else []
