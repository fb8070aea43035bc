"""LlamaIndex node postprocessors. They take nodes from any retriever."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from typing import Any

import numpy as np
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle
from pydantic import Field, InstanceOf

from georag_li.geology.search_text import fold
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.nodes import to_node
from georag_li.retrieval.filters import Filters
from georag_li.retrieval.hits import Hit
from georag_li.retrieval.knowledge_base import KnowledgeBase
from georag_li.retrieval.query import read_where
from georag_li.retrieval.search import show_rows
from georag_li.retrieval.selection import all_of, select
from georag_li.retrieval.snapshot import Columns
from georag_li.store.embedders import rerank
from georag_li.store.facts import FACT, QUANTITIES, facts_of

Nodes = list[NodeWithScore]
# A figure with what bounds, signs or measures it, or a Chinese numeral.
_FIGURE = re.compile(
    r"[-<>≤≥]?\s?\d[\d.,]*\s?(?:[%‰°]|[A-Za-z/]{1,5}\b|[万亿千]?[米吨克])?|[〇一二三四五六七八九十]+|[大小高低]于|[不未无]|\bnot?\b"
)


def _changed(hit: NodeWithScore, text: str | None = None, score: float | None = None, **metadata: Any) -> NodeWithScore:
    """A copy, since a docstore may hand out its own nodes."""
    node = hit.node.model_copy(update={"metadata": hit.node.metadata | metadata})
    if text is not None:
        node.set_content(text)
    return NodeWithScore(node=node, score=hit.score if score is None else score)


def _best_first(nodes: Nodes) -> Nodes:
    return sorted(nodes, key=lambda hit: -(hit.score or 0))


class Reranker(BaseNodePostprocessor):
    """A cross-encoder's scores, from 0 to 1. Hits that miss the question's conditions stay behind the others."""

    model: str = "BAAI/bge-reranker-v2-m3"
    top_n: int = Field(default=5, gt=0)

    def _postprocess_nodes(self, nodes: Nodes, query_bundle: QueryBundle | None = None) -> Nodes:
        if not nodes or query_bundle is None:
            return nodes[: self.top_n]
        scores = rerank(self.model, query_bundle.query_str, [hit.node.get_content(MetadataMode.EMBED) for hit in nodes])
        ranked = _best_first([_changed(hit, score=score) for hit, score in zip(nodes, scores, strict=True)])
        return sorted(ranked, key=lambda hit: "unmet" in hit.metadata)[: self.top_n]


class Neighbours(BaseNodePostprocessor):
    """Adds the chunks before and after each hit, as nodes with their own citations."""

    knowledge_base: InstanceOf[KnowledgeBase] = Field(exclude=True)
    reach: int = Field(default=1, ge=0)

    def _postprocess_nodes(self, nodes: Nodes, query_bundle: QueryBundle | None = None) -> Nodes:
        hits = {hit.node_id: hit for hit in nodes}
        result: dict[str, NodeWithScore] = {}
        for hit in nodes:
            place = hit.metadata.get("source_file", ""), hit.metadata.get("chunk_index", 0)
            # The rows beside those that met a filter did not meet it.
            around = (
                [] if "matched" in hit.metadata else self.knowledge_base.neighbours(hit.node_id, *place, self.reach)
            )
            for chunk in around:
                result.setdefault(
                    chunk.id, hits.get(chunk.id) or NodeWithScore(node=to_node(chunk, [], []), score=hit.score)
                )
            result.setdefault(hit.node_id, hit)
        return list(result.values())


class ConfidenceWeighting(BaseNodePostprocessor):
    """A hit loses `weight` times its doubt, as a share of its score."""

    weight: float = Field(default=0.5, ge=0, le=1)

    def _postprocess_nodes(self, nodes: Nodes, query_bundle: QueryBundle | None = None) -> Nodes:
        losses = [abs(hit.score or 0) * self.weight * (1 - hit.metadata.get("confidence", 1)) for hit in nodes]
        return _best_first(
            [_changed(hit, score=(hit.score or 0) - loss) for hit, loss in zip(nodes, losses, strict=True)]
        )


class CollapseDuplicates(BaseNodePostprocessor):
    """Shows the newest copy of a passage, and lists the others under `also_in`. Copies whose figures differ stay apart."""

    similarity: float = Field(default=0.92, gt=0, le=1)

    def _postprocess_nodes(self, nodes: Nodes, query_bundle: QueryBundle | None = None) -> Nodes:
        groups: list[tuple[list[str], str, Nodes]] = []
        for hit in nodes:
            text = " ".join(fold(hit.node.get_content()).split())
            figures = ["".join(figure.split()) for figure in _FIGURE.findall(text)]
            twins = (
                g
                for g in groups
                if g[0] == figures and SequenceMatcher(None, g[1], text, False).ratio() >= self.similarity
            )
            if twin := next(twins, None):
                twin[2].append(hit)
            else:
                groups.append((figures, text, [hit]))
        return [self._newest(copies) for _, _, copies in groups]

    @staticmethod
    def _newest(copies: Nodes) -> NodeWithScore:
        newest = max(copies, key=lambda hit: (hit.metadata.get("year", 0), hit.metadata.get("date", "")))
        if len(copies) == 1:
            return newest
        others = [
            Hit("", "", {"source_file": hit.node_id, "section_path": ""} | hit.metadata, 0).citation
            for hit in copies
            if hit is not newest
        ]
        return _changed(newest, score=max(hit.score or 0 for hit in copies), also_in="; ".join(others))


class RowFilter(BaseNodePostprocessor):
    """Exact filters for our nodes in any vector store. It keeps the nodes that meet them, cut down to those rows."""

    filters: InstanceOf[Filters]

    def _postprocess_nodes(self, nodes: Nodes, query_bundle: QueryBundle | None = None) -> Nodes:
        chunks = [Chunk(hit.node_id, hit.node.get_content(), dict(hit.metadata)) for hit in nodes]
        facts = defaultdict(list)
        for number, chunk in enumerate(chunks):
            for key, found in facts_of([(number, chunk)]):
                facts[key].append(found)
        columns = Columns(
            lambda key: np.concatenate([np.zeros(0, FACT), *facts.get(key, ())]),
            lambda key: ((number, chunk.metadata.get(key)) for number, chunk in enumerate(chunks)),
        )
        tests = self.filters.tests(lambda text: read_where(text, [*facts, *QUANTITIES], is_partial=True))
        if not tests:
            return nodes
        selection, kept = select(all_of(tests), columns), []
        for number in selection.chunks.tolist():
            show_rows(hit := Hit(chunks[number].id, chunks[number].text, {}, 0), number, selection)
            kept.append(_changed(nodes[number], hit.text, **{k: v for k, v in hit.metadata.items() if k == "note"}))
        return kept
