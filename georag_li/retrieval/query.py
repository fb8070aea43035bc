"""What a question asks for, told by rules: its words, and the conditions on numbers, place, year and type."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from georag_li.errors import GeoragError
from georag_li.geology.coordinates import find_coordinates
from georag_li.geology.search_text import fold
from georag_li.retrieval.conditions import find_conditions
from georag_li.retrieval.filters import Area, Field, Joined, Test, one_of, years

DEFAULT_KILOMETRES = 1.0
_TYPES = {
    "comment": "批注|评论|审阅意见|comments?", "revision": "修订|修改记录|(?:tracked )?changes|revisions?", "table": "表格?|tables?",
    "formula": "公式|formulas?|equations?", "figure": "插?图件?|figures?|drawings?", "handwriting": "手写|handwriting", "text": "正文|text",
}  # fmt: skip
_ONLY = re.compile(
    rf"(?:[只仅](?:看|要|查|搜|找|限|显示)|\bonly (?:in |the )*)(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _TYPES.items())})",
    re.IGNORECASE,
)
_YEARS = re.compile(
    r"(?:(?P<word>since|after|before|in|from) )?(?<![\w.-])(?P<first>(?:19|20)\d\d)年?(?:\s?[-~～至到]\s?(?P<last>(?:19|20)\d\d)年?)?"
    r"(?P<side>[以之]?[来后前])?(?![\d.%月]|\s?(?:m\b|pp|米))",
    re.IGNORECASE,
)
_OF_DOCUMENTS = re.compile(r"的?(?:报告|资料|文件|数据)| (?:reports?|files?|data)\b")
_NEAR = re.compile(r"附近|周[边围]|范围内|以内|之内|半径|距离?|\b(?:near|within|around|inside)\b", re.IGNORECASE)
_DISTANCE = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+)?)\s?(公里|千米|km|kilomet(?:re|er)s?|米|m\b|met(?:re|er)s?)", re.IGNORECASE
)
_PAIR = re.compile(r"(?<![\d.])(-?\d{1,3}\.\d+)°?\s*[,、\s]\s*(-?\d{1,3}\.\d+)°?(?![\d.]|\s?(?:公里|km))")
# A question that asks for something else mentions a bound only to say what it is about.
_ASKS_MORE = re.compile(
    r"多少|多[大长高深厚久]|怎[么样]|如何|为什么|是否|能否|什么|吗|\b(?:what|how|why|when)\b", re.IGNORECASE
)
_OR = re.compile(r"或|\bor\b", re.IGNORECASE)


@dataclass
class Query:
    words: str  # what is sought by keywords
    tests: list[Test] = field(default_factory=list)  # hits that meet these come first, and others are marked
    required: list[Test] = field(default_factory=list)
    is_filter: bool = False  # it asks for whatever meets its tests, and for nothing else
    ignored: list[str] = field(default_factory=list)  # comparisons of nothing that the archive has

    def __str__(self) -> str:
        return "; ".join(map(str, (*self.required, *self.tests)))


def understand(question: str, keys: Callable[[], Sequence[str]]) -> Query:
    text = fold(question)
    query, taken = Query(text), []
    if only := _ONLY.search(text):
        query.required.append(one_of("data_type", only.lastgroup))
        taken.append(only.span())
    if _NEAR.search(text) and (found := _area(text)):
        query.tests.append(found[0])
        taken += found[1]
    rest = _blanked(text, taken)
    reached = 0
    for condition, start, end in find_conditions(rest, keys()) if re.search(r"\d", rest) else ():
        if condition is None:
            query.ignored.append(text[start:end])
        elif reached and _OR.search(text, reached, start):
            query.tests[-1] = Joined("or", (query.tests[-1], condition))
        else:
            query.tests.append(condition)
        if condition:
            taken.append((start, reached := end))
    query.is_filter = bool(query.tests) and not _ASKS_MORE.search(text)
    if (year := _YEARS.search(_blanked(text, taken))) and (query.is_filter or _OF_DOCUMENTS.match(text, year.end())):
        query.tests.append(_years(year))
        taken.append(year.span())
    query.words = _blanked(text, taken) if query.is_filter else _blanked(text, taken[: bool(only)])
    return query


def read_where(text: str, keys: Sequence[str], is_partial: bool = False) -> list[Test]:
    """An explicit filter. All of it must be understood, unless the keys are of only a part of the archive."""
    query = understand(_ASKS_MORE.sub(" ", text), lambda: keys)
    if query.ignored and is_partial:
        return [Joined("or", ())]  # no such column here, so nothing meets it
    if query.ignored or not query.tests or re.search(r"[<>=≤≥]|(?<![A-Za-z\d(/])\d", query.words):
        cause = (
            f"nothing in the archive is compared by {query.ignored[0]!r}"
            if query.ignored
            else "write it as `Cu > 0.5%`"
        )
        raise GeoragError(f"the filter {text!r} is not understood: {cause}")
    return query.tests


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _years(match: re.Match[str]) -> Field:
    first, side = int(match["first"]), (match["side"] or match["word"] or "").lower()[-1:]
    if match["last"]:
        return years(first, int(match["last"]))
    if side == "前" or (match["word"] or "").lower() == "before":
        return years(1, first - 1)
    return years(first + (side == "r"), 9999) if side in ("来", "后", "e", "r") else years(first, first)


def _area(text: str) -> tuple[Area, list[tuple[int, int]]] | None:
    places = {m.quantity: m for m in find_coordinates(text) if not m.doubt}
    if len(places) == 2:
        lon, lat = places["longitude"], places["latitude"]
        box, spans = (lon.low, lat.low, lon.high, lat.high), [(m.start, m.end) for m in (lon, lat)]
    elif pair := _PAIR.search(text):
        x, y = float(pair[1]), float(pair[2])
        x, y = (y, x) if abs(y) > 90 else (x, y)
        if abs(x) > 180 or abs(y) > 90:
            return None
        box, spans = (x, y, x, y), [pair.span()]
    else:
        return None
    if box[:2] != box[2:]:
        return Area(*box), spans
    if distance := _DISTANCE.search(_blanked(text, spans)):
        is_near = any(
            abs(word.start() - distance.end()) < 3 or abs(distance.start() - word.end()) < 3
            for word in _NEAR.finditer(text)
        )
        if is_near:
            in_metres = distance[2].lower().startswith(("米", "m"))
            return Area(*box, float(distance[1]) / (1000 if in_metres else 1)), [*spans, distance.span()]
    return Area(*box, DEFAULT_KILOMETRES), spans
