"""Which lines are headings, and at what level, from the document's own numbering and type."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from itertools import takewhile
from typing import NamedTuple

from georag_li.cleaning.numbering import MAX_SKIP, Label, follows, read_label
from georag_li.document import Block, Kind
from georag_li.document.scripts import han_share

MAX_CHINESE_HEADING, MAX_ENGLISH_HEADING = 42, 110  # characters
LARGER_TYPE = 1.12  # times the body's size
MUCH_LARGER, MANY = 1.45, 12
NEIGHBOURS = 6  # labels of its family, either side, that may bear a number out
STANDARD_TITLES = re.compile(
    r"(?:内容)?[摘提]要|前言|[绪引导序]言|绪论|序|结[论语]|结束语|参考文献|主要参考文献|致谢|后记|附录|"
    r"abstract|(?:executive)?summary|introduction|preface|conclusions?|references|bibliography|acknowledge?ments?",
    re.IGNORECASE,
)
_SENTENCE_LIKE = re.compile(r"[。；;！=]|[，,、]$|[：:]\s?\S*\d|，.*，|[a-z)]{3}\.(?:$| [A-Z])|\n")
_BANNER = re.compile("中华人民共和国.{0,12}标准|.*(?:发布|实施)")
MAX_COVER_BLOCK = 300
_SELF_EVIDENT = ("part", "chapter", "section", "appendix")  # no sentence begins so and stays short
_LIST_FAMILIES = ("arabic", "bracket", "han_bracket", "roman", "article")
# A family never nests under one of higher rank. Others nest in the order in which they appear.
_RANKS = {"part": 0, "chapter": 1, "appendix": 1, "standard": 1, "section": 2}
_UNRANKED = 3


class _Open(NamedTuple):
    style: Hashable
    level: int
    rank: int
    depth: int  # of a decimal number, else 0
    size: float


def looks_like_title(text: str) -> bool:
    limit = MAX_CHINESE_HEADING if han_share(text) > 0.3 else MAX_ENGLISH_HEADING
    return (
        len(text) <= limit
        and not _SENTENCE_LIKE.search(text)
        and re.search(r"[^\W\d_]{2}|[^\W\d_] [^\W\d_]", text) is not None
    )


def may_be_heading(text: str) -> bool:
    """A looser test, for a line that something else says is a heading."""
    limit = 2 * (MAX_CHINESE_HEADING if han_share(text) > 0.3 else MAX_ENGLISH_HEADING)
    return (
        len(text) <= limit
        and not re.search(r"[。；;]|[，,]$|^[a-z]{3,} |[a-z]{3}\. [A-Z].*\.$", text)
        and re.search(r"[^\W\d_]", text) is not None
    )


def find_headings(blocks: list[Block]) -> None:
    body = [block for block in blocks if block.in_body]
    texts = [block for block in body if block.kind in (Kind.PARAGRAPH, Kind.HEADING)]
    labels = {id(block): label for block in texts if (label := read_label(block.text))}
    in_sequence = _in_sequence(labels)
    size, bold = _body_type(texts)
    for index, block in enumerate(body):
        if block.kind != Kind.PARAGRAPH or block.quoted:
            continue
        label = labels.get(id(block))
        after = body[index + 1] if index + 1 < len(body) else None
        # OCR only estimates sizes. Where headings are numbered, it takes more for a line without a number.
        ratio = MUCH_LARGER if block.confidence < 1 and label is None and len(in_sequence) >= MANY else LARGER_TYPE
        larger = bool(block.size and size and block.size >= size * ratio)
        beneath = min(size, after.size or size) if after else size
        stands_out = larger or (block.bold and not bold and (block.size or size) >= beneath * 0.95)
        stands_out = stands_out or (
            block.italic and after is not None and not after.italic and _is_in_title_case(block.text)
        )
        if not (may_be_heading if larger and (label or block.bold) else looks_like_title)(block.text):
            continue
        if label is None:
            is_heading = _is_standard(block) or (stands_out and _heads_something(block, after, larger))
        elif not re.search(r"[^\W\d_]", block.text[label.end :]):
            is_heading = label.family in _SELF_EVIDENT
        elif label.family in _SELF_EVIDENT or (stands_out and _heads_something(block, after, True)):
            is_heading = True
        else:
            beside = [labels.get(id(other)) for other in body[max(0, index - 1) : index + 2] if other is not block]
            is_heading = id(block) in in_sequence and after is not None and not _is_list_item(block, label, beside)
        if is_heading:
            block.kind = Kind.HEADING
    _keep_title_of_cover(body)
    _set_levels([block for block in body if block.kind == Kind.HEADING], labels)


def _keep_title_of_cover(body: list[Block]) -> None:
    """On a cover every line is in large type, and none heads a section."""
    cover = list(takewhile(lambda block: block.place.page == 1 and block.place.box, body))
    if len(cover) < len(body) and all(
        block.table is None and len(block.text) < MAX_COVER_BLOCK and "。" not in block.text for block in cover
    ):
        title = likely_title([block for block in cover if block.kind == Kind.HEADING])
        for block in cover:
            if block.kind == Kind.HEADING and block is not title and not read_label(block.text):
                block.kind, block.level = Kind.PARAGRAPH, None


def likely_title(blocks: list[Block]) -> Block | None:
    """The largest, leaving out codes, logos and the line that every standard's cover has."""
    worded = [
        b
        for b in blocks
        if len(re.findall(r"[\u4e00-\u9fff]|[A-Za-z]{3,}", b.text)) > 1
        and not _BANNER.fullmatch("".join(b.text.split()))
    ]
    return max(worded, key=lambda block: block.size or 0, default=None)


