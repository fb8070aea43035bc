"""Lines to paragraphs, also over the end of a column or a page."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from georag_li.cleaning.furniture import LEADER
from georag_li.cleaning.headings import may_be_heading
from georag_li.cleaning.kinds import BULLET, is_caption
from georag_li.cleaning.lines import SENTENCE_END, join_lines
from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind, Locator
from georag_li.document.scripts import HAN, is_wide
from georag_li.readers.layout.geometry import Page, Piece, Word, bounds
from georag_li.readers.layout.items import CAPTION, FOOTNOTE, HEADINGS, Group

SAME_SIZE = 0.08  # share by which one paragraph's type may vary
SCAN_SAME_SIZE = 0.2  # OCR only estimates it
PARAGRAPH_GAP = 1.28  # times the column's usual step from line to line
MAX_STEP = 2.6  # ems
INDENT = 0.9  # ems
MIN_MEASURE = 12  # ems; shorter lines that end alike are a list, not a justified paragraph
MAX_PAGE_GAP = 2  # a paragraph may go on after a page that holds only a figure
WIDE_GAP = 2.5  # ems
FOOTNOTE_SIZE = 0.93  # of the body's size, at most
FOOTNOTE_ZONE = 0.7  # of the page's height, from its top
_LETTER_SPACED = re.compile(f"(?:[{HAN}]+ )?(?:[{HAN}] )+[{HAN}]+")  # 前 言
_FIELD = re.compile(r"[^\W\d]{2,6}[：:]")  # of a form, or a list of contacts
FOOTNOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹①-⑳*†‡]|\d{1,2}[ )）]|收稿日期|基金项目|(?:第一)?作者简介")


@dataclass(eq=False)
class Column:
    page: Page
    left: float
    right: float
    step: float  # ems from one line to the next

    @classmethod
    def of(cls, page: Page, lines: list[Piece]) -> "Column":
        if not lines:
            return cls(page, 0, 0, MAX_STEP)
        steps = sorted((b.y1 - a.y1) / b.size for a, b in pairwise(lines) if b.y1 - a.y1 > 0.8 * b.size)
        lefts, rights = sorted(line.x0 for line in lines), sorted(line.x1 for line in lines)
        step = steps[len(steps) // 4] if steps else MAX_STEP
        return cls(page, lefts[len(lefts) // 12], rights[-1 - len(rights) // 12], step)

    def line(self, piece: Piece, group: Group | None) -> "Line":
        return Line(piece, piece.text, self, group, self.left, self.right)

    @staticmethod
    def narrow(lines: list["Line"]) -> None:
        """An abstract, a quotation or text beside a figure has margins of its own."""
        for group, members in groupby(lines, key=lambda line: line.group):
            own = list(members)
            if group and sum(group.x1 - line.piece.x1 < 4 * line.piece.size for line in own) >= max(2, len(own) / 2):
                for line in own if group.x1 - group.x0 > MIN_MEASURE * own[0].piece.size else ():
                    line.left, line.right = group.x0, group.x1
        for run in zip(lines, lines[1:], lines[2:], strict=False):
            ends, size = [line.piece.x1 for line in run], run[0].piece.size
            is_justified = max(ends) - min(ends) < 0.3 * size and not any(
                line.is_ended or line.starts_item for line in run[1:]
            )
            if is_justified and max(ends) - run[1].piece.x0 > MIN_MEASURE * size:
                for line in run:
                    line.left, line.right = min(line.piece.x0, run[1].piece.x0), max(ends)


@dataclass(slots=True)
class Line:
    piece: Piece
    text: str
    column: Column
    group: Group | None
    left: float  # its margins
    right: float
    is_note: bool = False

    @property
    def indent(self) -> float:
        return (self.piece.x0 - self.left) / self.piece.size

    @property
    def room(self) -> float:
        """Ems left free at its end."""
        return (self.right - self.piece.x1) / self.piece.size

    @property
    def is_ended(self) -> bool:
        return SENTENCE_END.search(self.text[-8:]) is not None

    @property
    def is_heading(self) -> bool:
        return self.group is not None and self.group.kind in HEADINGS

    @property
    def is_caption(self) -> bool:
        return self.group is not None and self.group.kind == CAPTION

    @property
    def is_spread(self) -> bool:
        """Its words stand far apart, as in a table or a form. A list's bullet or a contents page's number may."""
        words = self.piece.words[self.starts_item :]
        has_gap = any(b.x0 - a.x1 > WIDE_GAP * a.size for a, b in pairwise(words))
        return has_gap and not LEADER.search(self.text)

    @property
    def starts_item(self) -> bool:
        label = read_label(self.text)
        numbered = label is not None and (label.style != ("decimal", 1) or self.text[label.end : label.end + 1] == " ")
        return numbered or BULLET.match(self.text) is not None or re.match(r"\[\d+\]", self.text) is not None


def mark_footnotes(lines: Sequence[Line | None], body_size: float) -> None:
    """Small type at a column's foot, from its first mark on. None stands for a table or figure."""
    small: list[Line] = []
    for line in reversed(lines[1:]):
        if line is None or line.piece.y0 < line.column.page.height * FOOTNOTE_ZONE:
            break
        is_known = line.group is not None and line.group.kind == FOOTNOTE
        if line.piece.size > body_size * FOOTNOTE_SIZE and not is_known:
            break
        small.append(line)
        if is_known or FOOTNOTE_MARK.match(line.text):
            for note in small:
                note.is_note = True
            small = []


