"""Longitudes and latitudes, however they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from georag_li.geology.quantities import DEGREES, Measurement, impossibility

_MINUTE, _SECOND = "[′'’‘ˊ´分]", "(?:[″\"”“〃秒]|[′'’]{2})"
_PART = r"\d{1,2}(?:\.\d+)?"
_DMS = rf"\d{{1,3}}\s?[°º˚度]\s?{_PART}\s?{_MINUTE}(?:\s?{_PART}\s?{_SECOND}(?:\.\d+)?|{_PART}(?![\d°.]))?"
_SPACED = rf"\d{{1,3}}[ :]\d\d?[ :]{_PART}(?![\d°])"
_ANGLE = rf"(?:{_DMS}|{_SPACED}|\d{{1,3}}(?:\.\d+)?(?!\d)\s?[°º˚度]?)"
_TO = r"\s?(?:[-－−–—~～至到]{1,2}|to|and)\s?"
_LABELS = {
    "东经": "E", "東經": "E", "西经": "W", "北纬": "N", "北緯": "N", "南纬": "S", "经度": "E", "纬度": "N",
    "longitude": "E", "long": "E", "lon": "E", "lng": "E", "latitude": "N", "lat": "N",
}  # fmt: skip
_LABEL = rf"(?<![A-Za-z])(?i:{'|'.join(_LABELS)})|{'|'.join(label for label in _LABELS if not label.isascii())}"
_LETTER = r"[NSEW](?![A-Za-z])|(?i:north|south|east|west)\b"
_COORDINATE = re.compile(
    rf"(?:(?P<label>{_LABEL})s?\.?(?:范围|约|为|在|是|从|介于|\s|[:：=]|of)*|(?<![A-Za-z\d.°]))"
    rf"(?:(?P<before>[NSEW])\s?:?)?(?P<raw>(?P<first>[-−]?{_ANGLE})\s?(?(before)|(?P<after>{_LETTER})?)"
    rf"(?:{_TO}(?:{_LABEL}|[NSEW])?(?P<second>[-−]?{_ANGLE})\s?(?(before)|(?P<last>{_LETTER})?))?)"
)
_DECIMAL_PAIR = re.compile(r"(?<![\d.])(-?\d{1,3}\.\d{2,})°?\s*[,，、\s]\s*(-?\d{1,3}\.\d{2,})(?![\d.]|\s?[%m×])")
_PLACE_CUE = re.compile(r"坐标|经纬度|位于|附近|中心点|(?i:coordinates?|located|centred|centered|near|lat\b|lon\b)")
_NOT_A_PLACE = re.compile(r"走向|倾向|产状|方位|倾角|倾伏|(?i:strik|trend|dip|plung|azimuth|bearing)")
_ANY_COORDINATE = re.compile(
    r"[经經纬緯′'’ˊ´‘]|度\d+分|\d[°º˚]? ?[NSEW]|[NSEW] ?:?\d|(?i:lon|lat|lng|north|south|east|west)"
)
_CELL = re.compile(rf"([NSEW])?\s?([-−]?{_ANGLE})\s?([NSEW])?")
CUE_REACH = 16  # characters


class Angle(NamedTuple):
    degrees: float
    doubt: str | None


def read_angle(text: str) -> Angle:
    """Degrees from `111°06′31.6″`, `111 06 31.6` or `-30.25`."""
    parts = [float(part) for part in re.findall(r"\d+(?:\.\d+)?", re.sub(rf"{_SECOND}(?=\.)", "", text))]
    degrees = sum(part / 60**place for place, part in enumerate(parts))
    doubt = "minutes or seconds of 60 or more" if any(part >= 60 for part in parts[1:]) else None
    return Angle(-degrees if text[0] in "-−" else degrees, doubt)


def read_coordinate_cell(cell: str) -> Angle | None:
    if not (match := _CELL.fullmatch(cell)):
        return None
    angle = read_angle(match[2])
    return angle._replace(degrees=-abs(angle.degrees)) if (match[1] or match[3]) in ("S", "W") else angle


def find_coordinates(text: str) -> list[Measurement]:
    found: list[Measurement] = []
    if _ANY_COORDINATE.search(text):
        unmarked = []
        for match in _COORDINATE.finditer(text):
            if hemisphere := _hemisphere(match, found):
                found.append(_measurement(match, hemisphere))
            elif re.fullmatch(f"[-−]?{_DMS}", match["first"]):
                unmarked.append(match)
        found += _unmarked_dms(unmarked)
    if _PLACE_CUE.search(text):
        taken = {place for m in found for place in range(m.start, m.end)}
        found += (m for m in _decimal_pairs(text) if m.start not in taken)
    return sorted(found, key=lambda measurement: measurement.start)


def _hemisphere(match: re.Match[str], found: list[Measurement]) -> str | None:
    letter = (match["before"] or match["after"] or match["last"] or "")[:1].upper()
    first = match["first"].strip()
    precise = re.fullmatch(rf"[-−]?(?:{_DMS}|\d+\.\d{{2,}}\s?[°º˚]?)", first) is not None
    if label := match["label"]:
        # `long 120 m` and `纬度3个` have the word and no angle.
        is_angle = precise or re.search(r"[°º˚度]|\d[ :]\d|\.\d", match["raw"]) or letter or label[0] in "东西南北"
        is_length = re.match(r"\s?k?m\b", match.string[match.end() : match.end() + 4])
        return letter or _LABELS[label.lower()] if is_angle and not is_length else None
    if not letter or _NOT_A_PLACE.search(match.string[max(0, match.start() - CUE_REACH) : match.start()]):
        return None
    if precise or re.fullmatch(_SPACED, first):
        return letter
    # 60°S may be a dip and N30°E is a bearing; beside a coordinate of the other axis, or over 90°, it is a place.
    if match["before"] or not re.search("[°º˚]", match["raw"]):
        return None
    neighbour = _COORDINATE.search(match.string, match.end(), match.end() + CUE_REACH)
    beside = (found and match.start() - found[-1].end <= 3) or (neighbour and neighbour["after"])
    return letter if beside or (letter in "EW" and read_angle(first).degrees > 90) else None


def _measurement(match: re.Match[str], hemisphere: str) -> Measurement:
    angles = [read_angle(angle) for angle in (match["first"], match["second"]) if angle]
    letters = [hemisphere, (match["last"] or hemisphere)[0].upper()]
    values = [-abs(a.degrees) if side in "SW" else a.degrees for a, side in zip(angles, letters, strict=False)]
    quantity = "longitude" if hemisphere in "EW" else "latitude"
    low, high, raw, start = min(values), max(values), match["raw"].rstrip(), match.start("raw")
    doubt = angles[0].doubt or angles[-1].doubt or impossibility(quantity, low, high, DEGREES)
    return Measurement(quantity, low, high, DEGREES, raw, start, start + len(raw), doubt=doubt)


def _unmarked_dms(matches: list[re.Match[str]]) -> Iterator[Measurement]:
    """Two angles side by side with no hemisphere: the one over 90° is the longitude."""
    index = 0
    while index + 1 < len(matches):
        pair = matches[index : index + 2]
        sizes = [abs(read_angle(match["first"]).degrees) for match in pair]
        before = pair[0].string[max(0, pair[0].start() - CUE_REACH) : pair[0].start()]
        if (
            pair[1].start() - pair[0].end() <= 3
            and min(sizes) <= 90 < max(sizes) <= 180
            and not _NOT_A_PLACE.search(before)
        ):
            yield from (_measurement(match, "E" if size > 90 else "N") for match, size in zip(pair, sizes, strict=True))
            index += 1
        index += 1


def _decimal_pairs(text: str) -> Iterator[Measurement]:
    for match in _DECIMAL_PAIR.finditer(text):
        sizes = [abs(float(number)) for number in match.groups()]
        around = text[max(0, match.start() - CUE_REACH) : match.end() + CUE_REACH]
        if min(sizes) <= 90 < max(sizes) <= 180 and _PLACE_CUE.search(around):
            for group, size in enumerate(sizes, 1):
                value = float(match[group])
                quantity = "longitude" if size > 90 else "latitude"
                yield Measurement(quantity, value, value, DEGREES, match[group], *match.span(group))
