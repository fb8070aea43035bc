"""The search text: folded so that other spellings of one thing give the same tokens. It is never shown."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import Any

from georag_li.document.scripts import HAN, LOWERED, RAISED, TO_LEVEL
from georag_li.geology.analytes import find_analytes
from georag_li.geology.coordinates import find_coordinates
from georag_li.geology.quantities import PPM
from georag_li.geology.terms import lexicon, stem
from georag_li.geology.values import find_values

_SCRIPT_RUN = re.compile(f"[{RAISED}]+")
_ENCLOSED = re.compile("[①-⒛㈠-㈩]")
_LOWERED_TO_LEVEL = {ord(character): TO_LEVEL[ord(character)] for character in LOWERED}
_TOKEN = re.compile(rf"[{HAN}]+|(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?|[^\W\d_{HAN}]+")
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_CODE = re.compile(r"(?<![a-z\d.])(?:[a-z]+[-_]?\d+|\d+(?=-\d+[a-z号孔煤]))(?:[-_]?[a-z]{1,4}(?![a-z])|[-_]?\d+)*")
_CODE_JOINT = re.compile(r"(?<=[a-z])[-_]|[-_](?=[a-z])")
_ORDINAL = re.compile("第([零〇一二两三四五六七八九十百千]+|\\d+)([条章节款项篇])")
_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000}
_UNITS = re.compile(
    r"(?P<ppm>ppm|[gμu]g?\s?/\s?[tg]\b|克[/每]吨|[×x*]\s?10\s?[-−–—]\s?6)|(?P<ppb>ppb|ng/g|[×x*]\s?10\s?[-−–—]\s?9)"
)
# A unit, or a way of asking, stands for its quantity.
_QUANTITIES = re.compile(
    r"(?P<温度>°c|多[热烫])|(?P<密度>g/cm ?3|t/m ?3|吨/立方米|体重|比重)|(?P<品位>g/t|克/吨|×10\s?-\s?6)|"
    r"(?P<厚度>多厚|how thick)|(?P<深度>多深|how deep)"
)
_BEARING = re.compile(
    r"(?<![A-Za-z])[NS]{1,2}[EW]{1,2}(?![A-Za-z])|[南北]{1,2}[东西]{1,2}|[东西][南北]|(?i:(?:north|south)[- ]?(?:east|west))"
)
_POINTS = str.maketrans("北南东西", "NSEW")
# Words that ask or link, and say nothing of the subject.
STOP_WORDS = frozenset(
    "的 了 是 在 和 与 及 或 有 为 吗 呢 吧 啊 把 被 对 从 到 里 个 这 那 哪 几 多 什么 怎么 怎样 怎么样 如何 多少 哪些 哪个 哪里 "
    "哪几 为什么 是否 有没有 一共 分别 请问 a an the of in on at to for from by with and or is are was were be been do doe did "
    "what which who whom when where whi how mani much it its this that these those there has have had as".split()
)
CONCEPT_MARK = "§"
TOKENS_VERSION = 1  # raise it when the same text would give other tokens, so that indexes rebuild
# What a question's tokens count, beside a whole word's 1. Those that overlap must not count one thing many times.
ACROSS_WORDS, ONE_CHARACTER, PART, CONVERTED = 0.5, 0.5, 0.3, 0.8


def chinese_number(text: str) -> int:
    """一百一十七 is 117."""
    if text.isdecimal():
        return int(text)
    total = digit = 0
    for character in text:
        if character in _POWERS:
            total, digit = total + (digit or 1) * _POWERS[character], 0
        else:
            digit = digit * 10 + _DIGITS[character]
    return total + digit


def fold(text: str) -> str:
    """Width, script and compatibility forms removed; case is kept, since it tells Co from CO."""
    if text.isascii():
        return text
    # Spaced first, or NFKC would turn 10⁶t into 106t and ①2号 into 12号.
    text = _ENCLOSED.sub(r" \g<0> ", _SCRIPT_RUN.sub(r" \g<0> ", text.translate(_LOWERED_TO_LEVEL)))
    simplified: str = _simplifier().convert(unicodedata.normalize("NFKC", text))
    return simplified


def search_tokens(text: str) -> list[str]:
    return [token for token, _ in _weighted(fold(text))]


def query_tokens(text: str) -> dict[str, float]:
    """With their weights. A grade is also sought as it would be printed in other units."""
    text, weights = fold(text), dict[str, float]()
    parts = {part for code in _CODE.findall(text.casefold()) for part in re.findall(r"[a-z]+|[1-9]\d*", code)}
    converted = [
        (_number(f"{Decimal(repr(number)).scaleb(shift):f}"), CONVERTED)
        for value in find_values(text)
        if value.base == PPM
        for number in value.numbers
        for shift in (-4, 0, 3)
    ]
    parts |= {"ppm", "ppb", "g", "t", f"{CONCEPT_MARK}ppm", f"{CONCEPT_MARK}ppb"} if converted else set()
    for token, weight in (*_weighted(text), *converted):
        weights[token] = max(weights.get(token, 0), PART if token in parts else weight)
    return weights


def plain_number(text: str) -> str:
    """The one token of a text that is only a number, or nothing."""
    return _number(text) if _PLAIN_NUMBER.fullmatch(text) else ""


def _number(digits: str) -> str:
    digits = digits.replace(",", "")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits.lstrip("0")) or "0"


def _weighted(text: str) -> list[tuple[str, float]]:
    tokens = [(CONCEPT_MARK + mention.analyte, 1.0) for mention in find_analytes(text)]
    tokens += ((CONCEPT_MARK + _bearing(found), 1.0) for found in _BEARING.findall(text))
    for place in find_coordinates(text):
        ends = {place.low, place.high}
        tokens += ((f"{CONCEPT_MARK}{place.quantity[:3]}{end:.{n}f}", 0.5) for end in ends for n in (1, 2, 3))
    text = text.casefold()
    units: list[str] = []  # Han characters and word stems, for the lexicon
    for token in stem(_TOKEN.findall(text)):
        if token[0] >= "\u3400":
            units += f"{token} "
            tokens += _han_tokens(token)
        else:
            units.append(token := _number(token) if token[0].isdigit() else token)
            tokens.append((token, 1.0))
    tokens += ((_CODE_JOINT.sub("", code), 1.0) for code in _CODE.findall(text))
    tokens += ((f"第{chinese_number(number)}{noun}", 2.0) for number, noun in _ORDINAL.findall(text))
    tokens += ((f"{CONCEPT_MARK}{unit.lastgroup}", 1.0) for unit in _UNITS.finditer(text))
    tokens += ((f"{CONCEPT_MARK}{found.lastgroup}", 1.0) for found in _QUANTITIES.finditer(text))
    concepts = (term.concept for term in lexicon().scan(units) if term.concept.category != "analytes")
    tokens += ((CONCEPT_MARK + concept.name.replace(" ", "_"), 1.0) for concept in concepts)
    return [token for token in tokens if token[0] not in STOP_WORDS]


def _han_tokens(run: str) -> Iterator[tuple[str, float]]:
    """Words give precision; character pairs find the names that no dictionary holds."""
    import rjieba

    before = ""
    for word in rjieba.cut(run, False):
        if len(word) > 1 and word in STOP_WORDS:
            before = ""
            continue
        if before:
            is_name = len(before) == len(word) == 1 and STOP_WORDS.isdisjoint((before, word))
            yield before[-1] + word[0], 1.0 if is_name else ACROSS_WORDS
        if len(word) > 2:
            yield from ((word[index : index + 2], 1 / (len(word) - 1)) for index in range(len(word) - 1))
        yield word, (ONE_CHARACTER, 1.0, 0.5)[min(len(word), 3) - 1]
        before = word


def _bearing(text: str) -> str:
    letters = re.sub("orth|outh|ast|est|[- ]", "", text.lower()).upper().translate(_POINTS)
    return "".join(sorted(letters, key="NSEW".index))


def spelled_names(text: str) -> list[str]:
    """Runs of two and three Han characters in pinyin, as English reports spell place names."""
    runs = re.findall(f"[{HAN}]{{2,}}", text)
    if not runs:
        return []
    from pypinyin import lazy_pinyin

    sounds = map(lazy_pinyin, runs)
    return stem(["".join(run[i : i + n]) for run in sounds for n in (2, 3) for i in range(len(run) - n + 1)])


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
