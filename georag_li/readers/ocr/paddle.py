"""PP-OCR through PaddleOCR's own package. It downloads nothing: without a model folder it runs rapidocr's models."""

import json
import os
import shutil
import tempfile
import threading
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from georag_li.document.scripts import is_wide
from georag_li.errors import import_extra
from georag_li.readers.ocr.engine import Character, Pixels, model_files
from georag_li.readers.ocr.rapid import LINE_HEIGHT, WIDENING, alphabet
from georag_li.settings import CPU, OcrEngine

_DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}


class PaddleEngine:
    def __init__(self, choice: OcrEngine) -> None:
        os.environ.setdefault("PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK", "True")
        paddleocr = import_extra("paddleocr", "paddle", "The paddleocr engine")
        self._busy = threading.Lock()  # its predictors keep state
        options = {"engine": "onnxruntime", "device": "cpu" if choice.provider == CPU else "gpu"}
        detector, recogniser = model_files(choice.models)
        with tempfile.TemporaryDirectory() as folder:
            self._detector = paddleocr.TextDetection(
                **_model(detector, Path(folder, "det")), **options, limit_side_len=32, limit_type="min"
            )
            self._reader = paddleocr.TextRecognition(**_model(recogniser, Path(folder, "rec")), **options)

    def find_lines(self, grey: Pixels) -> list[Pixels]:
        with self._busy:
            (result,) = self._detector.predict(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
        return [np.asarray(box, np.float32) for box in result["dt_polys"]]

    def read_line(self, grey: Pixels, closely: bool = False) -> list[Character]:
        if closely:
            grey = cv2.resize(grey, None, fx=WIDENING, fy=1)
        with self._busy:
            (result,) = self._reader.predict(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
        # It gives one score for the line and no places, so characters are spread by their usual widths.
        widths = [1.0 if is_wide(character) else 0.5 for character in result["rec_text"]]
        return [
            Character(character, (end - width / 2 + 0.2) / (sum(widths) + 0.4), float(result["rec_score"]))
            for character, width, end in zip(result["rec_text"], widths, accumulate(widths), strict=True)
        ]


def _model(path: Path, spare: Path) -> dict[str, str]:
    """A folder in PaddleOCR's form: the model's own, or one made for it."""
    if (own := path.parent / "inference.yml").exists():
        import yaml

        return {"model_name": yaml.safe_load(own.read_bytes())["Global"]["model_name"], "model_dir": str(path.parent)}
    name = f"PP-OCRv6_small_{spare.name}"
    if spare.name == "det":
        normalise = {"mean": [0.5] * 3, "std": [0.5] * 3, "order": "hwc", "scale": "1./255."}
        steps = [_DECODE, {"DetResizeForTest": None}, {"NormalizeImage": normalise}, {"ToCHWImage": None}]
        ending = {
            "name": "DBPostProcess",
            "thresh": 0.3,
            "box_thresh": 0.5,
            "max_candidates": 10_000,
            "unclip_ratio": 1.6,
        }
    else:
        steps = [_DECODE, {"RecResizeImg": {"image_shape": [3, LINE_HEIGHT, 320]}}]
        ending = {"name": "CTCLabelDecode", "character_dict": alphabet(onnxruntime.InferenceSession(str(path)), path)}
    spare.mkdir()
    shutil.copy(path, spare / "inference.onnx")
    settings = {"Global": {"model_name": name}, "PreProcess": {"transform_ops": steps}, "PostProcess": ending}
    (spare / "inference.yml").write_text(json.dumps(settings, ensure_ascii=False), "utf-8")
    return {"model_name": name, "model_dir": str(spare)}
