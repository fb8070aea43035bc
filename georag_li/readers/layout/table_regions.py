"""Where on a page the tables without drawn cells are."""

import re
from collections.abc import Iterator, Sequence

from georag_li.cleaning.furniture import LEADER
from georag_li.cleaning.kinds import BULLET, is_caption
from georag_li.cleaning.numbering import read_label
from georag_li.cleaning.table_headers import count_header_rows
from georag_li.readers.layout.aligned_tables import aligned_grid, is_datum
from georag_li.readers.layout.cells import Cells, Grid, cell_text
from georag_li.readers.layout.geometry import Piece, Rule, Word, bounds, inside, joined, pieces_of, rows_of

SAME_END = 8.0  # points by which the ends of one table's rules may differ
MIN_RULE = 80.0  # points
PROSE_EMS = 14  # a piece this long reads as running text
MAX_ROW_STEP = 3.2  # ems from one row of a table to the next
MAX_HEADER_EMS = 5
MAX_WORDY_ROWS = 2  # lines without columns that a table may hold in a row
NOTE = re.compile(r"注[:：\d]|资料来源|数据来源|(?:Notes?|Sources?)\b|[*†]")


def is_prose(piece: Piece) -> bool:
    return piece.x1 - piece.x0 > PROSE_EMS * piece.size


def find_lined_tables(rules: Sequence[Rule], pieces: list[Piece]) -> Iterator[Grid]:
    """Tables between level rules of one length, as in 三线表."""
    left = [rule for rule in sorted(rules) if rule.end - rule.start >= MIN_RULE]
    while left:
        first = left[0]
        family = [r for r in left if abs(r.start - first.start) <= SAME_END and abs(r.end - first.end) <= SAME_END]
        left = [rule for rule in left if rule not in family]
        held: list[Piece] = []
        for above, below in zip(family, [*family[1:], None], strict=True):
            band = [p for p in pieces if below and inside(p, (above.start, above.position, above.end, below.position))]
            if below and _is_table_band(band, above, below, bool(held)):
                held = (held or _head_above(above, rules, pieces)) + band
                continue
            rows = rows_of(held)
            within = [rule for rule in rules if rule.start < first.end and first.start < rule.end]
            if sum(len(row) > 1 for row in rows) > 1 and (grid := aligned_grid(held, within)):
                taken = set(map(id, held))
                pieces = [piece for piece in pieces if id(piece) not in taken]
                add_header_above(grid, [word for piece in pieces for word in piece.words])
                yield grid
            held = []


def _head_above(rule: Rule, rules: Sequence[Rule], pieces: list[Piece]) -> list[Piece]:
    """A table's top rule may leave out the column of row names, and so be shorter than the others."""
    for top in sorted(other for other in rules if other.position < rule.position):
        if abs(top.end - rule.end) <= SAME_END and rule.start + SAME_END < top.start < (rule.start + rule.end) / 2:
            band = [p for p in pieces if inside(p, (rule.start, top.position, rule.end, rule.position))]
            is_near = band and rule.position - top.position < MAX_HEADER_EMS * band[0].size
            if is_near and _is_table_band(band, Rule(top.position, rule.start, rule.end), rule, goes_on=False):
                return band
    return []


def add_header_above(grid: Grid, words: list[Word]) -> None:
    """A header may stand above the rules, with one name over each column."""
    width = len(grid.cells[0])
    if count_header_rows([list(map(cell_text, row)) for row in grid.cells[:20]]):
        return
    own = [
        [w for row in grid.cells if sum(c is row[column] for c in row) == 1 for w in row[column]]
        for column in range(width)
    ]
    if not all(own):
        return
    lanes, size = list(map(bounds, own)), own[0][0].size
    strip = (grid.x0 - size, grid.y0 - MAX_HEADER_EMS * size, grid.x1 + size, grid.y0)
    header: Cells = [[] for _ in lanes]
    top = grid.y0
    for row in reversed(rows_of(pieces_of(word for word in words if inside(word, strip)))):
        homes = [
            [c for c, lane in enumerate(lanes) if lane[0] - size < name.x1 and name.x0 < lane[2] + size] for name in row
        ]
        is_near = top - row[0].y1 < 1.5 * size and not is_caption(row[0].text)
        if not is_near or any(len(home) != 1 for home in homes) or (len(row) == 1 and homes[0] == [0]):
            break
        for (column,), name in zip(homes, row, strict=True):
            header[column] += name.words
        top = row[0].y0
    if all(header[1:]) and sum(map(bool, header)) > 1:
        grid.cells.insert(0, header)
        grid.y0 = top


