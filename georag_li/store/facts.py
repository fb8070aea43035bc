"""The numbers in chunks, row by row and sentence by sentence, as arrays that filters compare."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import Any

import numpy as np

from georag_li.geology.cells import has_decimal_comma, is_missing, read_number
from georag_li.geology.columns import Column, understand_columns
from georag_li.geology.measurements import extract_measurements
from georag_li.geology.projections import stated_grid
from georag_li.geology.search_text import fold
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.passages import cells_of, column_names, split_passage

Facts = np.ndarray[Any, Any]
# A row's id is its chunk's number, shifted, plus its place among the chunk's rows or sentences.
ROW_BITS = 16
# `low` and `high` are as printed, and `factor` turns them into the base unit.
FACT = np.dtype([("row", "<i8"), ("low", "<f8"), ("high", "<f8"), ("factor", "<f8"), ("sign", "i1")])
NO_UNIT, CONVERTED = 0.0, -1.0  # as a factor; a sentence's values are already in the base unit
SIGNS = ("=", "<", "<=", ">", ">=")
COLUMN, HOLE = "column:", "hole"
QUANTITIES = ("grade", "thickness", "depth", "elevation", "dip", "azimuth", "tonnage", "longitude", "latitude")
BATCH = 500  # chunks of one table
_NOT_IN_NAMES = re.compile(r"[\s_/()（）\[\].,，:：#-]+")


def key_of(quantity: str, analyte: str | None = None) -> str:
    return f"grade:{analyte or ''}" if quantity == "grade" else quantity


def column_key(name: str) -> str:
    return COLUMN + _NOT_IN_NAMES.sub(" ", fold(name).casefold()).strip()


def hole_number(name: str) -> float:
    """The same for ZK-001 and zk001. It fits a float exactly."""
    bare = re.sub(r"(?<!\d)[-_ ]|[-_ ](?!\d)", "", fold(name).casefold())
    return float(int.from_bytes(hashlib.blake2b(bare.encode(), digest_size=6).digest()))


def facts_of(chunks: Iterable[tuple[int, Chunk]]) -> Iterator[tuple[str, Facts]]:
    """Each key may come several times."""
    prose: dict[str, list[tuple[float, ...]]] = defaultdict(list)
    split = ((number, chunk, *split_passage(chunk.text)) for number, chunk in chunks)
    for head, members in groupby(split, key=lambda item: item[2]):
        while batch := list(islice(members, BATCH)):
            if head:
                yield from _table_facts(head, batch)
            for number, chunk, _, parts in () if head else batch:
                for key, fact in (*_sentence_facts(number, parts), *_bounds_facts(number, chunk)):
                    prose[key].append(fact)
    yield from ((key, np.array(facts, FACT)) for key, facts in prose.items())


def _bounds_facts(number: int, chunk: Chunk) -> Iterator[tuple[str, tuple[float, ...]]]:
    """A drawing lies within its frame. Its title stands for it."""
    for key, name in (("longitude", "lon"), ("latitude", "lat")) if "figure_title" in chunk.metadata else ():
        if f"{name}_min" in chunk.metadata:
            yield key, (number << ROW_BITS, chunk.metadata[f"{name}_min"], chunk.metadata[f"{name}_max"], CONVERTED, 0)


def _sentence_facts(number: int, parts: list[str]) -> Iterator[tuple[str, tuple[float, ...]]]:
    for index, sentence in enumerate(parts[: 1 << ROW_BITS]):
        for m in extract_measurements(sentence) if re.search(r"\d", sentence) else ():
            # A cut-off or a background value is no sample's grade.
            if m.quantity in QUANTITIES and m.unit and m.statistic not in ("cutoff", "background"):
                sign = SIGNS.index(m.comparator) if m.comparator in SIGNS else 0
                yield key_of(m.quantity, m.analyte), ((number << ROW_BITS) + index, m.low, m.high, CONVERTED, sign)


def _table_facts(head: str, batch: Sequence[tuple[int, Chunk, str, list[str]]]) -> Iterator[tuple[str, Facts]]:
    columns, metadata = understand_columns(column_names(head)), batch[0][1].metadata
    ids, rows = [], []
    for number, _, _, lines in batch:
        for index, row in enumerate(map(cells_of, lines[: 1 << ROW_BITS])):
            if row:
                ids.append((number << ROW_BITS) + index)
                rows.append((row + [""] * len(columns))[: len(columns)])
    if not rows:
        return
    by_column, row_ids = list(zip(*rows, strict=True)), np.array(ids, np.int64)
    comma = any(has_decimal_comma(cell) for row in rows[:200] for cell in row if "," in cell)
    by_role: dict[str | None, Facts] = {}
    for column, cells in zip(columns, by_column, strict=True):
        facts = _column_facts(column, cells, row_ids, comma, metadata.get("null_value", ""))
        by_role.setdefault(column.role, facts)
        if len(facts := facts[~np.isnan(facts["low"])]):
            yield column_key(column.name), facts
            quantity = "depth" if column.role in ("from", "to") else column.role
            if quantity in QUANTITIES and column.statistic != "cutoff":
                yield key_of(quantity, column.analyte), facts
    holes = next((cells for column, cells in zip(columns, by_column, strict=True) if column.role == "hole"), None)
    yield from _holes(
        holes or [metadata.get("holes", "") if "," not in metadata.get("holes", "") else ""] * len(rows), row_ids
    )
    yield from _projected(by_role, metadata.get("datum", ""))


def _column_facts(column: Column, cells: Sequence[str], row_ids: Facts, comma: bool, null: str) -> Facts:
    """One for each row; those without a number are NaN."""
    facts = np.zeros(len(cells), FACT)
    factor = (
        float(column.unit.factor)
        if column.unit
        else 1.0
        if column.role in ("longitude", "latitude", "dip", "azimuth")
        else NO_UNIT
    )
    known = {cell: _cell_fact(column, cell, comma, factor) if cell != null else _NOTHING for cell in set(cells)}
    facts["low"], facts["high"], facts["factor"], facts["sign"] = zip(*map(known.__getitem__, cells), strict=True)
    facts["row"] = row_ids
    return facts


_NOTHING = (math.nan, math.nan, NO_UNIT, 0)


def _cell_fact(column: Column, cell: str, comma: bool, factor: float) -> tuple[float, float, float, int]:
    if cell[:1].isdigit() and not comma and "_" not in cell and "e" not in cell.lower():
        with suppress(ValueError):
            return float(cell), float(cell), factor, 0
    if not cell or is_missing(cell):
        return _NOTHING
    if reading := read_number(cell, comma):
        value, sign = float(reading.number), SIGNS.index(reading.comparator)
        if column.role == "grade" and value < 0:  # laboratories export "below 0.01" as -0.01
            value, sign = -value, SIGNS.index("<")
        return value, value, factor, sign
    if measurement := column.read(cell, decimal_comma=comma):
        return measurement.low, measurement.high, CONVERTED, SIGNS.index(measurement.comparator)
    ends = [read_number(end.strip(), comma) for end in re.split("(?<=[\\d ])[-~～–—]", cell)]
    if (
        column.role not in ("hole", "sample")
        and len(ends) == 2
        and ends[0]
        and ends[1]
        and (column.role or "-" not in cell)
    ):
        low, high = sorted((float(ends[0].number), float(ends[1].number)))
        return low, high, factor, 0
    return _NOTHING


def _holes(names: Sequence[str], row_ids: Facts) -> Iterator[tuple[str, Facts]]:
    numbers, last = {name: hole_number(name) for name in set(names) if name}, math.nan
    facts = np.zeros(len(names), FACT)
    facts["row"], facts["low"] = row_ids, [last := numbers.get(name, last) for name in names]  # empty means "as above"
    if numbers:
        yield HOLE, facts[~np.isnan(facts["low"])]


def _projected(by_role: dict[str | None, Facts], datum: str) -> Iterator[tuple[str, Facts]]:
    pair = next((pair for pair in (("easting", "northing"), ("x", "y")) if set(pair) <= by_role.keys()), None)
    if pair is None or "longitude" in by_role or (grid := stated_grid(datum)) is None:
        return
    xs, ys = (by_role[role] for role in pair)
    points = [
        (row, point)
        for row, x, y in zip(xs["row"].tolist(), xs["low"].tolist(), ys["low"].tolist(), strict=True)
        if not math.isnan(x + y) and (point := grid.to_lon_lat(x, y))
    ]
    for axis, key in enumerate(("longitude", "latitude") if points else ()):
        yield key, np.array([(row, point[axis], point[axis], CONVERTED, 0) for row, point in points], FACT)
