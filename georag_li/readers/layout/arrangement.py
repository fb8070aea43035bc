"""A page's pieces as tables, figures, formulas and text: by geometry, or within the layout model's regions."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from georag_li.cleaning.kinds import is_caption
from georag_li.document import Box
from georag_li.geology.cells import is_value
from georag_li.readers.layout.aligned_tables import aligned_grid
from georag_li.readers.layout.cells import Grid
from georag_li.readers.layout.formulas import is_wordy
from georag_li.readers.layout.furniture import is_marginal
from georag_li.readers.layout.geometry import (
    Page,
    Piece,
    Placed,
    Region,
    bounds,
    clusters,
    grown,
    inside,
    joined,
    pieces_of,
    rows_of,
    without,
)
from georag_li.readers.layout.items import FORMULA, MARGINS, PICTURE, TABLE, Group, Item
from georag_li.readers.layout.table_regions import find_lined_tables, is_prose

GUTTER = 2.5  # ems
NEAR = 10.0  # points
AXIS_REACH = 36.0
SLACK = 3.0  # points around a region
SAME_TABLE = 0.85  # share of words that two finders must have in common


def by_geometry(page: Page, ruled: list[Grid], pieces: list[Piece]) -> list[Item]:
    lined = list(find_lined_tables(page.level_rules, pieces))
    figures = _figures(page.art, _outside(pieces, lined), [*ruled, *lined])
    return [
        *without(_outside(pieces, lined), (piece for figure in figures for piece in figure.pieces)),
        *ruled,
        *lined,
        *figures,
    ]


def by_regions(
    page: Page, ruled: list[Grid], pieces: list[Piece], regions: list[Region]
) -> tuple[list[Item], list[Piece]]:
    """The items, and the furniture that repetition did not show. Cells that are drawn and filled outrank the model."""
    tables = [region for region in regions if region.kind == TABLE]
    grids = [grid for grid in ruled if _stands(grid, page, tables, pieces)]
    pieces = pieces + pieces_of(word for grid in without(ruled, grids) for word in grid.words)
    grids += (grid for grid in find_lined_tables(page.level_rules, pieces) if _agrees(grid, tables, pieces, page))
    pieces = _outside(pieces, without(grids, ruled))
    for region in tables:
        found = list(_tables_in(region, page, pieces, grids))
        grids, pieces = grids + found, _outside(pieces, found)
    regions = [region for region in regions if region.kind != PICTURE or _has_drawing(region.box, page)]
    figures = _figures(page.art, pieces, grids, regions)
    pieces = without(pieces, (piece for figure in figures for piece in figure.pieces))
    members: dict[int, list[Piece]] = {}
    loose: list[Piece] = []
    for piece in pieces:
        home = next(
            (i for i, r in enumerate(regions) if r.kind not in (TABLE, PICTURE) and inside(piece, grown(r.box, SLACK))),
            None,
        )
        if home is not None and regions[home].kind == FORMULA and is_wordy(piece.text):
            home = None
        (loose if home is None else members.setdefault(home, [])).append(piece)
    groups = [Group.of(regions[index].kind, side) for index, own in members.items() for side in _sides(own)]
    margins = [group for group in groups if group.kind in MARGINS and is_marginal(group.pieces, page, pieces)]
    return [*loose, *without(groups, margins), *grids, *figures], [piece for group in margins for piece in group.pieces]


def _sides(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """The model sometimes joins running text to what stands across a gutter from it."""
    lanes = clusters(((piece.x0, 0, piece.x1, 0) for piece in pieces), GUTTER * pieces[0].size)
    if len(lanes) < 2 or not any(map(is_prose, pieces)) or (len(lanes) == 2 and len(rows_of(pieces)) == 1):
        yield pieces
    else:
        yield from ([piece for piece in pieces if x0 <= piece.x0 <= x1] for x0, _, x1, _ in sorted(lanes))


def _outside(pieces: list[Piece], grids: Sequence[Grid]) -> list[Piece]:
    return [piece for piece in pieces if not any(grid.holds(piece) for grid in grids)]


def _share(items: Sequence[Placed], boxes: Sequence[Box]) -> float:
    return sum(any(inside(item, grown(box, SLACK)) for box in boxes) for item in items) / max(len(items), 1)


def is_plain(grid: Grid, page: Page) -> bool:
    """A chart's grid lines, or a frame around paragraphs, make cells too."""
    cells = list({id(cell): cell for row in grid.cells for cell in row}.values())
    return (
        grid.is_drawn
        and len(grid.cells) > 1
        and sum(map(bool, cells)) * 5 >= len(cells) * 3
        and _share(grid.words, page.art) < 0.3
    )


