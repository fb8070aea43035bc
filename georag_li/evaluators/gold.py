"""Gold sets. An answer names its source and words from it, so it outlives any change of chunking."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from georag_li.errors import GeoragError
from georag_li.readers.records import read_records
from georag_li.readers.text.decoding import decode
from georag_li.retrieval.rows import write_csv

COUNTED_CHARACTERS = 2000  # of a hit, so that huge chunks earn nothing
EVIDENCE_JOINT = "&&"  # in a spreadsheet's cell
_COLUMNS = {
    "问题": "question",
    "来源": "source",
    "文件": "source",
    "证据": "evidence",
    "类型": "kind",
    "草稿": "drafted",
}
_IGNORED = re.compile(r"[\s*\\]")
_DASHES = str.maketrans("‐‑‒–—−", "------")


def comparable(text: str) -> str:
    """Without width, case, spacing or emphasis."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", text).casefold().translate(_DASHES))


class Answer(NamedTuple):
    source: str
    evidence: list[str]  # all of which a hit must hold

    def is_from(self, path: str) -> bool:
        """Other readers give whole paths."""
        return path == self.source or (os.path.isabs(path) and path.replace("\\", "/").endswith(f"/{self.source}"))  # noqa: PTH117

    def is_in(self, text: str) -> bool:
        return all(comparable(words) in text for words in self.evidence)


class Question(NamedTuple):
    text: str
    answers: list[Answer]  # any of which will do
    kind: str = ""
    line: int = 0
    drafted: bool = False  # by a program, and not yet checked by a person

    def is_answered_by(self, source: str, text: str) -> bool:
        return any(a.is_from(source) and a.is_in(comparable(text)[:COUNTED_CHARACTERS]) for a in self.answers)


def read_gold(path: str | os.PathLike[str]) -> list[Question]:
    """JSON Lines, or a spreadsheet with a row for each answer. Every faulty line is named."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise GeoragError(f"can't read {path}: {error.strerror}") from error
    is_json = Path(path).suffix.lower() in (".jsonl", ".json", ".ndjson")
    questions: list[Question] = []
    faults = []
    for line, item in _json_lines(data) if is_json else _sheet_rows(Path(path)):
        try:
            question = _question(json.loads(item) if is_json else item, line)
        except (ValueError, KeyError, TypeError) as error:
            faults.append(
                f"line {line} is not a gold question: {f'it has no {error}' if isinstance(error, KeyError) else error}"
            )
            continue
        if not is_json and questions and questions[-1].text == question.text:
            questions[-1].answers.extend(question.answers)
        else:
            questions.append(question)
    if faults or not questions:
        raise GeoragError(f"{path}, {'; '.join(faults)}" if faults else f"{path} holds no questions")
    return questions


def _json_lines(data: bytes) -> Iterator[tuple[int, Any]]:
    text = decode(data)[0] if data else ""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _sheet_rows(path: Path) -> Iterator[tuple[int, Any]]:
    for line, row in read_records(path, ("question", "source", "evidence"), _COLUMNS):
        answer = {
            "source": row["source"].replace("\\", "/"),
            "evidence": [words.strip() for words in row["evidence"].split(EVIDENCE_JOINT)],
        }
        yield line, row | {"answers": [answer], "drafted": row.get("drafted", "").lower() in ("yes", "true", "1", "是")}


def _question(item: Any, line: int) -> Question:
    answers = [
        Answer(a["source"], [a["evidence"]] if isinstance(a["evidence"], str) else list(a["evidence"]))
        for a in item["answers"]
    ]
    texts = [item["question"], *(text for answer in answers for text in (answer.source, *answer.evidence))]
    if (
        not answers
        or not all(a.evidence for a in answers)
        or not all(isinstance(t, str) and comparable(t) for t in texts)
    ):
        raise ValueError("it needs a question, and answers that each have a source and evidence")
    return Question(item["question"], answers, str(item.get("kind", "")), line, bool(item.get("drafted")))


def write_gold(questions: Sequence[Question], path: str | os.PathLike[str]) -> None:
    """As CSV or JSON Lines, by the suffix. An existing file is never replaced."""
    is_sheet = Path(path).suffix.lower() == ".csv"
    with Path(path).open("x", encoding="utf-8-sig" if is_sheet else "utf-8", newline="") as file:
        if is_sheet:
            rows = (
                {
                    "question": q.text,
                    "source": a.source,
                    "evidence": f" {EVIDENCE_JOINT} ".join(a.evidence),
                    "kind": q.kind,
                    "drafted": "yes" * q.drafted,
                }
                for q in questions
                for a in q.answers
            )
            write_csv(rows, file)
            return
        for q in questions:
            item = {
                "question": q.text,
                "kind": q.kind,
                "answers": [a._asdict() for a in q.answers],
                "drafted": q.drafted,
            }
            file.write(json.dumps(item, ensure_ascii=False) + "\n")
