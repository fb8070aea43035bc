"""Pictures of tables and text that were pasted into a page of real text."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pymupdf

from georag_li.readers.layout.geometry import Page, Rule, Word, clusters, inside
from georag_li.readers.pdf.text_layer import TextLayer

MIN_WIDTH, MIN_HEIGHT = 150, 36  # points; smaller pictures are logos and icons
STRIP_GAP = 1.0  # points; one picture may be stored as many strips
PREVIEW_SCALE = 1.0
MIN_PAPER = 0.5  # share of the picture that is light
MAX_COLOURED = 0.35
MIN_TEXT_LINES = 3
MAX_LINE_HEIGHT = 30  # points
MIN_INK_IN_LINES = 0.85


def text_pictures(source: pymupdf.Page, layer: TextLayer) -> Iterator[pymupdf.Rect]:
    """Where the page shows pictures that look like lines of print, with no real text over them."""
    page = layer.page
    for box in () if page.turn else clusters(map(layer.upright, layer.pictures), STRIP_GAP):
        box = tuple(pymupdf.Rect(box) & source.rect)
        area = pymupdf.Rect(box)
        if area.width < MIN_WIDTH or area.height < MIN_HEIGHT:
            continue
        if sum(inside(word, box) for word in page.words) < MIN_TEXT_LINES and _looks_printed(source, area):
            yield area


def _looks_printed(source: pymupdf.Page, area: pymupdf.Rect) -> bool:
    """Print is dark on light, in low bands with clear rows between. Maps, charts and photographs are not."""
    preview = source.get_pixmap(matrix=pymupdf.Matrix(PREVIEW_SCALE, PREVIEW_SCALE), clip=area)
    colour = np.frombuffer(preview.samples, np.uint8).reshape(preview.height, preview.width, 3).astype(np.int16)
    grey = colour.mean(axis=2)
    if np.mean(grey > 200) < MIN_PAPER or np.mean(np.ptp(colour, axis=2) > 40) > MAX_COLOURED:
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
    return (
        len(lines) >= MIN_TEXT_LINES
        and sum(busy[top:bottom].sum() for top, bottom in lines) >= MIN_INK_IN_LINES * busy.sum()
    )


def paste(picture: Page, page: Page, left: float, top: float) -> None:
    centre = Word("", left, top, left + picture.width, top + picture.height, 0)
    page.art = [box for box in page.art if not inside(centre, box)]
    page.words += (replace(w, x0=w.x0 + left, x1=w.x1 + left, y0=w.y0 + top, y1=w.y1 + top) for w in picture.words)
    page.level_rules += (Rule(rule.position + top, rule.start + left, rule.end + left) for rule in picture.level_rules)
    page.upright_rules += (
        Rule(rule.position + left, rule.start + top, rule.end + top) for rule in picture.upright_rules
    )
