"""Gold sets. An answer names its source and words from it, so it outlives any change of chunking."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from georag_li.errors import GeoragError
from georag_li.readers.text.decoding import decode


class Answer(NamedTuple):
    source: str
    evidence: list[str]  # all of which a hit must hold


class Question(NamedTuple):
    text: str
    answers: list[Answer]  # any of which will do
    kind: str
    line: int


def read_gold(path: str | os.PathLike[str]) -> list[Question]:
    try:
        text, _ = decode(Path(path).read_bytes())
    except OSError as error:
        raise GeoragError(f"can't read {path}: {error.strerror}") from error
    questions = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            questions += [_question(json.loads(line), number)] if line.strip() else []
        except (ValueError, KeyError, TypeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise GeoragError(f"{path}, line {number}, is not a gold question: {cause}") from error
    if not questions:
        raise GeoragError(f"{path} holds no questions")
    return questions


def _question(item: Any, line: int) -> Question:
    answers = [
        Answer(a["source"], [a["evidence"]] if isinstance(a["evidence"], str) else list(a["evidence"]))
        for a in item["answers"]
    ]
    texts = [item["question"], *(text for answer in answers for text in (answer.source, *answer.evidence))]
    if (
        not answers
        or not all(answer.evidence for answer in answers)
        or not all(isinstance(text, str) and text for text in texts)
    ):
        raise ValueError("it needs a question, and answers that each have a source and evidence")
    return Question(item["question"], answers, str(item.get("kind", "")), line)
