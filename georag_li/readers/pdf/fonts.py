"""What a font's name tells: its weight, whether it sets mathematics, and what its characters stand for."""

import re
from functools import cache, lru_cache
from string import ascii_letters
from typing import NamedTuple

import pymupdf

from georag_li.readers.symbols import PRIVATE_BASE, is_symbol_font, symbol_text

_BOLD = re.compile(
    r"bold|black|heavy|demi|hei(?!ght)|黑体|[-.]bi?(?:\+|$)|CM\w*bx|(?:^|\+)(?:HTJ|[EF]-H[XZ])", re.IGNORECASE
)
_MATH = re.compile(
    r"math|CM(?:MI|SY|EX)|MS[AB]M|MT-?Extra|Euclid|^Symbol|AdvP4C4E|AdvPSMP|[EF]-[BH]X|^O\d-PK", re.IGNORECASE
)

# Founder (方正) typesetting keeps italic and bold letters in GBK's row A0, at their ASCII codes plus 0x80: 犆狌 is Cu.
_FOUNDER = {bytes((0xA0, ord(letter) + 0x80)).decode("gbk"): letter for letter in ascii_letters}
_FOUNDER |= {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
_FOUNDER |= {"\ue010": ".", "\ue011": "-"}
# Many journals' pi fonts keep Greek at the Latin letters, in alphabetical order: 20 lm is 20 μm.
_PI_GREEK = dict(zip("abcdefghijklmnopqrstuvwxD", "αβγδεζηθικλμνξοπρστυφχψωΔ", strict=True))
_PI_SIGNS = {"¼": "=", "þ": "+", "ð": "(", "Þ": ")"}
_MEANINGS = (
    (r"[EF]-[A-Z][A-Z\d]{1,2}(?![a-z])", _FOUNDER),
    (r"O\d+-PK", dict.fromkeys("熿燀燄燅烄烅烆烌烍烎槡", "\ufffd")),  # parts of Founder's tall brackets and roots
    (r"AdvPSMP1[013]", _PI_GREEK),
    (r"AdvP4C4E74", _PI_SIGNS),
)


class Font(NamedTuple):
    bold: bool
    math: bool
    meanings: dict[str, str]
    is_founder: bool


@cache
def founder_extent(character: str) -> tuple[float, float]:
    """In ems. Founder's Latin fonts claim a whole em for every character: a stop is at its left, a letter centred."""
    if character in ".,":
        return 0.0, 0.45
    half = 0.57 * (pymupdf.Font("tiro").glyph_advance(ord(character)) or 0.6)
    return 0.5 - half, 0.5 + half


@lru_cache(maxsize=1024)
def font_of(name: str) -> Font:
    name = re.sub(r"^[A-Z]{6}\+", "", name)
    meanings = next((table for pattern, table in _MEANINGS if re.match(pattern, name)), {})
    if is_symbol_font(name):
        codes = [*map(chr, range(PRIVATE_BASE + 0x21, PRIVATE_BASE + 0x100)), *ascii_letters]
        meanings = {code: symbol_text(code, name) for code in codes}
    return Font(bool(_BOLD.search(name)), bool(_MATH.search(name)), meanings, meanings is _FOUNDER)
