"""A geologist's verdicts, laid over what was read. What was read is kept as it was."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from georag_li.document import Block, Kind, Locator, ParsedFile, Problem, Status, Table
from georag_li.document.identity import stable_id
from georag_li.document.table import CELL_END

VERDICTS = ("accept", "correct", "exclude")


class Correction(NamedTuple):
    root: str
    name: str
    sha256: str
    anchor: str
    original: str  # a row's cells are parted by CELL_END
    doubt: str
    verdict: str
    text: str
    made_at: float


@dataclass
class Unit:
    """What one verdict is about: a block, a table's row, or a notice about the file."""

    anchor: str
    text: str
    doubt: str
    place: Locator
    block: Block | None = None
    row: int | None = None
    notice: Problem | None = None


def units(parsed: ParsedFile, doubtful_only: bool = False) -> Iterator[Unit]:
    """An anchor is a place and the words read there, so it holds when the file is parsed again."""
    seen: Counter[tuple[object, ...]] = Counter()

    def anchor(place: Locator, text: str) -> str:
        seen[key := (place.page, place.line, place.paragraph, place.sheet, text)] += 1
        return stable_id(*key, seen[key])

    for notice in parsed.notices:
        if notice.status == Status.REVIEW:
            place = Locator(page=notice.page, line=notice.line)
            yield Unit(anchor(place, notice.message), "", notice.message, place, notice=notice)
    for block in parsed.blocks:
        if block.kind == Kind.FURNITURE:
            continue
        if block.doubts or not block.table:
            text = block.text or "; ".join(label for label, _ in block.labels)
            unit = Unit(anchor(block.place, text), text, "; ".join(block.doubts), block.place, block)
            yield from [unit] if unit.doubt or (text and not doubtful_only) else []
        if (table := block.table) and (table.doubts or not doubtful_only):
            for row, cells in enumerate(table):
                if row in table.doubts or not doubtful_only:
                    span = next((span for span in block.spans if span.page == table.page_of(row)), block.place)
                    place = Locator(table.page_of(row), span.box, table.line_of(row), span.paragraph, span.sheet)
                    text = CELL_END.join(cells)
                    yield Unit(
                        anchor(place, text if place.line else f"{row}{text}"),
                        text,
                        table.doubts.get(row, ""),
                        place,
                        block,
                        row,
                    )


def apply(parsed: ParsedFile, corrections: Sequence[Correction]) -> None:
    by_anchor = {correction.anchor: correction for correction in corrections if correction.sha256 == parsed.sha256}
    rows: dict[int, tuple[Block, dict[int, Correction]]] = {}
    for unit in [unit for unit in units(parsed) if unit.anchor in by_anchor] if by_anchor else ():
        correction, block = by_anchor[unit.anchor], unit.block
        if unit.notice is not None:
            parsed.notices.remove(unit.notice)
        elif block is not None and unit.row is not None:
            rows.setdefault(id(block), (block, {}))[1][unit.row] = correction
        elif block is not None:
            block.doubts, block.confidence, block.withheld = [], 1.0, correction.verdict == "exclude"
            if correction.verdict == "correct":
                block.text, block.labels = correction.text, []
    for block, changes in rows.values():
        assert block.table is not None
        block.table = _corrected(block.table, changes)


def _corrected(table: Table, changes: dict[int, Correction]) -> Table:
    result = Table(header_rows=table.header_rows)
    result.is_dataset, result.null, breaks = table.is_dataset, table.null, set(table.breaks)
    for row, cells in enumerate(table):
        change = changes.get(row)
        if row in breaks:
            result.breaks.append(len(result))
        if change and change.verdict == "exclude":
            result.header_rows = (result.header_rows or 0) - (row < (table.header_rows or 0))
            continue
        if row in table.doubts and not change:
            result.doubts[len(result)] = table.doubts[row]
        result.append(
            change.text.split(CELL_END) if change and change.verdict == "correct" else cells,
            table.page_of(row),
            table.line_of(row),
        )
    return result
