"""Headings inside text that has lost its line breaks: `…组成。2.2构造区内基底…`."""

import re
from dataclasses import replace

from georag_li.cleaning.numbering import FAMILIES, MAX_SKIP, Label, follows, read_label
from georag_li.document import Block, Kind
from georag_li.document.scripts import HAN, han_share
from georag_li.geology.terms import lexicon

MIN_GLUED_PARAGRAPH = 400  # characters; shorter ones are as their author wrote them
MIN_GLUED_HEADINGS = 3
MAX_TITLE = 26
CHAIN_REACH = 40  # candidates that may lie between one heading and the next
MIN_CUT_SCORE = 0.8
_FAMILIES = ("chapter", "section", "han", "han_bracket", "decimal")
_START = re.compile(rf"(?<![\d.一二三四五六七八九十])(?={'|'.join(FAMILIES[family] for family in _FAMILIES)})")
_BOUNDARY = "。！？；：)）"
_CITED_BEFORE = re.compile(r"[见如在按据图表于照片版第为约达-]$")
_CITED_AFTER = re.compile(r"[由所中的为是至和及与、，。）)节条款]|主要[介论叙阐]|介绍|[一二三四五六七八九十]")
# Words that close a title, and words that close one but as often stand within it or open its first sentence.
_CLOSING = (
    "特征|概况|概述|简介|情况|条件|方法|工作量|任务|意义|范围|位置|交通|评价|评述|规律|类型|结论|建议|问题|成果|认识|估算|模式|模型|机制|"
    "成因|演化|背景|标志|因素|关系|解释|现状|程度|状况|形态|规模|产状|组成|成分|来源|依据|原则|目标|方向|性能|指标|参数|结果|划分|前言|绪论"
)
_NOUN = "分析|研究|工作|质量|预测|环境|作用|测量|结构|构造|地质|地层|时代|试验|分类|确定|选择|阶段|矿[床区体脉段石]|靶区|异常|岩体|[群组系统界带]"
_ENDS_TITLE = re.compile(f"(?:(?P<closing>{_CLOSING})|{_NOUN}|[（(][^\\d一][^（(]*[）)])$")
_CLOSED_BEFORE = re.compile(f"(?:{_CLOSING})(?!{_CLOSING}|[及与和的、—（(-]|(?:分析|研究)$|$)")
_OPENS_BODY = re.compile(
    r"本[区次项文矿]|该|区内|区域[内上]|[矿测全]区|(?:研究|勘查|工作)区|位于|分布[于在]|出露|主要|根据|据|通过|按|经|从|在|由|为|自|随着|"
    r"[（(][1一][）)]|1[、.）)]|①|(?:19|20)\d\d年"
)
_GOES_ON = re.compile(f"[及与和的、—区-](?![内域])|[（(][^1一]|.{{0,2}}?(?:{_CLOSING})(?!是|为|主要)")
_CLAUSE = re.compile(r"[^。，,；;：:]*")


def split_glued_headings(blocks: list[Block]) -> list[Block]:
    result = []
    for block in blocks:
        glued = block.kind == Kind.PARAGRAPH and len(block.text) > MIN_GLUED_PARAGRAPH and han_share(block.text) > 0.3
        labels = _heading_labels(block.text) if glued else []
        result += _split(block, labels) if len(labels) >= MIN_GLUED_HEADINGS else [block]
    return result


def _heading_labels(text: str) -> list[tuple[int, Label]]:
    candidates: list[tuple[int, Label]] = []
    for match in _START.finditer(text):
        start = match.start()
        if not (label := read_label(text, start)) or _CITED_BEFORE.match(text[max(0, start - 1) : start]):
            continue
        if not re.match(f"\\s?[{HAN}A-ZⅠ-Ⅻ“]", text[label.end : label.end + 2]):
            continue
        if label.family in ("chapter", "section") and _CITED_AFTER.match(text, label.end) and text[label.end] != "中":
            continue
        # A heading follows a sentence or the heading above it. Three levels of digits can be nothing else.
        under_another = candidates and start - candidates[-1][1].end <= MAX_TITLE
        is_clause = _CLAUSE.fullmatch(text, candidates[-1][1].end, start) if under_another else None
        if (
            start == 0
            or text[start - 1] in _BOUNDARY
            or is_clause
            or len(label.numbers) > 2
            or label.family in ("chapter", "section")
        ):
            candidates.append((start, label))
    chosen = _longest_sequence([c for c in candidates if c[1].family == "decimal"])
    for family in _FAMILIES[:-1]:
        chosen += _counted([c for c in candidates if c[1].family == family], text)
    return sorted(chosen)


