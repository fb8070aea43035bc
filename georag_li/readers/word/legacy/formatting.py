"""A Word 97–2003 file's character, paragraph and table properties, its styles and its lists."""

import struct

from georag_li.readers.word.legacy.binary import TABLE_DEFINITION, Binary, Entry, integer, properties, wide_text
from georag_li.readers.word.legacy.tree import (
    CellFormat,
    ParagraphFormat,
    RunFormat,
    add,
    paragraph_properties,
    write_run_format,
    xml_text,
)
from georag_li.readers.word.names import Element

NO_STYLE = 0xFFF
_TOGGLES = {0x0835: "bold", 0x0837: "struck", 0x2A53: "struck", 0x083C: "hidden"}
_BUILT_IN_STYLES = (
    {n: f"heading {n}" for n in range(1, 10)}
    | {18 + n: f"toc {n}" for n in range(1, 10)}
    | {34: "caption", 62: "title"}
)
_NUMBER_FORMATS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal", 10: "ideographDigital",
    11: "japaneseCounting", 18: "decimalEnclosedCircle", 22: "decimalZero", 23: "bullet", 26: "decimalEnclosedFullstop",
    27: "decimalEnclosedParen", 28: "decimalEnclosedCircleChinese", 29: "ideographEnclosedCircle", 30: "ideographTraditional",
    31: "ideographZodiac", 33: "taiwaneseCounting", 34: "ideographLegalTraditional", 35: "taiwaneseCountingThousand",
    37: "chineseCounting", 38: "chineseLegalSimplified", 39: "chineseCountingThousand", 255: "none",
}  # fmt: skip


def date_text(packed: int) -> str:
    """Word's packed date and time, which RTF also uses."""
    if not packed:
        return ""
    return f"{1900 + (packed >> 20 & 0x1FF)}-{packed >> 16 & 0xF:02}-{packed >> 11 & 0x1F:02}T{packed >> 6 & 0x1F:02}:{packed & 0x3F:02}"


class Formatting:
    def __init__(self, binary: Binary) -> None:
        self._binary = binary
        self.fonts = self._read_fonts()
        self._authors = strings(binary.structure(Entry.REVISION_AUTHORS), 6)

    def _read_fonts(self) -> dict[int, str]:
        data, position, fonts = self._binary.structure(Entry.FONTS), 4, []
        while position < len(data):
            name = data[position + 40 : position + 1 + data[position]].decode("utf-16-le", "replace")
            fonts.append(xml_text(name.partition("\0")[0]))
            position += 1 + data[position]
        return dict(enumerate(fonts))

    def run(self, data: bytes) -> RunFormat:
        found = {code: integer(operand, 0, 4) for code, operand in properties(data)}
        # 0x81 turns over what the style says, which is nearly always off.
        toggles = {name: bool(found[code] & 1) for code, name in _TOGGLES.items() if found.get(code, 0x80) != 0x80}
        change = "del" if found.get(0x0800, 0) & 1 else "ins" if found.get(0x0801, 0) & 1 else ""
        author, date = found.get(0x4804, 0), found.get(0x6805, 0)
        if change == "del":
            author, date = found.get(0x4863, author), found.get(0x6864, date)
        return RunFormat(
            style=str(found.get(0x4A30, "")),
            bold=toggles.get("bold"),
            half_points=found.get(0x4A43),
            script={1: "superscript", 2: "subscript"}.get(found.get(0x2A48, 0), ""),
            hidden=toggles.get("hidden"),
            struck=toggles.get("struck"),
            font=self.fonts.get(found.get(0x4A4F, -1), ""),
            change=change,
            author="".join(self._authors[author : author + 1]),
            date=date_text(date),
        )

    def write_styles(self, root: Element) -> None:
        data = self._binary.structure(Entry.STYLES)
        position, fixed = 2 + integer(data), integer(data, 4)
        for index in range(integer(data, 2)):
            record = data[position + 2 : position + 2 + integer(data, position)]
            position += 2 + len(record)
            if not record or (kind := record[2] & 0xF) not in (1, 2):
                continue
            style = add(root, "style", styleId=index)
            name, at = wide_text(record, fixed)
            add(style, "name", _BUILT_IN_STYLES.get(integer(record) & 0xFFF, xml_text(name)))
            if (base := integer(record, 2) >> 4) != NO_STYLE:
                add(style, "basedOn", base)
            at += 2
            if kind == 1:
                size = integer(record, at)
                style.append(paragraph_properties(paragraph_format("", record[at + 4 : at + 2 + size])))
                at += 2 + size + size % 2
            write_run_format(style, self.run(record[at + 2 : at + 2 + integer(record, at)]))

    def write_lists(self, root: Element) -> None:
        lists, table = self._binary.structure(Entry.LISTS), self._binary.table
        position = self._binary.offset_of(Entry.LISTS) + 2 + 28 * integer(lists)
        for start in range(2, 2 + 28 * integer(lists), 28):
            definition = add(root, "abstractNum", abstractNumId=integer(lists, start, 4))
            for depth in range(1 if lists[start + 26] & 1 else 9):
                position = _write_level(definition, depth, table, position, integer(lists, start + 8 + 2 * depth))
        data = self._binary.structure(Entry.LIST_OVERRIDES)
        count = integer(data, 0, 4)
        position = 4 + 16 * count
        for index in range(count):
            instance = add(root, "num", numId=index + 1)
            add(instance, "abstractNumId", integer(data, 4 + 16 * index, 4))
            position += 4
            for _ in range(data[16 + 16 * index]):
                start, flags = struct.unpack_from("<iI", data, position)
                override = add(instance, "lvlOverride", ilvl=flags & 0xF)
                position += 8
                if flags & 0x20:
                    start, position = (
                        integer(data, position, 4),
                        _write_level(override, flags & 0xF, data, position, NO_STYLE),
                    )
                if flags & 0x10:
                    add(override, "startOverride", start)


