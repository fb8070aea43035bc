"""Flags for what can't be right as read: damaged numbers, garbled text, impossible values. Nothing is mended."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from georag_li.document import Block, Kind, Table
from georag_li.geology.cells import has_decimal_comma, is_ambiguous, is_missing, is_value, read_number
from georag_li.geology.columns import Column, understand_columns
from georag_li.geology.measurements import REVERSED_INTERVAL, extract_measurements
from georag_li.geology.quantities import DEGREES, LIMITS
from georag_li.settings import settings

_UNKNOWN = "\ue000-\uf8ff\ufffd"
_DAMAGED_NUMBER = re.compile(f"[\\d.]*(?:\\d[{_UNKNOWN}]|[{_UNKNOWN}]\\d)[\\d.]*")
# Chinese read in the wrong encoding: accented Latin in a row, stray marks and archaic letters, or a known result.
_MOJIBAKE = re.compile(
    "[\xa1-\xaf\xb4-\xb6\xb8\xba-\xbb\xbf-\xd6\xd8-\xf6\xf8-\xff]{4}|[ÃÂ][\xa0-\xbf]|锟斤拷|(?:[鐨勬槸鍦涓紝銆鐭垮尯鍝佷綅閾][^\x00-\x7f]?){3}|"
    "(?<![^\\W\\d_])[\u0340-\u036f]|[\u0363-\u036f\u01b7\u01e6\u02ae-\u02af\u04e0-\u052f]"
)
_SUSPECT = re.compile(f"[{_UNKNOWN}\xa1-\xaf\xb4-\xb8\xba-\xd6\xd8-\xff\u01b7-\u052f锟鐨鍦紝銆鐭鍝閾]")
# Only these can make a value impossible; most paragraphs have none, and skip the slower reading.
_MAY_BE_IMPOSSIBLE = re.compile(
    r"\d{3}(?:\.\d+)?\s?(?:[%‰]|×\s?10[-－⁻]?[2²])|[\d,]{7}(?:\.\d+)?\s?(?:pp|g/t|×)|(?:[6-9]\d|\d{3})(?:\.\d+)?\s?[′″'\"分秒]|"
    r"(?:9\d|\d{3})(?:\.\d+)?\s?[°º度]|∠|[经纬]|(?i:lat|lon)"
)
_LETTER_FOR_DIGIT = re.compile(r"(?=.*\d)(?=.*[Ol])[\dOl]+(?:\.[\dOl]+)?")
MIN_GARBLED = 8  # characters
QUOTED = 12  # characters of a fault shown in its message


def flag_doubts(blocks: list[Block]) -> None:
    for block in blocks:
        if block.table is not None:
            _check_table(block.table)
        elif block.in_body and block.kind not in (Kind.CODE, Kind.FORMULA):
            if doubt := _character_doubt(block.text):
                block.flag(doubt)
                block.withheld = len(_SUSPECT.findall(block.text)) > max(
                    MIN_GARBLED, settings().gate.max_garbled * len(block.text)
                )
            for measurement in extract_measurements(block.text) if _MAY_BE_IMPOSSIBLE.search(block.text) else ():
                if measurement.doubt:
                    block.flag(f"{measurement.doubt}: {measurement.raw}")


def _character_doubt(text: str) -> str | None:
    if not _SUSPECT.search(text):
        return None
    if match := _DAMAGED_NUMBER.search(text):
        return f"an unreadable character touches a number: {re.sub(f'[{_UNKNOWN}]', '�', match[0])}"
    if match := _MOJIBAKE.search(text):
        return f"text looks garbled, as if in another encoding: {text[match.start() : match.start() + QUOTED]}"
    return "holds characters that could not be read" if "\ufffd" in text else None


def _check_table(table: Table) -> None:
    columns = understand_columns(table.column_names)
    first = 0
    for text, rows in zip(table.texts(), table.batches(), strict=True):
        if _SUSPECT.search(text):
            for index, row in enumerate(rows, first):
                if doubt := _character_doubt(" ".join(row)):
                    table.doubts.setdefault(index, doubt)
        skip = max(0, (table.header_rows or 0) - first)
        cells = list(zip(*rows[skip:], strict=True))
        for index, doubt in _value_doubts(columns, cells, table) if cells else ():
            table.doubts.setdefault(first + skip + index, doubt)
        first += len(rows)


def _value_doubts(columns: Sequence[Column], cells: list[tuple[str, ...]], table: Table) -> Iterator[tuple[int, str]]:
    for column, values in zip(columns, cells, strict=True):
        if column.role in LIMITS and not _plainly_possible(column, values):
            for index, cell in enumerate(values):
                if cell != table.null and (measurement := column.read(cell)) and measurement.doubt:
                    yield index, f"{measurement.doubt}: {cell} under {column.name}"
        if column.role == "grade" and table.is_dataset and "," in "".join(values):
            # Other cells of the table may show what its commas mean.
            settled = any(
                "." in cell or has_decimal_comma(cell)
                for other in cells
                for cell in islice(other, 200)
                if read_number(cell)
            )
            for index, cell in enumerate(values):
                if not settled and is_ambiguous(cell):
                    yield index, f"the comma in {cell} under {column.name} may mark decimals or thousands"
        if not table.is_dataset:
            for index, cell in enumerate(values):
                if _LETTER_FOR_DIGIT.fullmatch(cell) and sum(map(is_value, values)) * 2 > len(values):
                    yield index, f"a letter stands for a digit in {cell}"
    roles = [column.role for column in columns]
    if "from" in roles and "to" in roles:
        for index, (top, bottom) in enumerate(zip(cells[roles.index("from")], cells[roles.index("to")], strict=True)):
            if _is_reversed(top, bottom) and table.null not in (top, bottom):
                yield index, f"{REVERSED_INTERVAL}: from {top} to {bottom}"


def _plainly_possible(column: Column, values: tuple[str, ...]) -> bool:
    """A quick look at a whole column, which spares reading a million cells one by one."""
    assert column.role is not None
    base, least, greatest, _ = LIMITS[column.role]
    if column.unit is None and base != DEGREES:
        return True
    factor = float(column.unit.factor) if column.unit else 1
    with suppress(ValueError):
        numbers = [
            float(cell.lstrip("<>")) for cell in set(values) if cell and (cell[0].isdigit() or not is_missing(cell))
        ]
        return not numbers or ((column.role == "grade" or min(numbers) >= least) and max(numbers) * factor <= greatest)
    return False


def _is_reversed(top: str, bottom: str) -> bool:
    with suppress(ValueError):
        if float(top) <= float(bottom):
            return False
    comma = has_decimal_comma(top) or has_decimal_comma(bottom)
    upper, lower = read_number(top, comma), read_number(bottom, comma)
    return upper is not None and lower is not None and upper.number > lower.number >= 0
