"""The maps and sections that stand as figures in a report."""

from collections.abc import Callable

import pymupdf

from georag_li.document import Block, Box, ParsedFile
from georag_li.readers.drawings.captions import captioned_drawings
from georag_li.readers.drawings.sheet import drawing_blocks
from georag_li.readers.layout.geometry import Page, inside
from georag_li.readers.ocr.scans import Scan, read_scans
from georag_li.readers.options import Ocr, ReadOptions
from georag_li.readers.pdf.labels import read_labels
from georag_li.readers.pdf.text_layer import TextLayer

MIN_OWN_LABELS = 8  # in the text layer; a picture with fewer has its labels in its pixels


def read_figures(
    document: pymupdf.Document,
    pages: dict[int, Page],
    parsed: ParsedFile,
    options: ReadOptions,
    picture_of: Callable[[pymupdf.Page, pymupdf.Rect], Scan],
) -> None:
    read: dict[int, list[Block]] = {}
    pictured: list[tuple[Block, str, Box]] = []
    for figure, caption in captioned_drawings(parsed.blocks):
        page, box = pages[figure.pages[0]], _box(figure, caption)
        if page.turn:
            continue
        if not page.is_scan and len(figure.labels) >= MIN_OWN_LABELS:
            source = document[page.number - 1]
            if labels := [label for label in read_labels(source, TextLayer(source)) if inside(label, box)]:
                read[id(figure)] = drawing_blocks(page, labels, caption.text, box)
        elif options.ocr != Ocr.OFF:
            pictured.append((figure, caption.text, box))
    scans = (picture_of(document[figure.pages[0] - 1], pymupdf.Rect(box)) for figure, _, box in pictured)
    for (figure, text, box), sheet in zip(pictured, read_scans(scans, parsed, options), strict=True):
        if sheet.labels:
            sheet.corner = box[:2]
            read[id(figure)] = drawing_blocks(sheet, sheet.labels, text, (0, 0, sheet.width, sheet.height))
    parsed.blocks = [new for block in parsed.blocks for new in read.get(id(block), [block])]


def _box(figure: Block, caption: Block) -> Box:
    """With its labels. What is drawn may run on over the caption, to a band at the foot of the page."""
    lefts, tops, rights, bottoms = zip(
        figure.place.box or (0, 0, 1, 1), *(box for _, box in figure.labels), strict=True
    )
    top, bottom = min(tops), max(bottoms)
    if (own := caption.place.box) and top < own[1] and own[3] < bottom:
        top, bottom = (top, own[1]) if own[1] - top > bottom - own[3] else (own[3], bottom)
    return min(lefts), top, max(rights), bottom
