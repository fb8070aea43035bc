"""Measurements in running text: each value gets its quantity and analyte from its sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from georag_li.geology.analytes import Mention, find_analytes
from georag_li.geology.coordinates import find_coordinates
from georag_li.geology.cues import CONTINUATION, OTHER, SHARE, cue_after, cue_before, statistic_in
from georag_li.geology.quantities import DEGREES, METRES, PPM, TONNES, Measurement, impossibility
from georag_li.geology.terms import lexicon
from georag_li.geology.values import Value, find_values

SENTENCE = re.compile(r"(?:[^。！？\n.]|\.(?!\s+[A-Z]|\s*$)){1,2000}")
YEAR = re.compile(
    r"(?<![\d.])(?:19|20)\d\d(?=\s?年|[-/.](?:0?[1-9]|1[0-2])[-/.]\d|[-－—~～至](?:19|20)\d\d年)"
    r"|(?:(?<=\b[Ii]n )|(?<=since )|(?<=during )|(?<=(?:ary|rch|ril|May|une|uly|ust|ber) )|(?<=\d, ))"
    r"(?:19|20)\d\d(?![\d%]|[.,]\d|\s?(?:m|ppm|t)\b)"
)
_PROJECTED = re.compile(
    r"(?<![A-Za-z])(?P<axis>[XYxy]|(?i:easting|northing))\s?(?:坐标)?[\s:：=为]*(?P<raw>\d{6,8}(?:\.\d+)?)(?![\d.])"
    r"|(?<![\d.])(?P<number>\d{6,7}(?:\.\d+)?)\s?m?(?P<side>[EN])\b"
)
_CLAUSE_END = re.compile(r"[，,；;]")
_LIST_GAP = re.compile(r"(?:[\s、,，和与及+/-]|and)*")
_ANALYTE_LINK = re.compile(r"\)?\s?(?:\([^()]{1,16}\) )?(?:of |的)?")  # 0.23 g/t (0.007 oz/t) Au
_ONLY_GRADES = re.compile(r"g\s?/\s?[tT]|gpt|克.吨|oz|opt")  # units that measure nothing else
_FROM_DEPTH = re.compile(r"\bfrom (?:a depth of )?$")
_INTERVAL_AFTER = re.compile(r"处|孔段|[为见]|\s?[:：]")
_HOLE = re.compile(r"ZK|钻孔|孔段|钻进|(?i:\bhole)")
CUE_REACH = 14  # Han characters between a cue and its value; English gets ENGLISH_REACH times as many
ENGLISH_REACH = 4


def read_prose(text: str, offset: int = 0) -> Iterator[Measurement]:
    for sentence in SENTENCE.finditer(text):
        if re.search(r"\d", sentence[0]):
            yield from _Sentence(sentence[0], offset + sentence.start()).read()


def find_projected(text: str) -> Iterator[Measurement]:
    for match in _PROJECTED.finditer(text):
        group = "raw" if match["raw"] else "number"
        axis = (match["axis"] or {"E": "easting", "N": "northing"}[match["side"]]).lower()
        yield Measurement(axis, float(match[group]), float(match[group]), METRES, match[group], *match.span(group))


@dataclass
class _Sentence:
    text: str
    offset: int
    mentions: list[Mention] = field(default_factory=list)  # those not yet passed
    subjects: list[str] = field(default_factory=list)  # the analytes last named: several for `Au、Ag品位分别为`
    listed: int = 0  # how many values of a 分别 list have been read
    respectively: bool = False
    previous: tuple[str | None, str] = (None, OTHER)  # the last value's base unit and quantity
    last_grade: bool = False
    shared_statistic: str | None = None
    position: int = 0  # where the last value ended

    def read(self) -> Iterator[Measurement]:
        found = find_coordinates(self.text) + list(find_projected(self.text))
        found += [
            Measurement("year", float(m[0]), float(m[0]), None, m[0], *m.span()) for m in YEAR.finditer(self.text)
        ]
        masked = list(self.text)
        for measurement in found:
            masked[measurement.start : measurement.end] = "#" * len(measurement.raw)
        values = list(find_values("".join(masked)))
        self.mentions = find_analytes(self.text)
        for index, value in enumerate(values):
            if value.base is None and (shared := self._unit_from_list(values, index)):
                value = shared
            if value.base is not None and (measured := self._measure(value)):
                found.append(measured)
        for m in sorted(found, key=lambda measurement: measurement.start):
            yield replace(m, start=m.start + self.offset, end=m.end + self.offset)

    def _unit_from_list(self, values: list[Value], index: int) -> Value | None:
        """A bare number takes the unit that ends its list, as in `1.2、3.4和5.6m`; after ∠ it is in degrees."""
        value = values[index]
        if self.text.endswith("∠", 0, value.start) or self.text.startswith("∠", value.end):
            return value._replace(base=DEGREES)
        if re.search(r"[A-Za-z图表-]$", self.text[max(0, value.start - 1) : value.start]):
            return None  # part of a name
        for earlier, later in zip(values[index:], values[index + 1 : index + 12], strict=False):
            if self.text[earlier.end : later.start] not in ("、", "和", "及", "与"):
                break
            if later.base:
                (converted,) = find_values(self.text[value.start : value.end] + later.unit_text)
                return value._replace(numbers=converted.numbers, base=later.base, unit_text=later.unit_text)
        return None

    def _measure(self, value: Value) -> Measurement | None:
        assert value.base is not None
        words = self.text[self.position : value.start]
        named = self._pass_mentions(value)
        trailing = self._trailing_analyte(value) if value.base in (PPM, TONNES) else None
        quantity = self._quantity(value, words, named, trailing)
        self.previous, self.position = (value.base, quantity), value.end
        if trailing and "(" not in self.text[value.end : trailing.start]:
            self.position = trailing.end
        if value.base == PPM:
            self.last_grade = quantity == "grade"
        if trailing:
            self.subjects = [trailing.analyte]
        if quantity == OTHER:
            return None
        analyte = self._analyte(words) if quantity in ("grade", "tonnage") else None
        if (
            quantity == "tonnage"
            and not trailing
            and re.search(r"矿石|\bore\b", words + self.text[value.end : value.end + 8])
        ):
            analyte = None
        numbers = value.numbers
        if quantity != "elevation" and not (quantity == "dip" and self.text.isascii()):
            numbers = [abs(number) for number in numbers]  # the sign was a dash: `厚度—1.2m`
        low, high = min(numbers), max(numbers)
        clause = _CLAUSE_END.split(words)[-1]
        statistic = statistic_in(clause + "".join(re.findall(r"^\s(?:\w+ )?cut-?\s?off", self.text[value.end :])))
        if named and quantity == "grade":
            # In `平均品位Au 5.9g/t，Ag 59g/t` the word before the first analyte holds for them all.
            opening = _CLAUSE_END.split(self.text[: named.start])[-1]
            self.shared_statistic = statistic_in(opening) if opening.strip("伴生共 ") else self.shared_statistic
            statistic = statistic or self.shared_statistic
        comparator = (
            "=" if clause.endswith("over ") and quantity == "thickness" and self.last_grade else value.comparator
        )
        raw = self.text[value.start : value.end]
        doubt = impossibility(quantity, low, high, value.base)
        return Measurement(
            quantity, low, high, value.base, raw, value.start, value.end, analyte, comparator, statistic, doubt
        )

    def _pass_mentions(self, value: Value) -> Mention | None:
        """Take up the analytes named since the last value, and give the last of them."""
        passed = []
        while self.mentions and self.mentions[0].end <= value.start:
            if (mention := self.mentions.pop(0)).start >= self.position:
                passed.append(mention)
        if not passed:
            return None
        group = [passed.pop()]
        while passed and _LIST_GAP.fullmatch(self.text, passed[-1].end, group[0].start):
            group.insert(0, passed.pop())
        self.subjects = list(dict.fromkeys(mention.analyte for mention in group))
        self.listed, self.respectively = 0, False
        return group[-1]

    def _trailing_analyte(self, value: Value) -> Mention | None:
        """English names the analyte after the value, `3.2 g/t Au`, unless it begins the next one, `2% Pb 3%`."""
        if not self.mentions or not _ANALYTE_LINK.fullmatch(self.text, value.end, self.mentions[0].start):
            return None
        mention = self.mentions[0]
        following = self.text[mention.end : mention.end + 12]
        leads = re.match(r"\s?[:：=]|\d|品位|含量|平均|最[高低]|金属|矿", following)
        was_led = self.subjects and re.match(r" [<>]?\d", following) and self.subjects != [mention.analyte]
        return None if leads or (was_led and not self._was_trailing()) else mention

    def _was_trailing(self) -> bool:
        return self.position > 0 and any(m.end == self.position for m in find_analytes(self.text[: self.position]))

    def _analyte(self, words: str) -> str | None:
        if len(self.subjects) <= 1:
            return self.subjects[0] if self.subjects else None
        self.respectively = self.respectively or "分别" in words or "依次" in words or "respectively" in self.text
        if not self.respectively:
            return None
        self.listed += 1
        return self.subjects[self.listed - 1] if self.listed <= len(self.subjects) else None

    def _quantity(self, value: Value, words: str, named: Mention | None, trailing: Mention | None) -> str:
        assert value.base is not None
        if after := cue_after(value.base, self.text, trailing.end if trailing else value.end):
            return after
        cue = self._cue(value.base, words)
        continues = self.previous[0] == value.base and CONTINUATION.fullmatch(words) is not None
        if value.base == PPM:
            return "grade" if self._is_grade(value, words, cue, continues, named, trailing) else OTHER
        if value.base == METRES:
            if self.last_grade and _FROM_DEPTH.search(words):
                return "depth"
            if self.last_grade and words.endswith("over "):
                return "thickness"
            if not cue and _INTERVAL_AFTER.match(self.text, value.end) and _HOLE.search(self.text, 0, value.start):
                return "depth"
        if value.base == TONNES and not cue and (named or trailing):
            return "tonnage"
        return cue or (self.previous[1] if continues else OTHER)

    def _cue(self, base: str, words: str) -> str | None:
        """The cue that still holds at the value: in its clause and near it, or followed by filler only."""
        if not (found := cue_before(base, words)):
            return None
        rest = words[found[1] :]
        reach = CUE_REACH * (ENGLISH_REACH if rest.isascii() else 1)
        near = len(rest) <= reach and not _CLAUSE_END.search(rest)
        return found[0] if near or CONTINUATION.fullmatch(rest) else None

    def _is_grade(
        self,
        value: Value,
        words: str,
        cue: str | None,
        continues: bool,
        named: Mention | None,
        trailing: Mention | None,
    ) -> bool:
        if trailing or _ONLY_GRADES.match(value.unit_text) or cue == "grade":
            return True
        is_share = value.unit_text[-1] in "%％‰" or (value.unit_text.startswith("p") and value.unit_text[1] != "p")
        if named:
            # Only filler and words for content may stand between an analyte and its percentage.
            between = self.text[named.end : value.start]
            stripped = re.sub(
                r"含量|质量分数|元素|矿化|异常|峰值|[高低]达|contents?|values?|concentrations?", "", between
            )
            if CONTINUATION.fullmatch(stripped):
                return True
        if cue == OTHER:
            return False
        if continues:
            return self.previous[1] == "grade"
        if is_share:
            # `，含量0.5%` goes on about the analyte; `斜长石含量30%` has a subject of its own.
            own_subject = not CONTINUATION.fullmatch(re.sub("含量", "", _CLAUSE_END.split(words)[-1]))
            since = self.text[named.end : value.start] if named else words
            names_mineral = any(term.concept.category in ("minerals", "rocks") for term in lexicon().find(since))
            return cue == SHARE and bool(self.subjects) and not own_subject and not names_mineral
        return bool(self.subjects) or cue == SHARE
