"""The few changes made to shown text: none of them alters what a reader of the page sees."""

import re
import unicodedata

from georag_li.document import Block, Kind

_INVISIBLE = [
    *range(0x00, 0x09), *range(0x0E, 0x1E), 0x7F, 0xAD, *range(0x200B, 0x2010), *range(0x202A, 0x202F),
    *range(0x2060, 0x2065), 0xFEFF,
]  # fmt: skip
_SPACES = [0x0B, 0x0C, 0x85, 0xA0, *range(0x2000, 0x200B), 0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
# Full-width letters and digits, Kangxi radicals, compatibility ideographs and ligatures. NFKC is safe for these only.
_COMPATIBLE = [
    *range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B), *range(0x2F00, 0x2FD6),
    *range(0xF900, 0xFADA), *range(0xFB00, 0xFB07),
]  # fmt: skip
# The CJK Radicals Supplement has no decompositions. These are the ones that fonts pass off as characters.
_RADICALS = dict(zip(
    "⺟⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "母民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
    strict=True,
))  # fmt: skip
_CHANGES: dict[str, str] = (
    {chr(code): "" for code in _INVISIBLE}
    | {chr(code): " " for code in _SPACES}
    | {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _COMPATIBLE}
    | _RADICALS
    | {"％": "%", "⼾": "户"}
)
_CHANGED = re.compile(f"[{re.escape(''.join(_CHANGES))}\ud800-\udfff]")
_WIDE_POINT = re.compile(r"(?<=\d)．(?=\d)")
_SPACE_RUN = re.compile(r"[ \t\x1e\x1f]{2,}|[\t\x1e\x1f]")


def clean_text(text: str) -> str:
    text = _CHANGED.sub(lambda match: _CHANGES.get(match[0], "\ufffd"), text)
    return _WIDE_POINT.sub(".", text) if "．" in text else text


def clean_characters(blocks: list[Block]) -> list[Block]:
    """Clean every block, and leave out those with nothing to see."""
    for block in blocks:
        if block.table is not None:
            block.table.rewrite(clean_text)
        elif block.kind != Kind.CODE:
            block.text = _SPACE_RUN.sub(" ", clean_text(block.text)).strip()
            block.details = {name: clean_text(value) for name, value in block.details.items()}
            block.legend = list(map(clean_text, block.legend))
            block.caption = clean_text(block.caption)
            block.anchor = clean_text(block.anchor)
            block.labels = [(clean_text(text), box) for text, box in block.labels]
    return [block for block in blocks if block.text or block.table or block.kind == Kind.FIGURE]
