"""A PDF page's own text and rules, turned upright."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pymupdf

from georag_li.readers.layout.geometry import ASCENT, SPACE_GAP, Page, Rule, Word, merge_rules
from georag_li.readers.pdf.founder import founder_characters
from georag_li.readers.symbols import is_symbol_font, symbol_text

_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_INHIBIT_SPACES
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|hei(?!ght)|黑体|[-.]b$|bx", re.IGNORECASE)
STRAIGHT = 0.05  # sine of the angle by which a line may lean
OVERPRINT = 0.15  # ems between two prints of one character
MAX_RULE_WIDTH = 3.0  # points
MIN_RULE_LENGTH = 5.0
MAX_PATHS = 20_000  # more than this is a drawing
Span = dict[str, Any]


class TextLayer:
    def __init__(self, source: pymupdf.Page) -> None:
        self._source = source
        self.hidden = 0  # characters that are not painted, as an old OCR pass leaves them
        self._lines: list[tuple[int | None, list[Span]]] = []
        turns: Counter[int] = Counter()
        for block in source.get_text("rawdict", flags=_FLAGS)["blocks"]:
            for line in block.get("lines", ()):
                self.hidden += sum(len(span["chars"]) for span in line["spans"] if not span["alpha"])
                spans = [span for span in line["spans"] if span["alpha"]]
                turn = _turn(*line["dir"])
                self._lines.append((turn, spans))
                if turn is not None:
                    turns[turn] += sum(len(span["chars"]) for span in spans)
        self._turn = turns.most_common(1)[0][0] if +turns else source.rotation
        stored = source.rect * source.derotation_matrix
        turned = stored * pymupdf.Matrix(self._turn)
        self._matrix = pymupdf.Matrix(self._turn) * pymupdf.Matrix(1, 0, 0, 1, -turned.x0, -turned.y0)
        self.page = Page(source.number + 1, turned.width, turned.height, turn=(self._turn - source.rotation) % 360)
        self.spans = [span for turn, spans in self._lines if turn is not None for span in spans]
        self._read_words()

    def _box(self, box: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(pymupdf.Rect(box) * self._matrix) if self._turn else box

    def _read_words(self) -> None:
        printed: dict[tuple[str, int, int], list[tuple[float, float, Word]]] = {}
        for turn, spans in self._lines:
            if turn == self._turn:
                self.page.words += self._words(spans, printed)
                continue
            text = "".join(char["c"] for span in spans for char in span["chars"]).strip()
            if text and turn is None and text not in self.page.watermarks:
                self.page.watermarks.append(text)
            elif text and turn is not None:
                # Text on its side, such as a narrow column's heading, stands as one word at its middle.
                boxes = [self._box(span["bbox"]) for span in spans]
                y, size = (min(b[1] for b in boxes) + max(b[3] for b in boxes)) / 2, spans[0]["size"]
                self.page.words.append(
                    Word(text, min(b[0] for b in boxes), y - size / 2, max(b[2] for b in boxes), y + size / 2, size)
                )

    def _words(
        self, spans: list[Span], printed: dict[tuple[str, int, int], list[tuple[float, float, Word]]]
    ) -> Iterator[Word]:
        spaced = False
        for span in spans:
            size, font = round(span["size"], 1), span["font"]
            bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD or span["char_flags"] & 8 or _BOLD_FONT.search(font))
            symbols, meanings = is_symbol_font(font), founder_characters(font)
            word: Word | None = None
            for char in span["chars"] if size > 0 else ():
                text = char["c"]
                if text.isspace():
                    word, spaced = None, True
                    continue
                x0, _, x1, _ = self._box(char["bbox"])
                baseline = (pymupdf.Point(char["origin"]) * self._matrix).y if self._turn else char["origin"][1]
                if twin := _twin(printed, text, x0, baseline, size, x1 > x0):
                    twin.bold = True
                    continue
                shown = symbol_text(text, font) if symbols and text >= "\uf000" else meanings.get(text, text)
                if word and abs(x0 - word.x1) <= SPACE_GAP * size and abs(baseline - word.baseline) < 0.1 * size:
                    word.text += shown
                    word.x1 = x1
                else:
                    word = Word(
                        shown, x0, baseline - ASCENT * size, x1, baseline + (1 - ASCENT) * size, size, bold, spaced
                    )
                    spaced = False
                    yield word
                printed.setdefault((text, int(x0 // 4), int(baseline // 4)), []).append((x0, baseline, word))

    def read_rules(self) -> None:
        level, upright = [], []
        paths = self._source.get_cdrawings()
        for path in paths if len(paths) <= MAX_PATHS else ():
            for box in _strokes(path):
                x0, y0, x1, y1 = self._box(box)
                if y1 - y0 <= MAX_RULE_WIDTH and x1 - x0 > y1 - y0:
                    level.append(Rule((y0 + y1) / 2, x0, x1))
                elif x1 - x0 <= MAX_RULE_WIDTH:
                    upright.append(Rule((x0 + x1) / 2, y0, y1))
        self.page.level_rules, self.page.upright_rules = (
            [rule for rule in merge_rules(rules) if rule.end - rule.start >= MIN_RULE_LENGTH]
            for rules in (level, upright)
        )


def _turn(cosine: float, sine: float) -> int | None:
    """Degrees clockwise that set a line upright; None for a slanted one."""
    if abs(sine) < STRAIGHT:
        return 0 if cosine > 0 else 180
    return (270 if sine > 0 else 90) if abs(cosine) < STRAIGHT else None


def _twin(
    printed: dict[tuple[str, int, int], list[tuple[float, float, Word]]],
    text: str,
    x: float,
    y: float,
    size: float,
    has_width: bool,
) -> Word | None:
    """The word that already holds this character at this place: bold is often faked by printing twice."""
    reach = min(OVERPRINT * size, 1.2)
    for column in {int((x - reach) // 4), int((x + reach) // 4)} if has_width else ():
        for row in {int((y - reach) // 4), int((y + reach) // 4)}:
            for other_x, other_y, word in printed.get((text, column, row), ()):
                if abs(other_x - x) <= reach and abs(other_y - y) <= reach:
                    return word
    return None


def _strokes(path: dict[str, Any]) -> Iterator[tuple[float, float, float, float]]:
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
