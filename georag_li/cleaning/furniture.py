"""Contents pages, which repeat the headings and would be found in their place."""

import re

from georag_li.document import Block, Kind

_CONTENTS_TITLE = re.compile(r"目\s*[录次錄]|(?i:(?:table of )?contents|list of (?:tables|figures))")
LEADER = re.compile(r"(?:[.·…．‧⋯_]\s?){4,}\s*[（(]?\s?(?:\d{1,4}|[ivxIVXⅠ-Ⅻ]{1,5})\s?[）)]?(?:\s|$)|…{2,}\s*\d")
_ENTRY_END = re.compile(r"\D\s+\d{1,4}$")
MIN_ENTRIES = 3
MAX_GAP = 2  # blocks between two entries that are entries too, though their leaders were lost
MAX_ENTRY = 120  # characters


def mark_contents(blocks: list[Block]) -> None:
    body = [block for block in blocks if block.in_body]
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


def _entries(block: Block, under_title: bool) -> int:
    if block.kind not in (Kind.PARAGRAPH, Kind.HEADING, Kind.LIST) or "。" in block.text:
        return 0
    count = len(LEADER.findall(block.text))
    if count and len(block.text) <= count * 2 * MAX_ENTRY:
        return count
    return int(under_title and len(block.text) <= MAX_ENTRY and _ENTRY_END.search(block.text) is not None)
