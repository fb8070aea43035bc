"""Hits and mentions, for people and as JSON."""

import json
import re
import sys
import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from georag_li.retrieval.about import Mention
from georag_li.retrieval.hits import Hits
from georag_li.retrieval.rows import Row, write_csv

_REMARKS = {"unmet": "does not meet: ", "note": "", "doubts": "check the source: "}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """A file's name or text must not steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def _print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1))


def _print_passage(heading: str, text: str, metadata: dict[str, Any]) -> None:
    doubts = "".join(f"\n[{label}{metadata[key]}]" for key, label in _REMARKS.items() if key in metadata)
    lines = [line for line in (text + doubts).split("\n") if line and not line.startswith("|---")]
    print(harmless(heading + "\n" + textwrap.indent("\n".join(lines), "   ")), end="\n\n")


def write_rows(rows: Iterable[Row], path: Path) -> None:
    with path.open("x", encoding="utf-8-sig", newline="") as file:  # never over a file that is there
        print(f"{write_csv(rows, file)} rows written to {path}", file=sys.stderr)


def print_hits(query: str, hits: Hits, as_json: bool) -> None:
    for line in (*[f"Understood: {hits.understood}"] * bool(hits.understood), *hits.notes):
        print(harmless(line), file=sys.stderr if as_json else sys.stdout)
    if as_json:
        _print_json([asdict(hit) | {"citation": hit.citation, "excerpt": hit.excerpt(query)} for hit in hits])
        return
    for rank, hit in enumerate(hits, 1):
        _print_passage(f"{rank}. {hit.citation}", hit.excerpt(query), hit.metadata)
    if not hits and not hits.notes:
        print("Nothing matches.")


def print_mentions(name: str, mentions: list[Mention], as_json: bool) -> None:
    if as_json:
        _print_json({"name": name, "mentions": list(map(asdict, mentions))})
        return
    for mention in mentions:
        _print_passage(mention.citation, mention.text, mention.metadata)
    if not mentions:
        print(harmless(f"Nothing is known of {name}."))
