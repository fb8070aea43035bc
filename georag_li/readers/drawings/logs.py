"""A drill log's columns as tables by depth."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from georag_li.document import Box, Table
from georag_li.geology.cells import is_value, read_number
from georag_li.geology.columns import understand_columns
from georag_li.readers.layout.cells import cell_text
from georag_li.readers.layout.geometry import Page, Rule, Word, inside, middle

MIN_COLUMNS = 3
MIN_WALL = 0.2  # of the page's height
TOUCH = 3.0  # points
ROUNDING = 0.11  # metres by which a thickness may differ from its depths'
_DEPTH_WORD = re.compile(r"[孔井埋]深|深度?|^[自至]|(?i:depth|from\b|\bto\b)")
_GRAPHIC = re.compile(r"柱状|花纹|(?i:graphic|symbol|pattern)")


@dataclass
class Lane:
    name: str
    role: str | None
    cells: list[tuple[float, float, list[Word]]]  # each one's top, bottom and labels

    @property
    def filled(self) -> list[tuple[float, float, list[Word]]]:
        return [cell for cell in self.cells if cell[2]]


def read_log(labels: Sequence[Word], page: Page) -> tuple[list[Table], list[Word], Box]:
    """One table for each set of depths, such as layers and samples; the labels in them; and where they stand."""
    for word in sorted((label for label in labels if _DEPTH_WORD.search(label.text)), key=lambda label: label.y0):
        if (found := _lanes(word, labels, page)) and (tables := _tables(found[0], page.number)):
            lanes, headings, box = found
            used = [label for lane in lanes for _, _, own in lane.cells for label in own]
            return tables, [*headings, *used], box
    return [], [], (0, 0, 0, 0)


def _floors(page: Page, left: float, right: float) -> list[float]:
    return sorted(r.position for r in page.level_rules if r.start <= left + TOUCH and right - TOUCH <= r.end)


def _lanes(word: Word, labels: Sequence[Word], page: Page) -> tuple[list[Lane], list[Word], Box] | None:
    """The columns under the header that this word is in."""
    y = middle(word)[1]
    walls = [r for r in page.upright_rules if r.end > y + MIN_WALL * page.height and r.start < y + 8 * word.size]
    whole = [wall for wall in walls if wall.start < y]
    if len(walls) <= MIN_COLUMNS or len(whole) < 2:
        return None
    left, right = min(wall.position for wall in whole), max(wall.position for wall in whole)
    # The sheet's own frame is no wall: the rule under the header does not reach it.
    beam = next(
        (
            r
            for r in sorted(page.level_rules)
            if r.position > y and r.start < word.x0 and sum(_meets(r, w) for w in walls) * 3 >= len(walls) * 2
        ),
        None,
    )
    if beam is None:
        return None
    walls = sorted(wall for wall in walls if _meets(beam, wall))
    left, right, bottom = walls[0].position, walls[-1].position, min(walls[0].end, walls[-1].end)
    top = max((floor for floor in _floors(page, left, right) if floor < y), default=word.y0 - 4 * word.size)
    headings = [label for label in labels if inside(label, (left, top, right, beam.position))]
    spans = [(a.position, b.position) for a, b in pairwise(walls) if b.position - a.position > TOUCH]
    names = [_name(span, headings, walls) for span in spans]
    lanes = []
    for (x0, x1), name, column in zip(spans, names, understand_columns(names), strict=True):
        own = [label for label in labels if inside(label, (x0, beam.position, x1, bottom))]
        if own and name and not _GRAPHIC.search(name):
            edges = [
                beam.position,
                *(n for n in _floors(page, x0, x1) if beam.position + TOUCH < n < bottom - TOUCH),
                bottom,
            ]
            if not _is_ruler(own):
                lanes.append(Lane(name, column.role, _cells(own, edges)))
    return (lanes, headings, (left, top, right, bottom)) if len(lanes) >= MIN_COLUMNS - 1 else None


def _meets(beam: Rule, wall: Rule) -> bool:
    return beam.start - TOUCH <= wall.position <= beam.end + TOUCH and wall.start - TOUCH <= beam.position


def _name(span: tuple[float, float], headings: list[Word], walls: list[Rule]) -> str:
    """Its own heading, after any that it shares with its neighbours."""
    centre, tiers = sum(span) / 2, list[tuple[float, list[Word]]]()
    for label in sorted(headings, key=lambda label: label.y0):
        xs = [wall.position for wall in walls if wall.start < middle(label)[1]]
        if (place := bisect(xs, centre)) == bisect(xs, middle(label)[0]):
            width = xs[min(place, len(xs) - 1)] - xs[max(place - 1, 0)] if xs else 0
            if not tiers or abs(tiers[-1][0] - width) > TOUCH:
                tiers.append((width, []))
            tiers[-1][1].append(label)
    return " ".join(cell_text(own) for _, own in tiers)


def _is_ruler(labels: list[Word]) -> bool:
    """A scale of depth has whole numbers at even steps."""
    if len(labels) < 4 or not all(label.text.isdecimal() for label in labels):
        return False
    values = [int(label.text) for label in sorted(labels, key=lambda label: label.y0)]
    return len({b - a for a, b in pairwise(values)}) == 1 and values[1] - values[0] > 1


def _cells(labels: list[Word], edges: list[float]) -> list[tuple[float, float, list[Word]]]:
    """Numbers that no rule parts each end a cell, since a depth is written at its layer's base."""
    labels = sorted(labels, key=lambda label: label.y0)
    for above, below in pairwise(labels):
        is_unparted = bisect(edges, middle(above)[1]) == bisect(edges, middle(below)[1])
        if is_unparted and is_value(above.text) and is_value(below.text) and below.y0 > middle(above)[1]:
            edges = sorted([*edges, min(above.y1, below.y0)])
    cells: list[tuple[float, float, list[Word]]] = [(top, bottom, []) for top, bottom in pairwise(edges)]
    for label in labels:
        cells[min(bisect(edges, middle(label)[1]), len(cells)) - 1][2].append(label)
    return cells


