"""Pictures of tables and text that were pasted into a page of real text."""

from collections.abc import Iterator
from dataclasses import replace

import pymupdf

from georag_li.readers.layout.geometry import Page, Rule, Word, clusters, inside
from georag_li.readers.ocr.printed import MIN_HEIGHT, MIN_TEXT_LINES, MIN_WIDTH, looks_printed
from georag_li.readers.pdf.text_layer import TextLayer

STRIP_GAP = 1.0  # points; one picture may be stored as many strips


def text_pictures(source: pymupdf.Page, layer: TextLayer) -> Iterator[pymupdf.Rect]:
    """Where the page shows pictures that look like lines of print, with no real text over them."""
    page = layer.page
    for box in () if page.turn else clusters(map(layer.upright, layer.pictures), STRIP_GAP):
        box = tuple(pymupdf.Rect(box) & source.rect)
        area = pymupdf.Rect(box)
        if area.width < MIN_WIDTH or area.height < MIN_HEIGHT:
            continue
        if sum(inside(word, box) for word in page.words) < MIN_TEXT_LINES:
            preview = source.get_pixmap(clip=area)
            if looks_printed(preview.samples, preview.width, preview.height):
                yield area


def paste(picture: Page, page: Page, left: float, top: float) -> None:
    centre = Word("", left, top, left + picture.width, top + picture.height, 0)
    page.art = [box for box in page.art if picture.labels or not inside(centre, box)]  # a drawing stays a figure
    page.words += (
        replace(w, x0=w.x0 + left, x1=w.x1 + left, y0=w.y0 + top, y1=w.y1 + top)
        for w in picture.words or picture.labels
    )
    page.level_rules += (Rule(rule.position + top, rule.start + left, rule.end + left) for rule in picture.level_rules)
    page.upright_rules += (
        Rule(rule.position + left, rule.start + top, rule.end + top) for rule in picture.upright_rules
    )
