"""Whether a whole page is a drawing."""

from collections.abc import Sequence

from georag_li.cleaning.kinds import FIGURE_CAPTION, TABLE_CAPTION
from georag_li.readers.drawings.logs import read_log
from georag_li.readers.drawings.margins import title_block
from georag_li.readers.drawings.signs import (
    ANY_SIGN,
    LEGEND,
    LOG,
    MIN_LARGE_PAPER,
    SCALE,
    bare,
    is_running_text,
    is_wordy,
    titles,
)
from georag_li.readers.drawings.ticks import extent
from georag_li.readers.layout.geometry import Page, Word, pieces_of, without

MAX_TITLES = 4  # more are a list of drawings
MIN_ART = 0.15  # share of the page
MAX_NOTES, NOTES_SHARE = 3, 0.1  # lines of running text that a sheet may carry, or their share of its labels
MAX_TEXT_LINES = 12  # of running text on a page worth a closer look, unless it is large or a log
MAX_WORDY = 0.5  # share of its text
MAX_WORDY_AT_A_GLANCE = 0.65  # which misses the labels that slant
MIN_SLANTED = 3
MIN_LOOSE_LABELS = 4


def as_drawing(page: Page, labels: list[Word]) -> None:
    page.labels, page.words, page.slanted, page.art = labels, [], [], []


def has_loose_labels(page: Page, labels: Sequence[Word]) -> bool:
    """Whether there is more text than a title and a title block, which are often the only real type on a CAD sheet."""
    return len(without(labels, [*title_block(labels, page)[1], *titles(labels)])) >= MIN_LOOSE_LABELS


def is_large(page: Page) -> bool:
    return max(page.width, page.height) >= MIN_LARGE_PAPER


def may_be_drawing(page: Page) -> bool:
    """A quick look at a page that was read as text."""
    if is_large(page):
        return True
    if not (page.art or len(page.upright_rules) > 1):
        return False
    words = [*page.words, *page.slanted]
    if not any(ANY_SIGN.search(joint.join(word.text for word in words)) for joint in ("", " ")):
        return False
    lines = [Word(piece.text, 0, 0, 0, 0, piece.size) for piece in pieces_of(page.words)]
    if any(LOG.search(line.text) for line in titles(lines)):
        return True
    return sum(map(is_running_text, lines)) <= MAX_TEXT_LINES and _wordy_share(lines) <= MAX_WORDY_AT_A_GLANCE


def _wordy_share(labels: Sequence[Word]) -> float:
    others = without(labels, titles(labels))
    return sum(len(label.text) for label in others if is_wordy(label)) / max(
        1, sum(len(label.text) for label in others)
    )


def is_drawing(page: Page, labels: Sequence[Word]) -> bool:
    """It takes two signs, and one that a table or a cover never has. A report's page keeps its text and its figure."""
    named = titles(labels)
    is_log = False
    if any(LOG.search(bare(label)) for label in named):
        tables, used, _ = read_log(labels, page)
        is_log, labels = bool(tables), without(labels, used)
    notes = sum(map(is_running_text, without(labels, named)))
    is_sheet = is_large(page) or bool(title_block(labels, page)[0])
    is_captioned = any(FIGURE_CAPTION.match(label.text) or TABLE_CAPTION.match(label.text) for label in labels)
    if notes > max(MAX_NOTES, NOTES_SHARE * len(labels)) or ((notes or is_captioned) and not is_sheet):
        return False
    if _wordy_share(labels) > MAX_WORDY:
        return False
    has_art = sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in page.art) > MIN_ART * page.width * page.height
    drawn = [
        is_log,
        has_art,
        extent(labels, page)[0] is not None,
        any(LEGEND.fullmatch(bare(label)) for label in labels),
    ]
    written = [
        0 < len(named) <= MAX_TITLES,
        any(SCALE.fullmatch(bare(label)) for label in labels),
        is_sheet,
        len({label.text for label in labels if label.angle % 90}) >= MIN_SLANTED,
    ]
    return any(drawn) and sum(drawn) + sum(written) >= 2
