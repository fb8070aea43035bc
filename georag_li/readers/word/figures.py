"""The maps and sections that stand as pictures in a Word report."""

from array import array
from collections.abc import Callable

from georag_li.document import Block, ParsedFile
from georag_li.readers.drawings.captions import captioned_drawings
from georag_li.readers.options import Ocr, ReadOptions

Pictures = dict[int, tuple[Block, Callable[[], bytes], float]]  # by its block's id: the block, its bytes, its width


def read_figures(parsed: ParsedFile, pictures: Pictures, options: ReadOptions) -> None:
    """A label's box is on its picture, in points at the picture's own resolution."""
    read: dict[int, list[Block]] = {}
    for figure, caption in captioned_drawings(parsed.blocks) if pictures and options.ocr != Ocr.OFF else ():
        if id(figure) in pictures:
            from georag_li.readers.ocr.images import read_figure

            _, data, width = pictures[id(figure)]
            read[id(figure)] = blocks = read_figure(data(), width, caption.text, options)
            for block in blocks:
                block.spans = list(figure.spans)
                if block.table:
                    block.table.pages = array("I", [figure.place.page or 0] * len(block.table))
    parsed.blocks = [new for block in parsed.blocks for new in read.get(id(block)) or [block]]
