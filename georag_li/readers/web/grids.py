"""Tables that are made of `div`s and lists."""

import re
from collections.abc import Iterable

from lxml import etree
from lxml.html import HtmlElement

from georag_li.geology.cells import is_value

MIN_ROWS = 3
MAX_CELL = 80  # characters
_DISPLAY_RULE = re.compile(r"\.([\w-]+)\s*\{[^{}]{0,400}?display\s*:\s*(table(?:-row|-cell)?)\s*[;}]")
_TAGS = {
    "table": "table", "grid": "table", "table-row": "tr", "row": "tr", "table-cell": "td", "cell": "td", "gridcell": "td",
    "columnheader": "th", "rowheader": "th", "table-row-group": "tbody", "rowgroup": "tbody",
}  # fmt: skip
_PLAIN = ("div", "span", "ul", "ol", "li", "dl")


def restore_tables(root: HtmlElement) -> None:
    """Give table tags to what a style or a role shows as a table, and to even rows of short cells with numbers."""
    displays = dict(_DISPLAY_RULE.findall("".join(style.text or "" for style in root.iter("style"))))
    for element in list(root.iter(*_PLAIN)):
        inline = re.search(r"display\s*:\s*([\w-]+)", element.get("style", ""))
        shown = [
            inline[1] if inline else "",
            element.get("role", ""),
            *map(displays.get, element.get("class", "").split()),
        ]
        if tag := next((_TAGS[name] for name in shown if name in _TAGS), None):
            element.tag = tag
        elif element.tag in _PLAIN and len(element) >= MIN_ROWS and _is_grid(element):
            make_table(element)


def make_table(element: HtmlElement) -> None:
    """Its children are rows, and theirs cells."""
    if element.tag != "table":
        element.tag = "table"
        for row in _children(element):
            row.tag = "tr"
            for cell in _children(row):
                cell.tag = "td"
    element.set("role", "table")


def _children(element: HtmlElement) -> Iterable[HtmlElement]:
    return list(element.iterchildren(etree.Element))


def _is_grid(element: HtmlElement) -> bool:
    width = len(element[0])
    if width < 2 or any(len(row) != width or row.tag not in _PLAIN or (row.text or "").strip() for row in element):
        return False
    if any(len(cell) > 1 or (cell.tail or "").strip() for row in element for cell in row):
        return False
    rows = [[cell.text_content().strip() for cell in row] for row in element]
    if any(len(cell) > MAX_CELL for row in rows for cell in row) or any(map(is_value, rows[0])) or not all(rows[0][1:]):
        return False
    return any(all(map(is_value, column)) for column in zip(*rows[1:], strict=True))
