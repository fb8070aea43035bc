"""The edges that a chunk states."""

from collections.abc import Iterator
from typing import Any

from georag_li.geology.graph import Edge, Setting, has_edges, row_edges, sentence_edges, setting_of
from georag_li.node_parsers.passages import cells_of, column_names, split_passage

_STATING = ("text", "table", "handwriting")  # a comment is an opinion, and a figure's labels are no sentences


def setting_from(metadata: dict[str, Any]) -> Setting:
    source = metadata.get("source_file") or metadata.get("file_name", "")
    return setting_of(source, metadata.get("title", ""), metadata.get("section_path", ""))


def edges_of(text: str, metadata: dict[str, Any]) -> Iterator[Edge]:
    if metadata.get("data_type", "text") not in _STATING:
        return
    head, parts = split_passage(text)
    if not head:
        yield from sentence_edges(parts, setting_from(metadata))
    elif has_edges(names := column_names(head)):
        hole = metadata.get("holes", "")
        rows = [(line, cells_of(line)) for line in parts]
        yield from row_edges(names, rows, setting_from(metadata), "" if "," in hole else hole)
