"""Columns and rows of a table that only white space and level rules divide."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import groupby, pairwise

from georag_li.geology.cells import is_missing, is_value
from georag_li.readers.layout.aligned_headers import header_length, header_rows
from georag_li.readers.layout.cells import Cells, Grid, Lane, cell_text
from georag_li.readers.layout.charts import is_chart
from georag_li.readers.layout.geometry import Piece, Region, Rule, Word, bounds, middle, rows_of

NUMBER_GAP = 0.2  # ems; numbers are parted by less than words are
CURRENCIES = frozenset(("$", "£", "€", "¥", "￥", "US$", "A$", "C$", "RMB"))
_LEADER = re.compile(r"[.…·]{4,}$")


def is_datum(text: str) -> bool:
    return is_value(text) or is_missing(text.lstrip("$£€¥ "))


def aligned_grid(
    pieces: list[Piece], rules: Sequence[Rule], walls: Sequence[float] = (), region: Region | None = None
) -> Grid | None:
    parts = (part for piece in pieces for bare in _without_leaders(piece) for part in _parted(bare, walls))
    lines = [_with_signs(line) for line in rows_of(parts)]
    columns = _columns(lines)
    if len(columns) < 2 or len(lines) < 2:
        return None
    rows = [_place(line, columns) for line in lines]
    if is_chart(rows):
        return None
    centres = [middle(max(line, key=lambda piece: piece.x1 - piece.x0))[1] for line in lines]
    below: list[list[Rule]] = [[] for _ in lines]
    for rule in rules:
        if centres[0] < rule.position < centres[-1]:
            below[bisect(centres, rule.position) - 1].append(rule)
    header = header_length(rows, below, columns, [bisect(centres, cut) for cut in region.rows] if region else [])
    ruled = [False, *map(bool, below[:-1])]
    body = _body_rows(rows[header:], ruled[header:], centres[header:], region.rows if region else [])
    return Grid(header_rows(rows[:header], below, columns) + body, *bounds(pieces))


def _without_leaders(piece: Piece) -> list[Piece]:
    """Dots that lead the eye to the next column part two cells."""
    runs = groupby(piece.words, key=lambda word: _LEADER.fullmatch(word.text) is not None)
    parts = [list(words) for is_leader, words in runs if not is_leader]
    return [piece] if sum(map(len, parts)) == len(piece.words) else list(map(Piece.of, parts))


def _with_signs(line: list[Piece]) -> list[Piece]:
    """Accounts set a currency's sign at the left of its column, far from its number."""
    result: list[Piece] = []
    for piece in line:
        if result and result[-1].text in CURRENCIES and is_datum(piece.text):
            piece = Piece.of(result.pop().words + piece.words)
        result.append(piece)
    return result


def _parted(piece: Piece, walls: Sequence[float]) -> list[Piece]:
    """Cut between numbers that stand close, and at drawn walls."""
    groups = [[piece.words[0]]]
    numbers = sum(is_datum(word.text) for word in piece.words) * 3 >= len(piece.words) * 2
    for before, word in zip(piece.words, piece.words[1:], strict=False):
        gap = (word.x0 - before.x1) / piece.size
        grouped_thousands = (
            gap < 0.4 and re.fullmatch(r"\d{3}(?:[.,]\d+)?", word.text) and re.fullmatch(r"-?\d{1,3}", before.text)
        )
        between_numbers = (
            numbers and gap > NUMBER_GAP and is_value(before.text) and is_value(word.text) and not grouped_thousands
        )
        if between_numbers or any(middle(before)[0] < wall < middle(word)[0] and gap > NUMBER_GAP for wall in walls):
            groups.append([])
        groups[-1].append(word)
    return [piece] if len(groups) == 1 else [Piece.of(group) for group in groups]


def _columns(lines: list[list[Piece]]) -> list[Lane]:
    """The fullest lines of numbers set the columns; a piece that would join two of them spans them."""
    columns: list[Lane] = []
    for line in sorted(lines, key=lambda line: (-sum(is_datum(piece.text) for piece in line), -len(line))):
        for piece in line if len(line) > 1 else ():
            under = _under(piece, columns)
            if not under:
                columns.append(Lane(piece.x0, piece.x1))
            elif len(under) == 1:
                column = columns[under[0]]
                column.x0, column.x1 = min(column.x0, piece.x0), max(column.x1, piece.x1)
    columns.sort(key=lambda column: column.x0)
    # A heading set to the left over numbers set to the right makes two columns that never share a line.
    users = [
        {index for index, line in enumerate(lines) for piece in line if _under(piece, [column])} for column in columns
    ]
    spans = [
        {index for index, line in enumerate(lines) for piece in line if len(_under(piece, columns[c : c + 2])) == 2}
        for c in range(len(columns))
    ]
    for index in range(len(columns) - 2, -1, -1):
        one, other = users[index] - spans[index], users[index + 1] - spans[index]
        if (
            not one & other
            and min(len(one), len(other)) <= 1 < len(columns) - 1
            and columns[index + 1].x0 - columns[index].x1 < 2 * lines[0][0].size
        ):
            columns[index].x1 = columns.pop(index + 1).x1
            users[index] |= users.pop(index + 1)
    return columns


