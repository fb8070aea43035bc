"""Front matter that would be found in place of the content: contents pages and a cover's boilerplate."""

import re
from itertools import groupby, takewhile

from georag_li.cleaning.numbering import read_label
from georag_li.document import Block, Kind

_CONTENTS_TITLE = re.compile(
    r"(?:正文|[插附]?图|附?表|图表)?目\s*[录次錄]|(?i:(?:table of )?contents|list of (?:tables|figures))"
)
LEADER = re.compile(r"(?:[.·…．‧⋯_]\s?){4,}\s*[（(]?\s?(?:\d{1,4}|[ivxIVXⅠ-Ⅻ]{1,5})\s?[）)]?(?:\s|$)|…{2,}\s*\d")
_ENTRY_END = re.compile(r"\D\s+\d{1,4}$")
_COVER_LINE = re.compile(
    r"(?:.{0,6}(?:单位|负责人?|编[写制]人?(?:员)?|审[核查定]人?|工程师|[队院局]长|法人代表|日期|时间)|(?i:(?:prepared|submitted|checked|approved)(?:by|for)|authors?|date))[:：]"
    r"|[\d〇○OΟ零一二三四五六七八九]{4}年[\d一二三四五六七八九十]{1,2}月(?:.{1,3}日)?$|.{4,}(?:[大总]队|[查究计探]院|有限(?:责任)?公司)$"
)
MAX_COVER_LINE = 80  # characters
MIN_COVER_LINES = 3
MIN_ENTRIES = 3
MAX_GAP = 2  # blocks between two entries that are entries too, though their leaders were lost
MAX_ENTRY = 120  # characters


def mark_contents(blocks: list[Block]) -> None:
    body = [block for block in blocks if block.in_body]
    _mark_contents_pages(body)
    run: list[int] = []
    entries = 0
    for index, block in enumerate([*body, None]):
        found = _entries(block, bool(run) and bool(_CONTENTS_TITLE.fullmatch(body[run[0]].text))) if block else 0
        if block and (found or (not run and _CONTENTS_TITLE.fullmatch(block.text))):
            run.append(index)
            entries += found
        elif run and (not block or index - run[-1] > MAX_GAP or len(block.text) > MAX_ENTRY or block.table):
            if entries >= MIN_ENTRIES:
                for entry in body[run[0] : run[-1] + 1]:
                    entry.kind, entry.level = Kind.FURNITURE, None
            run, entries = [], 0


def _mark_contents_pages(body: list[Block]) -> None:
    """OCR loses the leaders. A page of short numbered lines under the title is still the contents."""
    for _, members in groupby(body, key=lambda block: block.place.page):
        title, *rest = page = list(members)
        if (
            title.place.box
            and _CONTENTS_TITLE.fullmatch(title.text)
            and not any("。" in block.text or len(block.text) > 4 * MAX_ENTRY for block in rest)
        ):
            for block in (
                page if sum(bool(block.table or read_label(block.text)) for block in rest) * 3 > len(rest) else ()
            ):
                block.text = block.text or " ".join(cell for row in block.table or () for cell in row)
                block.kind, block.level, block.table = Kind.FURNITURE, None, None


def _entries(block: Block, under_title: bool) -> int:
    if block.kind not in (Kind.PARAGRAPH, Kind.HEADING, Kind.LIST) or "。" in block.text:
        return 0
    count = len(LEADER.findall(block.text))
    if count and len(block.text) <= count * 2 * MAX_ENTRY:
        return count
    return int(under_title and len(block.text) <= MAX_ENTRY and _ENTRY_END.search(block.text) is not None)


def mark_cover(blocks: list[Block]) -> None:
    """The lines of a cover that say who wrote, checked and submitted the report. Its title stays."""
    body = [block for block in blocks if block.in_body and block.kind != Kind.FIGURE]
    cover = list(
        takewhile(
            lambda b: (
                b.table is None and len(b.text) <= MAX_COVER_LINE and "。" not in b.text and not read_label(b.text)
            ),
            body,
        )
    )
    boilerplate = [block for block in cover if _COVER_LINE.match("".join(block.text.split()))]
    if len(boilerplate) >= MIN_COVER_LINES and len(cover) < len(body):
        for block in boilerplate:
            block.kind, block.level = Kind.FURNITURE, None
