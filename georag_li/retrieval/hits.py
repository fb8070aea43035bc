"""A chunk found for a question, and how to cite it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from georag_li.geology.search_text import search_tokens
from georag_li.node_parsers.passages import split_passage
from georag_li.node_parsers.tables import is_band

EXCERPT_PARTS = 3  # sentences or rows


@dataclass
class Hit:
    id: str
    text: str
    metadata: dict[str, Any]
    score: float

    @property
    def citation(self) -> str:
        """Such as `reports/a.pdf, p. 7, 3 矿床地质 > 3.2 矿体特征`."""
        metadata = self.metadata
        first, last, label = metadata.get("page_number"), metadata.get("page_end"), "p."
        if first is None:
            first, last, label = (
                metadata.get("line_number"),
                metadata.get("line_end"),
                "row" if "sheet" in metadata else "line",
            )
        place = "" if first is None else f"{label} {first}" + (f"–{last}" if last != first else "")
        return ", ".join(filter(None, (metadata["source_file"], place, metadata["section_path"])))

    def keep(self, rows: Sequence[int]) -> None:
        """Cut a table down to the rows that meet a filter, with their bands and its notes. Prose stays whole."""
        head, parts = split_passage(self.text)
        if head:
            notes = [part for part in parts if not part.startswith("|")]
            self.text = "\n".join([head, *(parts[index] for index in _with_bands(rows, parts))]) + "".join(
                f"\n\n{note}" for note in notes
            )
        self.metadata["matched"] = "\n".join(parts[index].strip() for index in rows)

    def excerpt(self, query: str) -> str:
        """The sentences or rows that match best, in their own order. Rows come under their header."""
        head, parts = split_passage(self.text)
        if "matched" in self.metadata:
            return self.text if head else str(self.metadata["matched"])
        parts = [part for part in parts if not part.startswith("#")] or parts  # the citation names the section
        wanted = set(search_tokens(query))
        matched = [wanted.intersection(search_tokens(part)) for part in parts]
        # A word that every row holds says nothing about which row is meant.
        worth = {token: 1 / max(1, sum(token in tokens for tokens in matched)) for token in wanted}
        scores = [sum(worth[token] for token in tokens) for tokens in matched]
        best = sorted(range(len(parts)), key=lambda index: -scores[index])[:EXCERPT_PARTS]
        chosen = sorted(index for index in best if scores[index] * 2 >= max(scores))
        if head:
            return "\n".join([head, *(parts[index] for index in _with_bands(chosen, parts))])
        return "".join(("… " if index and index - 1 not in chosen else "") + parts[index] for index in chosen).strip()


def _with_bands(rows: Sequence[int], parts: list[str]) -> list[int]:
    bands = [index for index, part in enumerate(parts) if is_band(part)]
    return sorted({*rows, *(max((band for band in bands if band < row), default=row) for row in rows)})


class Hits(list[Hit]):
    """Best first, with what was understood of the question and what must be said of the answer."""

    def __init__(self, hits: Iterable[Hit] = (), understood: str = "", notes: Sequence[str] = ()) -> None:
        super().__init__(hits)
        self.understood, self.notes = understood, list(notes)
