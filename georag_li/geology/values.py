"""Numbers with units in running text: single values, ranges and bounds, before their meaning is known."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from georag_li.geology.cells import COMPARATORS
from georag_li.geology.quantities import POWER, UNIT_NAMES, Unit, unit_of

_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d{1,15})(?:\.\d{1,15})?"
_DASH = r"\-－−–—‐‑"  # for a character class
_UNIT = (
    rf"(?:[×xX*]\s?10[³⁴⁶⁸]\s?[t吨]|[×xX*]\s?{POWER}|{UNIT_NAMES}|PP[MB]|Km|KM|g/T|Kg)"
    # m², m/s, °C and 10⁻⁵m/s are other units, while `0.93m金品位` and `2g/tAu` are not.
    r"(?![a-z²³′'/·]|(?<=[°º度])\s?C(?![a-z])|(?<=m)[23](?![\d.])|(?<=[°º])\d+[′'])"
)
_NUMBER = rf"[+＋{_DASH}]?{_DIGITS}"
_TO = rf"\s?(?:[{_DASH}~～〜至到]|——|±|to(?= )|and(?= ))\s?"
_MORE = "[余多]?"  # 300余米
_VALUE = re.compile(
    rf"(?<![\d.])(?:(?<![\dA-Za-z%°)）])[+＋{_DASH}])?{_DIGITS}(?:\s?{_UNIT})?"
    rf"(?:{_TO}{_NUMBER}(?:\s?{_UNIT})?){{0,3}}(?:{_MORE}\s?{_UNIT})?"
)
_PIECE = re.compile(rf"(?P<number>{_NUMBER}){_MORE}\s?(?P<unit>{_UNIT})?(?P<link>{_TO})?")
_BOUND_BEFORE = {
    "<=": r"不(?:得|应|宜)?(?:大于|高于|超过)|小于或?等于|等于或小于|no more than|not more than|at most",
    ">=": r"不(?:得|应|宜)?(?:小于|低于|少于)|大于或?等于|等于或大于|至少|at least|no less than|not less than",
    "<": r"小于|低于|少于|不足|不到|less than|below|under",
    ">": r"大于|高于|超过|多于|greater than|more than|over|above|exceed(?:s|ing)?|in excess of",
    "~": r"约|近|[~～≈]|about|around|approximately|approx\.",
}
_BEFORE = re.compile(
    "(?:" + "|".join(f"({pattern})" for pattern in _BOUND_BEFORE.values()) + f"|({'|'.join(COMPARATORS)}))[为在达 ]?$"
)
_BOUND_AFTER = {">=": "及?以上| or (?:more|higher)", "<=": "及?以[下内]| or (?:less|lower)", "~": "左右|±"}
_AFTER = re.compile("(?:标高)?(?:" + "|".join(f"({pattern})" for pattern in _BOUND_AFTER.values()) + ")")
BOUND_REACH = 16  # characters


class Value(NamedTuple):
    numbers: list[float]  # in the base unit and in printed order; as printed where there is no unit
    base: str | None
    unit_text: str
    comparator: str
    start: int
    end: int


def find_values(text: str) -> Iterator[Value]:
    position = 0
    while match := _VALUE.search(text, position):
        pieces = _one_value(text, list(_PIECE.finditer(text, match.start(), match.end())))
        last = pieces[-1]
        position = last.end("unit") if last["unit"] else last.end("number")
        unit_text = next((piece["unit"] for piece in reversed(pieces) if piece["unit"]), "")
        unit = unit_of(unit_text)
        yield Value(
            _numbers(pieces, unit),
            unit.base if unit else None,
            unit_text,
            _comparator(text, match.start(), position, len(pieces) == 1),
            match.start(),
            position,
        )


def _one_value(text: str, pieces: list[re.Match[str]]) -> list[re.Match[str]]:
    """Cut a chain of numbers where it stops being one range."""
    bases = [unit.base if (unit := unit_of(piece["unit"] or "")) else None for piece in pieces]
    for index, piece in enumerate(pieces[:-1]):
        link = (piece["link"] or "").strip()
        later = next((base for base in bases[index + 1 :] if base), None)
        between = text[max(0, pieces[0].start() - 10) : pieces[0].start()].rstrip().endswith("between")
        if (bases[index] and later != bases[index]) or (link == "and" and not between):
            return pieces[: index + 1]
    return pieces


def _numbers(pieces: list[re.Match[str]], shared: Unit | None) -> list[float]:
    numbers = []
    for piece in pieces:
        digits = re.sub(f"[{_DASH}]", "-", piece["number"]).replace("＋", "").replace(",", "")
        unit = unit_of(piece["unit"] or "") or shared
        numbers.append(unit.convert(digits) if unit else float(Decimal(digits)))
        if (piece["link"] or "").strip() == "±":
            break  # what follows is the error, not the end of a range
    return numbers


def _comparator(text: str, start: int, end: int, single: bool) -> str:
    if not single:
        return "="
    if before := _BEFORE.search(text[max(0, start - BOUND_REACH) : start]):
        kinds = [*_BOUND_BEFORE, COMPARATORS.get(before[len(_BOUND_BEFORE) + 1], "")]
        return kinds[(before.lastindex or 1) - 1]
    if after := _AFTER.match(text, end):
        return list(_BOUND_AFTER)[(after.lastindex or 1) - 1]
    return ">" if re.search("[余多]", text[start:end]) else "="