def _under(piece: Piece | Word, columns: list[Lane]) -> list[int]:
    return [index for index, column in enumerate(columns) if piece.x0 < column.x1 and column.x0 < piece.x1]


def _nearest(item: Piece | Word, columns: list[Lane]) -> int:
    return max(range(len(columns)), key=lambda c: min(item.x1, columns[c].x1) - max(item.x0, columns[c].x0))


def _place(line: list[Piece], columns: list[Lane]) -> Cells:
    row: Cells = [[] for _ in columns]
    for piece in line:
        under = _under(piece, columns)
        if len(under) < 2 or is_value(piece.text) or (len(line) == 1 and under[0] == 0):
            row[under[0] if len(line) == 1 and under else _nearest(piece, columns)] += piece.words
        elif (
            len(line) > 1
            and all(len(_under(word, columns)) < 2 for word in piece.words)
            and _parts_between(piece, columns)
        ):
            for word in piece.words:
                row[_nearest(word, columns)].append(word)
        else:
            free = [index for index in under if not row[index]] or under[-1:]
            shared = row[free[0]] + piece.words
            for index in free:
                row[index] = shared
    return row


def _parts_between(piece: Piece, columns: list[Lane]) -> bool:
    """Whether it is several cells that touch: its words change column at wide gaps, or each part lines up with one."""
    parts = [(columns[index], list(words)) for index, words in groupby(piece.words, key=lambda w: _nearest(w, columns))]
    reach = 0.7 * piece.size
    return all(
        after[0].x0 - before[-1].x1 > 0.4 * piece.size or (is_value(after[0].text) and len(piece.words) < 4)
        for (_, before), (_, after) in pairwise(parts)
    ) or all(
        min(abs(words[-1].x1 - lane.x1), abs(words[0].x0 + words[-1].x1 - lane.x0 - lane.x1) / 2) < reach
        and not words[0].text.islower()
        for lane, words in parts
    )


def _merged(above: Cells, row: Cells) -> Cells:
    joins: dict[tuple[int, int], list[Word]] = {}
    return [
        joins.setdefault((id(a) if a else 0, id(b) if b else 0), a + b) if a or b else []
        for a, b in zip(above, row, strict=True)
    ]


def _body_rows(rows: list[Cells], ruled: list[bool], centres: list[float], cuts: list[float]) -> list[Cells]:
    """Lines that go on with a cell join their row. `cuts` are where the table model parts rows."""
    texts = [[cell_text(cell) for cell in row] for row in rows]
    data = [{column for column, text in enumerate(line) if column and is_datum(text)} for line in texts]
    banded = sum(ruled[1:]) * 2 >= sum(map(bool, data)) and sum(ruled[1:]) > 1 and any(data)
    steps = [0.0, *(below - above for above, below in pairwise(centres)), float("inf")]
    result: list[Cells] = []
    filled: set[int] = set()  # the columns in which the last row has numbers
    for index, row in enumerate(rows):
        line, before = texts[index], texts[index - 1]
        label = next(filter(None, line), "")
        is_cut = any(centres[index - 1] < cut < centres[index] for cut in cuts)
        if (
            not result
            or ruled[index]
            or data[index] & filled
            or (
                is_cut
                and line[0]
                and all(a and b for a, b in zip(before, line, strict=True))
                and not label[:1].islower()
            )
        ):
            joins = False
        elif banded or label[:1].islower() or (label[:1] in "(（" and not data[index]):
            joins = True
        elif not filled and data[index] and not any(a and b for a, b in zip(before, line, strict=True)):
            joins = True  # a label's first line stands above the line with its numbers
        elif cuts:
            joins = not is_cut and not before[0].endswith((":", "："))
        else:
            joins = (
                not data[index]
                and (not line[0] or steps[index] < 0.8 * min(steps[index + 1], 99))
                and steps[index] <= steps[index + 1] * 1.2
            )
        if joins:
            result[-1], filled = _merged(result[-1], row), filled | data[index]
        else:
            result.append(row)
            filled = data[index]
    return result
