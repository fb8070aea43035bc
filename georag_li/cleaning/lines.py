"""Joining lines that were broken to fit a page."""

import re
from collections.abc import Iterable, Set

from georag_li.document.scripts import han_share, is_wide

SENTENCE_END = re.compile(r"[。！？.!?；;：:][”’\"')）\]]*$")
_WORD = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)?")
_BROKEN_WORD = re.compile(r"([A-Za-z]*[a-z])[-‐]$")
_NUMBER_END = re.compile(r"\d[-−–~～×]$|\d\.?$|[×~～<>]$")
CONTEXT = 20  # characters either side of a break that tell Chinese from English


def vocabulary(texts: Iterable[str]) -> set[str]:
    """A document's own words, which tell a broken word from a hyphenated one."""
    return {word for text in texts for word in _WORD.findall(text.lower())}


def join_lines(lines: Iterable[str], words: Set[str] = frozenset()) -> str:
    parts: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if parts:
            parts[-1] = _ending(parts[-1], line, words)
        parts.append(line)
    return "".join(parts)


def _ending(before: str, after: str, words: Set[str]) -> str:
    """The earlier line, with what should stand between it and the next."""
    if before.endswith("\xad") or is_wide(before[-1]) or is_wide(after[0]):
        return before
    if (broken := _BROKEN_WORD.search(before[-CONTEXT:])) and (rest := re.match("[a-z]+", after)):
        head, tail = broken[1].lower(), rest[0]
        hyphenated = (
            f"{head}-{tail}" in words
            or not words
            or (len(head) > 3 and len(tail) > 3 and head in words and _common(tail))
        )
        return before[:-1] if head + tail in words or not hyphenated else before
    if before[-1] in "-‐–/" and len(before) > 1 and before[-2] != " ":
        return before
    # Chinese has no spaces to break at, so a line may end inside a number.
    in_chinese = han_share(before[-CONTEXT:] + after[:CONTEXT]) > 0
    if in_chinese and (_NUMBER_END.search(before[-2:]) or not (before[-1].isalpha() and after[0].isalpha())):
        return before
    return before + " "


def _common(word: str) -> bool:
    """The second halves that geological English hyphenates: gold-bearing, fine-grained, shear-hosted."""
    return word.endswith(
        (
            "bearing",
            "grained",
            "hosted",
            "related",
            "rich",
            "poor",
            "grade",
            "scale",
            "trending",
            "dipping",
            "type",
            "style",
            "east",
            "west",
        )
    )