def _stands(grid: Grid, page: Page, tables: list[Region], pieces: list[Piece]) -> bool:
    own = [region for region in tables if _share(grid.words, [region.box]) > 0.5]
    if own:  # unless the rules hold only part of the table
        beyond = sum(len(piece.words) for piece in pieces if inside(piece, own[0].box) and not is_prose(piece))
        return beyond * 2 <= len(grid.words) and (
            is_plain(grid, page) or _share(grid.words, [r.box for r in tables]) > 0.7
        )
    return is_plain(grid, page)


def _agrees(grid: Grid, tables: list[Region], pieces: list[Piece], page: Page) -> bool:
    """Rules mark a table's edges more exactly than the model does, and a full table is one even if it says no."""
    for region in tables:
        if (share := _share(grid.words, [region.box])) > 0.5:
            held = [piece for piece in pieces if inside(piece, region.box)]
            return min(share, _share(held, [bounds([grid])])) >= SAME_TABLE
    is_full = sum(map(bool, grid.distinct)) >= SAME_TABLE * len(grid.distinct)
    return is_full and sum(is_value(word.text) for word in grid.words) > 2 and _share(grid.words, page.art) < 0.3


def _tables_in(region: Region, page: Page, pieces: list[Piece], others: list[Grid]) -> Iterator[Grid]:
    if any(_share(grid.words, [region.box]) > 0.5 for grid in others):
        return
    x0, y0, x1, y1 = box = grown(region.box, SLACK)
    rows = rows_of(piece for piece in pieces if inside(piece, box))
    rules = [rule for rule in page.level_rules if rule.start < x1 and x0 < rule.end]
    walls = [
        rule.position for rule in page.upright_rules if x0 < rule.position < x1 and rule.start < y1 and y0 < rule.end
    ]
    for is_between, run in groupby(rows, key=lambda row: is_caption(joined(row).text)):
        if not is_between and (grid := aligned_grid([piece for row in run for piece in row], rules, walls, region)):
            yield grid


def _has_drawing(box: Box, page: Page) -> bool:
    """The model takes scattered words for a picture even where nothing is drawn."""
    x0, y0, x1, y1 = grown(box, NEAR)
    rules = [
        *((r.start, r.position, r.end, r.position) for r in page.level_rules),
        *((r.position, r.start, r.position, r.end) for r in page.upright_rules),
    ]
    return any(other[0] < x1 and x0 < other[2] and other[1] < y1 and y0 < other[3] for other in (*page.art, *rules))


def _figures(
    art: Sequence[Box], pieces: list[Piece], grids: Sequence[Grid], regions: Sequence[Region] = ()
) -> list[Group]:
    """Each with its labels. Running text and captions are never labels, whatever picture lies under them."""
    texts = [region.box for region in regions if region.kind not in (PICTURE, TABLE)]
    figures: list[Group] = []
    for box in (*(region.box for region in regions if region.kind == PICTURE), *art):
        over = sum(
            is_prose(p) and p.x0 < box[2] - SLACK and box[0] + SLACK < p.x1 and box[1] < p.y0 < box[3] for p in pieces
        )
        if (over > 2 and box in art) or any(_share(grid.words, [box]) > 0.3 for grid in grids):
            continue
        # An axis's numbers stand just outside what is drawn.
        held = [p for p in pieces if inside(p, grown(box, AXIS_REACH if is_value(p.text) and box in art else SLACK))]
        held = [piece for piece in held if not is_caption(piece.text)]
        labels = [p for p in held if not is_prose(p) and not any(inside(p, text) for text in texts)]
        if sum(len(piece.text) for piece in labels) * 2 < sum(len(piece.text) for piece in held):
            continue
        figure = Group(PICTURE, labels, *box)
        pieces = without(pieces, labels)
        if twin := next((f for f in figures if inside(f, box) or inside(figure, (f.x0, f.y0, f.x1, f.y1))), None):
            twin.pieces += labels
        else:
            figures.append(figure)
    return figures
