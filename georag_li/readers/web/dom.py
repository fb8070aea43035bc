"""An HTML tree as blocks, in document order. Nothing is judged here but structure."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from georag_li.document import Block, Kind, Locator, Table
from georag_li.document.scripts import is_wide, lowered, raised
from georag_li.readers.spans import Cell, fill_spans

_OF_THE_HEAD = ("title", "meta", "link", "base", "style", "script", "noscript", "template")
UNSEEN = ("script", "style", "noscript", "template", "head", "select", "button", "svg", "iframe", "object", "textarea")
_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr html li main nav ol p pre section summary table tbody td tfoot th thead tr ul".split()
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_KINDS = {"li": Kind.LIST, "caption": Kind.CAPTION, "figcaption": Kind.CAPTION}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CITATION = re.compile(r"\s*(?:\[(?:注|[a-z]\b|note)?[\d\s,，:：–-]*\]\s*)+")
_SHIFT = re.compile(r"vertical-align\s*:\s*(super|sub)")
MAX_DATA_CELL = 300  # characters; a longer cell with paragraphs in it holds a page, not a value


@dataclass
class Passage:
    """A block, with what the choice of main content needs to know."""

    block: Block
    element: HtmlElement
    link_share: float = 0.0


def parse_html(text: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Pages go on after a stray closing tag; browsers read on, and libxml2 stops.
    text = re.sub(r"</(?:html|body)\s*>", "", text, flags=re.IGNORECASE)
    try:
        root = lxml.html.document_fromstring(text.encode("utf-8", "replace"), parser)
    except etree.ParserError:
        return lxml.html.Element("html")
    # Without a body tag, libxml2 leaves in the head what it does not know, such as `article`.
    if strays := [element for element in root.iterfind("head/*") if element.tag not in _OF_THE_HEAD]:
        if (body := root.find("body")) is None:
            root.append(body := lxml.html.Element("body"))
        strays[-1].tail, body.text = (strays[-1].tail or "") + (body.text or ""), None
        body[:0] = strays
    return root


def prepare(root: HtmlElement) -> None:
    """Drop what no reader sees, and write raised and lowered digits as Unicode."""
    etree.strip_elements(root, *UNSEEN, with_tail=False)
    styled = root.xpath("body//*[@style]")
    hidden = {element for element in styled if _HIDDEN.search(element.get("style"))}
    sizes = {element: _size(element) for element in hidden if hidden.isdisjoint(element.iterancestors())}
    # Some pages hide their content until a script has run.
    if sizes and max(sizes.values()) > max(MAX_DATA_CELL, _size(root) - sum(sizes.values())):
        hidden.remove(max(sizes, key=sizes.__getitem__))
    for element in (*hidden, *root.xpath("//span[@class='mw-editsection']")):
        element.drop_tree()
    shifted = [element for element in styled if element.tag == "span" and _SHIFT.search(element.get("style"))]
    for element in (*root.iter("sup", "sub"), *shifted):
        text = element.text_content()
        is_low = element.tag == "sub" or (element.tag == "span" and "super" not in element.get("style"))
        del element[:]
        element.text = "" if _CITATION.fullmatch(text) else lowered(text) if is_low else raised(text)


def _size(element: HtmlElement) -> int:
    return len("".join(element.text_content().split()))


def read_fragment(html: str) -> list[Block]:
    root = parse_html(html)
    prepare(root)
    return [passage.block for passage in passages(root)]


def passages(root: HtmlElement) -> list[Passage]:
    walker = _Walker()
    walker.walk(root)
    return walker.found


@dataclass
class _Walker:
    found: list[Passage] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    links: list[tuple[str, str]] = field(default_factory=list)
    linked: int = 0  # characters of the open block that are in links, and in bold
    bold: int = 0

    def walk(self, root: HtmlElement) -> None:
        """Without recursion, since old pages nest unclosed tags by the thousand."""
        owners = [root]
        depths = dict.fromkeys(("a", "b", "strong", "blockquote"), 0)
        events = etree.iterwalk(root, events=("start", "end"))
        for event, element in events:
            tag = element.tag
            if tag in _BLOCK_TAGS or tag == "br":
                self._close(owners, depths["blockquote"] > 0)
            if tag == "a" and event == "start":
                self.links += _links([element])
            if tag in depths:
                depths[tag] += 1 if event == "start" else -1
            text = element.text if event == "start" else None if element is root else element.tail
            if tag in _BLOCK_TAGS and event == "start":
                owners.append(element)
                if tag == "pre" or (tag == "table" and is_data_table(element)):
                    self.found += _whole(element)
                    events.skip_subtree()
                    continue
            elif tag in _BLOCK_TAGS:
                owners.pop()
            if text:
                self.pieces.append(text)
                size = len("".join(text.split()))
                self.linked += size * (depths["a"] > 0)
                self.bold += size * (depths["b"] + depths["strong"] > 0)
        self._close(owners, False)

    def _close(self, owners: list[HtmlElement], quoted: bool) -> None:
        if text := one_line("".join(self.pieces)):
            owner = owners[-1]
            item = next(
                (element for element in owners[:-3:-1] if element.tag in _KINDS or element.tag in _HEADINGS), owner
            )
            kind = Kind.HEADING if item.tag in _HEADINGS else _KINDS.get(item.tag, Kind.PARAGRAPH)
            size = len("".join(text.split()))
            block = Block(
                kind,
                text,
                [Locator(line=owner.sourceline)],
                _HEADINGS.get(item.tag),
                links=self.links,
                quoted=quoted,
                bold=self.bold >= size,
            )
            self.found.append(Passage(block, owner, self.linked / size))
            self.links = []
        self.pieces, self.linked, self.bold = [], 0, 0


def _links(anchors: Iterable[HtmlElement]) -> list[tuple[str, str]]:
    return [(one_line(anchor.text_content()), anchor.get("href", "")) for anchor in anchors if anchor.get("href")]


def one_line(text: str) -> str:
    """White space as a browser shows it, less the space that a line break leaves between Han characters."""
    text = text.strip()
    if "\n" in text:
        text = re.sub(
            r"(?<=\S)\s*\n\s*(?=\S)",
            lambda m: "" if is_wide(text[m.start() - 1]) and is_wide(text[m.end()]) else " ",
            text,
        )
    return " ".join(text.split())


def _rows(table: HtmlElement) -> list[HtmlElement]:
    rows: list[HtmlElement] = table.xpath("thead/tr") + table.xpath("tr|tbody/tr|form/tr") + table.xpath("tfoot/tr")
    return rows


def is_data_table(table: HtmlElement) -> bool:
    """As opposed to one that lays out the page."""
    rows = [row.xpath("td|th") for row in _rows(table)]
    if table.get("role") == "table" and rows:
        return True
    if len(rows) < 2 or max(map(len, rows)) < 2 or table.get("role") == "presentation":
        return False
    if table.xpath(".//table|.//h1|.//h2"):
        return False
    long = [
        cell
        for row in rows
        for cell in row
        if len(cell.text_content()) > MAX_DATA_CELL and len(cell.xpath(".//p|.//div|.//br")) > 2
    ]
    return not long or bool(table.xpath("thead|*/th|*/*/th")) or sum(len(row) > 1 for row in rows) > 3


def _whole(element: HtmlElement) -> Iterator[Passage]:
    spans = [Locator(line=element.sourceline)]
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.tail = "\n" + (line_break.tail or "")
        yield Passage(Block(Kind.CODE, element.text_content().strip("\n"), spans), element)
        return
    for caption in element.iterfind("caption"):
        yield Passage(Block(Kind.CAPTION, one_line(caption.text_content()), spans), element)
    rows, table = _rows(element), Table()
    for row, cells in zip(rows, fill_spans(map(_cells, rows)), strict=True):
        if any(cells):
            table.append(cells, line=row.sourceline)
    linked = sum(len(one_line(link.text_content())) for link in element.iter("a"))
    if len(table):
        yield Passage(
            Block(Kind.TABLE, spans=spans, table=table, links=_links(element.iter("a"))),
            element,
            linked / len(one_line(element.text_content()) or " "),
        )


def _cells(row: HtmlElement) -> Iterator[Cell]:
    for cell in row.xpath("td|th"):
        text = " ".join(passage.block.text for passage in passages(cell)) if len(cell) else one_line(cell.text or "")
        columns, rows = (
            int(match[0]) if (match := re.search(r"\d{1,5}", cell.get(name, ""))) else 1
            for name in ("colspan", "rowspan")
        )
        yield Cell(text, columns, rows)
