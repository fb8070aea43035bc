"""One line of a scan to positioned words."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from georag_li.document.scripts import is_wide
from georag_li.readers.layout.geometry import ASCENT, Word
from georag_li.readers.ocr.engine import Character, Engine, Pixels
from georag_li.readers.ocr.handwriting import is_handwritten
from georag_li.readers.ocr.numbers import doubts_of, mend_letters
from georag_li.readers.ocr.pixels import cut_out
from georag_li.readers.ocr.scripts import with_scripts

ILLEGIBLE = "[illegible]"
SMUDGED = "part of a line is illegible"
MIN_LINE_CONFIDENCE = 0.5
UNREAD_INK = 2.0  # ems between two characters that were read
DOUBTFUL_LINE = 0.75
MAX_SPECK = 24  # points; an unread mark this short is dirt or a binding hole
DASH = 0.22  # of its picture's height, at most, for a lone stroke
HAN_INK, CAPITAL_INK, X_HEIGHT, MIN_INK = 0.92, 0.72, 0.5, 0.6  # ems


class Sheet(NamedTuple):
    """An upright page."""

    grey: Pixels
    colour: Pixels  # how far from grey each pixel is
    scale: float  # pixels to a point


def read_words(sheet: Sheet, corners: Pixels, engine: Engine) -> list[Word]:
    picture = cut_out(sheet.grey, corners)
    marks = _ink(picture)
    profile, columns = marks.sum(axis=1), np.flatnonzero(marks.any(axis=0))
    if not len(columns):
        return []
    rows = _own_rows(profile)
    marks[: max(0, rows[0] - len(rows) // 3)] = marks[rows[-1] + len(rows) // 3 + 1 :] = False
    width = int(columns[-1] - columns[0] + 1)
    if len(rows) < DASH * picture.shape[0] and 1.5 * len(rows) < width < 2 * picture.shape[0]:
        characters, rows = [Character("—", 0.5, 1.0)], range(picture.shape[0] // 6, picture.shape[0] * 5 // 6 + 1)
        profile = np.ones_like(profile)
    else:
        characters = engine.read_line(picture)
    seen = [character for character in characters if character.text != " "]
    sureness = sum(c.confidence for c in seen) / len(seen) if seen else 0.0
    is_speck = width < MAX_SPECK * sheet.scale
    if sureness < MIN_LINE_CONFIDENCE and is_speck and not any(c.text.isdigit() for c in seen):
        return []
    by_hand = is_handwritten(characters, corners, marks, cut_out(sheet.colour, corners))
    if sureness < MIN_LINE_CONFIDENCE and not is_speck:
        characters, doubts = [Character(ILLEGIBLE, 0.5, 0.0)], {0: "a line is illegible"}
    else:
        characters, doubts = doubts_of(characters, picture, engine)
        characters = characters if by_hand else with_scripts(characters, picture, marks, engine)
        if sureness < DOUBTFUL_LINE and len(seen) > 3:
            doubts.setdefault(characters.index(next(c for c in characters if c.text != " ")), "OCR is unsure of a line")
    size, baseline = _type_of("".join(c.text for c in seen), rows, profile)
    left, y = float(corners[[0, 3], 0].mean()), float(corners[:2, 1].mean()) + baseline - (ASCENT - 0.5) * size
    for index, (before, after) in enumerate(itertools.pairwise(characters)):
        start, end = (round(character.place * picture.shape[1]) for character in (before, after))
        is_inked = (
            end - start > UNREAD_INK * size
            and 0.9 > marks[rows.start : rows.stop, start:end].mean() > 0.6 * marks[rows.start : rows.stop].mean()
        )
        if is_inked or max(before.confidence, after.confidence) < MIN_LINE_CONFIDENCE:
            doubts.setdefault(index, SMUDGED)
    words = []
    for group, start, end, spaced in _groups(characters, columns, picture.shape[1], size):
        text = "".join(characters[index].text for index in group)
        x0, y0, x1, y1 = (n / sheet.scale for n in (left + start, y - size / 2, left + end, y + size / 2))
        word = Word(mend_letters(text), x0, y0, x1, y1, size / sheet.scale, spaced=spaced, handwritten=by_hand)
        word.confidence = sum(characters[index].confidence for index in group) / len(group)
        word.doubt = next((doubts[index] for index in (*group, group[-1] + 1) if index in doubts), "")
        word.original = text if text != word.text else ""
        words.append(word)
    return words


def _ink(picture: Pixels) -> Pixels:
    """Of dark type on a light ground, or light on dark."""
    dark = picture <= cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[0]
    border = np.concatenate((dark[0], dark[-1], dark[:, 0], dark[:, -1]))
    return ~dark if border.mean() > 0.5 and dark.mean() > 0.5 else dark


def _type_of(text: str, rows: range, profile: Pixels) -> tuple[float, float]:
    """The size and the baseline, in pixels. Ascenders and descenders come and go, so Latin is measured without."""
    if any(is_wide(character) and character.isalpha() for character in text):
        return len(rows) / HAN_INK, rows[-1] + 1 - 0.12 * len(rows)
    own = profile[rows.start : rows.stop]
    is_lower = sum(map(str.islower, text)) >= max(3, 0.6 * len(text))
    core = np.flatnonzero(own >= (0.45 if is_lower else 0.2) * own.max())
    height = float(core[-1] - core[0] + 1)
    size = min(height / X_HEIGHT, len(rows) / MIN_INK) if is_lower else height / CAPITAL_INK
    return size, rows.start + float(core[-1]) + 1


def _own_rows(profile: Pixels) -> range:
    """The rows of pixels that the line's type fills, without what reaches in from its neighbours."""
    inked = np.flatnonzero(profile > 0.06 * profile.max())
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > max(2, len(profile) // 12)) + 1)
    inner = [run for run in runs if run[0] > 0 and run[-1] < len(profile) - 1]
    own = np.concatenate([max(runs, key=lambda run: profile[run].sum()), *inner])
    return range(int(own.min()), int(own.max()) + 1)


def _groups(
    characters: list[Character], inked: Pixels, width: int, size: float
) -> Iterator[tuple[list[int], float, float, bool]]:
    """The line's words, parted at spaces and at wide gaps in the ink, each with its extent."""
    gaps = [(float(a) + 1, float(b)) for a, b in itertools.pairwise(inked.tolist()) if b - a > 0.2 * size]
    group: list[int] = []
    start, space, spaced = float(inked[0]), False, False
    for index, character in enumerate(characters):
        if character.text == " ":
            space = True
            continue
        if group:
            last = characters[group[-1]]
            low, high = last.place * width, character.place * width
            gap = max((g for g in gaps if low < (g[0] + g[1]) / 2 < high), key=lambda g: g[1] - g[0], default=None)
            after_stop = (is_wide(last.text[0]) and not last.text.isalpha()) or character.text in "（“《"
            space = space and not (is_wide(last.text[0]) or is_wide(character.text[0]))
            if (gap and gap[1] - gap[0] > size * (1.3 if after_stop else 0.75)) or space:
                end, following = gap or ((low + high) / 2, (low + high) / 2)
                yield group, start, end, spaced
                group, start, spaced = [], following, space
        group.append(index)
        space = False
    yield group, start, float(inked[-1]) + 1, spaced
