"""Comparisons in a question: 铜品位大于0.5%, holes deeper than 300 m, more than 3% nickel."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from georag_li.geology.analytes import analyte_named, find_analytes
from georag_li.geology.columns import understand_columns
from georag_li.geology.quantities import METRES, POWER, PPM, UNIT_NAMES, unit_of
from georag_li.retrieval.filters import Condition
from georag_li.store.facts import COLUMN, QUANTITIES, column_key, key_of

_OPERATORS = {
    "<=": r"<=|≤|≦|不(?:大于|高于|超过|多于)|小于或?等于|至多|(?:no|not) (?:more|greater|higher) than|at most|up to",
    ">=": r">=|≥|≧|不(?:小于|低于|少于)|大于或?等于|至少|达到|at least|(?:no|not) (?:less|lower) than",
    "<": r"<|[小低少浅薄]于|不足|不到|(?:less|lower|smaller|shallower|thinner) than|below|under",
    ">": r">|[大高多深厚]于|超过|(?:greater|more|higher|larger|deeper|thicker) than|over|above|exceed(?:s|ing)?",
    "=": r"==?|等于",
    "between": r"between|介于|from",
}
_IMPLIED = {"depth": "[深浅]于|deeper|shallower", "thickness": "[厚薄]于|thicker|thinner"}
_AFTER = {
    ">=": r"及?以上|\s?or (?:more|higher|above)",
    "<=": r"及?以[下内]|\s?or (?:less|lower|below)",
    "between": "之间",
}
_UNIT = rf"[×x*]\s?{POWER}|(?:{UNIT_NAMES})(?![a-z/])"
_NUMBER = r"[-−]?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_COMPARISON = re.compile(
    rf"(?:(?<![a-z])(?P<operator>{'|'.join(_OPERATORS.values())})\s*|(?<![\w.-])|(?<=[\u4e00-\u9fff]))"
    rf"(?P<first>{_NUMBER})\s?(?P<first_unit>{_UNIT})?"
    rf"(?:\s?(?:[-~～至到和]|to|(?P<and>and))\s?(?P<second>{_NUMBER})\s?(?P<second_unit>{_UNIT})?)?(?P<after>{'|'.join(_AFTER.values())})?",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"(?:[\s的值为在是都均]|含量|品位|平均|最[高低大小]|\b(?:is|are|of|with|has|have|that|sits?|lies?|grades?|values?|contents?)\b)+$",
    re.IGNORECASE,
)
_WORD_AFTER = re.compile(r"\s*(?:of |的|in )?([A-Za-z][A-Za-z\d]*|[\u4e00-\u9fff]{1,3})")
_QUANTITY_WORDS = {
    **dict.fromkeys(("deep", "深", "hole depth", "total depth"), "depth"),
    **dict.fromkeys(("thick", "厚", "wide", "true width"), "thickness"),
}
REACH = 40  # characters before a comparison in which its subject is sought


class Found(NamedTuple):
    condition: Condition | None  # None where nothing known is compared
    start: int  # of the comparison, without its subject
    end: int


def find_conditions(text: str, keys: Sequence[str]) -> Iterator[Found]:
    """`keys` are those of the archive's facts, which name its columns. The text is folded."""
    previous: Condition | None = None
    reached = 0
    while match := _COMPARISON.search(text, reached):
        before, reached = text[max(reached, match.start() - REACH) : match.start()], match.end()
        operator = _named(_OPERATORS, match["operator"]) or _named(_AFTER, match["after"])
        if operator is None or (operator == "between") != bool(match["second"]):
            continue
        unit_text = match["second_unit"] or match["first_unit"] or ""
        unit = unit_of(unit_text)
        implied = next(
            (name for name, words in _IMPLIED.items() if re.match(words, match["operator"] or "", re.IGNORECASE)), None
        )
        base = unit.base if unit else None
        subject = (implied, (implied,)) if implied else _subject(before, text[reached:], base, keys)
        if subject is None and previous and re.fullmatch(r"\s*(?:and|but|且|并且|但|,)?\s*", before):
            subject = previous.subject, previous.keys
        numbers = [
            Decimal(number.replace(",", "").replace("−", "-")) for number in (match["first"], match["second"]) if number
        ]
        if unit and (own := unit_of(match["first_unit"] or unit_text)):
            numbers[0] = numbers[0] * own.factor / unit.factor if own != unit else numbers[0]
        previous = (
            subject and Condition(subject[0], subject[1], operator, tuple(sorted(numbers)), unit, unit_text)
        ) or None
        yield Found(previous, match.start(), match.end())


