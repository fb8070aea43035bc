"""The header of a table without drawn cells: where it ends, which lines make one cell, and what a heading spans."""

from collections.abc import Sequence
from dataclasses import dataclass

from georag_li.cleaning.table_headers import count_header_rows, is_unit_row
from georag_li.readers.layout.cells import Cells, Lane, cell_text
from georag_li.readers.layout.geometry import Rule, Word, bounds

MAX_CODE = 5  # characters: Cu, Al₂O₃, 2019
MAX_NUMBER_LINES = 2  # lines of a header that look like data: sieve sizes, dates, class limits


@dataclass(eq=False)
class _Heading:
    words: list[Word]
    first: int  # columns
    last: int
    line: int  # its lowest
    tier: int = 0


def header_length(rows: list[Cells], below: Sequence[list[Rule]], lanes: list[Lane], cuts: Sequence[int]) -> int:
    """In lines. The words say roughly where the header ends, and a rule near there says it exactly."""
    count = count_header_rows([[cell_text(cell) for cell in row] for row in rows[:40]])
    ruled = [
        index + 1
        for index, rules in enumerate(below[:-1])
        if all(any(rule.start < lane.x1 and lane.x0 < rule.end for rule in rules) for lane in lanes[1:])
    ]
    for index in range(1, count):  # full lines with a rule or a cut between them are rows
        if (
            index in (*ruled, *cuts)
            and all(map(all, rows[index - 1 : index + 2]))
            and not is_unit_row(list(map(cell_text, rows[index])))
            and len(set(map(id, rows[index - 1]))) == len(lanes)
        ):
            return index
    while count > 1 and count not in ruled and not any(rows[count - 1][1:]):
        count -= 1  # a band that opens the body
    for end in (end for end in ruled if count < end <= count + MAX_NUMBER_LINES):
        unlabelled = not any(row[0] for row in rows[count : end - 1])
        if unlabelled and (
            not rows[end - 1][0] or (count not in ruled and end + 1 not in ruled and end < len(rows) - 2)
        ):
            return end
    return count


def header_rows(rows: list[Cells], below: Sequence[list[Rule]], lanes: list[Lane]) -> list[Cells]:
    """One row for each tier of the header, however many lines its cells take."""
    lines = [_headings(row, line) for line, row in enumerate(rows)]
    underlined = False
    for line in range(len(lines) - 2, -1, -1):
        for heading in lines[line]:
            underlined |= _spread_over_rule(heading, lines[line], below[line], lanes)
    for line in range(len(lines) - 2, -1, -1):
        for heading in lines[line]:
            under = [other for other in lines[line + 1] if other.first <= heading.last and heading.first <= other.last]
            if (
                len(under) == 1
                and not _is_ruled(heading, below[line])
                and _is_centred(heading, *bounds(under[0].words)[::2])
                and under[0].last > under[0].first
            ):
                heading.first, heading.last = under[0].first, under[0].last
            elif not underlined:
                _spread_over_centre(heading, lines[line], rows[line + 1], lanes)
    cells: list[_Heading] = []
    for heading in (heading for line in lines for heading in line):
        above = [
            cell
            for cell in cells
            if cell.line < heading.line and cell.first <= heading.last and heading.first <= cell.last
        ]
        nearest = max(above, key=lambda cell: cell.line, default=None)
        if nearest and (nearest.first, nearest.last) == (heading.first, heading.last):
            nearest.words, nearest.line = nearest.words + heading.words, heading.line
        else:
            heading.tier = max((cell.tier + 1 for cell in above), default=0)
            cells.append(heading)
    tiers: list[Cells] = [[[] for _ in lanes] for _ in range(max((cell.tier + 1 for cell in cells), default=0))]
    for cell in cells:  # each reaches down until another takes its place
        for tier in tiers[cell.tier :]:
            tier[cell.first : cell.last + 1] = [cell.words] * (cell.last + 1 - cell.first)
    return tiers


def _headings(row: Cells, line: int) -> list[_Heading]:
    found: list[_Heading] = []
    for column, cell in enumerate(row):
        if found and cell is found[-1].words:
            found[-1].last = column
        elif cell:
            found.append(_Heading(cell, column, column, line))
    return found


def _is_ruled(heading: _Heading, rules: list[Rule]) -> bool:
    x0, _, x1, _ = bounds(heading.words)
    return any(rule.start < (x0 + x1) / 2 < rule.end for rule in rules)


def _is_centred(heading: _Heading, left: float, right: float) -> bool:
    x0, _, x1, _ = bounds(heading.words)
    return abs(left + right - x0 - x1) / 2 < heading.words[0].size * (1.0 if heading.first == heading.last else 1.8)


def _spread_over_rule(heading: _Heading, line: list[_Heading], rules: list[Rule], lanes: list[Lane]) -> bool:
    for rule in rules:
        if rule.start > lanes[0].x1 and [other for other in line if _is_ruled(other, [rule])] == [heading]:
            covered = [index for index, lane in enumerate(lanes) if rule.start < (lane.x0 + lane.x1) / 2 < rule.end]
            if len(covered) > 1:
                heading.first, heading.last = covered[0], covered[-1]
                return True
    return False


def _spread_over_centre(heading: _Heading, line: list[_Heading], under: Cells, lanes: list[Lane]) -> None:
    if heading.first == heading.last:
        wraps = heading.words[-1].text.endswith("-") or cell_text(under[heading.first])[:1].islower()
        if wraps or len(line) * 2 > len(lanes):
            return
    taken = {column for other in line if other is not heading for column in range(other.first, other.last + 1)}
    spans = [
        (first, last)
        for first in range(1, heading.first + 1)
        for last in range(heading.last, len(lanes))
        if _is_centred(heading, lanes[first].x0, lanes[last].x1)
        and all(under[column] and column not in taken for column in range(first, last + 1))
    ]
    if heading.first == heading.last and _is_centred(heading, lanes[heading.first].x0, lanes[heading.first].x1):
        # It may be only its own column's first line, unless it fills the room it has or stands over mere codes.
        ends = {0, len(lanes), *taken, *(column for column, cell in enumerate(under) if not cell)}
        spans = [
            (first, last)
            for first, last in spans
            if {first - 1, last + 1} <= ends
            or all(len(cell_text(cell)) <= MAX_CODE for cell in under[first : last + 1])
        ]
    heading.first, heading.last = max(spans, key=lambda span: span[1] - span[0], default=(heading.first, heading.last))
