"""The value index: every chunk's facts, filed by what they measure."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from georag_li.geology.terms import lexicon
from georag_li.node_parsers.chunker import Chunk
from georag_li.store.database import Database
from georag_li.store.facts import FACT, ROW_BITS, Facts, facts_of
from georag_li.store.tables import TableIndex

FACTS_VERSION = 2  # raise it when the same chunks would give other facts


class ValueIndex(TableIndex):
    stage = "Indexing values"
    columns, sought_by = ("key", "data"), ("key",)

    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database, folder / "georag-values" / f"{FACTS_VERSION}-{lexicon().fingerprint}")

    @staticmethod
    def entries(chunks: Iterable[Chunk]) -> Iterable[tuple[str, bytes]]:
        return ((key, zlib.compress(facts.tobytes(), 1)) for key, facts in facts_of(enumerate(chunks)))

    def keys(self) -> list[str]:
        return [key for (key,) in self._select("SELECT DISTINCT key FROM entries")]

    def facts(self, key: str) -> Facts:
        rows = self._select("SELECT first, data FROM entries WHERE key = ?", key)
        packs = [zlib.decompress(data) for _, data in rows]
        facts = np.frombuffer(bytearray().join(packs), FACT)
        firsts = np.array([first for first, _ in rows], np.int64)
        facts["row"] += np.repeat(
            firsts << ROW_BITS, np.array([len(pack) // FACT.itemsize for pack in packs], np.int64)
        )
        return facts
