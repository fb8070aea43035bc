"""Drafting questions from a knowledge base, for a geologist to edit."""

import json
import logging
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

from georag_li.cleaning.numbering import read_label
from georag_li.document.scripts import han_share
from georag_li.evaluators.gold import Answer, Question
from georag_li.geology.cells import is_missing, is_value
from georag_li.geology.measurements import extract_measurements
from georag_li.geology.names import find_names
from georag_li.geology.terms import lexicon
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.passages import cells_of, column_names, split_passage
from georag_li.retrieval.knowledge_base import KnowledgeBase

log = logging.getLogger(__name__)

MAX_EVIDENCE = 30  # characters
MAX_SUBJECT = 24
_QUANTITIES = {
    "grade": "品位",
    "thickness": "厚度",
    "depth": "深度",
    "elevation": "标高",
    "dip": "倾角",
    "tonnage": "资源量",
}
PROMPT = (
    "Write one question that a geologist might ask and that the passage below answers, in the passage's language and "
    'in your own words. Reply with JSON: {{"question": "...", "evidence": "the few words of the passage that answer it, '
    'copied exactly"}}.\n\nDocument: {title}\nSection: {section_path}\n\n{text}'
)


def draft_questions(knowledge_base: KnowledgeBase, count: int = 50, llm: Any = None, seed: int = 0) -> list[Question]:
    """Taken from every file in turn, by templates or by a LlamaIndex or LangChain LLM. Each is marked as drafted."""
    draw = random.Random(seed)
    chunks = spread(knowledge_base.chunks(), draw)
    drafts = (by_llm(chunk, llm) if llm else by_template(chunk, draw) for chunk in islice(chunks, 10 * count))
    questions: dict[str, Question] = {}
    for question in filter(None, drafts):
        questions.setdefault(question.text, question)
        if len(questions) == count:
            break
    return list(questions.values())


def spread(chunks: Iterable[Chunk], draw: random.Random) -> Iterator[Chunk]:
    """One from each file in turn, so that a large export does not crowd out the reports."""
    files = defaultdict(list)
    for chunk in chunks:
        files[chunk.metadata["source_file"]].append(chunk)
    shuffled = [draw.sample(own, len(own)) for own in draw.sample(list(files.values()), len(files))]
    return filter(None, chain.from_iterable(zip_longest(*shuffled)))


def _drafted(chunk: Chunk, text: str, evidence: list[str], kind: str) -> Question | None:
    source = chunk.metadata["source_file"]
    question = Question(text, [Answer(source, evidence)], kind, drafted=True)
    return question if all(evidence) and question.is_answered_by(source, chunk.text) else None


def ask(llm: Any, prompt: str) -> str:
    reply = llm.complete(prompt) if hasattr(llm, "complete") else llm.invoke(prompt)
    return str(getattr(reply, "content", reply))


def by_llm(chunk: Chunk, llm: Any) -> Question | None:
    prompt = PROMPT.format(text=chunk.text, title=chunk.metadata["title"], section_path=chunk.metadata["section_path"])
    text = ask(llm, prompt)
    try:
        item = json.loads(text[text.index("{") : text.rindex("}") + 1])
        question = _drafted(chunk, str(item["question"]), [str(item["evidence"])], "llm")
    except (ValueError, KeyError):
        question = None
    if question is None:
        log.warning(
            "The LLM's draft for %s was left out: it is not JSON with words of the passage.",
            chunk.metadata["source_file"],
        )
    return question


def by_template(chunk: Chunk, draw: random.Random) -> Question | None:
    head, parts = split_passage(chunk.text)
    title = chunk.metadata["section_title"].partition(" | ")[0]
    title = title[label.end :].strip() if (label := read_label(title)) else title
    document = re.split(r" \(|- ", chunk.metadata["title"])[0]
    place = document if title in document or len(title) > 2 * MAX_SUBJECT else f"{document} {title}"
    is_chinese = han_share(chunk.text) > 0.1
    for part in draw.sample(parts, len(parts)):
        if asked := _of_row(head, part, draw) if head else _of_sentence(part, is_chinese):
            subject, thing, evidence, kind = asked
            wording = "{}中，{}的{}是多少？" if is_chinese else "In {}, what is {}'s {}?"
            if kind == "terms":
                wording = "{}中，{}与{}有什么关系？" if is_chinese else "In {}, how is {} related to {}?"
            return _drafted(chunk, wording.format(place, subject, thing), evidence, kind)
    return None


def _of_row(head: str, line: str, draw: random.Random) -> tuple[str, str, list[str], str] | None:
    cells = cells_of(line)
    keys = [cell for cell in cells[:2] if cell and not is_value(cell) and len(cell) <= MAX_SUBJECT]
    values = [
        (name, cell)
        for name, cell in list(zip(column_names(head), cells, strict=False))[1:]
        if name and len(cell) > 2 and is_value(cell) and not is_missing(cell)
    ]
    if not keys or not values:
        return None
    name, value = draw.choice(values)
    return " ".join(keys), name, [keys[-1], value], "table"


def _of_sentence(sentence: str, is_chinese: bool) -> tuple[str, str, list[str], str] | None:
    terms = [term for term in lexicon().find(sentence) if term.concept.category not in ("analytes", "methods")]
    words = list(
        dict.fromkeys([*(name.name for name in find_names(sentence)), *(sentence[t.start : t.end] for t in terms)])
    )
    if not words or sentence.startswith("#"):
        return None
    for m in extract_measurements(sentence):
        if m.quantity in _QUANTITIES and not m.doubt:
            return (
                words[0],
                f"{m.analyte or ''} {_QUANTITIES[m.quantity] if is_chinese else m.quantity}".strip(),
                [m.raw],
                "value",
            )
    start = sentence.index(words[-1])
    return (
        (words[0], words[-1], [sentence[max(0, start - MAX_EVIDENCE // 2) :][:MAX_EVIDENCE].strip()], "terms")
        if len(words) > 1
        else None
    )