def _is_table_band(pieces: list[Piece], above: Rule, below: Rule, goes_on: bool) -> bool:
    rows = rows_of(pieces)
    if not rows:
        return below.position - above.position < 15
    if any(p.x0 < above.start - SAME_END or p.x1 > above.end + SAME_END for p in pieces):
        return False
    if any(is_caption(joined(row).text) or (len(row) == 1 and NOTE.match(row[0].text)) for row in rows):
        return False
    if max(rows[0][0].y0 - above.position, below.position - rows[-1][0].y1) > 2 * MAX_ROW_STEP * rows[0][0].size:
        return False
    wordy = sum(all(map(is_prose, row)) for row in rows)
    tabular = sum(map(_has_columns, rows))
    return (wordy * 3 <= len(rows) and tabular * 3 >= len(rows)) or (goes_on and len(rows) == 1 and not wordy)


def _has_columns(row: list[Piece]) -> bool:
    if (
        len(row) == 2
        and len(row[0].text) < 9
        and (BULLET.match(f"{row[0].text} ") or read_label(f"{row[0].text} x"))
        and not is_datum(row[1].text)
    ):
        return False
    return (
        len(row) > 1
        and sum(map(is_prose, row)) * 2 <= len(row)
        and (len(row) > 3 or not LEADER.search(joined(row).text))
    )


def is_data_row(row: list[Piece]) -> bool:
    return _has_columns(row) and any(
        is_datum(piece.text) and not re.fullmatch(r"[(（].*[)）]", piece.text) for piece in row[1:]
    )


def split_off_tables(rows: list[list[Piece]], rules: Sequence[Rule]) -> Iterator[Piece | Grid]:
    """The rows of one column of text as its lines and its borderless tables."""
    start = 0
    while start < len(rows):
        end = _table_end(rows, start)
        run = rows[start:end]
        data = [row for row in run if is_data_row(row)]
        convincing = len(data) >= 3 or (len(data) == 2 and len(run) > 2 and min(map(len, data)) > 2)
        pieces = [piece for row in run for piece in row]
        grid = aligned_grid(pieces, rules) if convincing else None
        if grid and _is_regular(grid):
            yield grid
            start = end
        else:
            yield joined(rows[start])
            start += 1


def _table_end(rows: list[list[Piece]], start: int) -> int:
    end = start
    if not _has_columns(rows[start]) or is_caption(joined(rows[start]).text):
        return end
    for index in range(start, len(rows)):
        row = rows[index]
        apart = index > start and row[0].y0 - rows[index - 1][0].y0 > MAX_ROW_STEP * row[0].size
        text = joined(row).text
        if apart or index - end > MAX_WORDY_ROWS or is_caption(text) or NOTE.match(text):
            break
        if _has_columns(row):
            end = index + 1
        elif (
            end > start
            and row[0].x0 < rows[end - 1][0].x1
            and row[-1].x1 > rows[end - 1][1].x1
            and is_prose(joined(row))
        ):
            break
    return end


def _is_regular(grid: Grid) -> bool:
    """The labels of a chart or a map line up too, but leave most cells empty."""
    cells = [cell for row in grid.cells for cell in row]
    return len(grid.cells) > 1 and sum(map(bool, cells)) * 5 >= len(cells) * 2
