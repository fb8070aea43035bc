"""One flow of a .docx file's text: the body, a note, a comment or a header."""

from collections.abc import Iterator
from functools import cache

from georag_li.document import Block, Kind, Locator, ParsedFile, Problem, Status
from georag_li.readers.options import ReadOptions
from georag_li.readers.packages import Package
from georag_li.readers.symbols import symbol_text
from georag_li.readers.word.embedded import Embedded
from georag_li.readers.word.fields import Fields
from georag_li.readers.word.figures import Pictures
from georag_li.readers.word.formulas.omml import omml_to_latex
from georag_li.readers.word.lists import read_lists
from georag_li.readers.word.names import MC, Element, M, W, number, value
from georag_li.readers.word.paragraph import Paragraph
from georag_li.readers.word.styles import Styles, Type
from georag_li.readers.word.tables import WordCell, WordRow, table_blocks

MAX_COLUMN_SPAN = 63  # Word's own
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_REMOVED, _ADDED = (f"{W}del", f"{W}moveFrom"), (f"{W}ins", f"{W}moveTo")
_EMBEDDED = (f"{W}drawing", f"{W}pict", f"{W}object", f"{MC}AlternateContent")
_NOTES = {f"{W}footnoteReference": "footnote", f"{W}endnoteReference": "endnote"}


class Shared:
    """What all stories of one file share."""

    def __init__(self, package: Package, parsed: ParsedFile, options: ReadOptions) -> None:
        self.package, self.parsed, self.options = package, parsed, options
        self.links = cache(package.relationships)
        self.styles = Styles(self._part("styles"))
        self.lists = read_lists(self._part("numbering"))
        self.notes = {kind: self._by_id(kind) for kind in ("footnote", "endnote", "comment")}
        self.note_count = 0
        self.pictures: Pictures = {}

    def part_name(self, kind: str) -> str:
        return next(iter(self.package.related(self.package.main_part, kind)), "")

    def _part(self, kind: str) -> Element | None:
        return self.package.xml(name) if (name := self.part_name(kind)) else None

    def _by_id(self, kind: str) -> dict[str | None, Element]:
        root = self._part(f"{kind}s")
        return {} if root is None else {note.get(f"{W}id"): note for note in root}

    def take_note(self, kind: str, note_id: str | None, place: Locator) -> list[Block]:
        """A note as one block, then any tables in it. Each is given once, so a note can't cite itself for ever."""
        if (note := self.notes[kind].pop(note_id, None)) is None:
            return []
        inner = Story(self, self.part_name(f"{kind}s")).read(note)
        text = "\n".join(block.text for block in inner if block.text and block.in_body)
        block = Block(
            Kind.COMMENT if kind == "comment" else Kind.FOOTNOTE,
            text,
            [place],
            author=note.get(f"{W}author", ""),
            date=note.get(f"{W}date", ""),
        )
        for other in inner:
            other.spans = [place]
            block.absorb(Block(other.kind, doubts=other.doubts))
            if other.table is not None and kind == "comment":
                block.text += "".join(f"\n{' | '.join(row)}" for row in other.table)
        return [block, *(other for other in inner if other.table is not None and kind != "comment")]

    def unplaced_comments(self) -> list[Block]:
        return [block for key in list(self.notes["comment"]) for block in self.take_note("comment", key, Locator())]


