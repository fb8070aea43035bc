"""Word's fields: an instruction that no reader sees, then a result that they do."""

import re

from georag_li.readers import tex
from georag_li.readers.symbols import symbol_text
from georag_li.readers.word.names import Element, W
from georag_li.readers.word.paragraph import Paragraph

_SYMBOL = re.compile(r'SYMBOL\s+(0x[\da-f]+|\d+)(?:.*\\f\s+"([^"]*)")?', re.IGNORECASE)
_RUBY = re.compile(r"\\o\s*\\a[dclr]\s*\(\\s\s*\\up\s*\d+\([^()]*\)[,;](.*)\)", re.IGNORECASE)
_CIRCLED = re.compile(r"\\o\s*(?:\\ac)?\s*\([○◯][,;](\d{1,2})\)", re.IGNORECASE)
_FRACTION = re.compile(r"\\f\s*\(([^\\()]*?)[,;]([^\\()]*)\)", re.IGNORECASE)


class Fields:
    """The fields that are open at a point in the text."""

    def __init__(self) -> None:
        self._open: list[str | None] = []  # each one's instruction; None once its result has begun
        self._contents_depth = 0  # how many were open, itself included, when a table of contents began

    @property
    def in_instruction(self) -> bool:
        return bool(self._open) and any(field is not None for field in self._open)

    @property
    def in_contents(self) -> bool:
        return self._contents_depth > 0

    def instruct(self, text: str) -> None:
        if self._open and self._open[-1] is not None:
            self._open[-1] += text

    def mark(self, element: Element, paragraph: Paragraph) -> None:
        event = element.get(f"{W}fldCharType")
        if event == "begin":
            self._open.append("")
            for box in element.iter(f"{W}checkBox"):
                states = [
                    item.get(f"{W}val", "1") for name in ("default", "checked") for item in box.iterfind(W + name)
                ]
                paragraph.pieces.append("☑" if states[-1:] in (["1"], ["true"]) else "☐")
        elif self._open and event == "separate":
            if (self._open[-1] or "").split()[:1] == ["TOC"] and not self._contents_depth:
                self._contents_depth = len(self._open)
            self._show(paragraph, has_result=True)
            self._open[-1] = None
        elif self._open:
            if len(self._open) == self._contents_depth:
                self._contents_depth = 0
            self._show(paragraph, has_result=False)
            self._open.pop()

    def _show(self, paragraph: Paragraph, has_result: bool) -> None:
        """A few fields are drawn from their instruction alone."""
        instruction = (self._open[-1] or "").strip()
        name, _, rest = instruction.partition(" ")
        if name.upper() == "EQ":
            if ruby := _RUBY.search(rest):
                paragraph.pieces.append(ruby[1])
            elif (circled := _CIRCLED.search(rest)) and 1 <= int(circled[1]) <= 20:
                paragraph.pieces.append(chr(ord("①") + int(circled[1]) - 1))
            elif fraction := _FRACTION.fullmatch(rest.strip()):
                paragraph.add_formula(tex.tidy(f"\\frac{{{tex.signs(fraction[1])}}}{{{tex.signs(fraction[2])}}}"))
            else:
                paragraph.add_unread_formula(rest.strip())
        elif not has_result and (symbol := _SYMBOL.match(instruction)):
            code = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
            paragraph.pieces.append(symbol_text(chr(code), symbol[2]) if symbol[2] else chr(code))
        elif not has_result and name.upper() == "MACROBUTTON":
            paragraph.pieces.append(
                "" if rest.strip().startswith("MT") else rest.strip().partition(" ")[2]
            )  # MT: MathType's own
