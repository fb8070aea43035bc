"""Whether a page's text layer tells what the page shows."""

import re
from collections import Counter

import pymupdf

from georag_li.readers.pdf.text_layer import TextLayer

MAX_BLANK_GLYPHS = 3  # different ones that a font may call a space
MAX_UNMAPPED = 0.1  # share of the characters
MIN_PICTURE_COVER = 0.5  # of the page
MAX_SCAN_TEXT = 150  # characters; a stamp or a site's watermark on a scan
MIN_OUTLINED_PATHS = 150  # on a page without text, these are letters drawn as outlines
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
# Scripts that these archives are not written in, and that broken maps produce.
_FOREIGN = re.compile("[\u0180-\u02af\u0500-\u1dff\u2c00-\u2dff\u3400-\u4dbf\ua000-\uabff]")
_SIGNS = re.compile(r"[!\"#$&'*+;<=>?@\[\\\]^_`{|}~]")


def reason_for_ocr(source: pymupdf.Page, layer: TextLayer) -> str | None:
    text = "".join(word.text for word in layer.page.words)
    if len(text) <= MAX_SCAN_TEXT:
        if picture_cover(source) >= (MIN_PICTURE_COVER if text else 0.02):
            return "it is a scan"
        if not text and (layer.hidden or len(source.get_cdrawings()) >= MIN_OUTLINED_PATHS):
            return "its text is drawn as outlines"
    if layer.hidden > len(text) and picture_cover(source) >= MIN_PICTURE_COVER:
        return "it is a scan with hidden text"
    if len(_UNMAPPED.findall(text)) + len(_FOREIGN.findall(text)) > MAX_UNMAPPED * len(text) or _has_broken_font(
        source, layer
    ):
        return "its fonts don't say which characters they show"
    return None


def picture_cover(source: pymupdf.Page) -> float:
    area = sum(abs(pymupdf.Rect(image["bbox"])) for image in source.get_image_info())
    return float(area / abs(source.rect))


def _has_broken_font(source: pymupdf.Page, layer: TextLayer) -> bool:
    """One font may be broken among sound ones: its digits come out as blanks, unknowns or punctuation."""
    fonts: dict[str, list[str]] = {}
    for span in layer.spans:
        fonts.setdefault(span["font"], []).extend(char["c"] for char in span["chars"])
    for font, characters in fonts.items():
        text = "".join(characters)
        ink = "".join(text.split())
        if len(ink) >= 12 and len(Counter(ink)) > 5 and len(_SIGNS.findall(ink)) + ink.count("\ufffd") > 0.4 * len(ink):
            return True
        if (
            len(text) - len(ink) > max(MAX_BLANK_GLYPHS, 2 * len(ink))
            and _blank_glyphs(source, font) > MAX_BLANK_GLYPHS
        ):
            return True
    return False


def _blank_glyphs(source: pymupdf.Page, font: str) -> int:
    spans = (span for span in source.get_texttrace() if span["font"] == font)
    return len({glyph for span in spans for code, glyph, *_ in span["chars"] if code == ord(" ") and glyph >= 0})
