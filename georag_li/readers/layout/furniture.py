"""Running heads and page numbers, known by their place and by coming again."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from georag_li.cleaning.kinds import is_caption
from georag_li.readers.layout.geometry import Page, Piece, Word, bounds, joined, pieces_of, rows_of, without

MARGIN = 0.13  # of the page's height, at its top and at its bottom
MARGIN_ROWS = 3
SAME_PLACE = 0.02  # of the page's height
MAX_SIZE = 1.4  # times the body's
MIN_STAMP = 20  # points of type
MIN_STAMPED = 0.7  # of the pages
MIN_SHARE = 0.3  # of the pages
MIN_LONG_RUN = 4  # pages that make a running head of one chapter in a long report
_PAGE_NUMBER = re.compile(
    r"[-—–·•(\[]?\s*(?:(?:[A-Z]-)?\d{1,4}|[ivx]{1,5}|[IVXⅠ-Ⅻ]{1,4})\s*[-—–·•)\]]?|第\s*\d+\s*页.{0,10}|共\s*\d+\s*页.{0,10}|"
    r"(?i:p\s?a\s?g\s?e)\s*\|?\s*\d+(?:\s*(?:of|/)\s*\d+)?|\d+\s*(?:/|of)\s*\d+|\d+\s*\|\s*(?i:p\s?a\s?g\s?e)"
)


def take_stamps(pages: Sequence[Page]) -> None:
    """Set aside large words that most pages have at one place, and drop the logos and bands of their margins."""
    large = [[word for word in page.words if word.size >= MIN_STAMP] for page in pages]
    seen = Counter(key for words in large for key in {(word.text, word.x0 // 4, word.y0 // 4) for word in words})
    for page, words in zip(pages, large, strict=True):
        stamps = [
            word for word in words if seen[word.text, word.x0 // 4, word.y0 // 4] >= max(2, len(pages) * MIN_STAMPED)
        ]
        if stamps:
            page.words = without(page.words, stamps)
            page.slanted += (Word(piece.text, *bounds([piece]), piece.size) for piece in pieces_of(stamps))
        page.art = [box for box in page.art if MARGIN < (box[1] + box[3]) / 2 / page.height < 1 - MARGIN]


def find_furniture(pages: Sequence[Page], pieces: Sequence[list[Piece]]) -> list[list[Piece]]:
    """For each page, those of its pieces outside tables that are furniture."""
    margins = [_margins(page, found) for page, found in zip(pages, pieces, strict=True)]
    sightings: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for page, sides in zip(pages, margins, strict=True):
        for row in (row for side in sides for row in side):
            for text in {_key(joined(row)), *map(_key, row)}:
                sightings[text].append((page.number, row[0].y0 / page.height))
    needed = max(2, min(MIN_LONG_RUN, round(len(pages) * MIN_SHARE)))

    def repeats(piece: Piece, page: Page) -> bool:
        near = 0
        for _, place in sightings[_key(piece)]:
            near += abs(place - piece.y0 / page.height) <= SAME_PLACE * (1 + page.is_scan)
            if near >= needed:
                return True
        return False

    result = []
    for page, sides in zip(pages, margins, strict=True):
        furniture: list[Piece] = []
        for side in sides:
            for row in side:  # from the edge inwards, until the body begins
                line = joined(row)
                numbered = len(row) <= 3 and any(
                    _PAGE_NUMBER.fullmatch(piece.text) for piece in (line, row[0], row[-1])
                )
                numbered = numbered and (
                    len(row) == 1 or bool(_PAGE_NUMBER.fullmatch(line.text)) or _is_spread(row, page)
                )
                worded = [piece for piece in row if re.search(r"[^\W\d]", piece.text)]
                running = (
                    bool(worded)
                    and len(row) <= 4
                    and (repeats(line, page) or all(repeats(piece, page) for piece in worded))
                )
                if not (numbered or running) or is_caption(line.text) or (len(pages) <= 3 and line.text.endswith("。")):
                    break
                furniture += row
        result.append(furniture)
    return result


def is_marginal(pieces: list[Piece], page: Page, others: list[Piece]) -> bool:
    """Whether what the layout model takes for a running head or foot stands where one does, and is no title."""
    _, top, _, bottom = bounds(pieces)
    if bottom < page.height * MARGIN or top > page.height * (1 - MARGIN):
        usual = median(piece.size for piece in others for _ in range(1 + len(piece.text) // 10))
        return (
            any(word.confidence for piece in pieces for word in piece.words)
            and max(piece.size for piece in pieces) <= MAX_SIZE * usual
            and not is_caption(pieces[0].text)
        )
    return len(pieces) == 1 and _PAGE_NUMBER.fullmatch(pieces[0].text) is not None


def _is_spread(row: list[Piece], page: Page) -> bool:
    """A page number at one end of a running head, far from its words."""
    return max(after.x0 - before.x1 for before, after in itertools.pairwise(row)) > page.width / 8


def _margins(page: Page, pieces: list[Piece]) -> list[list[list[Piece]]]:
    top = rows_of(piece for piece in pieces if piece.y1 < page.height * MARGIN)
    bottom = rows_of(piece for piece in pieces if piece.y0 > page.height * (1 - MARGIN))
    return [top[:MARGIN_ROWS], bottom[::-1][:MARGIN_ROWS]]


def _key(piece: Piece) -> str:
    """Page numbers change from page to page; a measured value that changes makes another line."""
    return re.sub(r"(?<![\d.])\d{1,4}(?![\d.%])", "#", re.sub(r"[\s—–－一-]+", "", piece.text))
