"""The vector index: one Chroma collection for each embedding model."""

import math
import uuid
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from georag_li.document.identity import stable_id
from georag_li.errors import GeoragError, import_extra
from georag_li.node_parsers.metadata import embedded_context
from georag_li.readers.cluster import Cluster
from georag_li.store.database import Database
from georag_li.store.derived import DerivedIndex, Progress
from georag_li.store.embedders import Embed, Embedder, Vector, spread_over

BATCH, MAX_BATCH = 256, 5000  # Chroma takes 5,461 at most
PROBE = "Ⅰ号矿体铜品位0.85%。 Chalcopyrite occurs in quartz veins."
SAME_MODEL = 0.01  # distance between two embeddings of the probe, as a share of their length


class VectorIndex(DerivedIndex):
    stage = "Embedding"

    def __init__(self, database: Database, folder: Path, embedder: Embedder, server: str = "") -> None:
        self._embedder = embedder
        self._cluster: Cluster | None = None
        name = f"model-{_model_number(database, embedder)}"
        chromadb = import_extra("chromadb", "chroma", "Searching with an embedding model")
        quiet = chromadb.Settings(anonymized_telemetry=False)
        if server:
            client, name = _connect(chromadb, server, quiet), f"georag-{_identity(database)}-{name}"
        else:
            client = chromadb.PersistentClient(str(folder / "georag-vectors"), quiet)
        self._collection: Any = client.get_or_create_collection(
            name, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )
        # A collection that was lost on the server comes back with another id, and so is filled again.
        super().__init__(database, folder / "georag-vectors" / f"{self._collection.id}.json")

    def fill(self, progress: Progress, cluster: Cluster | None) -> None:
        """Catch up, embedding on the cluster if there is one."""
        self._cluster = cluster
        try:
            self.catch_up(progress)
        finally:
            self._cluster = None

    def _change(self, add: list[str], drop: list[str], done: Callable[[str], None]) -> None:
        embed: Embed = self._embedder.get_text_embedding_batch
        size = BATCH
        if self._cluster is not None:
            embed, size = spread_over(self._cluster, self._embedder), min(MAX_BATCH, BATCH * self._cluster.size)

        def texts() -> Iterator[tuple[str, str, str]]:
            for version in add:
                for number, chunk in self._database.chunks_of(version):
                    yield str(number), version, embedded_context(chunk.metadata) + chunk.text
                done(version)

        # Old versions go last: their vectors serve for any text that has not changed.
        stream = texts()
        while batch := list(islice(stream, size)):
            ids, versions, words = zip(*batch, strict=True)
            digests = list(map(stable_id, words))
            self._collection.upsert(
                ids=list(ids),
                embeddings=self._embed(list(words), digests, embed),
                metadatas=[{"version": v, "digest": digest} for v, digest in zip(versions, digests, strict=True)],
            )
        for version in drop:
            while old := self._collection.get(where={"version": version}, limit=BATCH, include=[])["ids"]:
                self._collection.delete(ids=old)

    def _embed(self, texts: list[str], digests: list[str], embed: Embed) -> list[Vector]:
        stored = self._collection.get(
            where={"digest": {"$in": list(set(digests))}}, include=["embeddings", "metadatas"]
        )
        known = {
            item["digest"]: list(map(float, vector))
            for item, vector in zip(stored["metadatas"], stored["embeddings"], strict=True)
        }
        if missing := {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}:
            known |= zip(missing, embed(list(missing.values())), strict=True)
        return [known[digest] for digest in digests]

    def embed(self, query: str) -> Vector:
        return self._embedder.get_query_embedding(query)

    def nearest(self, vector: Vector, limit: int) -> list[int]:
        return list(map(int, self._collection.query(query_embeddings=[vector], n_results=limit, include=[])["ids"][0]))

    def similarities(self, vector: Vector, numbers: Collection[int]) -> dict[int, float]:
        if not numbers:
            return {}
        stored = self._collection.get(ids=list(map(str, numbers)), include=["embeddings"])
        return {
            int(number): float(other @ vector / (np.linalg.norm(other) * np.linalg.norm(vector) or 1))
            for number, other in zip(stored["ids"], stored["embeddings"], strict=True)
        }


def _connect(chromadb: Any, server: str, settings: Any) -> Any:
    place = urlsplit(server if "//" in server else f"http://{server}")
    try:
        is_secure = place.scheme == "https"
        return chromadb.HttpClient(
            place.hostname, place.port or (443 if is_secure else 8000), is_secure, settings=settings
        )
    except (ValueError, TypeError) as error:
        raise GeoragError(f"no Chroma server answers at {server}: {error}") from error


def _identity(database: Database) -> str:
    """Knowledge bases may share a server, and a copy of one must not change the original's vectors."""
    if not database.setting("identity"):
        database.set_setting("identity", uuid.uuid4().hex)
    return stable_id(database.setting("identity"), str(database.folder.resolve()))


def _model_number(database: Database, embedder: Embedder) -> int:
    """Models are told apart by what they make of one sentence: names are often missing, or the same for two."""
    (probe,) = embedder.get_text_embedding_batch([PROBE])
    probes: list[Vector] = database.setting("model_probes") or []
    for number, other in enumerate(probes):
        if len(other) == len(probe) and math.dist(probe, other) <= SAME_MODEL * math.hypot(*probe):
            return number
    database.set_setting("model_probes", [*probes, list(map(float, probe))])
    return len(probes)
