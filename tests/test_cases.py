"""Every file in tests/cases gives what expect.json says of it."""

import json
import re

import pytest
from conftest import CASES, nodes_of, problems

from georag_li import GeoReader

EXPECTED = json.loads((CASES.parent / "expect.json").read_text("utf-8"))


def squeeze(text):
    """One space between ASCII characters, and none beside any other."""
    return re.sub(r" (?![!-~])|(?<![!-~]) ", "", " ".join(text.split()))


def contains(text, wanted):
    """A number must stand whole: 0.85 is not in 10.857."""
    wanted = squeeze(wanted)
    start = r"(?<![\d])(?<!\d[.])" if wanted[0].isdecimal() else ""
    end = r"(?![.]?\d)" if wanted[-1].isdecimal() else ""
    return re.search(start + re.escape(wanted) + end, text)


def lines_with_pages(blocks):
    for block in blocks:
        if block.table:
            yield from ((squeeze(" | ".join(row)), block.table.page_of(index)) for index, row in enumerate(block.table))
        else:
            yield from ((squeeze(line), block.place.page) for line in block.text.splitlines())


def check_text(expected, blocks):
    lines = list(lines_with_pages(blocks))
    text = "\n".join(line for line, _ in lines)
    for wanted in expected.get("has", []):
        assert any(contains(text, form) for form in ([wanted] if isinstance(wanted, str) else wanted)), wanted
    for unwanted in expected.get("lacks", []):
        assert squeeze(unwanted) not in text
    assert re.search(".*".join(re.escape(squeeze(part)) for part in expected.get("order", [])), text, re.DOTALL)
    for wanted, page in expected.get("pages", {}).items():
        assert page in [found for line, found in lines if squeeze(wanted) in line], wanted


def check_structure(expected, blocks):
    levels = {block.text.replace(" ", ""): block.level for block in blocks if block.kind == "heading"}
    pairs = {(level, levels[text.replace(" ", "")]) for level, text in expected.get("headings", [])}
    assert all((a < b) == (x < y) for a, x in pairs for b, y in pairs), pairs
    for text in expected.get("not_headings", []):
        assert not any(text.replace(" ", "") in heading for heading in levels)
    tables = [[list(map(squeeze, row)) for row in block.table] for block in blocks if block.table]
    assert len(tables) == expected.get("tables", len(tables))
    for cells in expected.get("rows", []):
        runs = (row[start : start + len(cells)] for table in tables for row in table for start in range(len(row)))
        assert list(map(squeeze, cells)) in runs


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    expected = EXPECTED[name]
    (document,) = GeoReader().load_data(CASES / name)
    status = document.metadata["status"]
    if expected.get("or_flagged") and status in ("review", "partial"):
        assert problems(document)
        return
    assert status in expected.get("status", ["ok", "review"] if name.startswith("scan-") else ["ok"]), problems(
        document
    )
    assert re.search(expected.get("reason", ""), "\n".join(problems(document)), re.IGNORECASE)
    check_text(expected, document.parsed.body)
    check_structure(expected, document.parsed.body)
    for kind, strings in expected.get("aside", {}).items():
        aside = squeeze(" ".join(block.text for block in document.blocks if block.kind == kind))
        assert all(squeeze(text) in aside for text in strings)
    chunks = [squeeze(node.text) for node in nodes_of(document)]
    for key in ("together", "apart"):
        for group in expected.get(key, []):
            assert any(all(squeeze(text) in chunk for text in group) for chunk in chunks) == (key == "together"), group
