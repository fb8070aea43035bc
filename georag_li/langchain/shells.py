"""LangChain's interfaces around our own reading, chunking and search."""

import os
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_text_splitters import TextSplitter
from pydantic import Field, InstanceOf

from georag_li.document import ParsedFile
from georag_li.document.identity import document_metadata, file_id
from georag_li.document.markdown import is_rendering_of, to_markdown
from georag_li.node_parsers.foreign import DOCUMENT_ONLY_KEYS, document_chunks
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_all, parse_files
from georag_li.readers.sources import find_sources
from georag_li.retrieval.filters import Filters
from georag_li.retrieval.knowledge_base import KnowledgeBase


class ParsedDocument(Document):
    """It carries the blocks that its Markdown was rendered from, for their pages and doubts."""

    parsed: InstanceOf[ParsedFile] | None = Field(default=None, exclude=True, repr=False)

    def __init__(self, page_content: str, **fields: Any) -> None:
        super().__init__(page_content, **fields)


class GeoLoader(BaseLoader):
    """One Document a file. The options are GeoReader's."""

    def __init__(self, path: str | os.PathLike[str], *, workers: int | None = None, **options: Any) -> None:
        self.path, self.workers, self.options = path, workers, ReadOptions(**options)

    def lazy_load(self) -> Iterator[Document]:
        return map(_document, parse_files(find_sources(self.path), self.options, self.workers))

    def load(self) -> list[Document]:
        return list(map(_document, parse_all(find_sources(self.path), self.options, self.workers)))


def _document(parsed: ParsedFile) -> Document:
    metadata = document_metadata(parsed) | {"source": parsed.source}
    return ParsedDocument(to_markdown(parsed.blocks), id=file_id(parsed), metadata=metadata, parsed=parsed)


class GeoTextSplitter(TextSplitter):
    """Chunks along the heading tree. The options are GeoNodeParser's."""

    def __init__(
        self, chunk_size: int | None = None, tokenizer: Callable[[str], Sized] | None = None, overlap_sentences: int = 1
    ) -> None:
        super().__init__(chunk_overlap=0)
        self._options = ChunkOptions(chunk_size, tokenizer, overlap_sentences)

    def split_text(self, text: str) -> list[str]:
        return [document.page_content for document in self.create_documents([text])]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        pairs = zip(texts, metadatas or [{}] * len(texts), strict=True)
        return self.split_documents(Document(text, metadata=metadata) for text, metadata in pairs)

    def split_documents(self, documents: Iterable[Document]) -> list[Document]:
        chunks = []
        for index, document in enumerate(documents):
            text, metadata = document.page_content, document.metadata
            parsed = getattr(document, "parsed", None)
            parsed = parsed if parsed and is_rendering_of(text, parsed.blocks) else None
            stated = {key: value for key, value in metadata.items() if key not in DOCUMENT_ONLY_KEYS}
            named = {"file_path": metadata["source"]} if "source" in metadata else {}
            key = document.id or f"{metadata.get('source')}:{metadata.get('page', index)}"
            for chunk in document_chunks(text, named | metadata, parsed, self._options, key, stated):
                chunks.append(Document(chunk.text, id=chunk.id, metadata=chunk.metadata))
        return chunks


class GeoRetriever(BaseRetriever):
    knowledge_base: InstanceOf[KnowledgeBase]
    k: int = 5
    filters: InstanceOf[Filters] | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        return [
            Document(hit.text, id=hit.id, metadata=hit.metadata | {"source": hit.citation, "score": hit.score})
            for hit in self.knowledge_base.search(query, k or self.k, self.filters)
        ]
