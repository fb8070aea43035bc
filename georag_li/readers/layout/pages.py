"""Pages of positioned words to blocks."""

import re
from collections.abc import Iterator, Sequence, Set
from statistics import median

from georag_li.cleaning.kinds import is_caption
from georag_li.cleaning.lines import vocabulary
from georag_li.document import Block, Kind, Locator
from georag_li.readers.layout.cells import Grid
from georag_li.readers.layout.columns import Item, text_columns
from georag_li.readers.layout.furniture import find_furniture
from georag_li.readers.layout.geometry import Page, Piece, bounds, joined, mark_scripts, pieces_of, rows_of
from georag_li.readers.layout.paragraphs import Column, Line, continues, paragraph_block
from georag_li.readers.layout.ruled_tables import find_ruled_tables
from georag_li.readers.layout.table_regions import find_lined_tables, split_off_tables

FOOTNOTE_SIZE = 0.93  # of the body's size, at most
FOOTNOTE_ZONE = 0.7  # of the page's height, from its top
_FOOTNOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹①-⑳*†‡]|\d{1,2}[ )）]|收稿日期|基金项目|作者简介")


def read_pages(pages: Sequence[Page]) -> list[Block]:
    grids, loose = [], []
    for page in pages:
        for piece in () if page.is_scan else pieces_of(page.words):
            mark_scripts(piece)
        grids.append(list(find_ruled_tables(page, page.words)))
        taken = {id(word) for grid in grids[-1] for word in grid.words}
        loose.append(pieces_of(word for word in page.words if id(word) not in taken))
    flow = _Flow(vocabulary(word.text for page in pages for word in page.words))
    for page, ruled, pieces, furniture in zip(pages, grids, loose, find_furniture(pages, loose), strict=True):
        flow.aside([Block(Kind.FURNITURE, text, [Locator(page=page.number)]) for text in page.watermarks])
        for line in map(joined, rows_of(furniture)):
            flow.aside(
                [Block(Kind.FURNITURE, line.text, [Locator(page=page.number, box=page.shown_box(bounds([line])))])]
            )
        _read_page(page, ruled, _without(pieces, furniture), flow)
    return flow.finish()


def _without(pieces: list[Piece], others: list[Piece]) -> list[Piece]:
    gone = set(map(id, others))
    return [piece for piece in pieces if id(piece) not in gone]


def _read_page(page: Page, ruled: list[Grid], pieces: list[Piece], flow: "_Flow") -> None:
    lined = list(find_lined_tables(page.level_rules, pieces))
    taken = {id(word) for grid in lined for word in grid.words}
    pieces = [piece for piece in pieces if id(piece.words[0]) not in taken]
    body_size = median(piece.size for piece in pieces for _ in range(1 + len(piece.text) // 10)) if pieces else 0
    for items in text_columns([*pieces, *ruled, *lined]):
        parts = list(_top_down(items, page))
        lines = [part for part in parts if isinstance(part, Piece)]
        column = Column.of(page, lines) if lines else Column(page, 0, 0, 0)
        notes = _first_footnote(parts, body_size, page)
        for index, part in enumerate(parts):
            if isinstance(part, Grid):
                flow.table(part, page)
            else:
                flow.line(Line(part, part.text, column), is_note=index >= notes)


def _top_down(items: list[Item], page: Page) -> Iterator[Item]:
    pieces = [item for item in items if isinstance(item, Piece)]
    for grid in sorted((item for item in items if isinstance(item, Grid)), key=lambda grid: grid.y0):
        above = [piece for piece in pieces if piece.y0 + piece.y1 < 2 * grid.y0]
        yield from split_off_tables(rows_of(above), page.level_rules)
        yield grid
        pieces = _without(pieces, above)
    yield from split_off_tables(rows_of(pieces), page.level_rules)


def _first_footnote(parts: list[Item], body_size: float, page: Page) -> int:
    first = len(parts)
    for index in range(len(parts) - 1, 0, -1):
        part = parts[index]
        if isinstance(part, Grid) or part.size > body_size * FOOTNOTE_SIZE or part.y0 < page.height * FOOTNOTE_ZONE:
            break
        if _FOOTNOTE_MARK.match(part.text):
            first = index
    return first


class _Flow:
    """Blocks in reading order. Furniture, footnotes and tables wait while a paragraph goes on around them."""

    def __init__(self, words: Set[str]) -> None:
        self._words = words
        self._blocks: list[Block] = []
        self._lines: list[Line] = []
        self._note: list[Line] = []
        self._waiting: list[Block] = []

    def aside(self, blocks: list[Block]) -> None:
        self._close_note()
        (self._waiting if self._lines else self._blocks).extend(blocks)

    def line(self, line: Line, is_note: bool) -> None:
        if is_note:
            if _FOOTNOTE_MARK.match(line.text):
                self._close_note()
            self._note.append(line)
            return
        self._close_note()
        if self._lines and (
            not continues(self._lines, line)
            or (is_caption(self._lines[0].text) and line.column is not self._lines[0].column)
        ):
            self._close()
        self._lines.append(line)

    def table(self, grid: Grid, page: Page) -> None:
        self._close()
        words = grid.words
        block = Block(
            Kind.TABLE,
            spans=[Locator(page=page.number, box=page.shown_box(bounds([grid])))],
            table=grid.table(page.number, self._words),
        )
        block.confidence = round(sum(word.confidence for word in words) / len(words), 3)
        self._blocks.append(block)

    def finish(self) -> list[Block]:
        self._close()
        return self._blocks

    def _close_note(self) -> None:
        if note := self._note:
            self._note = []
            self.aside([paragraph_block(note, self._words, Kind.FOOTNOTE)])

    def _close(self) -> None:
        self._close_note()
        if self._lines:
            self._blocks.append(paragraph_block(self._lines, self._words))
        self._blocks += self._waiting
        self._lines, self._waiting = [], []
