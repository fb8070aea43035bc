"""Which of a page's passages are its content."""

import copy
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, islice, pairwise

from lxml.html import HtmlElement

from georag_li.document import Kind
from georag_li.readers.web.dom import Passage

MAX_LINK_SHARE = 0.6
LINE_COST = 8  # characters of prose that each line of anything else outweighs
PATIENCE = 25  # lines of the site after the title, by which prose counts half
ELSEWHERE = 0.05  # weight of prose above the title, or under another article's
NOT_EXTRACTED = 0.5  # weight of prose that trafilatura leaves out
CARD_DEPTH = 6  # ancestors
MAX_CARD_PROSE = 400  # characters
MAX_BYLINE = 70
MAX_SITE_SHARE = 0.7  # of the prose; an element with more is the content, whatever its name
_SITE_TAGS = ("nav", "footer", "aside")
_SITE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|menu|footer|foot|sidebar|side|crumbs?|breadcrumbs?|copyright|share|related?|"
    r"recommend\w*|comments?|cmt|reflist|references?|toolbar|toc|login|qrcode|ads?|advert\w*|statement|disclaimer)(?:$|[\s_-])"
)
_PROSE = re.compile(r"[。，；！？]|[a-z][.,;] |[a-z)]\.$")
_BYLINE = re.compile(
    r"\d{4}\s?[-/年.]\s?\d{1,2}|\d:\d\d|来源|作者|发布|浏览|点击|字[号体]|分享|打印|收藏|关注|(?i:^by |share|print|posted|published)"
)
_SIGN_OFF = re.compile(
    r"[(（【\[]?(?:责任?编辑?|编辑|免责声明|特别声明|版权|扫一扫|上一[篇条]|下一[篇条]|关键[字词]：|返回|打印|关闭|分享)"
)


def find_content(root: HtmlElement, found: Sequence[Passage], title: str) -> set[int]:
    """The element with the most prose and the least else, near the title. trafilatura has a vote in it."""
    prose = list(map(_prose, found))
    top = _title_index(found, title)
    site, end = _site_passages(found, prose), _next_article(found, top)
    article = _extract(root)
    scores: dict[HtmlElement, float] = defaultdict(float)
    junk = 0
    for index, passage in enumerate(found):
        if prose[index] and index not in site:
            weight = PATIENCE / (PATIENCE + junk) if (top or 0) <= index < end else ELSEWHERE
            is_extracted = passage.block.table or _squeezed(passage.block.text)[:40] in article
            score = prose[index] * weight * (1 if is_extracted else NOT_EXTRACTED)
        elif passage.block.kind == Kind.HEADING and passage.link_share < MAX_LINK_SHARE:
            continue
        else:
            is_link = passage.link_share > MAX_LINK_SHARE or index in site
            score = -LINE_COST * (1 if is_link else 0.25)
            junk += top is not None and index > top and is_link
        for element in chain([passage.element], passage.element.iterancestors()):
            scores[element] += score
    own = [i for i, passage in enumerate(found) if i not in site and passage.link_share <= MAX_LINK_SHARE]
    best = max(scores, key=scores.__getitem__, default=None)  # of equals the innermost, which is listed first
    if best is None or scores[best] <= 0:
        return set(own or range(len(found)))
    if best.tag in ("p", "li", "table", "ul", "ol") and (parent := best.getparent()) is not None:
        best = parent
    inside = set(best.iter())
    chosen = _trimmed([i for i in own if found[i].element in inside], found, prose, top)
    return {*chosen, *(() if top is None else [top]), *_leading(chosen, own, found, prose, top)}


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _extract(root: HtmlElement) -> str:
    with warnings.catch_warnings(action="ignore"):  # it warns that it can't use a SOCKS proxy
        import trafilatura

    return _squeezed(
        trafilatura.extract(copy.deepcopy(root), include_comments=False, include_tables=True, fast=True) or ""
    )


def _prose(passage: Passage) -> float:
    """Characters of sentences, code or data."""
    block = passage.block
    if passage.link_share > MAX_LINK_SHARE and not (block.table and passage.link_share < 0.8):
        return 0
    if block.table:
        return sum(len(cell) for row in block.table for cell in set(row))
    is_prose = block.kind == Kind.CODE or (block.kind != Kind.HEADING and _PROSE.search(block.text))
    return len(block.text) * (1 - passage.link_share) if is_prose else 0


