"""PP-OCR's two models, as rapidocr ships them: one finds lines, the other reads a line."""

import threading
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime
from rapidocr import RapidOCR

Pixels = np.ndarray[Any, Any]
LINE_HEIGHT = 48  # pixels, as the model was trained
NARROWING = 0.8  # lines are read as well at this width, and sooner
_loading = threading.Lock()


class Character(NamedTuple):
    text: str
    place: float  # of its middle, as a share of the line's width
    confidence: float


class Engine:
    """Each call runs on one thread, so that pages can be read side by side."""

    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        self._detector = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Global.max_side_len": 6000,
                "Det.limit_side_len": 320,
                "Det.max_candidates": 5000,
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            }
        )
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        model = next(path for path in (files("rapidocr") / "models").iterdir() if "_rec_" in path.name)
        self._reader = onnxruntime.InferenceSession(str(model), settings, providers=["CPUExecutionProvider"])
        self._alphabet = ["", *self._reader.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

    def find_lines(self, grey: Pixels) -> list[Pixels]:
        """Each line's corners, clockwise from its top left."""
        boxes = getattr(self._detector(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)), "boxes", None)
        return [] if boxes is None else [np.asarray(box, np.float32) for box in boxes]

    def read_line(self, grey: Pixels, narrowing: float = NARROWING) -> list[Character]:
        width = max(16, round(grey.shape[1] * LINE_HEIGHT / grey.shape[0] * narrowing))
        line = cv2.resize(grey, (width, LINE_HEIGHT)).astype(np.float32) / 127.5 - 1
        (odds,) = self._reader.run(None, {"x": np.repeat(line[None, None], 3, axis=1)})[0]
        best = odds.argmax(axis=1)
        characters: list[Character] = []
        for step, index in enumerate(best):
            confidence = float(odds[step, index])
            if index and step and index == best[step - 1]:
                characters[-1] = characters[-1]._replace(confidence=max(confidence, characters[-1].confidence))
            elif index:
                characters.append(Character(self._alphabet[index], (step + 0.5) / len(best), confidence))
        return characters


def engine() -> Engine:
    with _loading:
        return _load()


@cache
def _load() -> Engine:
    return Engine()
