"""What stands on the pages, in reading order, to blocks. A paragraph goes on around tables, figures and footnotes."""

from collections.abc import Set

from georag_li.cleaning.kinds import is_caption
from georag_li.document import Block, Kind
from georag_li.readers.layout.paragraphs import FOOTNOTE_MARK, Line, continues, paragraph_block


class Flow:
    def __init__(self, words: Set[str]) -> None:
        self._words = words
        self._parts: list[Block | list[Line]] = []
        self._body: list[Line] = []  # the last paragraph of running text
        self._cut: list[Line] = []  # an earlier one that stopped in mid-sentence
        self._last: list[Line] = []  # the lines of the last part, if it has any
        self._is_interrupted = False

    def aside(self, block: Block) -> None:
        self._parts.append(block)

    def inset(self, block: Block) -> None:
        self._parts.append(block)
        self._last, self._is_interrupted = [], True
        if block.kind == Kind.FORMULA:
            self._body = []

    def line(self, line: Line) -> None:
        last, body = self._last, self._body
        if last and last is not body and last[-1].column is line.column and self._goes_on(last, line):
            last.append(line)
        elif (
            body
            and not line.is_note
            and (self._resumes(body, line) or not self._is_interrupted)
            and continues(body, line)
        ):
            body.append(line)
            self._last, self._is_interrupted = body, False
        elif (
            self._cut
            and line.text[0].islower()
            and not line.is_note
            and self._resumes(self._cut, line)
            and continues(self._cut, line)
        ):
            self._cut.append(line)
            self._body = self._last = self._cut
            self._cut, self._is_interrupted = [], False
        else:
            if body and not body[-1].is_ended and len(body) > 1 and body[-1].room < 2:
                self._cut = body
            self._last = [line]
            self._parts.append(self._last)
            self._is_interrupted = is_caption(line.text) or line.is_caption
            if not line.is_note and not self._is_interrupted:
                self._body = self._last

    def _goes_on(self, lines: list[Line], line: Line) -> bool:
        """A caption or a footnote."""
        if lines[0].is_note or line.is_note:
            return lines[0].is_note == line.is_note and not FOOTNOTE_MARK.match(line.text)
        return continues(lines, line)

    def _resumes(self, lines: list[Line], line: Line) -> bool:
        last = lines[-1]
        return line.column is not last.column and not last.is_ended and not is_caption(line.text)

    def blocks(self) -> list[Block]:
        return [part if isinstance(part, Block) else paragraph_block(part, self._words) for part in self._parts]
