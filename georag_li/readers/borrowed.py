"""Formats that llama-index-readers-file reads for us, turned into the same blocks."""

import io
import re
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from georag_li.document import Block, Kind, Locator, ParsedFile, Table
from georag_li.document.scripts import lowered, raised
from georag_li.readers.spans import Cell, fill_spans
from georag_li.readers.text.markdown import read_markdown
from georag_li.readers.text.plain import read_plain


def read_epub(data: bytes, parsed: ParsedFile) -> None:
    from llama_index.readers.file import EpubReader

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.epub")
        path.write_bytes(_with_shifted_digits(data))
        for document in EpubReader().load_data(path):
            parsed.blocks += read_markdown(document.text)
    for number, block in enumerate(parsed.blocks, 1):
        block.spans = [Locator(paragraph=number)]


def _with_shifted_digits(epub: bytes) -> bytes:
    """The library would read 10<sup>4</sup> as 104."""

    def shift(match: re.Match[bytes]) -> bytes:
        return (raised if match[1] == b"sup" else lowered)(match[2].decode("utf-8", "replace")).encode()

    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(epub)) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            is_page = name.lower().endswith(("html", "htm"))
            target.writestr(name, re.sub(rb"<(su[pb])\b[^>]*>([^<]*)</\1>", shift, content) if is_page else content)
    return copy.getvalue()


def read_pptx(data: bytes, parsed: ParsedFile) -> None:
    from llama_index.readers.file import PptxReader
    from pptx import Presentation

    deck = Presentation(io.BytesIO(data))
    tables = [_take_tables(slide) for slide in deck.slides]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "deck.pptx")
        deck.save(str(path))
        slides = PptxReader(num_workers=1, raise_on_error=True).load_data(path)
    for slide in slides:
        page, title = slide.metadata["page_label"], slide.metadata["title"]
        blocks = [Block(Kind.HEADING, title, level=1)] if title else []
        for section in slide.metadata["text_sections"]:
            if section["content"].strip() != title:
                blocks += read_plain(section["content"])
        blocks += [Block(Kind.TABLE, table=table) for table in tables[page - 1]]
        for plot in (plot for chart in slide.metadata["charts"] for plot in chart["series_info"]):
            rows = [["", *map(str, plot["categories"])]]
            rows += [[str(series["name"]), *map(str, series["values"])] for series in plot["series"]]
            blocks.append(Block(Kind.TABLE, table=Table(rows, header_rows=1)))
        if notes := slide.metadata["notes"]:
            blocks.append(Block(Kind.FOOTNOTE, notes))
        for block in blocks:
            block.spans = [Locator(page=page)]
        parsed.blocks += blocks


def _take_tables(slide: Any) -> list[Table]:
    """Prepare a slide for the library, which flattens raised digits and blanks merged cells."""
    for run in slide.element.iter("{*}r"):
        baseline = next((float(item.get("baseline", "0").rstrip("%")) for item in run.iterfind("{*}rPr")), 0)
        for text in run.iterfind("{*}t") if baseline else ():
            text.text = (raised if baseline > 0 else lowered)(text.text or "")
    return [
        Table(
            fill_spans(
                [
                    Cell(
                        " ".join(paragraph.text for paragraph in cell.iter("{*}p")).strip(),
                        cell.gridSpan,
                        cell.rowSpan,
                        column,
                    )
                    for column, cell in enumerate(row.tc_lst)
                    if not cell.is_spanned
                ]
                for row in table.tr_lst
            )
        )
        for table in slide.element.iter("{*}tbl")
    ]
