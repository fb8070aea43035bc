"""What a page holds before it is understood: words, rules and pictures, in points from its top left."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import median
from typing import NamedTuple, Protocol, TypeVar

from georag_li.document import Box
from georag_li.document.scripts import is_wide, lowered, raised

ASCENT = 0.8  # of the type size, above the baseline
PIECE_GAP = 0.85  # ems; a wider gap parts two pieces of a line
SPACE_GAP = 0.17  # ems; a wider gap is a space, printed or not
SCRIPT_SIZE = 0.86  # of its neighbour's size, at most, for a raised or lowered word
BAND = 6.0  # points; pieces are filed by height in bands of this size
T = TypeVar("T")


class Placed(Protocol):
    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(slots=True)
class Word:
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    size: float
    bold: bool = False
    spaced: bool = False  # a space is printed before it
    confidence: float = 1.0
    doubt: str = ""
    original: str = ""  # as OCR read it, if it was mended
    handwritten: bool = False
    italic: bool = False
    math: bool = False  # set in a font for formulas
    angle: int = 0  # degrees anticlockwise, of a drawing's label

    @property
    def baseline(self) -> float:
        return self.y0 + ASCENT * (self.y1 - self.y0)


class Rule(NamedTuple):
    position: float  # y of a level rule, x of an upright one
    start: float
    end: float


class Region(NamedTuple):
    """A part of a page, as the layout model sees it."""

    kind: str
    box: Box
    rows: list[float]  # where a table's rows and columns part
    columns: list[float]


@dataclass(slots=True)
class Piece:
    """Words that run on along one line."""

    words: list[Word]
    x0: float
    y0: float  # of its main type, leaving out raised and lowered words
    x1: float
    y1: float
    size: float

    @classmethod
    def of(cls, words: Sequence[Word]) -> "Piece":
        main = words[0]
        if len(words) == 1:
            return cls([main], main.x0, main.y0, main.x1, main.y1, main.size)
        if any(word.size != main.size for word in words):
            sizes: Counter[float] = Counter()
            for word in words:
                sizes[word.size] += round(len(word.text) * word.size**2)
            size = sizes.most_common(1)[0][0]
            main = next(word for word in words if word.size == size)
        return cls(list(words), min([w.x0 for w in words]), main.y0, max([w.x1 for w in words]), main.y1, main.size)

    @property
    def text(self) -> str:
        parts = [self.words[0].text]
        for before, word in zip(self.words, self.words[1:], strict=False):
            gap = (word.x0 - before.x1) / max(before.size, word.size)
            # Typesetters leave a gap between Chinese and Latin that no one typed.
            if (
                (word.spaced and gap > -SPACE_GAP)
                or gap > PIECE_GAP * 0.7
                or (gap > SPACE_GAP and not (is_wide(before.text[-1]) or is_wide(word.text[0])))
            ):
                parts.append(" ")
            parts.append(word.text)
        return "".join(parts)

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words if any(map(str.isalpha, word.text))) and any(
            w.bold for w in self.words
        )


@dataclass
class Page:
    number: int
    width: float
    height: float
    words: list[Word] = field(default_factory=list)
    level_rules: list[Rule] = field(default_factory=list)
    upright_rules: list[Rule] = field(default_factory=list)
    slanted: list[Word] = field(default_factory=list)
    art: list[Box] = field(default_factory=list)  # pictures, and clusters of curves
    regions: list[Region] = field(default_factory=list)
    cells: list[Box] = field(default_factory=list)  # of the tables found on it
    turn: int = 0  # degrees clockwise by which the page as shown was turned to stand upright
    is_scan: bool = False
    skew: float = 0.0  # degrees anticlockwise by which a scan was then straightened
    unit: float = 1.0  # the source's points to one of ours
    corner: tuple[float, float] = (0.0, 0.0)  # where a figure that was read alone stands on its page
    labels: list[Word] = field(default_factory=list)  # in place of words, when the page is a drawing
    preview: bytes = b""  # a scan's picture, small

    def shown_box(self, box: Box) -> Box:
        """A box of the upright page, on the page as a viewer shows it."""
        x0, y0, x1, y1 = box
        width, height = self.width, self.height
        if self.skew:
            angle, x, y = math.radians(self.skew), (x0 + x1 - width) / 2, (y0 + y1 - height) / 2
            dx, dy = x * math.cos(angle) - y * math.sin(angle) - x, x * math.sin(angle) + y * math.cos(angle) - y
            x0, y0, x1, y1 = x0 + dx, y0 + dy, x1 + dx, y1 + dy
        for _ in range(self.turn // 90):
            x0, y0, x1, y1, width, height = y0, width - x1, y1, width - x0, height, width
        x0, y0, x1, y1 = (round(n * self.unit + at, 1) for n, at in zip((x0, y0, x1, y1), self.corner * 2, strict=True))
        return x0, y0, x1, y1


def bounds(items: Iterable[Placed]) -> Box:
    x0, y0, x1, y1 = zip(*((item.x0, item.y0, item.x1, item.y1) for item in items), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def middle(item: Placed) -> tuple[float, float]:
    return (item.x0 + item.x1) / 2, (item.y0 + item.y1) / 2


def inside(item: Placed, box: Box) -> bool:
    return box[0] <= (item.x0 + item.x1) / 2 <= box[2] and box[1] <= (item.y0 + item.y1) / 2 <= box[3]


def level_with(one: Placed, other: Placed, share: float = 0.45) -> bool:
    return min(one.y1, other.y1) - max(one.y0, other.y0) > share * min(one.y1 - one.y0, other.y1 - other.y0)


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def without(items: Iterable[T], others: Iterable[object]) -> list[T]:
    gone = set(map(id, others))
    return [item for item in items if id(item) not in gone]


def clusters(boxes: Iterable[Box], gap: float) -> list[Box]:
    """The bounds of each set of boxes that lie near one another."""
    done: list[Box] = []
    open_: list[Box] = []
    for x0, y0, x1, y1 in sorted(boxes, key=lambda box: box[1]):
        top, apart = y0, []
        for other in open_:
            if other[3] + gap < top:
                done.append(other)
            elif other[0] - gap <= x1 and x0 <= other[2] + gap:
                x0, y0, x1, y1 = min(x0, other[0]), min(y0, other[1]), max(x1, other[2]), max(y1, other[3])
            else:
                apart.append(other)
        open_ = [*apart, (x0, y0, x1, y1)]
    return done + open_


@dataclass(slots=True)
class _Chain:
    words: list[Word]
    main: Word  # the latest of its words that is not raised or lowered


def pieces_of(words: Iterable[Word]) -> list[Piece]:
    """Chain the words from left to right, whatever order the file stores them in."""
    chains: list[_Chain] = []
    bands: dict[int, list[_Chain]] = defaultdict(list)
    latest: dict[float, _Chain] = {}  # most words go on from one of their own size on their own line
    for word in sorted(words, key=attrgetter("x0")):
        chain = latest.get(word.y1)
        if not (chain and chain.main.size == word.size and word.x0 - chain.words[-1].x1 <= PIECE_GAP * word.size):
            chain = _nearest_chain(word, bands)
        if chain is None:
            chains.append(chain := _Chain([], word))
            bands[int(word.y1 // BAND)].append(chain)
        chain.words.append(word)
        if word.size >= chain.main.size * SCRIPT_SIZE:
            chain.main = word
            latest[word.y1] = chain
    return [Piece.of(chain.words) for chain in chains]


def _nearest_chain(word: Word, bands: dict[int, list[_Chain]]) -> _Chain | None:
    band, reach = int(word.y1 // BAND), int(word.size // BAND) + 1
    best, best_distance = None, float("inf")
    for near in range(band - reach, band + reach + 1):
        for chain in bands.get(near, ()):
            main = chain.main
            small, large = (main.size, word.size) if main.size < word.size else (word.size, main.size)
            if (
                word.x0 - chain.words[-1].x1 <= PIECE_GAP * large
                and (distance := abs(main.y1 - word.y1)) < best_distance
                and level_with(main, word, 0.3 if small < SCRIPT_SIZE * large else 0.55)
            ):
                best, best_distance = chain, distance
    return best


def mark_scripts(piece: Piece) -> None:
    """Write the piece's raised and lowered digits as Unicode, so that none of them joins a number."""
    full = max(word.size for word in piece.words) * SCRIPT_SIZE
    if all(word.size >= full for word in piece.words):
        return
    normal = [word for word in piece.words if word.size >= min(full, piece.size)]
    level = median(word.baseline for word in normal)  # some fonts set single letters off the line
    for word in piece.words:
        host = min(normal, key=lambda other: abs(other.x1 - word.x0)) if word.size < full else word
        if word.size <= host.size * SCRIPT_SIZE:
            rise = (level - word.baseline) / host.size
            is_degree = rise > 0.15 and word.text in ("o", "O") and (host.text[-1].isdigit() or host.text[-1] in "/(（")
            word.text = (
                "°"
                if is_degree
                else raised(word.text)
                if rise > 0.15
                else lowered(word.text)
                if rise < -0.06
                else word.text
            )


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Pieces that stand level with each other, from the top down and from left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y0 + piece.y1):
        if rows and level_with(max(rows[-1], key=lambda other: other.x1 - other.x0), piece):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.x0) for row in rows]


def joined(row: Sequence[Piece]) -> Piece:
    return row[0] if len(row) == 1 else Piece.of([word for piece in row for word in piece.words])


def merge_rules(rules: Iterable[Rule], tolerance: float = 2.0) -> list[Rule]:
    """Dashes and the edges of single cells as whole rules."""
    lanes: list[list[Rule]] = []
    for rule in sorted(rules):
        if lanes and rule.position - lanes[-1][0].position <= tolerance:
            lanes[-1].append(rule)
        else:
            lanes.append([rule])
    merged: list[Rule] = []
    for lane in lanes:
        current, *rest = sorted(lane, key=lambda rule: rule.start)
        for rule in rest:
            if rule.start <= current.end + 1.5 * tolerance:
                current = current._replace(end=max(current.end, rule.end))
            else:
                merged.append(current)
                current = rule
        merged.append(current)
    return merged
