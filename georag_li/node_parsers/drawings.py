"""A drawing in chunks of its own, each under its title. Labels that are in doubt stand apart from the rest."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from georag_li.document import Block, Kind
from georag_li.geology.labels import label_kind
from georag_li.geology.projections import Grid
from georag_li.node_parsers.options import Budget
from georag_li.node_parsers.outline import Excerpt
from georag_li.node_parsers.prose import pack_prose

MAX_DEGREES = 180


@dataclass
class Drawn:
    excerpts: list[Excerpt]  # the figure, and the labels that were in doubt
    caption: Excerpt | None = None

    @property
    def figure(self) -> Block:
        return self.excerpts[0].block


def take_drawings(excerpts: list[Excerpt]) -> tuple[list[Excerpt], list[Drawn]]:
    """The rest of a section, which then reads on around them, and its drawings with their captions."""
    rest: list[Excerpt] = []
    drawings: list[Drawn] = []
    for before, excerpt in zip([None, *excerpts], excerpts, strict=False):
        block, follows = excerpt.block, before is not None and before.block.is_drawing
        if block.is_drawing and follows and not block.text.startswith("[figure"):
            drawings[-1].excerpts.append(excerpt)
        elif block.is_drawing:
            is_captioned = bool(rest) and rest[-1] is before and _is_caption_of(rest[-1].block, block)
            drawings.append(Drawn([excerpt], rest.pop() if is_captioned else None))
        elif (
            follows
            and _is_caption_of(block, drawings[-1].figure)
            and drawings[-1].figure.details.get("title") != block.text
        ):
            drawings[-1].caption = excerpt
        else:
            rest.append(excerpt)
    return rest, drawings


def _is_caption_of(block: Block, figure: Block) -> bool:
    return block.kind == Kind.CAPTION and block.text.split() == figure.caption.split()


def drawing_parts(drawn: Drawn, budget: Budget) -> Iterator[tuple[str, list[Excerpt]]]:
    """Each part's heading, and its excerpts."""
    heading = drawn.caption.text if drawn.caption else drawn.figure.caption
    room = budget._replace(most=max(budget.most - budget.size(heading) - 2, budget.most // 2))
    for is_doubtful in (False, True):
        own = [excerpt for excerpt in drawn.excerpts if bool(excerpt.block.doubts) == is_doubtful]
        for part in pack_prose(own, room, 0) if own else ():
            yield "" if heading in part[0].text else heading, part


def drawing_facts(figure: Block, text: str, grid: Grid | None) -> dict[str, Any]:
    lines = {part for line in text.split("\n") for part in (line, *line.split("; "))}
    labels = [{"text": label, "kind": label_kind(label), "box": box} for label, box in figure.labels if label in lines]
    facts: dict[str, Any] = {
        "figure_title": figure.details.get("title") or figure.caption or "[figure]",
        "scale": figure.details.get("scale"),
        "labels": labels and json.dumps(labels, ensure_ascii=False),
    }
    return {key: value for key, value in facts.items() if value} | _on_earth(figure, grid)


def _on_earth(figure: Block, grid: Grid | None) -> dict[str, float]:
    if figure.extent is None:
        return {}
    west, south, east, north = figure.extent
    corners = [(x, y) for x in (west, east) for y in (south, north)]
    if abs(east) > MAX_DEGREES:
        corners = [point for x, y in corners if grid and (point := grid.to_lon_lat(x, y))]
    if not corners:
        return {}
    lons, lats = zip(*corners, strict=True)
    return {"lon_min": min(lons), "lon_max": max(lons), "lat_min": min(lats), "lat_max": max(lats)}
