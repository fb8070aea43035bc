"""The LlamaIndex retriever."""

import asyncio
import logging
from typing import TYPE_CHECKING, Any

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.llms import LLM
from llama_index.core.schema import NodeWithScore, QueryBundle
from llama_index.core.vector_stores.types import MetadataFilters

from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.nodes import to_node
from georag_li.retrieval.filters import Filters

if TYPE_CHECKING:
    from georag_li.retrieval.knowledge_base import KnowledgeBase

log = logging.getLogger(__name__)

REWRITE_PROMPT = (
    "The question below will be searched by keywords in mineral exploration reports. List the technical terms that a "
    "passage with the answer would use, in Chinese and in English. Give only the terms.\n\nQuestion: {question}"
)


class GeoRetriever(BaseRetriever):
    """With `rewrite_llm`, its terms are sought beside the question's own words. Conditions come only from the question."""

    def __init__(
        self,
        knowledge_base: "KnowledgeBase",
        similarity_top_k: int = 5,
        filters: Filters | MetadataFilters | None = None,
        rewrite_llm: LLM | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.knowledge_base, self.similarity_top_k = knowledge_base, similarity_top_k
        self.filters, self.rewrite_llm = filters, rewrite_llm

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        question = query_bundle.query_str
        terms = self.rewrite_llm.complete(REWRITE_PROMPT.format(question=question)).text if self.rewrite_llm else ""
        hits = self.knowledge_base.search(question, self.similarity_top_k, self.filters, terms)
        for note in hits.notes:
            log.info(note)
        return [NodeWithScore(node=to_node(Chunk(h.id, h.text, h.metadata), [], []), score=h.score) for h in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)
