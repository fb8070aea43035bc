"""The structures of a Word 97–2003 file that hold its text and find its formatting. See [MS-DOC]."""

import struct
from bisect import bisect
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from georag_li.errors import UnreadableError

FIRST_WORD_97 = 0xC0  # the file's version number
PAGE = 512
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
TABLE_DEFINITION, HUGE_PROPERTIES = 0xD608, 0x6646
# A piece of text may carry one property in short form: deleted, inserted, bold, raised, in a table, a row's end.
_SHORT_PROPERTIES = {0x41: 0x0800, 0x42: 0x0801, 0x55: 0x0835, 0x68: 0x2A48, 0x18: 0x2416, 0x19: 0x2417}


class Entry(IntEnum):
    """Places in the file's directory of structures."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTES = 3
    COMMENT_MARKS = 4
    COMMENTS = 5
    SECTIONS = 6
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    FONTS = 15
    PIECES = 33
    COMMENT_AUTHORS = 36
    COMMENT_TAGS = 37
    SHAPE_ANCHORS = 40
    COMMENT_STARTS = 42
    COMMENT_ENDS = 43
    ENDNOTE_MARKS = 46
    ENDNOTES = 47
    REVISION_AUTHORS = 51
    TEXT_BOXES = 56
    LISTS = 73
    LIST_OVERRIDES = 74
    COMMENT_DATES = 112


class Piece(NamedTuple):
    start: int  # in characters
    end: int
    offset: int  # in bytes
    width: int  # bytes to a character
    properties: bytes


def integer(data: bytes, offset: int = 0, size: int = 2, signed: bool = False) -> int:
    return int.from_bytes(data[offset : offset + size], "little", signed=signed)


def properties(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each property's code and operand."""
    position = 0
    while position + 2 < len(data):
        code = integer(data, position)
        position += 2
        if not (size := _OPERAND_SIZES[code >> 13]):
            is_long = code == TABLE_DEFINITION
            size = integer(data, position) - 1 if is_long else data[position]
            position += 1 + is_long
        yield code, data[position : position + size]
        position += max(size, 0)


def wide_text(data: bytes, offset: int) -> tuple[str, int]:
    """A counted string, and where it ends."""
    end = offset + 2 + 2 * integer(data, offset)
    return data[offset + 2 : end].decode("utf-16-le", "replace"), end