def _is_in_title_case(text: str) -> bool:
    words = re.findall(r"[A-Za-z]{4,}", text)
    return bool(words) and all(word[0].isupper() for word in words) and not re.search(r"\d{3}", text)


def _is_standard(block: Block) -> bool:
    return STANDARD_TITLES.fullmatch("".join(block.text.split()).rstrip(":：")) is not None


def _heads_something(block: Block, after: Block | None, larger: bool) -> bool:
    if (
        after is None
        or ("，" in block.text and not (larger and read_label(block.text)))
        or block.text.count(", ") > 2  # authors
        or block.text[0].islower()
        or re.match(r"[•·▪●-]|o |注[:：\d]|Notes?\b|Source", block.text)
    ):
        return False
    # A run of bold lines is an address or a list, and a bold line ending in a colon is a lead-in.
    return larger or not (
        block.text.endswith((":", "："))
        or (after.bold and after.size == block.size and not read_label(after.text) and "。" not in after.text)
    )


def _is_list_item(block: Block, label: Label, beside: list[Label | None]) -> bool:
    """Items follow one another with nothing beneath them."""
    siblings = any(other and other.style == label.style for other in beside)
    if label.family in _LIST_FAMILIES or label.style == ("decimal", 1):
        return siblings or label.family == "article" or block.text.endswith((":", "：")) or "，" in block.text
    return len(block.text) > MAX_CHINESE_HEADING // 2 and ("，" in block.text or block.text.endswith(("：", ":")))


def _in_sequence(labels: dict[int, Label]) -> set[int]:
    families: dict[str, list[tuple[int, Label]]] = defaultdict(list)
    for key, label in labels.items():
        families[label.family].append((key, label))
        if label.family == "arabic":  # `1. Geology` goes on with `1.1`
            families["decimal"].append((key, label))
    found = set()
    for members in families.values():
        for index, (key, label) in enumerate(members):
            for other_key, other in members[index + 1 : index + 1 + NEIGHBOURS]:
                if follows(label.numbers, other.numbers, MAX_SKIP if len(other.numbers) > 2 else 0):
                    found |= {key, other_key}
            if label.family == "han" and len(members) == 1:
                found.add(key)
    return found


def _body_type(blocks: list[Block]) -> tuple[float, bool]:
    """The size and weight that most of the text is set in."""
    amounts: Counter[tuple[float, bool]] = Counter()
    for block in blocks:
        amounts[round(block.size or 0, 1), block.bold] += len(block.text)
    return amounts.most_common(1)[0][0] if amounts else (0, False)


def _set_levels(headings: list[Block], labels: dict[int, Label]) -> None:
    # Converters often mark every heading alike; their numbers then know better.
    stated = {block.level for block in headings if block.level}
    styles = {labels[id(block)].style for block in headings if block.level and id(block) in labels}
    trust_stated = len(stated) > 1 or len(styles) < 2
    stack: list[_Open] = []
    for block in headings:
        new = _describe(block, labels.get(id(block)))
        if block.level and trust_stated:
            stack = [entry for entry in stack if entry.level < block.level]
        else:
            same = next((index for index, entry in enumerate(stack) if entry.style == new.style), None)
            if same is not None:
                block.level, stack = stack[same].level, stack[:same]
            else:
                outranked = next((index for index, entry in enumerate(stack) if _outranks(new, entry)), len(stack))
                stack = stack[:outranked]
                block.level = max(stack[-1].level + 1 if stack else 1, new.depth)
        stack.append(new._replace(level=block.level))


def _describe(block: Block, label: Label | None) -> _Open:
    size = round(block.size or 0)
    if label:
        depth = len(label.numbers) if label.family == "decimal" else 0
        return _Open(label.style, 0, _RANKS.get(label.family, _UNRANKED), depth, size)
    if _is_standard(block) and (not size or (block.place.box and han_share(block.text))):
        return _Open("standard", 0, _RANKS["standard"], 0, size)
    return _Open((size, block.bold, block.italic, block.text.isupper()), 0, _UNRANKED, 0, size)


def _outranks(new: _Open, entry: _Open) -> bool:
    """Whether a heading of a style not now open closes an open one."""
    if new.depth and entry.depth:
        return new.depth < entry.depth
    if entry.style == "standard" or new.style == "standard":
        return True
    if new.size and entry.size and new.size != entry.size:
        return new.size > entry.size
    return new.rank < entry.rank or (new.rank == entry.rank < _UNRANKED)
