"""The keyword index: BM25 over search tokens, in tantivy."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import tantivy

from georag_li.errors import GeoragError
from georag_li.geology.columns import understand_columns
from georag_li.geology.search_text import CONCEPT_MARK, TOKENS_VERSION, plain_number, search_tokens, spelled_names
from georag_li.geology.terms import Lexicon, lexicon
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.passages import column_names, split_passage
from georag_li.node_parsers.sentences import sentences
from georag_li.store.database import Database
from georag_li.store.derived import PreparedIndex

WRITER_BYTES = 64_000_000
LONG_ROW = 400  # characters; its cells are paragraphs
# What people call a chunk of each form when they ask for it.
_FORM_WORDS = {"comment": "批注 comment", "revision": "修订 tracked change", "handwriting": "手写 handwritten"}


@lru_cache(maxsize=64)
def _line(text: str) -> str:
    return " ".join(search_tokens(text))


def _row_line(row: str) -> str:
    """Cell by cell, since an export says the same few things a million times."""
    terms = lexicon()
    return " ".join(
        filter(
            None, [plain_number(cell) or _cell_line(cell, terms) for cell in row[:-2].removeprefix("| ").split(" | ")]
        )
    )


@lru_cache(maxsize=8192)
def _cell_line(cell: str, terms: Lexicon) -> str:
    return " ".join(search_tokens(cell))


@lru_cache(maxsize=4)
def _document_line(title: str, source: str) -> str:
    return " ".join([_line(f"{title}\n{source.rpartition('/')[0]}"), *spelled_names(title)])


@lru_cache(maxsize=4)
def _column_line(head: str) -> str:
    """What the columns mean, since ZCOLLAR does not say elevation."""
    columns = understand_columns(column_names(head))
    tokens = [token for column in columns for token in search_tokens((column.role or "").replace("hole", "drill hole"))]
    return " ".join(
        ["", *dict.fromkeys(tokens), *(CONCEPT_MARK + column.analyte for column in columns if column.analyte)]
    )


def token_lines(chunk: Chunk) -> str:
    """What a chunk says, after what it is about without saying so: its document, folder and section.

    There is a line for the document, one for the section and a table's head, and one for each sentence or row.
    """
    metadata, (head, parts) = chunk.metadata, split_passage(chunk.text)
    frame = _line(f"{metadata['section_path']}\n{_FORM_WORDS.get(metadata['data_type'], '')}\n{head}")
    if head:
        frame += _column_line(head)
        parts = [part for row in parts for part in (sentences(row) if len(row) > LONG_ROW else [row])]
    lines = [
        _document_line(metadata["title"], metadata["source_file"]),
        frame,
        *(_row_line(part) if head and part.endswith(" |") else " ".join(search_tokens(part)) for part in parts),
    ]
    return "\n".join(f" {line} " for line in lines)


class KeywordIndex(PreparedIndex):
    stage = "Indexing words"

    def __init__(self, database: Database, folder: Path) -> None:
        # Other tokens need another index.
        super().__init__(database, folder / "georag-keywords" / f"{TOKENS_VERSION}-{lexicon().fingerprint}")
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("number", indexed=True, fast=True)
        builder.add_text_field("version", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("tokens", stored=True, tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()

    @staticmethod
    def entries(chunks: Iterable[Chunk]) -> Iterable[str]:
        return map(token_lines, chunks)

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
                for number, tokens in enumerate(self._entries_of(version), self._database.first_chunk(version)):
                    document = tantivy.Document(version=version, tokens=tokens)
                    document.add_integer("number", number)
                    writer.add_document(document)
                done(version)
            writer.commit()
        except ValueError as error:  # tantivy's, also for a full disk
            raise GeoragError(f"{self._folder}: {error}") from error
        finally:
            writer.wait_merging_threads()  # which also lets go of the index's lock
        self._drop_others()

    def snapshot(self) -> "Keywords":
        self._index.reload()
        return Keywords(self._index.searcher(), self._schema)


class Keywords:
    """The index as it stood at one moment."""

    def __init__(self, searcher: tantivy.Searcher, schema: tantivy.Schema) -> None:
        self._searcher, self._schema, self.size = searcher, schema, searcher.num_docs

    def rarity(self, token: str) -> float:
        """Its inverse document frequency; nothing if no chunk has it."""
        count = self._searcher.doc_freq("tokens", token)
        return math.log(1 + max(self._searcher.num_docs - count + 0.5, 0.5) / (count + 0.5)) if count else 0.0

    def search(
        self, weights: Mapping[str, float], limit: int, among: Sequence[int] | None = None, require_all: bool = False
    ) -> dict[int, tuple[float, tantivy.DocAddress]]:
        """Chunk numbers with their scores, best first."""
        if not weights or not self._searcher.num_docs:
            return {}
        occur = tantivy.Occur.Must if require_all else tantivy.Occur.Should
        terms = ((tantivy.Query.term_query(self._schema, "tokens", token, "freq"), w) for token, w in weights.items())
        query = tantivy.Query.boolean_query([(occur, tantivy.Query.boost_query(*term)) for term in terms])
        if among is not None:
            chosen = tantivy.Query.const_score_query(
                tantivy.Query.term_set_query(self._schema, "number", list(among)), 0
            )
            query = tantivy.Query.boolean_query([(tantivy.Occur.Must, query), (tantivy.Occur.Must, chosen)])
        hits = self._searcher.search(query, min(limit, self._searcher.num_docs), count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return {int(number or 0): hit for number, hit in zip(numbers, hits, strict=True)}

    def tokens(self, address: tantivy.DocAddress) -> str:
        return str(self._searcher.doc(address)["tokens"][0])
