"""One picture of a page to positioned words and rules."""

import itertools
import math
from collections.abc import Iterator
from statistics import median

import cv2
import numpy as np

from georag_li.document.scripts import is_wide
from georag_li.readers.layout.geometry import Page, Rule, Word
from georag_li.readers.ocr.engine import Character, Pixels, engine
from georag_li.readers.ocr.pixels import cut_out, grey_without_seals, ink_of, straightened, take_rules
from georag_li.readers.ocr.scans import Reading, Scan

DETECTION_DPI = 110
MIN_DETECTION_SIDE = 960  # pixels
MIN_SKEW = 0.15  # degrees
SAMPLE_LINES = 3  # read both ways up
SURE = 0.9  # confidence at which a line is surely the right way up
DOUBTFUL_DIGIT = 0.6
MIN_LINE_CONFIDENCE = 0.5
SAME_SIZE = 0.17  # share within which estimated sizes count as the body's
MIN_UNREAD_INK = 0.02  # share of the page that is dark, for a page without words not to be blank


def read_scan(scan: Scan) -> Reading:
    colour = np.frombuffer(scan.pixels, np.uint8).reshape(scan.height, scan.width, 3)
    grey, lines, turn = _upright(grey_without_seals(colour, scan.scale), scan.scale)
    page = Page(scan.number, grey.shape[1] / scan.scale, grey.shape[0] / scan.scale, turn=turn, is_scan=True)
    if lines:
        ink = ink_of(grey)
        level, upright = take_rules(
            grey, ink, 0.75 * median(float(np.linalg.norm(line[0] - line[3])) for line in lines)
        )
        page.level_rules, page.upright_rules = (
            [Rule(*(n / scan.scale for n in rule)) for rule in rules] for rules in (level, upright)
        )
        for line in lines:
            for part in _between_walls(line, upright):
                page.words += _words(grey, ink, part, scan.scale)
        _even_sizes(page.words)
    is_dark = float(np.mean(grey < np.percentile(grey[::8, ::8], 90) - 25)) > MIN_UNREAD_INK
    return Reading(page, ["it is not blank, but no text could be read on it"] if is_dark and not page.words else [])


def _find_lines(grey: Pixels, scale: float) -> list[Pixels]:
    shrink = min(1.0, max(DETECTION_DPI / 72 / scale, MIN_DETECTION_SIDE / max(grey.shape)))
    return [
        line / shrink
        for line in engine().find_lines(cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))
    ]


def _length(line: Pixels) -> float:
    return float(np.linalg.norm(line[0] - line[1]) - np.linalg.norm(line[0] - line[3]))


