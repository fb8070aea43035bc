"""A Word 97–2003 file's stories, written out as a .docx's."""

import re
from functools import cache
from itertools import accumulate
from typing import Any

from georag_li.readers.word.formulas.mathtype import NATIVE_STREAM
from georag_li.readers.word.legacy.binary import Binary, Entry, integer, properties
from georag_li.readers.word.legacy.formatting import Formatting, date_text, paragraph_format, row_format, strings
from georag_li.readers.word.legacy.tree import MAIN, BuiltPackage, Flow, RunFormat, add
from georag_li.readers.word.names import Element

BODY, FOOTNOTES, HEADERS, _, COMMENTS, ENDNOTES, BOXES, _ = range(8)
_PARTS = re.compile(r"[\x00-\x08\x0b-\x1f]|[^\x00-\x08\x0b-\x1f]+")
_FIELD_MARKS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
_PROGRAMS = {NATIVE_STREAM: "Equation", "Workbook": "Excel.Sheet"}  # by the stream that an object holds
# Property codes.
ROW_END, INNER_CELL_END, INNER_ROW_END = 0x2417, 0x244B, 0x244C
LOCATION, IS_OBJECT, IS_FIELD_DATA, SYMBOL = 0x6A03, 0x080A, 0x0806, 0x6A09


def rebuild_doc(container: Any) -> BuiltPackage:
    return _Rebuilder(container).package


