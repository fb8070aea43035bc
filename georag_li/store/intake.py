"""Prepared files on their way into the database and the indexes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from georag_li.document import Problem, Status
from georag_li.document.records import from_packs
from georag_li.node_parsers.options import ChunkOptions
from georag_li.store.database import STALE, Database, FileRecord
from georag_li.store.derived import PreparedIndex
from georag_li.store.gate import write_log
from georag_li.store.packs import unpack
from georag_li.store.prepared import Prepared, prepare

PUBLISH_SECONDS = 20  # what has been stored becomes searchable this often
MAX_OFFERED_BYTES = 64 << 20


@dataclass
class Intake:
    database: Database
    indexes: Sequence[PreparedIndex]
    chunking: ChunkOptions
    _published: float = field(default_factory=time.monotonic)
    _offered_bytes: int = 0

    def take(self, prepared: Prepared, stamp: str, reading: str, old: FileRecord | None) -> FileRecord:
        stamp = stamp if prepared.sha256 else ""  # a file that could not be opened is tried again
        record = FileRecord(
            prepared.root,
            prepared.name,
            prepared.sha256,
            stamp,
            reading,
            repr(self.chunking),
            prepared.status,
            prepared.problems,
        )
        start, decision = time.perf_counter(), "rejected" if prepared.status == Status.REJECTED else "indexed"
        if prepared.status == Status.REJECTED and old and self.database.chunk_count(old.version):
            decision = "kept its last readable version"
            record.problems.append(Problem(STALE.replace("this is", "the index keeps"), Status.REJECTED))
            self.database.update(record)
        elif self.database.corrections(record.sha256):
            record = self.corrected(record, prepared.blocks)
        else:
            self._replace(record, prepared)
        seconds = prepared.seconds | {"store": time.perf_counter() - start}
        write_log(
            self.database.folder,
            source=record.name,
            decision=decision,
            status=record.status,
            problems=[problem.message for problem in record.problems],
            seconds={stage: round(taken, 3) for stage, taken in seconds.items()},
            measures=prepared.measures,
        )
        if time.monotonic() - self._published > PUBLISH_SECONDS or self._offered_bytes > MAX_OFFERED_BYTES:
            for index in self.indexes:
                index.catch_up()
            self._published, self._offered_bytes = time.monotonic(), 0
        return record

    def corrected(self, record: FileRecord, blocks: list[bytes]) -> FileRecord:
        """Store the file with its corrections laid over these blocks."""
        parsed = from_packs(blocks, record.name, record.root)
        prepared = prepare(parsed, self.chunking, self.database.corrections(record.sha256))
        self._replace(record := record._replace(status=prepared.status, problems=prepared.problems), prepared)
        return record

    def _replace(self, record: FileRecord, prepared: Prepared) -> None:
        version = self.database.replace(record, prepared.blocks, unpack(prepared.chunks))
        for index in self.indexes:
            index.offered[version] = prepared.entries[type(index)]
            self._offered_bytes += sum(map(len, index.offered[version]))
