"""A saved page: its content as the body, and the site around it as furniture."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import urljoin, urlsplit

from lxml.html import HtmlElement

from georag_li.document import Kind, ParsedFile, Problem
from georag_li.readers.web import origin
from georag_li.readers.web.content import MAX_BYLINE, find_content
from georag_li.readers.web.dom import Passage, one_line, parse_html, passages, prepare
from georag_li.readers.web.grids import make_table, restore_tables
from georag_li.settings import Site, settings

BYLINE_REACH = 8  # passages after the title
_TITLE_PARTS = re.compile(r"\s*[_|]\s*|\s+[-–—]\s+|--+|——|(?<=[\u4e00-\u9fff])-(?=[\u4e00-\u9fff]{2,8}$)")


def read_html(text: str, parsed: ParsedFile) -> None:
    root = parse_html(text)
    parsed.title = max(_TITLE_PARTS.split(one_line(root.findtext(".//title") or "")), key=len)
    parsed.url = parsed.url or origin.url_of(text, root)
    dates, base = origin.stated_dates(root), _absolute(parsed.url, "".join(root.xpath("(//base/@href)[1]")))
    site = next((site for site in settings().sites if _matches(site, parsed)), Site(""))
    wanted, unwanted = _within(root, site.content), _within(root, site.drop)
    for table in _select(root, site.tables):
        make_table(table)
        wanted |= {table} if wanted else set()
    restore_tables(root)
    dropped = [element for element in _select(root, site.drop) if element is not root]
    for element in dropped:  # a part of a line goes for good; a whole block stays as furniture
        if element.tag in ("span", "a", "sup", "em", "i", "font", "tr", "td"):
            element.drop_tree()
    prepare(root)
    found = passages(root)
    if site.content and not wanted:
        parsed.notices.append(Problem(f"the site rule's content selector {site.content} matches nothing"))
    content = (
        {i for i, p in enumerate(found) if p.element in wanted} if wanted else find_content(root, found, parsed.title)
    )
    content |= {index for index, passage in enumerate(found) if passage.element.get("role") == "table" and site.tables}
    content = {index for index in content if found[index].element not in unwanted}
    parsed.date = origin.first_date(dates + _bylines(found, content)) or origin.fetched_on(text)
    parsed.year = int(parsed.date[:4]) if parsed.date else None
    for index, passage in enumerate(found):
        block = passage.block
        links = ((words, _absolute(base, target)) for words, target in block.links)
        block.links = [
            link for link in links if index in content and not re.match("#|javascript:|$", link[1], re.IGNORECASE)
        ]
        if index not in content:
            block.text = block.text or " ".join(cell for row in block.table or () for cell in row)
            block.kind, block.level, block.table = Kind.FURNITURE, None, None
    parsed.blocks = [passage.block for passage in found]


def _absolute(base: str, target: str) -> str:
    with suppress(ValueError):
        return urljoin(base, target.strip())
    return ""


def _matches(site: Site, parsed: ParsedFile) -> bool:
    with suppress(ValueError):
        if f".{urlsplit(parsed.url).hostname}".endswith(f".{site.match.lower()}"):
            return True
    return any(
        fnmatchcase(name, site.match) for name in (parsed.url, parsed.url.partition("://")[2], parsed.source) if name
    )


def _select(root: HtmlElement, text: str) -> list[HtmlElement]:
    if not text:
        return []
    from georag_li.site_selectors import selector

    found = selector(text)(root)
    return [element for element in found if isinstance(element, HtmlElement)] if isinstance(found, list) else []


def _within(root: HtmlElement, text: str) -> set[HtmlElement]:
    selected = _select(root, text)
    for element in selected:
        if element.tag in ("span", "font") and len(element.text_content()) > MAX_BYLINE:
            element.tag = "div"  # so that its text is a passage of its own
    return {inner for element in selected for inner in element.iter()}


def _bylines(found: Sequence[Passage], content: set[int]) -> list[str]:
    """Short lines near the start of the content, and at its end, where a notice is signed."""
    if not content:
        return []
    near = [*found[min(content) : min(content) + BYLINE_REACH], *found[max(content) - 1 : max(content) + 1]]
    return [
        passage.block.text
        for passage in near
        if len(passage.block.text) <= MAX_BYLINE and "。" not in passage.block.text
    ]
