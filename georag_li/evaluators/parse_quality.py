"""How well files are read, against files that a person has written out."""

import os
from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from georag_li.document import Block, Kind
from georag_li.document.markdown import to_markdown
from georag_li.errors import GeoragError, import_extra
from georag_li.evaluators.gold import comparable
from georag_li.geology.measurements import extract_measurements
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_files
from georag_li.readers.sources import find_sources
from georag_li.readers.text.decoding import decode
from georag_li.readers.text.markdown import read_markdown

ALIKE = 0.8  # for two paragraphs to be the same one


def parse_quality(
    inputs: str | os.PathLike[str], truth: str | os.PathLike[str], **options: Any
) -> dict[str, dict[str, float]]:
    """For each input `a/b.pdf`, `truth/a/b.pdf.md` is what it should give. A figure that the truth can't define is left out."""
    sources = find_sources(inputs)
    if missing := [source.name for source in sources if not Path(truth, f"{source.name}.md").is_file()]:
        raise GeoragError(f"{truth} has no Markdown for {', '.join(missing)}")
    return {
        parsed.source: _figures(parsed.body, read_markdown(decode(Path(truth, f"{parsed.source}.md").read_bytes())[0]))
        for parsed in parse_files(sources, ReadOptions(**options))
    }


def _figures(found: list[Block], truth: list[Block]) -> dict[str, float]:
    distance = import_extra("rapidfuzz.distance", "eval", "Measuring parse quality").Levenshtein
    figures = {}
    if wanted := _text(truth):
        figures["character_error"] = distance.distance(_text(found), wanted) / len(wanted)
    for name, items in (("field_f1", _fields), ("heading_tree_f1", _heading_tree), ("table_cell_f1", _cell_pairs)):
        ours, theirs = Counter(items(found)), Counter(items(truth))
        if theirs:
            figures[name] = 2 * (ours & theirs).total() / (ours.total() + theirs.total())
    if paragraphs := _paragraphs(truth):
        own, ends = _paragraphs(found), list[int]()
        for paragraph in paragraphs:  # the longest run of them that comes in order
            likeness, place = max(
                ((distance.normalized_similarity(paragraph, text), i) for i, text in enumerate(own)), default=(0, 0)
            )
            if likeness > ALIKE:
                at = bisect(ends, place)
                ends[at : at + 1] = [place]
        figures["paragraph_order"] = len(ends) / len(paragraphs)
    return {name: round(value, 3) for name, value in figures.items()}


def _text(blocks: list[Block]) -> str:
    return comparable("".join("".join(map("".join, block.table)) if block.table else block.text for block in blocks))


def _paragraphs(blocks: list[Block]) -> list[str]:
    return [comparable(block.text) for block in blocks if block.kind != Kind.HEADING and block.text and not block.table]


def _fields(blocks: list[Block]) -> Iterable[Hashable]:
    return ((m.quantity, m.analyte, m.low, m.high, m.comparator) for m in extract_measurements(to_markdown(blocks)))


def _heading_tree(blocks: list[Block]) -> Iterable[Hashable]:
    """Each heading with the one that it stands under."""
    above: list[Block] = []
    for block in (block for block in blocks if block.kind == Kind.HEADING):
        above = [other for other in above if (other.level or 1) < (block.level or 1)]
        yield comparable(above[-1].text) if above else "", comparable(block.text)
        above.append(block)


def _cell_pairs(blocks: list[Block]) -> Iterable[Hashable]:
    """Each filled cell with the next one to its right, and below it."""
    for rows in ([list(map(comparable, row)) for row in block.table] for block in blocks if block.table):
        for way, lines in (("right", rows), ("below", zip(*rows, strict=True))):
            yield from ((way, a, b) for line in lines for a, b in pairwise(filter(None, line)) if a != b)
