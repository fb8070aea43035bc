"""Steps on a page's picture: telling ink from paper, turning it, and finding its rules."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np

from georag_li.document import Box
from georag_li.readers.layout.geometry import Rule
from georag_li.readers.ocr.engine import Pixels

INK_CONTRAST = 28  # grey levels below the paper around it
FAINT_CONTRAST = 12
PAPER_REACH = 61  # points within which some bare paper shows
STAIN = 3.5  # points; a mark broader than this is no stroke of body type
MIN_PRINT = 0.02  # share of a mark that is darker than the rest
DARK = 110  # grey level
SOLID = 0.6  # share of a coloured bar that is marked
MIN_UNREAD = 60  # points across
MAX_BAND = 22  # points high, for a line of writing
SEAL_REDNESS = 40  # levels by which red exceeds green and blue
SEAL_RED = 190  # the red of seal ink is at least this bright
MIN_SEAL = 60  # points across
MAX_RULE_WIDTH = 0.5  # of the type's height


def grey_without_seals(colour: Pixels, scale: float) -> Pixels:
    """Within a red seal only the red channel is kept, where the seal is as light as paper. Red headings stay."""
    grey = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)
    small = colour[::4, ::4].astype(np.int16)
    red = (small[..., 0] - small[..., 1:].max(axis=2) > SEAL_REDNESS).astype(np.uint8)
    _, _, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(red, np.ones((3, 3), np.uint8)))
    for x, y, width, height, _ in (4 * boxes[1:]).tolist():
        if min(width, height) > max(MIN_SEAL * scale, 0.6 * max(width, height)):
            seal = colour[y : y + height, x : x + width, 0]
            grey[y : y + height, x : x + width] = cv2.normalize(
                np.minimum(seal, SEAL_RED), seal.copy(), 0, int(np.median(grey[::8, ::8])), cv2.NORM_MINMAX
            )
    return 255 - grey if np.percentile(grey[::8, ::8], 75) < DARK else grey  # a negative


def lift_stains(grey: Pixels, scale: float) -> None:
    """Where print shows darker through a broad mark, such as a publisher's watermark, the mark is divided out."""
    side = round(STAIN * scale) | 1
    ground = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    paper = float(np.percentile(grey[::8, ::8], 75))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((ground < 0.75 * paper).astype(np.uint8))
    for label, (x, y, width, height, area) in enumerate(boxes.tolist()[1:], 1):
        if min(width, height) > MIN_SEAL * scale:
            window = np.s_[y : y + height, x : x + width]
            own, under = labels[window] == label, ground[window].astype(np.float32) + 1
            if np.count_nonzero(own & (grey[window] < 0.75 * under)) > MIN_PRINT * area and np.median(under[own]) > 40:
                own = cv2.dilate(own.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0
                grey[window][own] = (paper * np.minimum(grey[window] / under, 1) ** 2)[own]


def ink_of(grey: Pixels) -> Pixels:
    return cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 41, INK_CONTRAST)


def turning(grey: Pixels, degrees: float) -> Pixels:
    return cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), degrees, 1)


