"""What a table's columns mean, told by their names and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from georag_li.geology.analytes import WORD_LIKE, analyte_named
from georag_li.geology.cells import is_missing, read_number
from georag_li.geology.coordinates import read_coordinate_cell
from georag_li.geology.quantities import (
    DEGREES,
    METRES,
    POWER,
    PPM,
    TONNES,
    UNIT_NAMES,
    Measurement,
    Unit,
    impossibility,
    unit_of,
)

# Matched against the whole name, in lower case, without its unit, spaces and punctuation.
_ROLES = {
    "hole": r"(?:钻孔|孔|井|工程|探槽|勘探点|勘探孔)(?:编?号|名称?)|钻孔|工程|(?:drill|bore|d?dh)?hole(?:id|no|name|number)?"
    r"|(?:bh|dh|well)(?:id|no|name)|well|drillholenumber",
    "sample": r".{0,2}(?:样品?|试样)(?:编?号|名称)|样品|samp(?:le)?(?:id|no|num|number|name)?",
    "from": r".{0,6}自|从|起|(?:起始|开始|起点|顶板?|层顶)(?:深度|孔深|深)|(?:dh)?(?:depth|samp)?m?from(?:depth)?|top(?:depth)?",
    "to": r".{0,6}至|到|止|(?:终止|结束|终点|底板?|层底)(?:深度|孔深|深)|(?:dh)?(?:depth|samp)?m?to(?:depth)?|(?:bottom|base)(?:depth)?",
    "thickness": r".{0,4}厚度?|样长|.*thick(?:ness)?|truewidth|(?:downhole)?(?:width|interval)|intercept",
    "depth": r".{0,4}(?:深度|孔深|井深|埋深)|(?:total|max|hole|final|eoh|surveyed)*depth|dept?|eoh|td",
    "elevation": r".{0,4}(?:标高|高程|海拔)|(?:collar)?(?:elev(?:ation)?|m?rl|m?asl|altitude)(?:ahd)?|z(?:collar)?|坐标[zh]",
    "longitude": r".{0,4}(?:经度|东经)|(?:long?|lng|longitude)(?:dd|gda\d+|wgs84)?",
    "latitude": r".{0,4}(?:纬度|北纬)|(?:lat|latitude)(?:dd|gda\d+|wgs84)?",
    "easting": r".*easting.*|(?:mga|amg|utm|gda)\d*e(?:ast)?|m?east|[东横]坐标y?",
    "northing": r".*northing.*|(?:mga|amg|utm|gda)\d*n(?:orth)?|m?north|[北纵]坐标x?",
    # Chinese surveys put the northing in X, others the easting.
    "x": r"(?:.{0,4}坐标)?x(?:坐标|collar|coord)?",
    "y": r"(?:.{0,4}坐标)?y(?:坐标|collar|coord)?",
    "dip": r".{0,2}倾角|(?:collar)?(?:dip|inclination)",
    "azimuth": r"方位角?|.*azimuth.*|azi?m?",
    "tonnage": r"矿石量|金属量|资源量|储量|tonn(?:es|age)",
}
_ROLE_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_BASE_UNITS = dict.fromkeys(("from", "to", "thickness", "depth", "elevation", "easting", "northing", "x", "y"), METRES)
_BASE_UNITS |= dict.fromkeys(("longitude", "latitude", "dip", "azimuth"), DEGREES) | {"tonnage": TONNES, "grade": PPM}
_UNIT = re.compile(
    rf"(?<![A-Za-z])(?:[×x]?10[³⁴⁶⁸][t吨]|[×x]?{POWER}|(?<![\u4e00-\u9fff])(?i:{UNIT_NAMES}))(?![A-Za-z²³\d/·*])"
    r"|[%％‰°]|(?i:pp[mb]|pct|gpt)\b"
)
_GRADE_WORDS = re.compile(
    r"品位|含量|质量分数|分析结果|化验结果|测试结果|分析项目|化学成分|元素|[wω]B?(?=\s?[(（/])|(?i:grades?|assays?|values?)"
)
_STATISTICS = {
    "mean": r"平均|(?i:average|mean|avg)",
    "max": r"最高|最大|(?i:max(?:imum)?)",
    "min": r"最低|最小|(?i:min(?:imum)?\b)",
    "cutoff": r"边界|(?i:cut-?\s?off)",
}
_STATISTIC = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _STATISTICS.items()))
_PUNCTUATION = re.compile(r"[\s_/()（）\[\].,，:：#-]+")
_METHOD = re.compile(r"[A-Z]{2,6}\d{0,3}[A-Za-z]?|[12]|best|plot|final")  # Au_FA50_ppm, Cu ICP
_OTHER_UNIT = re.compile(r"(?i:cps|api|ohmm?|mv|[kmg]pa|ma|ka|g/cm[³3]|kn/m[³3]|°c|℃|mg/l|g/l|na|date|-)")
MIN_ANALYTE_COMPANY = 1  # plain analyte columns that make a bare `Th` or `W` one too


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    role: str | None = None  # grade, or a key of _ROLES
    analyte: str | None = None
    unit: Unit | None = None
    statistic: str | None = None

    def read(self, cell: str, start: int = 0, decimal_comma: bool = False) -> Measurement | None:
        """The cell's measurement. Text, marks for missing values and unknown columns have none."""
        if self.role not in _BASE_UNITS or not cell or is_missing(cell):
            return None
        base, unit, doubt, comparator = _BASE_UNITS[self.role], self.unit, None, "="
        if (own := _UNIT.search(_spaced(cell))) and base != DEGREES and cell.endswith(own[0]):
            unit = unit_of(own[0])  # a unit printed in the cell outranks the header's
            number = (
                read_number(cell.removesuffix(own[0]).strip(), decimal_comma) if unit and unit.base == base else None
            )
        else:
            number = read_number(cell.rstrip("°"), decimal_comma)
        if number:
            value, comparator = unit.convert(number.number) if unit else float(number.number), number.comparator
            if self.role == "grade" and value < 0:
                value, comparator = -value, "<"  # laboratories export "below 0.01" as -0.01
        elif base == DEGREES and (angle := read_coordinate_cell(cell)):
            value, doubt = angle
        else:
            return None
        stated = base if unit or base == DEGREES else None
        doubt = doubt or impossibility(self.role, value, value, stated)
        quantity = "depth" if self.role in ("from", "to") else self.role
        end = start + len(cell)
        return Measurement(
            quantity, value, value, stated, cell, start, end, self.analyte, comparator, self.statistic, doubt
        )


