"""pdfplumber's reading of a table whose cells are in doubt."""

import io
import logging
import re
from itertools import pairwise

import pymupdf

from georag_li.readers.layout.cells import Grid
from georag_li.readers.layout.geometry import Page, grown

log = logging.getLogger(__name__)

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_BY_TEXT = {"vertical_strategy": "text", "horizontal_strategy": "text", "min_words_vertical": 2}
MIN_AGREEMENT = 0.6


def check_table(source: pymupdf.Page, page: Page, grid: Grid) -> None:
    """Lower the grid's confidence by the share of its numbers that pdfplumber sets beside other ones."""
    import pdfplumber

    if page.turn or source.rotation or page.is_scan:  # it reads turned text backwards
        return
    try:
        with pymupdf.open() as single:
            single.insert_pdf(source.parent, from_page=source.number, to_page=source.number)
            with pdfplumber.open(io.BytesIO(single.tobytes())) as pdf:
                area = pdf.pages[0].crop(grown((grid.x0, grid.y0, grid.x1, grid.y1), 2), strict=False)
                theirs = _neighbours([row for table in area.extract_tables(_BY_TEXT) for row in table])
    except Exception:  # no opinion is no disagreement
        log.debug("pdfplumber failed on page %s", page.number, exc_info=True)
        return
    ours = _neighbours(list(grid.table(page.number, frozenset())))
    if ours and theirs:
        agreement = len(ours & theirs) / len(ours)
        grid.confidence = MIN_AGREEMENT + (1 - MIN_AGREEMENT) * agreement


def _neighbours(rows: "list[list[str]] | list[list[str | None]]") -> set[tuple[str, str]]:
    return {
        pair for row in rows for pair in pairwise(filter(None, (" ".join(_NUMBER.findall(cell or "")) for cell in row)))
    }
