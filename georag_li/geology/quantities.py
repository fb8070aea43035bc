"""A measured value, the units it may come in, and the values it can't have."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from georag_li.document.scripts import TO_LEVEL


@dataclass(frozen=True, slots=True)
class Measurement:
    quantity: str
    low: float
    high: float
    unit: str | None  # of `low` and `high`; None where the source states none, and the value is as printed
    raw: str
    start: int
    end: int
    analyte: str | None = None
    comparator: str = "="  # or <, <=, >, >=, ~
    statistic: str | None = None  # mean, max, min, cutoff, background; None for a reading
    doubt: str | None = None  # why the value can't be right as printed


class Unit(NamedTuple):
    base: str
    factor: Decimal

    def convert(self, number: str | Decimal) -> float:
        # Decimal keeps 0.57% at exactly 5700 ppm, so that filters compare what was printed.
        return float(Decimal(number) * self.factor)


PPM, METRES, DEGREES, TONNES = "ppm", "m", "degree", "t"
WHOLE_ROCK_PPM = 1_000_000
_SPELLINGS = {
    (PPM, "10000"): "% ％ wt% wt.% pct percent",
    (PPM, "1000"): "‰ kg/t mg/g g/kg",
    (PPM, "1"): "ppm g/t gpt g/tonne 克/吨 克每吨 μg/g µg/g ug/g mg/kg",
    (PPM, "0.001"): "ppb ng/g mg/t μg/kg µg/kg ug/kg",
    (PPM, "34.2857"): "oz/t oz/ton opt",  # troy ounces to the short ton
    (METRES, "1"): "m 米 公尺 metre metres meter meters mRL masl",
    (METRES, "1000"): "km 千米 公里 kilometre kilometres kilometer kilometers",
    (METRES, "0.01"): "cm 厘米 公分 centimetres centimeters",
    (METRES, "0.001"): "mm 毫米 millimetres millimeters",
    (METRES, "0.3048"): "ft feet foot 英尺",
    (DEGREES, "1"): "° º ˚ 度 deg degree degrees",
    (TONNES, "1"): "t 吨 tonne tonnes",
    (TONNES, "0.001"): "kg 千克 公斤",
    (TONNES, "1000"): "kt 千吨",
    (TONNES, "10000"): "万吨 万t",
    (TONNES, "1000000"): "Mt 百万吨 milliontonnes",
    (TONNES, "100000000"): "亿吨 亿t",
    (TONNES, "0.0000311034768"): "oz ounces 盎司",
    (TONNES, "0.0311034768"): "koz",
    (TONNES, "31.1034768"): "Moz millionounces",
}
_UNITS = {
    spelling.casefold(): Unit(base, Decimal(factor))
    for (base, factor), spellings in _SPELLINGS.items()
    for spelling in spellings.split()
}
# A power of ten as a unit of grade, also where the exponent was flattened: 10⁻⁶, 10^-6, 10-6.
POWER = r"10\s?(?:⁻[²³⁴⁶⁹]|\^?\{?[-－−–—]\s?[23469]\}?(?!\.?\d))"
_POWER = re.compile(rf"[×xX*]?{POWER}")
_TONNES_POWER = re.compile(r"[×xX*]?10([³⁴⁶⁸])(t|吨)")
UNIT_NAMES = "|".join(
    re.escape(spelling).replace("million", r"million\s").replace("/", r"\s?/\s?").replace("wt", r"wt\s?")
    for spelling in sorted((s for spellings in _SPELLINGS.values() for s in spellings.split()), key=len, reverse=True)
)


def unit_of(text: str) -> Unit | None:
    text = "".join(text.split())
    if _POWER.fullmatch(text):
        return Unit(PPM, Decimal(10) ** (6 - int(text.rstrip("}")[-1].translate(TO_LEVEL))))
    if match := _TONNES_POWER.fullmatch(text):
        return Unit(TONNES, Decimal(10) ** int(match[1].translate(TO_LEVEL)))
    return _UNITS.get(text.casefold())


# quantity: (base unit, least, greatest, what lies beyond them)
LIMITS = {
    "grade": (PPM, 0, WHOLE_ROCK_PPM, "a grade outside 0–100%"),
    "dip": (DEGREES, -90, 90, "a dip beyond 90°"),
    "azimuth": (DEGREES, -360, 360, "an azimuth beyond 360°"),
    "dip_direction": (DEGREES, 0, 360, "a dip direction beyond 360°"),
    "strike": (DEGREES, 0, 360, "a strike beyond 360°"),
    "longitude": (DEGREES, -180, 180, "a longitude beyond 180°"),
    "latitude": (DEGREES, -90, 90, "a latitude beyond 90°"),
}


def impossibility(quantity: str, low: float, high: float, unit: str | None) -> str | None:
    if quantity not in LIMITS:
        return None
    base, least, greatest, doubt = LIMITS[quantity]
    return doubt if unit == base and (low < least or high > greatest) else None
