"""A .docx file, in document order."""

from georag_li.document import Block, Kind, Locator, ParsedFile
from georag_li.readers.packages import Package
from georag_li.readers.word.story import Shared, Story


def read_docx(package: Package, parsed: ParsedFile) -> None:
    main = package.main_part
    shared = Shared(package, parsed)
    root = package.xml(main)
    parsed.blocks = Story(shared, main, paged=root.find(".//{*}lastRenderedPageBreak") is not None).read(root)
    parsed.blocks += shared.unplaced_comments()
    seen = set()
    for part in package.related(main, "header") + package.related(main, "footer"):
        for block in Story(shared, part).read(package.xml(part)):
            text = block.text or " ".join(cell for row in block.table or () for cell in dict.fromkeys(row))
            if text not in seen:
                seen.add(text)
                parsed.blocks.append(Block(Kind.FURNITURE, text, [Locator()]))
