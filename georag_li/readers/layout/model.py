"""PyMuPDF's layout and table models, which say what the parts of a page are. Each page costs about 0.4 CPU-s."""

import logging
from typing import Any

import pymupdf

from georag_li.readers.layout.geometry import Page, Region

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
