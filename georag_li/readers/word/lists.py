"""Automatic numbers, counted as Word counts them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from georag_li.readers.word.names import Element, W, number, value
from georag_li.readers.word.numerals import numeral

BULLET = "•"


class Level(NamedTuple):
    form: str = "decimal"
    text: str = ""  # with %1, %2, ... for the counts
    start: int = 1
    all_arabic: bool = False
    restart: int | None = None  # the deepest level, from 1, that restarts this one; 0 is never
    style: str = ""  # the paragraph style that stands for this level


@dataclass
class ListDefinition:
    counter: str  # lists that share a definition share their counts
    levels: dict[int, Level]
    restarts: dict[int, int] = field(default_factory=dict)  # level: count, at the list's first use


class Lists:
    def __init__(self, definitions: dict[str, ListDefinition]) -> None:
        self._definitions = definitions
        self._counts: dict[str, dict[int, int]] = {}

    def label(self, list_id: str, depth: int | None, style_id: str = "") -> str:
        """Count one more paragraph of the list, and give what is printed before it."""
        if (definition := self._definitions.get(list_id)) is None:
            return ""
        levels = definition.levels
        if depth is None:
            depth = next((index for index, level in levels.items() if style_id and level.style == style_id), 0)
        if (level := levels.get(depth)) is None:
            return ""
        counts = self._counts.setdefault(definition.counter, {})
        counts[depth] = definition.restarts.pop(depth, counts[depth] + 1 if depth in counts else level.start)
        for other, other_level in levels.items():
            if other < depth:
                counts.setdefault(other, other_level.start)
            elif other > depth and (other_level.restart is None or depth < other_level.restart):
                counts.pop(other, None)
        if level.form == "bullet":
            return BULLET

        def shown(match: re.Match[str]) -> str:
            index = int(match[1]) - 1
            part = levels.get(index, Level())
            return numeral(counts.get(index, part.start), "decimal" if level.all_arabic else part.form)

        return re.sub(r"%([1-9])", shown, level.text)


def read_lists(root: Element | None) -> Lists:
    if root is None:
        return Lists({})
    abstracts = {item.get(f"{W}abstractNumId", ""): item for item in root.iterfind(f"{W}abstractNum")}
    by_style = {value(item, "styleLink"): key for key, item in abstracts.items() if value(item, "styleLink")}
    definitions = {}
    for item in root.iterfind(f"{W}num"):
        key = value(item, "abstractNumId")
        key = by_style.get(value(abstracts.get(key), "numStyleLink"), key)
        elements = [*(abstracts[key].iterfind(f"{W}lvl") if key in abstracts else ()), *item.iter(f"{W}lvl")]
        levels = {number(level.get(f"{W}ilvl")): _level(level) for level in elements}
        restarts = {
            number(override.get(f"{W}ilvl")): number(start)
            for override in item.iterfind(f"{W}lvlOverride")
            if (start := value(override, "startOverride"))
        }
        levels |= {depth: levels[depth]._replace(start=start) for depth, start in restarts.items() if depth in levels}
        definitions[item.get(f"{W}numId", "")] = ListDefinition(key, levels, restarts)
    return Lists(definitions)


def _level(element: Element) -> Level:
    restart = value(element, "lvlRestart")
    return Level(
        value(element, "numFmt", "decimal"),
        value(element, "lvlText"),
        number(value(element, "start"), 0 if element.find(f"{W}numFmt") is None else 1),
        element.find(f"{W}isLgl") is not None,
        number(restart) if restart else None,
        value(element, "pStyle"),
    )
