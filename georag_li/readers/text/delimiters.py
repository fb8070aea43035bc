"""Cutting a line into cells, and finding how a table's lines are cut."""

import csv
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from georag_li.cleaning.characters import clean_text
from georag_li.geology.cells import is_missing, is_value

GAPS, SPACES = "gaps", "spaces"  # two or more spaces; any white space
MARKS = ("\t", "|", ";", ",", "，", "；")
DELIMITERS = (*MARKS, GAPS, SPACES)  # in order of preference
_WORD = r"[<>]\s(?=\d)\S+|\"[^\"]*\"(?!\S)|(?:[NSEW]\s?)?-?\d+°\s?\d[\d.]*[′'](?:\s?\d[\d.]*(?:″|\"|''))?(?:\s?[NSEW](?!\S))?"
_TOKENS = {GAPS: re.compile(r"\S+(?: \S+)*"), SPACES: re.compile(rf"{_WORD}|\S+")}
_SEVERAL_NUMBERS = re.compile(r"[-+.\d]+(?:[\s;|]+[-+.\d]+)+|.*\S\s{2,}[-.]?\d.*")
_PROSE = re.compile(r"[。！？]|[，；][^，；]{8}|[a-z]{2}\.(?: [A-Z]|$)")
MAX_HEADER_CELL = 60  # characters
MIN_TEXT_TABLE_ROWS = 3  # for a table with no column of numbers
Span = tuple[int, int]


def split(line: str, delimiter: str) -> list[str]:
    if delimiter in _TOKENS:
        tokens = _TOKENS[delimiter].findall(line)
        return [token[1:-1] if token[0] == '"' == token[-1] else token for token in tokens] if '"' in line else tokens
    if delimiter == "|":
        line = line.strip()
        if line.startswith("|") and line.endswith("|"):
            line = line[1:-1]
    if '"' in line and _opens_quote(line, delimiter) and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _opens_quote(line: str, delimiter: str) -> bool:
    return line.startswith('"') or f'{delimiter}"' in line or f'{delimiter} "' in line


def ends_inside_quotes(line: str, delimiter: str) -> bool:
    mark = re.escape(delimiter)
    return re.fullmatch(rf'(?:(?: *"(?:[^"]|"")*+" *|(?! *")[^{mark}]*){mark})*+ *"(?:[^"]|"")*+', line) is not None


def is_number(cell: str) -> bool:
    return is_value(cell if cell.isascii() else clean_text(cell))


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    classes = "".join(map(unicodedata.east_asian_width, text))
    return len(text) + classes.count("W") + classes.count("F")


def token_spans(line: str, delimiter: str) -> list[Span]:
    line = line.expandtabs()
    return [
        (display_width(line[: m.start()]), display_width(line[: m.end()])) for m in _TOKENS[delimiter].finditer(line)
    ]


@dataclass
class Layout:
    delimiter: str
    width: int
    numeric: list[int] = field(default_factory=list)  # columns that hold numbers
    columns: list[Span] = field(default_factory=list)  # where they stand, in a table lined up with spaces

    def fits(self, cells: Sequence[str]) -> bool:
        """Whether cells cut some other way look like one of this table's rows."""
        if len(cells) != self.width or not self.numeric:
            return False
        return sum(is_number(cells[i]) or is_missing(cells[i]) or not cells[i] for i in self.numeric) * 2 > len(
            self.numeric
        )

    def align(self, line: str) -> list[str] | None:
        """Place each word under the one column that it overlaps, so that an empty cell shifts nothing."""
        if not self.columns:
            return None
        cells = [""] * self.width
        for (left, right), token in zip(token_spans(line, self.delimiter), split(line, self.delimiter), strict=True):
            under = [index for index, (start, end) in enumerate(self.columns) if left < end and start < right]
            if not under and left >= self.columns[-1][1] and not is_number(token):
                under = [self.width - 1]  # a remark that runs on
            if len(under) != 1 or (cells[under[0]] and under[0] in self.numeric and is_number(cells[under[0]])):
                return None
            cells[under[0]] = f"{cells[under[0]]} {token}".strip()
        return cells


def find_layout(lines: Sequence[str], is_export: bool) -> Layout | None:
    """How the table that begins with the first of these lines is cut, if one begins there.

    `is_export` says that the file's name promises a table, so that less evidence will do.
    """
    choices = []
    for preference, (delimiter, first) in enumerate(first_rows(lines[0], is_export)):
        if found := _try(lines, delimiter, first, is_export):
            layout, rows = found
            run_together = sum(any(map(_SEVERAL_NUMBERS.fullmatch, row)) for row in rows[1:]) * 2 >= len(rows)
            choices.append((len(first) != layout.width and delimiter not in MARKS, run_together, preference, layout))
    return min(choices, key=lambda choice: choice[:3])[3] if choices else None


