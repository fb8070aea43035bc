"""What a chunk says of its place and its content, as flat values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from georag_li.document import Block, Kind, Table
from georag_li.document.model import DOUBTFUL_CONFIDENCE
from georag_li.geology.cells import read_number
from georag_li.geology.columns import Column, understand_columns
from georag_li.geology.coordinates import find_coordinates
from georag_li.geology.names import find_names
from georag_li.geology.projections import Grid
from georag_li.geology.prose import find_projected
from georag_li.geology.terms import lexicon
from georag_li.geology.topics import topic_of
from georag_li.node_parsers.outline import Excerpt
from georag_li.node_parsers.tables import TablePart

Metadata = dict[str, Any]
# What a model is shown with a chunk's text. Passages say only 本区 or 该矿体.
EMBEDDED_KEYS = ("title", "section_path")
LLM_KEYS = (*EMBEDDED_KEYS, "source_file", "page_number", "doubts", "unmet", "note")
KEYS = (
    *LLM_KEYS, "file_type", "data_type", "section_title", "char_offset", "chunk_index", "confidence", "sha256", "page_end",
    "line_number", "line_end", "paragraph_number", "sheet", "source_offset", "year", "keywords", "topic", "holes", "has_table",
    "has_code", "has_formula", "lon_min", "lon_max", "lat_min", "lat_max", "author", "date", "url", "datum", "null_value", "matched",
    "figure_title", "scale", "labels", "relation",
)  # fmt: skip
MAX_KEYWORDS = 12
MAX_DOUBTS = 3
_GRID_ROLES = (("easting", "northing"), ("x", "y"))


def embedded_context(metadata: Metadata) -> str:
    """As LlamaIndex sets it before a node's text."""
    return "".join(f"{key}: {metadata[key]}\n" for key in EMBEDDED_KEYS if metadata.get(key)) + "\n"


def places(excerpts: Sequence[Excerpt]) -> Metadata:
    spans = [span for excerpt in excerpts for span in excerpt.block.spans]
    first = excerpts[0].block.place
    found = _extent("page_number", "page_end", (span.page for span in spans))
    found |= _extent("line_number", "line_end", (span.line for span in spans))
    offset = None if first.offset is None else first.offset + excerpts[0].skipped
    others = {"paragraph_number": first.paragraph, "sheet": first.sheet, "source_offset": offset}
    return found | {key: value for key, value in others.items() if value is not None}


def _extent(low_key: str, high_key: str, values: Iterable[float | None]) -> Metadata:
    known = [value for value in values if value is not None]
    return {low_key: min(known), high_key: max(known)} if known else {}


def trust(blocks: Sequence[Block], doubts: Iterable[str] = ()) -> Metadata:
    found = list(dict.fromkeys([*doubts, *(doubt for block in blocks for doubt in block.doubts)]))
    confidence = float(min(block.confidence for block in blocks))
    if not found:
        return {"confidence": confidence}
    return {"confidence": min(confidence, DOUBTFUL_CONFIDENCE), "doubts": "; ".join(found[:MAX_DOUBTS])}


def prose_content(text: str, heading: str, blocks: Sequence[Block], grid: Grid | None) -> Metadata:
    kinds = {block.kind for block in blocks}
    coordinates = [m for m in find_coordinates(text) if not m.doubt]
    lons = [end for m in coordinates if m.quantity == "longitude" for end in (m.low, m.high)]
    lats = [end for m in coordinates if m.quantity == "latitude" for end in (m.low, m.high)]
    if grid is not None:
        projected = list(find_projected(text))
        pairs = [
            (a.low, b.low) for a, b in zip(projected[::2], projected[1::2], strict=False) if a.quantity != b.quantity
        ]
        for lon, lat in _converted(grid, pairs):
            lons.append(lon)
            lats.append(lat)
    return {
        "topic": topic_of(heading, text),
        "has_table": False,
        "has_code": Kind.CODE in kinds,
        "has_formula": Kind.FORMULA in kinds or (text.count("$") > 1 and "\\" in text),
        **_vocabulary(text, [word for block in blocks for word in block.keywords if word in text]),
        **_bounds(lons, lats),
    }