def unread_areas(grey: Pixels, lines: list[Pixels], scale: float) -> Iterator[tuple[Box, bool]]:
    """What is neither paper nor a line that was found, in points, and whether it lies in bands as writing does."""
    small = cv2.resize(grey, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
    paper = cv2.blur(cv2.dilate(small, np.ones((PAPER_REACH, PAPER_REACH), np.uint8)), (PAPER_REACH, PAPER_REACH))
    marks = (cv2.subtract(paper, cv2.blur(small, (3, 3))) > FAINT_CONTRAST).astype(np.uint8)
    for line in lines:
        corners = [np.round(line / scale).astype(np.int32)]
        cv2.polylines(cv2.fillPoly(marks, corners, (0,)), corners, True, (0,), 5)
    _, _, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(marks, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    )
    ends = [((line[a] + line[b]) / 2 / scale).tolist() for line in lines for a, b in ((0, 3), (1, 2))]
    for x, y, width, height, area in boxes[1:].tolist():
        if width < MIN_UNREAD or height < 7 or area < width * height / 5:
            continue
        rows = np.flatnonzero(marks[y : y + height, x : x + width].mean(axis=1) > 0.3)
        bands = [len(band) for band in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(band) >= 5]
        is_inner = y > 0 and y + height < len(small) and x > 0 and x + width < small.shape[1]
        is_striped = len(bands) > 2 or marks[y : y + height, x : x + width].mean() < SOLID
        is_writing = is_inner and is_striped and bool(bands) and max(bands) <= MAX_BAND and sum(bands) > 0.3 * height
        # Shading lies around the lines that are printed on it.
        beside = sum(x - 12 < cx < x + width + 12 and y < cy < y + height for cx, cy in ends)
        is_writing = is_writing and not beside
        if is_writing or (height >= MIN_UNREAD and beside < height / 8):
            yield (x, y, x + width, y + height), is_writing


def cut_out(grey: Pixels, corners: Pixels) -> Pixels:
    width, height = (max(2, round(float(np.linalg.norm(corners[0] - corners[other])))) for other in (1, 3))
    target = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    matrix = cv2.getAffineTransform(np.ascontiguousarray(corners[[0, 1, 3]], np.float32), target)
    return cv2.warpAffine(grey, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def between_walls(line: Pixels, walls: list[Rule]) -> Iterator[Pixels]:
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


def take_rules(grey: Pixels, ink: Pixels, lines: list[Pixels], type_height: float) -> tuple[list[Rule], list[Rule]]:
    """The level and upright rules, in pixels. They are wiped from the picture, where they would be read as 1 or -."""
    clear = ink.copy()
    for line in lines:  # what runs through the middle of a line of text is a stamp's edge, or a strike
        middle = (line + line[::-1]) / 2
        cv2.fillConvexPoly(clear, np.round((line + 2 * middle) / 3).astype(np.int32), (0,))
    level, level_mask = _rules(clear, round(3 * type_height), type_height)
    upright, upright_mask = _rules(np.ascontiguousarray(ink.T), round(1.4 * type_height), type_height, level)
    mask = cv2.dilate(np.maximum(level_mask, upright_mask.T), np.ones((3, 3), np.uint8)) > 0
    grey[mask] = cv2.dilate(grey, np.ones((9, 9), np.uint8))[mask].clip(max=np.median(grey[::8, ::8]))
    ink[mask] = 0
    return level, upright


def rule_dark_rows(
    grey: Pixels, ink: Pixels, level: list[Rule], upright: list[Rule], lines: list[Pixels], type_height: float
) -> None:
    """A dark header hides its rules. Its edges are rules, and the walls below go up between its names."""
    reach = type_height / 2
    shrink = max(1, round(type_height / 6))
    dark = (cv2.medianBlur(np.ascontiguousarray(grey[::shrink, ::shrink]), 5) < DARK + 30).astype(np.uint8)
    bars = cv2.morphologyEx(
        cv2.morphologyEx(dark, cv2.MORPH_CLOSE, np.ones((1, 3), np.uint8)), cv2.MORPH_OPEN, np.ones((2, 25), np.uint8)
    )
    for x, y, width, height, area in cv2.connectedComponentsWithStats(bars)[2][1:].tolist():
        x0, y0, x1, y1 = (shrink * n for n in (x, y, x + width, y + height))
        walls = [
            w for w in upright if x0 - reach < w.position < x1 + reach and w.start < y1 + 3 * type_height and y1 < w.end
        ]
        if y1 - y0 < type_height or area < width * height / 3 or len(walls) < 2:
            continue
        ink[y0:y1, x0:x1] = 0
        level += (Rule(y0, x0, x1), Rule(y1, x0, x1))
        names = [line[:, 0] for line in lines if y0 < line[:, 1].mean() < y1]
        for wall in walls:
            is_spanned = any(abs(xs.min() + xs.max() - 2 * wall.position) < (xs.max() - xs.min()) / 3 for xs in names)
            upright.append(Rule(wall.position, y1 if is_spanned else y0, wall.end))


def _rules(
    ink: Pixels, length: int, type_height: float, crossing: list[Rule] | None = None
) -> tuple[list[Rule], Pixels]:
    thick = cv2.dilate(ink, np.ones((2, 1), np.uint8))  # so that a rule may wander by a pixel
    runs = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones((1, length | 1), np.uint8))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(runs)
    rules, keep = [], np.zeros(len(boxes), np.uint8)
    for label, (x, y, width, height, area) in enumerate(boxes.tolist()[1:], 1):
        rule = Rule(y + height / 2, x, x + width)
        # A short upright stroke is a rule only where it joins two level ones; otherwise it is a large letter's.
        joins = (
            crossing is None
            or width > 4 * type_height
            or sum(x - 5 <= r.position <= x + width + 5 and r.start - 5 <= y <= r.end + 5 for r in crossing) > 1
        )
        if area / width <= MAX_RULE_WIDTH * type_height * 0.6 and joins:
            rules.append(rule)
            keep[label] = 255
    return rules, np.take(keep, np.asarray(labels, np.intp))
