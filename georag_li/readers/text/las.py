"""LAS well logs, versions 1.2 to 3. The numbers stay as printed, which a numeric LAS library would not leave them."""

import re

from georag_li.document import Block, Kind, Locator, ParsedFile, Table
from georag_li.readers.text.cursor import Cursor, Line
from georag_li.readers.text.delimiters import SPACES, split

SIGNATURE = re.compile(r"(?:\s*(?:#.*)?\n)*+\s*~V", re.IGNORECASE)
_ENTRY = re.compile(r"\s*(?P<name>[^.:]+?)\s*\.(?P<unit>[^\s:]*)(?P<value>.*):(?P<about>[^:]*)")
_DATA_SECTION = re.compile(r"~A|~\w+_Data", re.IGNORECASE)
_CURVE_SECTION = re.compile(r"~C(?!ore_(?:Par|Data))|~\w+_Definition", re.IGNORECASE)
_DELIMITERS = {"COMMA": ",", "TAB": "\t"}
_RUN_TOGETHER = re.compile(r"(?<=\d)-(?=\d)")  # fixed-width columns that overflowed: 12.50-999.25


def read_las(text: str, parsed: ParsedFile) -> None:
    cursor = Cursor(text)
    settings: dict[str, str] = {}
    curves: list[tuple[str, str]] = []
    in_curves = False
    while line := cursor.take():
        content = line.text.strip()
        if _DATA_SECTION.match(content):
            parsed.blocks += _read_data(cursor, line, curves, settings)
            continue
        if content.startswith("~"):
            in_curves = _CURVE_SECTION.match(content) is not None
            curves = [] if in_curves else curves
        elif not content.startswith("#") and (entry := _ENTRY.fullmatch(content)):
            if in_curves:
                curves.append((entry["name"], entry["unit"]))
            else:
                # LAS 1.2 puts a well's name after the colon.
                swapped = entry["name"].upper() == "WELL" and settings.get("VERS", "").startswith("1")
                settings.setdefault(entry["name"].upper(), entry["about" if swapped else "value"].strip())
        if re.search(r"[^\W_]", content):
            parsed.blocks.append(Block(Kind.PARAGRAPH, content, [Locator(line=line.number, offset=line.offset)]))
    parsed.title = settings.get("WELL", "")


def _read_data(cursor: Cursor, opening: Line, curves: list[tuple[str, str]], settings: dict[str, str]) -> list[Block]:
    table = Table(header_rows=0)
    table.is_dataset, table.null = True, settings.get("NULL", "")
    for row in zip(*curves, strict=True):
        if any(row):
            table.append(row, line=opening.number)
    table.header_rows = len(table)
    blocks = [Block(Kind.TABLE, spans=[Locator(line=opening.number, offset=opening.offset)], table=table)]
    delimiter = _DELIMITERS.get(settings.get("DLM", "").upper(), SPACES)
    wrapped = settings.get("WRAP", "").upper() == "YES"
    cells: list[str] = []
    first_line = 0

    def end_row() -> None:
        if curves and len(cells) != len(curves):
            table.doubts[len(table)] = f"a row has {len(cells)} values for {len(curves)} curves"
        table.append(cells, line=first_line)
        cells.clear()

    while line := cursor.take():
        content = line.text.strip(" \t\x1a")
        if content.startswith("~"):
            cursor.put_back(line)
            break
        if content.startswith("#"):
            blocks.append(Block(Kind.PARAGRAPH, content, [Locator(line=line.number, offset=line.offset)]))
        elif content:
            first_line = first_line if cells else line.number
            values = split(content, delimiter)
            if len(values) < len(curves) and delimiter == SPACES and not wrapped:
                values = split(_RUN_TOGETHER.sub(" -", content), delimiter)
            cells += values
            if not wrapped or len(cells) >= len(curves):
                end_row()
    if cells:
        end_row()
    return blocks