class _Rebuilder:
    def __init__(self, container: Any) -> None:
        self._container = container
        self._binary = binary = Binary(container)
        self._formatting = Formatting(binary)
        self._run_format = cache(self._formatting.run)
        self.package = package = BuiltPackage()
        self._starts = [0, *accumulate(binary.story_lengths)]
        self._section_ends = set(binary.positions(Entry.SECTIONS, 12)[0])
        self._marks: dict[int, tuple[str, int]] = {}  # position: the note that is cited there
        self._anchors: dict[int, list[tuple[str, int]]] = {}  # position: the comments' ranges that start or end there
        self._boxes = self._find_boxes()
        self._skips_picture = False
        self._formatting.write_styles(package.part("styles"))
        self._formatting.write_lists(package.part("numbering"))
        self._write_notes("footnote", FOOTNOTES, Entry.FOOTNOTE_MARKS, Entry.FOOTNOTES, 2)
        self._write_notes("endnote", ENDNOTES, Entry.ENDNOTE_MARKS, Entry.ENDNOTES, 2)
        self._write_comments()
        self._write(package.part(MAIN), 0, self._starts[1])
        while self._boxes:  # those in groups, which have no anchor of their own
            self._write(package.part(MAIN), *self._boxes.pop(next(iter(self._boxes))))
        self._write(package.part("header"), self._starts[HEADERS], self._starts[HEADERS + 1])

    def _find_boxes(self) -> dict[int, tuple[int, int]]:
        """Each text box's range, by the position of its anchor or, failing that, by a negative number."""
        positions, shapes = self._binary.positions(Entry.SHAPE_ANCHORS, 26)
        anchors = {integer(shape, 0, 4): position for position, shape in zip(positions, shapes, strict=False)}
        edges, boxes = self._binary.positions(Entry.TEXT_BOXES, 22)
        base, limit = self._starts[BOXES], self._starts[BOXES + 1]
        return {
            anchors.pop(integer(box, 14, 4), -1 - index): (base + edges[index], min(base + edges[index + 1], limit))
            for index, box in enumerate(boxes[:-1])
            if not integer(box, 8)  # a deleted box's place is kept for reuse
        }

    def _write_notes(
        self, kind: str, story: int, marks: Entry, texts: Entry, item_size: int
    ) -> list[tuple[Element, bytes]]:
        positions, items = self._binary.positions(marks, item_size)
        edges, base = self._binary.positions(texts)[0], self._starts[story]
        notes = []
        for index, (position, item) in enumerate(zip(positions, items, strict=False)):
            self._marks[position] = (kind, index)
            notes.append((note := add(self.package.part(f"{kind}s"), kind, id=index), item))
            self._write(note, base + edges[index], min(base + edges[index + 1], self._starts[story + 1]))
        return notes

    def _write_comments(self) -> None:
        binary = self._binary
        authors, dates, tags = (
            strings(binary.structure(Entry.COMMENT_AUTHORS)),
            binary.structure(Entry.COMMENT_DATES),
            binary.structure(Entry.COMMENT_TAGS),
        )
        (starts, links), ends = binary.positions(Entry.COMMENT_STARTS, 4), binary.positions(Entry.COMMENT_ENDS)[0]
        ranges = {
            integer(tags, 10 + 12 * index, 4): (starts[index], ends[integer(link)]) for index, link in enumerate(links)
        }
        for index, (note, item) in enumerate(
            self._write_notes("comment", COMMENTS, Entry.COMMENT_MARKS, Entry.COMMENTS, 30)
        ):
            author = integer(item, 20)
            note.attrib.update(
                add(
                    note,
                    "origin",
                    author="".join(authors[author : author + 1]),
                    date=date_text(integer(dates, 18 * index, 4)),
                ).attrib
            )
            for name, position in zip(("Start", "End"), ranges.get(integer(item, 26, 4), ()), strict=False):
                self._anchors.setdefault(position, []).append((f"commentRange{name}", index))

    def _write(self, root: Element, position: int, end: int) -> None:
        flow = Flow(root)
        while position < end:
            stop, found = self._binary.character_run(position)
            stop = min(stop, end, *(anchor for anchor in self._anchors if anchor > position))
            for name, index in self._anchors.pop(position, ()):
                add(flow.paragraph, name, id=index)
            for part in _PARTS.finditer(self._binary.text, position, stop):
                self._write_part(flow, part[0], part.start(), found)
            position = stop
        flow.finish()

    def _write_part(self, flow: Flow, text: str, position: int, found: bytes) -> None:
        format_ = self._run_format(found)
        if position in self._marks:
            kind, index = self._marks[position]
            add(flow.run(format_), f"{kind}Reference", id=index)
        elif text in ("\r", "\x07") or (text == "\x0c" and position + 1 in self._section_ends):
            self._end_paragraph(flow, text, position, format_)
        elif text == "\x01" and self._binary.text[position - 1 : position] == "\x08":
            pass  # it only holds the place of a shape that is set in the line
        elif text in ("\x01", "\x14"):
            self._write_object(flow, text, dict(properties(found)), format_)
        elif text in _FIELD_MARKS:
            self._skips_picture = False
            add(flow.run(format_), "fldChar", fldCharType=_FIELD_MARKS[text])
        elif text == "\x08" and position in self._boxes:
            self._write(add(add(flow.run(format_), "pict"), "txbxContent"), *self._boxes.pop(position))
        elif text == "\x08":
            self.package.embed(flow.run(format_), b"")
        elif text in ("\x0b", "\x0c", "\x0e", "\x1e"):
            add(flow.run(format_), "noBreakHyphen" if text == "\x1e" else "cr")
        elif text[0] == "(" and (symbol := dict(properties(found)).get(SYMBOL)):
            for _ in text:
                add(
                    flow.run(format_),
                    "sym",
                    font=self._formatting.fonts.get(integer(symbol), ""),
                    char=f"{integer(symbol, 2):X}",
                )
        else:
            flow.text(text, format_)

    def _end_paragraph(self, flow: Flow, mark: str, position: int, run: RunFormat) -> None:
        style, found = self._binary.paragraph_at(position)
        format_ = paragraph_format(str(style), found)
        switches = {code for code, operand in properties(found) if operand[:1] == b"\1"}
        if switches & {ROW_END, INNER_ROW_END}:
            flow.end_row(format_.depth, *row_format(found))
        elif mark == "\x07" or INNER_CELL_END in switches:
            flow.end_cell(format_)
        else:
            flow.end_paragraph(format_, is_deleted=run.change == "del")

    def _write_object(self, flow: Flow, mark: str, found: dict[int, bytes], format_: RunFormat) -> None:
        location = integer(found.get(LOCATION, b""), 0, 4, signed=True)
        if mark == "\x14":
            add(flow.run(format_), "fldChar", fldCharType="separate")
        streams = [
            name
            for name in _PROGRAMS
            if IS_OBJECT in found and self._container.exists(f"ObjectPool/_{location}/{name}")
        ]
        if self._skips_picture:
            self._skips_picture = False
        elif streams:
            data = self._container.openstream(f"ObjectPool/_{location}/{streams[0]}").read()
            self.package.embed(flow.run(format_), data, _PROGRAMS[streams[0]])
            self._skips_picture = mark == "\x14"  # the field's result is the object's picture
        elif mark == "\x01" and IS_FIELD_DATA not in found:
            # A picture's header gives its height in twips, and the scale in thousandths.
            height = integer(self._binary.data, location + 30) * integer(self._binary.data, location + 34) / 20_000
            self.package.embed(flow.run(format_), b"", height=height)
