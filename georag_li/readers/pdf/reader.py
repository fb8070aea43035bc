"""A PDF file, page by page: its text layer where that is sound, and OCR elsewhere."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import pymupdf

from georag_li.document import Block, Kind, ParsedFile, Problem, Status
from georag_li.errors import NeedsPasswordError, UnreadableError
from georag_li.readers.drawings.signs import MIN_LARGE_PAPER
from georag_li.readers.drawings.verdict import as_drawing, has_loose_labels, is_drawing, may_be_drawing
from georag_li.readers.layout.geometry import Page
from georag_li.readers.layout.model import survey, survey_scan
from georag_li.readers.layout.pages import read_pages
from georag_li.readers.ocr.scans import MAX_OCR_PIXELS, MAX_SHEET_PIXELS, Scan, assumed_dpi, read_scans
from georag_li.readers.options import Ocr, ReadOptions
from georag_li.readers.pdf.figures import read_figures
from georag_li.readers.pdf.graphics import read_graphics
from georag_li.readers.pdf.labels import has_stroked_text, read_labels
from georag_li.readers.pdf.pictures import paste, text_pictures
from georag_li.readers.pdf.second_opinion import check_table
from georag_li.readers.pdf.text_layer import TextLayer
from georag_li.readers.pdf.verdict import BROKEN_FONTS, OUTLINES, reason_for_ocr
from georag_li.settings import settings

OCR_DPI = 200
MAX_PAPER = 1200  # points: A3
MIN_DENSITY, MIN_SCAN_DPI = 30, 140  # dpi; between them, a large page's stated size is not real
DRAWN_DPI = 300  # for real type, which is thin and has no grain to lose
pymupdf.TOOLS.mupdf_display_errors(False)  # they would go to standard output, among our results


def read_pdf(data: bytes, parsed: ParsedFile, options: ReadOptions) -> list[Page]:
    with open_pdf(data, options.passwords) as document:
        if document.metadata.get("encryption") and options.passwords:
            options = replace(options, cache=False)  # the cache is not encrypted
        parsed.page_count = document.page_count
        pages: dict[int, Page] = {}
        corners: list[tuple[float, float]] = []
        pasted = set()
        for index, scanned in enumerate(read_scans(_scans(document, pages, corners, parsed, options), parsed, options)):
            if scanned.number in pages:
                paste(scanned, pages[scanned.number], *corners[index])
                pasted.add(scanned.number)
            else:
                pages[scanned.number] = scanned
        parsed.blocks = read_pages(
            [pages[number] for number in sorted(pages)],
            lambda page: (
                survey_scan(page)
                if page.is_scan
                else []
                if page.number in pasted
                else survey(document[page.number - 1], page)
            ),
            lambda page, grid: check_table(document[page.number - 1], page, grid),
        )
        read_figures(document, pages, parsed, options, _figure_scan)
        _apply_bookmarks(document, parsed.blocks)
        if b"%%EOF" not in data[-2048:] and document.is_repaired:
            if not parsed.blocks:
                raise UnreadableError("truncated: the PDF stops before any of its text")
            parsed.notices.append(Problem("truncated: the end of the PDF is missing", Status.PARTIAL))
    return list(pages.values())


def open_pdf(data: bytes, passwords: Sequence[str]) -> pymupdf.Document:
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
    except RuntimeError as error:
        raise UnreadableError("damaged or truncated: the PDF could not be repaired") from error
    # Newer PDFs compare passwords in their normalised form.
    forms = (
        form
        for password in passwords
        for form in (password, unicodedata.normalize("NFKC", password.replace("\xad", "")))
    )
    if document.needs_pass and not any(map(document.authenticate, forms)):
        raise NeedsPasswordError(passwords)
    if not document.page_count:
        raise UnreadableError("damaged or truncated: the PDF has no pages")
    if document.page_count > (most := settings().limits.pages):
        raise UnreadableError(f"more than the limit of {most} pages")
    return document


def _scans(
    document: pymupdf.Document,
    sound: dict[int, Page],
    corners: list[tuple[float, float]],
    parsed: ParsedFile,
    options: ReadOptions,
) -> Iterator[Scan]:
    """Pictures of the pages and parts of pages that need OCR, with their `corners`. Text layers go into `sound`."""
    for number in range(1, document.page_count + 1):
        try:
            source = document[number - 1]
            pymupdf.TOOLS.reset_mupdf_warnings()
            layer = TextLayer(source)
            if damage := _damage(source, layer):
                parsed.notices.append(Problem(f"page {number} is damaged: {damage}", Status.PARTIAL, number))
            reason = "OCR was forced" if options.ocr == Ocr.FORCE else reason_for_ocr(source, layer)
            areas = [source.rect]
            if reason is None or (reason == OUTLINES and has_stroked_text(source)):
                read_graphics(source, layer)
                reason = _read_drawing(source, layer)
            if reason is None:
                sound[number] = layer.page
                areas, reason = (
                    [] if layer.page.labels else sorted(text_pictures(source, layer), key=tuple),
                    "it holds a picture of text",
                )
            if areas and options.ocr == Ocr.OFF:
                parsed.notices.append(
                    Problem(f"page {number} needs OCR, which is off: {reason}", Status.OCR_REQUIRED, number)
                )
                continue
            for area in areas:
                scan = _scan(source, area, DRAWN_DPI if reason == BROKEN_FONTS else OCR_DPI)
                corners.append((area.x0, area.y0))
                yield scan
        except (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase) as error:
            parsed.notices.append(Problem(f"page {number} is damaged: {error}", Status.PARTIAL, number))


def _read_drawing(source: pymupdf.Page, layer: TextLayer) -> str | None:
    """Take the page's text as labels if it is a drawing. Gives a reason for OCR if most of them are not text."""
    page = layer.page
    if (may_be_drawing(page) or has_stroked_text(source)) and is_drawing(page, labels := read_labels(source, layer)):
        if not has_loose_labels(page, labels):
            return OUTLINES
        as_drawing(page, labels)
    elif not page.words and has_stroked_text(source):
        return OUTLINES
    return None


