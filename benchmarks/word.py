"""A .docx to Markdown, beside markitdown and docling, which must be installed.

python benchmarks/word.py
"""

import io
import random
import tempfile
import time
from pathlib import Path

import docx

WORDS = "矿体 呈似层状 产于 接触带 平均厚度 铜品位 向深部 逐渐变薄 围岩 蚀变 以硅化为主 钻孔 控制 断裂".split()


def write_report(path, pages):
    """A page has a heading and five paragraphs, and every fourth one a table of 15 rows."""
    draw = random.Random(1)
    document = docx.Document()
    for page in range(pages):
        document.add_heading(f"{page // 9 + 1}.{page % 9 + 1} 矿体特征", 2)
        for _ in range(5):
            paragraph = document.add_paragraph()
            for _ in range(4):
                paragraph.add_run("".join(draw.choices(WORDS, k=7)) + f"{draw.uniform(0, 9):.2f}×10")
                paragraph.add_run("-6").font.superscript = True
                paragraph.add_run("。")
        for cell in document.add_table(15, 6)._cells if page % 4 == 0 else ():
            cell.text = f"{draw.uniform(0, 99):.2f}"
    document.save(path)


def converters():
    from docling.backend.msword_backend import MsWordDocumentBackend
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument
    from markitdown import MarkItDown

    from georag_li import GeoReader

    def docling(path):
        stream = io.BytesIO(path.read_bytes())
        source = InputDocument(stream, InputFormat.DOCX, MsWordDocumentBackend, filename=path.name)
        return source._backend.convert().export_to_markdown()

    markitdown = MarkItDown()
    return {
        "ours": lambda path: GeoReader().load_data(path)[0].text,
        "markitdown": lambda path: markitdown.convert(path).markdown,
        "docling": docling,
    }


def main():
    ways = converters()
    with tempfile.TemporaryDirectory() as folder:
        for pages, runs in ((5, 7), (500, 1)):
            write_report(path := Path(folder, f"{pages}.docx"), pages)
            best = {}
            for name, convert in ways.items():
                for _ in range(runs):
                    start = time.perf_counter()
                    characters = len(convert(path))
                    best[name] = min(best.get(name, float("inf")), time.perf_counter() - start)
                print(
                    f"{pages:4} pages {name:11}{best[name]:8.3f} s {best[name] / best['ours']:5.1f}× {characters:9,} characters",
                    flush=True,
                )


if __name__ == "__main__":
    main()
