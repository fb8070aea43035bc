"""The Symbol and Wingdings fonts, whose letters stand for Greek, signs and bullets."""

_SYMBOL = dict(zip(range(0x41, 0x5B), "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
_SYMBOL |= dict(zip(range(0x61, 0x7B), "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
_SYMBOL |= dict(zip(range(0xA1, 0xBD), "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", strict=True))
_SYMBOL |= dict(zip(range(0xC4, 0xE1), "⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊", strict=True))
_SYMBOL |= {0x22: "∀", 0x24: "∃", 0x2D: "−", 0x40: "≅", 0x5C: "∴", 0x5E: "⊥", 0xE5: "∑", 0xF2: "∫"}
_WINGDINGS = dict(zip(range(0x81, 0x8B), "①②③④⑤⑥⑦⑧⑨⑩", strict=True))
_WINGDINGS |= {0x20: " ", 0x6F: "☐", 0xA8: "☐", 0xE0: "→", 0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑"}
PRIVATE_BASE = 0xF000  # these fonts' codes are often stored from here


def is_symbol_font(font: str) -> bool:
    name = font.lower().rpartition("+")[2]
    return name.startswith(("symbol", "wingdings", "webdings"))


def symbol_text(text: str, font: str) -> str:
    codes = [ord(c) - PRIVATE_BASE if PRIVATE_BASE <= ord(c) <= PRIVATE_BASE + 0xFF else ord(c) for c in text]
    if "symbol" in font.lower():
        return "".join(_SYMBOL.get(code, chr(code)) for code in codes)
    return "".join(chr(code) if code > 0xFF else _WINGDINGS.get(code, "•") for code in codes)
