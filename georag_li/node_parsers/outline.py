"""A document's sections, with each block at its place in the Markdown text."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind
from georag_li.document.markdown import BLOCK_GAP, block_pieces, render_text


@dataclass(slots=True)
class Excerpt:
    """A block's Markdown, or a part of it. A table's is empty, since its rows are streamed."""

    block: Block
    text: str
    start: int
    skipped: int = 0  # characters of the block before this part


@dataclass
class Section:
    path: tuple[str, ...]
    excerpts: list[Excerpt] = field(default_factory=list)
    remarks: list[tuple[Block, Excerpt | None]] = field(
        default_factory=list
    )  # comments and revisions, and what they follow


def sections(blocks: list[Block]) -> Iterator[Section]:
    """Each runs from a heading to the next. A heading with nothing under it but a deeper one opens that one's section."""
    open_headings: list[Block] = []
    section = Section(())
    last: Excerpt | None = None
    offset = 0
    for block in blocks:
        if block.kind in (Kind.COMMENT, Kind.REVISION) and not block.withheld:
            section.remarks.append((block, last))
        if not block.in_body:
            continue
        start = offset
        offset += sum(map(len, block_pieces(block))) + len(BLOCK_GAP)
        if block.withheld or (block.kind == Kind.FIGURE and not (block.text or block.labels or block.caption)):
            continue
        if block.kind == Kind.HEADING:
            depth = len(open_headings)
            open_headings = [*(heading for heading in open_headings if _holds(heading, block)), block]
            path = tuple(heading.text for heading in open_headings)
            if len(open_headings) > depth and all(excerpt.block.kind == Kind.HEADING for excerpt in section.excerpts):
                section.path = path
            else:
                yield section
                section = Section(path)
        last = Excerpt(block, "" if block.table else render_text(block), start)
        section.excerpts.append(last)
    yield section


def _holds(heading: Block, other: Block) -> bool:
    if (heading.level or 1) >= (other.level or 1):
        return False
    # Where chapter 3's own heading is lost, 3.1.1 still does not belong to 2.6.
    outer, inner = read_label(heading.text), read_label(other.text)
    numbered = outer is not None and inner is not None and outer.family == inner.family == "decimal"
    return not (
        numbered and outer and inner and len(inner.numbers) > 1 and inner.numbers[: len(outer.numbers)] != outer.numbers
    )


def join(excerpts: list[Excerpt]) -> str:
    """Neighbouring excerpts as they stand in the Markdown."""
    parts = [
        (BLOCK_GAP if index and not excerpt.skipped else "") + excerpt.text for index, excerpt in enumerate(excerpts)
    ]
    return "".join(parts).rstrip()
