"""A passage's edges, each with the sentence or row that says it, and its names set within their deposit."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from georag_li.geology.cells import is_missing
from georag_li.geology.columns import understand_columns
from georag_li.geology.entities import ORE, WORKINGS, Entity, Named, find_entities
from georag_li.geology.places import place_before
from georag_li.geology.relation_rules import CONTROLLED_BY, HOSTED_IN, INTERSECTS, UNSAID
from georag_li.geology.relations import Link, fits, links

TOPIC_REACH = 4  # sentences for which an ore body that opened one stays the subject
MAX_LEAD = 8  # characters before the name that opens a sentence
_OPENS_WITH_NAME = re.compile(r".{0,12}?(?:[A-Z\dⅠ-Ⅻ]号?.{0,2}?矿?[体脉]|(?i:lode|ore ?body|vein))")
_GENERIC = {
    "ore_body": ("矿体", "矿脉", "orebody", "lode"),
    "deposit": ("矿床", "deposit"),
    "intrusion": ("岩体",),
    "fault": ("断裂", "断层"),
}
_ORE_BODY_COLUMN = re.compile(
    r"(?:所见|见)?矿[体脉](?:编?号|名称)?|(?i:ore ?body|lode|vein|domain)(?: ?(?i:id|name|no\.?))?"
)
# What a column says of the row's hole, or of its ore body.
_OF_HOLE = re.compile(r"地层(?:名称|单位)?|层位|(?:见矿|揭露)情况|(?i:formation|strat\w*(?: unit)?)")
_OF_ORE_BODY = {
    HOSTED_IN: re.compile(r"围岩|赋矿|容矿|赋存|(?i:host)"),
    CONTROLLED_BY: re.compile(r"控矿|(?i:control)"),
    INTERSECTS: re.compile(r"(?:控制|见矿)(?:工程|钻孔)"),
}
_BARREN = re.compile(r"未见矿|无矿|未见|未达|落空|(?i:\bNS[IRA]\b|no significant|barren|not intersected)")


class Edge(NamedTuple):
    source: Entity
    relation: str
    target: Entity
    part: int  # which sentence or row of the passage
    evidence: str


class Setting(NamedTuple):
    scope: str  # the deposit that a passage is about, or else its file
    topic: Named | None  # what its own heading names
    deposit: Named | None
    source: str


@lru_cache(maxsize=256)
def setting_of(source: str, title: str, section_path: str) -> Setting:
    """The nearest heading that names one deposit decides, then the title, then the folders."""
    headings = section_path.split(" > ")
    own = [] if " | " in headings[-1] else [e for e in find_entities(_unnumbered(headings[-1])) if e.is_specific]
    is_one = all(before.end == after.start for before, after in pairwise(own))  # 青岭群石桥组
    topic = own[-1] if own and is_one else None
    for text in (*map(_unnumbered, reversed(headings)), title, *reversed(source.split("/"))):
        placed = {e.place: e for e in find_entities(text) if e.place and e.kind in ("deposit", "ore_body")}
        if len(placed) == 1 and " | " not in text:
            ((place, named),) = placed.items()
            return Setting(place, topic, named if named.kind == "deposit" else None, source)
        if text.startswith("区域") or len(placed) > 1:
            break
        if (district := re.search("矿[区段]", text)) and (place := place_before(text, district.start())):
            return Setting(place, topic, None, source)
    return Setting(source, topic, None, source)


def _unnumbered(heading: str) -> str:
    return re.sub(r"^[\d.\s]+(?![\d号-])|^第.{1,3}[章节]", "", heading)


def sentence_edges(sentences: Sequence[str], setting: Setting) -> Iterator[Edge]:
    topic, since = setting.topic, 0
    for index, sentence in enumerate(sentences):
        if _OPENS_WITH_NAME.match(sentence) and (first := find_entities(sentence)[:1]) and first[0].kind == "ore_body":
            topic, since = first[0] if first[0].is_specific else topic, index
        elif index - since > TOPIC_REACH or sentence.startswith("#"):
            topic = setting.topic
        # What is said of the region is not said of the deposit.
        own = setting._replace(scope=setting.source, deposit=None) if "区域" in sentence[:8] else setting
        for link in links(sentence, topic or own.deposit):
            scope = next((end.place for end in (link.source, link.target) if end.kind == "ore_body" and end.place), "")
            lead = find_entities(sentence)[0]
            scope = scope or (
                lead.place if lead.kind in ORE and not re.search("[于与在和]", sentence[: lead.start]) else ""
            )
            scope = scope or (topic.place if topic and topic.kind in ORE else "") or own.scope
            known = [lead] * (lead.is_specific and lead.start < MAX_LEAD) + [
                named for named in (topic, own.deposit) if named
            ]
            source, target = (_resolved(end, known, scope) for end in (link.source, link.target))
            if source != target:
                yield Edge(source, link.relation, target, index, sentence.strip())


def _resolved(end: Named, known: list[Named], scope: str) -> Entity:
    """A bare 矿体 or 矿床 is the one that its sentence opens with, or else the one that its passage is about."""
    if end.name.casefold() in _GENERIC.get(end.kind, ()) and not end.place:
        end = next((other for other in known if other.kind == end.kind and other.place in ("", scope)), end)
    return end.within(scope)


def row_edges(
    names: Sequence[str], rows: Sequence[tuple[str, Sequence[str]]], setting: Setting, hole: str
) -> Iterator[Edge]:
    """Each row is its line and its cells. `hole` is the one that the whole table is of, if any."""
    holes, bodies, others = _roles(tuple(names))
    seen = set()
    for index, (line, cells) in enumerate(rows):
        if len(cells) != len(names) or _BARREN.search(line):
            continue
        if holes is not None and cells[holes]:
            hole = cells[holes]
        working, body = _working(hole), None if bodies is None else _ore_body(cells[bodies])
        found = [Link(working, INTERSECTS, body)] if working and body else []
        for column, relation, is_of_hole in others:
            subject = working if is_of_hole else body
            for other in find_entities(cells[column]) if subject and not UNSAID.search(cells[column]) else ():
                assert subject is not None
                is_turned = other.kind in WORKINGS
                found.append(Link(other, relation, subject) if is_turned else Link(subject, relation, other))
        for link in filter(fits, found):
            scope = (body.place if body else "") or setting.scope
            if (edge := (link.source.within(scope), link.relation, link.target.within(scope))) not in seen:
                seen.add(edge)
                yield Edge(*edge, index, line)


def has_edges(names: Sequence[str]) -> bool:
    _, bodies, others = _roles(tuple(names))
    return bodies is not None or bool(others)


@lru_cache(maxsize=256)
def _roles(names: tuple[str, ...]) -> tuple[int | None, int | None, list[tuple[int, str, bool]]]:
    holes = next((index for index, column in enumerate(understand_columns(names)) if column.role == "hole"), None)
    bodies = next(
        (index for index, name in enumerate(names) if _ORE_BODY_COLUMN.fullmatch(name.replace("_", " "))), None
    )
    is_cut = any(column.role in ("from", "to", "thickness", "grade") for column in understand_columns(names))
    if bodies is not None and not is_cut and "见" not in names[bodies]:
        holes = None  # in a list of collars, the lode is only what the hole was aimed at
    others = [(index, INTERSECTS, True) for index, name in enumerate(names) if _OF_HOLE.fullmatch(name)]
    for relation, pattern in _OF_ORE_BODY.items() if bodies is not None else ():
        others += ((index, relation, False) for index, name in enumerate(names) if pattern.search(name))
    return holes, bodies, others


def _working(name: str) -> Named | None:
    kind = next((entity.kind for entity in find_entities(name) if entity.kind in WORKINGS), "hole")
    return Named(kind, name, 0, 0, is_specific=True) if re.search(r"\d", name) else None


def _ore_body(cell: str) -> Named | None:
    if not cell or is_missing(cell) or re.search(r"[合总小]计|平均|(?i:total|waste)", cell):
        return None
    named = [entity for text in (cell, f"{cell.removesuffix('号')}号矿体") for entity in find_entities(text)]
    return next((e for e in named if e.kind == "ore_body" and e.is_specific), Named("ore_body", cell, 0, 0, "", True))
