"""Word's styles, with what each inherits."""

import re
from typing import NamedTuple

from georag_li.readers.word.names import VAL, Element, W, is_on, number, value

BODY_OUTLINE = 9  # the outline level of text that is no heading
_HEADING_NAME = re.compile(r"(?:heading|标题|標題) ?(\d)")


class Type(NamedTuple):
    """How a run is set."""

    size: float = 10.0
    bold: bool = False
    script: str = ""  # superscript or subscript
    hidden: bool = False
    struck: bool = False
    font: str = ""

    def changed(self, properties: Element | None) -> "Type":
        if properties is None:
            return self
        size, bold, script, hidden, struck, font = self
        for item in properties:
            tag = item.tag[len(W) :]
            if tag == "sz":
                size = number(item.get(VAL), 20) / 2
            elif tag == "b":
                bold = is_on(item)
            elif tag == "rFonts":
                font = item.get(f"{W}ascii", font)
            elif tag == "vertAlign":
                script = item.get(VAL, "").removeprefix("baseline")
            elif tag == "vanish":
                hidden = is_on(item)
            elif tag in ("strike", "dstrike"):
                struck = is_on(item)
        return Type(size, bold, script, hidden, struck, font)


class Style(NamedTuple):
    name: str = ""
    outline: int = BODY_OUTLINE
    list_id: str = ""
    list_level: int | None = None
    type: Type = Type()

    def changed(self, properties: Element | None) -> "Style":
        if properties is None:
            return self
        style = self
        if (outline := properties.find(f"{W}outlineLvl")) is not None:
            style = style._replace(outline=number(outline.get(VAL), BODY_OUTLINE))
        if (numbering := properties.find(f"{W}numPr")) is not None:
            level = value(numbering, "ilvl")
            style = style._replace(
                list_id=value(numbering, "numId", self.list_id), list_level=number(level) if level else self.list_level
            )
        return style


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(f"{W}style")
        self._elements = {style.get(f"{W}styleId", ""): style for style in styles}
        defaults = None if root is None else root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr")
        self._base = Style(type=Type().changed(defaults))
        is_default = [s for s in styles if s.get(f"{W}type") == "paragraph" and s.get(f"{W}default") in ("1", "true")]
        self._default_id = is_default[0].get(f"{W}styleId", "") if is_default else ""
        self._resolved: dict[str, Style] = {}

    def paragraph(self, style_id: str) -> Style:
        if style_id not in self._resolved:
            style = self._base
            for element in self.lineage(style_id or self._default_id):
                name = value(element, "name").lower()
                heading = _HEADING_NAME.fullmatch(name)
                style = style._replace(outline=int(heading[1]) - 1) if heading else style
                style = style.changed(element.find(f"{W}pPr"))._replace(
                    name=name, type=style.type.changed(element.find(f"{W}rPr"))
                )
            if style_id not in self._elements and (heading := _HEADING_NAME.fullmatch(style_id.lower())):
                style = style._replace(outline=int(heading[1]) - 1)  # a built-in style need not be defined
            self._resolved[style_id] = style
        return self._resolved[style_id]

    def run(self, base: Type, properties: Element) -> Type:
        if len(properties) and properties[0].tag == f"{W}rStyle":
            for element in self.lineage(properties[0].get(VAL, "")):
                base = base.changed(element.find(f"{W}rPr"))
        return base.changed(properties)

    def lineage(self, style_id: str) -> list[Element]:
        """The style's ancestors, eldest first, and itself."""
        chain: list[Element] = []
        while (element := self._elements.get(style_id)) is not None and element not in chain:
            chain.insert(0, element)
            style_id = value(element, "basedOn")
        return chain
