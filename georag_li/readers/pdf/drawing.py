"""A PDF's pages as pictures, with the blocks, reading order and cells that were found on them."""

from collections.abc import Collection, Iterator

import pymupdf

from georag_li.cleaning import clean
from georag_li.document import Kind, ParsedFile
from georag_li.errors import GeoragError
from georag_li.readers.options import ReadOptions
from georag_li.readers.pdf.reader import open_pdf, read_pdf

DPI = 110
_BLUE, _GREEN, _GREY, _ORANGE, _PURPLE, _RED = (
    (0, 0.3, 0.9), (0, 0.6, 0.2), (0.6, 0.6, 0.6), (0.9, 0.5, 0), (0.6, 0, 0.7), (0.9, 0, 0),
)  # fmt: skip
_COLOURS = {Kind.HEADING: _PURPLE, Kind.TABLE: _GREEN, Kind.FIGURE: _ORANGE, Kind.FURNITURE: _GREY}


def draw_pages(data: bytes, options: ReadOptions, numbers: Collection[int] = ()) -> Iterator[tuple[int, bytes]]:
    """Each page's number and PNG. Blocks are numbered as they are read, and doubtful ones are red."""
    parsed = ParsedFile("", file_type="pdf")
    pages = {page.number: page for page in read_pdf(data, parsed, options)}
    clean(parsed)
    with open_pdf(data, options.passwords) as document, pymupdf.open() as sheets:
        if beyond := [number for number in numbers if not 1 <= number <= len(document)]:
            raise GeoragError(f"there is no page {beyond[0]}: the file has {len(document)}")
        for number in sorted(numbers) or range(1, len(document) + 1):
            source = document[number - 1]
            sheet = sheets.new_page(width=source.rect.width, height=source.rect.height)
            sheet.insert_image(sheet.rect, pixmap=source.get_pixmap(dpi=DPI))
            for cell in pages[number].cells if number in pages else ():
                sheet.draw_rect(pages[number].shown_box(cell), color=_GREEN, width=0.4)
            for order, block in enumerate(parsed.blocks, 1):
                for box in (span.box for span in block.spans if span.page == number and span.box):
                    is_doubtful = block.doubts or (block.table and block.table.doubts)
                    colour = _RED if is_doubtful else _COLOURS.get(block.kind, _BLUE)
                    sheet.draw_rect(box, color=colour, width=0.8)
                    label = f"{order} {block.kind}{block.level or ''}"
                    sheet.insert_text((box[0], box[1] - 1), label, color=colour, fontsize=6)
            yield number, sheet.get_pixmap(dpi=DPI).tobytes("png")
            sheets.delete_page(0)