def _damage(source: pymupdf.Page, layer: TextLayer) -> str:
    """MuPDF shows what it can of a broken page, and only warns of the rest."""
    if source.parent.xref_get_key(source.xref, "Type")[1] != "/Page" and not layer.page.words:
        return "it is missing"
    warnings = pymupdf.TOOLS.mupdf_warnings()
    found = re.search(r".*(?:zlib error|premature end).*", warnings)
    found = found or (None if layer.page.words else re.search(r".*(?:cannot load object|not a stream).*", warnings))
    return found[0] if found else ""


def _scan(source: pymupdf.Page, area: pymupdf.Rect, dpi: int) -> Scan:
    unit = 1.0
    if area == source.rect and max(area.width, area.height) > MAX_PAPER and (images := source.get_image_info()):
        # Some scanners make a page as many points wide as its picture has pixels.
        widest = max(images, key=lambda image: image["width"])
        density = widest["width"] / max(math.hypot(*widest["transform"][:2]), 1)
        if MIN_DENSITY < density * 72 < MIN_SCAN_DPI and widest["width"] / density > min(area.width, area.height) / 2:
            unit = assumed_dpi(density * max(area.width, area.height)) / 72 / density
    is_large = max(area.width, area.height) / unit >= MIN_LARGE_PAPER and area == source.rect
    scale = min(dpi / 72 / unit, ((MAX_SHEET_PIXELS if is_large else MAX_OCR_PIXELS) / abs(area)) ** 0.5)
    colours = pymupdf.csGRAY if is_large else pymupdf.csRGB
    picture = source.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, colorspace=colours)
    if is_large:
        pymupdf.TOOLS.store_shrink(100)  # MuPDF would keep the decoded scan
    return Scan(source.number + 1, picture.samples, picture.width, picture.height, scale * unit, unit)


def _figure_scan(source: pymupdf.Page, area: pymupdf.Rect) -> Scan:
    scan = _scan(source, area & source.rect, DRAWN_DPI)
    pictures = [image for image in source.get_image_info() if abs(area & image["bbox"]) > abs(area) / 3]
    density = max(
        (image["width"] / max(math.hypot(*image["transform"][:2]), 1) for image in pictures), default=scan.scale
    )
    return scan._replace(is_figure=True, detail=min(1.0, density / scan.scale))


def _apply_bookmarks(document: pymupdf.Document, blocks: list[Block]) -> None:
    levels = {}
    with suppress(RuntimeError, ValueError):
        levels = {(page, _bare(title)): level for level, title, page in document.get_toc()}
    for block in blocks:
        if block.kind in (Kind.PARAGRAPH, Kind.HEADING) and (
            level := levels.pop((block.place.page, _bare(block.text)), None)
        ):
            block.kind, block.level = Kind.HEADING, level


def _bare(title: str) -> str:
    return re.sub(r"^[\d.]+(?=\D)", "", "".join(title.split())).casefold()
