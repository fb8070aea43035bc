"""Picture files, whose every frame is a scanned page; and pictures within other files."""

import io
from collections.abc import Iterator

from PIL import Image, ImageOps, ImageSequence

from georag_li.document import Block, ParsedFile, Problem, Status
from georag_li.errors import UnreadableError
from georag_li.readers.drawings.sheet import drawing_blocks
from georag_li.readers.drawings.signs import MIN_LARGE_PAPER
from georag_li.readers.layout.model import survey_scan
from georag_li.readers.layout.pages import read_pages
from georag_li.readers.ocr.printed import MIN_HEIGHT, MIN_WIDTH, looks_printed
from georag_li.readers.ocr.scans import MAX_OCR_PIXELS, MAX_SHEET_PIXELS, Scan, assumed_dpi, read_scans
from georag_li.readers.options import Ocr, ReadOptions

MIN_STATED_DPI = 100  # cameras and screens state a resolution that means nothing
MAX_DPI = 300  # finer scans are read no better
Image.MAX_IMAGE_PIXELS = (
    max(Image.MAX_IMAGE_PIXELS or 0, 150_000_000) if Image.MAX_IMAGE_PIXELS else None
)  # A0 at 300 dpi; twice is refused


def read_image(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    if options.ocr == Ocr.OFF:
        parsed.notices.append(Problem("a picture needs OCR, which is off", Status.OCR_REQUIRED))
        return
    try:
        parsed.blocks = read_pages(read_scans(frames(data), parsed, options), survey_scan)
    except (OSError, Image.DecompressionBombError) as error:
        raise UnreadableError(f"damaged or oversized picture: {error}") from error


def read_figure(data: bytes, width: float, caption: str, options: ReadOptions) -> list[Block]:
    """A drawing that is shown so many points wide. A whole sheet may have been shrunk to that width."""
    try:
        scan = next(frames(data))
    except (OSError, ValueError, Image.DecompressionBombError):
        return []  # such as WMF
    scale = min(scan.width / width, MAX_DPI / 72) if width else scan.scale
    (page,) = read_scans([scan._replace(scale=scale, unit=scale / scan.scale, is_figure=True)], ParsedFile(""), options)
    return drawing_blocks(page, page.labels, caption) if page.labels else []


def shows_print(data: bytes, width: float, height: float) -> bool:
    """Whether a picture that is shown at this size, in points, holds a table or text."""
    if width < MIN_WIDTH or height < MIN_HEIGHT or width * height > MAX_OCR_PIXELS:
        return False
    try:
        with Image.open(io.BytesIO(data)) as image:
            image.draft("RGB", (round(width), round(height)))
            small = _on_white(image.resize((round(width), round(height)), Image.Resampling.BOX))
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return looks_printed(small.tobytes(), small.width, small.height)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = image.point(lambda level: level / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")


def frames(data: bytes) -> Iterator[Scan]:
    with Image.open(io.BytesIO(data)) as image:
        for number, frame in enumerate(ImageSequence.Iterator(image) if image.format == "TIFF" else [image], 1):
            across, down = (float(dpi) for dpi in frame.info.get("dpi", (0, 0)))
            dpi = across if across >= MIN_STATED_DPI else assumed_dpi(max(frame.size))
            is_large = max(frame.size) / dpi * 72 >= MIN_LARGE_PAPER
            page = _grey_sheet(frame) if is_large else _on_white(ImageOps.exif_transpose(frame))
            height = page.height * (across / down if across > down > 0 else 1)  # a fax's pixels are not square
            most = MAX_SHEET_PIXELS if is_large else MAX_OCR_PIXELS
            shrink = min(1.0, MAX_DPI / dpi, (most / page.width / height) ** 0.5)
            if (size := (max(1, round(page.width * shrink)), max(1, round(height * shrink)))) != page.size:
                page = page.resize(size)
            yield Scan(number, page.tobytes(), page.width, page.height, dpi * shrink / 72)


def _grey_sheet(frame: Image.Image) -> Image.Image:
    """Without a copy in colour, which for A0 is half a gigabyte."""
    frame.draft("L", None)
    ImageOps.exif_transpose(frame, in_place=True)
    is_plain = not frame.has_transparency_data and not frame.mode.startswith("I;16")
    return (frame if is_plain else _on_white(frame)).convert("L")
