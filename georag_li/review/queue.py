"""The doubts of a knowledge base, worst first, and verdicts on them."""

import json
import os
import random
import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from georag_li.document import Box, ParsedFile, Status
from georag_li.document.identity import stable_id
from georag_li.document.table import CELL_END
from georag_li.errors import GeoragError
from georag_li.geology.search_text import search_tokens
from georag_li.readers.records import read_records
from georag_li.retrieval.hits import Hit
from georag_li.retrieval.knowledge_base import KnowledgeBase
from georag_li.retrieval.rows import write_csv
from georag_li.store.corrections import VERDICTS, Correction, Unit, units

SOURCE_CHANGED = "the source has changed since this was reviewed"
CELL_JOINT = " | "  # in a spreadsheet
WITHOUT_DIGITS = 0.5  # what a doubt weighs where no number is at stake
_VERDICT_NAMES = {"接受": "accept", "更正": "correct", "排除": "exclude"}


@dataclass
class Item:
    root: str
    source: str
    sha256: str
    anchor: str
    cells: list[str]  # a row's, or a block's one text
    header: list[str]  # empty unless it is a row
    doubt: str
    page: int | None = None
    box: Box | None = None
    line: int | None = None
    earlier: str = ""  # a verdict that no longer applies
    is_editable: bool = True

    @property
    def id(self) -> str:
        return stable_id(self.sha256, self.anchor)


def _item(parsed: ParsedFile, unit: Unit) -> Item:
    table = unit.block.table if unit.block else None
    header = table.column_names if table and unit.row is not None else []
    place, is_editable = unit.place, bool(header) or (unit.block is not None and table is None)
    cells = unit.text.split(CELL_END)
    return Item(
        parsed.root,
        parsed.source,
        parsed.sha256,
        unit.anchor,
        cells,
        header,
        unit.doubt,
        place.page,
        place.box,
        place.line,
        "",
        is_editable,
    )


def kind_of(doubt: str) -> str:
    """A doubt without its particulars."""
    return re.sub(r"\s+\S*\d.*|[:;].*", "", doubt)


