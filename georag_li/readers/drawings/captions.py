"""The figures of a report that are drawings. Charts and photographs are not worth OCR."""

from collections.abc import Iterator

from georag_li.cleaning.kinds import FIGURE_CAPTION
from georag_li.document import Block, Kind
from georag_li.readers.drawings.signs import CAPTION


def captioned_drawings(blocks: list[Block]) -> Iterator[tuple[Block, Block]]:
    """Each figure whose caption calls it a map, plan, section or log. A caption is below it, or else above."""
    body = [block for block in blocks if block.in_body]
    taken: set[int] = set()
    for index, block in enumerate(body):
        if block.kind in (Kind.TABLE, Kind.FIGURE) or not FIGURE_CAPTION.match(block.text):
            continue
        for other in (*body[max(0, index - 1) : index], *body[index + 1 : index + 2]):
            if other.kind == Kind.FIGURE and other.pages == block.pages[:1] and id(other) not in taken:
                taken.add(id(other))
                if CAPTION.search(block.text) and not other.is_drawing:
                    yield other, block
                break
