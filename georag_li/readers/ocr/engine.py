"""What an OCR engine does: it finds lines, and it reads one."""

import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from georag_li.errors import GeoragError
from georag_li.readers.cores import Share
from georag_li.settings import OcrEngine

Pixels = np.ndarray[Any, Any]
_loading = threading.Lock()


class Character(NamedTuple):
    text: str
    place: float  # of its middle, as a share of the line's width
    confidence: float


class Engine(Protocol):
    """Both calls take a grey picture, and may come from any thread."""

    def find_lines(self, grey: Pixels) -> list[Pixels]:
        """Each line's corners, clockwise from its top left."""

    def read_line(self, grey: Pixels, closely: bool = False) -> list[Character]:
        """`closely` asks for a second, slower reading at a higher resolution."""


class Rationed(NamedTuple):
    """An engine whose calls wait for a core of their own."""

    engine: Engine
    share: Share

    def find_lines(self, grey: Pixels) -> list[Pixels]:
        with self.share.core():
            return self.engine.find_lines(grey)

    def read_line(self, grey: Pixels, closely: bool = False) -> list[Character]:
        with self.share.core():
            return self.engine.read_line(grey, closely)


def model_files(folder: str = "") -> tuple[Path, Path]:
    """The detector and the recogniser in a folder. By default they are those in rapidocr's wheel."""
    spec = find_spec("rapidocr")
    assert spec is not None and spec.origin is not None
    home = Path(folder) if folder else Path(spec.origin).parent / "models"
    found = [
        [path for path in sorted(home.rglob("*.onnx")) if part in str(path.relative_to(home))]
        for part in ("det", "rec")
    ]
    if any(len(paths) != 1 for paths in found):
        raise GeoragError(f"{home} must hold one ONNX model with det in its path, and one with rec")
    return found[0][0], found[1][0]


def load_engine(choice: OcrEngine) -> Engine:
    with _loading:
        return _load(choice)


@cache
def _load(choice: OcrEngine) -> Engine:
    if choice.engine == "paddleocr":
        from georag_li.readers.ocr.paddle import PaddleEngine

        return PaddleEngine(choice)
    from georag_li.readers.ocr.rapid import RapidEngine

    return RapidEngine(choice)
