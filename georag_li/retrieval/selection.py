"""Which rows, sentences and chunks meet a test."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, reduce
from os.path import commonprefix
from typing import Any, Protocol

import numpy as np

from georag_li.errors import GeoragError
from georag_li.retrieval.filters import Area, Condition, Field, Joined, Test
from georag_li.store.facts import CONVERTED, HOLE, NO_UNIT, ROW_BITS, SIGNS, Facts

LOOKUP_COST = 30  # facts that are scanned in the time that one row is looked up
KILOMETRES_PER_DEGREE = 111.195
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_NONE = np.zeros(0, np.int64)


class Archive(Protocol):
    def facts(self, key: str) -> dict[float, dict[str, Facts]]:
        """By their unit's factor, as columns in order of row."""

    def field(self, key: str) -> dict[Any, Facts]:
        """Each value of a metadata key, with the chunks that have it."""

    def source(self, chunk: int) -> str: ...


@dataclass
class Selection:
    rows: Facts = field(default_factory=lambda: _NONE)  # sorted
    whole: Facts = field(default_factory=lambda: _NONE)  # chunks that meet it whatever their rows say
    unitless: Facts = field(default_factory=lambda: _NONE)  # rows that met it as printed, for want of a unit

    @cached_property
    def chunks(self) -> Facts:
        return _union([_distinct(self.rows >> ROW_BITS), self.whole])

    def rows_of(self, chunk: int) -> list[int]:
        start, end = np.searchsorted(self.rows, [chunk << ROW_BITS, (chunk + 1) << ROW_BITS])
        return [int(row) - (chunk << ROW_BITS) for row in self.rows[start:end]]

    def is_unitless(self, chunk: int) -> bool:
        return bool(among(np.array(self.rows_of(chunk), np.int64) + (chunk << ROW_BITS), self.unitless).any())

    def __and__(self, other: "Selection") -> "Selection":
        parts = [
            _common(self.rows, other.rows),
            *(a.rows[among(a.rows >> ROW_BITS, b.whole)] for a, b in ((self, other), (other, self)) if len(b.whole)),
        ]
        return Selection(
            _union(parts), self.whole[among(self.whole, other.whole)], _union([self.unitless, other.unitless])
        )

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            *(_union([getattr(self, name), getattr(other, name)]) for name in ("rows", "whole", "unitless"))
        )


def among(items: Facts, ordered: Facts) -> Facts:
    found: Facts = (
        ordered[np.searchsorted(ordered[:-1], items)] == items if len(ordered) else np.zeros(len(items), bool)
    )
    return found


def _distinct(ordered: Facts) -> Facts:
    # `compress` takes a third of the time of indexing by a mask.
    is_new = np.concatenate(([True], ordered[1:] != ordered[:-1]))
    return ordered if is_new.all() else ordered.compress(is_new)


def _common(one: Facts, other: Facts) -> Facts:
    merged = np.sort(np.concatenate((one, other)), kind="stable")  # which merges two sorted runs in one pass
    return merged[1:].compress(merged[1:] == merged[:-1])


def _union(parts: Iterable[Facts]) -> Facts:
    filled = [part for part in parts if len(part)]
    return (
        _distinct(filled[0] if len(filled) == 1 else np.sort(np.concatenate(filled), kind="stable"))
        if filled
        else _NONE
    )


def select(test: Test, archive: Archive) -> Selection:
    if isinstance(test, Condition):
        return _by_condition(test, archive)
    if isinstance(test, Area):
        return _by_area(test, archive)
    if isinstance(test, Field):
        return Selection(whole=_union(chunks for value, chunks in archive.field(test.key).items() if test.test(value)))
    if test.way == "and":
        return _by_all(test.parts, archive)
    found = reduce(Selection.__or__, (select(part, archive) for part in test.parts), Selection())
    if test.way == "or":
        return found
    if len(found.rows):
        raise GeoragError(f"{test}: a filter on numbers can't be negated; turn its comparison round")
    everything = _union(archive.field("data_type").values())
    return Selection(whole=everything[~among(everything, found.whole)])


def all_of(tests: Iterable[Test]) -> Joined:
    return Joined("and", tuple(tests))


def _by_all(tests: Sequence[Test], archive: Archive) -> Selection:
    """The fewest facts are looked at first, and later conditions only in the rows that are left."""

    def size(test: Test) -> int:
        return (
            sum(len(f["row"]) for key in test.keys for f in archive.facts(key).values())
            if isinstance(test, Condition)
            else 0
        )

    found: Selection | None = None
    for test in sorted(tests, key=size):
        if (
            found is not None
            and isinstance(test, Condition)
            and not len(found.whole)
            and len(found.rows) * LOOKUP_COST < size(test)
        ):
            found = _by_condition(test, archive, found.rows) | Selection(unitless=found.unitless)
        else:
            found = select(test, archive) if found is None else found & select(test, archive)
    return found or Selection()


