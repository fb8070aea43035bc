"""The things that a sentence names: deposits, ore bodies, holes, strata, intrusions, faults, minerals and alteration."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from georag_li.document.scripts import HAN
from georag_li.geology.names import find_names
from georag_li.geology.places import METALS, place_before
from georag_li.geology.terms import Term, lexicon

WORKINGS = frozenset({"hole", "trench", "adit"})
ORE = frozenset({"deposit", "ore_body", "mineralisation"})
_UNIQUE = frozenset({"deposit", "stratum", "intrusion", "fault"})  # one with a place's name is the same everywhere

_BEARING = r"(?:近?(?:[东西南北]{2,3}|[NSEW]{2,3})[-－—～~、和]?){1,4}向"
_CODE = r"(?<![A-Za-z\d])[A-Z]{1,2}\d{1,3}(?:-\d{1,2})?号?|[Ⅰ-Ⅻ]\d?号"
_TYPE = r"(?:(?:隐爆|爆破)?角砾岩|(?:构造)?蚀变(?:碎裂)?岩|石英脉|斑岩|[矽夕]卡岩|糜棱岩|剪切带|热液|卡林|造山)型"
_HEADS = re.compile(
    rf"(?P<ore_body>(?:{METALS}|工业|主|盲)?(?:矿体|矿脉)|(?<=见)矿(?![体脉化石物]))"
    rf"|(?P<mineralisation>(?:{METALS})?(?:矿化蚀变带|矿化[带体]|成矿(?:作用)?(?![带区期物流后前条规预模远时阶温元类系热过背亚])|矿化(?!蚀变|[带点体]|类型|富集|集中|阶段|强度)))"
    rf"|(?P<deposit>(?:{_TYPE})?(?:{METALS}矿(?:床|区|田|点)?|矿床)(?![石物体脉化带]))"
    rf"|(?P<fault>(?:{_BEARING}|{_CODE}|含[金矿]|控矿|[陡缓]倾斜?|[次一二三四]级|区域性?|基底|深大|层间|拆离|[脆韧]性?|构造|矿化|蚀变|断[裂层]){{0,5}}"
    r"(?:断裂(?:构造|带)?|断层带?|剪切带|破碎带|构造蚀变岩?带|(?<=受)构造(?=控))|(?<![A-Za-z\d])F\d{1,3}(?:-\d)?(?![\dA-Za-z号矿脉-]))"
    r"|(?P<stratum>(?:超|岩)?群(?![众体]|[分出产])|组(?![成合分织构装别建件]))"
    r"|(?P<intrusion>(?:(?:隐伏|中酸性|酸性|基性|小|大|侵入|复式){0,4}(?:岩[体基株脉墙筒枝]|侵入体)))"
)
_PLUTONIC = re.compile(
    r"(?:花岗|闪长|辉长|辉绿|正长|二长|斑|玢|橄榄|辉石|伟晶|细晶|侵入|岩浆|脉|隐爆角砾|苏长|斜长)岩类?$"
)
_MODIFIERS = re.compile(
    r"(?:[早中晚新古]?(?:燕山|印支|海西|华力西|加里东|喜山|吕梁|晋宁)[早中晚]?期|[早中晚新古]?(?:太古|元古|[中古新]生)[代宙界]|[早中晚]?(?:寒武|奥陶|志留|泥盆|石炭|二叠|三叠|侏罗|白垩)[纪世]"
    r"|隐伏|中?酸性|中?基性|碱性|小|似?斑状|片麻状|黑云母?|角闪|二长|石英|钾长)+$"
)
_PROPER = r"(?:(?!The\b|This\b|These\b|In\b|At\b|A\b)[A-Z][\w'’-]+ ){1,4}"
_ENGLISH = {
    "deposit": rf"{_PROPER}(?:(?:[a-z]+-)*(?:gold|copper|silver|zinc|nickel|iron|lithium|uranium) )?"
    r"(?i:deposit|prospect|mine|project)\b|\bdeposits?\b",
    "ore_body": rf"{_PROPER}(?i:lode|vein|reef|ore ?body|shoot)s?\b|\b(?i:ore ?bod(?:y|ies)|lodes?)\b",
    "mineralisation": r"\b(?:(?i:gold|copper|silver|zinc|nickel|uranium) )?(?i:minerali[sz]ation)\b",
    "stratum": rf"{_PROPER}(?:Formation|Group|Supergroup|Member|Volcanics|Beds|Sandstone|Shale|Limestone|Basalt)\b",
    "intrusion": rf"{_PROPER}(?i:granite|granodiorite|monzogranite|dolerite|gabbro|pluton|batholith|intrusion|porphyry|stock|dyke|sill)\b",
    "fault": rf"(?:{_PROPER}|\b)(?i:fault|shear|thrust)(?i:s| zones?| systems?)?\b",
}
_ENGLISH_HEADS = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _ENGLISH.items()))
_LISTED = re.compile(f"(?:[{HAN}]{{2,}}+、)+[{HAN}]{{2,4}}等$")
_HAS_HAN = re.compile(f"[{HAN}]")
# Lexicon entries that name a class of thing, or a texture, and no thing.
_NO_THING = re.compile(r"^(?:围岩|基岩|矿物|脉石|矿石|蚀变|矿化|岩性|风化)|矿物$|[状粒形带晕]$|作用|结构|构造$")
_ROCK = re.compile(r"岩类?$")


class Entity(NamedTuple):
    kind: str  # deposit, ore_body, mineralisation, hole, trench, adit, stratum, intrusion, fault, rock, mineral, alteration
    name: str
    scope: str = ""  # the deposit, or else the document, within which the name means one thing

    @property
    def key(self) -> str:
        """The same for each spelling of its name."""
        return name_key(self.name)

    @property
    def id(self) -> str:
        return f"{self.scope}/{self.name}" if self.scope else self.name


class Named(NamedTuple):
    """An entity where it stands in a text."""

    kind: str
    name: str
    start: int
    end: int
    place: str = ""  # that is part of its name, or stands before it
    is_specific: bool = False

    def within(self, scope: str) -> Entity:
        if self.kind in ("mineral", "alteration", "rock") or (
            self.place and self.kind in _UNIQUE and self.name.startswith(self.place)
        ):
            return Entity(self.kind, self.name)
        return Entity(self.kind, self.name, self.place or scope)


def name_key(name: str) -> str:
    """Ⅰ号矿体, I号铜矿体 and Ⅰ矿脉 are one name; so are 云杉坳铜矿 and 云杉坳铜矿床, and ZK-001 and zk001."""
    key = unicodedata.normalize("NFKC", name).casefold()
    key = re.sub(rf"号?(?:{METALS})?(?:矿体|矿脉|脉)$", "矿体", key) if re.match(r"[a-z\d]", key) else key
    key = re.sub(rf"(?<=..)(?:{METALS})?矿[床区田点]?$", "矿", key, count=1)
    key = re.sub("岩群$", "群", re.sub("号?(?:钻孔|孔|断层|断裂带?)$", "", key) if re.search(r"\d", key) else key)
    return re.sub(r"(?<!\d)[-_ ]|[-_ ](?!\d)", "", key)


@lru_cache(maxsize=512)
def find_entities(text: str) -> tuple[Named, ...]:
    """In order, and none within another."""
    terms = [
        term for term in lexicon().find(text) if term.concept.category in ("minerals", "alteration", "rocks", "strata")
    ]
    heads = _chinese(text, terms) if _HAS_HAN.search(text) else _english(text)
    found: list[Named] = []
    taken: set[int] = set()
    for named in (*_numbered(text), *heads, *_from_lexicon(text, terms)):
        if taken.isdisjoint(span := range(named.start, named.end)):
            taken.update(span)
            found.append(named)
    return tuple(sorted(found, key=lambda named: named.start))


def _numbered(text: str) -> Iterator[Named]:
    for name in find_names(text):
        tail = re.match(
            rf"号?(?:[{HAN}]{{0,2}}?(?:矿体|矿脉)|脉)"
            if name.kind == "ore_body"
            else "号?(?:钻孔|孔|坑道|探槽|平硐|穿脉)?",
            text[name.end :],
        )
        end, place = (
            name.end + (tail.end() if tail else 0),
            place_before(text, name.start) if name.kind == "ore_body" else "",
        )
        lead = re.search(r"(?i:(?:ore ?body|lode|vein) (?:No\. ?)?)$", text[: name.start])
        start = lead.start() if lead and name.kind == "ore_body" else name.start
        own = text[start:end] if name.kind == "ore_body" else name.name
        yield Named(name.kind, own, start - len(place), end, place, True)


def _chinese(text: str, terms: list[Term]) -> Iterator[Named]:
    minerals = [
        term
        for term in terms
        if term.concept.category in ("minerals", "alteration") and text[term.start : term.end] != "矿化"
    ]
    rock_ending_at = {term.end: term.start for term in terms if term.concept.category == "rocks"}
    for match in _HEADS.finditer(text):
        kind, (start, end) = match.lastgroup or "", match.span()
        if kind in ORE and any(term.start < end and start < term.end and term.start <= start for term in minerals):
            continue  # 黄铁矿 is no iron deposit
        if kind == "deposit" and (listed := _LISTED.search(text, max(0, start - 60), start)):
            for name in re.finditer("[^、等]+", listed[0]):  # 云杉坳、白石坑等铜矿床
                if place := place_before(name[0], len(name[0]), is_sure=name.start() > 0 and len(name[0]) <= 4):
                    stop = listed.start() + name.end()
                    yield Named(
                        kind, place + match[0], stop - len(place), end if stop == start - 1 else stop, place, True
                    )
            continue
        if kind == "intrusion":
            start = rock_ending_at.get(start + 1, rock_ending_at.get(start, start))  # 花岗岩体, 花岗斑岩岩株
            start = _modified(text, start)
        place = (
            ""
            if kind == "mineralisation"
            else place_before(text, start, is_sure=kind == "stratum" and match[0] != "组")
        )
        is_coded = kind == "fault" and re.search(_CODE, match[0]) is not None
        if kind == "ore_body" or is_coded:
            yield Named(kind, text[start:end] if end - start > 1 else "矿体", start - len(place), end, place, is_coded)
        elif place or kind != "stratum":
            yield Named(kind, text[start - len(place) : end], start - len(place), end, place, bool(place))


def _modified(text: str, start: int) -> int:
    match = _MODIFIERS.search(text, max(0, start - 16), start)
    return match.start() if match else start


def _english(text: str) -> Iterator[Named]:
    for match in _ENGLISH_HEADS.finditer(text):
        proper = re.match(rf"{_PROPER}", match[0]) if match.lastgroup != "mineralisation" else None
        place = re.sub(r" (?:Shear|Fault|Gold|Copper)$", "", proper[0].strip()) if proper else ""
        is_place = match.lastgroup in _UNIQUE
        yield Named(match.lastgroup or "", match[0], *match.span(), place if is_place else "", bool(place))


def _from_lexicon(text: str, terms: list[Term]) -> Iterator[Named]:
    for (concept, category), start, end in terms:
        if category == "strata":
            if re.search("[界系统]$", text[start:end]):
                yield Named("stratum", text[start:end], start, end)
        elif _NO_THING.search(concept):
            continue
        elif category != "rocks":
            if category == "minerals" or concept.endswith("化"):
                yield Named(
                    "mineral" if category == "minerals" else "alteration",
                    re.split("[（）()]", text[start:end])[-1],
                    start,
                    end,
                )
        elif _PLUTONIC.search(concept) and not text.startswith("型", end):
            start = _modified(text, start)
            place = place_before(text, start)
            yield Named("intrusion", text[start - len(place) : end], start - len(place), end, place, bool(place))
        elif _ROCK.search(concept) and not text.startswith("型", end) and not text.endswith("ic", 0, end):
            yield Named("rock", text[start:end], start, end)
