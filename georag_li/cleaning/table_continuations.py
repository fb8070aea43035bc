"""Joining the parts of a table that a page break or a 续表 caption divides."""

import re

from georag_li.cleaning.lines import SENTENCE_END, join_lines
from georag_li.cleaning.table_headers import SAMPLE_ROWS, count_header_rows
from georag_li.document import Block, Kind, Table

_CONTINUED = re.compile(r"续\s?[上前]?表|[（(]\s?[续完]\s?[）)]|(?i:\bcont(?:inued|'d|d?\.))")
MAX_CONTINUED_CAPTION = 120  # characters
LONG_CELL = 60  # characters
SAME_EDGE = 12  # points by which the two parts' widths may differ


def join_continued_tables(blocks: list[Block]) -> list[Block]:
    result: list[Block] = []
    previous: Block | None = None  # the table that the next one may continue
    between: list[Block] = []
    for block in blocks:
        if block.in_body and block.table is not None:
            if previous is not None and _continues(previous, block, between):
                _join(previous, block)
                for caption in between:
                    caption.kind, caption.level = Kind.FURNITURE, None
                between = []
                continue
            previous, between = block, []
        elif block.in_body and block.kind != Kind.FOOTNOTE:
            between.append(block)
            if len(between) > 2 or len(block.text) > MAX_CONTINUED_CAPTION:
                previous = None
        result.append(block)
    return result


def _continues(first: Block, second: Block, between: list[Block]) -> bool:
    assert first.table is not None and second.table is not None
    if first.table.width != second.table.width or first.table.is_dataset:
        return False
    announced = any(_CONTINUED.search(block.text) for block in between)
    next_page = bool(first.pages and second.pages) and second.pages[0] == first.pages[-1] + 1
    if not announced and (between or not next_page):
        return False
    if any(re.search(r"\d", block.text) and not _CONTINUED.search(block.text) for block in between):
        return False
    if _repeated_rows(first.table, second.table):
        return True
    boxes = first.spans[-1].box, second.spans[0].box
    same_width = not boxes[0] or not boxes[1] or abs(boxes[0][2] - boxes[0][0] - boxes[1][2] + boxes[1][0]) <= SAME_EDGE
    rows = second.table.head(SAMPLE_ROWS)
    own_header = count_header_rows(rows) > 0 and not _is_row_remainder(rows[0]) and max(map(len, rows[0])) < 30
    return (announced or same_width) and not own_header


def _repeated_rows(first: Table, second: Table) -> int:
    count = 0
    for one, other in zip(first.head(SAMPLE_ROWS), second, strict=False):
        same = sum("".join(a.split()) == "".join(b.split()) for a, b in zip(one, other, strict=True))
        if same < len(one) - len(one) // 8:  # OCR may miss a cell of a wide header
            break
        count += 1
    return min(count, max(1, count_header_rows(first.head(SAMPLE_ROWS))))


def _is_row_remainder(row: list[str]) -> bool:
    """The rest of a row that the page break cut: words in a column or two, and nothing that names a row."""
    filled = [cell for cell in row if cell]
    is_text = len(filled) <= len(row) // 2 or any(len(cell) > LONG_CELL for cell in filled)
    return not row[0] and bool(filled) and is_text and all(re.search(r"[^\W\d]{2}", cell) for cell in filled)


def _join(first: Block, second: Block) -> None:
    assert first.table is not None and second.table is not None
    skip = _repeated_rows(first.table, second.table)
    opening = second.table.head(skip + 1)[skip:]
    if opening and _is_row_remainder(opening[0]):
        rows = list(first.table)
        cut = [above for above, below in zip(rows[-1], opening[0], strict=True) if below]
        if all(cut) and (not all(map(SENTENCE_END.search, cut)) or max(map(len, cut)) > LONG_CELL):
            rows[-1] = [join_lines(pair) for pair in zip(rows[-1], opening[0], strict=True)]
            mended = Table(rows, first.table.header_rows)
            mended.pages, mended.lines, mended.doubts = first.table.pages, first.table.lines, first.table.doubts
            if skip in second.table.doubts:
                mended.doubts[len(rows) - 1] = second.table.doubts[skip]
            first.table, skip = mended, skip + 1
    first.table.extend(second.table, skip)
    first.absorb(second)
