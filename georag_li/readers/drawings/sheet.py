"""A drawing's labels to blocks: one figure, its tables, and each label that is in doubt."""

import re
from collections.abc import Sequence
from statistics import median

from georag_li.document import Block, Box, Kind, Locator, Table
from georag_li.readers.drawings.labels import callouts
from georag_li.readers.drawings.logs import read_log
from georag_li.readers.drawings.margins import TITLE_FIELD, legend, title_block
from georag_li.readers.drawings.signs import LOG, SCALE, bare, titles
from georag_li.readers.drawings.ticks import MAX_DEGREES, extent
from georag_li.readers.layout.geometry import Page, Word, bounds, without
from georag_li.readers.layout.ruled_tables import find_ruled_tables

TITLE_SIZE = 1.5  # times the usual label, for a title that does not say what kind of drawing it is
CAPTIONED_TITLE_SIZE = 1.25  # under a caption, smaller words such as "section line" are no title
_SYMBOL = re.compile(r"([^\dⅠ-Ⅻ①-⑳])\1*")  # OCR reads crossed hammers as 父


def drawing_blocks(page: Page, labels: Sequence[Word], caption: str = "", box: Box | None = None) -> list[Block]:
    """`box` is a figure's place on a page of a report. Without it the page is the drawing."""

    def place(own: Box) -> list[Locator]:
        return [Locator(page.number, page.shown_box(own))]

    named = titles(labels)
    tables, rest = _tables(page, labels, any(LOG.search(text) for text in (caption, *map(bare, named))))
    bounded, ticks = extent([label for label in rest if not label.doubt], page)
    rest = [label for label in without(rest, ticks) if not (page.is_scan and _SYMBOL.fullmatch(label.text))]
    fields, in_block = title_block(rest, page)
    entries, in_legend = legend(without(rest, [*in_block, *named]), page)
    title = _title(named, fields, rest, caption)
    figure = Block(Kind.FIGURE, spans=place(box or bounds(labels)), caption=caption or title, is_drawing=True)
    scales = (match[1] for label in labels if not label.doubt and (match := SCALE.search(label.text)))
    figure.details = {"title": title, "scale": next((f"1:{scale}" for scale in scales), "")} | fields
    figure.details = {name: value for name, value in figure.details.items() if value}
    figure.legend, figure.extent = entries, bounded
    sure = [label for label in (*rest, *ticks) if not label.doubt]
    figure.labels = [(bare(label), page.shown_box(bounds([label]))) for label in sure]
    figure.confidence = round(sum(label.confidence for label in sure) / len(sure), 3) if sure else 1.0
    loose = without(rest, [*in_block, *in_legend])
    figure.text = _text(figure, fields, [label for label in loose if not label.doubt and bare(label) != title])
    for label in (*in_block, *in_legend):
        if label.doubt:
            figure.flag(label.doubt)
    blocks = [figure]
    for label in (label for label in loose if label.doubt):
        blocks.append(Block(Kind.FIGURE, bare(label), place(bounds([label])), is_drawing=True))
        blocks[-1].flag(f"a label of a drawing: {label.doubt}")
    for table, own in tables:
        blocks += [Block(Kind.CAPTION, title, place(own))] if title and not caption else []
        blocks.append(Block(Kind.TABLE, spans=place(own), table=table))
    return blocks


def _tables(page: Page, labels: Sequence[Word], is_log: bool) -> tuple[list[tuple[Table, Box]], list[Word]]:
    """A log's columns, or the tables of figures that a plan carries; and the labels that are left."""
    if is_log and (log := read_log(labels, page))[0]:
        return [(table, log[2]) for table in log[0]], without(labels, log[1])
    grids = [grid for grid in find_ruled_tables(page, [label for label in labels if not label.angle]) if grid.is_clean]
    tables = [(grid.table(page.number, frozenset()), bounds([grid])) for grid in grids]
    return tables, without(labels, (word for grid in grids for word in grid.words))


def _title(named: list[Word], fields: dict[str, str], labels: list[Word], caption: str) -> str:
    if stated := next((value for name, value in fields.items() if TITLE_FIELD.fullmatch(name)), ""):
        return stated
    usual = median([label.size for label in labels] or [0])
    if named and (not caption or named[0].size > CAPTIONED_TITLE_SIZE * usual):
        return bare(named[0])
    largest = max(labels, key=lambda label: label.size, default=None)
    return bare(largest) if largest and not caption and largest.size > TITLE_SIZE * usual else ""


def _text(figure: Block, fields: dict[str, str], loose: list[Word]) -> str:
    """A line for each thing, so that no label's number is read with another's unit."""
    title = figure.details.get("title", "")
    lines = [f"[figure: {title}]" if title else "[figure]"]
    lines += (f"{name}: {value}" for name, value in fields.items() if value != title)
    lines += [f"Legend: {'; '.join(figure.legend)}"] if figure.legend else []
    if figure.extent:
        west, south, east, north = figure.extent
        if abs(east) <= MAX_DEGREES:
            lines.append(f"Bounds: longitude {west:.4f}° to {east:.4f}°, latitude {south:.4f}° to {north:.4f}°")
        else:
            lines.append(f"Bounds: grid east {west:.0f} to {east:.0f}, grid north {south:.0f} to {north:.0f}")
    return "\n".join([*lines, *dict.fromkeys("; ".join(map(bare, group)) for group in callouts(loose))])
