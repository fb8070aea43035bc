"""A PDF page's own text, turned upright."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise

import pymupdf

from georag_li.document import Box
from georag_li.readers.layout.furniture import MIN_STAMP
from georag_li.readers.layout.geometry import ASCENT, SPACE_GAP, Page, Rule, Word
from georag_li.readers.pdf.fonts import font_of, founder_extent
from georag_li.readers.pdf.overprint import MAX_SHIFT, Span, drop_overprints

_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_INHIBIT_SPACES
_TYPED_RULE = re.compile(r"[-_=─━—]{12,}")
STRAIGHT = 0.05  # sine of the angle by which a line may lean
SIDE_MARGIN = 0.06  # of the page's width
BOLD_CHARACTER = 8  # MuPDF's flag


class TextLayer:
    def __init__(self, source: pymupdf.Page) -> None:
        self._source = source
        self.hidden = 0  # characters that are not painted, as an old OCR pass leaves them
        self._lines: list[tuple[int | None, list[Span]]] = []
        self.runs: list[tuple[tuple[float, float], list[Span]]] = []  # each line's direction and spans
        turns: Counter[int] = Counter()
        for block in source.get_text("rawdict", flags=_FLAGS)["blocks"]:
            for line in block.get("lines", ()):
                self.hidden += sum(len(span["chars"]) for span in line["spans"] if not span["alpha"])
                spans = [span for span in line["spans"] if span["alpha"] and span["size"] >= 0.1]
                turn = _turn(*line["dir"])
                self._lines.append((turn, spans))
                self.runs.append((line["dir"], spans))
                if turn is not None:
                    turns[turn] += sum(len(span["chars"]) for span in spans)
        self.turn = turns.most_common(1)[0][0] if +turns else source.rotation
        stored = source.rect * source.derotation_matrix
        turned = stored * pymupdf.Matrix(self.turn)
        self._matrix = tuple(pymupdf.Matrix(self.turn) * pymupdf.Matrix(1, 0, 0, 1, -turned.x0, -turned.y0))
        self.page = Page(source.number + 1, turned.width, turned.height, turn=(self.turn - source.rotation) % 360)
        self.spans = [span for turn, spans in self._lines if turn is not None for span in spans]
        words = self._words()
        if _overlap(words):
            drop_overprints([span for _, spans in self._lines for span in spans])
            words = self._words()
        for word in words:
            if len(word.text) > 11 and _TYPED_RULE.fullmatch(word.text):
                self.page.level_rules.append(Rule((word.y0 + word.y1) / 2, word.x0, word.x1))
            else:
                self.page.words.append(word)
        self._read_turned_lines()

    @cached_property
    def pictures(self) -> list[Box]:
        """Where the page shows pictures, before it is turned."""
        return list({tuple(image["bbox"]) for image in self._source.get_image_info()})

    @cached_property
    def blank_glyphs(self) -> Counter[str]:
        """For each font, how many different glyphs it calls a space."""
        spans = self._source.get_texttrace()
        blanks = {(span["font"], char[1]) for span in spans for char in span["chars"] if char[0] == ord(" ")}
        return Counter(font for font, glyph in blanks if glyph >= 0)

    def upright(self, box: Box) -> Box:
        if not self.turn:
            return box
        a, b, c, d, e, f = self._matrix
        xs = a * box[0] + c * box[1] + e, a * box[2] + c * box[3] + e
        ys = b * box[0] + d * box[1] + f, b * box[2] + d * box[3] + f
        return min(xs), min(ys), max(xs), max(ys)

    def _words(self) -> list[Word]:
        words: list[Word] = []
        for spans in (spans for turn, spans in self._lines if turn == self.turn):
            spaced = False
            for span in spans:
                size, (bold, math_, meanings, is_founder) = round(span["size"], 1), font_of(span["font"])
                bold = bool(bold or span["flags"] & pymupdf.TEXT_FONT_BOLD or span["char_flags"] & BOLD_CHARACTER)
                bold, gap, drift = bold or "overprinted" in span, SPACE_GAP * size, 0.1 * size
                italic = bool(span["flags"] & pymupdf.TEXT_FONT_ITALIC) or span["font"].endswith(".I")
                word, level = None, math.inf
                for char in span["chars"]:
                    text = char["c"]
                    if text.isspace():
                        word, spaced = None, True
                        continue
                    x0, _, x1, _ = char["bbox"]
                    y = char["origin"][1]
                    if self.turn:
                        x0, _, x1, _ = self.upright(char["bbox"])
                        y = self.upright(char["origin"] * 2)[1]
                    if meanings:
                        text = meanings.get(text, text)
                        if is_founder and x1 - x0 > 0.95 * size:
                            left, right = founder_extent(text)
                            x0, x1 = x0 + left * size, x0 + right * size
                    if word and -gap <= x0 - word.x1 <= gap and -drift < y - level < drift:
                        word.text += text
                        word.x1 = x1
                    else:
                        top = y - ASCENT * size
                        word = Word(text, x0, top, x1, top + size, size, bold, spaced, math=math_, italic=italic)
                        words.append(word)
                        spaced, level = False, y
        return words

    def _read_turned_lines(self) -> None:
        for turn, spans in self._lines:
            if turn == self.turn:
                continue
            text = "".join(
                font_of(span["font"]).meanings.get(char["c"], char["c"]) for span in spans for char in span["chars"]
            ).strip()
            if not text:
                continue
            x0, y0, x1, y1 = zip(*(self.upright(span["bbox"]) for span in spans), strict=True)
            y, size = (min(y0) + max(y1)) / 2, spans[0]["size"]
            in_margin = max(x1) < SIDE_MARGIN * self.page.width or min(x0) > (1 - SIDE_MARGIN) * self.page.width
            if turn is None or size >= MIN_STAMP or in_margin:
                self.page.slanted.append(Word(text, min(x0), min(y0), max(x1), max(y1), size))
            else:  # text on its side, such as a narrow column's heading, stands as one word at its middle
                self.page.words.append(Word(text, min(x0), y - size / 2, max(x1), y + size / 2, size))


def _turn(cosine: float, sine: float) -> int | None:
    """Degrees clockwise that set a line upright; None for a slanted one."""
    if abs(sine) < STRAIGHT:
        return 0 if cosine > 0 else 180
    return (270 if sine > 0 else 90) if abs(cosine) < STRAIGHT else None


def _overlap(words: list[Word]) -> bool:
    """A quick look for words on top of each other, which spares most pages a look at every character."""
    rows: dict[int, list[Word]] = defaultdict(list)
    for word in words:
        for row in {int((word.y1 - MAX_SHIFT) // 6), int(word.y1 // 6)}:
            rows[row].append(word)
    return any(
        after.x0 < before.x1 - before.size / 5
        and after.text[0] in before.text
        and abs(after.y1 - before.y1) <= MAX_SHIFT
        for row in rows.values()
        for before, after in pairwise(sorted(row, key=lambda word: word.x0))
    )
