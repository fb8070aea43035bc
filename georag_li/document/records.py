"""A parsed file as JSON, written and read back without holding a large table's rows at once."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, fields
from typing import Any

from georag_li.document.markdown import BLOCK_GAP, block_pieces
from georag_li.document.model import Block, Kind, Locator, OcrRecord, ParsedFile, Problem, Status
from georag_li.document.table import Table

PACK_CHARACTERS = 1 << 20
_BLOCK_DETAILS = [f.name for f in fields(Block) if f.name not in ("kind", "text", "spans", "table", "confidence")]
_FILE_FACTS = ("file_type", "sha256", "title", "year", "url", "date", "datum", "page_count")
_TABLE_FACTS = ("header_rows", "is_dataset", "breaks", "null")


def report_pieces(parsed: ParsedFile) -> Iterator[str]:
    """The JSON that `georag parse` writes."""
    head = {"source": parsed.source, "status": parsed.status, **_facts(parsed)}
    yield _dump(head | {"problems": [asdict(problem) for problem in parsed.problems]})[:-1] + ',\n"blocks": ['
    offset = 0
    for index, block in enumerate(parsed.blocks):
        record = _block_record(block) | {"page": block.place.page, "char_offset": offset if block.in_body else None}
        yield ",\n" if index else "\n"
        if (table := block.table) is None:
            yield _dump(record)
        else:
            del record["text"]
            yield _dump(record | {"header_rows": table.header_rows, **_row_places(table)})[:-1] + ', "rows": ['
            for number, rows in enumerate(table.batches()):
                yield ("," if number else "") + _dump(rows)[1:-1]
            yield '], "text": "'
            yield from (_dump(piece)[1:-1] for piece in block_pieces(block))
            yield '"}'
        if block.in_body:
            offset += sum(map(len, block_pieces(block))) + len(BLOCK_GAP)
    yield "\n]}\n"


def to_packs(parsed: ParsedFile) -> list[bytes]:
    """All that was read from the file's content, as compressed lines of JSON."""
    packs, batch, size = [], list[str](), 0
    for line in _lines(parsed):
        if size > PACK_CHARACTERS:
            packs.append(zlib.compress("\n".join(batch).encode(), level=1))
            batch, size = [], 0
        batch.append(line)
        size += len(line)
    return [*packs, zlib.compress("\n".join(batch).encode(), level=1)]


def _lines(parsed: ParsedFile) -> Iterator[str]:
    yield _dump(_facts(parsed) | {"notices": [asdict(problem) for problem in parsed.notices]})
    for block in parsed.blocks:
        record = _block_record(block)
        if (table := block.table) is not None:
            record["table"] = _pick(table, _TABLE_FACTS) | _row_places(table) | {"doubts": list(table.doubts.items())}
        yield _dump(record)
        if table is not None:
            yield from map(_dump, table.batches())


def from_packs(packs: Iterable[bytes], source: str, root: str) -> ParsedFile:
    records = (json.loads(line) for pack in packs for line in zlib.decompress(pack).decode().split("\n"))
    head = next(records)
    notices = [Problem(**notice | {"status": Status(notice["status"])}) for notice in head.pop("notices")]
    ocr = [OcrRecord(**record) for record in head.pop("ocr")]
    parsed = ParsedFile(source, root, notices=notices, ocr=ocr, **head)
    for record in records:
        spans = [Locator(**span | {"box": tuple(span.get("box", ())) or None}) for span in record.pop("spans")]
        table = _read_table(record.pop("table"), records) if "table" in record else None
        record["labels"] = [(text, tuple(box)) for text, box in record.get("labels", ())]
        record["extent"] = tuple(record.get("extent", ())) or None
        record["links"] = list(map(tuple, record.get("links", ())))
        parsed.blocks.append(Block(Kind(record.pop("kind")), spans=spans, table=table, **record))
    return parsed


def _read_table(facts: dict[str, Any], batches: Iterator[Any]) -> Table:
    table = Table()
    pages, lines = facts["row_pages"], facts["row_lines"]
    while len(table) < len(pages):
        for cells in next(batches):
            table.append(cells, pages[len(table)], lines[len(table)])
    for name in _TABLE_FACTS:
        setattr(table, name, facts[name])
    table.doubts = dict(facts["doubts"])
    return table


def _facts(parsed: ParsedFile) -> dict[str, Any]:
    return _pick(parsed, _FILE_FACTS) | {"ocr": list(map(asdict, parsed.ocr))}


def _block_record(block: Block) -> dict[str, Any]:
    spans = [
        {key: value for key, value in _pick(span, Locator.__slots__).items() if value is not None}
        for span in block.spans
    ]
    details = {key: value for key, value in _pick(block, _BLOCK_DETAILS).items() if value}
    return {"kind": block.kind, "text": block.text, **details, "confidence": block.confidence, "spans": spans}


def _row_places(table: Table) -> dict[str, list[int | None]]:
    return {"row_pages": [page or None for page in table.pages], "row_lines": [line or None for line in table.lines]}


def _pick(item: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(item, name) for name in names}


def _dump(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
