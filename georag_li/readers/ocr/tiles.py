"""Finding lines of text on a sheet of any size, a tile at a time."""

from concurrent.futures import Executor
from itertools import product

import cv2
import numpy as np

from georag_li.readers.ocr.engine import Engine, Pixels

TILE, OVERLAP = 1600, 128  # pixels, as the detector sees them
MIN_CONTRAST = 40  # grey levels; a tile with less is bare paper
SAME_LINE = 0.5  # share of the thinner one's height by which two tiles' boxes must overlap, both ways


def find_all_lines(grey: Pixels, shrink: float, engine: Engine, pool: Executor) -> list[Pixels]:
    """Each line's corners in the picture. `shrink` is the size at which the detector looks at it."""

    def in_tile(spans: tuple[range, range]) -> list[Pixels]:
        rows, columns = spans
        tile = grey[rows.start : rows.stop, columns.start : columns.stop]
        if int(tile.max()) - int(tile.min()) < MIN_CONTRAST:
            return []
        tile = cv2.resize(
            tile, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA if shrink < 1 else cv2.INTER_CUBIC
        )
        return [line / shrink + np.array([columns.start, rows.start], np.float32) for line in engine.find_lines(tile)]

    lines: list[Pixels] = []
    for found in pool.map(in_tile, product(*(_spans(side, shrink) for side in grey.shape))):
        lines = _stitched(lines, found)
    return lines


def _spans(length: int, shrink: float) -> list[range]:
    overlap = round(OVERLAP / shrink)
    count = max(1, -(-(length - overlap) // round((TILE - OVERLAP) / shrink)))
    step = -(-(length - overlap) // count)
    return [range(index * step, min(length, (index + 1) * step + overlap)) for index in range(count)]


def _stitched(known: list[Pixels], new: list[Pixels]) -> list[Pixels]:
    """A line that two tiles both saw, whole or in part, becomes one."""
    if not known:
        return new
    lows, highs = (extreme(np.array(known), axis=1) for extreme in (np.min, np.max))
    gone, added = set[int](), []
    for line in new:
        near = np.flatnonzero(((lows < line.max(axis=0)) & (highs > line.min(axis=0))).all(axis=1)).tolist()
        if same := [index for index in near if index not in gone and _is_same_line(line, known[index])]:
            gone.update(same)
            line = cv2.boxPoints(cv2.minAreaRect(np.concatenate([line, *(known[index] for index in same)])))
        added.append(line)
    return [line for index, line in enumerate(known) if index not in gone] + added


def _is_same_line(one: Pixels, other: Pixels) -> bool:
    area, shared = cv2.intersectConvexConvex(one.astype(np.float32), other.astype(np.float32))
    if area <= 0:
        return False
    thinner = min(min(cv2.minAreaRect(line.astype(np.float32))[1]) for line in (one, other))
    return bool(min(cv2.minAreaRect(shared)[1]) > SAME_LINE * thinner)
