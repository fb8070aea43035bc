"""Making PDFs and scans for tests."""

import io

import pymupdf
from PIL import Image

PROSE = "The lode strikes north and dips steeply east, and it was traced by trenching along the whole ridge"


class Paper:
    def __init__(self, pages=1, size=(595, 842)):
        self.pdf = pymupdf.open()
        for _ in range(pages):
            self.pdf.new_page(width=size[0], height=size[1])

    def write(self, x, y, text, page=0, size=10, font=None, **options):
        font = font or ("helv" if text.isascii() else "china-s")
        self.pdf[page].insert_text((x, y), text, fontsize=size, fontname=font, **options)
        return x + pymupdf.get_text_length(text, font, size)

    def rule(self, x0, y0, x1, y1, page=0):
        self.pdf[page].draw_line((x0, y0), (x1, y1), width=0.6)

    def table(self, rows, xs, top=120, page=0, step=18, ruled=False, **options):
        for index, row in enumerate(rows):
            for x, cell in zip(xs, row, strict=False):
                self.write(x + 4, top + step * index + 13, cell, page, **options)
        bottom = top + step * len(rows)
        for y in range(top, bottom + 1, step) if ruled else (top, top + step, bottom):
            self.rule(xs[0], y, xs[-1], y, page)
        for x in xs if ruled else ():
            self.rule(x, top, x, bottom, page)

    def prose(self, top=100, lines=3, page=0):
        for line in range(lines):
            self.write(72, top + 13 * line, PROSE + "." * (line == lines - 1), page)

    def bytes(self):
        return self.pdf.tobytes()

    def image(self, dpi=200):
        picture = self.pdf[0].get_pixmap(dpi=dpi)
        return Image.frombytes("RGB", (picture.width, picture.height), picture.samples)


def png(image, dpi=200):
    image.save(saved := io.BytesIO(), "PNG", dpi=(dpi, dpi))
    return saved.getvalue()
