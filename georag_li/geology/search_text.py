"""The search text: folded so that other spellings of one thing give the same tokens. It is never shown."""

import re
import unicodedata
from functools import cache
from typing import Any

from georag_li.document.scripts import HAN, LOWERED, RAISED, TO_LEVEL
from georag_li.geology.analytes import find_analytes
from georag_li.geology.terms import lexicon, stem

_SCRIPT_RUN = re.compile(f"[{RAISED}]+")
_ENCLOSED = re.compile("[①-⒛㈠-㈩]")
_LOWERED_TO_LEVEL = {ord(character): TO_LEVEL[ord(character)] for character in LOWERED}
_TOKEN = re.compile(rf"[{HAN}]+|(?:\d{{1,3}}(?:,\d{{3}})+|\d+)(?:\.\d+)?|[^\W\d_{HAN}]+")
_CODE = re.compile(r"(?<![a-z\d.])(?:[a-z]+[-_]?\d+|\d+(?=-\d+[a-z号孔]))(?:[-_]?[a-z]{1,4}(?![a-z])|[-_]?\d+)*")
_ORDINAL = re.compile("第([零〇一二两三四五六七八九十百千]+|\\d+)([条章节款项篇])")
_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
_POWERS = {"十": 10, "百": 100, "千": 1000}
# Words that ask or link, and say nothing of the subject.
STOP_WORDS = frozenset(
    "的 了 是 在 和 与 及 或 有 为 吗 呢 吧 啊 把 被 对 从 到 里 个 这 那 哪 几 多 什么 怎么 怎样 怎么样 如何 多少 哪些 哪个 哪里 "
    "哪几 为什么 是否 有没有 一共 分别 请问 a an the of in on at to for from by with and or is are was were be been do doe did "
    "what which who whom when where whi how mani much it its this that these those there has have had as".split()
)
CONCEPT_MARK = "§"
TOKENS_VERSION = 1  # raise it when the same text would give other tokens, so that indexes rebuild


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
    import rjieba

    text = fold(text)
    tokens = [CONCEPT_MARK + mention.analyte for mention in find_analytes(text)]
    text = text.casefold()
    units: list[str] = []  # Han characters and word stems, for the lexicon
    for token in stem(_TOKEN.findall(text)):
        if token[0].isdigit():
            token = token.replace(",", "")
            token = (token.rstrip("0").rstrip(".") if "." in token else token.lstrip("0")) or "0"
        if token[0] < "\u3400":
            units.append(token)
            tokens.append(token)
            continue
        units += f"{token} "
        # Words give precision; character pairs find the names that no dictionary holds.
        words = rjieba.cut(token, False)
        tokens += (word for word in words if len(word) != 2)
        for run in "".join(" " if word in STOP_WORDS and len(word) > 1 else word for word in words).split():
            tokens += (run[index : index + 2] for index in range(len(run) - 1))
    tokens += (re.sub(r"(?<=[a-z])[-_]|[-_](?=[a-z])", "", code) for code in _CODE.findall(text))
    tokens += (f"第{chinese_number(number)}{noun}" for number, noun in _ORDINAL.findall(text))
    tokens += (
        CONCEPT_MARK + term.concept.name.replace(" ", "_")
        for term in lexicon().scan(units)
        if term.concept.category != "analytes"
    )
    return [token for token in tokens if token not in STOP_WORDS]


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")
