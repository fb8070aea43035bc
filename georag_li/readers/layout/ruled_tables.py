"""Tables whose cells are drawn."""

import itertools
from bisect import bisect
from collections.abc import Iterator, Sequence

from georag_li.cleaning.kinds import is_caption
from georag_li.document import Box
from georag_li.geology.cells import is_value
from georag_li.readers.layout.aligned_tables import aligned_grid
from georag_li.readers.layout.cells import Cells, Grid, cell_lines, cell_text
from georag_li.readers.layout.geometry import (
    Page,
    Rule,
    Word,
    inside,
    joined,
    middle,
    pieces_of,
    rows_of,
    without,
)
from georag_li.readers.layout.table_regions import NOTE, add_header_above

TOUCH = 3.5  # points by which rules may miss each other
MIN_CELL = 4.5  # points; closer rules are one double rule
MIN_FILLED = 0.25  # of the cells; charts and drawings have fewer
BLANK_LINE = 1.6  # times the usual step between lines
MAX_RULES = 1500  # more than this is a drawing


def find_ruled_tables(page: Page, words: list[Word]) -> Iterator[Grid]:
    if len(page.level_rules) + len(page.upright_rules) > MAX_RULES:
        return
    taken: set[int] = set()
    frames = sorted(_frames(page.level_rules, page.upright_rules), key=lambda frame: _area(_extent(*frame)))
    for level, upright in frames:
        box = _extent(level, upright)
        own = [word for word in words if inside(word, box) and id(word) not in taken]
        if own and (grid := _grid(own, level, upright, box)):
            add_header_above(grid, [word for word in words if id(word) not in taken])
            taken.update(map(id, own))
            yield grid


