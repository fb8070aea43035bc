"""A Word file of any age, in document order."""

from typing import Any

from georag_li.document import Block, Kind, Locator, ParsedFile
from georag_li.errors import NeedsPasswordError
from georag_li.readers.options import ReadOptions
from georag_li.readers.packages import Package
from georag_li.readers.word.figures import read_figures
from georag_li.readers.word.legacy.binary import FIRST_WORD_97, integer
from georag_li.readers.word.story import Shared, Story

IS_ENCRYPTED = 0x0100


def read_docx(package: Package, parsed: ParsedFile, options: ReadOptions) -> None:
    main = package.main_part
    shared = Shared(package, parsed, options)
    root = package.xml(main)
    parsed.blocks = Story(shared, main, paged=root.find(".//{*}lastRenderedPageBreak") is not None).read(root)
    read_figures(parsed, shared.pictures, options)
    parsed.blocks += shared.unplaced_comments()
    seen = set()
    for part in package.related(main, "header") + package.related(main, "footer"):
        for block in Story(shared, part).read(package.xml(part)):
            text = block.text or " ".join(cell for row in block.table or () for cell in dict.fromkeys(row))
            if text not in seen:
                seen.add(text)
                parsed.blocks.append(Block(Kind.FURNITURE, text, [Locator()]))


def read_doc(data: bytes, container: Any, parsed: ParsedFile, options: ReadOptions) -> None:
    from georag_li.readers.word.legacy.doc import rebuild_doc
    from georag_li.readers.word.legacy.word95 import convert_word95

    head = container.openstream("WordDocument").read(12)
    if integer(head, 10) & IS_ENCRYPTED:
        raise NeedsPasswordError(())
    is_old = integer(head, 2) < FIRST_WORD_97
    read_docx(Package(convert_word95(data, parsed)) if is_old else rebuild_doc(container), parsed, options)


def read_rtf(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    from georag_li.readers.word.legacy.rtf import rebuild_rtf

    read_docx(rebuild_rtf(data), parsed, options)
