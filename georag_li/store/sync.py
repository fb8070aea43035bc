"""Bringing the database level with a folder: new, changed, moved and deleted files."""

import os
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from georag_li.document import Problem, Status
from georag_li.errors import GeoragError
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import largest_first, on_this_machine, unread
from georag_li.readers.sources import Source, find_sources, printable
from georag_li.readers.workers import Job, Pool, run_jobs
from georag_li.store.database import Database, FileRecord
from georag_li.store.derived import Progress
from georag_li.store.gate import write_log
from georag_li.store.intake import Intake
from georag_li.store.prepared import Prepared, prepare, prepare_job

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


class _Wanted(NamedTuple):
    source: Source
    stamp: str
    old: FileRecord | None
    twin: FileRecord | None  # a stored file with the same content, which need not be read again


@dataclass
class Sync:
    database: Database
    reading: ReadOptions
    intake: Intake
    progress: Progress
    report: SyncReport = field(default_factory=SyncReport)

    def run(self, path: str | os.PathLike[str], workers: int | Pool | None, allow_empty: bool) -> SyncReport:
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
        fingerprints = self.reading.fingerprint, repr(self.intake.chunking)
        readable = {
            _content_key(r.name, r.sha256): r
            for r in records
            if r.reading == fingerprints[0] and r.status != Status.REJECTED
        }
        sizes = {record.stamp.partition(":")[0] for record in records}
        moved_from, wanted = [], {}
        for source in sources:
            old, stamp = known.get((source.root, source.name)), _stamp(source)
            # A new file is hashed here only if it could be a stored one, so that a first sync reads each file once.
            may_be_known = old or "" in sizes or str(source.size) in sizes
            sha256 = old.sha256 if old and stamp and old.stamp == stamp else source.digest() if may_be_known else ""
            retry = old is not None and old.status == Status.REJECTED and bool(self.reading.passwords)
            if old and not retry and sha256 and (old.sha256, old.reading, old.chunking) == (sha256, *fingerprints):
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
            is_safe = twin and (twin[:2] not in present or twin is old)
            wanted[source.root, source.name] = _Wanted(source, stamp, old, twin if is_safe else None)
        self._store_all(wanted, workers)
        self.database.remove(gone + moved_from)
        moved = {record[:2] for record in moved_from}
        self.report.deleted = [record.name for record in gone if record[:2] not in moved]
        for name in self.report.deleted:
            write_log(self.database.folder, source=name, decision="deleted")
        for names in (self.report.new, self.report.changed):
            names.sort()
        self.report.files.sort(key=lambda state: state.name)
        return self.report

    def _store_all(self, wanted: dict[tuple[str, str], _Wanted], workers: int | Pool | None) -> None:
        sources = largest_first(item.source for item in wanted.values())
        twins = (wanted[source.root, source.name].twin for source in sources)
        jobs = (
            Job(source, twin and self.database.blocks(twin.version))
            for source, twin in zip(sources, twins, strict=True)
        )
        chunking = self.intake.chunking
        work = partial(prepare_job, reading=self.reading, chunking=chunking)

        def failed(source: Source, cause: str) -> Prepared:
            return prepare(unread(source, cause), chunking)

        if workers is None or isinstance(workers, int):
            results = on_this_machine(work, failed, sources, jobs, workers, guarded=True, in_order=False)
        else:
            results = run_jobs(workers, work, failed, jobs, in_order=False)
        self.progress("Reading", 0, len(sources))
        for done, prepared in enumerate(results, 1):
            item = wanted[prepared.root, prepared.name]
            record = self.intake.take(prepared, item.stamp, self.reading.fingerprint, item.old)
            self.report.files.append(FileState(record.name, record.status, record.problems))
            self.progress("Reading", done, len(sources))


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
