"""A table found on a page."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

from georag_li.cleaning.lines import join_lines
from georag_li.document import Table
from georag_li.geology.cells import is_value
from georag_li.readers.layout.geometry import Word, joined, pieces_of, rows_of


@dataclass
class Grid:
    cells: list[list[list[Word]]]  # by row and column; a merged cell's list stands in each place it covers
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def words(self) -> list[Word]:
        return list({id(word): word for row in self.cells for cell in row for word in cell}.values())

    def table(self, page: int, vocabulary: Set[str]) -> Table:
        table = Table()
        for row in self.cells:
            if any(row):
                if doubts := [word.doubt for cell in row for word in cell if word.doubt]:
                    table.doubts[len(table)] = doubts[0]
                table.append([cell_text(cell, vocabulary) for cell in row], page=page)
        return table


def cell_lines(words: Iterable[Word]) -> list[str]:
    return [joined(row).text for row in rows_of(pieces_of(words))]


def cell_text(words: list[Word], vocabulary: Set[str] = frozenset()) -> str:
    if len(words) < 2:
        return words[0].text if words else ""
    lines = cell_lines(words)
    # Two numbers, one above the other, never make one.
    return " ".join(lines) if sum(map(is_value, lines)) > 1 else join_lines(lines, vocabulary)
