"""Picture files: each frame is a scanned page."""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageSequence

from georag_li.document import ParsedFile, Problem, Status
from georag_li.errors import UnreadableError
from georag_li.readers.layout.pages import read_pages
from georag_li.readers.ocr.scans import Scan, read_scans
from georag_li.readers.options import Ocr, ReadOptions

ASSUMED_DPI = 200  # cameras and screens state a resolution that means nothing
MIN_STATED_DPI = 100


def read_image(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    if options.ocr == Ocr.OFF:
        parsed.notices.append(Problem("a picture needs OCR, which is off", Status.OCR_REQUIRED))
        return
    try:
        parsed.blocks = read_pages(read_scans(_frames(data), parsed, options))
    except (OSError, Image.DecompressionBombError) as error:
        raise UnreadableError(f"damaged or oversized picture: {error}") from error


def _frames(data: bytes) -> Iterator[Scan]:
    with Image.open(io.BytesIO(data)) as image:
        for number, frame in enumerate(ImageSequence.Iterator(image) if image.format == "TIFF" else [image], 1):
            across, down = (float(dpi) for dpi in frame.info.get("dpi", (0, 0)))
            upright = ImageOps.exif_transpose(frame).convert("RGBA")
            page = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
            if across > down > 0:  # a fax's pixels are not square
                page = page.resize((page.width, round(page.height * across / down)))
            yield Scan(
                number,
                page.tobytes(),
                page.width,
                page.height,
                (across if across >= MIN_STATED_DPI else ASSUMED_DPI) / 72,
            )
