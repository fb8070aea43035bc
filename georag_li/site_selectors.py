"""The CSS and XPath selectors of site rules."""

from functools import cache

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from georag_li.errors import GeoragError


@cache
def selector(text: str) -> etree.XPath:
    try:
        found = etree.XPath(text) if text.startswith(("/", "(")) else CSSSelector(text, translator="html")
        if not isinstance(found(etree.Element("html")), list):
            raise SelectorError("it selects no elements")
    except (SelectorError, etree.XPathError) as error:
        raise GeoragError(f"{text!r} is not a CSS or XPath selector: {error}") from error
    return found
