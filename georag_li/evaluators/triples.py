"""Training triples for an embedding model, in FlagEmbedding's format: a query, its passage, and passages that mislead."""

import json
import os
import random
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, TypedDict

from georag_li.evaluators.drafting import by_llm, by_template, spread
from georag_li.evaluators.gold import Question
from georag_li.geology.terms import Concept, lexicon
from georag_li.node_parsers.metadata import embedded_context
from georag_li.retrieval.knowledge_base import KnowledgeBase

NEGATIVES = 2  # of each sort
CANDIDATES = 15
TRANSLATED = 0.3  # share of the queries whose terms are given by their other names


class Triple(TypedDict):
    query: str
    pos: list[str]
    neg: list[str]


def mine_triples(
    knowledge_base: KnowledgeBase, count: int = 1000, leave_out: Collection[str] = (), llm: Any = None, seed: int = 0
) -> list[Triple]:
    """The negatives are what a look-alike term finds (砂岩 for 矽卡岩), then what the query finds that does not answer it."""
    draw, triples = random.Random(seed), list[Triple]()
    chunks = [chunk for chunk in knowledge_base.chunks() if chunk.metadata["source_file"] not in leave_out]
    used = {term.concept for chunk in chunks for term in lexicon().find(chunk.metadata.get("keywords", ""))}
    for chunk in spread(chunks, draw):
        if len(triples) == count:
            break
        if question := by_llm(chunk, llm) if llm else by_template(chunk, draw):
            negatives = _negatives(knowledge_base, question, leave_out, used)
            query = _renamed(question.text, draw) if draw.random() < TRANSLATED else question.text
            if negatives:
                triples.append(Triple(query=query, pos=[embedded_context(chunk.metadata) + chunk.text], neg=negatives))
    return triples


def _negatives(
    knowledge_base: KnowledgeBase, question: Question, leave_out: Collection[str], used: set[Concept]
) -> list[str]:
    def wrong(query: str, has: str = "", lacks: str = "\0") -> list[str]:
        # Another report may quote the same answer, so its evidence rules a passage out wherever it stands.
        return [
            embedded_context(hit.metadata) + hit.text
            for hit in knowledge_base.search(query, CANDIDATES)
            if hit.metadata["source_file"] not in leave_out
            and has in hit.text
            and lacks not in hit.text
            and not question.is_answered_by(question.answers[0].source, hit.text)
        ][:NEGATIVES]

    for term in reversed(lexicon().find(question.text)):
        word = question.text[term.start : term.end]
        for other in _look_alikes(term.concept, used):
            if found := wrong(other, other, word):
                return list(dict.fromkeys(found + wrong(question.text)))
    return wrong(question.text)


def _look_alikes(concept: Concept, used: set[Concept]) -> list[str]:
    """Other things of its category that are written most like it."""
    own = set(concept.name)
    others = [
        c.name
        for c in sorted(used)
        if c.category == concept.category and c.name not in concept.name and concept.name not in c.name
    ]
    ranked = sorted(
        (name for name in others if own & set(name) and not name.isascii()),
        key=lambda name: -len(own & set(name)) / len(own | set(name)),
    )
    return ranked[:3]


def _renamed(text: str, draw: random.Random) -> str:
    for term in reversed(lexicon().find(text)):
        text = f"{text[: term.start]} {draw.choice(lexicon().names[term.concept])} {text[term.end :]}"
    return " ".join(text.split())


def write_triples(triples: Iterable[Triple], path: str | os.PathLike[str]) -> None:
    Path(path).write_text("".join(json.dumps(triple, ensure_ascii=False) + "\n" for triple in triples), "utf-8")
