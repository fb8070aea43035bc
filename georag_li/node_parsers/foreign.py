"""Chunks of a framework's Document, whichever reader made it."""

import hashlib
from collections.abc import Iterator
from pathlib import PurePath

from georag_li.cleaning import clean
from georag_li.document import ParsedFile
from georag_li.node_parsers.chunker import Chunk, chunk_file
from georag_li.node_parsers.metadata import KEYS, Metadata
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.text.reader import read_body

DOCUMENT_ONLY_KEYS = ("status", "problems")
ANCHOR_LENGTH = 20  # characters that find a chunk in its source
SEARCH_REACH = 20_000
_FILE_KEYS = ("source_file", "file_type", "sha256", "title", "year", "url")


def document_chunks(
    text: str, metadata: Metadata, parsed: ParsedFile | None, options: ChunkOptions, key: str, inherited: Metadata
) -> Iterator[Chunk]:
    """`parsed` is what the text was rendered from, if that is known. Each chunk takes the `inherited` metadata."""
    # What the user says of the file, such as its title or year, outranks what was found.
    stated = {
        name: inherited[name]
        for name in _FILE_KEYS
        if inherited.get(name) and (name != "file_type" or "sha256" in inherited)
    }
    added = {name: value for name, value in inherited.items() if name not in KEYS} | _stated_page(metadata) | stated
    position = 0
    for chunk in chunk_file(parsed or _parse_text(metadata, text), options, key):
        chunk.metadata |= added
        if parsed is None:
            position = chunk.metadata["char_offset"] = _offset_in(text, chunk, position)
        yield chunk


def _stated_page(metadata: Metadata) -> dict[str, int]:
    """A page's label is what is printed on it; only a reader's `page_number` is known to count pages."""
    page = metadata.get("page_number")
    return {"page_number": page, "page_end": page} if isinstance(page, int) else {}


def _parse_text(metadata: Metadata, text: str) -> ParsedFile:
    name = str(
        metadata.get("source_file") or metadata.get("file_name") or PurePath(str(metadata.get("file_path", ""))).name
    )
    parsed = ParsedFile(name, sha256=hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest())
    is_markdown = "sha256" in metadata or name.lower().endswith(".md") or text.startswith(("# ", "## "))
    read_body(
        text.replace("\r\n", "\n").replace("\r", "\n"), parsed, is_markdown, name.lower().endswith((".csv", ".tsv"))
    )
    clean(parsed)
    parsed.file_type = PurePath(name).suffix.lstrip(".").lower() or parsed.file_type
    return parsed


def _offset_in(text: str, chunk: Chunk, earliest: int) -> int:
    """Where a chunk begins in a text that is not our Markdown: by its words, or else by its first block's place."""
    offset: int = chunk.metadata.pop("source_offset", earliest)
    first_line = chunk.text.partition("\n")[0].lstrip("#> ")[:ANCHOR_LENGTH]
    start = max(earliest, offset - ANCHOR_LENGTH)
    for needle in (chunk.text, first_line):
        if (found := text.find(needle, start, start + len(needle) + SEARCH_REACH)) >= 0:
            return found
    return offset
