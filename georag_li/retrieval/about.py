"""All that a knowledge base holds on one hole, ore body or deposit."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from georag_li.geology.columns import understand_columns
from georag_li.geology.entities import Named, find_entities, name_key
from georag_li.geology.measurements import extract_measurements
from georag_li.geology.names import name_pattern
from georag_li.geology.quantities import Measurement
from georag_li.geology.search_text import fold
from georag_li.node_parsers.edges import setting_from
from georag_li.node_parsers.passages import column_names, split_passage
from georag_li.retrieval.hits import Hit

ROLES = COLLAR, INTERCEPTS, PASSAGE, DRAWING = "collar", "intercepts", "passage", "drawing"


@dataclass
class Mention:
    role: str
    citation: str
    text: str  # the rows, sentences or labels that concern it
    measurements: list[Measurement]
    scope: str  # the deposit that its passage is about, where that is known
    metadata: dict[str, Any]


def mentions(subject: Named, hits: Iterable[Hit]) -> Iterator[Mention]:
    """In the order of the files. A passage that a heading or file name gives to it counts whole."""
    pattern, key = name_pattern(fold(sought_name(subject))), name_key(subject.name)
    seen: set[tuple[str, str]] = set()

    def names_it(text: str, is_row: bool = False) -> bool:
        if not pattern.search(fold(text)):
            return False
        if subject.kind == "deposit" and subject.place:  # 云杉坳铜矿 and 云杉坳、白石坑等铜矿, but not 云杉坳寺
            return any(entity.place == subject.place for entity in find_entities(text)) or bool(
                re.search(f"{re.escape(subject.place)}(?:[、和及等]|.{{0,4}}矿)", text)
            )
        if subject.kind != "ore_body":
            return True
        # An ore body's number alone, such as Ⅰ or K3, names it only in a cell or a label.
        cells = text.strip("|\n ").replace("; ", " | ").split(" | ") if is_row else ()
        own = [entity for entity in find_entities(text) if name_key(entity.name) == key]
        return any(entity.place in ("", subject.place or entity.place) for entity in own) or any(
            name_key(f"{cell}矿体") == key for cell in cells
        )

    for hit in sorted(hits, key=lambda hit: (hit.metadata["source_file"], hit.metadata["chunk_index"])):
        head, parts = split_passage(hit.text)
        metadata, setting = hit.metadata, setting_from(hit.metadata)
        scope, is_drawing = "" if setting.scope == setting.source else setting.scope, "figure_title" in metadata
        if (
            subject.place
            and subject.kind != "deposit"
            and scope not in ("", subject.place)
            and subject.place not in hit.text
        ):
            continue
        may_be_bare = is_drawing or "矿" in head or (head.isascii() and bool(head))
        own = [part for part in parts if names_it(part, may_be_bare) and not part.startswith("#")]
        frame = [
            head,
            metadata.get("figure_title", ""),
            metadata["section_title"] if " | " not in metadata["section_title"] else "",
            metadata["source_file"].rpartition("/")[2] * (subject.kind != "deposit"),  # not all of its own report
        ]
        if not (head and own) and names_it("\n".join(frame).replace("_", " ")):
            own = parts
        # Chunks overlap by a sentence, and a comment quotes its paragraph.
        said = {part: (metadata["source_file"], part.strip("> \n")) for part in own}
        own = [part for part in own if head or said[part] not in seen]
        seen.update(said.values())
        if own:
            title = [metadata["figure_title"] + "\n"] if is_drawing and metadata["figure_title"] not in own[0] else []
            text = "\n".join([head, *own]) if head else "".join([*title, *own]).strip()
            role = DRAWING if is_drawing else _table_role(head) if head else PASSAGE
            yield Mention(role, hit.citation, text, extract_measurements(text), scope, metadata)


def sought_name(subject: Named) -> str:
    """The part of a name that all its spellings share."""
    key = name_key(subject.name)
    if subject.kind == "deposit" and subject.place:
        return subject.place
    return (
        subject.name.partition("号")[0].removesuffix("矿体").removesuffix("矿脉")
        if subject.kind == "ore_body" and key.endswith("矿体")
        else subject.name
    )


def _table_role(head: str) -> str:
    roles = {column.role for column in understand_columns(column_names(head))}
    if "to" in roles:
        return INTERCEPTS
    return (
        COLLAR
        if roles & {"longitude", "easting", "x", "elevation"} and "hole" in roles and "grade" not in roles
        else PASSAGE
    )
