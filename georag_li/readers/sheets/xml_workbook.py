"""Excel 2003's XML workbooks, which report generators still write and name .xls."""

import html
import re
from collections.abc import Iterator

from lxml import etree

from georag_li.document import Block
from georag_li.errors import UnreadableError
from georag_li.readers.sheets.number_formats import show_number
from georag_li.readers.sheets.sheet import sheet_blocks
from georag_li.readers.spans import Cell, fill_spans

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # Excel's own
_ESCAPED_TWICE = re.compile(r"&#\d+;?")  # as some generators write line breaks and digits
_NAMED_FORMATS = {
    "Fixed": "0.00",
    "Percent": "0.00%",
    "Standard": "#,##0.00",
    "Scientific": "0.00E+00",
    "General Number": "General",
}


def read_xml_workbook(text: str) -> list[Block]:
    try:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, encoding="utf-8")
        workbook = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError(f"damaged XML workbook: {error}") from error
    formats = {
        style.get(f"{_SS}ID", ""): number.get(f"{_SS}Format", "")
        for style in workbook.iter(f"{_SS}Style")
        for number in style.iter(f"{_SS}NumberFormat")
    }
    return [
        block
        for sheet in workbook.iter(f"{_SS}Worksheet")
        for block in sheet_blocks(sheet.get(f"{_SS}Name", ""), fill_spans(_rows(sheet, formats)))
    ]


def _rows(sheet: etree._Element, formats: dict[str, str]) -> Iterator[list[Cell]]:
    count = 0
    for row in sheet.iter(f"{_SS}Row"):
        for _ in range(min(int(row.get(f"{_SS}Index", 0)), MAX_ROWS) - 1 - count):
            count += 1
            yield []
        count += 1
        yield [_cell(cell, formats) for cell in row.iter(f"{_SS}Cell")]


def _cell(cell: etree._Element, formats: dict[str, str]) -> Cell:
    data = cell.find(f"{_SS}Data")
    text = "" if data is None else "".join(map(str, data.itertext()))
    text = _ESCAPED_TWICE.sub(lambda match: html.unescape(match[0]), text).strip()
    if data is not None and data.get(f"{_SS}Type") == "Number":
        code = formats.get(cell.get(f"{_SS}StyleID", ""), "")
        text = show_number(float(text), _NAMED_FORMATS.get(code, code)) if code and text else text
    across, down = (int(cell.get(f"{_SS}Merge{way}", 0)) + 1 for way in ("Across", "Down"))
    index = cell.get(f"{_SS}Index")
    return Cell(text, across, down, min(int(index), MAX_COLUMNS) - 1 if index else None)
