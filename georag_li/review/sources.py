"""The place in its source that an item was read from: a picture with its box, or lines of text."""

import hashlib
import io
from base64 import b64encode
from itertools import islice
from typing import Any

from georag_li.document import Box, ParsedFile
from georag_li.document.table import CELL_END
from georag_li.errors import GeoragError
from georag_li.readers.drawings.signs import MIN_LARGE_PAPER
from georag_li.readers.sources import find_sources
from georag_li.readers.text.decoding import decode
from georag_li.review.queue import Item
from georag_li.store.corrections import units

CONTEXT_POINTS = 50
CONTEXT_LINES = 4
PICTURE_WIDTH = 1400  # pixels
MIN_SCALE = 1.5  # pixels to a point, at which a large sheet's labels can be read
MAX_LINE = 1500  # characters
_PICTURES = ("png", "jpeg", "tiff", "bmp", "gif", "webp")
_PACKED = ("docx", "doc", "rtf", "xlsx", "xls", "pptx", "epub", "eml", "mhtml", "html")


def show_source(item: Item, parsed: ParsedFile) -> dict[str, Any]:
    source = next((s for s in find_sources(item.root) if s.name == item.source), None)
    data = source.read() if source else b""
    if hashlib.sha256(data).hexdigest() != item.sha256:
        raise GeoragError("the file has changed or gone since it was indexed")
    if item.page and parsed.file_type in ("pdf", *_PICTURES):
        turn = next((round(record.rotation / 90) * 90 for record in parsed.ocr if record.page == item.page), 0)
        return {"picture": b64encode(_picture(data, parsed.file_type, item.page, item.box, turn)).decode()}
    if item.line and parsed.file_type not in _PACKED:
        first = max(1, item.line - CONTEXT_LINES)
        lines = list(enumerate(islice(decode(data)[0].split("\n"), first - 1, item.line + CONTEXT_LINES), first))
        if all(len(line) <= MAX_LINE for _, line in lines):
            return {"lines": [(number, line, number == item.line) for number, line in lines]}
    # The format has no lines or pages to show, so what was read around it stands in.
    own = list(units(parsed))
    index = next((index for index, unit in enumerate(own) if unit.anchor == item.anchor), 0)
    around = own[max(0, index - CONTEXT_LINES) : index + CONTEXT_LINES + 1]
    return {
        "as_read": True,
        "lines": [
            (u.place.line or u.place.paragraph, u.text.replace(CELL_END, " | ")[:MAX_LINE], u.anchor == item.anchor)
            for u in around
        ],
    }


def _picture(data: bytes, file_type: str, number: int, box: Box | None, turn: int) -> bytes:
    from PIL import Image, ImageDraw

    if file_type == "pdf":
        from georag_li.readers.pdf.reader import open_pdf

        with open_pdf(data, ()) as document:
            scale = max(PICTURE_WIDTH / document[number - 1].rect.width, MIN_SCALE)
            pixels = document[number - 1].get_pixmap(matrix=(scale, 0, 0, scale, 0, 0))
            image = Image.frombytes("RGB", (pixels.width, pixels.height), pixels.samples)
    else:
        from georag_li.readers.ocr.images import frames

        scan = next(islice(frames(data), number - 1, None))
        image, scale = Image.frombytes(scan.mode, (scan.width, scan.height), scan.pixels), scan.scale
    if box:
        x0, y0, x1, y1 = (scale * edge for edge in box)
        margin = CONTEXT_POINTS * min(image.width / 595, 2 * scale)
        is_narrowed = turn % 180 or image.width / scale >= MIN_LARGE_PAPER
        left, right = (max(0, x0 - margin), min(image.width, x1 + margin)) if is_narrowed else (0, image.width)
        image = image.crop((left, top := max(0, y0 - margin), right, min(image.height, y1 + margin))).convert("RGB")
        ImageDraw.Draw(image).rectangle(
            (x0 - left - 5, y0 - top - 5, x1 - left + 5, y1 - top + 5), outline="#e8590c", width=3
        )
    image.rotate(-turn, expand=True).save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()
