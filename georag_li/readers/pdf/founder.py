"""Founder (方正) typesetting, which stores Latin letters as Han characters and punctuation as private codes."""

import re

_FONT = re.compile(r"(?:[A-Z]{6}\+)?[EF]-[A-Z][A-Z\d]{1,2}(?![a-z])")  # E-BZ9-PK7484, E-HZ
# Italic and bold letters sit in GBK's row A0, at their ASCII codes plus 0x80: 犆狌 is Cu.
_CHARACTERS = {bytes((0xA0, code + 0x80)).decode("gbk"): chr(code) for code in range(0x41, 0x7B) if chr(code).isalpha()}
_CHARACTERS |= {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}
_CHARACTERS |= {"\ue010": ".", "\ue011": "-"}


def founder_characters(font: str) -> dict[str, str]:
    """What the font's characters stand for; nothing unless it is one of Founder's Latin fonts."""
    return _CHARACTERS if _FONT.match(font) else {}
