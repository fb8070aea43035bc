"""Generated inputs of each format, in two sizes. Another seed gives other content."""

import io
import random
import sys
from pathlib import Path

import openpyxl
import pymupdf
from large_export import write_export
from search import sentence
from word import write_report

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from drawn_sheets import A0, A3, plan


def paragraphs(count, draw):
    return ["".join(sentence(draw) for _ in range(8)) for _ in range(count)]


def text(path, sections, draw):
    path.write_text(
        "\n".join(f"{n // 9 + 1}.{n % 9 + 1} 矿体特征\n" + "\n".join(paragraphs(4, draw)) for n in range(sections)),
        "gb18030",
    )


def html(path, sections, draw):
    menu = "".join(f'<li><a href="/{n}">栏目{n}</a></li>' for n in range(80))
    body = "".join(
        f"<h2>第{n + 1}节</h2>" + "".join(f"<p>{p}</p>" for p in paragraphs(4, draw)) for n in range(sections)
    )
    path.write_text(
        f'<meta charset="utf-8"><title>勘查报告</title><nav><ul>{menu}</ul></nav><article>{body}</article>', "utf-8"
    )


def xlsx(path, rows, draw):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("化验")
    sheet.append(["孔号", "自/m", "至/m", "Cu/%", "Pb/%", "Au/(g/t)"])
    for row in range(rows):
        sheet.append([f"ZK{row // 100}", row % 100, row % 100 + 1, *(round(draw.uniform(0, 3), 2) for _ in range(3))])
    book.save(path)


def _report(pages, draw):
    tables = (
        "<table style='border-collapse:collapse'><tr>" + "</tr><tr>".join(
            "".join(f"<td style='border:1px solid;padding:2px 20px'>{cell}</td>" for cell in row)
            for row in (["孔号", "厚度/m", "Cu/%"], *([f"ZK{n}", *(f"{draw.uniform(0, 9):.2f}" for _ in range(2))] for n in range(8)))
        ) + "</tr></table>" if page % 3 == 0 else ""
        for page in range(pages)
    )  # fmt: skip
    writer = pymupdf.DocumentWriter(saved := io.BytesIO())
    for page, table in enumerate(tables):
        prose = "".join(f"<p style='text-indent:2em'>{p}</p>" for p in paragraphs(4, draw))
        story = pymupdf.Story(f"<h2>{page + 1} 矿体特征</h2>{prose}{table}", em=10.5)
        device = writer.begin_page(pymupdf.paper_rect("a4"))
        story.place((70, 70, 525, 770))
        story.draw(device)
        writer.end_page()
    writer.close()
    document = pymupdf.open(stream=saved.getvalue())
    document.subset_fonts()
    return document


def pdf(path, pages, draw):
    _report(pages, draw).ez_save(path)


def scan(path, pages, draw):
    scanned = pymupdf.open()
    for page in _report(pages, draw):
        picture = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY).tobytes("jpeg")
        scanned.new_page().insert_image(page.rect, stream=picture)
    scanned.ez_save(path)


# Each one's suffix, its writer, and its small and large size.
INPUTS = {
    "text": ("txt", text, 10, 2000),
    "export": ("txt", lambda path, rows, _: write_export(path, rows), 500, 100_000),
    "xlsx": ("xlsx", xlsx, 200, 50_000),
    "docx": ("docx", lambda path, pages, _: write_report(path, pages), 5, 500),
    "html": ("html", html, 3, 500),
    "pdf": ("pdf", pdf, 5, 100),
    "scan": ("pdf", scan, 1, 8),
    "drawing": ("jpg", lambda path, size, draw: path.write_bytes(plan(size, draw.randrange(999)).scan()), A3, A0),
}


def write(kind, is_large, folder, seed):
    suffix, writer, *sizes = INPUTS[kind]
    writer(path := Path(folder, f"{kind}.{suffix}"), sizes[is_large], random.Random(seed))
    return path
