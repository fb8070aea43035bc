"""A folder that holds an archive's chunks and indexes, and answers questions about it."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from georag_li.document import ParsedFile, Status
from georag_li.errors import GeoragError
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.cluster import Cluster
from georag_li.readers.options import ReadOptions
from georag_li.readers.sources import mark_as_output
from georag_li.retrieval.dossier import Dossier, gather
from georag_li.retrieval.filters import Filters, Test
from georag_li.retrieval.geojson import features
from georag_li.retrieval.hits import Hits
from georag_li.retrieval.query import read_where, understand
from georag_li.retrieval.relations import Relation, cited
from georag_li.retrieval.rows import Row, selected_rows
from georag_li.retrieval.search import Search
from georag_li.retrieval.selection import all_of, select
from georag_li.retrieval.snapshot import Snapshot
from georag_li.store.corrections import Correction, apply
from georag_li.store.database import Database
from georag_li.store.derived import DerivedIndex, Progress, no_progress
from georag_li.store.embedders import Embedder, NamedModel
from georag_li.store.gate import gated, measure
from georag_li.store.intake import Intake
from georag_li.store.keywords import KeywordIndex
from georag_li.store.relations import RelationIndex
from georag_li.store.sync import FileState, Sync, SyncReport
from georag_li.store.values import ValueIndex
from georag_li.store.vectors import VectorIndex

if TYPE_CHECKING:
    from llama_index.core.vector_stores.types import MetadataFilters
    from pandas import DataFrame

    from georag_li.retrieval.retriever import GeoRetriever

log = logging.getLogger(__name__)


class KnowledgeBase:
    """`embed_model` is a LlamaIndex embedding or a model's name. Left out, it is the one last synced with, if any.

    `chroma` is the URL of a server to keep the vectors on, or "" for this folder. It is remembered likewise.
    """

    def __init__(
        self, path: str | os.PathLike[str], embed_model: Embedder | str | None = None, chroma: str | None = None
    ) -> None:
        self.path = Path(os.path.abspath(path))  # noqa: PTH100
        mark_as_output(self.path)
        self._database = Database(self.path)
        self._lock = FileLock(self.path / ".sync.lock")
        self._keywords = KeywordIndex(self._database, self.path)
        self._values = ValueIndex(self._database, self.path)
        self._snapshot: Snapshot | None = None
        self._relations = RelationIndex(self._database, self.path)
        self._prepared = (self._keywords, self._values, self._relations)
        self._embed_model, self._chroma = embed_model, chroma
        self._is_checked = False

    @cached_property
    def _embedder(self) -> Embedder | None:
        model = self._embed_model
        if model is None and (stored := self._database.setting("embed_model")):
            if not stored["by_name"]:
                log.warning(
                    "%s was embedded with a %s object. Pass it again, or search is by keywords only.",
                    self.path,
                    stored["name"],
                )
                return None
            model = stored["name"]
        if isinstance(model, str):
            return NamedModel(str(Path(model).resolve()) if Path(model).is_dir() else model)
        return model

    @cached_property
    def _vectors(self) -> VectorIndex | None:
        server = self._database.setting("chroma") or "" if self._chroma is None else self._chroma
        return None if self._embedder is None else VectorIndex(self._database, self.path, self._embedder, server)

    @property
    def _indexes(self) -> list[DerivedIndex]:
        return [index for index in (*self._prepared, self._vectors) if index is not None]

    def sync(
        self,
        path: str | os.PathLike[str],
        *,
        workers: int | None = None,
        ray: str | None = None,
        allow_empty: bool = False,
        cache: bool = True,
        passwords: Sequence[str] = (),
        progress: Progress = no_progress,
        **settings: Any,
    ) -> SyncReport:
        """Index what is new or changed under a file or folder, and drop what is gone from it.

        The settings are `ocr`, `encoding`, `datum` and `chunk_size`. One that is left out stays as it was last given.
        With `ray`, a cluster's address, files are read and embedded there.
        """
        if unknown := settings.keys() - {"ocr", "encoding", "datum", "chunk_size"}:
            raise TypeError(f"sync() has no setting {', '.join(sorted(unknown))}")
        if self._chroma and self._embedder is None:
            raise GeoragError("a Chroma server holds vectors, so it needs an embedding model")
        with self._lock, Cluster(ray) if ray else nullcontext() as cluster:
            chosen = (self._database.setting("settings") or {}) | settings
            reading = ReadOptions(
                cache=cache,
                passwords=passwords,
                threads=1 if cluster else workers or 0,
                **{name: value for name, value in chosen.items() if name != "chunk_size"},
            )
            vectors = self._vectors  # a model that can't be loaded should fail before hours of reading
            intake = Intake(self._database, self._prepared, ChunkOptions(chosen.get("chunk_size")))
            report = Sync(self._database, reading, intake, progress).run(path, cluster or workers, allow_empty)
            self._remember(chosen)
            for index in self._prepared:
                index.catch_up(progress)
            if vectors is not None:
                vectors.fill(progress, cluster)
        return report

    def _remember(self, settings: dict[str, Any]) -> None:
        self._database.set_setting("settings", settings)
        if self._chroma is not None:
            self._database.set_setting("chroma", self._chroma)
        if (embedder := self._embedder) is not None:
            by_name = isinstance(embedder, NamedModel)
            name = embedder.model_name if by_name else type(embedder).__name__
            self._database.set_setting("embed_model", {"name": name, "by_name": by_name})

    def corrections(self) -> list[Correction]:
        return self._database.corrections()

    def correct(self, added: Sequence[Correction], withdrawn: Sequence[tuple[str, str]] = ()) -> None:
        """Record or withdraw verdicts, and chunk their files again. `georag_li.review` makes them."""
        touched = {correction.sha256 for correction in added} | {sha256 for sha256, _ in withdrawn}
        chunking = ChunkOptions((self._database.setting("settings") or {}).get("chunk_size"))
        intake = Intake(self._database, self._prepared, chunking)
        with self._lock:
            records = [r for r in self._database.files() if r.sha256 in touched and r.status != Status.REJECTED]
            if touched - {record.sha256 for record in records}:
                raise GeoragError("the file has changed since this was shown: load the queue again")
            with self._database.transaction():
                self._database.change_corrections(added, withdrawn)
                for record in records:
                    intake.corrected(record, self._database.blocks(record.version))
            for index in self._indexes:
                index.catch_up()

    def history(self, source: str) -> list[tuple[float, ParsedFile]]:
        """A file's earlier versions, oldest first, each with the time when it was indexed."""
        return self._database.history(source)

    def inspect(self, source: str) -> dict[str, Any]:
        """One file's problems, its measures page by page, and its history."""
        versions = []
        for parsed in self.documents(source):
            measures = measure(parsed)
            deque(gated(self.chunks(source), measures), 0)
            versions.append({"root": parsed.root, "sha256": parsed.sha256, "measures": measures})
        earlier = [
            {"indexed": time.ctime(when), "sha256": parsed.sha256, "status": parsed.status}
            for when, parsed in self.history(source)
        ]
        if not versions and not earlier:
            raise GeoragError(f"{source} is not in the knowledge base")
        problems = [asdict(problem) for state in self.files() if state.name == source for problem in state.problems]
        return {"source": source, "problems": problems, "current": versions, "history": earlier}

    def files(self) -> list[FileState]:
        return [FileState(record.name, record.status, record.problems) for record in self._database.files()]

    def documents(self, source: str | None = None, corrected: bool = True) -> Iterator[ParsedFile]:
        """What was read from every file, or from those with this relative path."""
        records = (record for record in self._database.files() if source in (None, record.name))
        for record in records:
            parsed = self._database.parsed(record.version, record.name, record.root)
            apply(parsed, self._database.corrections(parsed.sha256) if corrected else [])
            yield parsed

    def chunks(self, source: str | None = None) -> Iterator[Chunk]:
        records = (record for record in self._database.files() if source in (None, record.name))
        return (chunk for record in records for _, chunk in self._database.chunks_of(record.version))

    def __len__(self) -> int:
        """The number of chunks."""
        return self._database.chunk_count()

    def __bool__(self) -> bool:
        return True

    def search(
        self, query: str, top_k: int = 5, filters: "Filters | MetadataFilters | None" = None, terms: str = ""
    ) -> Hits:
        """Hits that meet the question's conditions come first, and others are marked `unmet`. Filters never relax."""
        if top_k < 1:
            raise GeoragError(f"the number of hits must be at least 1, not {top_k}")
        snapshot = self._current()
        asked = understand(query, lambda: snapshot.keys)
        asked.words += f"\n{terms}" * bool(terms)
        return Search(self._database, snapshot, self._vectors, self._relations).run(
            asked, self._tests(filters, snapshot), top_k
        )

    def iter_rows(self, query: str = "", filters: "Filters | MetadataFilters | None" = None) -> Iterator[Row]:
        """Every row and sentence that meets the question's conditions and the filters, with its source."""
        snapshot = self._current()
        asked = understand(query, lambda: snapshot.keys)
        if asked.ignored or not (tests := [*self._tests(filters, snapshot), *asked.required, *asked.tests]):
            raise GeoragError(
                f"no condition was understood in {(asked.ignored or [query])[0]!r}: write it as `Cu > 0.5%`"
            )
        return selected_rows(self._database, select(all_of(tests), snapshot))

    def rows(self, query: str = "", filters: "Filters | MetadataFilters | None" = None) -> "DataFrame":
        """`iter_rows` as a DataFrame."""
        from pandas import DataFrame

        return DataFrame(list(self.iter_rows(query, filters)))

    def as_retriever(self, similarity_top_k: int = 5, **kwargs: Any) -> "GeoRetriever":
        from georag_li.retrieval.retriever import GeoRetriever

        return GeoRetriever(self, similarity_top_k, **kwargs)

    def about(self, name: str) -> Dossier:
        """All that is known of one hole, ore body or deposit, cited, with the figures that documents disagree on."""
        return gather(name, self._database, self._current().keywords, self._relations)

    def relations(self) -> list[Relation]:
        """Every edge, with the sentence or row that states it."""
        self._repair()
        return cited(self._relations.edges(), self._database)

    def geojson(self) -> dict[str, Any]:
        """The holes and samples whose place on earth is known, as a FeatureCollection."""
        return {"type": "FeatureCollection", "features": list(features(self._database, self._current()))}

    def neighbours(self, node_id: str, source: str, index: int, reach: int = 1) -> list[Chunk]:
        """The chunks around one, itself included, in their file's order."""
        return self._database.around(node_id, source, index, reach)

    @staticmethod
    def _tests(filters: "Filters | MetadataFilters | None", snapshot: Snapshot) -> list[Test]:
        if filters is None:
            return []
        if isinstance(filters, Filters):
            return filters.tests(lambda text: read_where(text, snapshot.keys))
        from georag_li.retrieval.metadata_filters import to_test

        return [to_test(filters, snapshot.keys)] if filters.filters else []

    def _current(self) -> Snapshot:
        self._repair()
        stamp = self._keywords.stamp, self._values.stamp
        if self._snapshot is None or self._snapshot.stamp != stamp:
            self._snapshot = Snapshot(self._database, self._keywords, self._values, stamp)
        return self._snapshot

    def _repair(self) -> None:
        """Catch up after an interrupted sync, a deleted index or a new model. A running sync will do it itself."""
        if not self._is_checked:
            with suppress(Timeout):
                for index in self._indexes:
                    if not index.is_level():
                        with self._lock.acquire(timeout=0):
                            index.catch_up()
                self._is_checked = True
