"""Whether a page's text layer tells what the page shows."""

import re

import pymupdf

from georag_li.readers.pdf.fonts import font_of
from georag_li.readers.pdf.overprint import Span
from georag_li.readers.pdf.text_layer import TextLayer

BROKEN_FONTS = "its fonts don't say which characters they show"
OUTLINES = "its text is drawn as outlines"
MAX_BLANK_GLYPHS = 3  # different ones that a font may call a space
MAX_UNMAPPED = 0.1  # share of the characters
MIN_PICTURE_COVER = 0.5  # of the page
MAX_SCAN_TEXT = 150  # characters; a stamp or a site's watermark on a scan
MIN_OUTLINED_PATHS = 150  # on a page without text, these are letters drawn as outlines
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# Scripts that these archives are not written in, and that broken maps produce.
_FOREIGN = re.compile("[\u0180-\u02af\u0500-\u1dff\u2c00-\u2dff\u3400-\u4dbf\ua000-\uabff]")
_SIGNS = re.compile(r"[!\"#$&'*+;<=>?@\[\\\]^_`{|}~]")
_REPEATS = re.compile(r"(.)\1{3,}")  # typed rules and leaders


def reason_for_ocr(source: pymupdf.Page, layer: TextLayer) -> str | None:
    text = "".join(word.text for word in layer.page.words)
    if len(text) <= MAX_SCAN_TEXT:
        if _picture_cover(layer) >= (MIN_PICTURE_COVER if text else 0.02):
            return "it is a scan"
        if not text and (layer.hidden or len(source.get_cdrawings()) >= MIN_OUTLINED_PATHS):
            return OUTLINES
    if layer.hidden > len(text) and _picture_cover(layer) >= MIN_PICTURE_COVER:
        return "it is a scan with hidden text"
    if len(_UNMAPPED.findall(text)) + len(_FOREIGN.findall(text)) > MAX_UNMAPPED * len(text) or _has_broken_font(layer):
        return BROKEN_FONTS
    return None


def _picture_cover(layer: TextLayer) -> float:
    return sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in layer.pictures) / (layer.page.width * layer.page.height)


def _has_broken_font(layer: TextLayer) -> bool:
    """One font may be broken among sound ones: its digits come out as blanks, unknowns or punctuation."""
    fonts: dict[str, list[Span]] = {}
    for span in layer.spans:
        fonts.setdefault(span["font"], []).append(span)
    for font, spans in fonts.items():
        text = "".join([char["c"] for span in spans for char in span["chars"]])
        ink = _REPEATS.sub(lambda run: run[0] if run[1] == "\ufffd" else run[1], "".join(text.split()))
        is_junk = (
            len(ink) >= 12 and len(set(ink)) > 5 and len(_SIGNS.findall(ink)) + ink.count("\ufffd") > 0.4 * len(ink)
        )
        if is_junk and not font_of(font).math:
            return True
        # A font that sets only spaces is common; one that sets them several at a time within a line is not.
        runs = sum(len(span["chars"]) > 1 for span in spans)
        if (
            runs
            and text.count(" ") > max(MAX_BLANK_GLYPHS, 2 * len(ink))
            and layer.blank_glyphs[font] > MAX_BLANK_GLYPHS
        ):
            return True
    return False
