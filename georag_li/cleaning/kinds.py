"""Captions and list items among plain paragraphs."""

import re

from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind

_NUMBER = r"\s?[A-Z]?\.?\s?[\d一二三四五六七八九十IVX]+(?:\s?[-－—.–]\s?\d+)*"
TABLE_CAPTION = re.compile(rf"[（(]?(?:续\s?[上前]?表(?:{_NUMBER})?|附?表{_NUMBER}|(?i:table|tab\.){_NUMBER})")
FIGURE_CAPTION = re.compile(rf"(?:[插附]?图版?|照片|(?i:figure|fig\.?|photo|plate)){_NUMBER}")
_TRAILING_NUMBER = re.compile(rf"表\s+表{_NUMBER}$")  # 矿体特征一览表  表3-1
_REFERENCE = re.compile(
    r"\s?(?:[中为是给列所显表可和与、，,)）]|(?:shows?|lists?|gives?|presents?|summari[sz]es|illustrates|provides|and|is|below|above)\b)(?!段|部|国)"
)
BULLET = re.compile(r"[•·▪■●○◆◇□➢►▶✓√*–-]\s|[•▪■●◆➢①-⑳]|[（(]?[a-z][）)]|——")
MAX_CAPTION = 400  # characters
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


def mark_lists(blocks: list[Block]) -> None:
    for block in blocks:
        if block.kind == Kind.PARAGRAPH:
            label = read_label(block.text)
            if BULLET.match(block.text) or (label and label.family in ("arabic", "bracket", "han_bracket")):
                block.kind = Kind.LIST
