"""RTF's syntax: groups, control words, and text in the code page of its font."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from georag_li.readers.symbols import is_symbol_font

_TOKEN = re.compile(rb"\\([A-Za-z]{1,32})(-?\d{1,10})? ?|((?:\\'[0-9A-Fa-f]{2}|[^\\{}])+)|\\(.)|([{}])", re.DOTALL)
_ESCAPE = re.compile(rb"\\'(..)|[\r\n]")
_CODE_PAGES = {0: 1252, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 186: 1257, 204: 1251, 238: 1250}


class Tokens:
    """Yields `{`, `}`, a control word with its number, or an empty word with text."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._code_page = 1252
        self._font_pages: dict[int, int] = {}
        self._font_names: dict[int, str] = {}
        self._default_font = 0
        self._groups = [(0, 1)]  # each one's font, and how many characters stand in for a \u
        self._pending = bytearray()

    @property
    def font_name(self) -> str:
        return self._font_names.get(self._groups[-1][0], "")

    def name_font(self, text: str) -> None:
        self._font_names[self._groups[-1][0]] = text.strip("; ") if is_symbol_font(text.strip()) else self.font_name

    def __iter__(self) -> Iterator[tuple[str, int | str | None]]:
        position = skip = 0
        wide = ""
        while match := _TOKEN.search(self._data, position):
            position = match.end()
            name, digits, text, symbol, brace = match.groups()
            if text is not None or symbol in (b"\\", b"{", b"}"):
                raw = symbol or _ESCAPE.sub(lambda escape: bytes.fromhex((escape[1] or b"").decode()), text)
                if raw[skip:] and wide:
                    yield "", wide
                    wide = ""
                self._pending += raw[skip:]
                skip = max(0, skip - len(raw))
                continue
            yield from self._flush()
            value = int(digits) if digits else None
            if name == b"u":
                wide, skip = wide + chr((value or 0) & 0xFFFF), self._groups[-1][1]
                continue
            if wide:
                yield "", wide
            wide, skip = "", 0
            if name == b"bin":
                yield "", self._data[position : position + max(0, value or 0)].hex()
                position += max(0, value or 0)
                continue
            word = brace.decode() if brace else "\\" + (name or symbol).decode("latin-1")
            self._follow(word, value or 0)
            yield word, value

    def _follow(self, word: str, value: int) -> None:
        font, stand_ins = self._groups[-1]
        if word == "{":
            self._groups.append(self._groups[-1])
        elif word == "}" and len(self._groups) > 1:
            self._groups.pop()
        elif word in ("\\f", "\\plain", "\\deff"):
            self._default_font = value if word == "\\deff" else self._default_font
            self._groups[-1] = (self._default_font if word == "\\plain" else value, stand_ins)
        elif word == "\\uc":
            self._groups[-1] = (font, max(0, value))
        elif word == "\\ansicpg":
            self._code_page = value
        elif word == "\\fcharset" and value in _CODE_PAGES:
            self._font_pages[font] = _CODE_PAGES[value]

    def _flush(self) -> Iterator[tuple[str, str]]:
        if self._pending:
            data, self._pending = bytes(self._pending), bytearray()
            page, codec = self._font_pages.get(self._groups[-1][0], self._code_page), "cp1252"
            # Word writes Chinese under a Latin font's name, with the Chinese font only as its associate.
            page = self._code_page if page == 1252 and re.search(rb"[\x81-\xfe]{2}", data) else page
            with suppress(LookupError):
                codec = "gb18030" if page == 936 else codecs.lookup(f"cp{page}").name
            yield "", data.decode("latin-1" if self.font_name else codec, "replace")
