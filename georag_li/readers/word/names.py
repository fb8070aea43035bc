"""The XML names of Word files."""

from lxml import etree

Element = etree._Element
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
VAL = f"{W}val"


def value(parent: Element | None, name: str, default: str = "") -> str:
    """The `w:val` of a child."""
    child = None if parent is None else parent.find(W + name)
    return default if child is None else child.get(VAL, default)


def is_on(switch: Element) -> bool:
    return switch.get(VAL) not in ("0", "false", "off")


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.lstrip("-").isdecimal() else default
