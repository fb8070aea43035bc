"""Measurements in a text that may hold both prose and Markdown tables."""

import re
from collections.abc import Iterator
from dataclasses import replace

from georag_li.geology.cells import has_decimal_comma
from georag_li.geology.columns import understand_columns
from georag_li.geology.prose import read_prose
from georag_li.geology.quantities import Measurement

_TABLE = re.compile(r"^(?P<header>\|.*\|)[ \t]*\n\|[-:| ]+\|[ \t]*(?P<rows>(?:\n\|.*)*)", re.MULTILINE)
_CELL = re.compile(r"(?<!\\)\|[ \t]*((?:\\\||[^|\n])*?)[ \t]*(?=\|)")
_ROW = re.compile(r"\|.*")
# Each keeps its place, so that offsets still count into the caller's text.
_NARROW = {code: code - 0xFEE0 for code in (*range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B))}
_NARROW |= {ord("．"): ord("."), ord("／"): ord("/"), 0xA0: 0x20, 0x2009: 0x20, 0x202F: 0x20}
REVERSED_INTERVAL = "an interval that ends above its start"


def extract_measurements(text: str) -> list[Measurement]:
    """Grades, thicknesses, depths, attitudes, coordinates, tonnages and years, in the order of the text."""
    narrow = text.translate(_NARROW)
    found: list[Measurement] = []
    position = 0
    for table in _TABLE.finditer(narrow):
        found += read_prose(narrow[position : table.start()], position)
        found += _read_table(table)
        position = table.end()
    found += read_prose(narrow[position:], position)
    return found if narrow == text else [replace(m, raw=text[m.start : m.end]) for m in found]


def _read_table(table: re.Match[str]) -> Iterator[Measurement]:
    columns = understand_columns(_CELL.findall(table["header"]))
    decimal_comma = any(map(has_decimal_comma, _CELL.findall(table["rows"])))
    for row in _ROW.finditer(table.string, *table.span("rows")):
        top = None
        for column, cell in zip(columns, _CELL.finditer(table.string, *row.span()), strict=False):
            if measurement := column.read(cell[1], cell.start(1), decimal_comma):
                if column.role == "from":
                    top = measurement.low
                elif column.role == "to" and top is not None and measurement.low < top:
                    measurement = replace(measurement, doubt=REVERSED_INTERVAL)
                yield measurement
            elif column.role is None:
                yield from read_prose(cell[1], cell.start(1))
            elif column.unit and re.fullmatch(r"[\d.]+\s?[-~～–—]\s?[\d.]+", cell[1]):
                ends = [column.read(end.strip(), cell.start(1)) for end in re.split("[-~～–—]", cell[1])]
                if ends[0] and ends[1]:
                    low, high = sorted((ends[0].low, ends[1].low))
                    doubt = ends[0].doubt or ends[1].doubt
                    yield replace(ends[0], low=low, high=high, raw=cell[1], end=cell.end(1), doubt=doubt)
