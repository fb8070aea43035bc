"""What the detector missed: the ends of lines that it cut short, and lone figures and dashes in tables."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from georag_li.readers.layout.geometry import Piece, Rule, Word, rows_of
from georag_li.readers.ocr.engine import Pixels
from georag_li.readers.ocr.lines import ILLEGIBLE, SMUDGED
from georag_li.readers.ocr.pixels import DARK, FAINT_CONTRAST

MAX_GROWTH = 1.5  # type heights at each end of a line
LETTER_GAP = 0.35  # type heights
MARGIN = 0.25
MAX_ROW = 4
MIN_APART = 0.4
MIN_SMUDGE, MAX_SMUDGE = 1.3, 8
SMUDGE_DARKNESS = 0.45  # of the words beside it


def completed(lines: list[Pixels], ink: Pixels, type_height: float) -> list[Pixels]:
    """Each level line, grown over the ink that runs on from its ends, and given a clear margin."""
    taken = _covered(lines, ink)
    grown = []
    for line in lines:
        line = line.copy()
        top, bottom = line[:2, 1].mean(), line[2:, 1].mean()
        rows = slice(max(0, round(top + (bottom - top) / 4)), round(bottom - (bottom - top) / 4) + 1)
        for corners, way in (([0, 3], -1), ([1, 2], 1)):
            edge = round(float(line[corners, 0].mean()))
            places = np.arange(edge + way, edge + way * round(MAX_GROWTH * type_height), way)
            places = places[(places >= 0) & (places < ink.shape[1])]
            free = np.cumsum(taken[rows, places[2:]].any(axis=0)) == 0
            reach = 0
            for step in np.flatnonzero(ink[rows, places[2:][free]].any(axis=0)).tolist():
                if step - reach > LETTER_GAP * type_height:
                    break
                reach = step + 3
            line[corners, 0] += way * (reach + (MARGIN * type_height if reach else 0))
        grown.append(line)
    return grown


def missed_cells(lines: list[Pixels], ink: Pixels, level: list[Rule], type_height: float) -> list[Pixels]:
    """Marks of a character's size, and dashes, that lie between two rules and in no line."""
    if len(level) < 2 or not lines:
        return []
    left = cv2.bitwise_and(ink, ink, mask=1 - cv2.dilate(_covered(lines, ink), np.ones((5, 5), np.uint8)))
    runs = cv2.morphologyEx(left, cv2.MORPH_CLOSE, np.ones((3, round(0.7 * type_height) | 1), np.uint8))
    boxes = np.array([[*line.min(axis=0), *line.max(axis=0)] for line in lines])
    found = []
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(runs)[2][1:].tolist():
        is_text = 0.45 * type_height < height < 1.3 * type_height and width < 12 * type_height
        is_dash = height < 0.25 * type_height and 0.4 * type_height < width < 1.6 * type_height
        over = [rule.position - y - height / 2 for rule in level if rule.start < x and x + width < rule.end]
        if (is_text or is_dash) and over and min(over) < 0 < max(over) and min(map(abs, over)) > 0.35 * type_height:
            beside = (boxes[:, 1] < y + height / 2) & (y + height / 2 < boxes[:, 3])
            gaps = np.maximum(boxes[beside, 0] - x - width, x - boxes[beside, 2])
            is_ruled_in = sum(min(abs(d) for d in over if d * way > 0) for way in (-1, 1)) < MAX_ROW * type_height
            if len(gaps) < (1 if is_ruled_in else 2) or gaps.min() < MIN_APART * type_height:
                continue  # no other cell of its row, or a stray stroke of one
            x0, x1 = x - MARGIN * type_height, x + width + MARGIN * type_height
            y0, y1 = (y + height / 2 + way * max(0.5 * type_height, 0.75 * height) for way in (-1, 1))
            found.append(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], np.float32))
    return found


def _covered(lines: list[Pixels], ink: Pixels) -> Pixels:
    mask = np.zeros_like(ink)
    for line in lines:
        cv2.fillConvexPoly(mask, np.round(line).astype(np.int32), (1,))
    return mask


def smudges(words: list[Word], walls: list[Rule], grey: Pixels, scale: float) -> Iterator[Word]:
    """Gaps within a line that are nearly as dark as its words. Something stood there."""

    def darkness(x0: float, x1: float, line: Word) -> float:
        top, bottom, left, right = (
            round(max(0, n * scale)) for n in (line.y0 - line.size / 4, line.y1 + line.size / 4, x0, x1)
        )
        rows = grey[top:bottom, left:right].mean(axis=1) if left < min(right, grey.shape[1]) else np.zeros(0)
        if len(rows) <= 3 or rows.min() < DARK:
            return 0.0
        above, middle, below = np.array_split(rows, 3)
        return float(min(above.max(), below.max()) - middle.mean())

    for row in rows_of(Piece.of([word]) for word in words):
        for before, after in pairwise(piece.words[0] for piece in row):
            size, gap = before.size, after.x0 - before.x1
            is_walled = any(
                before.x1 < wall.position < after.x0 and wall.start < after.y1 and after.y0 < wall.end for wall in walls
            )
            if MIN_SMUDGE * size < gap < MAX_SMUDGE * size and not is_walled:
                # A smudge fills the gap, where a table's wall is in one part of it.
                edges = np.linspace(before.x1 + size / 3, after.x0 - size / 3, 4).tolist()
                own = sorted(darkness(x0, x1, before) for x0, x1 in pairwise(edges))[1]
                if own > max(SMUDGE_DARKNESS * darkness(before.x0, before.x1, before), FAINT_CONTRAST):
                    yield replace(
                        before,
                        text=ILLEGIBLE,
                        x0=before.x1 + size / 4,
                        x1=after.x0 - size / 4,
                        original="",
                        confidence=0,
                        doubt=SMUDGED,
                    )
