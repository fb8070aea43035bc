"""The LlamaIndex retriever."""

import asyncio
from typing import TYPE_CHECKING, Any

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle

from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.nodes import to_node

if TYPE_CHECKING:
    from georag_li.retrieval.knowledge_base import KnowledgeBase


class GeoRetriever(BaseRetriever):
    def __init__(self, knowledge_base: "KnowledgeBase", similarity_top_k: int = 5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.knowledge_base, self.similarity_top_k = knowledge_base, similarity_top_k

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        hits = self.knowledge_base.search(query_bundle.query_str, self.similarity_top_k)
        return [
            NodeWithScore(node=to_node(Chunk(hit.id, hit.text, hit.metadata), [], []), score=hit.score) for hit in hits
        ]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)
