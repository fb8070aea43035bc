"""Raised and lowered digits. The recogniser often sets 10⁶ level, as 106; the ink shows which are off the line."""

import re
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from georag_li.document.scripts import TO_LEVEL, lowered, raised
from georag_li.readers.ocr.engine import Character, Engine, Pixels

_MAY_BE_SCRIPT = re.compile(r"(?<=[\dA-Za-z)])[-−]?\d")
RISE, DROP = 0.3, 0.12  # of the height of the character before it
SMALL = 0.88


class _Blot(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def with_scripts(characters: list[Character], picture: Pixels, marks: Pixels, engine: Engine) -> list[Character]:
    text = "".join(character.text[0] for character in characters)
    if not _MAY_BE_SCRIPT.search(text):
        return characters
    _, _, boxes, _ = cv2.connectedComponentsWithStats(marks.astype(np.uint8))
    boxes = boxes[1:][boxes[1:, 3] >= marks.shape[0] / 6]  # without points and specks
    if not len(boxes):
        return characters
    centres, baseline = boxes[:, 0] + boxes[:, 2] / 2, float(np.median(boxes[:, 1] + boxes[:, 3]))
    result = list(characters)
    host: _Blot | None = None  # the last character at full size
    for index, character in enumerate(text):
        if host and character in "-−" and text[index + 1 : index + 2].isdigit():
            continue
        nearest = int(np.abs(centres - characters[index].place * marks.shape[1]).argmin())
        parts = boxes[np.abs(centres - centres[nearest]) <= boxes[nearest, 2] / 2]  # thin type breaks up
        blot = _Blot(*parts[:, :2].min(axis=0).tolist(), *(parts[:, :2] + parts[:, 2:4]).max(axis=0).tolist())
        script = _script_of(blot, host, baseline, text[:index]) if host and character in "0123456789" else None
        if script and _is_that_digit(blot, picture, text[max(0, index - 3) : index + 1], engine):
            for own in (index - 1, index) if text[index - 1] in "-−" else (index,):
                result[own] = result[own]._replace(text=script(result[own].text))
        else:
            host = blot if character.isascii() and character.isalnum() and character not in "gjpqy" else None
    return result


def _script_of(blot: _Blot, host: _Blot, baseline: float, before: str) -> Callable[[str], str] | None:
    own, height = blot.bottom - blot.top, host.bottom - host.top
    if blot == host or not (blot.right - blot.left < own and 0.4 * height < own < 1.25 * height):
        return None
    if blot.bottom > host.bottom + DROP * height and blot.top > host.top + 0.35 * height:
        return lowered if re.search(r"[A-Za-z]\d?$", before) else None
    is_small = before[-1].islower() or (own < SMALL * height and not before[-1].isupper())
    is_high = blot.bottom < min(host.bottom, baseline) - RISE * height and blot.top < host.top + 0.1 * height
    return raised if is_small and is_high and not re.search(r"\.\d*$", before) else None


def _is_that_digit(blot: _Blot, picture: Pixels, ending: str, engine: Engine) -> bool:
    """Places are rough, and the blot may be the ring of a % or a quote. Without it, the digit must be gone."""
    if not ending[-2].isdigit() and ending[-2] not in "-−":
        return True
    start = max(0, blot.left - 2 * picture.shape[0])
    rest = np.pad(
        picture[:, start : blot.left], ((0, 0), (0, picture.shape[0] // 3)), constant_values=int(np.median(picture))
    )
    read = "".join(character.text for character in engine.read_line(rest)).translate(TO_LEVEL).replace(" ", "")
    digits = re.findall(r"\d+$", ending)[0]
    return not read.endswith(ending.replace(" ", "")[-len(digits) - 1 :])
