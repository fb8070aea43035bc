"""MathType and Equation Editor objects as LaTeX."""

import io
import re
from itertools import groupby
from string import ascii_lowercase, ascii_uppercase

import olefile

from georag_li.readers import tex
from georag_li.readers.symbols import symbol_text
from georag_li.readers.word.formulas.mtef import CHAR, LINE, MATRIX, PILE, Mtef, Node

NATIVE_STREAM = "Equation Native"
TEXT, FUNCTION, VECTOR = 1, 2, 7  # typefaces
_SYMBOL_FACES = (4, 5, 6)
_FENCES = list(zip("⟨({[|‖⌊⌈", "⟩)}]|‖⌋⌉", strict=True))
# Each version numbers its templates in its own way.
_TEMPLATES = {
    5: "fence " * 10 + "root fraction underline overline arrow integral ∑ ∏ ∐ ⋃ ⋂ operator operator limit brace brace "
    "division script script script dirac vec widetilde widehat arc underline cancel boxed",
    3: "fence "
    * 13
    + "root fraction script underline overline xleftarrow xrightarrow xleftrightarrow ∫ ∬ ∭ ∫ ∬ ∭ overbrace "
    "underbrace ∑ ∑ ∏ ∏ ∐ ∐ ⋃ ⋃ ⋂ ⋂ limit division fraction operator operator prescript dirac undervec vec arc",
}
_EMBELLISHMENTS = {
    2: r"\dot{@}", 3: r"\ddot{@}", 4: r"\dddot{@}", 5: "@'", 6: "@''", 7: "{}'@", 8: r"\tilde{@}", 9: r"\hat{@}", 10: r"\not{@}",
    11: r"\vec{@}", 12: r"\overleftarrow{@}", 13: r"\overleftrightarrow{@}", 14: r"\vec{@}", 15: r"\overleftarrow{@}",
    16: r"\cancel{@}", 17: r"\bar{@}", 18: "@'''", 19: r"\overset{\frown}{@}", 20: r"\breve{@}", 21: r"\xcancel{@}",
    22: r"\cancel{@}", 23: r"\bcancel{@}", 24: r"\ddddot{@}", 25: r"\underset{.}{@}", 26: r"\underset{..}{@}",
    27: r"\underset{...}{@}", 28: r"\underset{....}{@}", 29: r"\underline{@}", 30: r"\underset{\sim}{@}",
    31: r"\underset{\frown}{@}", 32: r"\underset{\smile}{@}", 33: r"\underrightarrow{@}", 34: r"\underleftarrow{@}",
    35: r"\underleftrightarrow{@}", 36: r"\underrightarrow{@}", 37: r"\underleftarrow{@}",
}  # fmt: skip
# MathType's private codes: spaces of several widths, and bars as fences.
_PRIVATE = dict.fromkeys((0xEB00, 0xEB01, 0xEF00, 0xEF01, 0xEF06, 0xEF07, 0xEF08, 0xEB08), "")
_PRIVATE |= dict.fromkeys((0xEB02, 0xEB03, 0xEB04, 0xEB05, 0xEF02, 0xEF03, 0xEF04, 0xEF05, 0xEF0A), "\xa0")
_PRIVATE |= {0xEC07: "|", 0xEC08: "|", 0xEC09: "‖", 0xEC0A: "‖", 0xE98F: "⋅"}
_ALPHABETS = {0xF000: "mathfrak", 0xF080: "mathbb", 0xF100: "mathcal"}  # where each one's A to Z and a to z begin
_LETTERS = {
    start + place: f"\\{name}{{{letter}}}"
    for start, name in _ALPHABETS.items()
    for place, letter in enumerate(ascii_uppercase + ascii_lowercase)
}
_IN_PICTURE = re.compile(rb"AppsMFCC.{10}Design Science, Inc\.\0|MathType(?:UU|\0\0)", re.DOTALL)


def object_to_latex(data: bytes) -> str | None:
    """From an OLE file or its native stream. None if it holds no formula that we can follow."""
    try:
        if data.startswith(olefile.MAGIC):
            data = olefile.OleFileIO(io.BytesIO(data)).openstream(NATIVE_STREAM).read()
    except (OSError, ValueError, IndexError):
        return None
    start, size = int.from_bytes(data[:2], "little"), int.from_bytes(data[8:12], "little")
    return _to_latex(data[start : start + size], is_whole=True)


def picture_to_latex(data: bytes) -> str | None:
    """MathType keeps a copy of the formula in a comment of its WMF picture."""
    return _to_latex(data[match.end() :]) if (match := _IN_PICTURE.search(data)) else None


def _to_latex(data: bytes, is_whole: bool = False) -> str | None:
    try:
        mtef = Mtef(data)
        # Data left over means that we lost our way, and half a formula would pass for the whole.
        return None if is_whole and any(mtef.rest) else tex.tidy(_Writer(mtef.version).line(mtef.nodes))
    except (ValueError, IndexError, KeyError):
        return None


