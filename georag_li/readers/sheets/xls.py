"""Excel 97–2003 workbooks."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from georag_li.document import ParsedFile
from georag_li.document.scripts import lowered, raised
from georag_li.errors import NeedsPasswordError, UnreadableError
from georag_li.readers.sheets.number_formats import BUILT_IN, show_number
from georag_li.readers.sheets.sheet import Merge, fill_merges, sheet_blocks

_ESCAPEMENTS = {1: raised, 2: lowered}


def read_xls(data: bytes, parsed: ParsedFile) -> None:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, logfile=io.StringIO(), ignore_workbook_corruption=True
        )
    except xlrd.XLRDError as error:
        raise (
            NeedsPasswordError(()) if "encrypted" in str(error) else UnreadableError(f"damaged workbook: {error}")
        ) from error
    for sheet in book.sheets():
        merges = [Merge(*merge) for merge in sheet.merged_cells]
        parsed.blocks += sheet_blocks(sheet.name, fill_merges(_rows(book, sheet), merges))


def _rows(book: Any, sheet: Any) -> Iterator[list[str]]:
    codes = {key: entry.format_str or "" for key, entry in book.format_map.items()} | BUILT_IN
    for row in range(sheet.nrows):
        cells = []
        for column, (kind, value) in enumerate(zip(sheet.row_types(row), sheet.row_values(row), strict=True)):
            if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                code = codes.get(book.xf_list[sheet.cell_xf_index(row, column)].format_key, "")
                cells.append(show_number(value, code, bool(book.datemode)))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                cells.append("TRUE" if value else "FALSE")
            elif kind == xlrd.XL_CELL_ERROR:
                cells.append(xlrd.error_text_from_code.get(value, "#ERROR"))
            else:
                cells.append(_rich_text(book, value, sheet.rich_text_runlist_map.get((row, column), [])))
        yield cells


def _rich_text(book: Any, text: str, runs: list[tuple[int, int]]) -> str:
    for (start, font), (end, _) in zip(runs, [*runs[1:], (len(text), 0)], strict=False):
        if font < len(book.font_list) and (shift := _ESCAPEMENTS.get(book.font_list[font].escapement)):
            text = text[:start] + shift(text[start:end]) + text[end:]
    return text.strip()
