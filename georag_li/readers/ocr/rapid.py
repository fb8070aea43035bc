"""PP-OCR as rapidocr ships it. Each call runs on one thread, so that lines and pages can be read side by side."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from georag_li import __version__
from georag_li.errors import GeoragError
from georag_li.readers.ocr.cache import cached
from georag_li.readers.ocr.engine import Character, Pixels, model_files
from georag_li.settings import CPU, OcrEngine

LINE_HEIGHT = 48  # pixels, as the model was trained
NARROWING = 0.8  # lines are read as well at this width, and sooner
WIDENING = 1.25  # for a second reading
SHORT_LINE = 6  # times its height; a cell has no context to spare
STRIDE = 32  # the detector's sides are multiples of this
SURE_STEP = 0.98  # a step this sure has no rival worth finding


class RapidEngine:
    def __init__(self, choice: OcrEngine) -> None:
        onnxruntime.disable_telemetry_events()
        if choice.provider not in (available := onnxruntime.get_available_providers()):
            raise GeoragError(f"this onnxruntime has no {choice.provider}, only {', '.join(available)}")
        self._provider = choice.provider
        detector, self._recogniser = model_files(choice.models)
        quick = not choice.models and choice.provider == CPU
        self._detector, self._reader = self._session(detector, quick), self._session(self._recogniser, quick)
        self._boxes = DBPostProcess(box_thresh=0.5, max_candidates=10_000, unclip_ratio=1.6, use_dilation=True)
        self._alphabet = ["", *alphabet(self._reader, self._recogniser), " "]

    @cached_property
    def _exact_reader(self) -> onnxruntime.InferenceSession:
        return self._session(self._recogniser, quick=False)

    def _session(self, path: Path, quick: bool) -> onnxruntime.InferenceSession:
        def quicken() -> bytes:
            from georag_li.readers.ocr.quick_models import quickened

            return quickened(path)

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 3
        settings.enable_cpu_mem_arena = path == self._recogniser  # the detector's would keep a page's worth for good
        name = f"{path.stem}-{path.stat().st_size}-{__version__}-{onnxruntime.__version__}.onnx"
        return onnxruntime.InferenceSession(
            cached(name, quicken) if quick else str(path), settings, providers=[self._provider]
        )

    def find_lines(self, grey: Pixels) -> list[Pixels]:
        height, width = (max(STRIDE, round(side / STRIDE) * STRIDE) for side in grey.shape)
        boxes, _ = self._boxes(_run(self._detector, cv2.resize(grey, (width, height))), grey.shape)
        return [np.asarray(box, np.float32) for box in boxes]

    def read_line(self, grey: Pixels, closely: bool = False) -> list[Character]:
        length = grey.shape[1] / grey.shape[0]
        stretch = WIDENING if closely else NARROWING if length > SHORT_LINE else 1
        width = max(LINE_HEIGHT // 2, round(length * LINE_HEIGHT * stretch))
        (odds,) = _run(self._exact_reader if closely else self._reader, cv2.resize(grey, (width, LINE_HEIGHT)))
        best = odds.argmax(axis=1)
        peaks = odds[np.arange(len(best)), best]
        runs: list[list[int]] = []  # the steps of each character
        for step in np.flatnonzero(best).tolist():
            if step and best[step] == best[step - 1]:
                runs[-1].append(step)
            else:
                runs.append([step])
        characters = []
        for index, run in enumerate(runs):
            # A point or a minus sign that was nearly read shows as a rival in the blank steps around a character.
            near = runs[max(0, index - 1) : index + 2]
            start, end = (near[0][-1] + 1 if index else 0), (near[-1][0] if index + 1 < len(runs) else len(best))
            unsure = [step for step in range(start, end) if not best[step] and peaks[step] < SURE_STEP]
            known = [0, len(self._alphabet) - 1, *(best[other[0]] for other in near)]
            rival = max((1 - float(odds[step, list(set(known))].sum()) for step in unsure), default=0.0)
            confidence = min(float(peaks[run].max()), 1 - rival)
            characters.append(
                Character(self._alphabet[best[run[0]]], (run[0] + run[-1] + 1) / 2 / len(best), confidence)
            )
        return characters


def alphabet(session: onnxruntime.InferenceSession, path: Path) -> list[str]:
    """From the model itself, or from a dictionary file beside it."""
    if listed := session.get_modelmeta().custom_metadata_map.get("character"):
        return list(listed.splitlines())
    for dictionary in path.parent.glob("*dict*.txt"):
        return dictionary.read_text("utf-8").splitlines()
    raise GeoragError(f"{path} does not list its characters, and no *dict*.txt is beside it")


def _run(session: onnxruntime.InferenceSession, grey: Pixels) -> Pixels:
    picture = np.repeat((grey.astype(np.float32) / 127.5 - 1)[None, None], 3, axis=1)
    result: Pixels = session.run(None, {session.get_inputs()[0].name: picture})[0]
    return result
