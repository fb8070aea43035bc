"""The maps and sections that stand as figures in a report."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pymupdf

from georag_li.cleaning.kinds import FIGURE_CAPTION
from georag_li.document import Block, Box, Kind, ParsedFile
from georag_li.readers.drawings.sheet import drawing_blocks
from georag_li.readers.drawings.signs import KIND
from georag_li.readers.layout.geometry import Page, grown, inside
from georag_li.readers.ocr.scans import Scan, read_scans
from georag_li.readers.options import Ocr, ReadOptions
from georag_li.readers.pdf.labels import read_labels
from georag_li.readers.pdf.text_layer import TextLayer

MIN_OWN_LABELS = 8  # in the text layer; a picture with fewer has its labels in its pixels
TICK_MARGIN = 14.0  # points around a figure


def read_figures(
    document: pymupdf.Document,
    pages: dict[int, Page],
    parsed: ParsedFile,
    options: ReadOptions,
    picture_of: Callable[[pymupdf.Page, pymupdf.Rect], Scan],
) -> None:
    """Only a figure whose caption calls it a map, plan, section or log is read. Charts and photographs are not."""
    read: dict[int, list[Block]] = {}
    pictured: list[tuple[Block, str, Box]] = []
    for figure, caption, box in captioned_drawings(parsed.blocks):
        page = pages[figure.pages[0]]
        labels = []
        if not page.is_scan and not page.turn and len(figure.labels) >= MIN_OWN_LABELS:
            source = document[page.number - 1]
            area = grown(box, TICK_MARGIN)
            labels = [label for label in read_labels(source, TextLayer(source)) if inside(label, area)]
            labels = [
                label for label in labels if inside(label, box) or any(inside(label, b) for _, b in figure.labels)
            ]
        if labels:
            read[id(figure)] = drawing_blocks(page, labels, caption, box)
        elif options.ocr != Ocr.OFF and not page.turn:
            boxes = [box, *(own for _, own in figure.labels)]
            x0, y0, x1, y1 = zip(*boxes, strict=True)
            pictured.append((figure, caption, (min(x0), min(y0), max(x1), max(y1))))
    scans = (picture_of(document[f.pages[0] - 1], pymupdf.Rect(box)) for f, _, box in pictured)
    for (figure, caption, box), sheet in zip(pictured, read_scans(scans, parsed, options), strict=True):
        if sheet.labels:
            sheet = replace(sheet, corner=box[:2])
            read[id(figure)] = drawing_blocks(sheet, sheet.labels, caption, (0, 0, sheet.width, sheet.height))
    parsed.blocks = [new for block in parsed.blocks for new in read.get(id(block), [block])]


def captioned_drawings(blocks: list[Block]) -> Iterator[tuple[Block, str, Box]]:
    """A caption is below its figure or, where no figure is above it, above."""
    body = [block for block in blocks if block.in_body]
    taken: set[int] = set()
    for index, block in enumerate(body):
        if block.kind in (Kind.TABLE, Kind.FIGURE) or not FIGURE_CAPTION.match(block.text):
            continue
        for other in (*body[max(0, index - 1) : index], *body[index + 1 : index + 2]):
            if other.kind == Kind.FIGURE and other.pages == block.pages[:1] and id(other) not in taken:
                taken.add(id(other))
                if KIND.search(block.text) and other.place.box and not other.is_drawing:
                    yield other, block.text, other.place.box
                break
