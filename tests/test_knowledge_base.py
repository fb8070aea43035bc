import asyncio
import os
import shutil
import sqlite3
import sys
import zlib

import pytest
from conftest import CASES, EXAMPLE
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.retrievers import BaseRetriever

from georag_li import GeoragError, KnowledgeBase


class Letters(BaseEmbedding):
    """Counts characters, with 铜 and `red metal` as one."""

    seen: list[str] = []  # noqa: RUF012 - pydantic copies it
    size: int = 64

    def _get_text_embedding(self, text):
        self.seen.append(text)
        return self._get_query_embedding(text)

    def _get_query_embedding(self, query):
        vector = [0.01] * self.size
        for character in query.replace("red metal", "铜"):
            vector[zlib.crc32(character.encode()) % self.size] += character > "z"
        return vector

    async def _aget_query_embedding(self, query):
        return self._get_query_embedding(query)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "archive"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_text("北矿带铜品位0.85%。", "utf-8")
    (folder / "sub/b.txt").write_text("南矿带见辉钼矿细脉。", "utf-8")
    return folder


@pytest.fixture
def kb(tmp_path, folder):
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(folder)
    return kb


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("kb"))
    kb.sync(EXAMPLE)
    return kb


def sources(kb, query):
    return [hit.metadata["source_file"] for hit in kb.search(query)]


@pytest.mark.parametrize(
    ("query", "source", "evidence"),
    [
        ("铜的边界品位是多少", "reports/资源量估算.pdf", "0.30%"),
        ("浮选回收率", "reports/选矿试验_扫描件.pdf", "91.4%"),
        ("探槽ＴＣ３的真厚度", "notes/踏勘记录.txt", "4.35m"),
        ("zk-002 化验结果", "data/化验结果.csv", "1.58"),
        ("探礦權延續", "web/探矿权公示.html", "7.20km²"),
        ("malachite gossan", "notes/踏勘记录.txt", "孔雀石"),
    ],
)
def test_the_best_hit_answers(example, query, source, evidence):
    retriever = example.as_retriever(similarity_top_k=2)
    assert isinstance(retriever, BaseRetriever)
    best, *_ = retriever.retrieve(query)
    assert (best.metadata["source_file"], evidence in best.text) == (source, True)
    assert asyncio.run(retriever.aretrieve(query))[0].node_id == best.node_id


@pytest.mark.parametrize("query", ["", "   ", "？", 'tokens:"x" AND (', "'; DROP TABLE files; --"])
def test_a_query_is_only_text(example, query):
    assert all(hit.score > 0 for hit in example.search(query))
    assert len(example.files()) == 8


def test_sync_tells_new_changed_moved_and_deleted(kb, folder):
    assert kb.sync(folder).unchanged == ["a.txt", "sub/b.txt"]
    times = (folder / "a.txt").stat()
    (folder / "a.txt").write_text("北矿带铜品位0.58%。", "utf-8")
    os.utime(folder / "a.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    (folder / "sub/b.txt").rename(folder / "c.txt")
    (folder / "d.txt").write_text("东矿带以闪锌矿为主。", "utf-8")
    report = kb.sync(folder)
    assert (report.new, report.changed, report.moved, report.deleted) == (["d.txt"], ["a.txt"], ["c.txt"], [])
    assert [hit.text for hit in kb.search("北矿带", 1)] == ["北矿带铜品位0.58%。"]
    assert sources(kb, "细脉") == ["c.txt"]
    (folder / "c.txt").unlink()
    assert kb.sync(folder).deleted == ["c.txt"]
    assert sources(kb, "细脉") == []


def test_a_moved_file_keeps_all_that_was_read(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "one")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path / "one")
    before = [(hit.text, hit.metadata) for hit in kb.search("铜 ZK001 copper", 50)]
    (tmp_path / "one").rename(tmp_path / "two")
    assert len(kb.sync(tmp_path / "two").moved) == len(kb.files()) == 8
    assert [(hit.text, hit.metadata) for hit in kb.search("铜 ZK001 copper", 50)] == before


def test_changed_settings_index_again_and_are_remembered(kb, folder):
    assert kb.sync(folder, chunk_size=6).changed == ["a.txt", "sub/b.txt"]
    assert len(kb) > 2
    assert KnowledgeBase(kb.path).sync(folder).changed == []


