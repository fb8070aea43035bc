"""A PDF page's own text as labels: each run of text, at whatever angle it stands."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import pymupdf

from georag_li.readers.drawings.labels import is_walled, join_characters
from georag_li.readers.layout.geometry import ASCENT, SPACE_GAP, Page, Piece, Word, mark_scripts, pieces_of
from georag_li.readers.pdf.fonts import font_of
from georag_li.readers.pdf.text_layer import TextLayer

STROKED_TEXT = "AutoCAD SHX Text"  # AutoCAD draws its own fonts as strokes, and keeps their words in such notes


def read_labels(source: pymupdf.Page, layer: TextLayer) -> list[Word]:
    by_angle: dict[int, list[Word]] = defaultdict(list)
    for (dx, dy), spans in layer.runs:
        angle = round(math.degrees(math.atan2(-dy, dx)) - layer.turn) % 360
        for span in spans:
            meanings, size, is_spaced = font_of(span["font"]).meanings, span["size"], False
            for char in span["chars"]:
                if not char["c"].isspace():
                    x, y = _turned(*layer.upright(char["origin"] * 2)[:2], angle)
                    top, text = y - ASCENT * size, meanings.get(char["c"], char["c"])
                    width = _width(char, dx, dy)
                    by_angle[angle].append(Word(text, x, top, x + width, top + size, size, spaced=is_spaced))
                is_spaced = char["c"].isspace()
    labels = [
        _label(part, angle)
        for angle, words in by_angle.items()
        for piece in pieces_of(words)
        for part in ([piece] if angle else _cells(piece, layer.page))
    ]
    return join_characters([*labels, *_stroked(source, layer)], layer.page)


def _cells(piece: Piece, page: Page) -> Iterator[Piece]:
    """Two narrow cells' values may stand as close as the words of one label."""
    words, start = piece.words, 0
    for index, (left, right) in enumerate(pairwise(words), 1):
        if right.x0 - left.x1 > SPACE_GAP * right.size and not right.spaced and is_walled(left, right, page):
            yield Piece.of(words[start:index])
            start = index
    yield Piece.of(words[start:])


def _width(char: dict[str, tuple[float, ...]], dx: float, dy: float) -> float:
    """Twice the way from its origin to its middle, along the line. Its box is upright, whatever its slant."""
    x0, y0, x1, y1 = char["bbox"]
    return 2 * (((x0 + x1) / 2 - char["origin"][0]) * dx + ((y0 + y1) / 2 - char["origin"][1]) * dy)


def _turned(x: float, y: float, degrees: float) -> tuple[float, float]:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cosine - y * sine, x * sine + y * cosine


def _label(piece: Piece, angle: int) -> Word:
    mark_scripts(piece)
    xs, ys = zip(*(_turned(x, y, -angle) for x in (piece.x0, piece.x1) for y in (piece.y0, piece.y1)), strict=True)
    return Word(piece.text, min(xs), min(ys), max(xs), max(ys), piece.size, angle=angle)


def has_stroked_text(source: pymupdf.Page) -> bool:
    return bool(source.first_annot) and any(note.info["title"] == STROKED_TEXT for note in source.annots())


def _stroked(source: pymupdf.Page, layer: TextLayer) -> Iterator[Word]:
    for note in source.annots() if source.first_annot else ():
        if note.info["title"] == STROKED_TEXT and (text := " ".join(note.info["content"].split())):
            x0, y0, x1, y1 = layer.upright(tuple(note.rect))
            is_upright = len(text) > 2 and y1 - y0 > x1 - x0
            yield Word(text, x0, y0, x1, y1, min(x1 - x0, y1 - y0) if is_upright else y1 - y0, angle=90 * is_upright)
