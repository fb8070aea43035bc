"""An RTF file, written out as a .docx's XML."""

import re
from dataclasses import dataclass, field, replace

import olefile
from lxml import etree

from georag_li.errors import UnreadableError
from georag_li.readers.word.legacy.formatting import date_text
from georag_li.readers.word.legacy.rtf_tokens import Tokens
from georag_li.readers.word.legacy.tree import (
    MAIN,
    BuiltPackage,
    CellFormat,
    Flow,
    ParagraphFormat,
    RunFormat,
    add,
    paragraph_properties,
    xml_text,
)
from georag_li.readers.word.names import Element, M, number

MAX_DEPTH = 200
_CHARACTERS = {
    "tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“",
    "rdblquote": "”", "emspace": " ", "enspace": " ", "~": " ", "_": "-", "{": "{", "}": "}", "\\": "\\",
}  # fmt: skip
_SKIPPED = frozenset(
    "colortbl info listtable nonshppict shprslt nonesttables mmathPict sp xe tc pn ftnsep ftnsepc aftnsep aftnsepc".split()
)
# Groups whose text is gathered and used when they close.
_GATHERED = frozenset(
    "fonttbl stylesheet revtbl atnauthor atndate atnref atrfstart atrfend objclass objdata pict".split()
)
_TRANSPARENT = frozenset("fldinst shppict shpinst nesttableprops ud mmath".split())  # marked as skippable, and needed


@dataclass
class _State:
    flow: Flow
    run: RunFormat = field(default_factory=RunFormat)
    paragraph: ParagraphFormat = field(default_factory=ParagraphFormat)
    target: str = ""  # what the group's text is for, if not the flow
    math: Element | None = None
    opened: str = ""  # the word that gave this group, and not one above it, its purpose


def rebuild_rtf(data: bytes) -> BuiltPackage:
    return _Rebuilder(data).package