def test_a_scan_waits_until_ocr_is_on(kb, folder):
    shutil.copy(EXAMPLE / "reports/选矿试验_扫描件.pdf", folder / "scan.pdf")
    assert kb.sync(folder, ocr="off").files[1].status == "ocr_required"
    kb.sync(folder, ocr="auto")
    assert sources(kb, "浮选") == ["scan.pdf"]


def test_two_folders_may_hold_the_same_name(kb, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/a.txt").write_text("北矿带铅品位2.1%。", "utf-8")
    kb.sync(tmp_path / "other")
    assert sources(kb, "北矿")[:2] == ["a.txt", "a.txt"]


def test_syncing_a_part_or_the_whole_indexes_nothing_twice(kb, folder, tmp_path):
    assert kb.sync(folder / "sub").unchanged == kb.sync(folder / "sub/b.txt").unchanged == ["sub/b.txt"]
    kb.sync(tmp_path)  # which also holds the knowledge base itself
    assert [state.name for state in kb.files()] == ["archive/a.txt", "archive/sub/b.txt"]


def test_an_empty_folder_does_not_empty_the_index_unasked(kb, folder):
    shutil.rmtree(folder)
    folder.mkdir()
    with pytest.raises(GeoragError, match="unmounted"):
        kb.sync(folder)
    assert len(kb) == 2
    kb.sync(folder, allow_empty=True)
    assert len(kb) == 0


def test_a_file_that_goes_bad_keeps_its_last_version_marked(kb, folder):
    shutil.copy(CASES / "bad-random-bytes.txt", folder / "a.txt")
    assert kb.sync(folder).files[0].status == "rejected"
    assert "last readable version" in kb.search("北矿带")[0].metadata["doubts"]
    (folder / "a.txt").write_text("北矿带已经闭坑。", "utf-8")
    kb.sync(folder)
    assert "doubts" not in kb.search("北矿带")[0].metadata


def test_a_deleted_index_is_rebuilt(kb):
    shutil.rmtree(kb.path / "georag-keywords")
    assert sources(KnowledgeBase(kb.path), "细脉") == ["sub/b.txt"]


def test_a_later_format_is_refused(kb):
    sqlite3.connect(kb.path / "georag.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(GeoragError, match="format version 99"):
        KnowledgeBase(kb.path)


def test_vectors_find_what_keywords_miss_and_follow_the_files(kb, folder):
    assert sources(kb, "red metal") == []
    model = Letters()
    dense = KnowledgeBase(kb.path, embed_model=model)
    dense.sync(folder)
    assert sources(dense, "red metal")[0] == "a.txt"
    model.seen.clear()
    (folder / "a.txt").rename(folder / "sub/a.txt")
    dense.sync(folder)
    assert model.seen == []
    assert sources(dense, "red metal") == ["sub/a.txt", "sub/b.txt"]


def test_two_models_vectors_never_mix(kb, folder):
    for size in (64, 32, 64):
        assert sources(KnowledgeBase(kb.path, embed_model=Letters(size=size)), "red metal")[0] == "a.txt"


def test_a_model_given_by_name_is_remembered(kb, folder, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.models import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers
    from torch import tensor

    tokenizer = Tokenizer(models.WordLevel({"?": 0, "a": 1, "first": 2}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    weights = tensor([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
    SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights)]).save(str(tmp_path / "model"))
    KnowledgeBase(kb.path, embed_model=str(tmp_path / "model")).sync(folder)
    assert sources(KnowledgeBase(kb.path), "first")[0] == "a.txt"


def test_a_missing_extra_is_named(kb, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "chromadb", None)
    with pytest.raises(ImportError, match='"chroma" extra'):
        KnowledgeBase(kb.path, embed_model=Letters()).sync(folder)


def test_about_gathers_a_holes_rows_and_sentences(example):
    mentions = {mention.metadata["source_file"]: mention for mention in example.about("zk-002").mentions}
    assert list(mentions) == ["data/化验结果.csv", "data/钻孔坐标.xlsx", "notes/summary.md", "reports/普查报告.docx"]
    assert not any("| ZK001" in mention.text for mention in mentions.values())
    assert ("depth", 405.8) in [(m.quantity, m.low) for m in mentions["data/钻孔坐标.xlsx"].measurements]
    assert "平均厚度3.15m" in example.about("Ⅱ号矿体").mentions[0].text


def test_about_gives_a_comment_without_repeating_the_paragraph_it_quotes(example):
    text = "".join(mention.text for mention in example.about("Ⅰ号矿体").mentions)
    assert [text.count(words) for words in ("控制长度540m", "关系密切", "视厚度还是真厚度")] == [1, 1, 1]
