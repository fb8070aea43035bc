"""Lines of prose to paragraphs."""

import re
from collections.abc import Iterator, Set

from georag_li.cleaning.kinds import BULLET, is_caption
from georag_li.cleaning.lines import SENTENCE_END, join_lines
from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind, Locator
from georag_li.readers.text.cursor import Line
from georag_li.readers.text.delimiters import display_width

MIN_WRAP, MAX_WRAP = 30, 200  # columns at which editors wrap
FULL_LINE = 0.88  # of the wrap width
_UNDERLINE = re.compile(r"\s*(?:(={3,})|-{3,}|~{3,})\s*")
_ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n\s*$")  # left at line ends by exports from JSON


def wrap_width(lines: list[Line]) -> int | None:
    """The width at which the text was hard-wrapped, if it was: its longest lines then stop in mid-sentence."""
    widths = sorted(
        (display_width(line.text.rstrip()), line.text)
        for line in lines
        if len(line.text.strip()) <= MAX_WRAP and line.text.strip()
    )
    if not widths or sum(len(line.text) > MAX_WRAP for line in lines) * 10 > len(widths):
        return None
    width = widths[len(widths) * 9 // 10][0]
    full = [text for size, text in widths if size >= width * FULL_LINE]
    open_ended = sum(not _ends_sentence(text) for text in full)
    is_prose = any(re.search("[，。]|[,.] ", text) for text in full)
    return width if width >= MIN_WRAP and is_prose and open_ended * 2 >= len(full) else None


def _ends_sentence(line: str) -> bool:
    text = _ESCAPED_BREAK.sub("", line).rstrip(" \t\ufffd")
    is_decimal_point = not text.isascii() and re.search(r"\d\.$", text) is not None
    return SENTENCE_END.search(text) is not None and not is_decimal_point


def read_prose(lines: list[Line], wrap: int | None, words: Set[str]) -> Iterator[Block]:
    group: list[Line] = []
    for line in [*lines, Line("", 0, 0)]:
        underline = _UNDERLINE.fullmatch(line.text)
        if group and (underline or not _continues(group, line, wrap)):
            first = group[0]
            text = join_lines((_ESCAPED_BREAK.sub("", part.text) for part in group), words)
            block = Block(
                Kind.PARAGRAPH,
                text,
                [Locator(line=part.number, offset=part.offset + _indent(part.text)) for part in group],
            )
            if underline and len(group) == 1 and not SENTENCE_END.search(first.text.rstrip()):
                block.kind, block.level = Kind.HEADING, 1 if underline[1] else 2
            yield block
            group = []
        if line.text.strip() and not underline:
            group.append(line)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _continues(group: list[Line], line: Line, wrap: int | None) -> bool:
    before, text = group[-1].text.rstrip(), line.text.strip()
    if (
        wrap is None
        or not text
        or before.lstrip().startswith("#")
        or text.startswith("#")
        or _ESCAPED_BREAK.search(before)
    ):
        return False
    next_word = text.split()[0] if text[0].isascii() and before[-1].isascii() else ""
    if display_width(before) + min(len(next_word), MIN_WRAP) < wrap * FULL_LINE:
        return False
    if re.search(r"\d\.?$", before) and re.match(r"[\d.]", line.text) and not before.isascii():
        return True  # cut inside a number
    hanging = len(group) == 1 and (read_label(before.lstrip()) or BULLET.match(before.lstrip()))
    if _indent(line.text) > _indent(before) and not hanging:
        return False
    label = read_label(text)
    starts_item = BULLET.match(text) or is_caption(text) or (label and label.style != ("decimal", 1))
    return not (starts_item and (SENTENCE_END.search(before) or hanging or text.isascii()))
