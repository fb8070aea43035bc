"""All the work that one file needs before it is stored. Workers do it, so that storing is only writing."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

from georag_li.document import ParsedFile, Problem, Status
from georag_li.document.records import from_packs, to_packs
from georag_li.geology.terms import one_lexicon
from georag_li.node_parsers.chunker import Chunk, chunk_file
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_file
from georag_li.readers.workers import Job
from georag_li.store.corrections import Correction, apply
from georag_li.store.derived import PreparedIndex
from georag_li.store.gate import Measures, gated, measure
from georag_li.store.keywords import KeywordIndex
from georag_li.store.packs import Packs, pack, unpack
from georag_li.store.relations import RelationIndex
from georag_li.store.values import ValueIndex

INDEXES: tuple[type[PreparedIndex], ...] = (KeywordIndex, ValueIndex, RelationIndex)


@dataclass
class Prepared:
    root: str
    name: str
    sha256: str
    status: Status
    problems: list[Problem]
    blocks: list[bytes]  # as they were read, without corrections
    chunks: Packs  # each one's id, text and metadata, as the database holds them
    entries: dict[type[PreparedIndex], Packs]
    measures: Measures
    seconds: dict[str, float]


def prepare_job(job: Job, reading: ReadOptions, chunking: ChunkOptions) -> Prepared:
    source = job.source
    return prepare(
        from_packs(job.blocks, source.name, source.root) if job.blocks else parse_file(source, reading), chunking
    )


@one_lexicon()
def prepare(parsed: ParsedFile, chunking: ChunkOptions, corrections: Sequence[Correction] = ()) -> Prepared:
    start, measures, blocks = time.perf_counter(), measure(parsed), to_packs(parsed)
    del measures["pages"]
    apply(parsed, corrections)
    chunks = pack(
        (c.id, c.text, json.dumps(c.metadata, ensure_ascii=False))
        for c in gated(chunk_file(parsed, chunking), measures)
    )
    chunked = time.perf_counter()
    entries = {
        index: pack(index.entries(Chunk(name, text, json.loads(metadata)) for name, text, metadata in unpack(chunks)))
        for index in INDEXES
    }
    seconds = parsed.seconds | {"chunk": chunked - start, "index": time.perf_counter() - chunked}
    return Prepared(
        parsed.root,
        parsed.source,
        parsed.sha256,
        parsed.status,
        parsed.problems,
        blocks,
        chunks,
        entries,
        measures,
        seconds,
    )
