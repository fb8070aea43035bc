"""Recall, reciprocal rank and nDCG of any retriever, and the stage at which each miss was lost."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from georag_li.document.markdown import to_markdown
from georag_li.errors import GeoragError
from georag_li.evaluators.gold import Question, comparable
from georag_li.retrieval.knowledge_base import KnowledgeBase

DEPTH = 10  # hits that MRR and nDCG look at
RESAMPLES = 2000
LOST, CUT, OUTRANKED = "lost in parsing", "cut by chunking", "outranked"
Found = list[tuple[str, str]]  # each hit's source and text


class Result(NamedTuple):
    question: Question
    rank: float  # of the first right hit; infinite if there is none
    found: Found
    seconds: float
    stage: str = ""  # of a miss, where the knowledge base is known


@dataclass
class Report:
    results: list[Result]
    k: int = 5

    @property
    def misses(self) -> list[Result]:
        return [result for result in self.results if result.rank > self.k]

    @cached_property
    def figures(self) -> dict[str, Any]:
        kinds = defaultdict(list)
        for result in self.results:
            kinds[result.question.kind].append(result)
        return self._of(self.results) | {
            "drafted": sum(result.question.drafted for result in self.results),
            "by_kind": {kind: self._of(results) for kind, results in sorted(kinds.items()) if kind},
            "stages": dict(Counter(miss.stage for miss in self.misses if miss.stage)),
        }

    def _of(self, results: list[Result]) -> dict[str, Any]:
        ranks = np.array([result.rank for result in results])
        near = np.where(ranks <= DEPTH, ranks, math.inf)
        # Any one answer will do, so the ideal ranking has one right hit.
        values = {
            "recall_at_5": ranks <= 5,
            f"recall_at_{self.k}": ranks <= self.k,
            "mrr": 1 / near,
            "ndcg": 1 / np.log2(1 + near),
        }
        draw = np.random.default_rng(0)
        means = {
            name: [v[draw.integers(len(v), size=len(v))].mean() for _ in range(RESAMPLES)] for name, v in values.items()
        }
        sizes = [len(comparable(text)) for result in results for _, text in result.found[: self.k]]
        return {
            "questions": len(results),
            **{name: round(float(value.mean()), 3) for name, value in values.items()},
            "intervals": {name: np.percentile(own, [2.5, 97.5]).round(3).tolist() for name, own in means.items()},
            "hit_chars": round(sum(sizes) / max(len(sizes), 1)),
            "milliseconds": round(1000 * float(np.median([result.seconds for result in results])), 1),
        }


def evaluate(
    system: Any, questions: Sequence[Question], k: int = 5, knowledge_base: KnowledgeBase | None = None
) -> Report:
    """`system` is a KnowledgeBase, a LlamaIndex or LangChain retriever, or a function from a question to (source, text) pairs.

    A retriever should give at least ten hits. With a knowledge base, sources are checked and misses are explained.
    """
    if not questions or k < 1:
        raise GeoragError("there must be at least one question, and k must be at least 1")
    known = knowledge_base or (system if isinstance(system, KnowledgeBase) else getattr(system, "knowledge_base", None))
    if known:
        check_sources(known, questions)
    search, results = _searcher(system, max(k, DEPTH)), []
    for question in questions:
        start = time.perf_counter()
        found = search(question.text)
        seconds = time.perf_counter() - start
        rank = next((place for place, hit in enumerate(found, 1) if question.is_answered_by(*hit)), math.inf)
        results.append(Result(question, rank, found, seconds, _stage(question, known) if known and rank > k else ""))
    return Report(results, k)


def check_sources(knowledge_base: KnowledgeBase, questions: Sequence[Question]) -> None:
    sources = {state.name for state in knowledge_base.files()}
    if unknown := [f"line {q.line} cites {a.source}" for q in questions for a in q.answers if a.source not in sources]:
        raise GeoragError(f"the knowledge base does not have these sources: {'; '.join(unknown)}")


def _searcher(system: Any, depth: int) -> Callable[[str], Found]:
    if isinstance(system, KnowledgeBase):
        return lambda text: [(hit.metadata["source_file"], hit.text) for hit in system.search(text, depth)]
    if hasattr(system, "retrieve"):
        return lambda text: [(source_of(hit.metadata), hit.get_content()) for hit in system.retrieve(text)]
    if hasattr(system, "invoke"):
        return lambda text: [(source_of(hit.metadata), hit.page_content) for hit in system.invoke(text)]
    return lambda text: list(system(text))


def source_of(metadata: dict[str, Any]) -> str:
    for key in ("source_file", "file_path", "source", "file_name"):
        if source := metadata.get(key):
            return str(source) if key in ("source_file", "file_name") else f"/{str(source).lstrip('/')}"
    raise GeoragError("a hit names no source: its metadata needs source_file, file_path, source or file_name")


def right_chunks(question: Question, knowledge_base: KnowledgeBase) -> list[str]:
    sources = dict.fromkeys(answer.source for answer in question.answers)
    return [
        c.text for source in sources for c in knowledge_base.chunks(source) if question.is_answered_by(source, c.text)
    ]


def _stage(question: Question, knowledge_base: KnowledgeBase) -> str:
    if right_chunks(question, knowledge_base):
        return OUTRANKED
    for answer in question.answers:
        for parsed in knowledge_base.documents(answer.source):
            remarks = "".join(block.text for block in parsed.blocks if block.kind in ("comment", "revision"))
            if answer.is_in(comparable(to_markdown(parsed.blocks) + remarks)):
                return CUT
    return LOST
