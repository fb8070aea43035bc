"""The value index: every chunk's facts, filed by what they measure."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from georag_li.errors import GeoragError
from georag_li.geology.terms import lexicon
from georag_li.store.database import BUSY_SECONDS, Database
from georag_li.store.derived import DerivedIndex
from georag_li.store.facts import FACT, Facts, facts_of

FACTS_VERSION = 1  # raise it when the same chunks would give other facts
_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS facts (key TEXT NOT NULL, version TEXT NOT NULL, data BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS facts_by_key ON facts (key);
CREATE INDEX IF NOT EXISTS facts_by_version ON facts (version);
"""


class ValueIndex(DerivedIndex):
    stage = "Indexing values"

    def __init__(self, database: Database, folder: Path) -> None:
        self._folder = folder / "georag-values" / f"{FACTS_VERSION}-{lexicon().fingerprint}"
        super().__init__(database, self._folder / "versions.json")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._folder / "values.sqlite", timeout=BUSY_SECONDS)) as db, db:
                if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'facts_by_version'").fetchone():
                    db.executescript(_SCHEMA)
                yield db
        except sqlite3.Error as error:
            raise GeoragError(f"{self._folder}: {error}") from error

    def _change(self, add: list[str], drop: list[str], done: Callable[[str], None]) -> None:
        with self._open() as db:
            db.executemany("DELETE FROM facts WHERE version = ?", ((version,) for version in add + drop))
            for version in add:
                found = facts_of(self._database.chunks_of(version))
                rows = ((key, version, zlib.compress(facts.tobytes(), 1)) for key, facts in found)
                db.executemany("INSERT INTO facts VALUES (?, ?, ?)", rows)
                done(version)
        self._drop_others(self._folder)

    def keys(self) -> list[str]:
        with self._open() as db:
            return [key for (key,) in db.execute("SELECT DISTINCT key FROM facts")]

    def facts(self, key: str) -> Facts:
        with self._open() as db:
            packs = db.execute("SELECT data FROM facts WHERE key = ?", (key,))
            return np.frombuffer(b"".join(zlib.decompress(pack) for (pack,) in packs), FACT)
