"""Pages of positioned words to blocks."""

from collections.abc import Callable, Iterator, Sequence, Set
from statistics import median

from georag_li.cleaning.lines import vocabulary
from georag_li.document import Block, Kind, Locator
from georag_li.readers.drawings.sheet import drawing_blocks
from georag_li.readers.layout.arrangement import by_geometry, by_regions, is_plain
from georag_li.readers.layout.cells import Grid, cell_text
from georag_li.readers.layout.columns import text_columns
from georag_li.readers.layout.flow import Flow
from georag_li.readers.layout.formulas import UNRECOVERED, looks_like_formula, read_formula
from georag_li.readers.layout.furniture import find_furniture, take_stamps
from georag_li.readers.layout.geometry import (
    Page,
    Piece,
    Placed,
    Region,
    bounds,
    clusters,
    inside,
    joined,
    mark_scripts,
    pieces_of,
    rows_of,
    without,
)
from georag_li.readers.layout.items import FORMULA, PICTURE, Group, Item
from georag_li.readers.layout.paragraphs import Column, Line, mark_footnotes, with_trust
from georag_li.readers.layout.ruled_tables import find_ruled_tables
from georag_li.readers.layout.table_regions import split_off_tables

MIN_PAGES_FOR_HABITS = 3  # fewer show neither what is furniture nor which type is the body's
MIN_LABELS = 4  # over a picture, before it may be a table, a chart or a box of text
Survey = Callable[[Page], list[Region]]
Check = Callable[[Page, Grid], None]
Part = Line | Grid | Group


def read_pages(pages: Sequence[Page], survey: Survey | None = None, check: Check | None = None) -> list[Block]:
    """`survey` is asked for the regions of pages where geometry is unsure, and `check` looks at doubtful tables."""
    take_stamps(pages)
    grids, loose, notes = [], [], {}
    for page in pages:
        notes[page.number] = _take_notes(page)
        pieces = pieces_of(page.words)
        for piece in () if page.is_scan else pieces:
            mark_scripts(piece)
        grids.append(list(find_ruled_tables(page, page.words)))
        taken = {id(word) for grid in grids[-1] for word in grid.words}
        loose.append(pieces_of(word for word in page.words if id(word) not in taken) if taken else pieces)
    words = vocabulary(word.text for page in pages for word in page.words)
    flow = Flow(words)
    for page, ruled, pieces, furniture in zip(pages, grids, loose, find_furniture(pages, loose), strict=True):
        for block in drawing_blocks(page, page.labels) if page.labels else ():
            flow.inset(block)
        pieces = without(pieces, furniture)
        parts = _parts(page, by_geometry(page, ruled, pieces))
        if (
            survey
            and not page.regions
            and page.words
            and (len(pages) < MIN_PAGES_FOR_HABITS or _is_unsure(page, parts))
        ):
            page.regions = survey(page)
        if page.regions:
            items, more = by_regions(page, ruled, pieces, page.regions)
            parts, furniture = _parts(page, items), furniture + more
        for note in notes[page.number]:
            flow.aside(note)
        figures = [part for part in parts if isinstance(part, Group) and part.kind == PICTURE]
        for block in _furniture(page, furniture, figures):
            flow.aside(block)
        for part in parts:
            if isinstance(part, Line):
                flow.line(part)
            elif isinstance(part, Grid):
                if check and part.is_doubtful:
                    check(page, part)
                flow.inset(_table(part, page, words))
            else:
                flow.inset(_formula(part, page) if part.kind == FORMULA else _figure(part, page))
    return flow.blocks()


def _take_notes(page: Page) -> list[Block]:
    """Handwriting among print is read apart from it, unless it fills in a table."""
    written = [word for word in page.words if word.handwritten]
    if not written or len(written) == len(page.words):
        return []
    written = without(written, (word for grid in find_ruled_tables(page, page.words) for word in grid.words))
    page.words = without(page.words, written)
    notes = []
    for box in clusters((bounds([word]) for word in written), max((word.size for word in written), default=0)):
        words = [word for word in written if inside(word, box)]
        written = without(written, words)
        if words:
            notes.append(
                with_trust(Block(Kind.PARAGRAPH, cell_text(words), [Locator(page.number, page.shown_box(box))]), words)
            )
    return notes


