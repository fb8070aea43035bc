"""Columns and rows of a table that only white space and level rules divide."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from georag_li.cleaning.table_headers import count_header_rows
from georag_li.geology.cells import is_missing, is_value
from georag_li.readers.layout.cells import Grid, cell_text
from georag_li.readers.layout.geometry import Piece, Rule, Word, bounds, middle, rows_of

NUMBER_GAP = 0.2  # ems; numbers are parted by less than words are
Cells = list[list[Word]]


@dataclass
class _Column:
    x0: float
    x1: float


def is_datum(text: str) -> bool:
    return is_value(text) or is_missing(text)


def aligned_grid(pieces: list[Piece], rules: Sequence[Rule], walls: Sequence[float] = ()) -> Grid | None:
    lines = rows_of(part for piece in pieces for part in _parted(piece, walls))
    columns = _columns(lines)
    if len(columns) < 2 or len(lines) < 2:
        return None
    rows = [_place(line, columns) for line in lines]
    tops = [min(piece.y0 for piece in line) for line in lines]
    centres = [middle(line[0])[1] for line in lines]
    ruled = [
        any(above < rule.position < below for rule in rules)
        for above, below in zip([-1.0, *centres], centres, strict=False)
    ]
    header = count_header_rows([[cell_text(cell) for cell in row] for row in rows[:40]])
    for index in range(min(header, len(rows)) - 1):
        _spread_heading(
            rows[index],
            rows[index + 1 : header],
            columns,
            [r for r in rules if centres[index] < r.position < centres[index + 1]],
        )
    merged = _header_rows(rows[:header]) + _body_rows(rows[header:], ruled[header:], tops[header:])
    return Grid(merged, *bounds(pieces))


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


def _columns(lines: list[list[Piece]]) -> list[_Column]:
    """The fullest lines of numbers set the columns; a piece that would join two of them spans them."""
    columns: list[_Column] = []
    for line in sorted(lines, key=lambda line: (-sum(is_datum(piece.text) for piece in line), -len(line))):
        for piece in line if len(line) > 1 else ():
            under = _under(piece, columns)
            if not under:
                columns.append(_Column(piece.x0, piece.x1))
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


def _under(piece: Piece | Word, columns: list[_Column]) -> list[int]:
    return [index for index, column in enumerate(columns) if piece.x0 < column.x1 and column.x0 < piece.x1]


def _nearest(item: Piece | Word, columns: list[_Column]) -> int:
    return max(range(len(columns)), key=lambda c: min(item.x1, columns[c].x1) - max(item.x0, columns[c].x0))


def _place(line: list[Piece], columns: list[_Column]) -> Cells:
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


def _parts_between(piece: Piece, columns: list[_Column]) -> bool:
    """Whether its words change column only at gaps wider than a space, or beside a number."""
    return all(
        after.x0 - before.x1 > 0.4 * piece.size or (is_value(after.text) and len(piece.words) < 4)
        for before, after in zip(piece.words, piece.words[1:], strict=False)
        if _nearest(before, columns) != _nearest(after, columns)
    )


def _spread_heading(row: Cells, below: list[Cells], columns: list[_Column], rules: list[Rule]) -> None:
    """A heading over several columns covers those that its rule underlines, or that it is centred on."""
    for cell in list({id(cell): cell for cell in row if cell}.values()):
        x0, _, x1, _ = bounds(cell)
        own = [index for index, other in enumerate(row) if other is cell]
        free = [c for c in range(len(columns)) if (not row[c] or c in own) and any(line[c] for line in below)]
        spans = [
            (a, b)
            for a in free
            for b in free
            if a <= own[0] and own[-1] <= b and all(c in free for c in range(a, b + 1))
        ]
        underline = next((r for r in rules if r.start - 2 <= x0 and x1 <= r.end + 2 and r.start > columns[0].x1), None)
        if (
            underline
            and sum(
                underline.start <= middle(word)[0] <= underline.end
                for other in row
                for word in other
                if other is not cell
            )
            == 0
        ):
            spans = [(a, b) for a, b in spans if underline.start <= columns[a].x1 and columns[b].x0 <= underline.end]
        else:
            slack = cell[0].size * (0.8 if len(own) == 1 else 1.5)
            spans = [(a, b) for a, b in spans if a > 0 and abs(columns[a].x0 + columns[b].x1 - x0 - x1) / 2 < slack]
            if len(own) == 1 and sum(map(bool, row)) * 2 > len(columns):
                continue
        first, last = max(spans, key=lambda span: span[1] - span[0], default=(own[0], own[-1]))
        row[first : last + 1] = [cell] * (last + 1 - first)


def _header_rows(rows: list[Cells]) -> list[Cells]:
    """One row for each tier of the header, however many lines its cells take."""
    tiers: list[Cells] = []
    for row in rows:
        if tiers and all(_joins(tiers[-1], row, column) for column in range(len(row))):
            tiers[-1] = _merged(tiers[-1], row)
        else:
            tiers.append(row)
    for column in range(len(tiers[0]) if tiers else 0):
        cells = [tier[column] for tier in tiers]
        if not any(_extent(tier, column) > 1 for tier in tiers):
            whole = [word for cell in cells for word in cell]
            for tier in tiers:
                tier[column] = whole
    return tiers


def _extent(row: Cells, column: int) -> int:
    return sum(cell is row[column] for cell in row) if row[column] else 0


def _joins(above: Cells, row: Cells, column: int) -> bool:
    return not above[column] or not row[column] or _extent(above, column) == _extent(row, column)


def _merged(above: Cells, row: Cells) -> Cells:
    joins: dict[tuple[int, int], list[Word]] = {}
    return [
        joins.setdefault((id(a) if a else 0, id(b) if b else 0), a + b) if a or b else []
        for a, b in zip(above, row, strict=True)
    ]


def _body_rows(rows: list[Cells], ruled: list[bool], tops: list[float]) -> list[Cells]:
    """Lines without numbers that go on with a cell join their row."""
    texts = [[cell_text(cell) for cell in row] for row in rows]
    has_data = [any(map(is_datum, line[1:])) for line in texts]
    banded = sum(ruled[1:]) * 2 >= sum(has_data) and sum(ruled[1:]) > 1
    result: list[Cells] = []
    waiting: Cells | None = None  # a label's first line, above the line with its numbers
    filled = False
    for index, row in enumerate(rows):
        line, data = texts[index], has_data[index]
        label = next(filter(None, line), "")
        follows_on = label[:1].islower() or label[:1] in "(（"
        step = tops[index] - tops[index - 1] if index else 0
        next_step = tops[index + 1] - tops[index] if index + 1 < len(rows) else float("inf")
        if waiting is not None:
            row, waiting = _merged(waiting, row), None
            result.append(row)
        elif (
            result
            and not ruled[index]
            and not (data and filled)
            and (
                banded
                or follows_on
                or (not data and (not line[0] or step < 0.8 * min(next_step, 99)) and step <= next_step * 1.2)
            )
        ):
            result[-1] = _merged(result[-1], row)
            data = data or filled
        elif (
            not data
            and index + 1 < len(rows)
            and has_data[index + 1]
            and not ruled[index + 1]
            and all(not b for a, b in zip(line, texts[index + 1], strict=True) if a)
        ):
            waiting = row
        else:
            result.append(row)
        filled = data
    return result
