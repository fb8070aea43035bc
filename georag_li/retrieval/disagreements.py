"""Figures that two documents give differently for one thing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from georag_li.geology.columns import understand_columns
from georag_li.geology.entities import WORKINGS, Named, find_entities, name_key
from georag_li.geology.measurements import extract_measurements
from georag_li.geology.quantities import Measurement
from georag_li.node_parsers.passages import cells_of, column_names, split_passage
from georag_li.retrieval.about import COLLAR, INTERCEPTS, Mention

_OF_COLLAR = ("longitude", "latitude", "easting", "northing", "x", "y", "elevation", "depth", "dip", "azimuth")
# A sentence gives many depths and heights. Only after these words is one the hole's own.
_OWN_FIGURE = {
    "depth": re.compile(r"(?<!设计)(?:终孔(?:深度|孔深)?|孔深|(?i:total depth|final depth|EOH))(?:为|达|[:：\s]|of)*$"),
    "elevation": re.compile(r"(?:孔口(?:标高|高程)|(?i:collar (?:RL|elevation)))(?:为|[:：\s]|of)*$"),
}


@dataclass(frozen=True)
class Figure:
    printed: str
    value: float  # in the base unit
    rounding: float  # half of its last digit
    source_file: str
    citation: str
    scope: str


@dataclass
class Disagreement:
    what: str  # such as "mean grade Cu"
    figures: list[Figure]


def disagreements(subject: Named, mentions: Sequence[Mention]) -> list[Disagreement]:
    """Two figures agree if one may be the other rounded. Those of two different deposits are never compared."""
    figures: dict[str, dict[Figure, None]] = defaultdict(dict)
    for mention in mentions:
        for what, m in _figures(subject, mention):
            if m.low == m.high and m.comparator in ("=", "~", None) and (rounding := _rounding(m)) is not None:
                figures[what][
                    Figure(m.raw, m.low, rounding, mention.metadata["source_file"], mention.citation, mention.scope)
                ] = None
    found = []
    for what, own in figures.items():
        apart = {figure for pair in combinations(own, 2) if _disagree(*pair) for figure in pair}
        found += [Disagreement(what, [figure for figure in own if figure in apart])] if apart else []
    return found


def _disagree(one: Figure, other: Figure) -> bool:
    is_same_thing = one.scope == other.scope or not (one.scope and other.scope)
    is_apart = abs(one.value - other.value) > 1.001 * max(one.rounding, other.rounding)
    return is_same_thing and is_apart and one.source_file != other.source_file


def _rounding(m: Measurement) -> float | None:
    numbers = re.findall(r"\d[\d,]*(?:\.(\d+))?", m.raw)
    if not (first := re.search(r"\d[\d,]*(?:\.\d+)?", m.raw)):
        return None
    if m.quantity in ("longitude", "latitude"):
        return float(0.5 * 10 ** -len(numbers[-1]) / 60 ** (len(numbers) - 1))
    printed = float(first[0].replace(",", ""))
    return float(0.5 * 10 ** -len(numbers[0]) * (abs(m.low) / printed if printed else 1))


def _figures(subject: Named, mention: Mention) -> Iterator[tuple[str, Measurement]]:
    head, parts = split_passage(mention.text)
    columns = understand_columns(column_names(head)) if head else ()
    for part in parts:
        if head:
            read = [
                (column.role, m)
                for column, cell in zip(columns, cells_of(part), strict=False)
                if (m := column.read(cell))
            ]
            ends = {role: m.low for role, m in read if role in ("from", "to")}
            for role, m in read:
                if mention.role == COLLAR and role in _OF_COLLAR:
                    yield str(role), m
                elif (
                    mention.role == INTERCEPTS
                    and len(ends) == 2
                    and role == "grade"
                    and m.unit
                    and subject.kind in WORKINGS
                ):
                    yield f"grade {m.analyte or ''} from {ends['from']:g} to {ends['to']:g} m", m
                elif subject.kind not in WORKINGS and mention.role != INTERCEPTS and len(parts) == 1:
                    yield from _of_ore(m)
        elif _is_only_about(subject, part):
            for m in extract_measurements(part):
                cue = _OWN_FIGURE.get(m.quantity)
                if subject.kind not in WORKINGS:
                    yield from _of_ore(m)
                elif cue and cue.search(part[: m.start]) and not part.startswith(("处", "时", "以"), m.end):
                    yield m.quantity, m


def _of_ore(m: Measurement) -> Iterator[tuple[str, Measurement]]:
    if m.unit and m.quantity in ("grade", "thickness") and m.statistic in ("mean", "max"):
        yield " ".join(filter(None, (m.statistic, m.quantity, m.analyte))), m


def _is_only_about(subject: Named, sentence: str) -> bool:
    """A deposit's sentence about one of its ore bodies gives that ore body's figures."""
    kinds = WORKINGS if subject.kind in WORKINGS else {"ore_body", subject.kind}
    others = (entity for entity in find_entities(sentence) if entity.is_specific and entity.kind in kinds)
    return all(name_key(entity.name) == name_key(subject.name) for entity in others)
