import itertools
import pickle
import re

import pymupdf
import pytest
from conftest import CASES, EXAMPLE, nodes_of
from hypothesis import given
from hypothesis import strategies as st
from llama_index.core import Document, MockEmbedding, StorageContext, VectorStoreIndex
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import get_leaf_nodes
from llama_index.core.retrievers import AutoMergingRetriever
from llama_index.core.storage.docstore import SimpleDocumentStore

from georag_li import GeoNodeParser, GeoReader

REQUIRED = {
    "source_file",
    "file_type",
    "data_type",
    "section_path",
    "section_title",
    "char_offset",
    "chunk_index",
    "confidence",
    "sha256",
}


def prose(count, start=0):
    return "".join(f"第{n}号样品采自矿体中部，铜品位为{n}.25%，厚度变化不大。" for n in range(start, start + count))


def test_metadata_is_flat_and_complete():
    documents = GeoReader().load_data(EXAMPLE)
    nodes = GeoNodeParser().get_nodes_from_documents(documents)
    for node in nodes:
        assert node.metadata.keys() >= REQUIRED
        assert all(isinstance(value, str | int | float) for value in node.metadata.values())
        assert isinstance(node.metadata["confidence"], float)
    assert len({node.node_id for node in nodes}) == len(nodes)
    assert {node.ref_doc_id for node in nodes} == {document.id_ for document in documents}


def test_a_node_is_embedded_with_its_title_and_section(read):
    document = read(f"# 青山铜矿报告\n\n## 3 矿床\n\n### 3.1 北矿带\n\n{prose(40)}", "a.md")
    last = nodes_of(document)[-1]
    assert (
        last.get_content("embed")
        == f"title: 青山铜矿报告 (a)\nsection_path: 青山铜矿报告 > 3 矿床 > 3.1 北矿带\n\n{last.text}"
    )
    assert last.metadata["section_title"] == "3.1 北矿带"


def test_short_siblings_merge_but_not_with_their_cousins(read):
    document = read("# 地质\n\n## 地层\n\n灰岩。\n\n## 构造\n\n断裂。\n\n# 矿体\n\n## 形态\n\n似层状。", "a.md")
    assert [node.metadata["section_path"] for node in nodes_of(document)] == ["地质 > 地层 | 构造", "矿体 > 形态"]


@pytest.mark.parametrize(
    ("text", "least", "most"),
    [(prose(200), 300, 800), ("The vein is 0.85 m thick at Fig. 3 and dips east. " * 200, 500, 1200)],
    ids=["zh", "en"],
)
def test_long_text_splits_at_sentences_and_overlaps_by_one(read, text, least, most):
    nodes = nodes_of(read(text))
    assert all(least <= len(node.text) <= most for node in nodes[:-1])
    for before, after in itertools.pairwise(nodes):
        assert re.fullmatch(
            r"第[^。]*。|The vein .*? east\.", before.text[after.start_char_idx - before.start_char_idx :]
        )
        assert (before.next_node.node_id, after.prev_node.node_id) == (after.node_id, before.node_id)


def test_paragraphs_that_fit_are_not_cut(read):
    paragraphs = [prose(15, start) for start in (10, 30, 50)]
    assert [node.text for node in nodes_of(read("\n\n".join(paragraphs)), overlap_sentences=0)] == paragraphs


VALUES = ["1.17×10-6～22.50×10-6", "111°06′31.6″", "230-265°∠60-80°", "$a_1 + b_2 = c$", "12,500.75 m", "ZK001-2"]


@given(
    parts=st.lists(st.sampled_from([*VALUES, "矿体呈脉状", "围岩蚀变强烈而且分布很广"]), min_size=5, max_size=60),
    size=st.integers(30, 90),
)
def test_no_cut_falls_inside_a_value_and_nothing_is_lost(parts, size):
    text = "及".join(parts)
    nodes = nodes_of(Document(text=text), chunk_size=size, overlap_sentences=0)
    assert "".join(node.text for node in nodes).replace(" ", "") == text.replace(" ", "")
    assert all(len(node.text) <= size for node in nodes)
    for value in VALUES:
        assert sum(node.text.count(value) for node in nodes) == parts.count(value)


