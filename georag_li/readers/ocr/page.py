"""One picture of a page to positioned words and rules."""

import math
from concurrent.futures import Executor
from statistics import median

import cv2
import numpy as np

from georag_li.readers.layout.geometry import ASCENT, Page, Rule, Word, merge_rules
from georag_li.readers.ocr.engine import Engine, Pixels
from georag_li.readers.ocr.lines import ILLEGIBLE, Sheet, read_words
from georag_li.readers.ocr.missed import completed, missed_cells, smudges
from georag_li.readers.ocr.pixels import (
    between_walls,
    cut_out,
    grey_without_seals,
    ink_of,
    lift_stains,
    rule_dark_rows,
    take_rules,
    turning,
    unread_areas,
)

DETECTION_DPI = 100
MIN_DETECTION_SIDE = 960  # pixels
MIN_DETECTED_HEIGHT = 13  # pixels; smaller lines are sought again in a larger picture
MAX_DETECTION_PIXELS = 9_000_000
MIN_SKEW = 0.15  # degrees
SAMPLE_LINES = 3  # read both ways up
SURE = 0.9  # confidence at which a line is surely the right way up
SAME_SIZE = 0.17  # share within which estimated sizes count as the body's
HANDWRITTEN_PAGE = 0.25  # share of its text at which the rest is taken for neat handwriting
PREVIEW_QUALITY = 70


def read_scan(colour: Pixels, scale: float, engine: Engine, pool: Executor) -> Page:
    grey = grey_without_seals(colour, scale)
    lift_stains(grey, scale)
    lines, turn = _lines_and_turn(grey, scale, engine)
    red, green, blue = cv2.split(colour)
    saturation = cv2.subtract(cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue))
    grey, saturation = (np.ascontiguousarray(np.rot90(layer, -turn // 90)) for layer in (grey, saturation))
    longest = sorted(lines, key=_length, reverse=True)[: max(3, len(lines) // 3)]
    skew = median([math.degrees(math.atan2(*(line[1] - line[0])[::-1])) for line in longest] or [0.0])
    if abs(skew) >= MIN_SKEW:
        matrix, size = turning(grey, skew), grey.shape[::-1]
        grey, saturation = (
            cv2.warpAffine(layer, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
            for layer in (grey, saturation)
        )
        lines = [cv2.transform(line[None], matrix)[0] for line in lines]
    page = Page(0, grey.shape[1] / scale, grey.shape[0] / scale, turn=turn, skew=round(skew, 2), is_scan=True)
    preview = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    page.preview = cv2.imencode(".jpg", preview, [cv2.IMWRITE_JPEG_QUALITY, PREVIEW_QUALITY])[1].tobytes()
    sheet = Sheet(grey, saturation, scale)
    type_height = 0.75 * median([float(np.linalg.norm(line[0] - line[3])) for line in lines] or [14 * scale])
    ink = ink_of(grey)
    level, upright = take_rules(grey, ink, lines, type_height)
    rule_dark_rows(grey, ink, level, upright, lines, type_height)
    level, upright = merge_rules(level, type_height / 5), merge_rules(upright, type_height / 5)
    lines = completed(lines, ink, type_height)
    lines += missed_cells(lines, ink, level, type_height)
    page.level_rules, page.upright_rules = (
        [Rule(*(n / scale for n in rule)) for rule in rules] for rules in (level, upright)
    )
    parts = [part for line in lines for part in between_walls(line, upright)]
    page.words = [word for words in pool.map(lambda part: read_words(sheet, part, engine), parts) for word in words]
    _even_out(page.words)
    page.words += list(smudges(page.words, page.upright_rules, grey, scale))
    for (x0, y0, x1, y1), is_writing in unread_areas(grey, lines, scale):
        if is_writing or not page.words:
            page.words.append(
                Word(
                    ILLEGIBLE, x0, y0, x1, y1, type_height / scale, confidence=0, doubt="some of the page is illegible"
                )
            )
        else:
            page.art.append((x0, y0, x1, y1))
    return page


def _find_lines(grey: Pixels, scale: float, engine: Engine) -> list[Pixels]:
    most = min(1.5, (MAX_DETECTION_PIXELS / grey.size) ** 0.5)
    shrink = min(most, max(DETECTION_DPI / 72 / scale, MIN_DETECTION_SIDE / max(grey.shape)))
    lines = engine.find_lines(cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))
    height = median(
        [min(float(np.linalg.norm(line[0] - line[other])) for other in (1, 3)) for line in lines] or [math.inf]
    )
    if height < MIN_DETECTED_HEIGHT and most > 1.3 * shrink:
        shrink = min(most, 1.4 * shrink * MIN_DETECTED_HEIGHT / float(height))
        lines = engine.find_lines(cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))
    return [line / shrink for line in lines]


def _length(line: Pixels) -> float:
    return float(np.linalg.norm(line[0] - line[1]) - np.linalg.norm(line[0] - line[3]))


def _lines_and_turn(grey: Pixels, scale: float, engine: Engine) -> tuple[list[Pixels], int]:
    """The lines as they lie once the page is turned clockwise by so many degrees."""
    lines, turn = _find_lines(grey, scale, engine), 0
    if sum(map(_length, lines)) < 0:
        grey, turn = np.ascontiguousarray(np.rot90(grey, -1)), 90
        lines = _find_lines(grey, scale, engine)
    samples = [cut_out(grey, line) for line in sorted(lines, key=_length, reverse=True)[:SAMPLE_LINES]]
    samples = [sample[:, : 8 * sample.shape[0]] for sample in samples]
    is_unsure = samples and (sureness := _sureness(samples, engine)) < SURE
    if is_unsure and _sureness([sample[::-1, ::-1] for sample in samples], engine) > sureness + 0.1:
        return [np.roll(np.array(grey.shape[::-1], np.float32) - line, 2, axis=0) for line in lines], turn + 180
    return lines, turn


def _sureness(samples: list[Pixels], engine: Engine) -> float:
    readings = [engine.read_line(np.ascontiguousarray(sample)) for sample in samples]
    return sum(sum(c.confidence for c in line) / max(len(line), 3) for line in readings) / len(readings)


def _even_out(words: list[Word]) -> None:
    """Ink heights vary from line to line; only a clear difference is another size of type."""
    usual = median(word.size for word in words for _ in word.text) if words else 0
    by_hand = sum(len(word.text) for word in words if word.handwritten) > HANDWRITTEN_PAGE * sum(
        len(word.text) for word in words
    )
    for word in words:
        word.handwritten |= by_hand and len(words) > 10
        if abs(word.size - usual) <= SAME_SIZE * usual * (1 + word.handwritten) or word.size < usual / 2:
            top = word.baseline - ASCENT * usual
            word.size, word.y0, word.y1 = usual, top, top + usual
