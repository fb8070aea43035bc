"""Facts about characters that several layers share: Han text, and raised and lowered digits."""

import re

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # for a character class
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾"
LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎"
_LEVEL = "0123456789+-=()"
_MINUS_SIGNS = "−–—‐‑－"

TO_LEVEL = str.maketrans(RAISED + LOWERED, _LEVEL * 2)
_TO_RAISED = str.maketrans(_LEVEL + _MINUS_SIGNS + "０１２３４５６７８９", RAISED + "⁻" * 6 + RAISED[:10])
_TO_LOWERED = str.maketrans(_LEVEL + _MINUS_SIGNS + "０１２３４５６７８９", LOWERED + "₋" * 6 + LOWERED[:10])
_HAN_RUN = re.compile(f"[{HAN}]+")
_WIDE = re.compile(f"[{HAN}\u3000-\u303f\uff00-\uffef]")


def raised(text: str) -> str:
    return text.translate(_TO_RAISED)


def lowered(text: str) -> str:
    return text.translate(_TO_LOWERED)


def han_share(text: str) -> float:
    return 1 - len(_HAN_RUN.sub("", text)) / len(text) if text else 0.0


def is_wide(character: str) -> bool:
    """Han or Chinese punctuation, which takes no space beside it."""
    return _WIDE.match(character) is not None
