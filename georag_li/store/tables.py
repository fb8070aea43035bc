"""A derived index that is one table in a SQLite file of its own."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from georag_li.errors import GeoragError
from georag_li.store.database import BUSY_SECONDS
from georag_li.store.derived import PreparedIndex


class TableIndex(PreparedIndex):
    """The table `entries` has each entry's columns, its file's `version`, and the number of that file's `first` chunk."""

    columns: tuple[str, ...]
    sought_by: tuple[str, ...]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._folder / "index.sqlite", timeout=BUSY_SECONDS)) as db, db:
                db.execute("PRAGMA synchronous = NORMAL")
                if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'by_version'").fetchone():
                    db.execute("PRAGMA journal_mode = WAL")
                    db.execute(f"CREATE TABLE IF NOT EXISTS entries (version, first, {', '.join(self.columns)})")
                    for column in (*self.sought_by, "version"):
                        db.execute(f"CREATE INDEX IF NOT EXISTS by_{column} ON entries ({column})")
                yield db
        except sqlite3.Error as error:
            raise GeoragError(f"{self._folder}: {error}") from error

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._open() as db:
            return db.execute(query, values).fetchall()

    def _change(self, add: list[str], drop: list[str], done: Callable[[str], None]) -> None:
        with self._open() as db:
            db.executemany("DELETE FROM entries WHERE version = ?", ((version,) for version in add + drop))
            for version in add:
                first = self._database.first_chunk(version)
                rows = ((version, first, *entry) for entry in self._entries_of(version))
                db.executemany(f"INSERT INTO entries VALUES (?, ?{', ?' * len(self.columns)})", rows)
                done(version)
        self._drop_others()
