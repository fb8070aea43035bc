"""Building a .docx's XML from a stream of runs, paragraph ends, cell ends and row ends."""

from bisect import bisect
from typing import NamedTuple

from lxml import etree

from georag_li.readers.packages import Package, Relationship
from georag_li.readers.word.names import VAL, Element, R, W

MAIN = "document"
MAX_TABLE_DEPTH = 20
SAME_EDGE = 30  # twips by which two rows' edges may differ


class RunFormat(NamedTuple):
    """None leaves a property to the style."""

    style: str = ""
    bold: bool | None = None
    half_points: int | None = None
    script: str = ""
    hidden: bool | None = None
    struck: bool | None = None
    font: str = ""
    change: str = ""  # ins or del
    author: str = ""
    date: str = ""


class ParagraphFormat(NamedTuple):
    style: str = ""
    outline: int | None = None
    list_id: int | None = None
    list_level: int | None = None
    depth: int = 0  # of tables


class CellFormat(NamedTuple):
    right: int
    joins_above: bool = False
    joins_left: bool = False


def add(parent: Element, name: str, value: object = None, **attributes: object) -> Element:
    element = etree.SubElement(parent, W + name, {W + key: str(item) for key, item in attributes.items()})
    if value is not None:
        element.set(VAL, str(int(value) if isinstance(value, bool) else value))
    return element


def xml_text(text: str) -> str:
    """With surrogate pairs joined, and without what XML can't hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_NOT_XML)


_NOT_XML = dict.fromkeys((*range(0x09), *range(0x0B, 0x20), 0xFFFE, 0xFFFF))


def write_run_format(parent: Element, format_: RunFormat) -> None:
    properties = add(parent, "rPr")
    values = (
        format_.style or None,
        format_.bold,
        format_.half_points,
        format_.script or None,
        format_.hidden,
        format_.struck,
    )
    for name, value in zip(("rStyle", "b", "sz", "vertAlign", "vanish", "strike"), values, strict=True):
        if value is not None:
            add(properties, name, value)
    if format_.font:
        add(properties, "rFonts", ascii=format_.font)


def paragraph_properties(format_: ParagraphFormat) -> Element:
    properties = etree.Element(f"{W}pPr")
    for name, value in (("pStyle", format_.style or None), ("outlineLvl", format_.outline)):
        if value is not None:
            add(properties, name, value)
    if format_.list_id is not None or format_.list_level is not None:
        numbering = add(properties, "numPr")
        for name, value in (("numId", format_.list_id), ("ilvl", format_.list_level)):
            if value is not None:
                add(numbering, name, value)
    return properties


class BuiltPackage(Package):
    """Parts held in memory, each named by its kind."""

    def __init__(self) -> None:
        self._trees: dict[str, Element] = {}
        self._objects: dict[str, bytes] = {}

    def part(self, kind: str) -> Element:
        if kind not in self._trees:
            self._trees[kind] = etree.Element(W + kind)
        return self._trees[kind]

    def embed(self, run: Element, data: bytes, program: str = "", height: float = 0) -> None:
        name = f"object{len(self._objects)}"
        self._objects[name] = data
        shape = etree.SubElement(add(run, "object"), "shape", style=f"height:{max(height, 0):.1f}pt")
        etree.SubElement(shape, "OLEObject" if program else "imagedata", {"ProgID": program, f"{R}id": name})

    def __contains__(self, name: str) -> bool:
        return name in self._trees or name in self._objects

    def read(self, name: str) -> bytes:
        return self._objects[name]

    def xml(self, name: str) -> Element:
        return self.part(name)

    def relationships(self, name: str) -> dict[str, Relationship]:
        return {key: Relationship(key, key) for key in (*self._trees, *self._objects)}

    def related(self, name: str, kind: str) -> list[str]:
        return [kind] if kind in self._trees else []

    @property
    def main_part(self) -> str:
        return MAIN


class _OpenTable:
    def __init__(self, parent: Element) -> None:
        self.element = add(parent, "tbl")
        self.rows: list[tuple[Element, int, list[CellFormat]]] = []
        self.row: Element | None = None
        self.cell: Element | None = None

    def open_cell(self) -> Element:
        if self.cell is None:
            self.row = add(self.element, "tr") if self.row is None else self.row
            self.cell = add(self.row, "tc")
        return self.cell

    def close(self) -> None:
        """These formats give each row its own edges, and a .docx gives spans over one grid."""
        edges: list[int] = []
        for edge in sorted({edge for _, left, cells in self.rows for edge in (left, *(cell.right for cell in cells))}):
            if not edges or edge - edges[-1] > SAME_EDGE:
                edges.append(edge)
        for row, left, cells in self.rows:
            start = bisect(edges, left) - 1
            for element, cell in zip(list(row), cells, strict=False):
                end = max(bisect(edges, cell.right) - 1, start + 1)
                properties = add(element, "tcPr")
                add(properties, "gridSpan", end - start)
                for name in ["vMerge"] * cell.joins_above + ["hMerge"] * cell.joins_left:
                    add(properties, name)
                start = end
            add(add(row, "trPr"), "gridBefore", bisect(edges, left) - 1)


class Flow:
    """One story being written into an element."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._tables: list[_OpenTable] = []
        self.paragraph = etree.Element(f"{W}p")

    def run(self, format_: RunFormat) -> Element:
        parent = (
            add(self.paragraph, format_.change, author=format_.author, date=format_.date)
            if format_.change
            else self.paragraph
        )
        run = add(parent, "r")
        write_run_format(run, format_)
        return run

    def text(self, text: str, format_: RunFormat) -> None:
        add(self.run(format_), "t").text = xml_text(text)

    def end_paragraph(self, format_: ParagraphFormat, is_deleted: bool = False) -> None:
        properties = paragraph_properties(format_)
        if is_deleted:
            add(add(properties, "rPr"), "del")
        self.paragraph.insert(0, properties)
        self._container(format_.depth).append(self.paragraph)
        self.paragraph = etree.Element(f"{W}p")

    def end_cell(self, format_: ParagraphFormat) -> None:
        self.end_paragraph(format_._replace(depth=max(format_.depth, 1)))
        self._tables[-1].cell = None

    def end_row(self, depth: int, left: int, cells: list[CellFormat]) -> None:
        self._close_tables(max(depth, 1))
        if self._tables and (table := self._tables[-1]).row is not None:
            table.rows.append((table.row, left, cells))
            table.row = table.cell = None

    def finish(self) -> None:
        if len(self.paragraph):
            self.end_paragraph(ParagraphFormat())
        self._close_tables(0)

    def _close_tables(self, depth: int) -> None:
        while len(self._tables) > depth:
            self._tables.pop().close()

    def _container(self, depth: int) -> Element:
        self._close_tables(depth)
        while len(self._tables) < min(depth, MAX_TABLE_DEPTH):
            self._tables.append(_OpenTable(self._tables[-1].open_cell() if self._tables else self._root))
        return self._tables[-1].open_cell() if self._tables else self._root
