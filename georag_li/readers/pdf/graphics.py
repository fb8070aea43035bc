"""What a PDF page draws besides text: rules, and the pictures and curves that make figures."""

from collections.abc import Iterator
from typing import Any

import pymupdf

from georag_li.document import Box
from georag_li.readers.layout.geometry import Rule, clusters, merge_rules
from georag_li.readers.pdf.text_layer import TextLayer

MAX_RULE_WIDTH = 3.0  # points
MIN_RULE_LENGTH = 4.0
MAX_PATHS = 20_000  # more than this is a drawing
MIN_ART = 50  # points each way; smaller pictures are logos, icons and bullets
ART_GAP = 12  # points between the shapes of one figure
MAX_ART_COVER = 0.9  # of the page; more is its background


def read_graphics(source: pymupdf.Page, layer: TextLayer) -> None:
    page = layer.page
    level, upright = [], []
    shapes = [layer.upright(image) for image in layer.pictures]
    paths = source.get_cdrawings()
    for path in paths:
        if _is_shape(path):
            shapes.append(layer.upright(path["rect"]))
            continue
        for box in _strokes(path) if len(paths) <= MAX_PATHS else ():
            x0, y0, x1, y1 = layer.upright(box)
            if y1 - y0 <= MAX_RULE_WIDTH and x1 - x0 > y1 - y0:
                level.append(Rule((y0 + y1) / 2, x0, x1))
            elif x1 - x0 <= MAX_RULE_WIDTH:
                upright.append(Rule((x0 + x1) / 2, y0, y1))
    page.level_rules, page.upright_rules = (
        [rule for rule in merge_rules(rules) if rule.end - rule.start >= MIN_RULE_LENGTH]
        for rules in (page.level_rules + level, upright)
    )
    limit = MAX_ART_COVER * page.width * page.height
    shapes = [box for box in shapes if (box[2] - box[0]) * (box[3] - box[1]) < limit]
    page.art = [box for box in clusters(shapes, ART_GAP) if min(box[2] - box[0], box[3] - box[1]) >= MIN_ART]


def _is_shape(path: dict[str, Any]) -> bool:
    """Mostly curves and slanted lines. A frame with rounded corners is still four rules."""
    slanted = straight = 0.0
    for kind, *points in path["items"]:
        if kind in ("l", "c"):
            across, down = abs(points[0][0] - points[-1][0]), abs(points[0][1] - points[-1][1])
            if kind == "c" or min(across, down) > MAX_RULE_WIDTH / 2:
                slanted += across + down
            else:
                straight += across + down
    return slanted > straight / 2


def _strokes(path: dict[str, Any]) -> Iterator[Box]:
    """The thin boxes that a path paints: its straight strokes, or itself where it is a filled sliver."""
    stroked = "s" in path["type"]
    for kind, *points in path["items"]:
        if kind == "l" and stroked:
            (ax, ay), (bx, by) = points
            yield min(ax, bx), min(ay, by), max(ax, bx), max(ay, by)
        elif kind in ("re", "qu"):
            xs, ys = (points[0][::2], points[0][1::2]) if kind == "re" else zip(*points[0], strict=True)
            x0, y0, x1, y1 = min(xs), min(ys), max(xs), max(ys)
            if stroked and min(x1 - x0, y1 - y0) > MAX_RULE_WIDTH:
                yield from ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))
            else:
                yield x0, y0, x1, y1
    if not stroked and path["items"] and path["items"][0][0] == "l":
        yield path["rect"]