class Story:
    def __init__(self, shared: Shared, part: str, paged: bool = False) -> None:
        self._shared = shared
        self._embedded = Embedded(shared.package, shared.links(part), shared.options, self.read, shared.pictures)
        self._page = 1 if paged else None
        self._page_is_blank = False  # Word marks the top of a page even when a manual break made it
        self._count = 0
        self._fields = Fields()
        self._anchors: dict[str | None, list[str]] = {}
        self._open_anchors: set[str | None] = set()

    def read(self, parent: Element) -> list[Block]:
        blocks: list[Block] = []
        joined: Paragraph | None = None
        for element in _contents(parent, ("p", "tbl", "altChunk", "commentRangeStart")):
            if element.tag == f"{W}p":
                joined = self._paragraph(element, blocks, joined)
            elif element.tag == f"{W}tbl":
                blocks += self._table(element)
            elif element.tag == f"{W}altChunk":
                self._shared.parsed.notices.append(
                    Problem("holds an imported part that was not read: save the file again in Word", Status.PARTIAL)
                )
            else:
                self._mark_anchor(element)
        return blocks + (joined.blocks() if joined else [])

    def _place(self) -> Locator:
        return Locator(page=self._page, paragraph=self._count)

    def _paragraph(self, element: Element, blocks: list[Block], joined: Paragraph | None) -> Paragraph | None:
        """Adds the paragraph's blocks, or hands it back if its end was deleted and the next one goes on with it."""
        self._count += 1
        properties = element[0] if len(element) and element[0].tag == f"{W}pPr" else None
        style_id = value(properties, "pStyle")
        style = self._shared.styles.paragraph(style_id).changed(properties)
        paragraph = joined or Paragraph(style, self._place())
        paragraph.style = style
        self._inline(element, paragraph)
        if properties is not None:
            if properties.find(f"{W}rPr/{W}del") is not None:
                return paragraph
            if properties.find(f"{W}sectPr") is not None and self._starts_page(element):
                self._turn_page(manual=True)
        blocks += paragraph.blocks(
            self._shared.lists.label(style.list_id, style.list_level, style_id) if style.list_id else ""
        )
        return None

    def _starts_page(self, paragraph: Element) -> bool:
        following = paragraph.xpath("following::*[local-name()='sectPr'][1]")
        return isinstance(following, list) and all(
            value(s, "type") != "continuous" for s in following if isinstance(s, Element)
        )

    def _turn_page(self, manual: bool) -> None:
        if self._page is not None and (manual or not self._page_is_blank):
            self._page += 1
        self._page_is_blank = manual

    def _inline(self, parent: Element, paragraph: Paragraph) -> None:
        for element in parent:
            tag = element.tag
            if tag == f"{W}r":
                self._run(element, paragraph)
            elif tag == f"{M}oMath":
                paragraph.add_formula(omml_to_latex(element))
            elif tag in _REMOVED or tag in _ADDED:
                self._revision(element, paragraph)
            elif tag in (f"{W}commentRangeStart", f"{W}commentRangeEnd"):
                self._mark_anchor(element)
            elif tag == f"{MC}AlternateContent":
                self._inline(element[0], paragraph)
            elif len(element) and not tag.endswith("Pr"):
                self._inline(element, paragraph)

    def _mark_anchor(self, element: Element) -> None:
        key = element.get(f"{W}id")
        if element.tag.endswith("Start"):
            self._open_anchors.add(key)
            self._anchors[key] = []
        else:
            self._open_anchors.discard(key)

    def _revision(self, element: Element, paragraph: Paragraph) -> None:
        start = len(paragraph.pieces)
        if element.tag in _ADDED:
            self._inline(element, paragraph)
            action, text = "inserted", "".join(paragraph.pieces[start:])
        else:
            action, text = "deleted", "".join(item.text or "" for item in element.iter(f"{W}delText", f"{W}t", f"{M}t"))
        if text.strip():
            paragraph.attached.append(
                Block(
                    Kind.REVISION,
                    f"{action}: {text}",
                    [self._place()],
                    author=element.get(f"{W}author", ""),
                    date=element.get(f"{W}date", ""),
                )
            )

    def _run(self, run: Element, paragraph: Paragraph) -> None:
        type_ = paragraph.style.type
        for element in run:
            tag = element.tag
            if tag == f"{W}t":
                self._text(element.text or "", type_, paragraph)
            elif tag == f"{W}rPr":
                type_ = self._shared.styles.run(type_, element)
            elif tag in _CHARACTERS:
                self._text(_CHARACTERS[tag], type_, paragraph)
            elif tag == f"{W}lastRenderedPageBreak":
                self._turn_page(manual=False)
            elif tag == f"{W}br":
                if element.get(f"{W}type") == "page":
                    self._turn_page(manual=True)
                paragraph.pieces.append("\n")
            elif tag == f"{W}sym":
                self._text(
                    symbol_text(chr(int(element.get(f"{W}char", "20"), 16)), element.get(f"{W}font", "")),
                    type_._replace(font=""),
                    paragraph,
                )
            elif tag == f"{W}fldChar":
                self._fields.mark(element, paragraph)
            elif tag == f"{W}instrText":
                self._fields.instruct(element.text or "")
            elif tag in _NOTES:
                self._note(_NOTES[tag], element, paragraph)
            elif tag == f"{W}commentReference":
                for comment in self._shared.take_note("comment", element.get(f"{W}id"), self._place()):
                    comment.anchor = "".join(self._anchors.get(element.get(f"{W}id"), ()))
                    paragraph.attached.append(comment)
            elif tag == f"{W}ruby":
                for base in element.iterfind(f"{W}rubyBase"):
                    self._inline(base, paragraph)
            elif tag in _EMBEDDED and len(element) and not self._fields.in_instruction:
                self._embedded.add(element[0] if tag.startswith(MC) else element, paragraph, self._place())

    def _text(self, text: str, type_: Type, paragraph: Paragraph) -> None:
        if self._fields.in_instruction:
            self._fields.instruct(text)
            return
        if type_.hidden:
            return
        if not paragraph.types and self._page != paragraph.place.page:
            paragraph.place = self._place()
        paragraph.add(text, type_)
        paragraph.last_page, self._page_is_blank = self._page, False
        paragraph.is_contents = paragraph.is_contents or self._fields.in_contents
        for key in self._open_anchors:
            self._anchors[key].append(paragraph.pieces[-1])

    def _note(self, kind: str, reference: Element, paragraph: Paragraph) -> None:
        if blocks := self._shared.take_note(kind, reference.get(f"{W}id"), self._place()):
            self._shared.note_count += 1
            mark = f"[^{self._shared.note_count}]"
            paragraph.pieces.append(mark)
            blocks[0].text = f"{mark}: {blocks[0].text}"
            paragraph.attached += blocks

    def _table(self, element: Element) -> list[Block]:
        rows = []
        place = Locator(page=self._page, paragraph=self._count + 1)
        for row in _contents(element, ("tr",)):
            properties = row.find(f"{W}trPr")
            skipped = min(number(value(properties, "gridBefore")), MAX_COLUMN_SPAN)
            cells = [WordCell([], skipped)] if skipped else []
            first_page = last_page = self._page
            for cell in _contents(row, ("tc",)):
                self._page = first_page  # each cell of a row that crosses a page marks the same break
                self._cell(cell, cells)
                last_page = self._page and max(self._page, last_page or 0)
            self._page = last_page
            if properties is None or properties.find(f"{W}del") is None:
                rows.append(
                    WordRow(cells, next((block.place.page for cell in cells for block in cell.blocks), last_page))
                )
            else:
                rows.append(WordRow([WordCell([b for cell in cells for b in cell.blocks if not b.in_body])], last_page))
        return table_blocks(rows, place) if rows else []

    def _cell(self, cell: Element, cells: list[WordCell]) -> None:
        properties = cell.find(f"{W}tcPr")
        merges = {
            item.tag[len(W) :]: item.get(f"{W}val") != "restart" for item in (() if properties is None else properties)
        }
        columns = max(1, min(number(value(properties, "gridSpan"), 1), MAX_COLUMN_SPAN)) if "gridSpan" in merges else 1
        blocks = self.read(cell)
        if merges.get("hMerge") and cells:
            cells[-1] = WordCell(cells[-1].blocks + blocks, cells[-1].columns + columns, cells[-1].continues_above)
        else:
            cells.append(WordCell(blocks, columns, merges.get("vMerge", False)))


def _contents(parent: Element, names: tuple[str, ...]) -> Iterator[Element]:
    """Children of these names, looking through wrappers such as content controls."""
    for element in parent:
        name = element.tag.rpartition("}")[2]
        if name in names:
            yield element
        elif name == "AlternateContent" and len(element):
            yield from _contents(element[0], names)
        elif name in ("body", "sdt", "sdtContent", "customXml", "ins", "moveTo", "smartTag"):
            yield from _contents(element, names)
