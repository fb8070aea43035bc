import json
import shutil

import openpyxl
import pytest
from conftest import EXAMPLE, georag, tiny_model
from langchain_core.language_models.fake import FakeListLLM
from llama_index.core.llms import CompletionResponse, MockLLM

from georag_li import GeoragError, KnowledgeBase
from georag_li.evaluators import (
    Answer,
    Question,
    compare,
    draft_questions,
    evaluate,
    mine_triples,
    parse_quality,
    plot,
    ragas_scores,
    read_gold,
    tune,
)
from georag_li.langchain import GeoRetriever
from georag_li.readers import parsing

GOLD = EXAMPLE.parent / "gold.jsonl"


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("kb"))
    kb.sync(EXAMPLE)
    return kb


def test_metrics_match_values_worked_out_by_hand():
    """Right hits at ranks 1, 3, 7 and nowhere."""
    questions = [Question(str(rank), [Answer("a", ["yes"])], "odd" if rank < 5 else "far") for rank in (1, 3, 7, 99)]
    figures = evaluate(
        lambda text: [("a", "yes" if n == int(text) else "no!") for n in range(1, 11)], questions, k=2
    ).figures
    assert (figures["recall_at_5"], figures["recall_at_2"], figures["hit_chars"]) == (0.5, 0.25, 3)
    assert figures["mrr"] == 0.369  # (1 + 1/3 + 1/7) / 4
    assert figures["ndcg"] == 0.458  # (1 + 1/2 + 1/3) / 4
    assert figures["by_kind"]["odd"]["intervals"]["recall_at_5"] == [1, 1]
    halves = [Question(str(n % 2), [Answer("a", ["1"])]) for n in range(400)]
    interval = evaluate(lambda text: [("a", text)], halves).figures["intervals"]["recall_at_5"]
    assert interval == pytest.approx([0.451, 0.549], abs=0.006)  # 0.5 ± 1.96 × √(0.25 / 400)


def test_any_retriever_can_be_scored(kb):
    questions = read_gold(GOLD)
    systems = (kb, kb.as_retriever(10), GeoRetriever(knowledge_base=kb, k=10))
    first, *others = ([result.rank for result in evaluate(system, questions).results] for system in systems)
    assert others == [first, first]
    assert first.count(1) > 12


def test_each_miss_is_put_down_to_its_stage(kb):
    source = "reports/资源量估算.pdf"
    questions = [
        Question("孔雀石", [Answer(source, evidence)]) for evidence in (["7.77%"], ["0.30%", "19883"], ["0.30%"])
    ]
    assert [miss.stage for miss in evaluate(kb, questions).misses] == [
        "lost in parsing",
        "cut by chunking",
        "outranked",
    ]