class _Writer:
    def __init__(self, version: int) -> None:
        self._version = version
        self._templates = _TEMPLATES[max(version, 3)].split()

    def line(self, nodes: list[Node]) -> str:
        latex = ""
        for face, members in groupby(nodes, key=lambda n: n.variant if n.kind == CHAR and not n.children else None):
            if face in (TEXT, FUNCTION):
                latex += _upright("".join(map(self._character, members)), face)
                continue
            for node in members:
                written = self._node(node)
                # A script on what already ends in one needs a base of its own.
                latex += (
                    "{}"
                    * (written[:1] in ("_", "^") and (not latex or re.search(r"[_^]\{[^{}]*\}$", latex) is not None))
                    + written
                )
        return latex

    def _character(self, node: Node) -> str:
        if self._version < 3 and node.variant in _SYMBOL_FACES:
            return symbol_text(chr(node.code), "Symbol")
        return _PRIVATE[node.code] if 0xE000 <= node.code <= 0xF8FF or node.code == 0xFFFD else chr(node.code)

    def _node(self, node: Node) -> str:
        if node.kind == CHAR:
            latex = _LETTERS.get(node.code) or tex.signs(self._character(node))
            latex = f"\\mathbf{{{latex}}}" if node.variant == VECTOR else latex
            for embellishment in node.children:
                latex = _EMBELLISHMENTS[embellishment.code].replace("@", latex)
            return latex
        if node.kind == LINE:
            return self.line(node.children)
        slots = [self._node(child) for child in node.children if child.kind != CHAR]
        if node.kind == PILE:
            return slots[0] if len(slots) == 1 else tex.environment("gathered", [[slot] for slot in slots])
        if node.kind == MATRIX:
            return tex.environment(
                "matrix", [slots[start : start + node.code] for start in range(0, len(slots), node.code)]
            )
        return self._template(node, [*slots, "", "", ""])

    def _template(self, node: Node, slots: list[str]) -> str:
        name, variant, is_new = self._templates[node.code], node.variant, self._version == 5
        main, lower, upper = slots[:3]
        if name == "fence":
            return self._fence(node, main)
        if name in ("script", "prescript"):
            return "{}" * (name == "prescript" or (is_new and variant & 1)) + tex.limits(main, lower)
        if name == "fraction":
            return f"\\frac{{{main}}}{{{lower}}}"
        if name == "root":
            return "\\sqrt" + f"[{lower}]" * bool(lower) + f"{{{main}}}"
        if name == "integral":
            name = ("∮∯∰" if variant & 0x04 else "∫∬∭")[(variant & 0x03 or 1) - 1]
        elif name in "∫∬∭" and variant > (2 if node.code == 21 else 1) and node.code < 24:
            name = "∮∯∰"["∫∬∭".index(name)]
        if len(name) == 1:
            return f"{tex.signs(name)}{tex.limits(lower, upper)}{{{main}}}"
        if name == "operator":
            sign = slots[3] or "".join(self._node(child) for child in node.children if child.kind == CHAR)
            return f"\\mathop{{{sign}}}{tex.limits(lower, upper)}{main}"
        if name == "limit":
            return (main if main.strip("\\ ") in tex.FUNCTIONS else f"\\mathop{{{main}}}") + tex.limits(lower, upper)
        return self._decoration(name, node, main, lower)

    def _fence(self, node: Node, content: str) -> str:
        printed = [self._character(child) for child in node.children if child.kind == CHAR and child.code < 0xE000]
        if node.code >= len(_FENCES) and len(printed) == 2:  # unlike ends, as in [0, 1)
            return tex.fenced(printed[0], content, printed[1])
        opening, closing = _FENCES[node.code] if node.code < len(_FENCES) else ("[", "]")
        sides = node.variant if self._version == 5 else (3, 1, 2)[node.variant]
        return tex.fenced(opening * (sides & 1), content, closing * (sides >> 1 & 1))

    def _decoration(self, name: str, node: Node, main: str, second: str) -> str:
        variant, is_new = node.variant, self._version == 5
        if name == "brace":
            name = "overbrace" if variant & 1 else "underbrace"
        if name.endswith("brace"):
            return f"\\{name}{{{main}}}" + (tex.limits("", second) if name == "overbrace" else tex.limits(second, ""))
        if name == "arrow":
            name = (
                "xrightleftharpoons"
                if variant & 3
                else {0x10: "xleftarrow", 0x20: "xrightarrow"}.get(variant & 0x30, "xleftrightarrow")
            )
        if name.endswith(("arrow", "harpoons")):
            above, below = (second, main) if not is_new and variant and not second else (main, second)
            return f"\\{name}" + f"[{below}]" * bool(below) + f"{{{above}}}"
        if name.endswith("vec"):
            way = (
                {1: "left", 2: "right", 3: "leftright"}[variant & 3 or 2]
                if is_new
                else ("left", "right", "leftright")[variant]
            )
            return f"\\{'under' if name == 'undervec' or (is_new and variant & 4) else 'over'}{way}arrow{{{main}}}"
        if name == "dirac":
            return tex.fenced("⟨" if main else "|", main + "|" * bool(main and second) + second, "⟩" if second else "|")
        if name == "division":
            return f"\\overset{{{second}}}{{\\overline{{){main}}}}}" if second else f"\\overline{{){main}}}"
        return f"\\overset{{\\frown}}{{{main}}}" if name == "arc" else f"\\{name}{{{main}}}"


def _upright(text: str, face: int) -> str:
    """Words are set as words; the brackets and digits that share their typeface are still maths."""
    if face == TEXT and re.search("[A-Za-z]{2}", text) and text not in tex.FUNCTIONS:
        return tex.words(text)
    parts = re.split("([A-Za-z]+)", text)
    return "".join(
        tex.signs(part) if index % 2 == 0 else tex.function(part) if part in tex.FUNCTIONS else f"\\mathrm{{{part}}}"
        for index, part in enumerate(parts)
    )