def _frames(level: Sequence[Rule], upright: Sequence[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Sets of rules that touch one another."""
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for post in upright:
        beams = {
            beam
            for beam in level
            if post.start - TOUCH <= beam.position <= post.end + TOUCH
            and beam.start - TOUCH <= post.position <= beam.end + TOUCH
        }
        posts = {post}
        for group in [group for group in groups if group[0] & beams]:
            groups.remove(group)
            beams |= group[0]
            posts |= group[1]
        groups.append((beams, posts))
    return ((sorted(beams), sorted(posts)) for beams, posts in groups if len(beams) > 1)


def _extent(level: list[Rule], upright: list[Rule]) -> Box:
    return (
        min(r.start for r in level),
        min(level[0].position, *(r.start for r in upright)),
        max(r.end for r in level),
        max(level[-1].position, *(r.end for r in upright)),
    )


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _edges(positions: list[float]) -> list[float]:
    edges: list[float] = []
    for position in sorted(positions):
        if not edges or position - edges[-1] > MIN_CELL:
            edges.append(position)
    return edges


def _drawn(rules: list[Rule], edges: list[float], across: list[float]) -> set[tuple[int, int]]:
    """Which edges are drawn along which rows or columns."""
    return {
        (max(0, bisect(edges, rule.position + 0.01) - 1), index)
        for rule in rules
        for index, (start, end) in enumerate(itertools.pairwise(across))
        if min(end, rule.end) - max(start, rule.start) > (end - start) / 2
    }


def _grid(words: list[Word], level: list[Rule], upright: list[Rule], box: Box) -> Grid | None:
    level = [rule for rule in level if box[1] <= rule.position <= box[3]]
    xs = _edges([box[0], box[2], *(rule.position for rule in upright)])
    ys = _edges([box[1], box[3], *(rule.position for rule in level)])
    if len(xs) < 3 or len(ys) < 2:
        return None
    walls, floors = _drawn(upright, xs, ys), _drawn(level, ys, xs)
    cells: list[list[list[Word]]] = []
    for row in range(len(ys) - 1):
        cells.append([])
        for column in range(len(xs) - 1):
            if column and (column, row) not in walls:
                cells[row].append(cells[row][-1])
            else:
                cells[row].append(cells[row - 1][column] if row and (row, column) not in floors else [])
    places = {}
    for word in words:
        x, y = middle(word)
        places[id(word)] = row, column = (
            min(max(bisect(ys, y) - 1, 0), len(ys) - 2),
            min(max(bisect(xs, x) - 1, 0), len(xs) - 2),
        )
        cells[row][column].append(word)
    distinct = list({id(cell): cell for row in cells for cell in row}.values())
    # A frame may also hold the table's caption and notes.
    if len(ys) > 3 and _spans_all(cells[0]) and is_caption(cell_text(cells[0][0])):
        return _grid(without(words, cells[0][0]), level, upright, (box[0], ys[1], box[2], box[3]))
    if len(ys) > 3 and _spans_all(cells[-1]) and NOTE.match(cell_text(cells[-1][0])):
        return _grid(without(words, cells[-1][0]), level, upright, (box[0], box[1], box[2], ys[-2]))
    if sum(map(bool, distinct)) < max(3, MIN_FILLED * len(distinct)):
        return None
    if _hides_columns(distinct):
        return aligned_grid(pieces_of(words), level, [rule.position for rule in upright])
    _part_false_merges(cells, places)
    rows = [part for row in cells for part in _unruled_rows(row, cells)]
    # An empty column is kept if it has room for a value, since the table may go on from a page where it had one.
    own = [[row[c] for row in rows if not (c and row[c] is row[c - 1])] for c in range(len(xs) - 1)]
    kept = [
        c
        for c, cells in enumerate(own)
        if any(cells) or (len(cells) == len(rows) and xs[c + 1] - xs[c] > 2 * words[0].size)
    ]
    rows = [[row[column] for column in kept] for row in rows]
    rows = [
        row
        for index, row in enumerate(rows)
        if not index or any(a is not b and a for a, b in zip(row, rows[index - 1], strict=True))
    ]
    return Grid(rows, *box, is_drawn=True) if len(kept) > 1 else None


def _spans_all(row: Cells) -> bool:
    return all(cell is row[0] for cell in row)


def _hides_columns(cells: list[list[Word]]) -> bool:
    """Whether many cells hold several numbers side by side: only some columns are ruled."""
    lines = [row for cell in cells if len(cell) > 1 for row in rows_of(pieces_of(cell))]
    crowded = sum(len(row) > 1 and sum(is_value(piece.text) for piece in row) >= max(1, len(row) - 1) for row in lines)
    return crowded >= 3 and crowded * 4 >= len(lines) + sum(len(cell) == 1 for cell in cells)


def _part_false_merges(cells: list[list[list[Word]]], places: dict[int, tuple[int, int]]) -> None:
    """A missing rule merges nothing where each place holds a value of its own."""
    covered: dict[int, list[tuple[int, int]]] = {}
    for r, row in enumerate(cells):
        for c, cell in enumerate(row):
            covered.setdefault(id(cell), []).append((r, c))
    for spots in covered.values():
        cell = cells[spots[0][0]][spots[0][1]]
        if len(spots) > 1 and len(cell) > 1:
            pieces = pieces_of(cell)
            homes = {places[id(piece.words[0])] for piece in pieces}
            whole = all(places[id(piece.words[0])][1] == places[id(piece.words[-1])][1] for piece in pieces)
            side_by_side = len({column for _, column in homes}) > 1 and any(len(row) > 1 for row in rows_of(pieces))
            if (
                whole
                and len(homes) > 1
                and (
                    sum(is_value(p.text) for p in pieces) > 1 or (side_by_side and all(len(p.text) > 1 for p in pieces))
                )
            ):
                for r, c in spots:
                    cells[r][c] = [word for word in cell if places[id(word)] == (r, c)]


def _unruled_rows(row: list[list[Word]], cells: list[list[list[Word]]]) -> list[list[list[Word]]]:
    """Several rows between two rules show as cells that each hold a stack of numbers."""
    distinct = list({id(cell): cell for cell in row if cell}.values())
    if sum(len(cell) > 1 for cell in distinct) < 2:
        return [row]
    spanning = {id(cell) for other in cells if other is not row for cell in other}
    own = [cell for cell in distinct if id(cell) not in spanning]
    stacks = [
        cell for cell in own if len(lines := cell_lines(cell)) > 1 and sum(map(is_value, lines)) * 3 >= len(lines) * 2
    ]
    if not stacks or (len(stacks) < 2 and len(cell_lines(stacks[0])) < 3 and len(own) > 2):
        return _spaced_rows(row) if len(own) == len(distinct) and row is not cells[0] else [row]
    anchors = [middle(joined(line))[1] for line in rows_of(pieces_of(word for cell in stacks for word in cell))]
    parts: list[list[list[Word]]] = [[] for _ in anchors]
    for cell in row:
        single = id(cell) in spanning or (
            len(cell_lines(cell)) == 1 and not any(abs(middle(cell[0])[1] - y) < 2 for y in anchors)
        )
        shares: list[list[Word]] = [[] for _ in anchors]
        for word in cell:
            shares[min(range(len(anchors)), key=lambda index: abs(anchors[index] - middle(word)[1]))].append(word)
        for part, share in zip(parts, shares, strict=True):
            part.append(cell if single else share)
    return parts


def _spaced_rows(row: Cells) -> list[Cells]:
    """Rows of words that blank lines part, each beginning with a label of its own in the first column."""
    if len(row[0]) < 2:
        return [row]
    tops = sorted(
        line[0].y0 for line in rows_of(pieces_of(word for cell in {id(c): c for c in row}.values() for word in cell))
    )
    steps = [below - above for above, below in itertools.pairwise(tops)]
    labels = [line[0] for line in rows_of(pieces_of(row[0]))]
    blank = BLANK_LINE * max(min(steps, default=0), labels[0].size)
    cuts = [
        top - step / 3
        for top, step in zip(tops[1:], steps, strict=True)
        if step > blank and any(abs(label.y0 - top) < 2 for label in labels[1:])
    ]
    parts = [
        {id(cell): [w for w in cell if bisect(cuts, w.y0) == index] for cell in row} for index in range(len(cuts) + 1)
    ]
    if sum(sum(map(bool, part.values())) > 1 for part in parts) < 2:
        return [row]
    return [[part[id(cell)] for cell in row] for part in parts]
