"""Bringing the database level with a folder: new, changed, moved and deleted files."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from georag_li.document import ParsedFile, Problem, Status
from georag_li.errors import GeoragError
from georag_li.node_parsers.chunker import chunk_file
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_files
from georag_li.readers.sources import Source, find_sources, printable
from georag_li.store.database import STALE, Database, FileRecord
from georag_li.store.derived import Progress
from georag_li.store.gate import gated, measure, write_log

PUBLISH_SECONDS = 20
SETTLED_SECONDS = 3  # file times are this coarse on some drives, so a fresher file may change unseen


class FileState(NamedTuple):
    name: str
    status: Status
    problems: list[Problem]


@dataclass
class SyncReport:
    new: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)  # in content, or in the settings that it is read with
    moved: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    files: list[FileState] = field(default_factory=list)  # every file under the path, unchanged ones too


@dataclass
class Sync:
    database: Database
    reading: ReadOptions
    chunking: ChunkOptions
    progress: Progress
    publish: Callable[[], None] = lambda: None  # makes what has been stored searchable
    report: SyncReport = field(default_factory=SyncReport)

    def run(self, path: str | os.PathLike[str], workers: int | None, allow_empty: bool) -> SyncReport:
        records = self.database.files()
        sources, scope = _sources_and_scope(Path(path), records)
        known = {record[:2]: record for record in records}
        present = {(source.root, source.name) for source in sources}
        unlisted = [_location(source.root, source.name) for source in sources if Path(source.path).is_dir()]
        gone = [r for r in records if r[:2] not in present and _is_under(r, [scope]) and not _is_under(r, unlisted)]
        if gone and not sources and not allow_empty:
            raise GeoragError(
                f"{path} is empty, but {len(gone)} of its files are indexed. If it is not an unmounted drive, allow it to be empty"
            )
        # A folder that was renamed as a whole is a root that no longer exists.
        lost_roots = {
            root for root in {record.root for record in records} - {s.root for s in sources} if not Path(root).exists()
        }
        movable: dict[str, list[FileRecord]] = {}
        for record in {r[:2]: r for r in (*gone, *(r for r in records if r.root in lost_roots))}.values():
            movable.setdefault(record.sha256, []).append(record)
        readable = {
            _content_key(r.name, r.sha256): r
            for r in records
            if r.reading == self.reading.fingerprint and r.status != Status.REJECTED
        }
        moved_from, unread, reusable = [], [], []
        for source in sources:
            old = known.get((source.root, source.name))
            stamp = _stamp(source)
            sha256 = old.sha256 if old and stamp and old.stamp == stamp else source.digest()
            retry = old is not None and old.status == Status.REJECTED and bool(self.reading.passwords)
            if (
                old
                and not retry
                and sha256
                and (old.sha256, old.reading, old.chunking) == (sha256, self.reading.fingerprint, repr(self.chunking))
            ):
                self.report.unchanged.append(source.name)
                self.report.files.append(FileState(old.name, old.status, old.problems))
                if old.stamp != stamp:
                    self.database.update(old._replace(stamp=stamp))
                continue
            if old is None and sha256 and movable.get(sha256):
                moved_from.append(movable[sha256].pop())
                self.report.moved.append(source.name)
            else:
                (self.report.changed if old else self.report.new).append(source.name)
            twin = readable.get(_content_key(source.name, sha256))
            # Blocks are taken only from a version that this sync will not have replaced first.
            if twin and (twin[:2] not in present or twin is old):
                reusable.append((source, stamp, twin))
            else:
                unread.append((source, stamp))
        self._store_all(reusable, unread, known, workers)
        self.database.remove(gone + moved_from)
        moved = {record[:2] for record in moved_from}
        self.report.deleted = [record.name for record in gone if record[:2] not in moved]
        for name in self.report.deleted:
            write_log(self.database.folder, source=name, decision="deleted")
        for names in (self.report.new, self.report.changed):
            names.sort()
        self.report.files.sort(key=lambda state: state.name)
        return self.report

    def _store_all(
        self,
        reusable: list[tuple[Source, str, FileRecord]],
        unread: list[tuple[Source, str]],
        known: dict[tuple[str, str], FileRecord],
        workers: int | None,
    ) -> None:
        for source, stamp, twin in reusable:
            self._store(self.database.parsed(twin.version, source.name, source.root), stamp, None)
        self.progress("Reading", 0, len(unread))
        unread.sort(key=lambda item: -item[0].size)  # so that no core is left with a long file at the end
        published = time.monotonic()
        for done, parsed in enumerate(
            parse_files([source for source, _ in unread], self.reading, workers, guarded=True), 1
        ):
            self._store(parsed, unread[done - 1][1], known.get((parsed.root, parsed.source)))
            if time.monotonic() - published > PUBLISH_SECONDS:
                self.publish()
                published = time.monotonic()
            self.progress("Reading", done, len(unread))

    def _store(self, parsed: ParsedFile, stamp: str, old: FileRecord | None) -> None:
        stamp = stamp if parsed.sha256 else ""  # a file that could not be opened is tried again
        record = FileRecord(
            parsed.root,
            parsed.source,
            parsed.sha256,
            stamp,
            self.reading.fingerprint,
            repr(self.chunking),
            parsed.status,
            parsed.problems,
        )
        measures, start = measure(parsed), time.perf_counter()
        decision = "rejected" if parsed.status == Status.REJECTED else "indexed"
        if parsed.status == Status.REJECTED and old and self.database.chunk_count(old.version):
            decision = "kept its last readable version"
            record.problems.append(Problem(STALE.replace("this is", "the index keeps"), Status.REJECTED))
            self.database.update(record)
        else:
            record = self.database.replace(
                record, parsed, lambda read: gated(chunk_file(read, self.chunking), measures)
            )
        seconds = {
            stage: round(taken, 3) for stage, taken in (parsed.seconds | {"store": time.perf_counter() - start}).items()
        }
        del measures["pages"]
        problems = [problem.message for problem in record.problems]
        write_log(
            self.database.folder,
            source=record.name,
            decision=decision,
            status=record.status,
            problems=problems,
            seconds=seconds,
            measures=measures,
        )
        self.report.files.append(FileState(record.name, record.status, record.problems))


def _sources_and_scope(path: Path, records: list[FileRecord]) -> tuple[list[Source], PurePosixPath]:
    """A path within a folder that was synced before keeps that root, so that its files are not indexed twice."""
    place = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    scope = PurePosixPath(printable(place.as_posix()))
    roots = {record.root for record in records}
    root = next((parent for parent in reversed(place.parents) if printable(str(parent)) in roots), None)
    return find_sources(path if root is None else place, root), scope


def _location(root: str, name: str) -> PurePosixPath:
    return PurePosixPath(Path(root).as_posix(), name)


def _is_under(record: FileRecord, folders: list[PurePosixPath]) -> bool:
    return any(_location(record.root, record.name).is_relative_to(folder) for folder in folders)


def _content_key(name: str, sha256: str) -> tuple[str, str]:
    """The suffix settles what content can't, such as Markdown or plain text."""
    return PurePosixPath(name).suffix.lower(), sha256


def _stamp(source: Source) -> str:
    try:
        stat = Path(source.path).stat()
    except OSError:
        return ""
    settled = time.time() - max(stat.st_mtime, stat.st_ctime) > SETTLED_SECONDS
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}" if settled else ""
