"""PyMuPDF's layout and table models, which say what the parts of a page are. Each page costs about 0.4 CPU-s."""

import logging
from dataclasses import replace
from functools import cache
from typing import Any

import pymupdf

from georag_li.readers.layout.geometry import ASCENT, Page, Region, pieces_of

log = logging.getLogger(__name__)

MAX_WORDS = 6000  # the model's time grows with the square of a page's lines


def survey(source: pymupdf.Page, page: Page) -> list[Region]:
    """The regions of the upright page. The source is turned in memory, so it must be read first."""

    if len(page.words) > MAX_WORDS:
        return []
    try:
        if source.rotation or page.turn:
            source.set_rotation((source.rotation + page.turn) % 360)
            source.remove_rotation()
        source.get_layout(return_raw=True)
    except Exception:  # geometry has already read the page
        log.debug("the layout model failed on page %s", page.number, exc_info=True)
        return []
    groups: list[dict[str, Any]] = source.layout_information or []
    regions = []
    for group in groups:
        x0, y0, x1, y1 = map(float, group["group_bbox"][:4])
        grid = group.get("table_grid")
        rows, columns = ([y0 + y for y in grid.h_lines], [x0 + x for x in grid.v_lines]) if grid else ([], [])
        regions.append(Region(group["class_name"], (x0, y0, x1, y1), list(map(float, rows)), list(map(float, columns))))
    return regions


def survey_scan(page: Page) -> list[Region]:
    """The model reads PDF pages, so a scan is made into one: its picture, with its words unpainted over it."""
    with pymupdf.open() as document:
        sheet = document.new_page(width=page.width, height=page.height)
        sheet.insert_image(sheet.rect, stream=page.preview, keep_proportion=False)
        writer, font = pymupdf.TextWriter(sheet.rect), _font()
        for piece in pieces_of(page.words):
            # Each is set no wider than it stands, since the font is not the page's own.
            size = min(piece.size, (piece.x1 - piece.x0) / max(font.text_length(piece.text, 1), 0.1))
            for word in piece.words:
                step = (word.x1 - word.x0) / font.text_length(word.text, 1)
                x = word.x0
                for character in word.text + " ":
                    writer.append((x, piece.y0 + ASCENT * piece.size), character, font, max(size, 0.8 * piece.size))
                    x += step * font.text_length(character, 1)
        writer.write_text(sheet, opacity=0.01)
        return survey(sheet, replace(page, turn=0))


@cache
def _font() -> pymupdf.Font:
    return pymupdf.Font("cjk")