def continues(lines: list[Line], line: Line) -> bool:
    last = lines[-1]
    before, piece, ended = last.piece, line.piece, last.is_ended
    tolerance = SCAN_SAME_SIZE if line.column.page.is_scan else SAME_SIZE
    together = line.group is not None and line.group is last.group
    if abs(before.size - piece.size) > tolerance * piece.size * (2 if together else 1) or LEADER.search(last.text):
        return False
    if is_caption(line.text) and (
        ended or piece.bold or line.indent > INDENT or line.column is not last.column or is_caption(lines[0].text)
    ):
        return False
    if together and (line.is_heading or line.is_caption):
        return not line.starts_item and (before.bold == piece.bold or line.is_caption)
    if line.is_heading or last.is_heading:
        is_broken = last.text.endswith("-") or (last.room < 4 and line.text[0].islower())
        return is_broken and not ended and not line.starts_item
    if _FIELD.match(last.text) and _FIELD.match(line.text) and len(lines) == 1 and len(last.text) < 40:
        return False
    ends_title = before.bold and (last.room > 2 or (lines[0].starts_item and not is_wide(last.text[-1])))
    if before.bold != piece.bold and (ended or (ends_title and not line.text[0].islower())):
        return False
    first_word = 1.0 if is_wide(line.text[0]) else (piece.words[0].x1 - piece.words[0].x0) / piece.size
    is_full = last.room < first_word + (1.2 if is_wide(last.text[-1]) or is_wide(line.text[0]) else 2.0)
    runs_on = not ended and line.text[0].islower() and not line.starts_item
    if line.column is not last.column or piece.y1 <= before.y1:
        follows = is_full and line.indent < INDENT and not line.starts_item and before.x1 - before.x0 > 8 * before.size
        is_near = line.column.page.number - last.column.page.number <= MAX_PAGE_GAP
        return is_near and (runs_on or (follows and (not ended or lines[0].indent > INDENT)))
    if _is_apart(lines, line, is_full) or (
        line.group and last.group and not together and not runs_on and (ended or not is_full)
    ):
        return False
    return runs_on or _is_aligned_with(lines, line, is_full, together)


def _is_apart(lines: list[Line], line: Line, is_full: bool) -> bool:
    last = lines[-1]
    step = (line.piece.y1 - last.piece.y1) / line.piece.size
    usual = line.column.step
    if len(lines) > 1 and lines[-2].column is line.column:
        usual = (last.piece.y1 - lines[-2].piece.y1) / line.piece.size
    if step <= min(MAX_STEP, max(usual, 1.15) * PARAGRAPH_GAP + 0.1):
        return False
    # A paragraph's second line shows its spacing, which may be wider than the column's.
    is_second = len(lines) == 1 and is_full and not last.is_ended and line.indent < INDENT and not last.piece.bold
    return not (is_second and step < MAX_STEP * (1.3 if line.group and line.group is last.group else 1))


def _is_aligned_with(lines: list[Line], line: Line, is_full: bool, together: bool) -> bool:
    last = lines[-1]
    before, piece, ended = last.piece, line.piece, last.is_ended
    shift = (piece.x0 - before.x0) / piece.size
    is_sibling = lines[0].starts_item and abs(piece.x0 - lines[0].piece.x0) < piece.size
    if line.starts_item and (ended or not is_full or is_sibling or shift > INDENT):
        return False
    if not is_full:
        centred = abs(before.x0 + before.x1 - piece.x0 - piece.x1) < piece.size and last.indent > 1 and abs(shift) > 0.3
        is_close = piece.y1 - before.y1 < 1.7 * piece.size and last.room < last.right / piece.size / 4
        is_ragged = together and last.room < 6 and shift < INDENT and not is_wide(line.text[0])
        return not ended and before.bold == piece.bold and ((centred and is_close) or is_ragged)
    if shift > INDENT:  # a hanging indent
        return len(lines) == 1 and (
            lines[0].starts_item
            or not ended
            or (last.indent < INDENT and last.room < 0.5 and not is_wide(line.text[0]))
        )
    is_outdented = shift < -INDENT and len(lines) > 1
    is_next_short_one = len(lines) == 1 and is_wide(line.text[0]) and abs(shift) < INDENT and 1.5 < line.indent < 2.6
    return not (ended and (is_outdented or is_next_short_one))


def paragraph_block(lines: list[Line], vocabulary: Set[str]) -> Block:
    spans = [
        Locator(page=column.page.number, box=column.page.shown_box(bounds(line.piece for line in own)))
        for column, own in groupby(lines, key=lambda line: line.column)
    ]
    words = [word for line in lines for word in line.piece.words]
    block = Block(Kind.PARAGRAPH, join_lines((line.text for line in lines), vocabulary), spans)
    if len(lines) == 1 and _LETTER_SPACED.fullmatch(block.text):
        block.text = block.text.replace(" ", "")
    if lines[0].is_note:
        block.kind = Kind.FOOTNOTE
    elif (
        lines[0].is_heading
        and may_be_heading(block.text)
        and not block.text.endswith(tuple("了的和与为是"))
        and not block.text.startswith(("•", "o "))
    ):
        block.kind = Kind.HEADING
    block.size = round(median(line.piece.size for line in lines), 1)
    block.bold = all(line.piece.bold for line in lines)
    block.italic = all(word.italic for word in words if word.text.isalpha()) and any(word.italic for word in words)
    return with_trust(block, words)


def with_trust(block: Block, words: Sequence[Word]) -> Block:
    """The block with what OCR thought of its words. A table's rows hold their own doubts."""
    block.confidence = round(sum(word.confidence for word in words) / len(words), 3) if words else 1.0
    block.mends = {word.original: word.text for word in words if word.original}
    block.handwritten = sum(word.handwritten for word in words) * 2 > len(words)
    if block.handwritten:
        block.flag("it is handwritten")
    for word in words if block.table is None else ():
        if word.doubt:
            block.flag(word.doubt)
    return block