def first_rows(line: str, is_export: bool) -> Iterator[tuple[str, list[str]]]:
    """Each delimiter that would make the line a table's first row, with its cells."""
    for delimiter in DELIMITERS:
        if delimiter in MARKS and delimiter not in line.strip(" "):
            continue
        cells = split(line, delimiter)
        if len(cells) > 1 and ((is_export and delimiter in MARKS) or _could_head(cells)):
            yield delimiter, cells


def _could_head(cells: list[str]) -> bool:
    has_numbers = any(map(is_number, cells))
    return has_numbers or not any(len(cell) > MAX_HEADER_CELL or _PROSE.search(cell) for cell in cells)


def _try(
    lines: Sequence[str], delimiter: str, first: list[str], is_export: bool
) -> tuple[Layout, list[list[str]]] | None:
    rows = [first]
    for line in lines[1:]:
        cells = split(line, delimiter)
        if len(cells) != len(first) and (len(cells) < 2 or delimiter not in MARKS):
            others = (split(line, other) for other in DELIMITERS if other in line or other not in MARKS)
            cells = next((other for other in others if len(other) == len(first) and any(map(is_number, other))), cells)
        if len(cells) < 2:
            break
        rows.append(cells)
    if len(rows) < 2:
        return (Layout(delimiter, len(first)), rows) if is_export and delimiter in MARKS and len(lines) == 1 else None
    counts = Counter(map(len, rows[1:]))
    width = len(first) if counts[len(first)] * 3 >= len(rows) - 1 else counts.most_common(1)[0][0]
    ragged = delimiter == "\t" or (is_export and delimiter in MARKS and len(first) >= width)
    if len(first) != width and not ragged and not _is_loose_header(first, width):
        return None
    regular = [row for row in rows[1:] if len(row) == width or ragged]
    layout = Layout(delimiter, max(width, len(first)) if ragged else width)
    layout.numeric = [
        column for column in range(width) if _mostly_numbers([row[column] for row in regular if column < len(row)])
    ]
    if delimiter not in MARKS:
        layout.columns = _aligned_columns(lines[: len(rows)], delimiter, width)
    if not ragged and not any(
        len(row) == width or layout.align(line) for row, line in zip(rows[1:3], lines[1:3], strict=False)
    ):
        return None
    return (layout, rows) if _is_convincing(layout, first, regular, is_export) else None


def _is_loose_header(cells: list[str], width: int) -> bool:
    return width > 3 and abs(len(cells) - width) * 4 <= width and not any(map(is_number, cells))


def _mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell and not is_missing(cell)]
    return bool(filled) and sum(map(is_number, filled)) * 2 >= len(filled)


def _is_convincing(layout: Layout, first: list[str], rows: list[list[str]], is_export: bool) -> bool:
    if layout.delimiter in MARKS and is_export:
        return True
    # Numbers in the first column alone are a numbered list.
    has_numbers = any(layout.numeric)
    if layout.delimiter in ("\t", "|"):
        filled = sum(map(bool, first))
        is_list = layout.width == 2 and (not first[0] or re.match(r"[\d（(一二三四第•·-]", first[0]) is not None)
        return (has_numbers and (filled > 1 or layout.width > 2)) or (filled > 1 and not is_list)
    if layout.delimiter == SPACES:
        wordy = len(layout.numeric) * 4 < layout.width or any(re.search(r"[,，。；：:]$", cell) for cell in first)
        return has_numbers and not wordy and (len(rows) > 1 or len(layout.numeric) > 1)
    if has_numbers:
        return not any(map(_PROSE.search, first))
    short = all(
        len(cell) <= MAX_HEADER_CELL // 3 and not _PROSE.search(cell) for row in (first, *rows[:3]) for cell in row
    )
    return short and layout.width > 2 and len(rows) + 1 >= MIN_TEXT_TABLE_ROWS and layout.delimiter not in "，；"


def _aligned_columns(lines: Sequence[str], delimiter: str, width: int) -> list[Span]:
    full = [spans for line in lines if len(spans := token_spans(line, delimiter)) == width]
    columns = [(min(left for left, _ in spans), max(right for _, right in spans)) for spans in zip(*full, strict=True)]
    apart = all(one[1] <= other[0] for one, other in itertools.pairwise(columns))
    return columns if apart and any("  " in line.strip() for line in lines) else []