def _upright(grey: Pixels, scale: float) -> tuple[Pixels, list[Pixels], int]:
    lines, turn = _find_lines(grey, scale), 0
    if sum(map(_length, lines)) < 0:
        grey, turn = np.ascontiguousarray(np.rot90(grey, -1)), 90
        lines = _find_lines(grey, scale)
    longest = sorted(lines, key=_length, reverse=True)
    samples = [cut_out(grey, line) for line in longest[:SAMPLE_LINES]]
    samples = [sample[:, : 12 * sample.shape[0]] for sample in samples]
    if (
        samples
        and (sureness := _sureness(samples)) < SURE
        and _sureness([s[::-1, ::-1] for s in samples]) > sureness + 0.1
    ):
        grey, turn = np.ascontiguousarray(grey[::-1, ::-1]), turn + 180
        lines = [np.roll(np.array(grey.shape[::-1], np.float32) - line, 2, axis=0) for line in lines]
    angles = [math.degrees(math.atan2(*(line[1] - line[0])[::-1])) for line in longest[: max(3, len(longest) // 3)]]
    if angles and abs(skew := median(angles)) >= MIN_SKEW:
        grey = straightened(grey, skew)
        matrix = cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), skew, 1)
        lines = [cv2.transform(line[None], matrix)[0] for line in lines]
    return grey, lines, turn


def _sureness(samples: list[Pixels]) -> float:
    readings = [engine().read_line(np.ascontiguousarray(sample)) for sample in samples]
    return sum(sum(c.confidence for c in line) / max(len(line), 3) for line in readings) / len(readings)


def _between_walls(line: Pixels, walls: list[Rule]) -> Iterator[Pixels]:
    """A line that runs over a table's wall is two cells."""
    left, right, y = line[:, 0].min(), line[:, 0].max(), line[:, 1].mean()
    margin = (line[3, 1] - line[0, 1]) / 3
    cuts = sorted(
        wall.position for wall in walls if wall.start < y < wall.end and left + margin < wall.position < right - margin
    )
    shares = [0.0, *((cut - left) / (right - left) for cut in cuts), 1.0]
    for start, end in itertools.pairwise(shares):
        top, bottom = line[1] - line[0], line[2] - line[3]
        yield np.array([line[0] + top * start, line[0] + top * end, line[3] + bottom * end, line[3] + bottom * start])


def _words(grey: Pixels, ink: Pixels, line: Pixels, scale: float) -> Iterator[Word]:
    picture, marks = cut_out(grey, line), cut_out(ink, line) > 127
    rows, columns = (
        np.flatnonzero(marks.sum(axis=1) > 0.08 * marks.sum(axis=1).max()),
        np.flatnonzero(marks.any(axis=0)),
    )
    if not len(rows):
        return
    characters = engine().read_line(picture)
    seen = [character for character in characters if character.text != " "]
    if not seen or sum(c.confidence for c in seen) / len(seen) < MIN_LINE_CONFIDENCE:
        return
    has_han = any(is_wide(c.text) and c.text.isalpha() for c in seen)
    size = float(rows[-1] - rows[0] + 1) / (
        0.92 if has_han else 0.85 if any(c.text in "gjpqy()" for c in seen) else 0.7
    )
    left, y = float(line[[0, 3], 0].mean()), float(line[:2, 1].mean() + (rows[0] + rows[-1]) / 2)
    for group, start, end, spaced in _groups(characters, columns, picture.shape[1], size):
        text = "".join(character.text for character in group)
        is_doubtful = any(c.confidence < DOUBTFUL_DIGIT and c.text.isdigit() for c in group)
        box = (left + start) / scale, (y - size / 2) / scale, (left + end) / scale, (y + size / 2) / scale
        confidence = sum(character.confidence for character in group) / len(group)
        yield Word(
            text,
            *box,
            size / scale,
            False,
            spaced,
            confidence,
            f"OCR is unsure of a digit in {text}" if is_doubtful else "",
        )


def _groups(
    characters: list[Character], inked: Pixels, width: int, size: float
) -> Iterator[tuple[list[Character], float, float, bool]]:
    """The line's words, parted at spaces and at wide gaps in the ink, each with its extent."""
    gaps = [(float(a) + 1, float(b)) for a, b in itertools.pairwise(inked) if b - a > 0.2 * size]
    group: list[Character] = []
    start, space, spaced = float(inked[0]), False, False
    for character in characters:
        if character.text == " ":
            space = True
            continue
        if group:
            low, high = group[-1].place * width, character.place * width
            gap = max((g for g in gaps if low < (g[0] + g[1]) / 2 < high), key=lambda g: g[1] - g[0], default=None)
            after_stop = (is_wide(group[-1].text) and not group[-1].text.isalpha()) or character.text in "（“《"
            if (gap and gap[1] - gap[0] > size * (1.3 if after_stop else 0.75)) or space:
                end, following = gap or ((low + high) / 2, (low + high) / 2)
                yield group, start, end, spaced
                group, start, spaced = [], following, space
        group.append(character)
        space = False
    yield group, start, float(inked[-1]) + 1, spaced


def _even_sizes(words: list[Word]) -> None:
    """Ink heights vary from line to line; only a clear difference is another size of type."""
    usual = median(word.size for word in words for _ in word.text) if words else 0
    for word in words:
        if abs(word.size - usual) <= SAME_SIZE * usual or word.size < usual / 2:
            y = (word.y0 + word.y1) / 2
            word.size, word.y0, word.y1 = usual, y - usual / 2, y + usual / 2