def _named(patterns: dict[str, str], text: str | None) -> str | None:
    return next(
        (name for name, pattern in patterns.items() if text and re.fullmatch(pattern, text, re.IGNORECASE)), None
    )


def _subject(before: str, after: str, base: str | None, keys: Sequence[str]) -> tuple[str, tuple[str, ...]] | None:
    bare = _FILLER.sub("", before)
    endings = [
        text[start.start() :].strip()
        for text in dict.fromkeys((before.rstrip(" 的在为"), bare))
        for start in re.finditer(r"[^\x00-\x7f]|(?<![A-Za-z\d])[A-Za-z\d]", text)
    ]
    following = word[1] if (word := _WORD_AFTER.match(after)) else ""
    beginnings = [following] if following.isascii() else [following[:length] for length in (3, 2, 1)]
    # 铜品位 is copper, even where some table has a column called just 品位.
    vague = [name for name in endings if _FILLER.fullmatch(name)]
    for name in (*(name for name in endings if name not in vague), *beginnings):
        # `in` and `as` are words before they are elements.
        if (
            name
            and not (name in beginnings and name.isascii() and len(name) < 3 and name.islower())
            and (subject := subject_named(name, base, keys))
        ):
            return subject
    if base == PPM and (mentions := find_analytes(before) or find_analytes(after[:REACH])):
        return mentions[-1].analyte, (key_of("grade", mentions[-1].analyte),)
    column = next(filter(None, (subject_named(name, base, keys) for name in vague)), None)
    if base == PPM and re.search("品位|(?i:grade)", before):
        return "grade", (*(key for key in keys if key.startswith("grade:")), *(column[1] if column else ()))
    return column


def subject_named(name: str, base: str | None, keys: Sequence[str]) -> tuple[str, tuple[str, ...]] | None:
    """An analyte, a quantity, or any column whose name is this with or without its unit and symbol."""
    if base in (PPM, None) and (analyte := analyte_named(name) or analyte_named(_FILLER.sub("", name))):
        return analyte, (key_of("grade", analyte),)
    role = _QUANTITY_WORDS.get(name.lower()) or understand_columns([name])[0].role
    wanted = column_key(name)
    is_general = name.lower() in _QUANTITY_WORDS or re.fullmatch(
        r"(?i:depth|thickness|elevation|rl|dip|azimuth|tonnage)|深度|孔深|厚度|标高|高程|海拔|倾角|方位角", name
    )
    if (
        role in QUANTITIES
        and is_general
        and (base != PPM or role == "grade")
        and (base in (METRES, None) or role not in ("depth", "thickness", "elevation"))
    ):
        return role, (role,)
    if len(wanted) == len(COLUMN):
        return None
    pattern = re.compile(
        rf"(?:.* )?{re.escape(wanted.removeprefix(COLUMN))}(?:(?: |(?<![a-z]))(?:[a-zα-ω]{{1,2}}\d?|ppm|ppb|kpa|mpa|[%‰°]|cm ?3|m ?3|10 ?\d))*"
    )
    exact = tuple(key for key in keys if key == wanted)
    columns = exact or tuple(
        key
        for key in keys
        if key.startswith(COLUMN) and wanted[len(COLUMN) :] in key and pattern.fullmatch(key, len(COLUMN))
    )
    return (name, columns) if columns and (exact or len(name) > 1) else None
