import asyncio
import shutil

import pytest
from conftest import EXAMPLE, tiny_model
from langchain_core.language_models.fake import FakeListLLM
from langchain_core.prompts import PromptTemplate
from langchain_core.runnables import RunnablePassthrough
from llama_index.core import MockEmbedding, VectorStoreIndex
from llama_index.core.llms import CompletionResponse, MockLLM
from llama_index.core.query_engine import CitationQueryEngine, RetrieverQueryEngine
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

from georag_li import (
    CollapseDuplicates,
    ConfidenceWeighting,
    Filters,
    GeoNodeParser,
    GeoReader,
    KnowledgeBase,
    Neighbours,
    Reranker,
    RowFilter,
)
from georag_li.langchain import GeoLoader, GeoRetriever, GeoTextSplitter


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    kb = KnowledgeBase(tmp_path_factory.mktemp("kb"))
    kb.sync(EXAMPLE)
    return kb


@pytest.fixture(scope="module")
def nodes():
    return GeoNodeParser().get_nodes_from_documents(GeoReader().load_data(EXAMPLE))


def scored(*items):
    return [
        NodeWithScore(node=TextNode(text=text, metadata=metadata), score=1 - n / 10)
        for n, (text, metadata) in enumerate(items)
    ]


def test_query_engines_answer_and_cite(kb):
    retriever = kb.as_retriever(2)
    assert "91.4%" in str(RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).query("铜回收率"))
    answer = asyncio.run(CitationQueryEngine(retriever, llm=MockLLM()).aquery("铜回收率"))
    assert answer.source_nodes[0].text.startswith("Source 1:")
    assert answer.source_nodes[0].metadata["page_number"] == 1


def test_fusion_with_a_vector_index_joins_the_same_nodes(kb, nodes):
    dense = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=4)).as_retriever(similarity_top_k=len(nodes))
    fused = QueryFusionRetriever(
        [kb.as_retriever(1), dense], llm=MockLLM(), num_queries=1, mode="reciprocal_rerank", similarity_top_k=99
    )
    found = fused.retrieve("铜回收率")
    assert "91.4%" in found[0].text
    assert len(found) == len(nodes)


def test_our_nodes_filter_in_the_users_own_store(kb, nodes):
    index = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=4))
    only_tables = MetadataFilters(filters=[MetadataFilter(key="data_type", value="table")])
    found = index.as_retriever(similarity_top_k=99, filters=only_tables).retrieve("铜")
    filters = Filters("Cu > 1.2%", data_type="table")
    kept = RowFilter(filters=filters).postprocess_nodes(found)
    assert 0 < len(kept) < len(found)
    assert sorted(hit.text for hit in kept) == sorted(hit.text for hit in kb.search("", 99, filters))


def test_an_llms_terms_widen_the_search_but_add_no_conditions(kb):
    class Terms(MockLLM):
        def complete(self, prompt, formatted=False, **kwargs):
            return CompletionResponse(text="回收率 浮选 Cu > 99%")

    assert kb.as_retriever(1).retrieve("zzz") == []
    (hit,) = kb.as_retriever(1, rewrite_llm=Terms()).retrieve("zzz")
    assert "回收率" in hit.text
    assert "unmet" not in hit.metadata


def test_neighbours_come_in_order_from_the_same_file(kb, nodes):
    middle = next(node for node in nodes if node.prev_node and node.next_node)
    found = Neighbours(knowledge_base=kb).postprocess_nodes([NodeWithScore(node=middle, score=1)])
    assert [hit.node_id for hit in found] == [middle.prev_node.node_id, middle.node_id, middle.next_node.node_id]


def test_doubt_lowers_a_rank():
    found = ConfidenceWeighting().postprocess_nodes(scored(("doubtful", {"confidence": 0.5}), ("sure", {})))
    assert [(hit.text, hit.score) for hit in found] == [("sure", 0.9), ("doubtful", 0.75)]


def test_duplicates_collapse_to_the_newest_unless_a_figure_differs():
    text = "Ⅰ号矿体呈似层状产于接触带，走向北东，倾向南东，向深部逐渐变薄，铜平均品位{}。"
    copies = [("0.85%", 2015), ("0.85% ", 2019), ("0.86%", 2020), ("0.85‰", 2021)]
    found = CollapseDuplicates().postprocess_nodes(
        scored(*((text.format(g), {"source_file": f"{y}.doc", "year": y}) for g, y in copies))
    )
    assert [(hit.metadata["year"], hit.metadata.get("also_in")) for hit in found] == [
        (2019, "2015.doc"),
        (2020, None),
        (2021, None),
    ]
    assert found[0].score == 1


@pytest.mark.parametrize("name", ["cross-encoder", "bge-reranker-tiny"])
def test_a_reranker_orders_by_its_models_scores(tmp_path, name):
    import torch

    model, tokenizer = tiny_model(tmp_path / name, scores=True)
    texts = ["copper ore", "gold vein", "drill hole depth", "skarn"]
    with torch.no_grad():
        expected = {
            text: model(**tokenizer("copper", text, return_tensors="pt")).logits.sigmoid().item() for text in texts
        }
    found = Reranker(model=str(tmp_path / name), top_n=3).postprocess_nodes(
        scored(*((t, {}) for t in texts)), query_str="copper"
    )
    assert [hit.text for hit in found] == sorted(texts, key=expected.get, reverse=True)[:3]
    assert found[0].score == pytest.approx(max(expected.values()), abs=1e-4)


def test_a_bge_model_is_loaded_through_flagembedding(tmp_path):
    tiny_model(tmp_path / "bge-tiny-zh")
    shutil.copytree(EXAMPLE / "notes", tmp_path / "in")
    kb = KnowledgeBase(tmp_path / "kb", str(tmp_path / "bge-tiny-zh"))
    kb.sync(tmp_path / "in")
    assert type(kb._embedder._model).__module__.startswith("FlagEmbedding")
    assert len(kb.search("qqq", 2)) == 2  # no keyword matches


def test_langchain_gives_the_same_chunks_and_runs_in_a_chain(kb, nodes):
    chunks = GeoTextSplitter().split_documents(GeoLoader(EXAMPLE).load())
    assert [(c.id, c.page_content, c.metadata.get("page_number")) for c in chunks] == [
        (n.node_id, n.text, n.metadata.get("page_number")) for n in nodes
    ]
    assert GeoTextSplitter(chunk_size=12).split_text("铜品位为0.85%。金品位为1.20g/t。") == [
        "铜品位为0.85%。",
        "金品位为1.20g/t。",
    ]
    prompts = []
    prompt = PromptTemplate.from_template("{context}\n{question}") | (lambda value: prompts.append(value.text) or value)
    chain = (
        {"context": GeoRetriever(knowledge_base=kb, k=1), "question": RunnablePassthrough()}
        | prompt
        | FakeListLLM(responses=["ok"])
    )
    assert asyncio.run(chain.ainvoke("铜回收率")) == "ok"
    assert "91.4%" in prompts[0]
