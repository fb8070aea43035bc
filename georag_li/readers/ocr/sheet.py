"""A picture of a drawing to labels at any angle, rules and line work."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor
from statistics import median

import cv2
import numpy as np

from georag_li.readers.drawings.labels import join_characters
from georag_li.readers.layout.geometry import Page, Rule, Word, clusters, merge_rules, without
from georag_li.readers.ocr.engine import Character, Engine, Pixels
from georag_li.readers.ocr.lines import DOUBTFUL_LINE, ILLEGIBLE, MIN_LINE_CONFIDENCE
from georag_li.readers.ocr.numbers import doubts_of, mend_letters
from georag_li.readers.ocr.pixels import between_walls, cut_out, ink_of, turning
from georag_li.readers.ocr.tiles import find_all_lines

DETECTION_DPI, FIGURE_DPI = 150, 170  # a figure was reduced to fit its page
MAX_ENLARGEMENT = 1.5
LINE_WORK_DPI = 100
MAX_SKEW, MIN_SKEW = 3.0, 0.03  # degrees
SKEW_PIXELS = 1500  # on the long side
LEVEL = 4  # degrees within which a label is level, or upright
STEEP = 60  # degrees; a steeper label may run up or down
SQUARE = 1.35  # a box no longer than this times its height may lie any way
SURE = 0.9
SAMPLE_LABELS = 15  # that vote on which way up the sheet is
MIN_RULE, MIN_ART = 9.0, 30.0  # points
MIN_PIXELS = 12  # of the stored picture, across a label and its margins
SMALL_PIXELS, SURE_IF_SMALL = 18, 0.98
MAX_RULE_WIDTH = 3.5
_WORDY = re.compile(r"\d|[\u4e00-\u9fffⅠ-Ⅻ]|[A-Za-z]")


def read_sheet(
    grey: Pixels, scale: float, engine: Engine, pool: Executor, is_whole: bool = True, detail: float = 1.0
) -> Page:
    """A whole sheet may have been scanned askew, or on its side. A figure on a page stands as the page does."""
    skew = _skew(grey) if is_whole else 0.0
    if skew:
        grey = cv2.warpAffine(
            grey, turning(grey, skew), grey.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
    lines = find_all_lines(
        grey, min(MAX_ENLARGEMENT, (DETECTION_DPI if is_whole else FIGURE_DPI) / 72 / scale), engine, pool
    )
    turn = _turn(grey, lines, engine, pool) if is_whole else 0
    for _ in range(turn // 90):
        lines = [np.stack([grey.shape[0] - line[:, 1], line[:, 0]], axis=1) for line in lines]
        grey = cv2.rotate(grey, cv2.ROTATE_90_CLOCKWISE)
    page = Page(0, grey.shape[1] / scale, grey.shape[0] / scale, turn=turn, skew=round(skew, 3), is_scan=True)
    lines = list(map(_along, lines))
    _read_line_work(page, grey, lines, scale)
    # Print of a few pixels is misread with full confidence: 541,000 as 641,000.
    tiny = [line for line in lines if _sides(line)[1] * detail < MIN_PIXELS]
    lines = without(lines, tiny)
    walls = [Rule(*(n * scale for n in rule)) for rule in page.upright_rules]
    parts = [part for line in lines for part in _parted(line, walls, page, scale)]
    page.labels = join_characters(
        [w for w in pool.map(lambda line: _label(grey, line, scale, detail, engine), parts) if w], page
    )
    if len(tiny := [line for line in tiny if _sides(line)[0] > 2 * _sides(line)[1]]) > 1:
        corners = np.concatenate(tiny)
        (x0, y0), (x1, y1) = ((extreme(corners, axis=0) / scale).tolist() for extreme in (np.min, np.max))
        page.labels.append(
            Word(ILLEGIBLE, x0, y0, x1, y1, 0, confidence=0, doubt=f"{len(tiny)} labels are too small to read")
        )
    return page


def _skew(grey: Pixels) -> float:
    """The angle at which the ink, and above all the frame, falls into the sharpest rows."""
    shrink = min(1.0, SKEW_PIXELS / max(grey.shape))
    ys, xs = np.nonzero(ink_of(cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)))

    def sharpness(degrees: float) -> float:
        rows = np.round(ys - xs * math.tan(math.radians(degrees)) + SKEW_PIXELS).astype(np.intp)
        return float(np.square(np.bincount(rows).astype(float)).sum())

    rough = max(sorted(np.arange(-MAX_SKEW, MAX_SKEW, 0.1), key=abs), key=sharpness)
    fine = rough + np.arange(-0.1, 0.1, 0.01)
    scores = np.array(list(map(sharpness, fine)))
    best = float(np.mean(fine[scores >= 0.999 * scores.max()]))
    return best if abs(best) >= MIN_SKEW else 0.0


def _angle(line: Pixels) -> float:
    """Anticlockwise from level, as its first side runs."""
    dx, dy = (line[1] - line[0]).tolist()
    return math.degrees(math.atan2(-dy, dx))


def _sides(line: Pixels) -> tuple[float, float]:
    return float(np.linalg.norm(line[1] - line[0])), float(np.linalg.norm(line[3] - line[0]))


def _along(line: Pixels) -> Pixels:
    """Its corners clockwise, beginning along its length: rightwards, or else upwards."""
    ways = [np.roll(line, -step, axis=0).astype(np.float32) for step in range(4)]
    length, height = sorted(_sides(line), reverse=True)
    if length > SQUARE * height:
        ways = [way for way in ways if _sides(way)[0] > _sides(way)[1]]
    return min(ways, key=lambda way: abs(_angle(way) - LEVEL))


def _read(grey: Pixels, line: Pixels, engine: Engine) -> tuple[float, list[Character], Pixels]:
    characters = engine.read_line(cut_out(grey, line))
    seen = [character.confidence for character in characters if character.text != " "]
    return sum(seen) / len(seen) if seen else 0.0, characters, line


def _turn(grey: Pixels, lines: list[Pixels], engine: Engine, pool: Executor) -> int:
    """Degrees clockwise that set most of the long labels upright."""
    level = [line for line in map(_along, lines) if min(_angle(line) % 90, -_angle(line) % 90) < LEVEL]
    level = [line for line in level if _sides(line)[0] > 2 * _sides(line)[1]]
    is_upright = sum(abs(_angle(line)) > 45 for line in level) > 0.6 * len(level)
    sample = sorted(
        (line for line in level if (abs(_angle(line)) > 45) == is_upright), key=lambda line: -_sides(line)[0]
    )

    def vote(line: Pixels) -> int:
        ways = (_read(grey, way, engine) for way in (line, np.roll(line, 2, axis=0)))
        return round(_angle(max(ways, key=lambda way: way[0] * len(way[1]) ** 0.3)[2]) / 90) * 90 % 360

    votes = Counter(pool.map(vote, sample[:SAMPLE_LABELS]))
    return votes.most_common(1)[0][0] if votes else 0


def _read_line_work(page: Page, grey: Pixels, lines: list[Pixels], scale: float) -> None:
    shrink = min(1.0, LINE_WORK_DPI / 72 / scale)
    ink, scale = ink_of(cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)), scale * shrink
    height = median([_sides(line)[1] * shrink for line in lines] or [MIN_RULE * scale])
    bare = ink.copy()
    for line in lines:
        cv2.fillConvexPoly(bare, np.round(line * shrink).astype(np.int32), (0,))
    rules = []
    for index in (0, 1):
        # A rule may run through a label if it is long. A short one within a label is a character's stroke.
        runs = cv2.bitwise_or(_runs(ink, 3 * height, index), _runs(bare, MIN_RULE * scale / 2, index))
        boxes = cv2.connectedComponentsWithStats(runs)[2][1:] / scale
        start, place, length, width = (boxes[:, n] for n in (index, 1 - index, 2 + index, 3 - index))
        is_thin = boxes[:, 4] / scale / length <= MAX_RULE_WIDTH
        found = np.stack([place + width / 2, start, start + length], axis=1)[is_thin & (length > 2 * width)]
        rules.append(merge_rules((Rule(*rule) for rule in found.tolist()), 1.0))
    page.level_rules, page.upright_rules = rules
    for index in (0, 1):
        bare[cv2.dilate(_runs(ink, 3 * height, index), np.ones((3, 3), np.uint8)) > 0] = 0
    boxes = (cv2.connectedComponentsWithStats(bare)[2][1:, :4] / scale).tolist()
    page.art = clusters(
        ((x, y, x + w, y + h) for x, y, w, h in boxes if min(w, h) > MIN_RULE and w + h > MIN_ART), MIN_ART
    )


def _runs(ink: Pixels, length: float, index: int) -> Pixels:
    return cv2.morphologyEx(
        ink, cv2.MORPH_OPEN, np.ones((1, round(length) | 1) if index == 0 else (round(length) | 1, 1), np.uint8)
    )


def _parted(line: Pixels, walls: list[Rule], page: Page, scale: float) -> Iterator[Pixels]:
    """A table's wall parts two cells. A grid line runs through a label, and no rule stands close over and under it."""
    (x, y), reach = (line.mean(axis=0) / scale).tolist(), 2 * _sides(line)[1] / scale
    if abs(_angle(line)) < LEVEL and len(parts := list(between_walls(line, walls))) > 1:
        close = [r.position for r in page.level_rules if r.start < x < r.end and abs(r.position - y) < reach]
        if close and min(close) < y < max(close):
            yield from parts
            return
    yield line


