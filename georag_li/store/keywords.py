"""The keyword index: BM25 over search tokens, in tantivy."""

import shutil
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

import tantivy

from georag_li.geology.search_text import TOKENS_VERSION, search_tokens
from georag_li.geology.terms import lexicon
from georag_li.node_parsers.chunker import Chunk
from georag_li.store.database import Database
from georag_li.store.derived import DerivedIndex

WRITER_BYTES = 64_000_000


def context_of(chunk: Chunk) -> str:
    """What a chunk is about without saying so: its document, folder and section."""
    metadata = chunk.metadata
    return f"{metadata['title']}\n{metadata['source_file'].rpartition('/')[0]}\n{metadata['section_path']}"


class KeywordIndex(DerivedIndex):
    stage = "Indexing"

    def __init__(self, database: Database, folder: Path) -> None:
        # Other tokens need another index.
        self._folder = folder / "georag-keywords" / f"{TOKENS_VERSION}-{lexicon().fingerprint}"
        super().__init__(database, self._folder / "versions.json")
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("number", fast=True)
        builder.add_text_field("version", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("tokens", tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()

    @cached_property
    def _index(self) -> tantivy.Index:
        self._folder.mkdir(parents=True, exist_ok=True)
        index = tantivy.Index(self._schema, path=str(self._folder))
        index.config_reader(reload_policy="manual")
        return index

    def _change(self, add: list[str], drop: list[str], done: Callable[[str], None]) -> None:
        writer = self._index.writer(WRITER_BYTES, 1)
        try:
            for version in add + drop:
                writer.delete_documents_by_term("version", version)
            for version in add:
                context, context_tokens = None, ""
                for number, chunk in self._database.chunks_of(version):
                    if context != (context := context_of(chunk)):
                        context_tokens = " ".join(search_tokens(context))
                    document = tantivy.Document(
                        version=version, tokens=f"{context_tokens} {' '.join(search_tokens(chunk.text))}"
                    )
                    document.add_integer("number", number)
                    writer.add_document(document)
                done(version)
            writer.commit()
        finally:
            writer.wait_merging_threads()  # which also lets go of the index's lock
        for other in self._folder.parent.iterdir():
            if other != self._folder:
                shutil.rmtree(other, ignore_errors=True)

    def search(self, weights: Mapping[str, float], limit: int, require_all: bool = False) -> dict[int, float]:
        """Chunk numbers and their scores, best first."""
        self._index.reload()
        searcher = self._index.searcher()
        if not weights or not searcher.num_docs:
            return {}
        occur = tantivy.Occur.Must if require_all else tantivy.Occur.Should
        terms = [
            (occur, tantivy.Query.boost_query(tantivy.Query.term_query(self._schema, "tokens", token, "freq"), weight))
            for token, weight in weights.items()
        ]
        hits = searcher.search(tantivy.Query.boolean_query(terms), min(limit, searcher.num_docs), count=False).hits
        numbers = searcher.fast_field_values("number", [address for _, address in hits])
        return {int(number or 0): score for number, (score, _) in zip(numbers, hits, strict=True)}
