"""What users can choose about reading."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

from georag_li import __version__
from georag_li.errors import GeoragError, MissingExtraError
from georag_li.geology.projections import check_datum
from georag_li.geology.terms import lexicon

CPU = "CPUExecutionProvider"


class Ocr(StrEnum):
    AUTO = "auto"  # pages without a usable text layer
    OFF = "off"
    FORCE = "force"


@dataclass(frozen=True)
class OcrEngine:
    name: str = "rapidocr"  # or paddleocr
    models: str = ""  # a folder with a detector and a recogniser in ONNX form; by default those that rapidocr ships
    provider: str = CPU  # of onnxruntime, such as CUDAExecutionProvider

    def __post_init__(self) -> None:
        if self.name not in ("rapidocr", "paddleocr"):
            raise GeoragError(f"the OCR engine must be rapidocr or paddleocr, not {self.name!r}")
        if self.name == "paddleocr" and find_spec("paddleocr") is None:
            raise MissingExtraError("The paddleocr engine", "paddle")
        if self.models and not Path(self.models).is_dir():
            raise GeoragError(f"the OCR models' folder {self.models} does not exist")

    @property
    def fingerprint(self) -> str:
        models = sorted(Path(self.models).rglob("*.onnx")) if self.models else []
        return repr((self.name, [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in models]))


@dataclass(frozen=True)
class ReadOptions:
    ocr: str = Ocr.AUTO
    encoding: str | None = None  # of text files; detected when None
    datum: str = ""  # for projected coordinates in files that state none
    cache: bool = True
    passwords: Sequence[str] = field(default=(), repr=False)  # each is tried on every encrypted file
    ocr_engine: OcrEngine = OcrEngine()
    threads: int = 0  # for one file's OCR; 0 is every core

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
