"""The numbers that head sections: 第二章, 一、, （一）, 3.2.1, Appendix A."""

import re
from typing import NamedTuple

from georag_li.geology.search_text import chinese_number

_HAN_NUMBER = "[一二三四五六七八九十百零〇]{1,5}"
_COUNT = rf"(?:{_HAN_NUMBER}|\d{{1,3}})"
FAMILIES = {
    "part": rf"第\s?({_COUNT})\s?(?:篇|编|部分)|(?:PART|Part) (\d+|[IVX]+)\b[.:]?",
    "chapter": rf"第\s?({_COUNT})\s?章|(?:CHAPTER|Chapter) (\d+)\b[.:]?",
    "appendix": rf"附\s?[录件]\s?([A-Z]|{_COUNT})|(?:APPENDIX|Appendix|Annex) ([A-Z]|\d+)\b[.:]?",
    "section": rf"第\s?({_COUNT})\s?[节節]",
    "article": rf"第\s?({_COUNT})\s?条",
    "han": rf"({_HAN_NUMBER})\s?[、．.]",
    "han_bracket": rf"[（(]\s?({_HAN_NUMBER})\s?[）)]、?",
    "decimal": r"((?:\d{1,2}|[A-H])(?:\.\s?\d{1,2}){1,5})(?![\d])\.?|(\d{1,2})(?=\s+\D|[\u4e00-\u9fff])",
    "arabic": r"(\d{1,2})\s?[、．.](?!\d)",
    "bracket": r"[（(]\s?(\d{1,2})\s?[）)]|(\d{1,2})[）)]",
    "roman": r"([IVX]{1,4})\.\s",
}
_PATTERNS = {family: re.compile(pattern) for family, pattern in FAMILIES.items()}
_ROMAN = {numeral: value for value, numeral in enumerate("I II III IV V VI VII VIII IX X XI XII".split(), 1)}
# What follows a quantity and never a heading's number: `3.25m处见矿`, `12.5 g/t`, `5月`.
UNIT_AFTER = re.compile(
    r"\s?(?:[%％‰°×~～/:：,，)）=+]|[-－—]\s?\d|(?:[kcm]?m|Km|g/t|pp[mb]|k?g|[Mk]?t|[MGk]a|MPa|metres?|meters?|million)(?![A-Za-z])|"
    r"[米吨克万亿个件倍年月日号孔℃](?!份|代|龄|度[工计]|内|口)|公[里斤]|千[米克]|厘米|毫米|左右|以[上下]|"
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December)\b)"
)
LETTER_BASE = 100  # A.1 comes after every numbered clause
MAX_SKIP = 2  # numbers that a sequence may jump, where a heading was lost


class Label(NamedTuple):
    family: str
    numbers: tuple[int, ...]
    end: int

    @property
    def style(self) -> tuple[str, int]:
        return self.family, len(self.numbers)


def read_label(text: str, position: int = 0) -> Label | None:
    for family, pattern in _PATTERNS.items():
        if match := pattern.match(text, position):
            if family == "decimal" and UNIT_AFTER.match(text, match.end()):
                return None
            numbers = tuple(_value(part.strip(), family) for part in match[match.lastindex or 1].split("."))
            return Label(family, numbers[:1] if numbers[1:] == (0,) else numbers, match.end())
    return None


def _value(part: str, family: str) -> int:
    if part in _ROMAN and family in ("roman", "part"):
        return _ROMAN[part]
    return LETTER_BASE + ord(part[0]) - ord("A") if part.isascii() and part.isalpha() else chinese_number(part)


def follows(earlier: tuple[int, ...], later: tuple[int, ...], skip: int = 0) -> bool:
    """Whether one number can come next after another: 3.2 → 3.2.1, 3.3, 4 or 4.1."""
    for depth, number in enumerate(later):
        before = earlier[depth] if depth < len(earlier) else 0
        if number != before:
            return 1 <= number - before <= 1 + skip and all(rest <= 1 + skip for rest in later[depth + 1 :])
    return False
