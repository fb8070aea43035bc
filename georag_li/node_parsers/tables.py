"""A table in chunks of whole rows, each with the caption and the header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from georag_li.cleaning.kinds import FIGURE_CAPTION
from georag_li.document import Kind, Table
from georag_li.document.markdown import BLOCK_GAP, table_head, table_rows
from georag_li.geology.cells import is_value
from georag_li.node_parsers.options import Budget
from georag_li.node_parsers.outline import Excerpt, join
from georag_li.node_parsers.passages import cells_of

MAX_LEAD_LINE = 80  # characters; a longer paragraph is no title or note of units
MAX_LEAD_BLOCKS = 3
MAX_NOTE = 200
MIN_GROUP_ROWS = 3  # a hole or batch with fewer shares a chunk with its neighbours
_NOTE = re.compile(r"备?注|说明|单位|资料来源|(?:Notes?|Sources?)\b|[*†]")


@dataclass
class Framed:
    """A table with the lines that say what it is."""

    excerpt: Excerpt
    lead: list[Excerpt] = field(default_factory=list)
    notes: list[Excerpt] = field(default_factory=list)


@dataclass(slots=True)
class TablePart:
    text: str
    start: int
    rows: range  # of the table, header rows counted
    lines: list[str]


def frame_tables(excerpts: list[Excerpt]) -> Iterator[Framed | list[Excerpt]]:
    """A section as runs of prose and framed tables."""
    prose: list[Excerpt] = []
    index = 0
    while index < len(excerpts):
        excerpt = excerpts[index]
        index += 1
        if excerpt.block.table is None:
            prose.append(excerpt)
            continue
        framed = Framed(excerpt)
        while prose and _leads(prose[-1], framed):
            framed.lead.insert(0, prose.pop())
        while index < len(excerpts) and len(framed.notes) < 2 and _is_note(excerpts[index : index + 2], framed):
            framed.notes.append(excerpts[index])
            index += 1
        if prose:
            yield prose
        yield framed
        prose = []
    if prose:
        yield prose


def _leads(excerpt: Excerpt, framed: Framed) -> bool:
    block = excerpt.block
    if block.kind == Kind.HEADING:
        return True
    if block.kind == Kind.CAPTION:
        return not FIGURE_CAPTION.match(block.text) and len(framed.lead) < MAX_LEAD_BLOCKS
    has_caption = any(other.block.kind in (Kind.CAPTION, Kind.HEADING) for other in framed.lead)
    is_short = block.kind == Kind.PARAGRAPH and len(block.text) <= MAX_LEAD_LINE and "。" not in block.text[:-1]
    return (
        is_short
        and not has_caption
        and len(framed.lead) < MAX_LEAD_BLOCKS
        and not (framed.lead and block.text.endswith(("。", ".")))
    )


def _is_note(coming: list[Excerpt], framed: Framed) -> bool:
    block = coming[0].block
    if block.table is not None or len(block.text) > MAX_NOTE:
        return False
    if block.kind == Kind.CAPTION:  # some reports set it under the table
        is_taken = any(other.block.kind == Kind.CAPTION for other in framed.lead + framed.notes)
        return not is_taken and not FIGURE_CAPTION.match(block.text) and coming[-1].block.table is None
    return block.kind == Kind.FOOTNOTE or (block.kind != Kind.HEADING and _NOTE.match(block.text) is not None)


def sample_of(table: Table) -> str:
    return "".join(islice(table_rows(table), 20)) or table_head(table)


def is_band(line: str) -> bool:
    """A row that only names the rows beneath it, such as `Inferred`."""
    cells = cells_of(line)
    return (
        len(cells) > 1
        and 0 < len(cells[0]) <= MAX_LEAD_LINE
        and not is_value(cells[0])
        and set(cells[1:]) in ({""}, {cells[0]})
    )


def table_parts(framed: Framed, budget: Budget) -> Iterator[TablePart]:
    table = framed.excerpt.block.table
    assert table is not None
    head = table_head(table)
    opening = (join(framed.lead) + BLOCK_GAP if framed.lead else "") + head
    closing = BLOCK_GAP + join(framed.notes) if framed.notes else ""
    room = budget.most - budget.size(opening + closing)
    if budget.size is len:
        room = max(room, budget.most // 3)  # a very wide header would leave one row a chunk
    start = (framed.lead[0] if framed.lead else framed.excerpt).start
    position = framed.excerpt.start + len(head) + 1
    row, band = table.header_rows or 0, ""
    for lines in _row_runs(table, room, budget) if row < len(table) else [[]]:
        carried = [band] if band and lines and not is_band(lines[0]) else []
        yield TablePart("\n".join([opening, *carried, *lines]) + closing, start, range(row, row + len(lines)), lines)
        band = "" if table.is_dataset else next((line for line in reversed(lines) if is_band(line)), band)
        row += len(lines)
        start = position = position + sum(map(len, lines)) + len(lines)


def _row_runs(table: Table, room: int, budget: Budget) -> Iterator[list[str]]:
    """Cut when full, and where a hole or batch ends, unless that one and the next are both tiny."""
    breaks = table.breaks if table.is_dataset else []
    bounds = [table.header_rows or 0, *(row for row in breaks if row > (table.header_rows or 0)), len(table)]
    cuts = {
        row
        for before, row, after in zip(bounds, bounds[1:], bounds[2:], strict=False)
        if max(row - before, after - row) >= MIN_GROUP_ROWS
    }
    size = budget.size
    run: list[str] = []
    used = 0
    for row, line in enumerate(table_rows(table), bounds[0]):
        cost = size(line) + 1
        if run and (used + cost > room or row in cuts):
            held = [run.pop()] if len(run) > 1 and not table.is_dataset and is_band(run[-1]) else []
            yield run
            run, used = held, sum(map(size, held))
        run.append(line)
        used += cost
    yield run
