"""A saved page: its content as the body, and the site around it as furniture."""

import copy
import re

import trafilatura
from lxml.html import HtmlElement

from georag_li.document import Kind, ParsedFile
from georag_li.readers.web.dom import Passage, one_line, parse_html, passages, prepare

MAX_LINK_SHARE = 0.6
_SITE_TAGS = ("nav", "footer", "aside")
_SITE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|menu|footer|foot|sidebar|side|crumbs?|breadcrumbs?|copyright|share|related)(?:$|[\s_-])",
    re.IGNORECASE,
)
_TITLE_PARTS = re.compile(r"\s*[_|]\s*|\s+[-–—]\s+|--+|——")
_DISPLAY_RULE = re.compile(r"\.([\w-]+)\s*\{[^{}]*display\s*:\s*(table(?:-row|-cell)?)\s*[;}]")
_TABLE_PARTS = {
    "table": "table",
    "grid": "table",
    "table-row": "tr",
    "row": "tr",
    "table-cell": "td",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
}


def read_html(text: str, parsed: ParsedFile) -> None:
    root = parse_html(text)
    title = one_line(root.findtext(".//title") or "")
    _restore_tables(root)
    prepare(root)
    found = passages(root)
    content = _content(root, found)
    for index, passage in enumerate(found):
        if index not in content:
            block = passage.block
            block.text = block.text or " ".join(cell for row in block.table or () for cell in row)
            block.kind, block.level, block.table = Kind.FURNITURE, None, None
    parsed.blocks = [passage.block for passage in found]
    parsed.title = max(_TITLE_PARTS.split(title), key=len)


def _restore_tables(root: HtmlElement) -> None:
    """Give table tags to the `div`s that a style or a role shows as a table."""
    displays = dict(_DISPLAY_RULE.findall("".join(style.text or "" for style in root.iter("style"))))
    for element in root.iter("div", "span", "ul", "li"):
        inline = re.search(r"display\s*:\s*([\w-]+)", element.get("style", ""))
        shown = [
            inline[1] if inline else "",
            element.get("role", ""),
            *map(displays.get, element.get("class", "").split()),
        ]
        if tag := next((_TABLE_PARTS[name] for name in shown if name in _TABLE_PARTS), None):
            element.tag = tag


def _content(root: HtmlElement, found: list[Passage]) -> set[int]:
    """trafilatura finds the article; the blocks are our own, since it would flatten their tables."""
    total = len(root.text_content())
    site = {
        inner
        for element in root.iter()
        if (element.tag in _SITE_TAGS or _SITE_NAMES.search(f"{element.get('class', '')} {element.get('id', '')}"))
        and element.find(".//h1") is None
        and len(element.text_content()) < 0.8 * total
        for inner in element.iter()
    }
    own = [
        index
        for index, passage in enumerate(found)
        if passage.element not in site and passage.link_share <= MAX_LINK_SHARE
    ]
    article = "".join((trafilatura.extract(copy.deepcopy(root), include_comments=False, fast=True) or "").split())
    chosen = [index for index in own if found[index].block.table or _is_in(found[index].block.text, article)]
    if not chosen:
        return set(own or range(len(found)))
    start = max((index for index in own if index <= chosen[0] and found[index].block.level == 1), default=chosen[0])
    return {index for index in own if start <= index <= chosen[-1]}


def _is_in(text: str, article: str) -> bool:
    return len(text) > 3 and "".join(text.split())[:60] in article
