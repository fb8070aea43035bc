"""Reading order: a page cut at its gutters, and at whatever spans them."""

from collections.abc import Iterator, Sequence

from georag_li.readers.layout.geometry import Piece, bounds, level_with, rows_of
from georag_li.readers.layout.items import PICTURE, Group, Item

COLUMN_EMS = 9  # a line of a column is at least this long
MIN_COLUMN_LINES = 3
MIN_GUTTER = 0.7  # ems
INSET_SIZE = 10.0  # points; a table or figure counts as lines of this size
MAX_CUTS = 8  # within one another


def text_columns(items: Sequence[Item], depth: int = 0) -> Iterator[list[Item]]:
    """Groups of items that each read from top to bottom, in reading order."""
    gutter = _gutter(items) if depth < MAX_CUTS else None
    if gutter is None:
        if items:
            yield list(items)
        return
    spanning = _spanning(items, gutter)
    bands: list[tuple[bool, list[Item]]] = []
    for item in sorted(items, key=lambda item: item.y0 + item.y1):
        if not bands or bands[-1][0] != (id(item) in spanning):
            bands.append((id(item) in spanning, []))
        bands[-1][1].append(item)
    across: list[Item] = []  # what stands on one side only reads on with the spanning text
    for is_spanning, band in bands:
        sides = [item for item in band if item.x1 <= gutter], [item for item in band if item.x1 > gutter]
        if is_spanning or not all(sides) or not _column_lines(band):
            across += band
            continue
        for part in (across, *sides):
            yield from text_columns(part, depth + 1)
        across = []
    yield from text_columns(across, depth + 1) if len(across) < len(items) else [across]


def _column_lines(items: Sequence[Item]) -> list[Piece]:
    lines = []
    for item in items:
        if isinstance(item, Piece):
            lines.append(item)
        elif isinstance(item, Group) and item.kind != PICTURE:
            lines += (Piece([], item.x0, piece.y0, item.x1, piece.y1, piece.size) for piece, *_ in rows_of(item.pieces))
        else:
            tops = range(int(item.y0), int(item.y1 - INSET_SIZE), int(2 * INSET_SIZE))
            lines += (Piece([], item.x0, top, item.x1, top + INSET_SIZE, INSET_SIZE) for top in tops)
    return [line for line in lines if line.x1 - line.x0 >= COLUMN_EMS * line.size]


def _gutter(items: Sequence[Item]) -> float | None:
    """The place with the most lines of text side by side, less those that cross it."""
    lines = _column_lines(items)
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
    # The box of an L-shaped figure may hold a column of text.
    spanning = {
        id(item)
        for item in items
        for other in crossing
        if item is other or (level_with(item, other) and not (isinstance(other, Group) and other.kind == PICTURE))
    }
    # A table across both columns may have no cell on the gutter.
    for row in rows_of(item for item in items if isinstance(item, Piece)):
        x0, _, x1, _ = bounds(row)
        if len(row) > 3 and x0 < gutter < x1 and not _column_lines(row):
            spanning.update(map(id, row))
    return spanning