def _title_index(found: Sequence[Passage], title: str) -> int | None:
    title = _squeezed(title)
    ranked = [
        (passage.block.kind == Kind.HEADING, passage.block.level == 1, -index)
        for index, passage in enumerate(found)
        if len(text := _squeezed(passage.block.text)) * 3 > len(title) * 2 > 0
        and (text in title or (title in text and len(text) < 2 * len(title)))
    ]
    ranked = ranked or [
        (True, True, -i) for i, passage in enumerate(found) if passage.block.level == 1 and not passage.link_share
    ]
    return -max(ranked)[2] if ranked else None


def _next_article(found: Sequence[Passage], top: int | None) -> int:
    """Where a title like the page's own stands over another dated byline."""
    for index in range(top + 1, len(found)) if top is not None else ():
        own, other = found[top or 0].element, found[index].element
        is_alike = (other.tag, other.get("class")) == (
            own.tag,
            own.get("class"),
        ) and other.getparent() is not own.getparent()
        if is_alike and own.get("class") and any(map(_is_byline, found[index + 1 : index + 6])):
            return index
    return len(found)


def _site_passages(found: Sequence[Passage], prose: list[float]) -> set[int]:
    """Those in an element that is named for the site, or in one of a run of teasers that each link elsewhere."""
    members: dict[HtmlElement, list[int]] = defaultdict(list)
    cards: set[HtmlElement] = set()
    for index, passage in enumerate(found):
        for element in chain([passage.element], passage.element.iterancestors()):
            members[element].append(index)
        if passage.link_share > 0.9 and len(passage.block.text) > 8:
            cards.update(islice(passage.element.iterancestors(), CARD_DEPTH))
    amounts = {element: sum(prose[index] for index in own) for element, own in members.items()}
    cards = {card for card in cards if amounts[card] < MAX_CARD_PROSE and card.tag not in ("tr", "td")}
    runs = Counter((card.getparent(), card.tag, card.get("class")) for card in cards)
    total = sum(prose)
    site = {
        index + 1
        for index, (before, passage) in enumerate(pairwise(found))
        if before.block.level
        and before.link_share > 0.9
        and before.block.level > 1
        and _is_teaser(before, passage, members)
    }
    for element, own in members.items():
        names = re.sub("(?<=[a-z])(?=[A-Z])", "-", f"{element.get('class', '')} {element.get('id', '')}").lower()
        is_foot = (element.tag == "footer" or "footer" in names.split()) and amounts[element] < total
        if (amounts[element] <= MAX_SITE_SHARE * total or is_foot) and not any(
            found[index].block.level == 1 for index in own
        ):
            is_card = element in cards and runs[element.getparent(), element.tag, element.get("class")] > 2
            if is_card or element.tag in _SITE_TAGS or _SITE_NAMES.search(names):
                site.update(own)
    return site


def _is_teaser(heading: Passage, passage: Passage, members: dict[HtmlElement, list[int]]) -> bool:
    """One paragraph, boxed with a heading that links to another page."""
    parent = passage.element.getparent()
    return (
        any(not url.startswith("#") for _, url in heading.block.links)
        and parent is not None
        and 1 < len(members[parent]) <= 4
    )


def _trimmed(chosen: list[int], found: Sequence[Passage], prose: list[float], top: int | None) -> list[int]:
    """Without what stands above the title, the byline below it, and the sign-off."""
    if top in chosen and any(prose[index] for index in chosen if index > top):
        chosen = chosen[chosen.index(top) :]
    solid = [index for index in chosen if prose[index]] or chosen or [0]
    return [
        index
        for index in chosen
        if not (index < solid[0] and _is_byline(found[index]))
        and not (index >= solid[-1] and index != solid[0] and _SIGN_OFF.match(found[index].block.text))
    ]


def _is_byline(passage: Passage) -> bool:
    text = passage.block.text
    return passage.block.kind == Kind.PARAGRAPH and len(text) <= MAX_BYLINE and _BYLINE.search(text) is not None


def _leading(
    chosen: list[int], own: list[int], found: Sequence[Passage], prose: list[float], top: int | None
) -> list[int]:
    """A summary, a table of particulars or a heading between the title and the main element."""
    if top is None or not chosen or chosen[0] - top > PATIENCE:
        return []
    return [
        i
        for i in own
        if top < i < chosen[0]
        and (found[i].block.table or prose[i] > MAX_BYLINE or (i == chosen[0] - 1 and found[i].block.level))
    ]
