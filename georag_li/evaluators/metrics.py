"""Recall@5 and mean reciprocal rank."""

import math
import re
import unicodedata
from collections import defaultdict
from statistics import mean
from typing import Any

from georag_li.errors import GeoragError
from georag_li.evaluators.gold import Question
from georag_li.retrieval.hits import Hit
from georag_li.retrieval.knowledge_base import KnowledgeBase

RECALL_DEPTH, MRR_DEPTH = 5, 10
COUNTED_CHARACTERS = 2000  # of a hit, so that huge chunks earn nothing
_IGNORED = re.compile(r"[\s*\\]")
_DASHES = str.maketrans("‐‑‒–—−", "------")


def evaluate(knowledge_base: KnowledgeBase, questions: list[Question]) -> dict[str, Any]:
    sources = {state.name for state in knowledge_base.files()}
    for question in questions:
        if not any(answer.source in sources for answer in question.answers):
            raise GeoragError(
                f"the question on line {question.line} cites {question.answers[0].source}, which is not in the knowledge base"
            )
    ranks = [_rank(question, knowledge_base.search(question.text, MRR_DEPTH)) for question in questions]
    kinds = defaultdict(list)
    for question, rank in zip(questions, ranks, strict=True):
        kinds[question.kind].append(rank)
    return _figures(ranks) | {"by_kind": {kind: _figures(found) for kind, found in sorted(kinds.items()) if kind}}


def _figures(ranks: list[float]) -> dict[str, Any]:
    return {
        "questions": len(ranks),
        "recall_at_5": round(mean(float(rank <= RECALL_DEPTH) for rank in ranks), 3),
        "mrr": round(mean(1 / rank for rank in ranks), 3),
    }


def _rank(question: Question, hits: list[Hit]) -> float:
    for rank, hit in enumerate(hits, 1):
        text = _comparable(hit.text)[:COUNTED_CHARACTERS]
        for answer in question.answers:
            if answer.source == hit.metadata["source_file"] and all(
                _comparable(words) in text for words in answer.evidence
            ):
                return rank
    return math.inf


def _comparable(text: str) -> str:
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text).casefold().translate(_DASHES))
