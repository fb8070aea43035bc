"""What is measured of each file between parsing and indexing, and the log that it goes to."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from georag_li.document import Block, Kind, ParsedFile
from georag_li.node_parsers.chunker import Chunk
from georag_li.settings import settings

LOG_NAME = "georag.sqlite.log.jsonl"
_NEEDED = (
    "source_file",
    "file_type",
    "data_type",
    "section_path",
    "char_offset",
    "chunk_index",
    "confidence",
    "sha256",
)
Measures = dict[str, Any]


def measure(parsed: ParsedFile) -> Measures:
    pages: dict[int, list[Block]] = defaultdict(list)
    for block in parsed.body:
        for page in set(block.pages):
            pages[page].append(block)
    by_ocr, last = {record.page for record in parsed.ocr}, max(parsed.page_count, *pages, 0)
    return _of(parsed.body) | {
        "empty_share": round(1 - len(pages) / last, 3) if last else 0.0,
        "ocr_share": round(len(by_ocr) / last, 3) if last else 0.0,
        "pages": [{"page": page, "ocr": page in by_ocr, **_of(pages[page])} for page in range(1, last + 1)],
    }


def _of(blocks: list[Block]) -> Measures:
    characters = sum(len(block.text) for block in blocks)
    return {
        "blocks": len(blocks),
        "characters": characters,
        "flagged": sum(bool(block.doubts or (block.table and block.table.doubts)) for block in blocks),
        "garbled_share": round(sum(len(block.text) for block in blocks if block.withheld) / max(characters, 1), 3),
        "duplicate_share": round(
            (characters - sum(map(len, {block.text for block in blocks}))) / max(characters, 1), 3
        ),
        "tables": sum(block.kind == Kind.TABLE for block in blocks),
        "pictures": sum(block.kind == Kind.FIGURE for block in blocks),
    }


def gated(chunks: Iterable[Chunk], measures: Measures) -> Iterator[Chunk]:
    """The chunks, counted into the measures as they pass."""
    most = settings().gate.oversized_characters
    measures |= dict.fromkeys(("chunks", "empty_chunks", "oversized_chunks", "incomplete_metadata"), 0)
    for chunk in chunks:
        measures["chunks"] += 1
        measures["empty_chunks"] += not any(map(str.isalnum, chunk.text.replace("[figure]", "")))
        measures["oversized_chunks"] += len(chunk.text) > most
        measures["incomplete_metadata"] += any(key not in chunk.metadata for key in _NEEDED)
        yield chunk


def write_log(folder: Path, **event: object) -> None:
    line = json.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%S%z"), **event}, ensure_ascii=False)
    with (
        suppress(OSError),
        (folder / LOG_NAME).open("a", encoding="utf-8") as file,
    ):  # the database says when the disk is full
        file.write(line + "\n")
