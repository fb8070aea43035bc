"""A parsed file to chunks: a section is the unit, short siblings merge, and long ones split."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from georag_li.document import Block, Kind, ParsedFile
from georag_li.document.identity import file_id, file_metadata, stable_id
from georag_li.geology.names import find_names
from georag_li.geology.projections import stated_grid
from georag_li.node_parsers.drawings import Drawn, drawing_facts, drawing_parts, take_drawings
from georag_li.node_parsers.metadata import Metadata, TableContent, embedded_context, places, prose_content, trust
from georag_li.node_parsers.options import Budget, ChunkOptions
from georag_li.node_parsers.outline import Excerpt, Section, join, sections
from georag_li.node_parsers.prose import pack_prose
from georag_li.node_parsers.tables import Framed, frame_tables, sample_of, table_parts

PATH_SEPARATOR, SIBLING_SEPARATOR = " > ", " | "
MAX_ANCHOR = 300  # characters of the text that a comment is attached to
_DATA_TYPES = {Kind.CODE: "code", Kind.FORMULA: "formula", Kind.FIGURE: "figure"}
Path = tuple[str, ...]


@dataclass(slots=True)
class Chunk:
    id: str
    text: str
    metadata: Metadata


def chunk_file(parsed: ParsedFile, options: ChunkOptions, key: str = "") -> Iterator[Chunk]:
    """An id depends on the file and the chunk's own words, so an edit elsewhere in the file leaves it alone."""
    shared, key = file_metadata(parsed), key or file_id(parsed)
    # A log's hole may be named only by its file.
    if holes := [name.name for name in find_names(parsed.name.replace("_", " ")) if name.kind == "hole"]:
        shared["holes"] = holes[0]
    seen: Counter[str] = Counter()
    for index, (text, metadata) in enumerate(_Chunker(parsed, options).chunks()):
        chunk_id = stable_id(key, metadata["data_type"], metadata["section_path"], text)
        seen[chunk_id] += 1
        yield Chunk(
            chunk_id if seen[chunk_id] == 1 else stable_id(chunk_id, seen[chunk_id]),
            text,
            shared | metadata | {"chunk_index": index},
        )


