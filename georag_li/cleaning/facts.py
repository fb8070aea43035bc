"""What a document says of itself: its title, year and coordinate system."""

import re

from georag_li.cleaning.headings import STANDARD_TITLES, likely_title, looks_like_title
from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind, ParsedFile
from georag_li.geology.projections import stated_grid

OPENING_BLOCKS = 30  # where a cover would be
MAX_DATE_LINE = 60  # characters; a year in a longer block is history, not the document's date
_DATE = re.compile(
    r"(?<![\d.])((?:19|20)\d\d)(?:\s?年|[-/.](?:0?[1-9]|1[0-2])[-/.]\d)|([一二][〇○OΟ0零九][〇○OΟ0零一二三四五六七八九]{2})年"
    r"|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[ -](?:\d\d?, )?((?:19|20)\d\d)\b|\b\d\d?/\d\d?/((?:19|20)\d\d)\b"
)
_HAN_DIGITS = str.maketrans("〇○OΟ零一二三四五六七八九", "00000123456789")
_MENTIONS_GRID = re.compile(
    r"坐标系|子午线|分?带号|(?i:datum|zone|projection|epsg|[GM][DG]A\s?\d|CGCS|WGS|UTM)|西安\s?\d|北京\s?\d"
)


def find_facts(parsed: ParsedFile) -> None:
    opening = [block for block in parsed.blocks if block.table is None][:OPENING_BLOCKS]
    parsed.title = parsed.title or _title(
        [block for block in parsed.body[:OPENING_BLOCKS] if block.place.page in (None, 1)]
    )
    dated = [Block(Kind.PARAGRAPH, value) for block in parsed.body[:1] for value in block.details.values()]
    parsed.year = parsed.year or _year(dated + opening)
    statements = [block.text or " ".join(block.table.column_names if block.table else ()) for block in parsed.body]
    grid = stated_grid("\n".join(filter(_MENTIONS_GRID.search, statements)))
    parsed.datum = str(grid) if grid else parsed.datum


def _title(blocks: list[Block]) -> str:
    """The largest type of the first page, or else an opening line that names no section."""
    if blocks and (title := blocks[0].details.get("title")):
        return title
    candidates = [
        block
        for block in blocks
        if block.kind in (Kind.HEADING, Kind.PARAGRAPH, Kind.CAPTION)
        and looks_like_title(block.text)
        and not read_label(block.text)
        and not STANDARD_TITLES.fullmatch("".join(block.text.split()))
        and not re.search("[:：]", block.text[:12])
        and block.place.sheet != block.text
    ]
    if not candidates:
        return ""
    largest = likely_title(candidates)
    if largest and largest.size and largest.kind == Kind.HEADING:
        return largest.text
    first = next((block for block in candidates if block.kind == Kind.HEADING), candidates[0])
    opens = any(first is block for block in blocks[: 3 if first.kind == Kind.HEADING else 1])
    return first.text.lstrip("# ") if opens else ""


def _year(blocks: list[Block]) -> int | None:
    for block in blocks:
        if len(block.text) <= MAX_DATE_LINE and "。" not in block.text and (match := _DATE.search(block.text)):
            return int(match[match.lastindex or 1].translate(_HAN_DIGITS))
    return None
