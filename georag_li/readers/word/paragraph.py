"""A Word paragraph as it is gathered, run by run, from either file format."""

import re
from collections import Counter
from dataclasses import dataclass, field

from georag_li.document import Block, Kind, Locator
from georag_li.document.scripts import lowered, raised
from georag_li.readers.symbols import is_symbol_font, symbol_text
from georag_li.readers.word.styles import BODY_OUTLINE, Style, Type

MAX_HEADING = 150  # characters; authors also give heading styles to whole paragraphs
_FORMULA_NUMBER = re.compile(r"[\s,.，。；;…·]*(?:[（(][\d\s.\-－a-z]{1,10}[）)])?\s*")
_CONTENTS_STYLE = re.compile(r"(?:toc|目录|contents) ?(?:\d|heading)|toc 标题|table of figures")


@dataclass
class Paragraph:
    style: Style
    place: Locator
    pieces: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    types: Counter[tuple[float, bool]] = field(default_factory=Counter)
    attached: list[Block] = field(default_factory=list)  # text boxes, pictures, notes and comments: they follow it
    is_contents: bool = False
    last_page: int | None = None

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, text: str, type_: Type) -> None:
        if type_.font and is_symbol_font(type_.font):
            text = symbol_text(text, type_.font)
        if type_.script:
            # A raised o or 0 after a number is how degrees get typed.
            is_degree = type_.script == "superscript" and text in ("o", "O", "○") and self.text[-1:].isdigit()
            text = "°" if is_degree else raised(text) if type_.script == "superscript" else lowered(text)
        if type_.struck and text.strip():
            text = f"~~{text}~~"
        self.pieces.append(text)
        self.types[type_.size, type_.bold] += len(text.strip())

    def add_unread_formula(self, glimpse: str) -> None:
        """`glimpse` is what little could be made out, such as its picture's OCR text."""
        self.pieces.append(f"[formula: {glimpse}]" if glimpse else "[formula]")
        self.doubts.append("a formula could not be converted")

    def add_formula(self, latex: str) -> None:
        if latex:
            self.formulas.append(latex)
            self.pieces.append(f"${latex}$")

    def blocks(self, label: str = "") -> list[Block]:
        text = self.text.replace("~~~~", "").strip()
        if not text:
            return self.attached
        block = Block(Kind.PARAGRAPH, f"{label} {text}".strip(), [self.place])
        if self.last_page != self.place.page and self.last_page:
            block.spans.append(Locator(page=self.last_page, paragraph=self.place.paragraph))
        if weights := +self.types:
            block.size, block.bold = weights.most_common(1)[0][0][0], all(bold for _, bold in weights)
        rest = "".join(piece for piece in self.pieces if piece[1:-1] not in self.formulas or piece[:1] != "$")
        if self.is_contents or _CONTENTS_STYLE.fullmatch(self.style.name):
            block.kind = Kind.FURNITURE
        elif self.formulas and _FORMULA_NUMBER.fullmatch(rest):
            tag = re.search(r"[（(](.*)[）)]", rest)
            block.kind, block.text = (
                Kind.FORMULA,
                r" \quad ".join(self.formulas) + (f" \\tag{{{tag[1].strip()}}}" if tag else ""),
            )
        elif (
            (self.style.outline < BODY_OUTLINE or self.style.name == "title")
            and len(text) <= MAX_HEADING
            and not text.endswith("。")
        ):
            block.kind, block.level = Kind.HEADING, self.style.outline + 1 if self.style.outline < BODY_OUTLINE else 1
            block.text = block.text.replace("\n", " ")
        elif self.style.name in ("caption", "题注"):
            block.kind = Kind.CAPTION
        for doubt in self.doubts:
            block.flag(doubt)
        return [block, *self.attached]
