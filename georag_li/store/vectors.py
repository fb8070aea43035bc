"""The vector index: one Chroma collection for each embedding model."""

import math
from collections.abc import Callable, Collection
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from georag_li.document.identity import stable_id
from georag_li.errors import import_extra
from georag_li.node_parsers.metadata import embedded_context
from georag_li.store.database import Database
from georag_li.store.derived import DerivedIndex
from georag_li.store.embedders import Embedder, Vector

BATCH = 256
PROBE = "Ⅰ号矿体铜品位0.85%。 Chalcopyrite occurs in quartz veins."
SAME_MODEL = 0.01  # distance between two embeddings of the probe, as a share of their length


class VectorIndex(DerivedIndex):
    stage = "Embedding"

    def __init__(self, database: Database, folder: Path, embedder: Embedder) -> None:
        chromadb = import_extra("chromadb", "chroma", "Searching with an embedding model")
        self._embedder = embedder
        name = f"model-{_model_number(database, embedder)}"
        super().__init__(database, folder / "georag-vectors" / f"{name}.json")
        client = chromadb.PersistentClient(
            str(folder / "georag-vectors"), chromadb.Settings(anonymized_telemetry=False)
        )
        self._collection: Any = client.get_or_create_collection(
            name, embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )

    def _change(self, add: list[str], drop: list[str], done: Callable[[str], None]) -> None:
        # Old versions go last: their vectors serve for any text that has not changed.
        for version in add:
            chunks = self._database.chunks_of(version)
            while batch := list(islice(chunks, BATCH)):
                texts = [embedded_context(chunk.metadata) + chunk.text for _, chunk in batch]
                digests = [stable_id(text) for text in texts]
                self._collection.upsert(
                    ids=[str(number) for number, _ in batch],
                    embeddings=self._embed(texts, digests),
                    metadatas=[{"version": version, "digest": digest} for digest in digests],
                )
            done(version)
        for version in drop:
            while ids := self._collection.get(where={"version": version}, limit=BATCH, include=[])["ids"]:
                self._collection.delete(ids=ids)

    def _embed(self, texts: list[str], digests: list[str]) -> list[Vector]:
        stored = self._collection.get(
            where={"digest": {"$in": list(set(digests))}}, include=["embeddings", "metadatas"]
        )
        known = {
            item["digest"]: list(map(float, vector))
            for item, vector in zip(stored["metadatas"], stored["embeddings"], strict=True)
        }
        if missing := {digest: text for digest, text in zip(digests, texts, strict=True) if digest not in known}:
            known |= zip(missing, self._embedder.get_text_embedding_batch(list(missing.values())), strict=True)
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


def _model_number(database: Database, embedder: Embedder) -> int:
    """Models are told apart by what they make of one sentence: names are often missing, or the same for two."""
    (probe,) = embedder.get_text_embedding_batch([PROBE])
    probes: list[Vector] = database.setting("model_probes") or []
    for number, other in enumerate(probes):
        if len(other) == len(probe) and math.dist(probe, other) <= SAME_MODEL * math.hypot(*probe):
            return number
    database.set_setting("model_probes", [*probes, list(map(float, probe))])
    return len(probes)
