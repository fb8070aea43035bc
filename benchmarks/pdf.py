"""PDFs to Markdown with default settings, beside pymupdf4llm; or the memory that a long file takes.

python benchmarks/pdf.py [--no-ocr] FILE.pdf ...
python benchmarks/pdf.py --pages 2000 FILE.pdf
"""

import shutil
import sys
import tempfile

import pymupdf
from common import measure


def ours(folder, ocr):
    from georag_li import GeoReader

    return lambda: sum(len(d.text) for d in GeoReader(ocr="auto" if ocr else "off", cache=False).load_data(folder))


def peer(paths, ocr):
    import pymupdf4llm

    return lambda: sum(len(pymupdf4llm.to_markdown(path, use_ocr=ocr)) for path in paths)


def main():
    paths, ocr = [a for a in sys.argv[1:] if a.endswith(".pdf")], "--no-ocr" not in sys.argv
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "--pages":
            with pymupdf.open() as long, pymupdf.open(paths[0]) as short:
                while len(long) < int(sys.argv[2]):
                    long.insert_pdf(short, to_page=min(len(short), int(sys.argv[2]) - len(long)) - 1)
                long.save(f"{folder}/long.pdf", garbage=4)
            results = {"ours": measure(ours, folder, False)}
        else:
            for path in paths:
                shutil.copy(path, folder)
            results = {"ours": measure(ours, folder, ocr), "pymupdf4llm": measure(peer, paths, ocr)}
    for name, (seconds, megabytes, characters) in results.items():
        print(
            f"{name:12}{seconds:8.1f} s {seconds / results['ours'][0]:5.1f}× {megabytes:6.0f} MB {characters:11,} characters"
        )


if __name__ == "__main__":
    main()
