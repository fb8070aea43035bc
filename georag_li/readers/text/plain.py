"""A text file as prose and tables, in whatever mixture it holds them."""

import re

from georag_li.cleaning.lines import vocabulary
from georag_li.document import Block, Kind
from georag_li.readers.text.cursor import Cursor, Line
from georag_li.readers.text.prose import read_prose, wrap_width
from georag_li.readers.text.tables import read_table

_EXCEL_HINT = re.compile(r"sep=.\s*")  # Excel's note of the delimiter, which it does not show
_MAY_BE_ROW = re.compile(r"\S\s+\S|[,;|\t，；]")
MAX_REPORT_TABLE_SHARE = 0.5  # of a file's lines; above it the file is an export


def read_plain(text: str, is_export: bool = False) -> list[Block]:
    cursor = Cursor(text)
    parts: list[Block | list[Line]] = []
    prose: list[Line] = []
    while line := next(cursor.peek(), None):
        if (
            _MAY_BE_ROW.search(line.text)
            and not _EXCEL_HINT.fullmatch(line.text)
            and (blocks := read_table(cursor, is_export))
        ):
            parts += [prose, *blocks]
            prose = []
        elif next(cursor.peek(), None) is line:
            cursor.take()
            if not _EXCEL_HINT.fullmatch(line.text):
                prose.append(line)
    parts.append(prose)
    lines = [line for part in parts if isinstance(part, list) for line in part]
    wrap = wrap_width(lines)
    words = vocabulary(line.text for line in lines) if wrap else set()
    blocks = [
        block for part in parts for block in ([part] if isinstance(part, Block) else read_prose(part, wrap, words))
    ]
    tables = [block.table for block in blocks if block.table is not None]
    sentences = sum(block.kind == Kind.PARAGRAPH and block.text.endswith(("。", ".")) for block in blocks)
    rows = sum(map(len, tables))
    for table in tables:
        table.is_dataset = is_export or rows > (rows + 4 * sentences) * MAX_REPORT_TABLE_SHARE
    return blocks
