"""Display formulas: which lines are one, and their LaTeX as far as places on the page tell it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from georag_li.document.scripts import HAN, LOWERED, RAISED, TO_LEVEL
from georag_li.readers import tex
from georag_li.readers.layout.geometry import SCRIPT_SIZE, Piece, Rule, Word, bounds, joined, middle, rows_of

UNRECOVERED = "a formula's layout could not be recovered"
MAX_FRACTIONS = 40
_NUMBER = re.compile(r"(?:[.…·]{3,}\s?)?[(（]\s?(\d{1,3}(?:[-.]\d{1,3})?[a-z]?)\s?[)）]$")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_WORD = re.compile(rf"[{HAN}]|\b[a-z]{{4,}} ")
_RELATION = re.compile("[=＝≈≤≥∝]")
_NEEDS_LAYOUT = re.compile("[\ufffd\ue000-\uf8ff\x00-\x1f∑∏∫√⎛-⎭]")
# What a wrong guess at the layout leaves: a script on nothing, a second script, or a bracket or sign as one.
_MISPLACED = re.compile(
    r"(?:^|\{)[_^]|([_^])\{[^{}]*\}\1|[_^]\{[^{}]*[=,]\}|[_^]\{[^{}()]*[()\[\]][^{}()]*\}|\\frac\{[^{}]*="
)
_SCRIPTS = re.compile(f"[{RAISED}]+|[{LOWERED}]+")


def is_wordy(text: str) -> bool:
    return len(_WORD.findall(text)) > 3


def looks_like_formula(line: Piece) -> bool:
    text = line.text
    if not _RELATION.search(text) or is_wordy(text):
        return False
    in_math = sum(len(word.text) for word in line.words if word.math)
    return in_math * 3 >= len(text) or (
        _NUMBER.search(text) is not None and line.x1 - line.words[-2:][0].x1 > 3 * line.size
    )


def read_formula(pieces: list[Piece], rules: Sequence[Rule]) -> tuple[str, bool]:
    """Its LaTeX, and whether that is surely what is printed."""
    tag = ""
    last = max(pieces, key=lambda piece: piece.x1)
    if len(pieces) > 1 and (number := _NUMBER.match(last.text)):
        pieces, tag = [piece for piece in pieces if piece is not last], f" \\tag{{{number[1]}}}"
    words = [word for piece in pieces for word in piece.words]
    x0, y0, x1, y1 = bounds(words)
    reach = pieces[0].size
    bars = [rule for rule in rules if y0 < rule.position < y1 and x0 - reach <= rule.start and rule.end <= x1 + reach]
    is_known = len(bars) <= MAX_FRACTIONS and not any(_NEEDS_LAYOUT.search(word.text) for word in words)
    latex, is_linear = _set([replace(word, text=_latex(word.text)) for word in words], bars[:MAX_FRACTIONS])
    if is_known and is_linear and any(_RELATION.search(word.text) for word in words) and not _MISPLACED.search(latex):
        return tex.tidy(latex) + tag, True
    return r" \\ ".join(tex.words(joined(row).text) for row in rows_of(pieces)) + tag, False


def _latex(text: str) -> str:
    text = text.translate(_NARROW)
    if function := re.fullmatch(r"([a-z]+)(\W.*)?", text):
        name = function[1]
        return (tex.function(name) if name in tex.FUNCTIONS else name) + tex.signs(function[2] or "")
    if _SCRIPTS.fullmatch(text):
        return text.translate(TO_LEVEL)  # its size and place say that it is a script
    return tex.signs(text)


def _set(words: list[Word], bars: list[Rule]) -> tuple[str, bool]:
    """The longest bar parts a fraction, which then stands as one word on the line."""
    if not bars or not words:
        return _lines(words)
    bar = max(bars, key=lambda rule: rule.end - rule.start)
    size = max(word.size for word in words)
    under = [w for w in words if bar.start <= middle(w)[0] <= bar.end and abs(middle(w)[1] - bar.position) < 2.2 * size]
    inner = [
        r for r in bars if bar.start <= r.start and r.end <= bar.end and 0 < abs(r.position - bar.position) < 2 * size
    ]
    (upper, upper_sure), (lower, lower_sure) = (
        _set(
            [word for word in under if (middle(word)[1] > bar.position) == below],
            [rule for rule in inner if (rule.position > bar.position) == below],
        )
        for below in (False, True)
    )
    top = bar.position - 0.55 * size
    fraction = Word(f"\\frac{{{upper}}}{{{lower}}}", bar.start, top, bar.end, top + size, size)
    if not (upper and lower):  # the bar of a root or a mean
        return _set(words, [rule for rule in bars if rule != bar])[0], False
    rest = [word for word in words if not any(word is other for other in under)]
    latex, sure = _set([*rest, fraction], [rule for rule in bars if rule != bar and rule not in inner])
    return latex, sure and upper_sure and lower_sure


def _lines(words: list[Word]) -> tuple[str, bool]:
    if not words:
        return "", True
    size = max(word.size for word in words)
    levels: list[float] = []
    for word in sorted((word for word in words if word.size > SCRIPT_SIZE * size), key=lambda word: word.baseline):
        if not levels or word.baseline - levels[-1] > 0.45 * size:
            levels.append(word.baseline)
    lines: list[list[Word]] = [[] for _ in levels]
    for word in sorted(words, key=lambda word: word.x0):
        lines[min(range(len(levels)), key=lambda index: abs(levels[index] - word.baseline))].append(word)
    return r" \\ ".join(_line(line, level, size) for line, level in zip(lines, levels, strict=True)), len(lines) == 1


def _line(words: list[Word], level: float, size: float) -> str:
    latex = ""
    lower: list[Word] = []
    upper: list[Word] = []
    for word in (*words, None):
        if word and word.size <= SCRIPT_SIZE * size and abs(word.baseline - level) > 0.06 * size:
            (lower if word.baseline > level else upper).append(word)
            continue
        latex += tex.limits(_lines(lower)[0], _lines(upper)[0]) + (word.text if word else "")
        lower, upper = [], []
    return latex
