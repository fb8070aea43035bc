import csv
import json
import shutil
import threading

import httpx
import pytest
from conftest import georag

from georag_li import GeoragError, KnowledgeBase
from georag_li.evaluators import evaluate, read_gold
from georag_li.review import Review
from georag_li.review.server import ReviewServer

ASSAYS = "孔号,自/m,至/m,Cu/%,备注\nZK1,0,2,0.85,\nZK1,2,4,185,=HYPERLINK(1)\nZK1,9,6,0.40,\nZK1,19,16,0.45,\nZK1,29,26,0.50,\n"


@pytest.fixture
def review(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.csv").write_text(ASSAYS, "utf-8")
    (tmp_path / "in" / "b.txt").write_text("=矿体铜品位为120%。\n\n围岩为大理岩。", "utf-8")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path / "in")
    return Review(kb)


def item_with(review, text):
    return next(item for item in review.queue() if text in " ".join(item.cells))


def rich_rows(kb):
    return [row["Cu/%"] for row in kb.iter_rows("Cu > 1%") if "Cu/%" in row]


def test_a_correction_is_searchable_at_once_keeps_the_original_and_can_be_undone(review):
    kb, item = review.knowledge_base, item_with(review, "185")
    review.decide(item, "correct", ["ZK1", "2", "4", "1.85", ""])
    assert rich_rows(kb) == ["1.85"]
    assert "185" in kb.corrections()[0].original
    assert len(review.queue()) == 4
    review.undo(item)
    assert (rich_rows(kb), len(review.queue())) == (["185"], 5)


def test_a_correction_outlives_reparsing_rebuilding_and_moving(review, tmp_path):
    review.decide(item_with(review, "185"), "correct", ["ZK1", "2", "4", "1.85", ""])
    for folder in ("georag-keywords", "georag-values"):
        shutil.rmtree(tmp_path / "kb" / folder)
    (tmp_path / "in" / "a.csv").rename(tmp_path / "in" / "moved.csv")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path / "in", encoding="utf-8", chunk_size=60)
    assert rich_rows(kb) == ["1.85"]


def test_a_correction_whose_source_changed_returns_to_the_queue(review, tmp_path):
    review.decide(item_with(review, "185"), "correct", ["ZK1", "2", "4", "1.85", ""])
    (tmp_path / "in" / "a.csv").write_text(ASSAYS.replace("185", "18.5"), "utf-8")
    review.knowledge_base.sync(tmp_path / "in")
    first = review.queue()[0]
    assert (first.cells[3], "source has changed" in first.doubt, "1.85" in first.earlier) == ("18.5", True, True)
    assert rich_rows(review.knowledge_base) == ["18.5"]
    review.decide(first, "accept")
    assert not any(item.earlier for item in review.queue())


def test_excluding_and_accepting_clear_a_files_status(review):
    kb = review.knowledge_base
    review.decide(item_with(review, "120%"), "exclude")
    assert [chunk.text for chunk in kb.chunks("b.txt")] == ["围岩为大理岩。"]
    assert {state.name: state.status for state in kb.files()} == {"a.csv": "review", "b.txt": "ok"}


@pytest.mark.parametrize(("verdict", "first"), [("accept", "a grade"), ("exclude", "an interval")])
def test_kinds_of_doubt_that_prove_real_move_up(review, verdict, first):
    review.decide(item_with(review, "0.40"), verdict)
    assert review.queue()[0].doubt.startswith(first)


def test_the_queue_goes_to_a_spreadsheet_and_back_and_verdicts_become_gold(review, tmp_path):
    kb, sheet = review.knowledge_base, tmp_path / "q.csv"
    assert georag("review", "--db", kb.path, "--export", sheet).returncode == 0
    rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
    assert not any(cell.startswith("=") for row in rows for cell in row.values())

    def save(**changes):
        next(row for row in rows if "120%" in row["read"]).update(changes)
        with sheet.open("w", encoding="gbk", newline="") as file:
            csv.writer(file, delimiter=";").writerows([rows[0].keys(), *(row.values() for row in rows)])

    next(row for row in rows if "185" in row["read"]).update(corrected="ZK1 | 2 | 4 | 1.85 |")
    save(verdict="maybe")
    with pytest.raises(GeoragError, match="line 6: a verdict is"):
        review.import_verdicts(sheet)
    assert kb.corrections() == []
    save(verdict="更正", corrected="矿体铜品位为1.20%。")
    assert review.import_verdicts(sheet) == 2
    assert review.export_labels(tmp_path / "gold.jsonl") == 2
    assert evaluate(kb, read_gold(tmp_path / "gold.jsonl")).figures["mrr"] == 1


def test_samples_and_search_hits_lead_to_their_source(review):
    assert len({item.id for item in review.sample(4, seed=1)}) == 4
    assert [(item.source, item.line) for item in review.find("大理岩")] == [("b.txt", 3)]


def test_the_server_answers_only_its_own_page(review):
    with ReviewServer(review) as server, httpx.Client(base_url=f"http://{server.host}", trust_env=False) as client:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        key = {"X-Key": server.key}
        assert client.post("/queue", json={}).status_code == 403
        assert client.post("/queue", json={}, headers=key | {"Host": "other.example"}).status_code == 403
        assert client.get("/../georag.sqlite").status_code == 404
        assert server.key not in client.get("/").text
        assert client.post("/source", json={"id": "../a.csv"}, headers=key).status_code == 400
        answer = client.post("/queue", json={}, headers=key)
        assert "access-control-allow-origin" not in answer.headers
        lines = client.post("/source", json={"id": answer.json()["items"][0]["id"]}, headers=key).json()["lines"]
        assert [line for _, line, own in lines if own] == ["ZK1,2,4,185,=HYPERLINK(1)"]
        server.shutdown()


def test_garbled_text_stays_out_of_the_index_and_status_says_why(tmp_path):
    garbled = "矿体呈似层状产于接触带，向深部逐渐变薄。".encode("gbk").decode("latin-1")
    (tmp_path / "a.txt").write_text(f"围岩为大理岩，厚度稳定。\n\n{garbled}", "utf-8")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path)
    assert [chunk.text for chunk in kb.chunks()] == ["围岩为大理岩，厚度稳定。"]
    assert "garbled" in georag("status", "--db", kb.path).stdout
    measures = json.loads(georag("status", "a.txt", "--db", kb.path).stdout)["current"][0]["measures"]
    assert (measures["garbled_share"], measures["chunks"]) == (round(40 / 52, 3), 1)
    (event,) = map(json.loads, next(kb.path.glob("*.jsonl")).read_text("utf-8").splitlines())
    assert (event["decision"], event["status"], list(event["seconds"])) == (
        "indexed",
        "review",
        ["read", "clean", "chunk", "index", "store"],
    )
