"""What a table cell holds: a number, a bound, a mark for no value, or text."""

import re
from decimal import Decimal
from typing import NamedTuple

_NUMBER = (
    r"[-+−－]?(?:\d{1,3}(?:[,' ]\d{3})+(?:\.\d+)?|\d{1,3}(?:[. ]\d{3})+,\d+|\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
)
_BOUNDED = re.compile(rf"(<=|>=|[<>＜＞≤≥≦≧])?\s?({_NUMBER})")
_VALUE_LIKE = re.compile(
    rf"(?:[A-Z]{{0,2}}[$£€¥]\s?)?[<>＜＞≤≥~(（$]?=?\s?{_NUMBER}(?:\s?[-~～–—±]\s?{_NUMBER})?\s?(?:[%％‰°m)）*]|[⁰¹²³⁴-⁹]+)?"
    r"|[NSEW]?-?\d+\s?°[\d\s.′″'\"]*[NSEW]?|\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:[ T][\d:]+)?"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_SENTINEL = re.compile(r"-9{2,}(?:[.,](?:0*|250*|9+0*))?|-1[eE]\+?\d\d")  # -99, -999, -999.25, -1e32
MISSING_MARKS = frozenset(
    "- -- --- — —— – － / \\ ? ？ * null none nan na n/a #n/a n.a. nd n.d. ns n.s. bd bdl b.d. tr "
    "未检出 未测 未分析 未取样 无 缺 痕量 微量".split()
)
COMPARATORS = {
    "<": "<",
    "＜": "<",
    ">": ">",
    "＞": ">",
    "≤": "<=",
    "≦": "<=",
    "<=": "<=",
    "≥": ">=",
    "≧": ">=",
    ">=": ">=",
}


class Reading(NamedTuple):
    number: Decimal
    comparator: str


def is_value(cell: str) -> bool:
    """Whether the cell looks like data and not like a name: a number, range, angle or date."""
    return _VALUE_LIKE.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_MARKS or _SENTINEL.fullmatch(cell) is not None


def is_ambiguous(cell: str) -> bool:
    """`1,250` is a thousand and more in Perth, and one and a quarter in Berlin."""
    return cell.count(",") == 1 and "." not in cell and _THOUSANDS.fullmatch(cell) is not None


def has_decimal_comma(cell: str) -> bool:
    match = _BOUNDED.fullmatch(cell)
    return match is not None and "," in cell and not _THOUSANDS.fullmatch(match[2])


def read_number(cell: str, decimal_comma: bool = False) -> Reading | None:
    """The cell's number, or None for text and for marks such as -999."""
    if not (match := _BOUNDED.fullmatch(cell)) or is_missing(cell):
        return None
    digits = match[2].replace("−", "-").replace("－", "-").replace("'", "").replace(" ", "")
    if digits.rfind(",") > digits.find(".") > 0:  # 1.236,5
        digits, decimal_comma = digits.replace(".", ""), True
    grouped = _THOUSANDS.fullmatch(digits) and not (decimal_comma and is_ambiguous(digits))
    if not grouped and (digits.count(",") > 1 or ("," in digits and "." in digits)):
        return None
    return Reading(Decimal(digits.replace(",", "" if grouped else ".")), COMPARATORS.get(match[1], "="))
