"""The numbers in a line that OCR has read: letters taken for digits, and second readings."""

import re
import unicodedata
from itertools import pairwise

from georag_li.document.scripts import is_wide
from georag_li.readers.layout.cells import AS_DIGITS, as_analyte
from georag_li.readers.ocr.engine import Character, Engine, Pixels

REREAD_BELOW = 0.95  # confidence
FLAG_BELOW = 0.7  # when two readings agree
DIGIT_WIDTH = 0.36  # of a line's picture's height
ROOM = 0.85  # digits
CONTEXT = 2  # characters either side of a number that are read again with it
_NUMBER = re.compile(r"(?:(?<![A-Za-z\d])[-−])?\d+(?:[.,]\d+)*")
# Only where a letter can't be meant: between digits, or beside a decimal point or a percent sign.
_LETTERED_NUMBER = re.compile(
    r"(?<![A-Za-z\d.])(?=[\dOol.]*\d)(?:[\dOol]+\.[\dOol]+|\d[\dOl]*\d|[\dOl]+(?=%))(?![A-NP-Z])"
)
_OXIDE = re.compile(r"(?<![A-Za-z\d])[A-Z][A-Za-z1]{0,2}[2-4₂-₄]?[O0][2-8₂-₈]?(?![A-Za-z\d])")


def mend_letters(text: str) -> str:
    text = _OXIDE.sub(lambda oxide: as_analyte(oxide[0]), text)
    return _LETTERED_NUMBER.sub(lambda number: number[0].translate(AS_DIGITS), text)


def doubts_of(characters: list[Character], picture: Pixels, engine: Engine) -> tuple[list[Character], dict[int, str]]:
    """Read each doubtful number again. Gives the surer characters, and why to check those at some indexes."""
    doubts: list[tuple[float, str]] = []
    for number in reversed(list(_NUMBER.finditer(_text(characters)))):
        start, end = number.span()
        if (sureness := min(c.confidence for c in characters[start:end])) >= REREAD_BELOW and not _has_room(
            characters, start, end, picture
        ):
            continue
        first, last = max(0, start - CONTEXT), min(len(characters), end + CONTEXT)
        left, right = _between(characters, first), _between(characters, last)
        crop = picture[:, int(left * picture.shape[1]) : int(right * picture.shape[1]) + 1]
        again = [c._replace(place=left + c.place * (right - left)) for c in engine.read_line(crop, closely=True)]
        low, high = characters[start].place, characters[end - 1].place
        reach = picture.shape[0] / picture.shape[1] / 6
        others = [
            m
            for m in _NUMBER.finditer(_text(again))
            if again[m.start()].place < high + reach and low - reach < again[m.end() - 1].place
        ]
        second = min((c.confidence for m in others for c in again[m.start() : m.end()]), default=0.0)
        after_dash = start > 0 and characters[start - 1].text in "-–—－"  # which either reading may take for a sign
        if _plain(number[0]) not in [_plain(m[0]).lstrip("-" * after_dash) for m in others]:
            readings = f"{number[0]} and as {' '.join(m[0] for m in others) or 'no number'}"
            doubts.append(((low + high) / 2, f"OCR read a number as {readings}"))
            if len(others) == 1 and second > sureness and abs(len(others[0][0]) - len(number[0])) < 2:
                characters = [*characters[:start], *again[others[0].start() : others[0].end()], *characters[end:]]
        elif max(sureness, second) < FLAG_BELOW:
            doubts.append(((low + high) / 2, f"OCR is unsure of {number[0]}"))
    return characters, {
        min(range(len(characters)), key=lambda i: abs(characters[i].place - place)): why for place, why in doubts
    }


def _has_room(characters: list[Character], start: int, end: int, picture: Pixels) -> bool:
    """Whether a digit could stand unread between two of a number's, or at its ends."""
    pitch = DIGIT_WIDTH * picture.shape[0] / picture.shape[1]
    for before, after in pairwise(characters[max(0, start - 1) : end + 1]):
        widths = sum(2 if is_wide(character.text[0]) else 1 for character in (before, after)) / 2
        if " " not in (before.text, after.text) and after.place - before.place > (widths + ROOM) * pitch:
            return True
    return False


def _text(characters: list[Character]) -> str:
    return "".join(character.text[0] for character in characters)


def _plain(number: str) -> str:
    return unicodedata.normalize("NFKC", number).replace("−", "-")


def _between(characters: list[Character], index: int) -> float:
    if index in (0, len(characters)):
        return 0.0 if index == 0 else 1.0
    return (characters[index - 1].place + characters[index].place) / 2