class Review:
    def __init__(self, knowledge_base: KnowledgeBase) -> None:
        self.knowledge_base = knowledge_base

    def queue(self) -> list[Item]:
        """Doubts about numbers come first, and kinds of doubt that have proved real before those that have not."""
        corrections = self.knowledge_base.corrections()
        done = {(c.sha256, c.anchor) for c in corrections}
        wanted = {state.name for state in self.knowledge_base.files() if state.status != Status.OK} | {
            c.name for c in corrections
        }
        items: dict[str, Item] = {}
        for parsed in (
            parsed for name in sorted(wanted) for parsed in self.knowledge_base.documents(name, corrected=False)
        ):
            doubtful = (
                _item(parsed, unit)
                for unit in units(parsed, doubtful_only=True)
                if (parsed.sha256, unit.anchor) not in done
            )
            items |= {item.id: item for item in (*doubtful, *_returned(parsed, corrections))}
        judged, real = (
            Counter(kind_of(c.doubt) for c in corrections),
            Counter(kind_of(c.doubt) for c in corrections if c.verdict != "accept"),
        )

        def weight(item: Item) -> float:
            chance = (real[kind_of(item.doubt)] + 1) / (judged[kind_of(item.doubt)] + 2)
            return bool(item.earlier) + chance * (1 if re.search(r"\d", "".join(item.cells)) else WITHOUT_DIGITS)

        return sorted(items.values(), key=lambda item: -weight(item))

    def sample(self, count: int = 20, seed: int | None = None) -> list[Item]:
        """For a spot check: files at random, and in each a block or row at random."""
        draw, names = random.Random(seed), [s.name for s in self.knowledge_base.files() if s.status != Status.REJECTED]
        done = {(c.sha256, c.anchor) for c in self.knowledge_base.corrections()}
        items: list[Item] = []
        for name, wanted in Counter(draw.choices(names, k=count) if names else ()).items():
            for parsed in self.knowledge_base.documents(name, corrected=False):
                open_units = [unit for unit in units(parsed) if (parsed.sha256, unit.anchor) not in done]
                items += (_item(parsed, unit) for unit in draw.sample(open_units, min(wanted, len(open_units))))
        return items[:count]

    def find(self, query: str, count: int = 10) -> list[Item]:
        """For each hit, the block or row that matches best."""
        wanted = set(search_tokens(query))
        return [item for hit in self.knowledge_base.search(query, count) if (item := self._source_of(hit, wanted))]

    def _source_of(self, hit: Hit, wanted: set[str]) -> Item | None:
        changed = {
            c.anchor: c.text
            for c in self.knowledge_base.corrections()
            if c.verdict == "correct" and c.sha256 == hit.metadata["sha256"]
        }
        shown = hit.metadata.get("matched") or hit.text
        for parsed in self.knowledge_base.documents(hit.metadata["source_file"], corrected=False):
            texts = ((unit, changed.get(unit.anchor, unit.text).replace(CELL_END, " | ")) for unit in units(parsed))
            own = [
                (unit, text)
                for unit, text in texts
                if text and (text in shown or shown[-40:] in text or shown[:40] in text)
            ]
            if own and parsed.sha256 == hit.metadata["sha256"]:
                unit, _ = max(own, key=lambda pair: len(wanted.intersection(search_tokens(pair[1]))))
                item = _item(parsed, unit)
                item.earlier = (
                    f"correct: {changed[unit.anchor].replace(CELL_END, CELL_JOINT)}" if unit.anchor in changed else ""
                )
                return item
        return None

    def decide(self, item: Item, verdict: str, cells: Sequence[str] | str = ()) -> None:
        """`accept`, `exclude`, or `correct` with the right text or cells. It is searchable on return."""
        self.knowledge_base.correct([_correction(item, verdict, [cells] if isinstance(cells, str) else list(cells))])

    def undo(self, item: Item) -> None:
        self.knowledge_base.correct([], withdrawn=[(item.sha256, item.anchor)])

    def export_queue(self, path: str | os.PathLike[str]) -> int:
        """As a new CSV file. Fill in `verdict`, and `corrected` where the text is wrong."""
        rows = (
            {
                "id": item.id,
                "source": item.source,
                "page": item.page or "",
                "line": item.line or "",
                "doubt": item.doubt,
            }
            | {
                "header": CELL_JOINT.join(item.header),
                "read": CELL_JOINT.join(item.cells),
                "verdict": "",
                "corrected": "",
            }
            for item in self.queue()
        )
        with Path(path).open("x", encoding="utf-8-sig", newline="") as file:
            return write_csv(rows, file)

    def import_verdicts(self, path: str | os.PathLike[str]) -> int:
        """All of the sheet's verdicts, or none if a line is faulty."""
        items = {item.id: item for item in self.queue()}
        done = {stable_id(c.sha256, c.anchor) for c in self.knowledge_base.corrections()}
        corrections, faults = [], []
        for line, row in read_records(Path(path), ("id", "verdict", "corrected"), {}):
            verdict = _VERDICT_NAMES.get(row["verdict"], row["verdict"].lower()) or "correct" * bool(row["corrected"])
            if not verdict or row["id"] in done:
                continue
            try:
                if (item := items.get(row["id"])) is None:
                    raise GeoragError("it is no longer in the queue")
                cells = [cell.strip() for cell in row["corrected"].split("|")] if item.header else [row["corrected"]]
                corrections.append(_correction(item, verdict, cells if row["corrected"] else []))
            except GeoragError as error:
                faults.append(f"line {line}: {error}")
        if faults:
            raise GeoragError(f"{path}, {'; '.join(faults)}")
        self.knowledge_base.correct(corrections)
        return len(corrections)

    def export_labels(self, path: str | os.PathLike[str]) -> int:
        """Verdicts as a gold set for `georag eval`: the right words are the evidence, and what was read is kept."""
        kept = [c for c in self.knowledge_base.corrections() if c.verdict != "exclude" and (c.text or c.original)]
        with Path(path).open("x", encoding="utf-8") as file:
            for c in kept:
                cells = list(filter(None, (c.text or c.original).split(CELL_END)))
                label = {
                    "question": " ".join(cells),
                    "kind": c.verdict,
                    "answers": [{"source": c.name, "evidence": cells}],
                }
                file.write(
                    json.dumps(label | {"read": c.original.split(CELL_END), "sha256": c.sha256}, ensure_ascii=False)
                    + "\n"
                )
        return len(kept)


def _correction(item: Item, verdict: str, cells: list[str]) -> Correction:
    if verdict not in VERDICTS:
        raise GeoragError(f"a verdict is accept, correct or exclude, not {verdict!r}")
    if verdict == "correct" and not (item.is_editable and len(cells) == len(item.cells) and any(map(str.strip, cells))):
        raise GeoragError(
            f"a correction needs {len(item.cells)} cell(s) of text" if item.is_editable else "this can only be accepted"
        )
    if verdict != "correct" and cells:
        raise GeoragError(f"it has a corrected text, but its verdict is {verdict}")
    text = CELL_END.join(" ".join(cell.split()) for cell in cells)
    return Correction(
        item.root,
        item.source,
        item.sha256,
        item.anchor,
        CELL_END.join(item.cells),
        item.doubt,
        verdict,
        text,
        time.time(),
    )


def _returned(parsed: ParsedFile, corrections: Sequence[Correction]) -> Iterator[Item]:
    """Corrections that no longer apply, each at the most similar place in the file as it now reads."""
    own = [c for c in corrections if (c.root, c.name) == (parsed.root, parsed.source) and c.verdict != "accept"]
    current = list(units(parsed)) if own else []
    anchors, settled = {unit.anchor for unit in current}, {c.anchor for c in corrections if c.sha256 == parsed.sha256}
    for correction in own:
        if current and (correction.sha256 != parsed.sha256 or correction.anchor not in anchors):
            wanted = set(search_tokens(correction.original))
            unit = max(
                current, key=lambda u: (u.text == correction.original, len(wanted.intersection(search_tokens(u.text))))
            )
            if unit.anchor not in settled:
                item = _item(parsed, unit)
                item.doubt, item.earlier = (
                    SOURCE_CHANGED,
                    f"{correction.verdict}: {(correction.text or correction.original).replace(CELL_END, CELL_JOINT)}",
                )
                yield item
