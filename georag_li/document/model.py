"""Blocks, their places in the source, and a file's verdict."""

from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice

from georag_li.document.table import Table

Box = tuple[float, float, float, float]  # left, top, right, bottom, in points from the page's top left

DOUBTFUL_CONFIDENCE = 0.5
MAX_ROW_PROBLEMS = 20  # a table; the chunks still carry every row's doubt


class Status(StrEnum):
    """From best to worst. A file has the worst status among its problems."""

    OK = "ok"
    REVIEW = "review"
    OCR_REQUIRED = "ocr_required"
    PARTIAL = "partial"
    REJECTED = "rejected"


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST = "list"
    TABLE = "table"
    FORMULA = "formula"
    CODE = "code"
    FIGURE = "figure"
    CAPTION = "caption"
    FOOTNOTE = "footnote"
    COMMENT = "comment"
    REVISION = "revision"
    FURNITURE = "furniture"


ASIDE_KINDS = frozenset({Kind.COMMENT, Kind.REVISION, Kind.FURNITURE})


@dataclass(frozen=True, slots=True)
class Locator:
    """One place in a source file. Each format fills in what it knows; counts start at 1, offsets at 0."""

    page: int | None = None
    box: Box | None = None
    line: int | None = None  # of a text file, or a sheet's row
    paragraph: int | None = None
    sheet: str | None = None
    offset: int | None = None  # characters into the source's text


@dataclass(slots=True)
class Block:
    kind: Kind
    text: str = ""
    spans: list[Locator] = field(default_factory=list)
    level: int | None = None
    table: Table | None = None
    confidence: float = 1.0
    doubts: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    labels: list[tuple[str, Box]] = field(default_factory=list)  # the words on a figure
    # A drawing's: its title, scale and title block; its legend; its bounds, in degrees or in grid metres.
    is_drawing: bool = False
    details: dict[str, str] = field(default_factory=dict)
    legend: list[str] = field(default_factory=list)
    extent: Box | None = None  # west, south, east, north
    caption: str = ""  # of a table or figure; it is also a block of its own
    mends: dict[str, str] = field(default_factory=dict)  # what OCR read, and the number that it was mended to
    handwritten: bool = False
    withheld: bool = False  # from chunks: it is garbled, or a reviewer excluded it
    links: list[tuple[str, str]] = field(default_factory=list)  # their words and their URLs
    quoted: bool = False
    language: str = ""  # of code
    # A comment's or revision's origin, and the text it is attached to.
    author: str = ""
    date: str = ""
    anchor: str = ""
    # Type, as evidence for headings.
    size: float | None = None
    bold: bool = False
    italic: bool = False

    @property
    def in_body(self) -> bool:
        return self.kind not in ASIDE_KINDS

    @property
    def place(self) -> Locator:
        return self.spans[0] if self.spans else Locator()

    @property
    def pages(self) -> list[int]:
        return [span.page for span in self.spans if span.page is not None]

    def flag(self, doubt: str) -> None:
        """Send the block to review."""
        if doubt not in self.doubts:
            self.doubts.append(doubt)
        self.confidence = min(self.confidence, DOUBTFUL_CONFIDENCE)

    def absorb(self, other: "Block") -> None:
        """Take over the places and doubts of a block whose content is joined to this one."""
        self.spans += other.spans
        self.mends |= other.mends
        self.confidence = min(self.confidence, other.confidence)
        for doubt in other.doubts:
            self.flag(doubt)


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    status: Status = Status.REVIEW
    page: int | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class OcrRecord:
    """How one page, or one picture on it, was read."""

    page: int
    engine: str
    dpi: int
    rotation: float  # degrees clockwise that set it upright
    confidence: float
    seconds: float


@dataclass(slots=True)
class ParsedFile:
    source: str  # POSIX path, relative to the root
    root: str = ""
    file_type: str = "unknown"
    sha256: str = ""
    title: str = ""  # as the file states it; see `name`
    year: int | None = None
    url: str = ""  # of a web page, with the day it was published or else fetched
    date: str = ""
    datum: str = ""  # the coordinate system, where the file or the user states one
    blocks: list[Block] = field(default_factory=list)
    notices: list[Problem] = field(default_factory=list)  # problems that belong to no one block
    ocr: list[OcrRecord] = field(default_factory=list)
    page_count: int = 0  # of a PDF
    seconds: dict[str, float] = field(default_factory=dict, compare=False)  # that each stage took

    @property
    def stem(self) -> str:
        name = self.source.rpartition("/")[2]
        return name.rpartition(".")[0] or name

    @property
    def name(self) -> str:
        """What the document is called: its file's name, and its title where that says more."""
        if self.title in self.stem:
            return self.stem
        return self.title if self.stem in self.title else f"{self.title} ({self.stem})"

    @property
    def body(self) -> list[Block]:
        return [block for block in self.blocks if block.in_body]

    @property
    def problems(self) -> list[Problem]:
        problems = list(self.notices)
        for block in (block for block in self.blocks if block.kind != Kind.FURNITURE):
            problems += [Problem(doubt, page=block.place.page, line=block.place.line) for doubt in block.doubts]
            if (table := block.table) is not None:
                for row, doubt in islice(sorted(table.doubts.items()), MAX_ROW_PROBLEMS):
                    problems.append(Problem(doubt, page=table.page_of(row), line=table.line_of(row)))
                if (more := len(table.doubts) - MAX_ROW_PROBLEMS) > 0:
                    problems.append(Problem(f"{more} more rows of this table are in doubt", page=block.place.page))
        return problems

    @property
    def status(self) -> Status:
        return max((problem.status for problem in self.problems), key=list(Status).index, default=Status.OK)