class Binary:
    def __init__(self, container: Any) -> None:
        self._main: bytes = container.openstream("WordDocument").read()
        name = "1Table" if integer(self._main, 0x0A) & 0x0200 else "0Table"
        if not container.exists(name):
            raise UnreadableError("damaged: the Word file's table stream is missing")
        self.table: bytes = container.openstream(name).read()
        self.data: bytes = container.openstream("Data").read() if container.exists("Data") else b""
        # The body, footnotes, headers, macros, comments, endnotes, text boxes and headers' text boxes follow one another.
        self.story_lengths = struct.unpack_from("<8I", self._main, 76)
        self._pieces = self._read_pieces()
        self._piece_starts = [piece.start for piece in self._pieces]
        self.text = "".join(map(self._piece_text, self._pieces))
        if len(self.text) < sum(self.story_lengths):
            raise UnreadableError("truncated: part of the Word file's text is missing")
        self._characters = self._read_pages(Entry.CHARACTER_PAGES)
        self._paragraphs = self._read_pages(Entry.PARAGRAPH_PAGES)

    def offset_of(self, entry: Entry) -> int:
        return integer(self._main, 154 + 8 * entry, 4)

    def structure(self, entry: Entry) -> bytes:
        size = integer(self._main, 158 + 8 * entry, 4) if entry < integer(self._main, 152) else 0
        return self.table[self.offset_of(entry) : self.offset_of(entry) + size]

    def positions(self, entry: Entry, item_size: int = 0) -> tuple[list[int], list[bytes]]:
        return _positions(self.structure(entry), item_size)

    def _read_pieces(self) -> list[Piece]:
        data, position, shared = self.structure(Entry.PIECES), 0, []
        while data[position] == 1:
            size = integer(data, position + 1)
            shared.append(data[position + 3 : position + 3 + size])
            position += 3 + size
        starts, items = _positions(data[position + 5 : position + 5 + integer(data, position + 1, 4)], 8)
        pieces = []
        for start, end, item in zip(starts, starts[1:], items, strict=False):
            offset, change = integer(item, 2, 4), integer(item, 6)
            short = _SHORT_PROPERTIES.get(change >> 1 & 0x7F)
            extra = shared[change >> 1] if change & 1 else struct.pack("<HB", short, change >> 8) if short else b""
            is_narrow = offset & 0x4000_0000
            pieces.append(
                Piece(start, end, (offset & 0x3FFF_FFFF) // 2 if is_narrow else offset, 1 if is_narrow else 2, extra)
            )
        if sum(max(0, piece.end - piece.start) for piece in pieces) > len(self._main):
            raise UnreadableError("damaged: the Word file claims more text than it holds")
        return pieces

    def _piece_text(self, piece: Piece) -> str:
        data = self._main[piece.offset : piece.offset + (piece.end - piece.start) * piece.width]
        if piece.width == 1:
            return data.decode("cp1252", "replace")
        return "".join(
            map(chr, struct.unpack(f"<{len(data) // 2}H", data[: len(data) // 2 * 2]))
        )  # positions count units

    def _read_pages(self, entry: Entry) -> tuple[list[int], list[tuple[int, bytes]]]:
        """Where each run of bytes starts; and where it ends, with its properties."""
        runs = []
        for item in self.positions(entry, 4)[1]:
            start = (integer(item, 0, 4) & 0x3F_FFFF) * PAGE
            page = self._main[start : start + PAGE]
            count = page[-1]
            edges = struct.unpack_from(f"<{count + 1}I", page)
            for index in range(count):
                at = 2 * page[4 * (count + 1) + index * (1 if entry == Entry.CHARACTER_PAGES else 13)]
                if entry == Entry.CHARACTER_PAGES:
                    found = page[at + 1 : at + 1 + page[at]]
                else:
                    found = page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]
                runs.append((edges[index], edges[index + 1], found if at else b""))
        runs.sort()
        return [start for start, _, _ in runs], [(end, found) for _, end, found in runs]

    def _look_up(self, runs: tuple[list[int], list[tuple[int, bytes]]], position: int) -> tuple[int, bytes, bytes]:
        piece = self._pieces[bisect(self._piece_starts, position) - 1]
        offset = piece.offset + (position - piece.start) * piece.width
        end, found = runs[1][index] if (index := bisect(runs[0], offset) - 1) >= 0 else (0, b"")
        if end <= offset:
            return position + 1, b"", piece.properties
        return min(piece.end, position + max(1, (end - offset) // piece.width)), found, piece.properties

    def character_run(self, position: int) -> tuple[int, bytes]:
        """Where the run of like formatting ends, and its properties."""
        end, found, extra = self._look_up(self._characters, position)
        return end, found + extra

    def paragraph_at(self, mark: int) -> tuple[int, bytes]:
        """The style and properties of the paragraph that ends here."""
        _, found, extra = self._look_up(self._paragraphs, mark)
        own = found[2:]
        if integer(own) == HUGE_PROPERTIES:
            at = integer(own, 2, 4)
            own = self.data[at + 2 : at + 2 + integer(self.data, at)]
        return integer(found), own + extra


def _positions(data: bytes, item_size: int) -> tuple[list[int], list[bytes]]:
    """Word's usual table: n + 1 positions, then n items."""
    if len(data) < 4:
        return [], []
    count = (len(data) - 4) // (4 + item_size)
    starts = (4 * (count + 1) + index * item_size for index in range(count))
    items = [data[start : start + item_size] for start in starts]
    return list(struct.unpack_from(f"<{count + 1}I", data)), items