class _Chunker:
    def __init__(self, parsed: ParsedFile, options: ChunkOptions) -> None:
        self._parsed, self._options = parsed, options
        self._grid = stated_grid(parsed.datum)
        self._short: list[Excerpt] = []  # whole sections that wait for a sibling
        self._short_paths: list[Path] = []

    def chunks(self) -> Iterator[tuple[str, Metadata]]:
        extras: list[tuple[str, Metadata]] = []  # they follow the body, which then reads on from chunk to chunk
        for section in sections(self._parsed.blocks):
            extras += self._extras(section)
            section.excerpts, drawings = take_drawings(section.excerpts)
            extras += (chunk for drawn in drawings for chunk in self._drawing(drawn, section.path))
            if self._merge(section):
                continue
            yield from self._flush()
            runs = list(frame_tables(section.excerpts))
            for run in runs:
                if isinstance(run, Framed):
                    yield from self._table(run, section.path)
                    continue
                budget = self._budget(run, [section.path])
                if len(runs) == 1 and budget.fits(join(run)) and not any(excerpt.block.handwritten for excerpt in run):
                    self._short, self._short_paths = run, [section.path]
                else:
                    yield from (
                        self._prose(part, [section.path])
                        for part in pack_prose(run, budget, self._options.overlap_sentences)
                    )
        yield from self._flush()
        yield from extras

    def _budget(self, excerpts: list[Excerpt], paths: list[Path]) -> Budget:
        return self._options.budget(join(excerpts[:50]), self._context(paths))

    def _context(self, paths: list[Path]) -> str:
        return embedded_context({"title": self._parsed.name, **_section(paths)})

    def _merge(self, section: Section) -> bool:
        """Add a whole section to the waiting ones, if either is short and it is their sibling or child."""
        if not self._short or any(excerpt.block.table or excerpt.block.handwritten for excerpt in section.excerpts):
            return False
        if section.path[:-1] not in (self._short_paths[0][:-1], *self._short_paths):
            return False
        merged, paths = self._short + section.excerpts, [*self._short_paths, section.path]
        budget = self._budget(merged, paths)
        if budget.size(join(self._short)) >= budget.least and budget.size(join(section.excerpts)) >= budget.least // 3:
            return False
        if budget.fits(join(merged)):
            self._short, self._short_paths = merged, paths
        return self._short is merged

    def _flush(self) -> Iterator[tuple[str, Metadata]]:
        if self._short:
            yield self._prose(self._short, self._short_paths)
        self._short = []

    def _prose(self, excerpts: list[Excerpt], paths: list[Path], data_type: str = "") -> tuple[str, Metadata]:
        text, blocks, section = join(excerpts), [excerpt.block for excerpt in excerpts], _section(paths)
        sizes: Counter[str] = Counter()
        for excerpt in excerpts:
            is_figure_caption = excerpt.block.kind == Kind.CAPTION and any(
                block.kind == Kind.FIGURE for block in blocks
            )
            form = "handwriting" if excerpt.block.handwritten else _DATA_TYPES.get(excerpt.block.kind, "text")
            sizes["figure" if is_figure_caption else form] += len(excerpt.text)
        metadata = {"data_type": data_type or sizes.most_common(1)[0][0], **section, "char_offset": excerpts[0].start}
        return text, metadata | places(excerpts) | trust(blocks) | prose_content(
            text, section["section_title"], blocks, self._grid
        )

    def _table(self, framed: Framed, path: Path) -> Iterator[tuple[str, Metadata]]:
        block, section = framed.excerpt.block, _section([path])
        assert block.table is not None
        sample = sample_of(block.table)
        content = TableContent(block.table, f"{section['section_title']} {join(framed.lead)}", sample, self._grid)
        blocks = [excerpt.block for excerpt in (*framed.lead, framed.excerpt, *framed.notes)]
        shared = {"data_type": "table", **section} | places([*framed.lead, framed.excerpt])
        for part in table_parts(framed, self._options.budget(sample, self._context([path]))):
            yield (
                part.text,
                shared | {"char_offset": part.start} | content.of(part) | trust(blocks, content.doubts(part)),
            )
            shared.pop("source_offset", None)  # it is the first part's

    def _drawing(self, drawn: Drawn, path: Path) -> Iterator[tuple[str, Metadata]]:
        # A sheet may state a coordinate system of its own.
        grid = stated_grid(drawn.figure.text) or self._grid
        for heading, part in drawing_parts(drawn, self._budget(drawn.excerpts, [path])):
            text, metadata = self._prose(part, [path], "figure")
            yield f"{heading}\n\n{text}" if heading else text, metadata | drawing_facts(drawn.figure, text, grid)

    def _extras(self, section: Section) -> Iterator[tuple[str, Metadata]]:
        opening = next((excerpt for excerpt in section.excerpts if excerpt.block.kind == Kind.PARAGRAPH), None)
        if self._options.summaries and section.path and opening:
            yield self._prose(
                next(pack_prose([opening], self._budget([opening], [section.path]), 0)), [section.path], "summary"
            )
        for block, host in section.remarks:
            text, metadata = self._prose(
                [Excerpt(block, _remark(block, host), host.start if host else 0)], [section.path], block.kind.value
            )
            yield (
                text,
                metadata | {key: value for key, value in (("author", block.author), ("date", block.date)) if value},
            )


def _remark(block: Block, host: Excerpt | None) -> str:
    """A comment or a change, under the text that it is about."""
    around = host.block.text if host else ""
    if block.anchor and (len(around) > MAX_ANCHOR or block.anchor not in around):
        around = block.anchor
    quoted = around if len(around) <= MAX_ANCHOR else around[:MAX_ANCHOR].rstrip("0123456789.,") + "…"
    origin = ", ".join(filter(None, (block.author, block.date[:10])))
    about = f" on “{block.anchor}”" if block.anchor and block.anchor != around else ""
    lines = [f"> {' '.join(quoted.split())}\n"] if quoted else []
    return "\n".join(
        [*lines, f"{block.kind.value.capitalize()}{f' ({origin})' if origin else ''}{about}: {block.text}"]
    )


def _section(paths: list[Path]) -> Metadata:
    """Merged sections are all named, after the path that they share."""
    shared = [titles[0] for titles in takewhile(lambda titles: len(set(titles)) == 1, zip(*paths, strict=False))]
    own = SIBLING_SEPARATOR.join(dict.fromkeys(title for path in paths for title in path[len(shared) :]))
    names = [*shared, own] if own else shared
    return {"section_path": PATH_SEPARATOR.join(names), "section_title": names[-1] if names else ""}