def _in_rows(facts: dict[str, Facts], rows: Facts) -> dict[str, Facts]:
    """A row may have several facts, which stand side by side."""
    places, found = np.searchsorted(facts["row"], rows), []
    while len(rows := rows[same := (places < len(facts["row"])) & (facts["row"].take(places, mode="clip") == rows)]):
        found.append(places[same])
        places = places[same] + 1
    chosen = _union(found)
    return {name: column[chosen] for name, column in facts.items()}


def _by_condition(condition: Condition, archive: Archive, within: Facts | None = None) -> Selection:
    rows, unitless = [], []
    for key in condition.keys:
        for factor, every in archive.facts(key).items():
            facts = every if within is None else _in_rows(every, within)
            if factor == CONVERTED and not condition.unit and key.startswith("grade"):
                continue  # "Cu > 0.5" can't be compared with a sentence's ppm
            # The bound is brought to the column's unit in decimal, so that 0.57% equals 5700 ppm exactly.
            scale = condition.unit.factor / Decimal(repr(abs(factor))) if condition.unit and factor != NO_UNIT else 1
            bounds = [float(number * scale) for number in condition.numbers]
            rows.append(facts["row"].compress(_meets(facts, condition.operator, bounds)))
            unitless += rows[-1:] if condition.unit and factor == NO_UNIT else []
    return Selection(_union(rows), unitless=_union(unitless))


def _meets(facts: dict[str, Facts], operator: str, bounds: list[float]) -> Facts:
    """A range meets it if any of its values does, and a bound such as <0.05 only if all of them do."""
    low, high, sign, bound = facts["low"], facts["high"], facts["sign"], bounds[0]
    if operator in ("=", "between"):
        within: Facts = (sign == 0) & (low <= bounds[-1]) & (high >= bound)
        return within
    values = high if ">" in operator else low
    if not sign.any():
        plain: Facts = _COMPARISONS[operator](values, bound)
        return plain
    beyond, at = _COMPARISONS[operator[0]](values, bound), values == bound
    strict = SIGNS.index(operator[0])
    fits = (sign == 0) | (sign == strict) | (sign == strict + 1)
    met: Facts = fits & (beyond | (at if "=" in operator else at & (sign == strict)))
    return met


def _by_area(area: Area, archive: Archive) -> Selection:
    """Rows and sentences that place themselves in it, and the rows of the holes that they name."""
    gaps = []
    for key, low, high in (("longitude", area.west, area.east), ("latitude", area.south, area.north)):
        parts = list(archive.facts(key).values())
        rows, lows, highs = (
            np.concatenate([part[name] for part in parts] or [_NONE]) for name in ("row", "low", "high")
        )
        gaps.append((rows, np.maximum(np.maximum(lows - high, low - highs), 0) * KILOMETRES_PER_DEGREE))
    (lon_rows, across), (lat_rows, down) = gaps
    reach = area.kilometres or 0
    across = across * math.cos(math.radians(area.south))
    least = dict(sorted(zip(lat_rows[down <= reach].tolist(), down[down <= reach].tolist(), strict=True), reverse=True))
    close = zip(lon_rows[across <= reach].tolist(), across[across <= reach].tolist(), strict=True)
    inside = np.unique(
        np.array([row for row, x in close if row in least and math.hypot(x, least[row]) <= reach], np.int64)
    )
    return Selection(_union([inside, *_rows_of_holes(inside, np.sort(lon_rows, kind="stable"), archive)]))


def _rows_of_holes(inside: Facts, placed: Facts, archive: Archive) -> list[Facts]:
    """Two projects may both have a ZK001. A row goes with the collar whose file is nearest its own."""
    holes = archive.facts(HOLE).get(NO_UNIT)
    if holes is None or not len(inside):
        return []
    places = np.searchsorted(holes["row"][:-1], inside)
    names = np.unique(holes["low"][places[holes["row"][places] == inside]])
    starts, ends = (np.searchsorted(holes["by_name"], names, side) for side in ("left", "right"))
    found = []
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        rows = holes["rows_by_name"][start:end]
        is_collar = among(rows, placed)
        collars, others = rows[is_collar], rows[~is_collar]
        if not (is_in := among(collars, inside)).all():
            paths = [
                {archive.source(int(row) >> ROW_BITS) for row in side} for side in (collars[is_in], collars[~is_in])
            ]
            chunks = _distinct(others >> ROW_BITS).tolist()
            kin = [
                [
                    max(
                        len(commonprefix([archive.source(chunk), path]))  # noqa: RUF071 - file names count too
                        for path in side
                    )
                    for side in paths
                ]
                for chunk in chunks
            ]
            others = others[
                np.isin(others >> ROW_BITS, [c for c, (near, far) in zip(chunks, kin, strict=True) if near > far])
            ]
        found.append(others)
    return found
