"""Tables among the lines of a text file."""

import re
from itertools import islice

from georag_li.document import Block
from georag_li.readers.grids import COMMENT_MARKS, GridReader
from georag_li.readers.text.cursor import Cursor, Line
from georag_li.readers.text.delimiters import (
    DELIMITERS,
    MARKS,
    Layout,
    ends_inside_quotes,
    find_layout,
    first_rows,
    is_number,
    split,
)

WINDOW = 16  # lines looked at to recognise a table
MAX_CELL_LINES = 100  # of one quoted cell
MAX_STRAY_LINES = 2  # that may interrupt a table
MAX_ROW = 20_000  # characters; a longer line is prose
RULE = re.compile(r"[\s|+:,;]*[-=_─━═—]{2}[-=_─━═—\s|+:,;┼┬┴├┤┌┐└┘]*")


def read_table(cursor: Cursor, is_export: bool) -> list[Block]:
    """The table that begins at the cursor, with its notes; nothing if none does."""
    if any('"' not in row and not any(first_rows(row, is_export)) for row in _coming_rows(cursor, 1)):
        return []  # as for most of a report's lines, which then need no look ahead
    lines = _coming_rows(cursor, WINDOW)
    layout = (
        find_layout(lines, is_export)
        if (lines and lines[0] == next(cursor.peek()).text) or '"' in "".join(lines[:1])
        else None
    )
    if layout is None:
        return []
    grid = GridReader()
    delimiter, first, after_gap = layout.delimiter, True, False
    is_marked = delimiter in MARKS
    while line := cursor.take():
        text = line.text
        if '"' in text and is_marked:
            text = _whole_record(text, cursor, delimiter)
        cells = split(text, delimiter)
        if len(cells) == layout.width and is_marked and not after_gap and cells[0][:1].isalnum():
            grid.row(cells, line.number, line.offset)
        elif not text.strip(" \t\x1a\u3000"):
            grid.blank()
            after_gap = True
            continue
        elif RULE.fullmatch(text):
            continue
        elif _is_comment(text, cells, layout, first):
            grid.note(text.strip().rstrip(delimiter if is_marked else ""), line.number, line.offset)
            continue
        elif found := _as_row(text, cells, layout, first, after_gap):
            grid.row(found[0], line.number, line.offset, found[1])
        elif _table_goes_on(cursor, layout):
            numbers = sum(map(is_number, re.split(r"[\s,;|]+", text)))
            doubt = (
                f"line {line.number} does not split into the table's {layout.width} columns" if numbers > 1 else None
            )
            grid.row([text.strip()] + [""] * bool(doubt), line.number, line.offset, doubt)
        else:
            cursor.put_back(Line(text, line.number, line.offset))
            break
        first = after_gap = False
    return grid.finish()


def _coming_rows(cursor: Cursor, count: int) -> list[str]:
    rows: list[str] = []
    ahead = islice(cursor.peek(), count * 4)
    for line in ahead:
        text = line.text
        if len(text) > MAX_ROW or len(rows) == count:
            break
        while (
            text.count('"') % 2
            and any(ends_inside_quotes(text, mark) for mark in ",;\t" if mark in text)
            and (more := next(ahead, None))
        ):
            text += "\n" + more.text
        if (
            text.strip()
            and not RULE.fullmatch(text)
            and not (text.lstrip().startswith(COMMENT_MARKS) and (rows or not _is_marked_header(text)))
        ):
            rows.append(text)
    return rows


def _is_marked_header(text: str) -> bool:
    """`#,Hole,Depth` and `#X Y Z` are headers, while `# a remark, with a comma` is not."""
    return re.match(r"#(?:[,;\t|]|[^\s#])", text) is not None


def _is_comment(text: str, cells: list[str], layout: Layout, first: bool) -> bool:
    numbered = re.match(r"#\d", text) and layout.fits(cells)  # sample #12
    return text.lstrip().startswith(COMMENT_MARKS) and not first and not numbered


def _whole_record(text: str, cursor: Cursor, delimiter: str) -> str:
    """A quoted cell may hold line breaks. A quote that never closes is an inch mark or a ditto."""
    if not ends_inside_quotes(text, delimiter):
        return text
    record = text
    for count, line in enumerate(islice(cursor.peek(), MAX_CELL_LINES), 1):
        record += "\n" + line.text
        if not ends_inside_quotes(record, delimiter):
            if re.search(rf'"(?:{re.escape(delimiter)}|\s*$)', line.text):
                for _ in range(count):
                    cursor.take()
                return record
            break
    return text.replace('"', "”")


def _as_row(
    text: str, cells: list[str], layout: Layout, first: bool, after_gap: bool
) -> tuple[list[str], str | None] | None:
    """The line's cells, and a doubt if they may stand under the wrong columns."""
    is_marked = layout.delimiter in MARKS
    has_number = any(map(is_number, cells))
    if len(cells) == layout.width:
        is_sentence = not has_number and re.search(r"[。.]$", text) and (after_gap or not is_marked)
        return None if is_sentence and not first else (cells, None)
    if aligned := layout.align(text):
        return (aligned, None) if has_number or (not after_gap and sum(map(bool, aligned)) > 1) else None
    for delimiter in DELIMITERS:
        if layout.fits(other := split(text, delimiter)):
            return other, None
    if layout.fits(mixed := re.split(r"\s*[\t,;，；|]\s*|\s+", text.strip())):
        return mixed, None
    if len(cells) < 2 or not (
        first or layout.delimiter == "\t" or (has_number and not after_gap and not text.rstrip().endswith("。"))
    ):
        return None
    if not is_marked and not first and sum(map(is_number, cells)) * 2 < min(len(cells), len(layout.numeric) + 1):
        return None
    extra = any(cells[layout.width :])
    # Tabs keep a row's cells in place when its last ones are left off. With commas or spaces, any may be the lost one.
    shifted = (extra and not (layout.delimiter == "\t" and after_gap)) or (
        len(cells) < layout.width and layout.delimiter != "\t"
    )
    return (
        cells,
        f"a row has {len(cells)} cells where the table has {layout.width}, so its columns are uncertain"
        if shifted
        else None,
    )


def _table_goes_on(cursor: Cursor, layout: Layout) -> bool:
    for text in _coming_rows(cursor, MAX_STRAY_LINES):
        cells = split(text, layout.delimiter)
        if layout.fits(cells) and any(map(is_number, cells)):
            return True
        if len(cells) > 1:
            break
    return False