class _Rebuilder:
    def __init__(self, data: bytes) -> None:
        self.package = BuiltPackage()
        self._tokens = Tokens(data)
        self._stack = [_State(Flow(self.package.part(MAIN)))]
        self._gathered: dict[str, str] = {}
        self._authors: list[str] = []
        self._rows: dict[
            bool, tuple[int, list[CellFormat]]
        ] = {}  # left edge and cells: a nested row's apart from its host's
        self._cell = CellFormat(0)
        self._picture_height = 0
        is_optional = False
        for word, value in self._tokens:
            if word == "{":
                self._open()
            elif word == "}":
                self._close()
                if len(self._stack) == 1:
                    self._stack[0].flow.finish()
                    return
            elif self._state.target != "skip":
                self._text(str(value)) if word == "" else self._word(
                    word[1:], value if isinstance(value, int) else None, is_optional
                )
            is_optional = word == "\\*"
        raise UnreadableError("truncated: the RTF file stops before its end")

    @property
    def _state(self) -> _State:
        return self._stack[-1]

    def _open(self) -> None:
        if len(self._stack) > MAX_DEPTH:
            raise UnreadableError(f"the RTF file nests more than {MAX_DEPTH} groups")
        self._stack.append(replace(self._state, opened=""))

    def _close(self) -> None:
        closed = self._stack.pop()
        flow, run, text = self._state.flow, self._state.run, self._gathered.get(closed.opened, "")
        if closed.flow is not flow:
            closed.flow.finish()
        if closed.opened in ("fldinst", "field"):
            add(flow.run(run), "fldChar", fldCharType="separate" if closed.opened == "fldinst" else "end")
        elif closed.opened in ("atrfstart", "atrfend"):
            add(
                flow.paragraph,
                "commentRangeStart" if closed.opened == "atrfstart" else "commentRangeEnd",
                id=f"c{text}",
            )
        elif closed.opened == "revtbl":
            self._authors = text.split(";")
        elif closed.opened == "pict":
            self.package.embed(flow.run(run), _from_hex(text), height=self._picture_height / 20)
        elif closed.opened == "objdata" and re.search("(?i)equation|excel.sheet", self._gathered.get("objclass", "")):
            data = _from_hex(text)
            self.package.embed(flow.run(run), data[max(0, data.find(olefile.MAGIC)) :], self._gathered["objclass"])
            self._state.target = "skip"  # the rest of the object is its picture
        elif closed.opened == "annotation":
            comment = self.package.part("comments")[-1]
            name = f"c{self._gathered.pop('atnref', len(self.package.part('comments')))}"
            date = date_text(number(self._gathered.pop("atndate", "").strip()) & 0xFFFF_FFFF)
            comment.attrib.update(
                add(comment, "origin", id=name, author=self._gathered.get("atnauthor", ""), date=date).attrib
            )
            add(flow.run(run), "commentReference", id=name)

    def _text(self, text: str) -> None:
        state = self._state
        if state.target == "fonttbl":
            self._tokens.name_font(text)
        elif state.target == "stylesheet":
            if state.paragraph.style and text.strip("; "):
                style = add(self.package.part("styles"), "style", styleId=state.paragraph.style)
                add(style, "name", xml_text(text.strip("; ")))
                style.append(paragraph_properties(state.paragraph._replace(style="")))
        elif state.target:
            self._gathered[state.target] += xml_text(text)
        elif state.math is None:
            state.flow.text(text, state.run._replace(font=self._tokens.font_name))
        elif state.math.tag == f"{M}r":
            etree.SubElement(state.math, f"{M}t").text = xml_text(text)
        else:
            state.math.set(f"{M}val", xml_text(text.strip()))

    def _word(self, word: str, value: int | None, is_optional: bool) -> None:
        state = self._state
        if word in _CHARACTERS:
            self._text(_CHARACTERS[word])
        elif (
            not (self._destination(word) or self._formatting(word, value) or self._structure(word, value or 0))
            and is_optional
        ):
            state.target = "skip"

    def _destination(self, word: str) -> bool:
        state = self._state
        if word in _SKIPPED:
            state.target = "skip"
        elif word in _GATHERED:
            state.target, self._gathered[word] = word, ""
        elif word == "field":
            add(state.flow.run(state.run), "fldChar", fldCharType="begin")
        elif word == "moMath" or (state.math is not None and word.startswith("m") and not state.opened):
            state.math = etree.SubElement(state.flow.paragraph if state.math is None else state.math, M + word[1:])
        elif word == "footnote":
            index = len(self.package.part("footnotes"))
            add(state.flow.run(RunFormat()), "footnoteReference", id=index)
            self._begin_story(add(self.package.part("footnotes"), "footnote", id=index))
        elif word == "annotation":
            self._begin_story(add(self.package.part("comments"), "comment"))
        elif word == "shptxt":
            self._begin_story(add(add(state.flow.run(RunFormat()), "pict"), "txbxContent"))
        elif re.fullmatch("(?:header|footer)[lrf]?", word):
            self._begin_story(self.package.part("header"))
        elif word not in _TRANSPARENT:
            return False
        state.opened = word
        return True

    def _begin_story(self, root: Element) -> None:
        self._state.flow, self._state.run, self._state.paragraph = Flow(root), RunFormat(), ParagraphFormat()

    def _formatting(self, word: str, value: int | None) -> bool:
        state, on = self._state, value != 0
        run, paragraph = state.run, state.paragraph
        match word:
            case "plain":
                run = RunFormat()
            case "b":
                run = run._replace(bold=on)
            case "fs":
                run = run._replace(half_points=value)
            case "v":
                run = run._replace(hidden=on)
            case "strike" | "striked":
                run = run._replace(struck=on)
            case "super" | "sub" | "nosupersub":
                run = run._replace(script=f"{word}script" if on and word != "nosupersub" else "")
            case "deleted" | "revised":
                run = run._replace(change="" if not on else "del" if word == "deleted" else run.change or "ins")
            case "revauth" | "revauthdel":
                run = run._replace(author="".join(self._authors[value or 0 :][:1]))
            case "revdttm" | "revdttmdel":
                run = run._replace(date=date_text((value or 0) & 0xFFFF_FFFF))
            case "pard":
                paragraph = ParagraphFormat()
            case "s":
                paragraph = paragraph._replace(style=str(value))
            case "outlinelevel":
                paragraph = paragraph._replace(outline=value)
            case "intbl" | "itap":
                paragraph = paragraph._replace(depth=max(paragraph.depth, 1) if value is None else value)
            case _:
                return False
        state.run, state.paragraph = run, paragraph
        return True

    def _structure(self, word: str, value: int) -> bool:
        state = self._state
        depth = max(state.paragraph.depth, 2) if word.startswith("nest") else 1
        is_nested = any(group.opened == "nesttableprops" for group in self._stack)
        left, cells = self._rows.setdefault(is_nested, (0, []))
        match word:
            case "par" | "sect" | "\n" | "\r" if not state.target:
                state.flow.end_paragraph(state.paragraph, is_deleted=state.run.change == "del")
            case "cell" | "nestcell":
                state.flow.end_cell(state.paragraph._replace(depth=depth))
            case "row" | "nestrow":
                state.flow.end_row(depth, left, cells)
            case "trowd":
                self._rows[is_nested], self._cell = (0, []), CellFormat(0)
            case "trleft":
                self._rows[is_nested] = value, cells
            case "clvmrg":
                self._cell = self._cell._replace(joins_above=True)
            case "clmrg":
                self._cell = self._cell._replace(joins_left=True)
            case "cellx":
                cells.append(self._cell._replace(right=value))
                self._cell = CellFormat(0)
            case "pichgoal":
                self._picture_height = value
            case _:
                return False
        return True


def _from_hex(text: str) -> bytes:
    digits = re.sub("[^0-9A-Fa-f]", "", text)
    return bytes.fromhex(digits[: len(digits) // 2 * 2])
