"""The Australian template for exploration data: H records of metadata, H1000 for the header, D for each row."""

import re

from georag_li.document import Block, Kind, Locator, ParsedFile, Table
from georag_li.readers.text.cursor import Cursor
from georag_li.readers.text.delimiters import split

SIGNATURE = re.compile(r"^\"?H0\d{3}\"?([\t,;|])(?s:.*?)^\"?H1000\"?\1", re.MULTILINE | re.IGNORECASE)
_FIELD_RECORDS = {
    "H1002": "Assay code",
    "H1003": "Lower detection limit",
    "H1004": "Accuracy",
    "H1005": "Upper detection limit",
    "H1006": "Preferred result",
    "H1007": "Assay company",
}


def read_h0002(text: str, delimiter: str, parsed: ParsedFile) -> None:
    cursor = Cursor(text)
    table: Table | None = None
    names: list[str] = []
    while line := cursor.take():
        code, *cells = split(line.text, delimiter)
        code, place = code.upper(), Locator(line=line.number, offset=line.offset)
        if code == "H1000":
            names = cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]
            table = Table(header_rows=0)
            table.is_dataset = True
            parsed.blocks.append(Block(Kind.TABLE, spans=[place], table=table))
        if table is not None and code in ("H1000", "H1001", "D") and any(cells):
            if any(cells[len(names) :]):
                table.doubts[len(table)] = f"a row has more cells than the {len(names)} that H1000 names"
            table.append(cells if any(cells[len(names) :]) else cells[: len(names)], line=line.number)
            if code != "D":
                table.header_rows = len(table)
        elif code in _FIELD_RECORDS and any(cells):
            pairs = "; ".join(
                f"{name}: {cell}" for name, cell in zip(names + [""] * len(cells), cells, strict=False) if cell
            )
            parsed.blocks.append(Block(Kind.PARAGRAPH, f"{code} {_FIELD_RECORDS[code]}. {pairs}", [place]))
        elif code != "EOF" and (filled := list(filter(None, split(line.text, delimiter)))):
            text = f"{filled[0]} {filled[1]}: {'; '.join(filled[2:])}" if len(filled) > 2 else " ".join(filled)
            parsed.blocks.append(Block(Kind.PARAGRAPH, text, [place]))
            if code == "H0102" and len(filled) > 2:  # the project's name
                parsed.title = filled[2]