def _label(grey: Pixels, line: Pixels, scale: float, detail: float, engine: Engine) -> Word | None:
    readings = [_read(grey, line, engine)]
    length, height = _sides(line)
    is_steep = abs(_angle(line)) > STEEP
    if is_steep or readings[0][0] < SURE:
        steps = (2, 1, 3) if length < 2 * height else (2,) if abs(_angle(line)) > LEVEL else ()
        readings += (_read(grey, np.roll(line, -step, axis=0), engine) for step in steps)
    # The usual way keeps a small lead, and a reading that finds more characters is the likelier.
    readings.sort(key=lambda r: -(r[0] + 0.02 * (r[2] is line) + 0.03 * len(r[1]) ** 0.5))
    sureness, characters, line = readings[0]
    if not _WORDY.search(_text(characters)) or (sureness < DOUBTFUL_LINE and len(_text(characters)) < 3):
        return None  # a symbol, or a piece of hatching
    if sureness < MIN_LINE_CONFIDENCE:
        return None if length < 4 * height else _word(ILLEGIBLE, line, scale, 0.0, "it is illegible")
    characters, doubts = doubts_of(characters, cut_out(grey, line), engine)
    text, doubt = (
        _text(characters),
        next(iter(doubts.values()), "OCR is unsure of it" if sureness < DOUBTFUL_LINE else ""),
    )
    rival = _text(readings[1][1]) if len(readings) > 1 and readings[1][0] > max(SURE, sureness - 0.02) else text
    if rival != text and rival.isdecimal() and text.isdecimal() and len(rival) == len(text):
        doubt = doubt or f"it reads {text} one way up, and {rival} the other"
    if (
        height * detail < SMALL_PIXELS
        and re.search(r"\d", text)
        and min(c.confidence for c in characters) < SURE_IF_SMALL
    ):
        doubt = doubt or "its print is too coarse to be sure of"
    return _word(mend_letters(text), line, scale, sureness, doubt)


def _text(characters: list[Character]) -> str:
    return " ".join("".join(character.text for character in characters).split())


def _word(text: str, line: Pixels, scale: float, confidence: float, doubt: str) -> Word:
    (x0, y0), (x1, y1) = ((extreme(line, axis=0) / scale).tolist() for extreme in (np.min, np.max))
    angle, size = round(_angle(line)) % 360, _sides(line)[1] / scale
    angle = round(angle / 90) * 90 % 360 if min(angle % 90, -angle % 90) <= LEVEL else angle
    if not angle:  # the detector leaves a margin around the type
        y0, y1 = (y0 + y1) / 2 - 0.375 * size, (y0 + y1) / 2 + 0.375 * size
    return Word(text, x0, y0, x1, y1, 0.75 * size, confidence=confidence, doubt=doubt, angle=angle)
