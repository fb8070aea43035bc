"""Scanned PDFs to text, beside stock RapidOCR at 200 dpi. Both load their models within the time.

python benchmarks/ocr_speed.py FILE.pdf ...
"""

import shutil
import sys
import tempfile

from common import measure


def ours(folder):
    from georag_li import GeoReader

    return lambda: sum(len("".join(d.text.split())) for d in GeoReader(ocr="force", cache=False).load_data(folder))


def stock(paths):
    import pymupdf
    from rapidocr import RapidOCR

    def work():
        engine = RapidOCR(params={"Global.log_level": "critical"})
        pages = (page.get_pixmap(dpi=200).tobytes("ppm") for path in paths for page in pymupdf.open(path))
        return sum(len("".join(text.split())) for page in pages for text in engine(page).txts or ())

    return work


def main():
    with tempfile.TemporaryDirectory() as folder:
        for path in sys.argv[1:]:
            shutil.copy(path, folder)
        results = {"ours": measure(ours, folder), "stock": measure(stock, sys.argv[1:])}
    for name, (seconds, megabytes, characters) in results.items():
        print(
            f"{name:6}{seconds:8.1f} s {seconds / results['ours'][0]:5.1f}× {megabytes:6.0f} MB {characters:9,} characters"
        )


if __name__ == "__main__":
    main()
