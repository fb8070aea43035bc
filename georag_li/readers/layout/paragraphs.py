"""Lines to paragraphs, also over the end of a column or a page."""

import itertools
import re
from collections.abc import Set
from dataclasses import dataclass
from statistics import median

from georag_li.cleaning.furniture import LEADER
from georag_li.cleaning.kinds import BULLET, is_caption
from georag_li.cleaning.lines import SENTENCE_END, join_lines
from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind, Locator
from georag_li.document.scripts import is_wide
from georag_li.readers.layout.geometry import Page, Piece, bounds

SAME_SIZE = 0.08  # share by which one paragraph's type may vary
SCAN_SAME_SIZE = 0.2  # OCR only estimates it
PARAGRAPH_GAP = 1.28  # times the column's usual step from line to line
MAX_STEP = 2.6  # ems
INDENT = 0.9  # ems


@dataclass
class Column:
    page: Page
    left: float
    right: float
    step: float  # ems from one line to the next

    @classmethod
    def of(cls, page: Page, lines: list[Piece]) -> "Column":
        steps = sorted((b.y1 - a.y1) / b.size for a, b in itertools.pairwise(lines) if b.y1 - a.y1 > 0.8 * b.size)
        lefts, rights = sorted(line.x0 for line in lines), sorted(line.x1 for line in lines)
        return cls(
            page, lefts[len(lefts) // 12], rights[-1 - len(rights) // 12], steps[len(steps) // 4] if steps else MAX_STEP
        )


@dataclass
class Line:
    piece: Piece
    text: str
    column: Column

    @property
    def indent(self) -> float:
        return (self.piece.x0 - self.column.left) / self.piece.size

    @property
    def room(self) -> float:
        """Ems left free at its end."""
        return (self.column.right - self.piece.x1) / self.piece.size

    @property
    def starts_item(self) -> bool:
        label = read_label(self.text)
        numbered = label is not None and (label.style != ("decimal", 1) or self.text[label.end : label.end + 1] == " ")
        return numbered or BULLET.match(self.text) is not None or re.match(r"\[\d+\]", self.text) is not None


def continues(lines: list[Line], line: Line) -> bool:
    last = lines[-1]
    before, piece = last.piece, line.piece
    tolerance = SCAN_SAME_SIZE if line.column.page.is_scan else SAME_SIZE
    ended = SENTENCE_END.search(last.text) is not None
    if abs(before.size - piece.size) > tolerance * piece.size or LEADER.search(last.text):
        return False
    if (is_caption(line.text) and (ended or piece.bold or line.indent > INDENT)) or (
        before.bold != piece.bold and (ended or (before.bold and last.room > 2))
    ):
        return False
    first_word = 1.0 if is_wide(line.text[0]) else (piece.words[0].x1 - piece.words[0].x0) / piece.size
    is_full = last.room < first_word + (1.2 if is_wide(last.text[-1]) or is_wide(line.text[0]) else 2.0)
    runs_on = not ended and line.text[0].islower() and not line.starts_item
    if line.column is not last.column or piece.y1 <= before.y1:
        return runs_on or (
            is_full
            and line.indent < INDENT
            and not line.starts_item
            and (not ended or (is_wide(line.text[0]) and lines[0].indent > INDENT))
        )
    step = (piece.y1 - before.y1) / piece.size
    usual = (
        (before.y1 - lines[-2].piece.y1) / piece.size
        if len(lines) > 1 and lines[-2].column is line.column
        else line.column.step
    )
    if step > min(MAX_STEP, max(usual, 1.15) * PARAGRAPH_GAP + 0.1) and not (
        is_full and not ended and step < MAX_STEP and line.indent < INDENT and len(lines) == 1 and not before.bold
    ):
        return False
    if runs_on:
        return True
    shift = (piece.x0 - before.x0) / piece.size
    if line.starts_item and (
        ended
        or not is_full
        or (lines[0].starts_item and abs(piece.x0 - lines[0].piece.x0) < piece.size)
        or shift > INDENT
    ):
        return False
    if not is_full:
        centred = abs(before.x0 + before.x1 - piece.x0 - piece.x1) < piece.size and last.indent > 1 and abs(shift) > 0.3
        return (
            centred
            and not ended
            and step < 1.7
            and before.bold == piece.bold
            and last.room < last.column.right / piece.size / 4
        )
    if shift > INDENT:
        return len(lines) == 1 and (lines[0].starts_item or not ended)  # a hanging indent
    return not (
        ended
        and (
            (shift < -INDENT and len(lines) > 1)
            or (len(lines) == 1 and is_wide(line.text[0]) and abs(shift) < INDENT and 1.5 < line.indent < 2.6)
        )
    )


def paragraph_block(lines: list[Line], vocabulary: Set[str], kind: Kind = Kind.PARAGRAPH) -> Block:
    groups: dict[int, list[Line]] = {}
    for line in lines:
        groups.setdefault(id(line.column), []).append(line)
    spans = [
        Locator(
            page=group[0].column.page.number, box=group[0].column.page.shown_box(bounds(line.piece for line in group))
        )
        for group in groups.values()
    ]
    words = [word for line in lines for word in line.piece.words]
    block = Block(kind, join_lines((line.text for line in lines), vocabulary), spans)
    block.size = round(median(line.piece.size for line in lines), 1)
    block.bold = all(line.piece.bold for line in lines)
    block.confidence = round(sum(word.confidence for word in words) / len(words), 3)
    for word in words:
        if word.doubt:
            block.flag(word.doubt)
    return block
