"""Whether a picture shows lines of print, and so is worth OCR. Maps, charts, logos and photographs are not."""

from typing import Any

import numpy as np

MIN_WIDTH, MIN_HEIGHT = 150, 36  # points; smaller pictures are logos and icons
MIN_PAPER = 0.5  # share of the picture that is light
MAX_COLOURED = 0.35
MIN_TEXT_LINES = 3
MAX_LINE_HEIGHT = 30  # points
MIN_INK_IN_LINES = 0.85


def looks_printed(pixels: bytes, width: int, height: int) -> bool:
    """Print is dark on light, in low bands with clear rows between. The picture is RGB, a pixel to a point."""
    colour: Any = np.frombuffer(pixels, np.uint8).reshape(height, width, 3)
    sample, grey = colour[::3, ::3], colour[..., 1].astype(np.int16)
    if np.mean(sample.mean(axis=2) > 200) < MIN_PAPER or np.mean(np.ptp(sample, axis=2) > 40) > MAX_COLOURED:
        return False
    edges = np.abs(np.diff(grey, axis=1)) > 40
    edges = edges[:, edges.mean(axis=0) < 0.5]  # without a table's walls
    busy = edges.sum(axis=1)
    steps = np.flatnonzero(np.diff(np.concatenate(([0], busy > max(2, 0.08 * busy.max(initial=0)), [0]))))
    lines = [
        (top, bottom)
        for top, bottom in zip(steps[::2], steps[1::2], strict=True)
        if 3 <= bottom - top <= MAX_LINE_HEIGHT
    ]
    in_lines = sum(busy[top:bottom].sum() for top, bottom in lines)
    return bool(len(lines) >= MIN_TEXT_LINES and in_lines >= MIN_INK_IN_LINES * busy.sum())
