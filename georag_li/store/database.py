"""The SQLite file that is the knowledge base's truth."""

import json
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from georag_li.document import ParsedFile, Problem, Status
from georag_li.document.records import from_packs
from georag_li.errors import GeoragError
from georag_li.node_parsers.chunker import Chunk
from georag_li.store.corrections import Correction

FORMAT_VERSION = 1
FILE_NAME = "georag.sqlite"
BUSY_SECONDS = 600
STALE = "the file has changed and can no longer be read; this is its last readable version"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
-- A version is one set of a file's chunks. Derived indexes add and drop whole versions.
CREATE TABLE IF NOT EXISTS files (
    root TEXT NOT NULL, name TEXT NOT NULL, sha256 TEXT NOT NULL, stamp TEXT NOT NULL, reading TEXT NOT NULL,
    chunking TEXT NOT NULL, status TEXT NOT NULL, problems TEXT NOT NULL, version TEXT NOT NULL UNIQUE,
    synced_at REAL NOT NULL, PRIMARY KEY (root, name));
CREATE TABLE IF NOT EXISTS chunks (
    number INTEGER PRIMARY KEY AUTOINCREMENT, version TEXT NOT NULL REFERENCES files (version) ON DELETE CASCADE,
    id TEXT NOT NULL, text TEXT NOT NULL, metadata TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS chunks_by_version ON chunks (version);
-- What was read, so that a moved file or a new chunk size needs no second reading.
CREATE TABLE IF NOT EXISTS blocks (version TEXT NOT NULL REFERENCES files (version) ON DELETE CASCADE, lines BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS blocks_by_version ON blocks (version);
-- Versions that were superseded or deleted, with what was read from them. They are never searched.
CREATE TABLE IF NOT EXISTS history (
    root TEXT NOT NULL, name TEXT NOT NULL, sha256 TEXT NOT NULL, status TEXT NOT NULL, version TEXT NOT NULL,
    synced_at REAL NOT NULL);
CREATE TABLE IF NOT EXISTS old_blocks (version TEXT NOT NULL, lines BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS old_blocks_by_version ON old_blocks (version);
CREATE TABLE IF NOT EXISTS corrections (
    root TEXT NOT NULL, name TEXT NOT NULL, sha256 TEXT NOT NULL, anchor TEXT NOT NULL, original TEXT NOT NULL,
    doubt TEXT NOT NULL, verdict TEXT NOT NULL, text TEXT NOT NULL, made_at REAL NOT NULL, PRIMARY KEY (sha256, anchor));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class FileRecord(NamedTuple):
    root: str
    name: str
    sha256: str
    stamp: str  # size and times when it was hashed; while they hold, so does the hash
    reading: str  # fingerprints of the settings
    chunking: str
    status: Status
    problems: list[Problem]
    version: str = ""


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / FILE_NAME
        self._local = threading.local()
        with self.transaction():
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version == 0:
                self._db.execute("PRAGMA journal_mode = WAL")
                self._db.executescript(_SCHEMA)
            elif version != FORMAT_VERSION:
                raise GeoragError(
                    f"{folder} has format version {version}, and this release reads {FORMAT_VERSION}: upgrade georag-li"
                )

    @property
    def _db(self) -> sqlite3.Connection:
        """One connection a thread, since retrievers are called from any."""
        if not hasattr(self._local, "db"):
            self._local.db = sqlite3.connect(self._path, timeout=BUSY_SECONDS)
            self._local.db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL;")
        connection: sqlite3.Connection = self._local.db
        return connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Its failure names the file. Within another, it is part of that one."""
        if getattr(self._local, "is_open", False):
            yield
            return
        self._local.is_open = True
        try:
            with self._db:
                yield
        except sqlite3.Error as error:
            raise GeoragError(f"{self._path}: {error}") from error
        finally:
            self._local.is_open = False

    def setting(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_setting(self, name: str, value: object) -> None:
        with self.transaction():
            self._db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def files(self) -> list[FileRecord]:
        return [
            FileRecord(
                root,
                name,
                sha256,
                stamp,
                reading,
                chunking,
                Status(status),
                [_problem(*p) for p in json.loads(problems)],
                version,
            )
            for root, name, sha256, stamp, reading, chunking, status, problems, version, _ in self._db.execute(
                "SELECT * FROM files ORDER BY root, name"
            )
        ]

    def versions(self) -> set[str]:
        return {version for (version,) in self._db.execute("SELECT version FROM files")}

    def replace(self, record: FileRecord, blocks: Iterable[bytes], chunks: Iterable[tuple[str, str, str]]) -> str:
        """Swap a file's old chunks for its new ones, in one transaction. Gives the new version."""
        version = uuid.uuid4().hex
        with self.transaction():
            self._retire(record.root, record.name, record.sha256)
            self._db.execute("DELETE FROM files WHERE root = ? AND name = ?", record[:2])
            self._db.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*_columns(record), version, time.time())
            )
            self._db.executemany("INSERT INTO blocks VALUES (?, ?)", ((version, pack) for pack in blocks))
            self._db.executemany(
                "INSERT INTO chunks (version, id, text, metadata) VALUES (?, ?, ?, ?)",
                ((version, *chunk) for chunk in chunks),
            )
        return version

    def _retire(self, root: str, name: str, unless: str = "") -> None:
        chosen = "FROM files WHERE root = ? AND name = ? AND sha256 NOT IN ('', ?)"
        self._db.execute(
            f"INSERT INTO history SELECT root, name, sha256, status, version, synced_at {chosen}", (root, name, unless)
        )
        self._db.execute(
            f"INSERT INTO old_blocks SELECT * FROM blocks WHERE version IN (SELECT version {chosen}) ORDER BY rowid",
            (root, name, unless),
        )

    def history(self, name: str) -> list[tuple[float, ParsedFile]]:
        rows = self._db.execute("SELECT synced_at, version, root FROM history WHERE name = ? ORDER BY rowid", (name,))
        return [(time_, self.parsed(version, name, root, "old_blocks")) for time_, version, root in rows.fetchall()]

    def corrections(self, sha256: str | None = None) -> list[Correction]:
        rows = self._db.execute("SELECT * FROM corrections WHERE ?1 IS NULL OR sha256 = ?1 ORDER BY made_at", (sha256,))
        return [Correction(*row) for row in rows]

    def change_corrections(self, added: Iterable[Correction], withdrawn: Iterable[tuple[str, str]]) -> None:
        with self.transaction():
            self._db.executemany("DELETE FROM corrections WHERE sha256 = ? AND anchor = ?", withdrawn)
            self._db.executemany("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", added)

    def update(self, record: FileRecord) -> None:
        """Change what is recorded of a file, and keep its chunks."""
        with self.transaction():
            self._db.execute(
                "UPDATE files SET sha256 = ?3, stamp = ?4, reading = ?5, chunking = ?6, status = ?7, problems = ?8 WHERE root = ?1 AND name = ?2",
                _columns(record),
            )

    def remove(self, records: Iterable[FileRecord]) -> None:
        with self.transaction():
            for record in records:
                self._retire(record.root, record.name)
                self._db.execute("DELETE FROM files WHERE root = ? AND name = ?", record[:2])

    def blocks(self, version: str, table: str = "blocks") -> list[bytes]:
        rows = self._db.execute(f"SELECT lines FROM {table} WHERE version = ? ORDER BY rowid", (version,))
        return [pack for (pack,) in rows]

    def parsed(self, version: str, source: str, root: str, table: str = "blocks") -> ParsedFile:
        return from_packs(self.blocks(version, table), source, root)

    def chunks_of(self, version: str) -> Iterator[tuple[int, Chunk]]:
        rows = self._db.execute(
            "SELECT number, id, text, metadata FROM chunks WHERE version = ? ORDER BY number", (version,)
        )
        return ((number, Chunk(chunk_id, text, json.loads(metadata))) for number, chunk_id, text, metadata in rows)

    def chunks(self, numbers: Iterable[int]) -> dict[int, Chunk]:
        """Those that still exist: an index may lag behind."""
        found = {}
        for number, chunk_id, text, metadata, status in self._db.execute(
            "SELECT number, id, text, metadata, status FROM chunks JOIN files USING (version) WHERE number IN (SELECT value FROM json_each(?))",
            (json.dumps(list(numbers)),),
        ):
            chunk = found[number] = Chunk(chunk_id, text, json.loads(metadata))
            if status == Status.REJECTED:
                chunk.metadata["doubts"] = "; ".join(filter(None, (STALE, chunk.metadata.get("doubts"))))
        return found

    def around(self, chunk_id: str, source: str, index: int, reach: int) -> list[Chunk]:
        for first in (first for first, path in self.first_chunks() if path.endswith(f"/{source}")):
            found = self.chunks(range(first + max(0, index - reach), first + index + reach + 1))
            if first + index in found and found[first + index].id == chunk_id:
                return [
                    chunk for number, chunk in sorted(found.items()) if chunk.metadata["chunk_index"] == number - first
                ]
        return []

    def field(self, key: str) -> Iterator[tuple[int, Any]]:
        """Each chunk's value for one key of its metadata."""
        return self._db.execute("SELECT number, json_extract(metadata, ?) FROM chunks", (f'$."{key}"',))

    def first_chunk(self, version: str) -> int:
        return self._db.execute("SELECT min(number) FROM chunks WHERE version = ?", (version,)).fetchone()[0] or 0

    def first_chunks(self) -> list[tuple[int, str]]:
        """A file's chunks have consecutive numbers. Gives the first, and the file's path."""
        query = "SELECT (SELECT min(number) FROM chunks WHERE version = files.version), root || '/' || name FROM files"
        return [row for row in self._db.execute(query) if row[0] is not None]

    def chunk_count(self, version: str | None = None) -> int:
        where = "" if version is None else " WHERE version = ?"
        count: int = self._db.execute(
            f"SELECT count(*) FROM chunks{where}", () if version is None else (version,)
        ).fetchone()[0]
        return count


def _problem(message: str, status: str, page: int | None, line: int | None) -> Problem:
    return Problem(message, Status(status), page, line)


def _columns(record: FileRecord) -> tuple[str, ...]:
    problems = [(problem.message, problem.status, problem.page, problem.line) for problem in record.problems]
    return *record[:6], record.status.value, json.dumps(problems, ensure_ascii=False)