def _vocabulary(text: str, leading: list[str]) -> Metadata:
    names = find_names(text)
    terms = Counter(text[term.start : term.end] for term in lexicon().find(text))
    keywords = list(
        dict.fromkeys([*leading, *(name.name for name in names), *(term for term, _ in terms.most_common())])
    )
    found = {
        "keywords": keywords[:MAX_KEYWORDS],
        "holes": dict.fromkeys(name.name for name in names if name.kind == "hole"),
    }
    return {key: ", ".join(words) for key, words in found.items() if words}


def _bounds(lons: list[float], lats: list[float]) -> Metadata:
    return _extent("lon_min", "lon_max", lons) | _extent("lat_min", "lat_max", lats)


def _converted(grid: Grid, pairs: Iterable[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    return filter(None, (grid.to_lon_lat(x, y) for x, y in pairs))


class TableContent:
    """Describes each part of one table. What its parts share is worked out once."""

    def __init__(self, table: Table, heading: str, sample: str, grid: Grid | None) -> None:
        self._table, self._grid = table, grid
        self._columns = understand_columns(table.column_names)
        self._index = {column.role: index for index, column in reversed(list(enumerate(self._columns)))}
        self._analytes = [column.analyte for column in self._columns if column.analyte]
        self._shared = {
            "topic": topic_of(heading, sample, self._columns),
            "has_table": True,
            "has_code": False,
            "has_formula": False,
        }
        is_projected = any(column.role in ("easting", "x") for column in self._columns)
        self._shared |= {
            key: value
            for key, value in (("null_value", table.null), ("datum", is_projected and grid and str(grid)))
            if value
        }
        self._shared |= _vocabulary(f"{heading}\n{' '.join(table.column_names)}", self._analytes)

    def of(self, part: TablePart) -> Metadata:
        table, rows = self._table, part.rows or range(len(self._table))
        found = self._shared | ({} if table.is_dataset else _vocabulary(part.text, self._analytes))
        for keys, places_ in ((("page_number", "page_end"), table.pages), (("line_number", "line_end"), table.lines)):
            if places_[rows[0]]:
                found[keys[0]], found[keys[1]] = places_[rows[0]], places_[rows[-1]]
        if "hole" in self._index and (holes := dict.fromkeys(filter(None, self._cells(part, "hole")))):
            found["holes"] = ", ".join(holes)
        return found | self._place_on_earth(part)

    def doubts(self, part: TablePart) -> list[str]:
        doubts = self._table.doubts
        return (
            [doubts[row] for row in (*range(self._table.header_rows or 0), *part.rows) if row in doubts]
            if doubts
            else []
        )

    def _cells(self, part: TablePart, role: str) -> list[str]:
        index = self._index[role]
        return ["".join(line[2:-2].split(" | ", index + 1)[index : index + 1]) for line in part.lines]

    def _place_on_earth(self, part: TablePart) -> Metadata:
        if "longitude" in self._index or "latitude" in self._index:
            lons, lats = (self._angles(part, role) for role in ("longitude", "latitude"))
            return _bounds(lons, lats)
        roles = next((pair for pair in _GRID_ROLES if all(role in self._index for role in pair)), None)
        if self._grid is None or roles is None:
            return {}
        readings = zip(*(map(read_number, self._cells(part, role)) for role in roles), strict=True)
        points = list(_converted(self._grid, ((float(x.number), float(y.number)) for x, y in readings if x and y)))
        return _bounds([lon for lon, _ in points], [lat for _, lat in points])

    def _angles(self, part: TablePart, role: str) -> list[float]:
        if role not in self._index:
            return []
        column: Column = self._columns[self._index[role]]
        cells = [cell for cell in self._cells(part, role) if cell != self._table.null]
        return [m.low for cell in cells if (m := column.read(cell, decimal_comma=True)) and not m.doubt]