def test_a_gold_set_may_be_a_spreadsheet(tmp_path):
    rows = [
        ["我的问题集"],
        [],
        ["问题", "来源", "证据"],
        ["厚度, 品位？", "a\\b.pdf", "8.60 && 0.85"],
        ["厚度, 品位？", "c.pdf", "8.6m"],
        [],
        ["面积", "c.pdf", "7.2km"],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.csv").write_text("\n".join(";".join(row) for row in rows), "gbk")
    for name in ("a.xlsx", "a.csv"):
        first, second = read_gold(tmp_path / name)
        assert first.answers == [Answer("a/b.pdf", ["8.60", "0.85"]), Answer("c.pdf", ["8.6m"])]
        assert (second.text, second.line) == ("面积", 7)


def test_every_faulty_line_is_named(tmp_path):
    (tmp_path / "g.jsonl").write_text(
        '{"question": "a"}\n\n[1]\n{"question": "a", "answers": [{"source": "s", "evidence": [" "]}]}'
    )
    with pytest.raises(GeoragError, match=r"line 1 .* no 'answers'; line 3 .*; line 4 "):
        read_gold(tmp_path / "g.jsonl")


def test_drafts_are_marked_answerable_and_come_back_from_a_spreadsheet(kb, tmp_path):
    assert georag("draft", "--db", kb.path, "--out", tmp_path / "d.csv", "--count", 8).returncode == 0
    drafts = read_gold(tmp_path / "d.csv")
    assert [draft._replace(line=0) for draft in drafts] == draft_questions(kb, 8)
    report = evaluate(kb, drafts)
    assert report.figures["drafted"] == 8
    assert {miss.stage for miss in report.misses} <= {"outranked"}


def test_an_llms_draft_must_quote_its_passage(kb):
    llm = FakeListLLM(responses=['Here: {"question": "回收率多高？", "evidence": "91.4%"}'])
    (draft,) = draft_questions(kb, 5, llm)
    assert (draft.answers, draft.drafted) == ([Answer("reports/选矿试验_扫描件.pdf", ["91.4%"])], True)


def test_thresholds_set_the_exit_status(kb):
    assert [georag("eval", GOLD, "--db", kb.path, "--min-recall", least).returncode for least in (0.7, 1)] == [0, 1]


def test_ragas_scores_contexts_without_an_llm_and_answers_with_one(kb):
    chunks = [(chunk.metadata["source_file"], chunk.text) for chunk in kb.chunks()]
    right = next(chunk for chunk in chunks if "91.4%" in chunk[1])
    questions = [Question(text, [Answer(right[0], ["91.4%"])]) for text in ("second", "none")]
    report = evaluate(lambda text: [chunks[0], right if text == "second" else chunks[1]], questions)
    assert ragas_scores(report, kb) == {"context_precision": 0.25, "context_recall": 0.5}

    class Judge(MockLLM):
        async def acomplete(self, prompt, **kwargs):
            verdicts = [{"statement": "s", "reason": "r", "verdict": verdict} for verdict in (1, 0)]
            reply = (
                {"statements": verdicts}
                if "verdict" in prompt
                else {"claims" if "claims" in prompt else "statements": ["a", "b"]}
            )
            return CompletionResponse(text=json.dumps(reply))

    scores = ragas_scores(report, kb, Judge(), answer=lambda question: "91.4%")
    assert (scores["faithfulness"], scores["factual_correctness"]) == (0.5, 0.5)


def test_parse_quality_counts_each_kind_of_fault(tmp_path):
    truth = "# 甲章\n\n铜品位0.85%。\n\n## 乙节\n\n厚度3.2m。\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    for folder, name, text in (
        ("in", "a.md", truth.replace("0.85", "0.35").replace("## ", "# ")),
        ("truth", "a.md.md", truth),
    ):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(text, "utf-8")
    figures = {
        "character_error": round(1 / 24, 3),
        "field_f1": 0.5,
        "heading_tree_f1": 0.5,
        "table_cell_f1": 1,
        "paragraph_order": 1,
    }
    assert parse_quality(tmp_path / "in", tmp_path / "truth") == {"a.md": figures}


def test_a_comparison_tells_systems_apart_and_parses_nothing_again(kb, monkeypatch, tmp_path, recwarn):
    monkeypatch.setattr(parsing, "parse_file", None)
    table = compare(EXAMPLE, read_gold(GOLD), knowledge_base=kb, chunk_sizes=[40])
    stock, _, deep, ours, _ = table["recall_at_5"]
    assert stock + 0.2 < deep < ours < 1
    assert table["hit_chars"]["chunks of 40"] < table["hit_chars"]["georag-li"]
    plot(table, "检索效果").savefig(tmp_path / "a.png")
    assert not [warning for warning in recwarn if "missing from font" in str(warning.message)]


def test_a_look_alike_term_gives_the_hard_negative(tmp_path):
    for name, text in (("a.txt", "矽卡岩厚度3.2m。"), ("b.txt", "角岩出露于北坡。")):
        (tmp_path / name).write_text(text, "utf-8")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path)
    (triple,) = mine_triples(kb)
    assert (triple["pos"], triple["neg"]) == (["title: a\n\n矽卡岩厚度3.2m。"], ["title: b\n\n角岩出露于北坡。"])


def test_tuning_learns_leaves_files_out_and_gives_a_model_that_loads(kb, tmp_path):
    tiny_model(tmp_path / "base")
    record = tune(kb, str(tmp_path / "base"), tmp_path / "tuned", epochs=12, learning_rate=3e-3)
    assert record["losses"][-1] < record["losses"][0] / 1.5
    trained_on = (tmp_path / "tuned" / "triples.jsonl").read_text("utf-8")
    unseen = [chunk.text for source in record["left_out"] for chunk in kb.chunks(source)]
    assert unseen
    assert not any(json.dumps(text, ensure_ascii=False)[1:-1] in trained_on for text in unseen)
    shutil.copytree(kb.path, tmp_path / "kb")
    assert len(KnowledgeBase(tmp_path / "kb", str(tmp_path / "tuned")).search("qqq")) == 5
