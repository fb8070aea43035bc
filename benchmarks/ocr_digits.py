"""How exactly OCR reads: born-digital pages are printed to a poor scan, and their own text is the truth.

python benchmarks/ocr_digits.py PAGES_EACH FILE.pdf ... [--stock]

Blocks are compared line by line of the truth, so reading order does not count. Needs rapidfuzz.
"""

import io
import random
import re
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, ImageFilter
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from georag_li import GeoReader

DPI = 200
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
ALIKE = str.maketrans("‐‑–—−～’‘“”、。∶", "-----~''\"\",.:", "•▪·*")


def degraded(page, draw):
    """Askew, blurred, grey, noisy and saved as a JPEG."""
    picture = page.get_pixmap(dpi=DPI, colorspace="gray")
    image = Image.frombytes("L", (picture.width, picture.height), picture.samples)
    image = image.rotate(draw.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.7))) * 0.8 + 30
    pixels += np.random.default_rng(draw.randrange(1000)).normal(0, 8, pixels.shape)
    Image.fromarray(pixels.clip(0, 255).astype("uint8")).save(saved := io.BytesIO(), "JPEG", quality=60, dpi=(DPI, DPI))
    return saved.getvalue()


def plain(text):
    spaced = re.sub("[⁰¹²³⁴-⁹₀-₉]+", r" \g<0> ", text)  # 10⁶ is not 106
    return unicodedata.normalize("NFKC", spaced).translate(ALIKE)


def units(blocks):
    """Each paragraph or cell, and whether it is flagged."""
    for block in blocks:
        if block.table:
            for index, row in enumerate(block.table):
                yield from ((plain(cell), block.table.doubts.get(index, "")) for cell in dict.fromkeys(row) if cell)
        else:
            yield plain(" ".join([block.text, *(text for text, _ in block.labels)])), " ".join(block.doubts)


def character_errors(truth, found):
    found = "".join(found.split())
    errors = total = 0
    for text in truth:
        text = "".join(text.split())
        for piece in (text[start : start + 40] for start in range(0, len(text), 40)):
            place = fuzz.partial_ratio_alignment(piece, found)
            windows = (found[place.dest_start + a : place.dest_end + b] for a in (0, 1, 2) for b in (-2, -1, 0, 1, 2))
            errors += min(Levenshtein.distance(piece, window) for window in windows)
            total += len(piece)
    return errors, total


def main():
    paths, stock = [a for a in sys.argv[2:] if a != "--stock"], None
    if "--stock" in sys.argv:
        from rapidocr import RapidOCR

        stock = RapidOCR(params={"Global.log_level": "critical"})
    draw, sums = random.Random(7), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            pdf = pymupdf.open(path)
            pages = [page for page in pdf if len(page.get_text()) > 300 and "...." not in page.get_text()]
            pages = [
                p for p in pages if all(abs(pymupdf.Rect(i["bbox"])) < abs(p.rect) / 12 for i in p.get_image_info())
            ]
            for page in draw.sample(pages, min(len(pages), int(sys.argv[1]))):
                with pymupdf.open() as single:
                    single.insert_pdf(pdf, from_page=page.number, to_page=page.number)
                    single.save(original := Path(folder, "page.pdf"))
                (scan := Path(folder, "page.jpg")).write_bytes(degraded(page, draw))
                parsed = GeoReader(ocr="off").load_data(original)[0].parsed
                if parsed.status != "ok":
                    continue
                truth = [text for text, _ in units(parsed.body)]
                printed = set(NUMBER.findall(" ".join(text for text, _ in units(parsed.blocks))))
                readings = {"ours": list(units(GeoReader(cache=False).load_data(scan)[0].blocks))}
                if stock:
                    readings["stock"] = [(plain(text), "") for text in stock(str(scan)).txts or ()]
                wanted = Counter(number for text in truth for number in NUMBER.findall(text))
                for name, found in readings.items():
                    errors, total = character_errors(truth, " ".join(text for text, _ in found))
                    numbers = Counter(number for text, _ in found for number in NUMBER.findall(text))
                    flagged = Counter(
                        n
                        for text, doubt in found
                        for n in NUMBER.findall(text)
                        if doubt and (n in NUMBER.findall(plain(doubt)) or not NUMBER.search(doubt))
                    )
                    wrong = Counter({n: c for n, c in numbers.items() if n not in printed})
                    if name == "ours":
                        print(
                            f"{Path(path).name[:16]} p. {page.number + 1}: {errors}/{total}",
                            list(wanted - numbers),
                            list(wrong),
                            list(wrong & flagged),
                            file=sys.stderr,
                        )
                    figures = {
                        "errors": errors,
                        "characters": total,
                        "numbers": wanted.total(),
                        "exact": (wanted & numbers).total(),
                    }
                    figures |= {"wrong": wrong.total(), "caught": (wrong & flagged).total(), "flagged": flagged.total()}
                    sums.update({(name, key): value for key, value in figures.items()})
    for name in dict.fromkeys(name for name, _ in sums):
        of = {key: value for (owner, key), value in sums.items() if owner == name}
        print(
            f"{name:6}character error {of['errors'] / of['characters']:.2%} of {of['characters']:,}; "
            f"numbers exact {of['exact'] / of['numbers']:.2%} of {of['numbers']:,}; "
            f"{of['caught']} of {of['wrong']} wrong ones flagged; {of['flagged'] / of['numbers']:.1%} of all flagged"
        )


if __name__ == "__main__":
    main()