def _likeness(lane: Lane, key: Lane) -> float:
    """Thin layers' descriptions are drawn out beyond their depths, so an equal count also ties two columns."""
    floors = [bottom for _, bottom, _ in key.filled]
    shared = sum(any(abs(bottom - floor) < TOUCH for floor in floors) for _, bottom, _ in lane.filled)
    return shared / max(len(floors), len(lane.filled)) + (len(floors) == len(lane.filled))


def _tables(lanes: list[Lane], page: int) -> list[Table]:
    keys: list[Lane] = []
    for lane in lanes:
        if (
            lane.role in ("to", "depth")
            and len(lane.filled) > 1
            and not any(_likeness(lane, key) > 1.5 for key in keys)
        ):
            keys.append(lane)
    groups: list[list[Lane]] = [[] for _ in keys]
    for lane in lanes if keys else ():
        groups[max(range(len(keys)), key=lambda index: _likeness(lane, keys[index]))].append(lane)
    return [_table(key, group, page) for key, group in zip(keys, groups, strict=True)]


def _table(key: Lane, lanes: list[Lane], page: int) -> Table:
    table = Table(header_rows=1)
    table.append([lane.name for lane in lanes], page)
    for row in zip(*(_by_rows(lane, key) for lane in lanes), strict=True):
        if doubts := [label.doubt for cell in row for label in cell if label.doubt]:
            table.doubts[len(table)] = "; ".join(dict.fromkeys(doubts))
        table.append([cell_text(cell) for cell in row], page)
    _check_depths(table, [lane.role for lane in lanes], next(i for i, lane in enumerate(lanes) if lane is key))
    return table


def _by_rows(lane: Lane, key: Lane) -> list[list[Word]]:
    if len(lane.filled) == len(key.filled):
        return [labels for _, _, labels in lane.filled]
    rows: list[list[Word]] = [[] for _ in key.filled]
    for top, bottom, labels in lane.filled:
        shares = [(min(bottom, end) - max(top, start)) / (end - start) for start, end, _ in key.filled]
        # A formation's cell holds several layers, and stands in each of their rows.
        for index in [i for i, share in enumerate(shares) if share > 0.5] or [shares.index(max(shares))]:
            rows[index] += labels
    return rows


def _check_depths(table: Table, roles: list[str | None], key: int) -> None:
    """Depths and thicknesses say the same thing twice, which shows a misread digit or a shifted row."""
    above: float | None = None
    for index, row in enumerate(table):
        numbers = [float(reading.number) if (reading := read_number(cell)) else None for cell in row]
        top, depth = numbers[roles.index("from")] if "from" in roles else above, numbers[key]
        thickness = numbers[roles.index("thickness")] if roles.count("thickness") == 1 else None
        if top is not None and depth is not None:
            if depth < top:
                table.doubts.setdefault(index, f"the depth {row[key]} lies above the one before it")
            elif thickness is not None and abs(depth - top - thickness) > ROUNDING:
                table.doubts.setdefault(
                    index, f"the thickness {thickness:g} is not the distance from {top:g} to {depth:g}"
                )
        above = depth