def _write_level(parent: Element, depth: int, data: bytes, position: int, style: int) -> int:
    text, end = wide_text(data, position + 28 + data[position + 24] + data[position + 25])
    level = add(parent, "lvl", ilvl=depth)
    add(level, "start", integer(data, position, 4))
    add(level, "numFmt", _NUMBER_FORMATS.get(data[position + 4], "decimal"))
    add(level, "lvlText", xml_text("".join(f"%{ord(c) + 1}" if ord(c) < 9 else c for c in text)))
    add(level, "pStyle", style)
    if data[position + 5] & 0x04:
        add(level, "isLgl")
    if data[position + 5] & 0x08:
        add(level, "lvlRestart", data[position + 26])
    return end


def strings(data: bytes, position: int = 0) -> list[str]:
    found = []
    while position < len(data):
        text, position = wide_text(data, position)
        found.append(xml_text(text))
    return found


def paragraph_format(style: str, data: bytes) -> ParagraphFormat:
    found = {code: integer(operand, 0, 4) for code, operand in properties(data)}
    return ParagraphFormat(
        style, found.get(0x2640), found.get(0x460B), found.get(0x260A), found.get(0x6649, found.get(0x2416, 0))
    )


def row_format(data: bytes) -> tuple[int, list[CellFormat]]:
    """The row's left edge and its cells."""
    left, cells = 0, []
    for code, operand in properties(data):
        if code == TABLE_DEFINITION and operand:
            count = operand[0]
            left, *rights = (integer(operand, 1 + 2 * index, signed=True) for index in range(count + 1))
            flags = [integer(operand, 3 + 2 * count + 20 * index) for index in range(count)]
            cells = [
                CellFormat(right, flag & 0x60 == 0x20, flag & 0x03 == 0x02)
                for right, flag in zip(rights, flags, strict=True)
            ]
        elif code == 0xD62B and len(operand) > 1 and operand[0] < len(cells):
            cells[operand[0]] = cells[operand[0]]._replace(joins_above=operand[1] == 1)
    return left, cells
