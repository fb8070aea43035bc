"""Where a text names an element or compound that is assayed."""

import re
from functools import cache
from typing import NamedTuple

from georag_li.document.scripts import LOWERED, TO_LEVEL
from georag_li.geology.terms import Lexicon, lexicon

# Symbols that are also English words or common abbreviations. They need a value or a cue beside them.
WORD_LIKE = frozenset("As At In Be He No Am I Y W V U S P K B C F H N O Pa La Re Co Mo Ma Ga Th Pt Ar Ho".split())
_IN_PROSE = WORD_LIKE - {"Mo", "Co", "Re", "Ga", "Th", "Pt", "La", "U", "V"}
_VALUE_OR_CUE_AFTER = re.compile(r"\s*(?:[:：=<>＜＞)）、\u4e00-\u9fff]|(?:grade|content|value|assay)s?\b)|\d")
_VALUE_BEFORE = re.compile(r"(?:%|ppm|ppb|g/t|[、\u4e00-\u9fff])\s?$")
_SPACED_VALUE_AFTER = re.compile(r" [<>]?\d[\d.]*(?:\s?[-–~]\s?[\d.]+)?\s?(?:%|pp[mb]|g/t)")
_PREPOSITIONS = frozenset({"At", "In", "No", "He", "I", "Am"})
# One Han character names an element only beside such words: 金品位 and 含金, but not 资金 or 金山.
_ELEMENT_AFTER = re.compile(
    r"[的：:、，,\s（(）)\d<>＜＞≥≤和与及为达在]|$|品位|含量|矿|金属|平均|最[高低大小]|元素|异常|丰度|背景|"
    r"[资储]源?量|边界|工业|一般|[大小高低]于|单样|峰值|多金属"
)
_ELEMENT_BEFORE = ("含", "伴生", "共生")
_NOT_ELEMENTS = re.compile("资金|基金|合金|冶金|现金|奖金|地铁|钢铁|高铁|银行|金属|[硅铁钾钠]化|[硅铁钙镁铝碳]质")


class Mention(NamedTuple):
    analyte: str
    start: int
    end: int


def analyte_named(name: str) -> str | None:
    """The analyte that a whole name stands for, in any case: CU, 铜, copper, SiO₂."""
    return _vocabulary(lexicon()).any_case.get(name.translate(TO_LEVEL).casefold())


def find_analytes(text: str) -> list[Mention]:
    vocabulary = _vocabulary(lexicon())
    mentions: list[Mention] = []
    for match in vocabulary.pattern.finditer(text):
        name, start, end = match[0], match.start(), match.end()
        if match.lastgroup == "other" or not (analyte := analyte_named(name)):
            continue
        if name in _IN_PROSE and not _symbol_in_context(text, start, end):
            continue
        if len(name) == 1 and not name.isascii():
            cued = vocabulary.element_cue.match(text, end) or text.endswith(_ELEMENT_BEFORE, 0, start)
            if not cued:
                continue
        mentions.append(Mention(analyte, start, end))
    return mentions


def _symbol_in_context(text: str, start: int, end: int) -> bool:
    if re.match(r"\d+(?![\d.])(?!\s?(?:[%％×~～]|pp|g/t|[-－—][\d.]+\s?[%％×]))", text[end : end + 24]):
        return False  # a name such as K4, F10 or S1
    if _VALUE_OR_CUE_AFTER.match(text, end):
        return True
    if text[start:end] in _PREPOSITIONS:
        return False
    return bool(_VALUE_BEFORE.search(text[max(0, start - 5) : start]) or _SPACED_VALUE_AFTER.match(text, end))


class _Vocabulary(NamedTuple):
    pattern: re.Pattern[str]
    element_cue: re.Pattern[str]
    any_case: dict[str, str]


@cache
def _vocabulary(terms: Lexicon) -> _Vocabulary:
    names = terms.category("analytes")
    han_elements = "".join(name for name in names if len(name) == 1 and not name.isascii())
    # 黄铁矿 and 铁白云石 hold an element's character without naming it.
    others = [
        name
        for category in ("minerals", "rocks", "alteration")
        for name in terms.category(category)
        if len(name) > 2 and not set(name).isdisjoint(han_elements)
    ]
    symbols = [name for name in names if name.isascii() and (not name.islower() or name in ("mFe", "sFe"))]
    words = [name for name in names if name.isascii() and name not in symbols]
    formulas = re.sub(r"\d", lambda digit: f"[{digit[0]}{LOWERED[int(digit[0])]}]", _any_of(symbols))
    pattern = (
        f"(?P<other>{_any_of(others)}|{_NOT_ELEMENTS.pattern})|{_any_of([n for n in names if not n.isascii()])}"
        f"|(?<![A-Za-z°′″])(?:{formulas}|(?i:{_any_of(words)}))(?![A-Za-z{LOWERED}])"
    )
    # Trying every name at every place is slow, so a place must first begin like one.
    starts = {name[0] for name in (*others, *names, *_NOT_ELEMENTS.pattern) if not name[0].isascii()}
    pattern = f"(?=[A-Za-z{''.join(sorted(starts))}])(?:{pattern})"
    cue = f"[{han_elements}]{{0,5}}(?:{_ELEMENT_AFTER.pattern})"  # in 铅锌矿 the cue follows the last of a run
    return _Vocabulary(re.compile(pattern), re.compile(cue), {name.casefold(): names[name] for name in names})


def _any_of(names: list[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