def test_offsets_are_right_on_repeated_text(read):
    document = read("\n\n".join(["重复的段落。" * 100] * 4))
    nodes = nodes_of(document, overlap_sentences=0)
    assert [node.metadata["char_offset"] for node in nodes] == [0, 602, 1204, 1806]
    assert len({node.node_id for node in nodes}) == 4


def test_a_tokenizers_limit_holds_with_the_context(read):
    rows = "".join(f"| H{n} | 0.{n} |\n" for n in range(100))
    document = read(f"# 报告\n\n{prose(60)}\n\n| 样号 | Cu/% |\n|---|---|\n{rows}", "a.md")
    nodes = nodes_of(document, tokenizer=str.encode, chunk_size=400)
    assert all(len(node.get_content("embed").encode()) <= 400 for node in nodes)
    with pytest.raises(Exception, match="needs chunk_size"):
        GeoNodeParser(tokenizer=str.encode)


def test_each_part_of_a_table_has_its_header_and_cites_its_own_pages():
    (document,) = GeoReader().load_data(CASES / "pdf-table-three-pages.pdf")
    parts = [node for node in nodes_of(document) if node.metadata["data_type"] == "table"]
    assert all("| 样号 | 自/m | 至/m | Cu/% | Ag/(g/t) |" in part.text for part in parts)
    assert re.findall(r"H\d{3}", "".join(part.text for part in parts)) == [f"H{n:03}" for n in range(1, 79)]
    with pymupdf.open(CASES / "pdf-table-three-pages.pdf") as pdf:
        printed_on = {sample: page.number + 1 for page in pdf for sample in re.findall(r"H\d{3}", page.get_text())}
    assert len(parts) == 3
    for part in parts:
        pages = [printed_on[sample] for sample in re.findall(r"H\d{3}", part.text)]
        assert (part.metadata["page_number"], part.metadata["page_end"]) == (pages[0], pages[-1])
    assert document.text[parts[1].metadata["char_offset"] :].startswith(re.search(r"\| H.*", parts[1].text)[0])


def test_captions_and_notes_are_repeated_with_each_part(read):
    rows = "".join(f"| H{n} | 0.{n} |\n" for n in range(300))
    nodes = nodes_of(read(f"表3 分析结果\n\n单位：%\n\n| 样号 | Cu |\n|---|---|\n{rows}\n注：空白为未分析。", "a.md"))
    assert len(nodes) > 2
    assert all(n.text.startswith("表3 分析结果\n\n单位：%") and n.text.endswith("注：空白为未分析。") for n in nodes)


def test_code_stays_whole(read):
    code = "\n".join(f"x{n} = {n}" for n in range(400))
    (node,) = [
        node for node in nodes_of(read(f"说明。\n\n```python\n{code}\n```", "a.md")) if node.metadata["has_code"]
    ]
    assert code in node.text
    assert node.metadata["data_type"] == "code"


def test_a_formula_and_a_caption_stay_with_their_paragraphs(read):
    text = f"{prose(25)}按下式计算：\n\n$$\nQ = V d\n$$\n\n式中d为体重。{prose(25)}\n\n{prose(26)}见图1。\n\n图1 矿区地质简图\n\n{prose(25)}"
    chunks = [node.text for node in nodes_of(read(text, "a.md"))]
    assert any("按下式计算：\n\n$$\nQ = V d\n$$\n\n式中d为体重。" in chunk for chunk in chunks)
    assert any("见图1。\n\n图1 矿区地质简图" in chunk for chunk in chunks)


def test_a_comment_is_a_node_with_the_text_it_is_on():
    (document,) = GeoReader().load_data(EXAMPLE / "reports/普查报告.docx")
    (comment,) = [node for node in nodes_of(document) if "视厚度" in node.text]
    assert "平均厚度8.60m" in comment.text
    assert (comment.metadata["data_type"], comment.metadata["section_title"]) == ("comment", "2.1 Ⅰ号矿体")


