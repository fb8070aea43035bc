"""The things that stand on a page, and are put in reading order."""

from dataclasses import dataclass

from georag_li.readers.layout.cells import Grid
from georag_li.readers.layout.geometry import Piece, bounds

# The layout model's names for the parts of a page.
PICTURE, TABLE, FORMULA, CAPTION, FOOTNOTE = "picture", "table", "formula", "caption", "footnote"
HEADINGS, MARGINS = ("title", "section-header"), ("page-header", "page-footer")


@dataclass(eq=False)
class Group:
    """Pieces that belong together: a paragraph, a formula, or a figure's labels."""

    kind: str
    pieces: list[Piece]
    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def of(cls, kind: str, pieces: list[Piece]) -> "Group":
        return cls(kind, pieces, *bounds(pieces))


Item = Piece | Grid | Group
