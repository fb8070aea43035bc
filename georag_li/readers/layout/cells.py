"""A table found on a page."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property

from georag_li.cleaning.lines import join_lines
from georag_li.cleaning.table_headers import MAX_HEADER_ROWS
from georag_li.document import Table
from georag_li.document.scripts import TO_LEVEL
from georag_li.geology.analytes import analyte_named
from georag_li.geology.cells import is_value
from georag_li.readers.layout.geometry import Placed, Word, inside, joined, pieces_of, rows_of

_CUT_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})*,(?:\n\d{3}|\d\d\n\d)(?:,\d{3})*")  # by a narrow cell
AS_DIGITS = str.maketrans("Ool", "001")
_LETTERED = re.compile(r"[-<]?(?=.*[Ool])[\dOol]+(?:\.[\dOol]+)?")
_SEVERAL_NUMBERS = re.compile(r"-?[\d.,]+%?(?: -?[\d.,]+%?)+")


Cells = list[list[Word]]  # of one row


@dataclass
class Lane:
    """The reach of a column that has no walls."""

    x0: float
    x1: float


@dataclass
class Grid:
    cells: list[Cells]  # by row and column; a merged cell's list stands in each place it covers
    x0: float
    y0: float
    x1: float
    y1: float
    is_drawn: bool = False
    confidence: float = 1.0

    def holds(self, item: Placed) -> bool:
        return inside(item, (self.x0, self.y0, self.x1, self.y1))

    @cached_property
    def distinct(self) -> list[list[Word]]:
        return list({id(cell): cell for row in self.cells for cell in row}.values())

    @cached_property
    def words(self) -> list[Word]:
        return list({id(word): word for cell in self.distinct for word in cell}.values())

    @cached_property
    def _texts(self) -> list[list[str]]:
        return [[cell_text(cell) for cell in row] for row in self.cells]

    @cached_property
    def crowded_rows(self) -> list[int]:
        """Where a cell holds several numbers side by side, in a column whose other cells hold one."""
        rows = set()
        for texts in zip(*self._texts, strict=True) if not self.is_drawn else ():
            if sum(map(is_value, texts)) * 2 > sum(map(bool, texts)):
                for row, text in enumerate(texts):
                    if _SEVERAL_NUMBERS.fullmatch(text) and not is_value(text) and any(map(is_value, texts[:row])):
                        rows.add(row)
        return sorted(rows)

    @property
    def is_clean(self) -> bool:
        """One header line over full rows of numbers leaves no doubt about what and where the table is."""
        head, *body = self._texts
        is_full = all(sum(map(bool, row)) * 10 >= len(row) * 7 and any(map(is_value, row)) for row in body)
        return len(body) > 2 and is_full and all(head[1:]) and not any(map(is_value, head)) and not self.crowded_rows

    @property
    def is_doubtful(self) -> bool:
        return bool(self.crowded_rows)

    def mend_letters(self) -> None:
        """In a column of numbers, a cell that OCR read as 8O or l2 is a number too. Among elements, A1 is Al."""
        for row, names in zip(self.cells[:MAX_HEADER_ROWS], self._texts, strict=False):
            for word in (
                (cell[0] for cell in row if len(cell) == 1) if sum(map(bool, map(analyte_named, names))) > 2 else ()
            ):
                if not any(map(is_value, set(names) - {"0"})) and (name := as_analyte(word.text)) != word.text:
                    word.original, word.text = word.text, name
        for cells, texts in zip(zip(*self.cells, strict=True), zip(*self._texts, strict=True), strict=True):
            for cell, text in (
                zip(cells, texts, strict=True) if sum(map(is_value, texts)) * 2 > sum(map(bool, texts)) else ()
            ):
                if len(cell) == 1 and _LETTERED.fullmatch(text) and not cell[0].original and cell is not cells[0]:
                    cell[0].original, cell[0].text = text, text.translate(AS_DIGITS)

    def table(self, page: int, vocabulary: Set[str]) -> Table:
        table = Table()
        for index, row in enumerate(self.cells):
            if any(row):
                if index in self.crowded_rows:
                    table.doubts[len(table)] = "two numbers share a cell, so this row's columns may be shifted"
                if doubts := [word.doubt for cell in row for word in cell if word.doubt]:
                    table.doubts[len(table)] = "; ".join(dict.fromkeys(doubts))
                table.append([cell_text(cell, vocabulary) for cell in row], page=page)
        return table


def as_analyte(text: str) -> str:
    """OCR gives Si02 for SiO2, and A1 or AI for Al."""
    mended = re.sub("(?<=[A-Z])[1I]", "l", text).replace("0", "O")
    return mended if analyte_named(mended) == mended.translate(TO_LEVEL) else text


def cell_lines(words: Iterable[Word]) -> list[str]:
    return [joined(row).text for row in rows_of(pieces_of(words))]


def cell_text(words: list[Word], vocabulary: Set[str] = frozenset()) -> str:
    if len(words) < 2:
        return words[0].text if words else ""
    lines = cell_lines(words)
    if len(lines) == 2 and _CUT_THOUSANDS.fullmatch("\n".join(lines)):
        return "".join(lines)
    # Two numbers, one above the other, never make one.
    return " ".join(lines) if sum(map(is_value, lines)) > 1 else join_lines(lines, vocabulary)
