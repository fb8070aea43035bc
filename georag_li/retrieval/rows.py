"""Every row and sentence that meets some tests, with its source."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

from georag_li.geology.cells import is_value
from georag_li.node_parsers.passages import cells_of, column_names, split_passage
from georag_li.retrieval.search import AS_PRINTED
from georag_li.retrieval.selection import Selection
from georag_li.store.database import Database
from georag_li.store.facts import ROW_BITS

Row = dict[str, Any]
BATCH = 1000  # chunks
SOURCE_KEYS = (
    "source_file",
    "page_number",
    "page_end",
    "line_number",
    "line_end",
    "sheet",
    "section_path",
    "doubts",
    "datum",
)


def selected_rows(database: Database, selection: Selection) -> Iterator[Row]:
    """Cells are text, as printed. A sentence stands under `text`."""
    return (row for _, row in placed_rows(database, selection))


def placed_rows(database: Database, selection: Selection) -> Iterator[tuple[int, Row]]:
    """Each with its id among the facts."""
    numbers = selection.chunks.tolist()
    for start in range(0, len(numbers), BATCH):
        for number, chunk in sorted(database.chunks(numbers[start : start + BATCH]).items()):
            head, parts = split_passage(chunk.text)
            source = {key: chunk.metadata[key] for key in SOURCE_KEYS if chunk.metadata.get(key)}
            source |= {"note": AS_PRINTED} if selection.is_unitless(number) else {}
            names = _unique(column_names(head)) if head else []
            # Rows that stand on consecutive lines can each be cited exactly.
            is_even = (
                source.get("line_end", 0) - source.get("line_number", 0) + 1 == sum(map(bool, map(cells_of, parts)))
                and "line_number" in source
            )
            for index in selection.rows_of(number) or range(len(parts)):
                own = (
                    dict.fromkeys(("line_number", "line_end"), source["line_number"] + index)
                    if is_even and head
                    else {}
                )
                if cells := cells_of(parts[index]) if head else None:
                    plain = {name: re.sub(r"\\(?=[|<])", "", cell) for name, cell in zip(names, cells, strict=False)}
                    yield (number << ROW_BITS) + index, source | own | plain
                elif not head:
                    yield (number << ROW_BITS) + index, source | {"text": parts[index].strip()}


def _unique(names: list[str]) -> list[str]:
    seen = Counter([*SOURCE_KEYS, "note"])
    result = []
    for place, name in enumerate(names, 1):
        seen[name := name or f"column {place}"] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def as_text(value: object) -> object:
    """A spreadsheet runs a cell that begins with = + - or @, unless it is a number."""
    is_formula = (
        isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") and len(value) > 1 and not is_value(value)
    )
    return f"'{value}" if is_formula else value


def write_csv(rows: Iterable[Row], file: TextIO) -> int:
    listed = list(rows)
    names = list(dict.fromkeys(name for row in listed for name in row))
    writer = csv.writer(file)
    writer.writerow(map(as_text, names))
    writer.writerows([as_text(row.get(name, "")) for name in names] for row in listed)
    return len(listed)
