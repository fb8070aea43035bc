"""Hits and mentions, for people and as JSON."""

import json
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

from georag_li.errors import GeoragError
from georag_li.retrieval.about import ROLES
from georag_li.retrieval.dossier import Dossier
from georag_li.retrieval.hits import Hits
from georag_li.retrieval.relations import Relation
from georag_li.retrieval.rows import Row, write_csv

_REMARKS = {"relation": "", "unmet": "does not meet: ", "note": "", "doubts": "check the source: "}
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


def print_dossier(dossier: Dossier, as_json: bool) -> None:
    if as_json:
        relations = [
            asdict(edge) | {"source": edge.source._asdict(), "target": edge.target._asdict()}
            for edge in dossier.relations
        ]
        _print_json(asdict(dossier) | {"relations": relations})
        return
    if dossier.disagreements:
        print("== Figures that disagree ==\n")
    for disagreement in dossier.disagreements:
        _print_passage(disagreement.what, "\n".join(f"{f.printed:16}{f.citation}" for f in disagreement.figures), {})
    for role in ROLES:
        for index, mention in enumerate(dossier.in_role(role)):
            print(f"== {role.capitalize().removesuffix('s')}s ==\n\n" * (not index), end="")
            _print_passage(
                mention.citation + f" [{mention.scope}]" * bool(mention.scope), mention.text, mention.metadata
            )
    if dossier.relations:
        print("== Relations ==\n")
    for (evidence, citation, doubts), edges in groupby(dossier.relations, lambda e: (e.evidence, e.citation, e.doubts)):
        _print_passage(
            "; ".join(map(_with_deposit, edges)), f"{evidence}\n{citation}", {"doubts": doubts} if doubts else {}
        )
    if not dossier.mentions and not dossier.relations:
        print(harmless(f"Nothing is known of {dossier.name}."))


def _with_deposit(edge: Relation) -> str:
    scope = edge.source.scope or edge.target.scope
    return (
        f"{edge} [{scope}]"
        if scope and not edge.citation.startswith(f"{scope},") and scope != edge.citation
        else str(edge)
    )


def write_geojson(collection: dict[str, Any], path: Path) -> None:
    counts = Counter(feature["properties"]["feature"] for feature in collection["features"])
    if not counts:
        raise GeoragError("no hole or sample has a known place: grid coordinates need `georag index --datum`")
    with path.open("x", encoding="utf-8") as file:
        json.dump(collection, file, ensure_ascii=False)
    print(f"{counts['hole']} holes and {counts['sample']} samples written to {path}", file=sys.stderr)
