"""Markdown to blocks."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from georag_li.cleaning.lines import join_lines
from georag_li.document import Block, Kind, Locator, Table
from georag_li.document.scripts import lowered, raised
from georag_li.readers.text.latex import close_up_digits, inline_math

_SIGNS = re.compile(
    r"^#{1,6} \S.*\n[ \t]*\n|^```[a-z]{2}(?s:.*?)^```|!\[[^\]\n]*\]\([^)\n]+\)|^\|.*\|[ \t]*\n\|[-:| ]+$", re.MULTILINE
)
MIN_SIGNS = 2
MAX_KEYWORD = 40  # characters; longer bold text is emphasis, not a term
_TAG = re.compile(r"<(/?)([A-Za-z]+)")
_FORMATTING_TAGS = frozenset("a b i u s em strong span font img center p div small big mark code del ins".split())
_LOOSE_BOLD = re.compile(r"\*\*([^*\n]+)\*\*")  # CommonMark misses bold that touches Chinese punctuation
_PRICE = re.compile(r"[\d,.]+[MBKk]?\b.*(?:\s|US|A|C|[-–/(])|.*[\u4e00-\u9fff].*\d.*", re.DOTALL)
_TABLE_CELL_END = re.compile(r"(?<!\\)\|")


def looks_like_markdown(head: str) -> bool:
    return len(_SIGNS.findall(head)) >= MIN_SIGNS


@cache
def _parser() -> MarkdownIt:
    # Chinese prose is often indented, so only a fence makes code.
    parser = MarkdownIt("commonmark", {"html": True}).enable("table").disable("code")
    return parser.use(dollarmath_plugin, double_inline=True).use(front_matter_plugin)


def read_markdown(text: str) -> list[Block]:
    return list(_Reader(text).blocks(SyntaxTreeNode(_parser().parse(text))))


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._offsets = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def blocks(self, parent: SyntaxTreeNode) -> Iterator[Block]:
        for node in parent.children:
            line = node.map[0] if node.map else 0
            spans = [Locator(line=line + 1, offset=self._offsets[line])]
            if node.type in ("heading", "paragraph"):
                yield from _text_block(node, spans)
            elif node.type == "fence":
                yield Block(Kind.CODE, node.content.rstrip("\n"), spans, language=node.info.strip("` "))
            elif node.type.startswith("math_block"):
                yield Block(Kind.FORMULA, close_up_digits(node.content.strip()), spans)
            elif node.type == "front_matter":
                yield Block(Kind.PARAGRAPH, node.content, spans)
            elif node.type == "table":
                yield Block(Kind.TABLE, spans=spans, table=self._table(node))
            elif node.type == "html_block":
                yield from _html_blocks(node.content, spans)
            elif node.type == "list_item":
                yield from self._item(node, spans)
            else:
                for block in self.blocks(node):
                    block.quoted = block.quoted or node.type == "blockquote"
                    yield block

    def _item(self, node: SyntaxTreeNode, spans: list[Locator]) -> list[Block]:
        blocks = list(self.blocks(node))
        marker = node.info + node.markup if node.info else "-"
        if blocks and blocks[0].kind == Kind.PARAGRAPH:
            blocks[0].kind, blocks[0].text = Kind.LIST, f"{marker} {blocks[0].text}"
        elif node.info:
            blocks.insert(0, Block(Kind.PARAGRAPH, marker, spans))
        return blocks

    def _table(self, node: SyntaxTreeNode) -> Table:
        table = Table()
        for row in (row for part in node.children for row in part.children):
            line = row.map[0] if row.map else 0
            cells = [_inline(cell.children[0], []) for cell in row.children]
            # Markdown drops the cells beyond the header's; we keep them.
            printed = _TABLE_CELL_END.split(self._lines[line].strip(" >\t").removeprefix("|").removesuffix("|"))
            if extra := [cell.strip() for cell in printed[len(cells) :] if cell.strip()]:
                table.doubts[len(table)] = f"a row has more cells than the header's {len(cells)}"
            if any(cells):
                table.append(cells + extra, line=line + 1)
        return table


def _text_block(node: SyntaxTreeNode, spans: list[Locator]) -> Iterator[Block]:
    inline = node.children[0]
    keywords: list[str] = []
    text = _inline(inline, keywords)
    parts = [child for child in inline.children if child.type != "text" or child.content.strip()]
    kinds = {part.type for part in parts} - {"softbreak"}
    if node.type == "heading":
        yield Block(Kind.HEADING, text, spans, level=int(node.tag[1]))
    elif kinds == {"math_inline_double"}:
        yield from (Block(Kind.FORMULA, close_up_digits(part.content.strip()), spans) for part in parts if part.content)
    else:
        kind = Kind.FIGURE if kinds == {"image"} else Kind.PARAGRAPH
        yield Block(kind, text, spans, keywords=keywords, bold=kinds == {"strong"})


def _inline(node: SyntaxTreeNode, keywords: list[str]) -> str:
    lines = [""]
    script = ""
    for child in node.children:
        if child.type in ("softbreak", "hardbreak"):
            lines.append("")
        elif child.type == "html_inline":
            closes, name = tag.groups() if (tag := _TAG.match(child.content)) else ("", "span")
            if name.lower() in ("sup", "sub"):
                script = "" if closes else name.lower()
            elif name.lower() == "br":
                lines[-1] += " "
            elif name.lower() not in _FORMATTING_TAGS:
                lines[-1] += child.content  # text in angle brackets, such as <LOD>
        else:
            text = _inline_text(child, keywords, lines[-1])
            lines[-1] += raised(text) if script == "sup" else lowered(text) if script else text
    text = join_lines(lines) if len(lines) > 1 else lines[0]
    keywords += (term for term in _LOOSE_BOLD.findall(text) if len(term) <= MAX_KEYWORD)
    return _LOOSE_BOLD.sub(r"\1", text)


def _inline_text(node: SyntaxTreeNode, keywords: list[str], before: str) -> str:
    if node.type.startswith("math_inline"):
        is_money = "\\" not in node.content and _PRICE.fullmatch(node.content) and not re.search("[_^{]", node.content)
        return f"${node.content}$" if is_money else inline_math(node.content)
    if not node.children and node.type != "image":
        return node.content
    # Stars between digits multiply: 2*3*4 is not 234.
    text = _inline(node, keywords)
    if node.type == "em" and before[-1:].isalnum() and before[-1].isascii() and text[:1].isdigit():
        return node.markup + text + node.markup
    if node.type == "strong" and len(text) <= MAX_KEYWORD:
        keywords.append(text.strip(" :："))
    return text


def _html_blocks(html: str, spans: list[Locator]) -> list[Block]:
    from georag_li.readers.web.dom import read_fragment

    blocks = read_fragment(re.sub(r"\$([^$<>]+)\$", lambda match: inline_math(match[1]).replace("<", "&lt;"), html))
    for block in blocks:
        block.spans = spans
    return blocks
