"""What users would assemble without this package, each searched by plain BM25 over jieba's words and the file's name."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import tantivy

from georag_li.document import ParsedFile
from georag_li.document.markdown import to_markdown
from georag_li.errors import import_extra
from georag_li.evaluators.metrics import DEPTH, Found

log = logging.getLogger(__name__)

SPLIT_SIZE, SPLIT_OVERLAP = 800, 100  # characters


def plain_bm25(passages: Iterable[tuple[str, str]]) -> Callable[[str], Found]:
    import rjieba

    def words(text: str) -> list[str]:
        return [word for word in rjieba.cut(text.lower().encode(errors="replace").decode()) if re.search(r"\w", word)]

    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("number", fast=True)
    index, listed = tantivy.Index(schema := builder.build()), list(passages)
    writer = index.writer(num_threads=1)
    for number, (source, text) in enumerate(listed):
        document = tantivy.Document(words=" ".join(words(f"{Path(source).stem} {text}")))
        document.add_integer("number", number)
        writer.add_document(document)
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(question: str) -> Found:
        terms = [
            (tantivy.Occur.Should, tantivy.Query.term_query(schema, "words", word, "freq")) for word in words(question)
        ]
        hits = searcher.search(tantivy.Query.boolean_query(terms), DEPTH).hits
        return [
            listed[int(number or 0)] for number in searcher.fast_field_values("number", [place for _, place in hits])
        ]

    return search


def stock_passages(folder: Path, sources: Iterable[str]) -> Iterator[tuple[str, str]]:
    """SimpleDirectoryReader and SentenceSplitter, as they come."""
    from llama_index.core import SimpleDirectoryReader
    from llama_index.core.node_parser import SentenceSplitter

    splitter = SentenceSplitter()
    for source in sources:
        try:
            documents = SimpleDirectoryReader(input_files=[folder / source], raise_on_error=True).load_data()
        except Exception as error:  # its readers raise whatever their libraries do
            log.warning("Stock LlamaIndex can't read %s: %s", source, error.__cause__ or error)
            continue
        yield from ((source, text) for document in documents for text in splitter.split_text(document.text))


def recursive_passages(documents: Iterable[ParsedFile]) -> Iterator[tuple[str, str]]:
    """Our Markdown, cut by LangChain's recursive splitter."""
    splitters = import_extra("langchain_text_splitters", "eval", "The comparison with LangChain")
    splitter = splitters.RecursiveCharacterTextSplitter(chunk_size=SPLIT_SIZE, chunk_overlap=SPLIT_OVERLAP)
    return ((parsed.source, text) for parsed in documents for text in splitter.split_text(to_markdown(parsed.blocks)))
