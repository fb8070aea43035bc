"""LlamaIndex's MetadataFilters as our tests. A key is a metadata key, an analyte, a quantity or a column's name."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llama_index.core.vector_stores.types import MetadataFilter, MetadataFilters

from georag_li.errors import GeoragError
from georag_li.geology.analytes import analyte_named
from georag_li.node_parsers.metadata import KEYS
from georag_li.retrieval.filters import Field, Joined, Test
from georag_li.retrieval.query import read_where

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_OTHERS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "in": lambda own, given: own in given,
    "nin": lambda own, given: own not in given,
    "any": lambda own, given: any(item in str(own).split(", ") for item in given),
    "all": lambda own, given: all(item in str(own).split(", ") for item in given),
    "contains": lambda own, given: given in str(own or "").split(", "),
    "text_match": lambda own, given: given in str(own or ""),
    "text_match_insensitive": lambda own, given: given.casefold() in str(own or "").casefold(),
    "is_empty": lambda own, _: own in (None, ""),
}


def to_test(filters: MetadataFilters | MetadataFilter, keys: Sequence[str]) -> Test:
    if isinstance(filters, MetadataFilters):
        way = filters.condition.value if filters.condition else "and"
        return Joined(way, tuple(to_test(part, keys) for part in filters.filters))
    key, sign, given = filters.key, filters.operator.value, filters.value
    label = f"{key} {sign} {given}"
    if key not in KEYS:
        if sign not in (*_COMPARISONS, "=="):
            raise GeoragError(f"{label}: {key} is no metadata key, and a number takes only <, <=, ==, >= or >")
        # A bare number is in the base unit, as measurements are.
        unit = (
            ""
            if isinstance(given, str)
            else " ppm"
            if analyte_named(key)
            else " m" * (key in ("depth", "thickness", "elevation"))
        )
        number = given if isinstance(given, str) else f"{given:.12f}".rstrip("0").rstrip(".")
        return Joined("and", tuple(read_where(f"{key} {sign} {number}{unit}", keys)))
    if sign in _COMPARISONS:
        return Field(
            key,
            lambda own: (
                own is not None and isinstance(own, str) == isinstance(given, str) and _COMPARISONS[sign](own, given)
            ),
            label,
        )
    return Field(key, lambda own: _OTHERS[sign](own, given), label)
