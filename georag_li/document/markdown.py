"""Blocks as Markdown: a Document's text, which chunk offsets count into."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from georag_li.document.model import Block, Kind
from georag_li.document.table import CELL_END, ROW_END, Table

BLOCK_GAP = "\n\n"
MAX_HEADING_LEVEL = 6
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")  # `<0.01` is left as printed
_LONG_REPEAT = re.compile(
    f"(?<![^{CELL_END}{ROW_END}])([^{CELL_END}{ROW_END}]{{60,}}+)(?:{CELL_END}\\1(?![^{CELL_END}{ROW_END}]))+"
)
_BLOCK_START = re.compile(r"^(?=#{1,6}(?:\s|$)|>|```|~~~|\$\$|[-=*_]{3,}\s*$)", re.MULTILINE)


def to_markdown(blocks: Iterable[Block]) -> str:
    return "".join(markdown_pieces(blocks))


def is_rendering_of(text: str, blocks: Iterable[Block]) -> bool:
    position = 0
    for piece in markdown_pieces(blocks):
        if not text.startswith(piece, position):
            return False
        position += len(piece)
    return position == len(text)


def markdown_pieces(blocks: Iterable[Block]) -> Iterator[str]:
    """The body in pieces of bounded size."""
    for index, block in enumerate(block for block in blocks if block.in_body):
        if index:
            yield BLOCK_GAP
        yield from block_pieces(block)


def block_pieces(block: Block) -> Iterator[str]:
    if block.table is None:
        yield render_text(block)
        return
    yield table_head(block.table)
    rows = table_rows(block.table)
    while batch := list(islice(rows, 4096)):
        yield "\n" + "\n".join(batch)


def render_text(block: Block) -> str:
    """Any block but a table."""
    if block.kind == Kind.CODE:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
        return f"{fence}{block.language}\n{block.text}\n{fence}"
    if block.kind == Kind.FORMULA:
        return f"$$\n{block.text}\n$$"
    text = block.text
    if block.kind == Kind.FIGURE and not block.is_drawing:
        text = " ".join((text or "[figure]", "; ".join(label for label, _ in block.labels))).rstrip()
    text = _escape_tags(text)
    if block.kind == Kind.HEADING:
        return f"{'#' * min(block.level or 1, MAX_HEADING_LEVEL)} {text}"
    text = _BLOCK_START.sub(r"\\", text)
    return "> " + text.replace("\n", "\n> ") if block.quoted else text


def table_head(table: Table) -> str:
    """The header line and its rule. Stacked header rows become one, since Markdown has only one."""
    return _lines(CELL_END.join(table.column_names))[0] + "\n|" + "---|" * table.width


def table_rows(table: Table) -> Iterator[str]:
    """One line for each row below the header."""
    texts = table.texts() if table.is_dataset else (_LONG_REPEAT.sub(_once, text) for text in table.texts())
    lines = (line for text in texts for line in _lines(text))
    return islice(lines, table.header_rows or 0, None)


def _once(repeat: re.Match[str]) -> str:
    """A paragraph in a cell that spans columns is written in the first of them."""
    return repeat[1] + CELL_END * repeat[0].count(CELL_END)


def _lines(text: str) -> list[str]:
    text = _escape_tags(text).replace("|", "\\|").replace("\n", " ")
    return f"| {text.replace(CELL_END, ' | ').replace(ROW_END, f' |{ROW_END}| ')} |".split(ROW_END)


def _escape_tags(text: str) -> str:
    return _TAG_START.sub(r"\\<", text) if "<" in text else text
