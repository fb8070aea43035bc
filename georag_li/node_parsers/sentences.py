"""Where text may be cut: between sentences, and failing that between words, but never inside a value."""

import re
from collections.abc import Iterator

from georag_li.geology.coordinates import find_coordinates
from georag_li.geology.values import find_values
from georag_li.node_parsers.options import Budget

_FORMULA = r"\$[^$\n]{1,500}\$"
_ABBREVIATION = r"\b(?:Figs?|No|Nos|Mt|Dr|Mr|St|al|approx|ca|cf|vs|Ltd|Inc|Co|e\.g|i\.e|[A-Z])\."
_SENTENCE_END = re.compile(
    rf"{_FORMULA}|{_ABBREVIATION}|(?P<end>[。！？]+[”’）)」』]*\s*|[.!?][\"”’)]*\s+(?![a-z\d])|\n\s*)"
)
_UNBREAKABLE = re.compile(rf"{_FORMULA}|[<>≤≥]?[A-Za-z\d][A-Za-z\d.,°′″∠×⁰¹²³⁴-⁹⁻₀-₉%/~～-]{{0,60}}")
_CUTS = [re.compile(pattern) for pattern in (r"[；;]\s*", r"[，,：:]\s*", r"[、\s]+", r"(?s).")]  # best first


def sentences(text: str) -> list[str]:
    """They join up to the text exactly."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text) if match["end"]]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]


def within_budget(sentence: str, budget: Budget) -> Iterator[str]:
    """The sentence itself or, if it is too long for any chunk, its clauses."""
    if budget.fits(sentence):
        yield sentence
        return
    spans = [match.span() for match in _UNBREAKABLE.finditer(sentence)]
    spans += [(value.start, value.end) for value in find_values(sentence)]
    spans += [(measurement.start, measurement.end) for measurement in find_coordinates(sentence)]
    barred = {place for start, end in spans for place in range(start + 1, end)}
    yield from _cut(sentence, 0, len(sentence), 0, barred, budget)


def _cut(text: str, start: int, end: int, rank: int, barred: set[int], budget: Budget) -> Iterator[str]:
    if rank == len(_CUTS) or budget.fits(text[start:end]):
        yield text[start:end]
        return
    cuts = [
        match.end()
        for match in _CUTS[rank].finditer(text, start, end)
        if match.end() not in barred and match.end() < end
    ]
    for part_start, part_end in zip([start, *cuts], [*cuts, end], strict=True):
        yield from _cut(text, part_start, part_end, rank + 1, barred, budget)
