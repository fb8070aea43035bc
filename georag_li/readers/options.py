"""What users can choose about reading."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from georag_li import __version__
from georag_li.errors import GeoragError
from georag_li.geology.projections import check_datum
from georag_li.geology.terms import lexicon
from georag_li.settings import OcrEngine, settings


class Ocr(StrEnum):
    AUTO = "auto"  # pages without a usable text layer
    OFF = "off"
    FORCE = "force"


@dataclass(frozen=True)
class ReadOptions:
    ocr: str = Ocr.AUTO
    encoding: str | None = None  # of text files; detected when None
    datum: str = ""  # for projected coordinates in files that state none
    cache: bool = True
    passwords: Sequence[str] = field(default=(), repr=False)  # each is tried on every encrypted file
    ocr_engine: OcrEngine = field(default_factory=lambda: settings().ocr)
    clean: bool = True  # False gives the blocks as the format's reader made them
    threads: int = 0  # at most, for one file's OCR; 0 is every core

    def __post_init__(self) -> None:
        if self.ocr not in list(Ocr):
            raise GeoragError(f"ocr must be auto, off or force, not {self.ocr!r}")
        try:
            b"-".decode(self.encoding or "utf-8", "replace")
        except LookupError as error:
            raise GeoragError(f"unknown encoding {self.encoding!r}") from error
        if isinstance(self.passwords, str):
            raise GeoragError("passwords must be a list of passwords")
        check_datum(self.datum)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the same file could give other blocks."""
        parts = (
            __version__,
            str(self.ocr),
            self.ocr_engine.fingerprint,
            self.encoding,
            self.datum,
            lexicon().fingerprint,
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
