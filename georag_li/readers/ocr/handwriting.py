"""Telling a handwritten line from a printed one. Print is level and even, and is read with confidence."""

import math

import numpy as np

from georag_li.document.scripts import is_wide
from georag_li.readers.ocr.engine import Character, Pixels

MAX_PRINT_SLANT = 2.5  # degrees from the page's own lines
MAX_PRINT_WOBBLE = 0.075  # of the characters' height
SURE_PRINT = 0.985  # mean confidence
UNSURE = 0.93
PEN_COLOUR = 45  # levels between an ink's strongest and weakest channel
MIN_CHARACTERS = 4
_FLAT = "一二三口日曰四工小心山上下"  # shorter than their type


def is_handwritten(characters: list[Character], corners: Pixels, marks: Pixels, colour: Pixels) -> bool:
    """It takes two signs: a slant, a wobble, a pen's colour or an unsure reading."""
    seen = [character for character in characters if character.text.isalnum()]
    if len(seen) < 2:
        return False
    sureness = sum(character.confidence for character in seen) / len(seen)
    across, down = corners[1] - corners[0]
    is_long = len(seen) >= MIN_CHARACTERS
    is_slanted = is_long and abs(math.degrees(math.atan2(down, across))) > MAX_PRINT_SLANT
    is_uneven = _wobble(seen, marks) > MAX_PRINT_WOBBLE
    is_coloured = float(np.median(colour[marks])) > PEN_COLOUR
    is_unsure = is_long and sureness < (SURE_PRINT if is_coloured else UNSURE)
    return (is_slanted or is_uneven) and is_slanted + is_uneven + is_coloured + is_unsure >= 2


def _wobble(characters: list[Character], marks: Pixels) -> float:
    """How far the tops and feet of its Han characters and digits stray from the usual."""
    reach = marks.shape[0] / 5
    wide = [c for c in characters if is_wide(c.text) and c.text not in _FLAT]
    extents = []
    for character in wide if len(wide) >= MIN_CHARACTERS else [c for c in characters if c.text.isdecimal()]:
        x = character.place * marks.shape[1]
        if len(rows := np.flatnonzero(marks[:, max(0, int(x - reach)) : int(x + reach) + 1].any(axis=1))):
            extents.append((rows[0], rows[-1]))
    if len(extents) < MIN_CHARACTERS:
        return 0.0
    top, bottom = np.median(extents, axis=0)
    return float(np.median(np.abs(np.array(extents) - (top, bottom)).mean(axis=1)) / max(bottom - top, 1))
