"""What a paragraph embeds: formula objects, text boxes, charts, diagrams and pictures."""

import re
from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from georag_li.document import Block, Kind, Locator, ParsedFile
from georag_li.errors import UnreadableError
from georag_li.readers.options import Ocr, ReadOptions
from georag_li.readers.packages import Package, Relationship
from georag_li.readers.word.drawings import chart_blocks, diagram_text
from georag_li.readers.word.figures import Pictures
from georag_li.readers.word.formulas.mathtype import object_to_latex, picture_to_latex
from georag_li.readers.word.names import MC, Element, R, W, number
from georag_li.readers.word.paragraph import Paragraph

EMUS_PER_POINT = 12_700
MAX_FORMULA_HEIGHT = 48  # points
_RASTERS = (b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM", b"II*", b"MM\0")


@dataclass
class Embedded:
    package: Package
    links: dict[str, Relationship]
    options: ReadOptions
    read_box: Callable[[Element], list[Block]]
    pictures: Pictures

    def add(self, element: Element, paragraph: Paragraph, place: Locator) -> None:
        image = next(element.iter("{*}blip", "{*}imagedata"), None)
        found = [block for item in _outermost(element) for block in self._blocks(item, place)]
        for item in () if found else element.iter("{*}OLEObject", f"{W}objectEmbed"):
            program = (item.get("ProgID") or item.get(f"{W}progId") or "").lower()
            if program.startswith("excel.sheet"):
                found = _workbook_blocks(self._data(item), place)
            elif "equation" in program:
                latex = object_to_latex(self._data(item))
                self._formula(picture_to_latex(self._data(image)) if latex is None else latex, image, paragraph)
                return
        paragraph.attached += found
        if found or image is None:
            return
        is_small = 0 < _side(element, "height") <= MAX_FORMULA_HEIGHT
        if is_small and (latex := picture_to_latex(self._data(image))):
            paragraph.add_formula(latex)
        elif (
            is_small
            and element.find("{*}anchor") is None
            and "absolute" not in _style(element)
            and _among_text(element)
        ):
            self._formula(None, image, paragraph)
        else:
            described = next(
                (item.get("descr") or item.get("alt") for item in element.iter("{*}docPr", "{*}shape")), ""
            )
            is_path = not described or re.search(r"[\\/]|\.\w{3,4}$|^IMG_", described)
            figure = Block(Kind.FIGURE, "[figure]" if is_path else f"[figure: {described}]", [place])
            self.pictures[id(figure)] = figure, lambda: self._data(image), _side(element, "width")
            paragraph.attached += self._printed(element, self._data(image), place) or [figure]

    def _printed(self, element: Element, data: bytes, place: Locator) -> list[Block]:
        """What a picture of a table or of text says."""
        if self.options.ocr == Ocr.OFF or not data.startswith(_RASTERS):
            return []
        from georag_li.readers.ocr.images import shows_print

        blocks = (
            self._read_picture(data) if shows_print(data, _side(element, "width"), _side(element, "height")) else []
        )
        for block in blocks:
            block.spans, block.size = [place], None
            block.kind = Kind.PARAGRAPH if block.kind in (Kind.HEADING, Kind.FURNITURE) else block.kind
            if block.table:
                block.table.pages = array("I", [place.page or 0] * len(block.table))
        return blocks

    def _data(self, item: Element | None) -> bytes:
        """A link that dangles loses only what it points to."""
        link = None if item is None else self.links.get(item.get(f"{R}id") or item.get(f"{R}embed") or "")
        try:
            return self.package.read(link.target) if link else b""
        except UnreadableError:
            return b""

    def _formula(self, latex: str | None, image: Element | None, paragraph: Paragraph) -> None:
        if latex is None:
            paragraph.add_unread_formula(
                " ".join(block.text for block in self._read_picture(self._data(image))).strip()
            )
        else:
            paragraph.add_formula(latex)

    def _read_picture(self, data: bytes) -> list[Block]:
        if self.options.ocr == Ocr.OFF or not data.startswith(_RASTERS):
            return []
        from georag_li.readers.ocr.images import read_image

        picture = ParsedFile("")
        with suppress(UnreadableError):
            read_image(data, picture, self.options)
        return picture.blocks

    def _blocks(self, item: Element, place: Locator) -> list[Block]:
        if item.tag == f"{W}txbxContent":
            return self.read_box(item)
        if item.tag.endswith("textpath"):
            return [Block(Kind.PARAGRAPH, item.get("string", ""), [place])]
        link = self.links.get(item.get(f"{R}id") or item.get(f"{R}dm") or "")
        if link is None or link.target not in self.package:
            return [Block(Kind.FIGURE, "[figure]", [place])]
        part = self.package.xml(link.target)
        return (
            chart_blocks(part, place)
            if item.tag.endswith("chart")
            else [Block(Kind.FIGURE, diagram_text(part), [place])]
        )


def _workbook_blocks(data: bytes, place: Locator) -> list[Block]:
    from georag_li.readers.sheets.xls import read_xls
    from georag_li.readers.sheets.xlsx import read_xlsx

    workbook = ParsedFile("")
    try:
        read_xlsx(Package(data), workbook) if data.startswith(b"PK") else read_xls(data or b"?", workbook)
    except UnreadableError as error:
        figure = Block(Kind.FIGURE, "[figure]", [place])
        figure.flag(f"an embedded workbook could not be read: {error}")
        return [figure]
    return [
        replace(block, spans=[place]) for block in workbook.blocks if block.kind != Kind.HEADING
    ]  # sheets' names are not shown


def _outermost(parent: Element) -> Iterator[Element]:
    for element in parent:
        if element.tag.rpartition("}")[2] in ("txbxContent", "chart", "relIds", "textpath"):
            yield element
        elif element.tag != f"{MC}Fallback":
            yield from _outermost(element)


def _style(element: Element) -> str:
    return next((shape.get("style", "") for shape in element.iter("{*}shape")), "")


def _side(element: Element, side: str) -> float:
    """Its `width` or `height`, in points."""
    if (extent := element.find(".//{*}extent")) is not None:
        return number(extent.get("cx" if side == "width" else "cy")) / EMUS_PER_POINT
    return float(match[1]) if (match := re.search(rf"(?<!-){side}:\s*(\d+(?:\.\d+)?)pt", _style(element))) else 0


def _among_text(element: Element) -> bool:
    """A low picture in mid-sentence, or before an equation's number, is a formula. One that opens a line is an icon."""
    run = next(element.iterancestors(f"{W}r"), element)
    before, after = (
        "".join(t.text or "" for r in run.itersiblings(preceding=way) for t in r.iter(f"{W}t")).strip()
        for way in (True, False)
    )
    return bool(before and after) or re.fullmatch(r"[（(][\d.\-－]+[）)]", after) is not None
