"""Stored edges with their sources, and the ones that a question asks for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from georag_li.geology.entities import ORE, WORKINGS, Entity, Named, find_entities, name_key
from georag_li.geology.relation_rules import (
    CONTAINS,
    CONTROLLED_BY,
    HOSTED_IN,
    INTERSECTS,
    NEAR,
    OLDER_THAN,
    RELATED_TO,
)
from georag_li.node_parsers.passages import split_passage
from georag_li.retrieval.hits import Hit
from georag_li.store.database import Database
from georag_li.store.relations import RelationIndex, StoredEdge

MAX_EDGES = 30  # that one question follows
DIRECT, BY_DEPOSIT = 1.0, 0.9  # how sure it is that an edge answers
_ASKED = {
    RELATED_TO: r"成因|[有相]关的|关系密切|(?i:related|associated)",
    HOSTED_IN: r"赋存|产[于在]|[赋容]矿|围岩(?!蚀变)|(?i:\bhost)",
    CONTROLLED_BY: r"控制|控矿|受控|(?i:control)",
    INTERSECTS: r"见矿|见到|揭[露穿]|穿过|打到|钻遇|切[割穿]|错断|控制|(?i:intersect|\bcuts?\b|\bhits?\b)",
    OLDER_THAN: r"[早晚老]于|先后|更[早晚老]|侵入[于到了]|(?i:older|younger|intrude)",
    NEAR: r"附近|[邻靠]近|紧邻|周围|(?i:\bnear\b|adjacent)",
    CONTAINS: r"(?:有|含)(?:哪些|什么)|(?i:contain)",
}
_WANTED = {
    r"侵入[岩体]|岩浆岩|岩体|(?i:intrusi|pluton)": {"intrusion"},
    r"钻孔|工程|[些个]孔|(?i:holes?\b)": set(WORKINGS),
    r"地层|围岩(?!蚀变)|岩石|(?i:formations?\b|strata|\brocks?\b)": {"stratum", "rock", "intrusion"},
    r"断[裂层]|构造|(?i:faults?\b|structures?\b)": {"fault"},
    r"蚀变|(?i:alteration)": {"alteration"},
    r"矿物|(?i:minerals?\b)": {"mineral"},
    r"矿[体脉床]|(?i:ore ?bod|lodes?\b|deposits?\b)": set(ORE),
}


@dataclass(frozen=True)
class Relation:
    source: Entity
    relation: str
    target: Entity
    evidence: str  # the sentence or row that says it
    citation: str
    doubts: str = ""

    def __str__(self) -> str:
        return stated(self)


def stated(edge: Relation | StoredEdge) -> str:
    return f"{edge.source.name} {edge.relation.replace('_', ' ')} {edge.target.name}"


def cited(edges: list[StoredEdge], database: Database) -> list[Relation]:
    chunks = {n: Hit(c.id, c.text, c.metadata, 0) for n, c in database.chunks({edge.chunk for edge in edges}).items()}
    return [
        Relation(*edge[:3], split_passage(hit.text)[1][edge.part].strip(), hit.citation, hit.metadata.get("doubts", ""))
        for edge in edges
        if (hit := chunks.get(edge.chunk))
    ]


def subject_of(text: str) -> Named | None:
    """What a text is about. In 云杉坳铜矿Ⅰ号矿体 it is the ore body, within that deposit."""
    named = [entity for entity in find_entities(text) if entity.is_specific]
    if not named:
        return None
    own = next((entity for entity in reversed(named) if entity.kind != "deposit"), named[-1])
    return own._replace(place=own.place or next((entity.place for entity in named if entity.kind == "deposit"), ""))


def touching(subject: Named, index: RelationIndex) -> Iterator[tuple[StoredEdge, Entity]]:
    """Its edges, each with the other end. What is said of a deposit's unnamed ore is said of the deposit."""
    key = name_key(subject.name)
    for edge in index.edges(key):
        own, other = (edge.source, edge.target) if edge.source.key == key else (edge.target, edge.source)
        if own.scope in ("", subject.place) or not subject.place:
            yield edge, other
    if subject.kind == "deposit" and subject.place:
        yield from ((edge, edge.target) for edge in index.edges(scope=subject.place) if edge.source.kind in ORE)


def answers(question: str, index: RelationIndex) -> dict[int, tuple[float, list[StoredEdge]]]:
    """The chunks whose edges answer a question that names one thing, a relation, and a kind of thing to find."""
    relations = {relation for relation, pattern in _ASKED.items() if re.search(pattern, question)}
    named = [entity for entity in find_entities(question) if entity.is_specific] if relations else []
    rest = "".join(" " if any(e.start <= at < e.end for e in named) else c for at, c in enumerate(question))
    kinds = next((kinds for pattern, kinds in _WANTED.items() if re.search(pattern, rest)), None)
    subject = subject_of(question) if named else None
    if not subject or not kinds or re.search(r"多少|多[大长高深厚]|(?i:how m)", question):
        return {}

    def fitting(found: Iterable[tuple[StoredEdge, Entity]]) -> list[StoredEdge]:
        return [edge for edge, other in found if edge.relation in relations and other.kind in kinds][:MAX_EDGES]

    own_edges = list(touching(subject, index))
    edges, weight = fitting(own_edges), DIRECT
    if not edges and subject.kind == "ore_body":
        # Reports tell the origin of a deposit, seldom that of each ore body.
        key = name_key(subject.name)
        scopes = {subject.place} - {""} or {
            end.scope for edge, _ in own_edges for end in (edge.source, edge.target) if end.key == key
        }
        general = (
            e for scope in sorted(scopes) for e in (*index.edges(scope=scope), *index.edges(name_key(f"{scope}矿")))
        )
        edges = fitting(
            (e, e.target) for e in general if e.source.kind in ORE and not re.match(r"[a-z\d]", e.source.key)
        )
        weight = BY_DEPOSIT
    found: dict[int, tuple[float, list[StoredEdge]]] = {}
    for edge in edges:
        found.setdefault(edge.chunk, (weight, []))[1].append(edge)
    return found
