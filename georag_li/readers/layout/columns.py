"""Reading order: a page cut at its gutters, and at whatever spans them."""

from collections.abc import Iterator, Sequence

from georag_li.readers.layout.cells import Grid
from georag_li.readers.layout.geometry import Piece, bounds, level_with, rows_of

Item = Piece | Grid
COLUMN_EMS = 9  # a line of a column is at least this long
MIN_COLUMN_LINES = 3
MIN_GUTTER = 0.7  # ems


def text_columns(items: Sequence[Item]) -> Iterator[list[Item]]:
    """Groups of items that each read from top to bottom, in reading order."""
    gutter = _gutter(items)
    if gutter is None:
        if items:
            yield list(items)
        return
    spanning = _spanning(items, gutter)
    band: list[Item] = []
    across: list[Item] = []
    for item in sorted(items, key=lambda item: item.y0 + item.y1):
        if id(item) in spanning:
            yield from _band(band, gutter, across)
            band = []
            across.append(item)
        else:
            band.append(item)
    yield from _band(band, gutter, across)
    if across:
        yield across


def _band(band: list[Item], gutter: float, across: list[Item]) -> Iterator[list[Item]]:
    """The columns between two spanning items. What stands on one side only reads on with the spanning text."""
    sides = [item for item in band if item.x1 <= gutter], [item for item in band if item.x1 > gutter]
    if not all(sides) or not any(_is_column_line(item) or isinstance(item, Grid) for item in band):
        across += band
        return
    if across:
        yield across[:]
        across.clear()
    for side in sides:
        yield from text_columns(side)


def _is_column_line(item: Item) -> bool:
    return isinstance(item, Piece) and item.x1 - item.x0 >= COLUMN_EMS * item.size


def _gutter(items: Sequence[Item]) -> float | None:
    """The place with the most lines of text side by side, less those that cross it."""
    lines = [item for item in items if isinstance(item, Piece) and _is_column_line(item)]
    best, best_score = None, 0.0
    for start in sorted({round(line.x0) for line in lines}):
        x = start - 2.0
        left, right = [line for line in lines if line.x1 <= x], [line for line in lines if line.x0 > x]
        if min(len(left), len(right)) < MIN_COLUMN_LINES:
            continue
        top, bottom = (
            max(min(p.y0 for p in side) for side in (left, right)),
            min(max(p.y1 for p in side) for side in (left, right)),
        )
        beside = min(sum(top - p.size <= p.y0 and p.y1 <= bottom + p.size for p in side) for side in (left, right))
        crossing = sum(item.x0 <= x < item.x1 and top <= item.y0 <= bottom for item in items)
        size = right[0].size
        gap = min(p.x0 for p in right) - sorted(p.x1 for p in left)[len(left) * 9 // 10]
        if beside >= MIN_COLUMN_LINES and gap >= MIN_GUTTER * size and (score := beside - crossing / 2) > best_score:
            best, best_score = x, score
    return best


def _spanning(items: Sequence[Item], gutter: float) -> set[int]:
    crossing = [item for item in items if item.x0 <= gutter < item.x1]
    spanning = {
        id(item)
        for item in items
        if any(item is other or (isinstance(item, Piece) and level_with(item, other)) for other in crossing)
    }
    # A table across both columns may have no cell on the gutter.
    for row in rows_of(item for item in items if isinstance(item, Piece)):
        x0, _, x1, _ = bounds(row)
        if len(row) > 3 and x0 < gutter < x1 and not any(map(_is_column_line, row)):
            spanning.update(map(id, row))
    return spanning
