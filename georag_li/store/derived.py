"""An index that is derived from the database, and can always be brought level with it."""

import json
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from georag_li.node_parsers.chunker import Chunk
from georag_li.store.database import Database
from georag_li.store.packs import Packs, unpack

Progress = Callable[[str, int, int], None]  # a stage's name, files done, and files in all


def no_progress(stage: str, done: int, total: int) -> None:
    pass


class DerivedIndex(ABC):
    """It notes beside itself which versions it holds, so deleting its folder only makes it rebuild."""

    stage: str

    def __init__(self, database: Database, ledger: Path) -> None:
        self._database, self._ledger = database, ledger

    @abstractmethod
    def _change(self, add: list[str], drop: list[str], done: Callable[[str], None]) -> None:
        """Durably add and drop versions. Either may have been begun before. `done` is told of each one added."""

    def _read_ledger(self) -> dict[str, bool]:
        """Each version that the index may hold, and whether it surely holds it whole."""
        try:
            ledger: dict[str, bool] = json.loads(self._ledger.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        return ledger

    def _write_ledger(self, ledger: dict[str, bool]) -> None:
        self._ledger.parent.mkdir(parents=True, exist_ok=True)
        draft = self._ledger.with_suffix(".draft")
        draft.write_text(json.dumps(ledger))
        draft.replace(self._ledger)

    @property
    def stamp(self) -> tuple[int, int] | None:
        """Changes whenever the index does."""
        try:
            stat = self._ledger.stat()
        except OSError:
            return None
        return stat.st_mtime_ns, stat.st_size + stat.st_ino

    def is_level(self) -> bool:
        return self._read_ledger() == dict.fromkeys(self._database.versions(), True)

    def catch_up(self, progress: Progress = no_progress) -> None:
        wanted, ledger = self._database.versions(), self._read_ledger()
        add = [record.version for record in self._database.files() if not ledger.get(record.version)]
        drop = sorted(set(ledger) - wanted)
        if not add and not drop:
            return
        self._write_ledger(ledger | dict.fromkeys(add + drop, False))
        counts = iter(range(1, len(add) + 1))
        self._change(add, drop, lambda _: progress(self.stage, next(counts), len(add)))
        self._write_ledger(dict.fromkeys(wanted, True))


class PreparedIndex(DerivedIndex):
    """One whose entries follow from a file's chunks alone, so that the worker which read the file can make them."""

    def __init__(self, database: Database, folder: Path) -> None:
        super().__init__(database, folder / "versions.json")
        self._folder = folder
        self.offered: dict[str, Packs] = {}  # by version

    @staticmethod
    @abstractmethod
    def entries(chunks: Iterable[Chunk]) -> Iterable[Any]:
        """For one file. They count its chunks from 0."""

    def _entries_of(self, version: str) -> Iterable[Any]:
        if (packs := self.offered.pop(version, None)) is not None:
            return unpack(packs)
        return self.entries(chunk for _, chunk in self._database.chunks_of(version))

    def _drop_others(self) -> None:
        """Indexes that were made by other rules, or with another lexicon."""
        for other in self._folder.parent.iterdir():
            if other != self._folder:
                shutil.rmtree(other, ignore_errors=True)