def is_unit(cell: str) -> bool:
    bare = cell.strip("()（）[] ")
    return bool(unit_of(bare) or _OTHER_UNIT.fullmatch(bare))


def understand_columns(names: Sequence[str]) -> tuple[Column, ...]:
    return _understand(tuple(names))


@lru_cache(maxsize=256)
def _understand(names: tuple[str, ...]) -> tuple[Column, ...]:
    columns = [_column(name) for name in names]
    roles = {column.role for column in columns}
    company = sum(c.role == "grade" and (c.analyte not in WORD_LIKE or c.analyte == "Mo") for c in columns)
    for index, column in enumerate(columns):
        if column.role == "y" and "x" not in roles:  # yttrium, perhaps
            column = Column(column.name, "grade", "Y") if company >= MIN_ANALYTE_COMPANY else Column(column.name)
        elif column.role == "grade" and column.analyte in WORD_LIKE and not column.unit:
            bare = _PUNCTUATION.sub("", column.name)
            # Beside assays, `No` still numbers the rows and `At` is still a depth.
            if bare.isascii() and (company < MIN_ANALYTE_COMPANY or column.analyte in ("At", "No")):
                column = Column(column.name)
            elif column.analyte == "Th" and roles & {"from", "to"} and not any(c.analyte == "U" for c in columns):
                column = Column(column.name)  # may as well be the interval's thickness
        columns[index] = column
    return tuple(columns)


def _column(name: str) -> Column:
    spaced = _spaced(name)
    found = list(_UNIT.finditer(spaced))
    unit = unit_of(found[-1][0]) if found else None
    rest = re.sub(r"\bNA\b", " ", _UNIT.sub(" ", spaced)) if " NA" in spaced or found else spaced
    statistic = match.lastgroup if (match := _STATISTIC.search(rest)) else None
    key = _PUNCTUATION.sub("", rest).casefold()
    if unit is None or unit.base != PPM:
        for role, pattern in _ROLE_PATTERNS.items():
            if pattern.fullmatch(key) and (unit is None or unit.base == _BASE_UNITS.get(role)):
                return Column(name, role, unit=unit, statistic=statistic)
        if unit is not None:
            return Column(name, "thickness", unit=unit) if key == "th" and unit.base == METRES else Column(name)
    words = [word for word in _PUNCTUATION.split(_GRADE_WORDS.sub(" ", _STATISTIC.sub(" ", rest))) if word]
    if re.search(r"[A-Za-z\d]/[A-Z]", rest):
        return Column(name)  # a ratio such as Rb/Sr
    if unit and _GRADE_WORDS.match(rest) and len(words) > 1 and not any(map(analyte_named, words[:-1])):
        words = words[-1:]  # under 化学成分/%, a tier such as 主要成分 only groups the columns
    analyte = analyte_named(words[0]) if words else None
    same = all(
        analyte_named(word) == analyte or (_METHOD.fullmatch(word) and not analyte_named(word)) for word in words[1:]
    )
    if (analyte and same and not any(map(_OTHER_UNIT.fullmatch, words[1:]))) or (
        not words and re.search("品位|(?i:grade)", name)
    ):
        return Column(name, "grade", analyte, unit, statistic)
    return Column(name)


def _spaced(text: str) -> str:
    return text.replace("_", " ")
