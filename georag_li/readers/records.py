"""A spreadsheet that a person has filled in, such as a gold set, as records by its header."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from georag_li.document import ParsedFile
from georag_li.errors import GeoragError
from georag_li.readers.formats import read_content
from georag_li.readers.options import ReadOptions
from georag_li.readers.text.decoding import decode

Rows = list[tuple[int, list[str]]]


def read_records(path: Path, needed: Sequence[str], aliases: Mapping[str, str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header, with its line. The header is the first row that has the needed names."""
    for rows in _readings(path):
        for index, (_, cells) in enumerate(rows):
            names = [aliases.get(name := cell.strip().lower(), name) for cell in cells]
            if set(needed) <= set(names):
                for line, row in rows[index + 1 :]:
                    if any(values := [re.sub(r"^'(?=\s*[-=+@])", "", cell).strip() for cell in row]):
                        yield line, dict(zip(names, values + [""] * len(names), strict=False))
                return
    raise GeoragError(f"{path} needs a header with the columns {', '.join(needed)}")


def _readings(path: Path) -> Iterator[Rows]:
    data = path.read_bytes()
    if data.startswith((b"PK", b"\xd0\xcf")):
        read_content(data, parsed := ParsedFile(path.name), ReadOptions())
        tables = [block.table for block in parsed.blocks if block.table]
        yield [(table.line_of(index) or 0, row) for table in tables for index, row in enumerate(table)]
    elif data:
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(decode(data)[0]), delimiter=delimiter)
            try:
                yield [(reader.line_num, row) for row in reader]
            except csv.Error as error:
                raise GeoragError(f"{path}, line {reader.line_num}: {error}") from error
