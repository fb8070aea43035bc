"""The relation index: every edge that a chunk states, filed under the names at its ends."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from georag_li.geology.entities import Entity
from georag_li.geology.terms import lexicon
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.edges import edges_of
from georag_li.store.database import Database
from georag_li.store.tables import TableIndex

RULES_VERSION = 1  # raise it when the same chunks would give other edges
_END = ("kind", "name", "scope", "key")


class StoredEdge(NamedTuple):
    source: Entity
    relation: str
    target: Entity
    chunk: int
    part: int


class RelationIndex(TableIndex):
    stage = "Indexing relations"
    columns = ("chunk", "part", "relation", *(f"{end}_{name}" for end in ("source", "target") for name in _END))
    sought_by = ("source_key", "target_key", "source_scope")

    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database, folder / "georag-relations" / f"{RULES_VERSION}-{lexicon().fingerprint}")

    @staticmethod
    def entries(chunks: Iterable[Chunk]) -> Iterator[tuple[object, ...]]:
        before: set[object] = set()  # chunks overlap by a sentence
        for number, chunk in enumerate(chunks):
            own = {(edge[:3], edge.evidence): edge for edge in edges_of(chunk.text, chunk.metadata)}
            for source, relation, target, part, _ in (edge for key, edge in own.items() if key not in before):
                yield number, part, relation, *source, source.key, *target, target.key
            before = set(own)

    def edges(self, key: str | None = None, scope: str | None = None) -> list[StoredEdge]:
        """All of them; or those with this name at either end; or those that start within a deposit."""
        where, values = (
            ("source_key = ?1 OR target_key = ?1", [key])
            if key
            else ("source_scope = ?", [scope])
            if scope
            else ("1", [])
        )
        rows = self._select(
            f"SELECT first + chunk, {', '.join(self.columns[1:])} FROM entries WHERE {where} ORDER BY 1, 2", *values
        )
        return [StoredEdge(Entity(*row[3:6]), row[2], Entity(*row[7:10]), row[0], row[1]) for row in rows]
