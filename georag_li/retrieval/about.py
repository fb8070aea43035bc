"""All that a knowledge base holds on one hole, ore body or deposit."""

from collections.abc import Iterable
from dataclasses import dataclass

from georag_li.geology.measurements import extract_measurements
from georag_li.geology.names import name_pattern
from georag_li.geology.quantities import Measurement
from georag_li.geology.search_text import fold
from georag_li.node_parsers.passages import split_passage
from georag_li.retrieval.hits import Hit


@dataclass
class Mention:
    citation: str
    text: str  # the rows or sentences that concern it
    measurements: list[Measurement]
    metadata: dict[str, object]


def mentions(name: str, hits: Iterable[Hit]) -> list[Mention]:
    """In the order of the files. A passage that a heading or file name gives to it counts whole."""
    pattern = name_pattern(fold(name))
    found = []
    seen: set[tuple[str, str]] = set()
    for hit in sorted(hits, key=lambda hit: (hit.metadata["source_file"], hit.metadata["chunk_index"])):
        head, parts = split_passage(hit.text)
        metadata = hit.metadata
        own = [part for part in parts if pattern.search(fold(part)) and not part.startswith("#")]
        frame = [
            head,
            metadata["section_title"] if " | " not in metadata["section_title"] else "",
            metadata["source_file"].rpartition("/")[2],
        ]
        if not (head and own) and pattern.search(fold("\n".join(frame).replace("_", " "))):
            own = parts
        # Chunks overlap by a sentence.
        own = [part for part in own if head or (metadata["source_file"], part) not in seen]
        seen.update((metadata["source_file"], part) for part in own)
        if own:
            text = "\n".join([head, *own]) if head else "".join(own).strip()
            found.append(Mention(hit.citation, text, extract_measurements(text), metadata))
    return found
