"""A spreadsheet's number as its cell format shows it."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple

# The formats that files refer to by number only (ECMA-376, 18.8.30). Dates vary by locale, and are written as ISO.
BUILT_IN = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 22: "y-m-d h:mm",
    37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)", 48: "0.0E+0",
    **dict.fromkeys((*range(14, 18), *range(27, 32), 36, *range(50, 55), 57, 58), "y-m-d"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 46, 47, 55, 56), "h:mm:ss"),
}  # fmt: skip
EPOCHS = {False: datetime(1899, 12, 30), True: datetime(1904, 1, 1)}
LAST_DAY = 2_900_000
_PART = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[\$([^\]-]*)[^\]]*\]|(\[[^\]]*\])|((?i:general)|G/通用格式|[Ee][+-]0+|.)')
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    parts: list[tuple[bool, str]]  # each is literal text or a code
    codes: str
    condition: str


def show_number(value: float, code: str, from_1904: bool = False) -> str:
    stored = f"{value:.15g}"  # all that a spreadsheet keeps
    if not code or code in ("General", "@"):
        return format(Decimal(stored), "f") if "e" in stored and 1e-10 < abs(value) < 1e16 else stored
    sections = _sections(code)
    if any(section.condition for section in sections):
        return show_number(value, "")
    index = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    section = sections[index]
    # A second section may show its sign by colour alone, which text can't.
    literals = "".join(text for _, text in section.parts)
    sign = "-" if value < 0 and not (index and re.search("[-(−]", literals)) else ""
    if re.search("(?i)general|G/|@", section.codes):
        general = show_number(abs(value), "")
        return (
            sign
            + "".join(text if literal or len(text) == 1 else general for literal, text in section.parts)
            .replace("@", general)
            .strip()
        )
    if re.search("[ymdhs]", section.codes.lower()):
        return _date(value, section, from_1904) if 0 <= value < LAST_DAY else stored
    if "/" in section.codes or not section.parts:
        return show_number(value, "")
    return sign + _digits(abs(Decimal(stored)), section).strip()


@lru_cache(maxsize=512)
def _sections(code: str) -> list[_Section]:
    sections = []
    parts: list[tuple[bool, str]] = []
    condition = ""
    for match in _PART.finditer(code + ";"):
        quoted, escaped, currency, bracket, symbol = match.groups()
        if symbol == ";":
            sections.append(_Section(parts, "".join(text for literal, text in parts if not literal), condition))
            parts, condition = [], ""
        elif bracket and re.fullmatch(r"\[(?:h+|m+|s+)\]", bracket):
            parts.append((False, bracket))
        elif bracket:
            condition = bracket if bracket[1] in "<>=" else condition
        elif text := quoted or escaped or currency or symbol:
            parts.append((symbol is None, text))
    return sections or [_Section([], "", "")]


def _digits(value: Decimal, section: _Section) -> str:
    mantissa, _, exponent = section.codes.upper().partition("E")
    whole, _, fraction = re.sub(r"[^0#?.,]", "", mantissa).partition(".")
    scaling = len(whole + fraction) - len((whole + fraction).rstrip(","))  # a trailing comma divides by 1,000
    value = value.scaleb(2 * section.codes.count("%") - 3 * scaling)
    places = len(fraction.replace(",", ""))
    power = value.adjusted() if exponent and value else 0
    rounded = _EXACT.quantize(value.scaleb(-power), Decimal(1).scaleb(-places))
    left, _, right = format(rounded, ",f" if "," in whole.strip(",") else "f").partition(".")
    left = left.lstrip("0").rjust(whole.count("0"), "0")
    right = right.rstrip("0").ljust(fraction.count("0"), "0")
    # Digits fill the placeholders from the right, so that 000°00′00″ keeps its marks between them.
    shown, slots = "", len(whole.replace(",", ""))
    for literal, text in section.parts:
        if literal or (text not in "0#?.," and text[0] not in "Ee"):
            shown += text
        elif text[0] in "Ee":
            shown += f"E{power:+0{len(text) - 1}d}"
        elif text == ".":
            shown += left + "." * bool(right) + right
            left = right = ""
        elif text != "," and slots:
            slots -= 1
            count = max(0, len(left) - slots)
            shown, left = shown + left[:count], left[count:]
    return shown


def _date(value: float, section: _Section, from_1904: bool) -> str:
    seconds = round(value * 86_400)
    codes = section.codes.lower()
    if codes.startswith("[h"):  # elapsed hours: how geologists type degrees, minutes and seconds
        numbers = iter((str(seconds // 3600), f"{seconds // 60 % 60:02}", f"{seconds % 60:02}"))
        return re.sub(r"\[h+\]|m+|s+", lambda _: next(numbers, ""), "".join(text for _, text in section.parts))
    moment = EPOCHS[from_1904] + timedelta(seconds=seconds)
    has_time = "h" in codes or "s" in codes
    day = moment.strftime("%Y-%m-%d" if "d" in codes else "%Y-%m") if re.search("[yd]", codes) or not has_time else ""
    return f"{day} {moment.strftime('%H:%M:%S' if 's' in codes else '%H:%M') if has_time else ''}".strip()