def test_summaries_are_first_paragraphs(read):
    nodes = nodes_of(read(f"# 矿体\n\n共有三条矿体。\n\n{prose(40)}", "a.md"), include_summaries=True)
    assert [node.text for node in nodes if node.metadata["data_type"] == "summary"] == ["共有三条矿体。"]


def test_an_edit_changes_only_its_own_chunks_id(tmp_path):
    def ids(last):
        (tmp_path / "a.md").write_text(f"# 甲\n\n{prose(20)}\n\n# 乙\n\n{prose(20)}{last}", "utf-8")
        return [node.node_id for node in nodes_of(GeoReader().load_data(tmp_path)[0])]

    first, again, edited = ids(""), ids(""), ids("补充。")
    assert first == again
    assert (edited[0] == first[0], edited[1] == first[1]) == (True, False)


def test_parents_work_with_auto_merging(read):
    document = read(f"# 矿体\n\n{prose(70)}", "a.md")
    nodes = nodes_of(document, include_parents=True)
    storage = StorageContext.from_defaults()
    storage.docstore.add_documents(nodes)
    index = VectorStoreIndex(get_leaf_nodes(nodes), storage_context=storage, embed_model=MockEmbedding(embed_dim=4))
    (merged,) = AutoMergingRetriever(index.as_retriever(similarity_top_k=10), storage).retrieve("铜")
    assert merged.node.text == document.text


def test_a_document_from_another_reader_keeps_its_metadata_and_offsets():
    text = f"第一章 绪论\n{prose(20)}\n第二章 矿体\n{prose(20, 50)}"
    document = Document(
        text=text,
        metadata={"file_name": "b.txt", "owner": "队部", "secret": "x"},
        excluded_embed_metadata_keys=["secret"],
    )
    first, second = nodes_of(document)
    assert second.metadata.keys() >= REQUIRED
    assert (second.metadata["section_path"], second.metadata["source_file"]) == ("第二章 矿体", "b.txt")
    assert text[second.metadata["char_offset"] :].startswith("第二章 矿体")
    assert "owner: 队部" in first.get_content("embed")
    assert "secret" not in first.get_content("embed")


def test_blocks_lost_in_a_docstore_are_read_again_from_the_markdown():
    (document,) = GeoReader().load_data(EXAMPLE / "reports/资源量估算.pdf")
    store = SimpleDocumentStore()
    store.add_documents([document])
    restored = nodes_of(store.get_document(document.id_))
    assert [(n.text, n.metadata["char_offset"]) for n in restored] == [
        (n.text, n.metadata["char_offset"]) for n in nodes_of(document)
    ]


def test_edited_text_outranks_the_blocks(read):
    document = read("铜品位0.85%，联系电话12345。")
    document.set_content("铜品位0.85%。")
    assert [node.text for node in nodes_of(document)] == ["铜品位0.85%。"]


def test_ingestion_pipeline_skips_unchanged_documents():
    parser = pickle.loads(pickle.dumps(GeoNodeParser(tokenizer=str.encode, chunk_size=2000)))
    pipeline = IngestionPipeline(
        transformations=[parser, MockEmbedding(embed_dim=4)],
        docstore=SimpleDocumentStore(),
        docstore_strategy="duplicates_only",
    )
    nodes = pipeline.run(documents=GeoReader().load_data(EXAMPLE / "data"))
    assert [node.metadata["holes"] for node in nodes] == ["ZK001", "ZK002", "ZK003", "ZK001, ZK002, ZK003"]
    assert pipeline.run(documents=GeoReader().load_data(EXAMPLE / "data")) == []


def test_the_model_is_told_of_a_doubt(read):
    index = VectorStoreIndex(nodes_of(read("刻槽样铜品位为125%。")), embed_model=MockEmbedding(embed_dim=4))
    assert "doubts: a grade outside 0–100%: 125%" in str(index.as_query_engine(llm=MockLLM()).query("铜品位"))
