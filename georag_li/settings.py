"""The settings file: `georag.toml` in the working folder, or the file that GEORAG_SETTINGS names."""

import os
import tomllib
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from georag_li.errors import GeoragError, MissingExtraError

FILE_NAME, VARIABLE = "georag.toml", "GEORAG_SETTINGS"
CPU = "CPUExecutionProvider"


@dataclass(frozen=True)
class _Section:
    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    def __post_init__(self) -> None:
        for name in (item.name for item in fields(self)):
            if isinstance(value := getattr(self, name), int | float) and not value >= 0:
                raise ValueError(f"{name} can't be negative")


@dataclass(frozen=True)
class OcrEngine(_Section):
    engine: str = "rapidocr"  # or paddleocr
    models: str = ""  # a folder with a detector and a recogniser in ONNX form; by default those that rapidocr ships
    provider: str = CPU  # of onnxruntime, such as CUDAExecutionProvider

    def __post_init__(self) -> None:
        if self.engine not in ("rapidocr", "paddleocr"):
            raise GeoragError(f"the OCR engine must be rapidocr or paddleocr, not {self.engine!r}")
        if self.engine == "paddleocr" and find_spec("paddleocr") is None:
            raise MissingExtraError("The paddleocr engine", "paddle")
        if self.models and not Path(self.models).is_dir():
            raise GeoragError(f"the OCR models' folder {self.models} does not exist")

    @property
    def fingerprint(self) -> str:
        models = sorted(Path(self.models).rglob("*.onnx")) if self.models else []
        return repr((self.engine, [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in models]))


@dataclass(frozen=True)
class Site(_Section):
    """Each selector is CSS, or XPath if it begins with a slash or a bracket."""

    match: str  # a host, or a pattern with * for a page's URL or its file's path
    content: str = ""
    tables: str = ""
    drop: str = ""

    def __post_init__(self) -> None:
        from georag_li.site_selectors import selector

        for text in filter(None, (self.content, self.tables, self.drop)):
            selector(text)


@dataclass(frozen=True)
class Fetching(_Section):
    delay: float = 3.0  # seconds between requests to one host
    timeout: float = 60.0  # seconds for one page
    max_megabytes: float = 50.0
    max_redirects: int = 5
    max_wait: float = 120.0  # seconds that a Retry-After or a Crawl-delay may ask for
    chromium: str = ""  # by default the one on PATH


@dataclass(frozen=True)
class Gate(_Section):
    max_garbled: float = 0.25  # share of a block's characters; with more it stays out of the index
    doubt_weight: float = 0.95  # of a doubtful chunk's score
    oversized_characters: int = 2000  # a longer chunk is counted as oversized


@dataclass(frozen=True)
class Limits(_Section):
    """For one file."""

    megabytes: int = 2048
    pages: int = 20_000
    seconds: float = 600
    seconds_per_megabyte: float = 120  # more, since a scan's pages are many to the megabyte
    memory_megabytes: int = 16_384  # on Linux


@dataclass(frozen=True)
class Settings(_Section):
    ocr: OcrEngine = field(default_factory=OcrEngine)
    gate: Gate = field(default_factory=Gate)
    limits: Limits = field(default_factory=Limits)
    sites: tuple[Site, ...] = ()
    fetch: Fetching = field(default_factory=Fetching)
    lexicon: dict[str, list[str]] = field(default_factory=dict)  # a category's lines, as in the lexicon's files

    @cached_property
    def added_terms(self) -> tuple[tuple[str, str], ...]:
        return tuple((category, "\n".join(lines)) for category, lines in self.lexicon.items())


def settings() -> Settings:
    path = os.environ.get(VARIABLE) or FILE_NAME
    try:
        stat = os.stat(path)  # noqa: PTH116 - this is called for every chunk
    except OSError as error:
        if path == FILE_NAME:
            return _DEFAULTS
        raise GeoragError(f"can't read the settings file {path}: {error.strerror}") from error
    return _load(path, stat.st_ino, stat.st_mtime_ns, stat.st_size)


def settings_text() -> str:
    """For another machine."""
    return "" if settings() is _DEFAULTS else Path(os.environ.get(VARIABLE) or FILE_NAME).read_text("utf-8-sig")


@lru_cache(maxsize=4)
def _load(path: str, *stamp: int) -> Settings:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Settings).validate_python(tomllib.loads(Path(path).read_text("utf-8-sig")))
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {'no such setting' if 'unexpected' in fault['type'] else fault['msg']}"
            for fault in error.errors()
        )
        raise GeoragError(f"{path}: {'; '.join(faults)}") from error
    except (OSError, ValueError, GeoragError) as error:
        raise GeoragError(f"{path}: {error}") from error


_DEFAULTS = Settings()