def _is_unsure(page: Page, parts: list[Part]) -> bool:
    lines = [part for part in parts if isinstance(part, Line)]
    return (
        sum(line.is_spread for line in lines) >= 3
        or any(looks_like_formula(line.piece) for line in lines)
        or any(isinstance(part, Group) and len(part.pieces) >= MIN_LABELS for part in parts)
        or any(isinstance(part, Grid) and not is_plain(part, page) and not part.is_clean for part in parts)
    )


def _parts(page: Page, items: list[Item]) -> list[Part]:
    sizes = [p.size for item in items for p in _text_of(item) for _ in range(1 + len(p.text) // 10)]
    parts: list[Part] = []
    for members in text_columns(items):
        found = list(_top_down(members, page))
        column = Column.of(page, [part for part, _ in found if isinstance(part, Piece)])
        own = [column.line(part, group) if isinstance(part, Piece) else part for part, group in found]
        column.narrow([part for part in own if isinstance(part, Line)])
        mark_footnotes([part if isinstance(part, Line) else None for part in own], median(sizes or [0]))
        parts += own
    return parts


def _text_of(item: Item) -> list[Piece]:
    if isinstance(item, Group):
        return [] if item.kind in (PICTURE, FORMULA) else item.pieces
    return [item] if isinstance(item, Piece) else []


def _top_down(items: list[Item], page: Page) -> Iterator[tuple[Item, Group | None]]:
    """A column's lines and insets, each line with the group that the model put it in."""
    pieces = [item for item in items if isinstance(item, Piece)]
    whole = [item for item in items if not isinstance(item, Piece)]
    for item in (*sorted(whole, key=lambda item: (_shelf(item, whole), item.x0)), None):
        above = [piece for piece in pieces if item is None or piece.y0 + piece.y1 < 2 * item.y0 + piece.size]
        yield from ((part, None) for part in split_off_tables(rows_of(above), page.level_rules))
        pieces = without(pieces, above)
        if isinstance(item, Group) and _text_of(item):
            yield from ((part, item) for part in split_off_tables(rows_of(item.pieces), page.level_rules))
        elif item is not None:
            yield item, None


def _shelf(item: Placed, others: Sequence[Placed]) -> float:
    """The top of what stands side by side with it."""
    return min(
        other.y0
        for other in others
        if other is item or (abs(other.y0 - item.y0) < 5 and (other.x1 <= item.x0 or item.x1 <= other.x0))
    )


def _place(item: Placed, page: Page) -> list[Locator]:
    return [Locator(page=page.number, box=page.shown_box(bounds([item])))]


def _furniture(page: Page, pieces: list[Piece], figures: list[Group]) -> Iterator[Block]:
    """Slanted text is a watermark, unless it is small and within a figure."""
    marks: dict[str, Block] = {}
    for word in page.slanted:
        figure = next((f for f in figures if inside(word, bounds([f])) and word.size < page.height / 50), None)
        if figure:
            figure.pieces.append(Piece.of([word]))
        else:
            marks.setdefault(word.text, Block(Kind.FURNITURE, word.text, _place(word, page)))
    yield from marks.values()
    yield from (Block(Kind.FURNITURE, line.text, _place(line, page)) for line in map(joined, rows_of(pieces)))


def _table(grid: Grid, page: Page, vocabulary: Set[str]) -> Block:
    if page.is_scan:
        grid.mend_letters()
    block = Block(Kind.TABLE, spans=_place(grid, page), table=grid.table(page.number, vocabulary))
    block.confidence = round(grid.confidence * with_trust(block, grid.words).confidence, 3)
    page.cells += (bounds(cell) for cell in grid.distinct if cell)
    return block


def _formula(group: Group, page: Page) -> Block:
    latex, is_sure = read_formula(group.pieces, page.level_rules)
    block = Block(Kind.FORMULA, latex, _place(group, page))
    if page.is_scan or not is_sure:
        block.flag(UNRECOVERED)
    return block


def _figure(group: Group, page: Page) -> Block:
    block = Block(Kind.FIGURE, spans=_place(group, page))
    pieces = [piece for row in rows_of(group.pieces) for piece in row]
    block.labels = [(piece.text, page.shown_box(bounds([piece]))) for piece in pieces]
    return with_trust(block, [word for piece in pieces for word in piece.words])