def _longest_sequence(candidates: list[tuple[int, Label]]) -> list[tuple[int, Label]]:
    """The longest run of numbers that follow one another, and any stray with a neighbour as deep as itself."""
    lengths, links = [1] * len(candidates), [-1] * len(candidates)
    paired = set()
    for index, (_, label) in enumerate(candidates):
        for earlier in range(max(0, index - CHAIN_REACH), index):
            other = candidates[earlier][1]
            if follows(other.numbers, label.numbers, MAX_SKIP) and lengths[earlier] + 1 >= lengths[index]:
                lengths[index], links[index] = lengths[earlier] + 1, earlier
            if (
                index - earlier <= 2
                and len(label.numbers) > 2
                and len(other.numbers) > 1
                and follows(other.numbers, label.numbers)
            ):
                paired |= {earlier, index}
    chain = set()
    index = max(range(len(candidates)), key=lengths.__getitem__, default=-1)
    while index >= 0:
        chain.add(index)
        index = links[index]
    if not any(len(candidates[index][1].numbers) > 1 for index in chain):
        chain = set()  # 1, 2, 3 alone is a list or a map's legend
    return [candidates[index] for index in sorted(chain | paired)]


def _counted(candidates: list[tuple[int, Label]], text: str) -> list[tuple[int, Label]]:
    """Those that go on from the one before or lead to the one after, and head more than a list's item."""
    kept = []
    for index, (start, label) in enumerate(candidates):
        before = candidates[index - 1][1].numbers if index else ()
        after = candidates[index + 1][1].numbers if index + 1 < len(candidates) else ()
        in_order = (before and follows(before, label.numbers)) or follows(label.numbers, after)
        if in_order and text[start - 1 : start] not in ("；", ";"):
            kept.append((start, label))
    return kept


def _split(block: Block, labels: list[tuple[int, Label]]) -> list[Block]:
    text = block.text
    cuts = [(0, Kind.PARAGRAPH)]
    for (start, label), (following, _) in zip(labels, [*labels[1:], (len(text), None)], strict=True):
        rest = text[label.end : min(following, label.end + 2 * MAX_TITLE)]
        whole = following - label.end <= MAX_TITLE and _CLAUSE.fullmatch(rest)
        if length := len(rest) if whole else _title_length(rest):
            cuts += [(start, Kind.HEADING), (label.end + length, Kind.PARAGRAPH)]
        else:
            cuts.append((start, Kind.PARAGRAPH))  # a numbered clause with no title
    parts = []
    for (start, kind), (end, _) in zip(cuts, [*cuts[1:], (len(text), None)], strict=True):
        if piece := text[start:end].strip():
            spans = [
                replace(span, offset=None if span.offset is None else span.offset + start) for span in block.spans[:1]
            ]
            parts.append(
                replace(block, kind=kind, text=piece, spans=spans + block.spans[1:], doubts=list(block.doubts))
            )
    return parts


def _title_length(rest: str) -> int:
    """Where the title most likely ends and its first sentence begins; 0 when nothing shows it."""
    clause = (match[0] if (match := _CLAUSE.match(rest)) else "")[:MAX_TITLE]
    terms = lexicon().find(rest)
    inside_terms = {place for term in terms for place in range(term.start + 1, term.end)}
    term_ends = {term.end for term in terms}
    best, best_score = 0, MIN_CUT_SCORE
    for cut in range(2, len(clause) + 1):
        title, body = clause[:cut], rest[cut:]
        if cut in inside_terms or (title[-1].isascii() and body[:1].isascii() and title[-1] != ")" and body[:1] != "("):
            continue
        if re.search("位于|分布[于在]|主要[为有分由]|[是为]", title) or title.count("（") > title.count("）"):
            continue
        ending = _ENDS_TITLE.search(title)
        score = (3.0 if ending["closing"] else 2.0) if ending else 1.5 if cut in term_ends else 0.0
        score += 1.0 * bool(_OPENS_BODY.match(body)) + 1.5 * (body[:3] in title and len(body) > 2)
        score -= 2.0 * bool(_GOES_ON.match(body)) + 1.5 * bool(_CLOSED_BEFORE.search(title)) + 0.08 * cut
        if score > best_score:
            best, best_score = cut, score
    return best + 1 if best and rest[best : best + 1] in ("：", ":") else best
