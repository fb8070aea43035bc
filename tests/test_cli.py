import json
import re
import shutil
import subprocess
import sys

import pytest
from conftest import CASES, EXAMPLE, georag, json_lines


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = tmp_path_factory.mktemp("cli") / "kb"
    result = georag("index", EXAMPLE, "--db", db, "--workers", 2)
    assert (result.returncode, result.stdout) == (0, "")
    assert re.search(r"ok +8", result.stderr)
    return db


def test_parse_writes_every_file_and_exits_1_for_a_bad_one(tmp_path):
    (tmp_path / "in/a").mkdir(parents=True)
    shutil.copy(EXAMPLE / "reports/资源量估算.pdf", tmp_path / "in/a/b.pdf")
    shutil.copy(CASES / "bad-pdf-needs-a-key.pdf", tmp_path / "in/[red]locked.pdf")
    out = tmp_path / "in/out"
    for _ in range(2):  # the second run must not read the first one's output
        result = georag("parse", tmp_path / "in", "--out", out, "--no-cache")
        assert (result.returncode, result.stdout) == (1, "")
    assert "rejected: [red]locked.pdf: needs a password" in result.stderr
    assert len(list(out.rglob("*.json"))) == len(list(out.rglob("*.md"))) == 2
    locked = json.loads((out / "[red]locked.pdf.json").read_text("utf-8"))
    assert (locked["status"], locked["blocks"]) == ("rejected", [])
    parsed, markdown = json.loads((out / "a/b.pdf.json").read_text("utf-8")), (out / "a/b.pdf.md").read_text("utf-8")
    assert (parsed["source"], parsed["status"], parsed["problems"]) == ("a/b.pdf", "ok", [])
    (table,) = [block for block in parsed["blocks"] if block["kind"] == "table"]
    assert (table["row_pages"], table["rows"][3]) == ([1, 1, 1, 2], ["Ⅱ-1", "35.2", "0.47", "1654"])
    assert markdown[table["char_offset"] :].startswith(table["text"])


def test_parse_never_overwrites_a_source(tmp_path):
    for name in ("a.txt", "a.txt.md"):
        (tmp_path / name).write_text("mine")
    assert georag("parse", tmp_path, "--out", tmp_path).returncode == 2
    assert (tmp_path / "a.txt.md").read_text() == "mine"


def test_chunk_prints_the_same_nodes_with_any_number_of_workers():
    one, two = (georag("chunk", EXAMPLE, "--ocr", "off", "--workers", count) for count in (1, 2))
    assert (one.returncode, one.stdout) == (0, two.stdout)
    assert all(list(node) == ["id", "text", "metadata"] for node in json_lines(one.stdout))
    assert "ocr_required" in one.stderr


def test_search_cites_file_page_and_section(db):
    result = georag("search", "铜的边界品位", "--db", db, "-k", 1)
    assert result.stdout.split("\n")[:2] == [
        "1. reports/资源量估算.pdf, p. 1, 1 工业指标",
        "   铜的边界品位取0.30%，最低工业品位取0.50%，最小可采厚度为1.00m。",
    ]
    assert len(json.loads(georag("search", "铜", "--db", db, "-k", 3, "--json").stdout)) == 3


def test_search_from_syncs_first(tmp_path):
    result = georag("search", "样号00204", "--from", EXAMPLE / "data", "--db", tmp_path / "kb", "-k", 1)
    assert "| ZK002 | 00204 | 192.00 | 194.00 | 1.80 |" in result.stdout
    assert "00201" not in result.stdout


def test_about(db):
    found = json.loads(georag("about", "ZK003", "--db", db, "--json").stdout)
    assert [mention["metadata"]["source_file"] for mention in found["mentions"]] == [
        "data/化验结果.csv",
        "data/钻孔坐标.xlsx",
    ]
    assert georag("about", "ZK999", "--db", db).stdout == "Nothing is known of ZK999.\n"


def test_eval(db, tmp_path):
    def run(*answers):
        lines = [json.dumps({"question": "浮选回收率", "answers": [answer]}) for answer in answers]
        (tmp_path / "gold.jsonl").write_text("\n".join(lines))
        return georag("eval", tmp_path / "gold.jsonl", "--db", db, "--json")

    right = {"source": "reports/选矿试验_扫描件.pdf", "evidence": ["91.4"]}
    scores = json.loads(run(right, right | {"evidence": ["19.4"]}).stdout)
    assert (scores["recall_at_5"], scores["mrr"]) == (0.5, 0.5)
    for wrong in ({"source": "a.pdf"}, right | {"source": "a.pdf"}):
        result = run(right, wrong)
        assert (result.returncode, "line 2" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ("parse", "missing", "--out", "out"),
        ("chunk", EXAMPLE, "--workers", 0),
        ("chunk", EXAMPLE, "--ocr", "maybe"),
        ("chunk", EXAMPLE, "--encoding", "nonsense"),
        ("search", "铜", "--db", "missing"),
    ],
)
def test_a_wrong_call_exits_2_and_leaves_nothing(tmp_path, arguments):
    result = georag(*arguments, cwd=tmp_path)
    assert (result.returncode, "Traceback" in result.stderr, list(tmp_path.iterdir())) == (2, False, [])


def test_the_command_line_never_loads_llama_index(db):
    code = f"""import sys
from georag_li.cli import app
assert not {{"numpy", "pymupdf", "rich"}} & set(sys.modules)
app(["search", "铜", "--db", {str(db)!r}, "--from", {str(EXAMPLE)!r}], standalone_mode=False)
assert "llama_index" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
