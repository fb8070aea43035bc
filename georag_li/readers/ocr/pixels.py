"""Steps on a page's picture: telling ink from paper, turning it, and finding its rules."""

import cv2
import numpy as np

from georag_li.readers.layout.geometry import Rule, merge_rules
from georag_li.readers.ocr.engine import Pixels

INK_CONTRAST = 28  # grey levels below the paper around it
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
    return grey


def ink_of(grey: Pixels) -> Pixels:
    return cv2.adaptiveThreshold(grey, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 41, INK_CONTRAST)


def straightened(grey: Pixels, degrees: float) -> Pixels:
    height, width = grey.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(grey, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def cut_out(grey: Pixels, corners: Pixels) -> Pixels:
    width, height = (max(2, round(float(np.linalg.norm(corners[0] - corners[other])))) for other in (1, 3))
    target = np.array([[0, 0], [width, 0], [0, height]], np.float32)
    matrix = cv2.getAffineTransform(np.ascontiguousarray(corners[[0, 1, 3]], np.float32), target)
    return cv2.warpAffine(grey, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def take_rules(grey: Pixels, ink: Pixels, type_height: float) -> tuple[list[Rule], list[Rule]]:
    """The level and upright rules, in pixels. They are wiped from the picture, where they would be read as 1 or -."""
    level, level_mask = _rules(ink, round(3 * type_height), type_height)
    upright, upright_mask = _rules(np.ascontiguousarray(ink.T), round(1.4 * type_height), type_height, level)
    mask = cv2.dilate(np.maximum(level_mask, upright_mask.T), np.ones((3, 3), np.uint8)) > 0
    grey[mask] = np.median(grey[::8, ::8])
    ink[mask] = 0
    return merge_rules(level, type_height / 5), merge_rules(upright, type_height / 5)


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
