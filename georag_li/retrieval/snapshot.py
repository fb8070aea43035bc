"""What searches keep in memory, for as long as the knowledge base does not change."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from georag_li.store.database import Database
from georag_li.store.facts import FACT, HOLE, Facts
from georag_li.store.keywords import KeywordIndex, Keywords
from georag_li.store.values import ValueIndex


class Columns:
    """Facts and metadata, each key loaded when it is first asked for."""

    def __init__(
        self, load_facts: Callable[[str], Facts], load_field: Callable[[str], Iterable[tuple[int, Any]]]
    ) -> None:
        self._load_facts, self._load_field = load_facts, load_field
        self._facts: dict[str, dict[float, dict[str, Facts]]] = {}
        self._fields: dict[str, dict[Any, Facts]] = {}

    def facts(self, key: str) -> dict[float, dict[str, Facts]]:
        if key not in self._facts:
            facts = self._load_facts(key)
            order, by_factor = np.argsort(facts["row"], kind="stable"), {}
            for factor in np.unique(facts["factor"]).tolist():
                own = order[facts["factor"][order] == factor]
                columns = by_factor[factor] = {name: facts[name][own] for name in FACT.names or () if name != "factor"}
                if key == HOLE:
                    by_name = np.argsort(columns["low"], kind="stable")
                    columns |= {"by_name": columns["low"][by_name], "rows_by_name": columns["row"][by_name]}
            self._facts[key] = by_factor
        return self._facts[key]

    def field(self, key: str) -> dict[Any, Facts]:
        if key not in self._fields:
            chunks = defaultdict(list)
            for number, value in self._load_field(key):
                chunks[value].append(number)
            self._fields[key] = {value: np.array(sorted(numbers), np.int64) for value, numbers in chunks.items()}
        return self._fields[key]

    def source(self, chunk: int) -> str:
        return ""


class Snapshot(Columns):
    def __init__(self, database: Database, keywords: KeywordIndex, values: ValueIndex, stamp: object) -> None:
        super().__init__(values.facts, database.field)
        self._database, self._keywords, self._values, self.stamp = database, keywords, values, stamp

    @cached_property
    def keywords(self) -> Keywords:
        return self._keywords.snapshot()

    @cached_property
    def keys(self) -> list[str]:
        return self._values.keys()

    @cached_property
    def _sources(self) -> tuple[list[int], list[str]]:
        starts = sorted(self._database.first_chunks())
        return [number for number, _ in starts], [path for _, path in starts]

    def source(self, chunk: int) -> str:
        """Its file's whole path."""
        numbers, paths = self._sources
        return paths[bisect(numbers, chunk) - 1]
