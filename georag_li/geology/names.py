"""Names of drill holes, trenches, adits and ore bodies."""

import itertools
import re
from typing import NamedTuple

_ID = r"[A-Za-z]{0,6}-?\d{1,6}(?:[-_]?[A-Za-z]?\d{1,4}){0,2}[A-Za-z]?"
_END = r"(?![A-Za-z\d]|\.\d)"
_ROMAN = "Ⅰ-Ⅻ①-⑳"
_PATTERNS = {
    "hole": rf"(?<![A-Za-z\d])(?P<a>(?:[A-Z]{{0,2}}ZK[A-Z]?|CK|DDH|BH|[A-Z]{{1,5}}(?:DD|RC|AC|RAB))[- ]?\d{{1,6}}(?:-\d{{1,3}})?[A-Z]?){_END}"
    rf"|(?<![A-Za-z\d.-])(?P<b>(?=[A-Z]|[\d-]+号){_ID})号?(?:钻孔|孔(?![隙雀径口深]))"
    rf"|(?:钻孔|孔号[:：]?|(?i:\b(?:drill ?|bore)?hole) )(?P<c>(?=[A-Z]){_ID}){_END}",
    "trench": rf"(?<![A-Za-z\d])(?P<a>(?:TC|BT)-?\d{{1,5}}(?:-\d{{1,3}})?){_END}|(?:探槽|(?i:\btrench) )(?P<b>(?=[A-Z]){_ID}){_END}",
    "adit": rf"(?<![A-Za-z\d])(?P<a>(?:PD|CM|YM|LD)-?\d{{1,5}}(?:-\d{{1,3}})?){_END}",
    "ore_body": rf"(?<![A-Za-z\d.{_ROMAN}-])(?P<a>(?:[A-Z]{{1,2}}\d{{1,3}}|[{_ROMAN}]\d?|[IVX]{{1,4}}|\d{{1,3}}(?=[-号]))"
    rf"(?:-[\d{_ROMAN}IVX]{{1,4}})?)号?[\u4e00-\u9fff]{{0,2}}?(?:矿体|矿脉|脉)"
    rf"|(?i:\b(?:ore ?body|lode|vein)) (?:No\. ?)?(?P<b>[A-Z]?\d{{1,3}}|[IVX]{{1,4}}){_END}",
}
_INITIAL = rf"(?=[A-Za-z\d钻孔探{_ROMAN}-])"  # which rules out most of a Chinese text at once
_COMPILED = {kind: re.compile(f"{_INITIAL}(?:{pattern})") for kind, pattern in _PATTERNS.items()}


class Name(NamedTuple):
    kind: str  # hole, trench, adit or ore_body
    name: str
    start: int
    end: int


def find_names(text: str) -> list[Name]:
    names = [
        Name(kind, match[match.lastgroup or 0], *match.span(match.lastgroup or 0))
        for kind, pattern in _COMPILED.items()
        for match in pattern.finditer(text)
    ]
    return sorted(names, key=lambda name: name.start)


def name_pattern(name: str) -> re.Pattern[str]:
    """Finds a name however its parts are joined: ZK-001 is ZK001, but not ZK0011 or ZK001-2."""
    parts = re.findall(r"[A-Za-z]+|\d+|[^\s_-]", name)
    body = "".join(
        ("[-_ ]" if part[0].isdigit() and before[-1].isdigit() else "[-_ ]?") + re.escape(part)
        for before, part in itertools.pairwise(parts)
    )
    start = r"(?<![A-Za-z\d])" if name[0].isascii() else r"(?<![Ⅰ-Ⅻ])"
    end = r"(?![A-Za-z\d]|[-.]\d)" if name[-1].isascii() else ""
    return re.compile(start + re.escape(parts[0]) + body + end, re.IGNORECASE)
