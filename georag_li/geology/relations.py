"""How the things in a sentence relate, by rules. A rule asks for much, since a wrong link is worse than none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from georag_li.document.scripts import han_share
from georag_li.geology.entities import ORE, WORKINGS, Named, find_entities
from georag_li.geology.relation_rules import (
    AROUND,
    ATTRIBUTIVE,
    CONTAINS,
    ENDS,
    HOSTED_IN,
    NEAR,
    OLDER_THAN,
    RELATED_TO,
    RULES,
    TRIGGER,
    UNSAID,
)

_ADVERBS = (
    r"(?:主要|大多数?|多数?|均|都|常常?|一般|往往|严格|明显|直接|完全|基本上?|全部|总体上?|大部分?|部分|局部|[则也又还就且并而亦]|普遍|广泛|成因上|在成因上"
    r"|地表|[中浅深]+部|呈[^，,]{1,30}状等?|以[^，,]{1,12}?形式"
    r"|的?(?:空间)?(?:分布|产出|形态|产状|形成|规模|展布|中心|主体)(?:特征)?|[、和及与](?=[空分产形规展])|\s"
    r"|\b(?:is|are|was|were|has|have|been|which|that|and|also|both|[a-z]+ly|located|situated)\b|\([^()]*\)|（[^（）]*）)*+"
)
_ONLY_ADVERBS = re.compile(_ADVERBS + "[由有被的]?")
_OPENING = re.compile(
    r"[#\s]*(?:[（(]?\d{1,2}[）).、]|[①-⑳])?(?:因此|其中|而|但|另外|此外|Additional |认为|表明|如|施工的|本次新?所?圈定?的?"
    r"|该|此|其|这些|[本矿全]?区内?的?|带内|各|所有|单条|已知|[Tt]h(?:e|is|ese) |(?:[Dd]rill ?)?[Hh]oles? |钻孔)*"
)
_AND = re.compile(r"\s*(?:[、和及与或/]|以及|,? ?(?:and|or) (?:the )?|,\s?)?\s*")
_TAIL = re.compile(
    r"(?:地层|岩系|岩石|浆(?:热液)?(?:活动)?|点|系|类|带|体|面|构造|脉|单元|[内外]*接触带|裂隙|之?[中内里上]|内部|等[^，,]{0,9}|[、和及与或\s]|（[^（）]*）|\([^()]*\))*+"
)
_PART_OF = re.compile(r"(?:[内外]*接触带|内部|裂隙|边[部缘]|[上下顶底]部|[上下]盘|[、和及或中内])++")
_ENGLISH_END = re.compile(
    r" (?:at|from|between|near|with|which|that|along|to|for|by|in|on|over|during|and (?:is|are|was|were|has|have))\b"
)
# A clause that opens so goes on about the same thing.
_PREDICATE = re.compile(
    _ADVERBS
    + r"(?:[呈为受由有与沿被属具]|位于|产[于出状]|分布|赋存|出露|走向|倾[向角]|[长宽厚]|延[伸深长]|平均|品位|标高|规模|面积|形态|控制|最[大高]|一般)"
)
_REFERENCE = re.compile(r"\s?[（(][^（）()]{0,60}?(?:(?:19|20)\d\d|[图表]\d|照片|Fig|Table)[^（）()]{0,30}[）)]")
MAX_SENTENCE = 600  # characters; a longer one has lost its stops
MAX_MODIFIER = 14  # characters between the words of a rule and the thing that they point to


class Link(NamedTuple):
    source: Named
    relation: str
    target: Named


def links(sentence: str, topic: Named | None = None) -> Iterator[Link]:
    """`topic` is what the passage is about. It is the subject of a sentence that has none."""
    if len(sentence) > MAX_SENTENCE or not TRIGGER.search(sentence) or re.search(r"[？?]\s*$", sentence):
        return
    for part in re.split("[；;]", _REFERENCE.sub("", sentence).rstrip("。.！! \n")):
        rules = [rule for rule in RULES if rule[1].search(part)]
        if rules or any(pattern.search(part) for _, pattern in ATTRIBUTIVE):
            yield from dict.fromkeys(_Statement(part, find_entities(part), topic).links(rules))
        topic = None


def fits(link: Link) -> bool:
    source, relation, target = link
    if (
        relation == OLDER_THAN
        and any(end.name in ("岩体", "侵入体", "岩脉") for end in (source, target))
        and not (source.is_specific or target.is_specific)
    ):
        return False
    return source.name != target.name and any(
        source.kind in one and target.kind in other for one, other in ENDS[relation]
    )


@dataclass
class _Statement:
    text: str
    entities: Sequence[Named]
    topic: Named | None

    def links(self, rules: list[tuple[str, re.Pattern[str], bool]]) -> Iterator[Link]:
        for relation, pattern, is_turned in rules if self.entities else ():
            for match in pattern.finditer(self.text):
                if not self._is_unsaid(match) and (objects := self._objects(*match.span("object"), relation)):
                    for subject, other in product(self._subjects(match.start(), relation), objects):
                        yield from self._link(
                            *((other, relation, subject) if is_turned else (subject, relation, other))
                        )
        for relation, pattern in ATTRIBUTIVE:
            for match in (match for match in pattern.finditer(self.text) if not self._is_unsaid(match)):
                ends = (self._objects(*match.span(group), relation) for group in ("subject", "object"))
                yield from (link for one, other in product(*ends) for link in self._link(one, relation, other))

    @staticmethod
    def _link(source: Named, relation: str, target: Named) -> Iterator[Link]:
        if relation == RELATED_TO and target.kind in ORE:
            source, target = target, source
        if fits(link := Link(source, relation, target)):
            yield link

    def _clause_start(self, place: int) -> int:
        return max(self.text.rfind(mark, 0, place) for mark in "，,：:") + 1

    def _is_unsaid(self, match: re.Match[str]) -> bool:
        start = self._clause_start(match.start())
        end = min(
            (found for mark in "，," if (found := self.text.find(mark, match.end())) >= 0), default=len(self.text)
        )
        is_spatial = re.search("空间(?:分布)?上|形态|产状", self.text[start:end])  # such a tie says nothing of origin
        return bool(
            UNSAID.search(self.text, start, end)
            or re.search("如果|假[设如定]|若|推[测断]", self.text[:start])
            or (is_spatial and "关" in match[0])
        )

    def _listed(self, last: Named, start: int) -> list[Named]:
        """It, and those joined to it by `and`."""
        found = [last]
        for other in reversed([e for e in self.entities if start <= e.start < last.start]):
            gap = self.text[other.end : found[0].start]
            if not (
                gap
                and _AND.fullmatch(gap)
                and (len(kinds := {other.kind, last.kind}) == 1 or kinds <= ORE or kinds <= WORKINGS)
            ):
                break
            found.insert(0, other)
        return found

    def _subjects(self, place: int, relation: str) -> list[Named]:
        start = self._clause_start(place)
        before = [entity for entity in self.entities if start <= entity.start and entity.end <= place]
        if before and _ONLY_ADVERBS.fullmatch(self.text, before[-1].end, place):
            listed = self._listed(before[-1], start)
            is_object = re.search(
                r"(?:[于与在受被对]|[沿以][^的]*|\b(?:of|in|by|with|to|within|from)(?: the)? )$",
                self.text[start : listed[0].start],
            )
            return [] if is_object and not re.search("[沿以].*[而的]", self.text[start : listed[0].start]) else listed
        if self.text[start:place].isspace() and re.match("[a-z]+ed ", self.text[place:]):  # gold, hosted in basalt
            return [entity for entity in self.entities if entity.end == start - 1]
        # 矿体产于A并受B控制, 地表由A、深部由B控制: a later verb of the clause has the first one's subject.
        is_bare = _ONLY_ADVERBS.fullmatch(self.text, self._opening(start), place)
        if not (
            is_bare
            or re.search(r"(?:[并且]|、[^、]{0,3}由|\band (?:is |are )?(?:[a-z]+ly )?)$", self.text[start:place])
        ):
            return []
        carried = self._carried(start if is_bare else place, relation)
        return (
            []
            if relation == HOSTED_IN
            and "围岩" in self.text[place : place + 6]
            and carried
            and carried[0].kind not in ORE
            else carried
        )

    def _opening(self, start: int) -> int:
        match = _OPENING.match(self.text, start)
        return match.end() if match else start

    def _carried(self, place: int, relation: str) -> list[Named]:
        """Chinese drops a subject that an earlier clause opened with."""
        starts = [0, *(mark.end() for mark in re.finditer("[，,：:]", self.text[:place]))]
        for start in reversed([start for start in starts if start < place]):
            opening = self._opening(start)
            if first := next((entity for entity in self.entities if start <= entity.start <= opening), None):
                # In 云杉坳铜矿床矿体, the last of the run is the subject.
                run = [first]
                for entity in self.entities:
                    if entity.start > first.start and re.fullmatch("的?", self.text[run[-1].end : entity.start]):
                        run.append(entity)
                return [run[-1]]
            if not _PREDICATE.match(self.text, opening):
                return []
        # That a whole deposit is meant can be assumed only of a list of minerals.
        return [self.topic] if self.topic and (self.topic.kind != "deposit" or relation == CONTAINS) else []

    def _objects(self, start: int, end: int, relation: str) -> list[Named]:
        """The things that a phrase ends in. What stands before its last 的 only describes them."""
        text = self.text
        if not han_share(text[start:end]):
            return self._english_objects(start, end)
        if relation == CONTAINS:
            is_altered = "蚀变" in text[self._clause_start(start - 1) : start]
            own = [entity for entity in self.entities if start <= entity.start and entity.end <= end]
            return [entity for entity in own if entity.kind == "alteration" or not is_altered]
        if relation not in (NEAR, RELATED_TO) and re.search(
            f"{AROUND}|之间|交汇|以[东西南北外]|两侧|围岩[中内]?$", text[start:end]
        ):
            return []
        while (cut := text.rfind("的", start, end)) >= 0 and _PART_OF.fullmatch(text, cut + 1, end):
            end = cut
        start = max(start, text.rfind("的", start, end) + 1)
        own = [entity for entity in self.entities if start <= entity.start and entity.end <= end]
        found: list[Named] = []
        for entity in reversed(own):
            gap = text[entity.end : found[0].start if found else end]
            is_listed = (
                bool(found)
                and re.match(r"(?:地层|构造|[带面])?[中内]?(?:[、和及与或]|尤其是)", gap)
                and len(gap) <= MAX_MODIFIER
            )
            is_its_rock = (
                bool(found)
                and entity.kind == "stratum"
                and found[0].kind in ("rock", "stratum")
                and len(gap) < MAX_MODIFIER
            )
            if is_listed or is_its_rock or (_TAIL.fullmatch(gap) and (not found or gap)):
                found.insert(0, entity)
            else:
                break
        return found

    def _english_objects(self, start: int, end: int) -> list[Named]:
        cut = _ENGLISH_END.search(self.text, start, end)
        own = [
            entity for entity in self.entities if start <= entity.start and entity.end <= (cut.start() if cut else end)
        ]
        return [
            e
            for e in own
            if not re.match(
                r"-|\s(?!and\b|or\b|of\b|rocks?\b|units?\b|\()[a-z]", self.text[e.end : cut.start() if cut else end]
            )
        ]
