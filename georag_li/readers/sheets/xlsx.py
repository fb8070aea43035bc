"""Excel workbooks, streamed row by row. Libraries give values; we need them as shown, raised digits included."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from lxml import etree

from georag_li.document import ParsedFile, Problem
from georag_li.document.scripts import lowered, raised
from georag_li.readers.packages import Package
from georag_li.readers.sheets.number_formats import BUILT_IN, show_number
from georag_li.readers.sheets.sheet import Merge, fill_merges, sheet_blocks

MAX_ROWS = 1_048_576  # Excel's own
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
_ESCAPE = re.compile(r"_x([0-9A-F]{4})_")


def read_xlsx(package: Package, parsed: ParsedFile) -> None:
    book = _Book(package)
    links = package.relationships(package.main_part)
    for sheet in book.root.iter("{*}sheet"):
        link = links.get(next((str(value) for key, value in sheet.attrib.items() if str(key).endswith("}id")), ""))
        if link and link.kind == "worksheet":
            name = sheet.get("name", "")
            parsed.blocks += sheet_blocks(name, fill_merges(book.rows(link.target), _merges(package, link.target)))
            if book.uncomputed:
                cells = ", ".join(book.uncomputed[:5])
                parsed.notices.append(
                    Problem(f"formulas in {name} ({cells}) were saved without values: save the file in Excel")
                )
                book.uncomputed.clear()


class _Book:
    def __init__(self, package: Package) -> None:
        self._package = package
        main = package.main_part
        self.root = package.xml(main)
        self.uncomputed: list[str] = []
        self._from_1904 = any(item.get("date1904") in ("1", "true") for item in self.root.iter("{*}workbookPr"))
        self._strings = [
            _rich_text(item) for part in package.related(main, "sharedStrings") for item in self._stream(part, "si")
        ]
        self._formats: dict[str | None, str] = defaultdict(str)
        for styles in map(package.xml, package.related(main, "styles")):
            codes = BUILT_IN | {
                int(item.get("numFmtId", 0)): item.get("formatCode", "")
                for item in styles.iterfind("{*}numFmts/{*}numFmt")
            }
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                self._formats[str(index)] = codes.get(int(style.get("numFmtId", 0)), "")

    def _stream(self, part: str, tag: str) -> Iterator[etree._Element]:
        with self._package.open(part) as source:
            for _, element in etree.iterparse(source, tag=f"{{*}}{tag}", resolve_entities=False):
                yield element
                element.clear()
                if (earlier := element.getprevious()) is not None:
                    element.getparent().remove(earlier)

    def rows(self, part: str) -> Iterator[list[str]]:
        count = 0
        for row in self._stream(part, "row"):
            number = min(int(row.get("r", count + 1)), MAX_ROWS)
            yield from ([] for _ in range(number - count - 1))
            count = number
            cells: list[str] = []
            column = -1
            for cell in row:
                column = _column(reference.rstrip("0123456789")) if (reference := cell.get("r")) else column + 1
                if len(cell) and (text := self._text(cell)):
                    cells += [""] * (column - len(cells))
                    cells.append(text)
            yield cells

    def _text(self, cell: etree._Element) -> str:
        kind, last = cell.get("t", "n"), cell[-1]
        if kind == "inlineStr":
            return _rich_text(last)
        value = last.text if last.tag.endswith("}v") else cell.findtext("{*}v")
        if not value:
            if kind != "str" and cell.find("{*}f") is not None:
                self.uncomputed.append(cell.get("r", ""))
            return ""
        if kind == "n":
            return show_number(float(value), self._formats[cell.get("s", "0")], self._from_1904)
        return (
            self._strings[int(value)]
            if kind == "s"
            else ("FALSE", "TRUE")[value == "1"]
            if kind == "b"
            else value.strip()
        )


def _rich_text(item: etree._Element) -> str:
    text = item.findtext("{*}t") or ""
    for run in item.iterfind("{*}r"):
        script = next((align.get("val") for align in run.iter("{*}vertAlign")), "")
        piece = run.findtext("{*}t") or ""
        text += raised(piece) if script == "superscript" else lowered(piece) if script == "subscript" else piece
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text).strip()


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:3]))) - 1


def _merges(package: Package, part: str) -> list[Merge]:
    """They are listed after the rows, so the part is skimmed for them first."""
    found, tail = set(), b""
    with package.open(part) as source:
        while chunk := source.read(1 << 20):
            found.update(_MERGE.findall(tail + chunk))
            tail = chunk[-64:]
    return [
        Merge(int(top) - 1, int(bottom), _column(left.decode()), _column(right.decode()) + 1)
        for left, top, right, bottom in found
    ]
