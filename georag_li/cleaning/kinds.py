"""Captions and list items among plain paragraphs."""

import re

from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind

_NUMBER = r"\s?[A-Z]?\.?\s?[\d一二三四五六七八九十IVX]+(?:\s?[-－—.–]\s?\d+)*"
TABLE_CAPTION = re.compile(rf"[（(]?(?:续\s?[上前]?表(?:{_NUMBER})?|附?表{_NUMBER}|(?i:table|tab\.){_NUMBER})")
FIGURE_CAPTION = re.compile(rf"(?:[插附]?图[版表]?|照片|(?i:figure|fig\.?|photo|plate|scheme|exhibit|chart)){_NUMBER}")
_TRAILING_NUMBER = re.compile(rf"表\s+表{_NUMBER}$")  # 矿体特征一览表  表3-1
_REFERENCE = re.compile(
    r"\s?(?:[中为是给列所显表可和与、，,)）]|(?:\(?[A-Za-z]\)? )?"
    r"(?:shows?|lists?|gives?|presents?|summari[sz]es|illustrates|provides|and|is|below|above)\b)(?!段|部|国)"
)
BULLET = re.compile(r"[•·▪■●⚫○◆◇□➢➣►▶✓√*–-]\s|[•▪■●⚫◆➢➣①-⑳]|[（(]?[a-z][）)]|——|o [A-Z\d]")
MAX_CAPTION = 700  # characters
MAX_TABLE_TITLE = 40


def is_caption(text: str) -> bool:
    match = TABLE_CAPTION.match(text) or FIGURE_CAPTION.match(text)
    if match and len(text) <= MAX_CAPTION:
        return not _REFERENCE.match(text, match.end()) or (text.endswith((")", "）")) and len(text) == match.end() + 1)
    return len(text) <= MAX_TABLE_TITLE and _TRAILING_NUMBER.search(text) is not None


def mark_captions(blocks: list[Block]) -> None:
    body = [block for block in blocks if block.in_body]
    for block, after in zip(body, [*body[1:], None], strict=False):
        titles_table = after is not None and after.kind == Kind.TABLE and len(block.text) <= MAX_TABLE_TITLE
        titles_table = (
            titles_table
            and block.text.endswith("表")
            and not re.search("[下见如，]", block.text)
            and not read_label(block.text)
        )
        if block.kind in (Kind.PARAGRAPH, Kind.HEADING) and (
            is_caption(block.text) or (titles_table and not block.level)
        ):
            block.kind, block.level = Kind.CAPTION, None
    _tie_captions(body)


def _tie_captions(body: list[Block]) -> None:
    """A table's caption is more often above it, and a figure's below. A line of units may stand between."""
    for index, block in enumerate(body):
        if block.kind == Kind.CAPTION:
            is_figure = FIGURE_CAPTION.match(block.text) is not None
            for step in (-1, 1) if is_figure else (1, 2, -1):
                other = body[index + step] if 0 <= index + step < len(body) else block
                fits = other.kind == Kind.TABLE or (is_figure and other.kind == Kind.FIGURE)
                if other.is_drawing and is_figure:
                    other.caption = block.text if other.caption == other.details.get("title") else other.caption
                    break
                if fits and not other.caption and (step < 2 or len(body[index + 1].text) <= MAX_TABLE_TITLE):
                    other.caption = block.text
                    break


def mark_lists(blocks: list[Block]) -> None:
    for block in blocks:
        if block.kind == Kind.PARAGRAPH:
            label = read_label(block.text)
            if BULLET.match(block.text) or (label and label.family in ("arabic", "bracket", "han_bracket")):
                block.kind = Kind.LIST
