import json

import pytest
from conftest import georag
from hypothesis import given
from hypothesis import strategies as st
from llama_index.core import Document, PropertyGraphIndex
from llama_index.core.graph_stores.types import KG_RELATIONS_KEY
from llama_index.core.llms import MockLLM
from llama_index.core.schema import TextNode

from georag_li import GeoNodeParser, GeoRelationExtractor, KnowledgeBase


def edges(text, section=""):
    node = TextNode(text=text, metadata={"section_path": section})
    return {(e.source_id, e.label, e.target_id) for e in GeoRelationExtractor()([node])[0].metadata[KG_RELATIONS_KEY]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ⅰ号矿体赋存于太华群片麻岩中。", {("Ⅰ号矿体", "hosted_in", "太华群"), ("Ⅰ号矿体", "hosted_in", "片麻岩")}),
        ("K3矿脉分布于矿区东部，受F3断裂控制，长度760m。", {("K3矿脉", "controlled_by", "F3断裂")}),
        (
            "Ⅱ号矿体由ZK101、ZK102等2个钻孔控制。",
            {("ZK101", "intersects", "Ⅱ号矿体"), ("ZK102", "intersects", "Ⅱ号矿体")},
        ),
        ("ZK003孔在152.3m处见到Ⅰ号矿体。", {("ZK003", "intersects", "Ⅰ号矿体")}),
        ("Ⅰ号矿体与花岗闪长斑岩有成因联系。", {("Ⅰ号矿体", "genetically_related_to", "花岗闪长斑岩")}),
        ("与成矿关系密切的蚀变有硅化。", {("成矿", "genetically_related_to", "硅化")}),
        ("花山岩体侵入于太华群中。", {("太华群", "older_than", "花山岩体")}),
        ("熊耳群角度不整合覆盖于太华群之上。", {("太华群", "older_than", "熊耳群")}),
        ("K2矿脉呈似板状、透镜状产于F2断裂带内（图4-1）。", {("K2矿脉", "hosted_in", "F2断裂带")}),
        ("F4断裂控制K4矿脉的产出。", {("K4矿脉", "controlled_by", "F4断裂")}),
        ("F2断层晚于F1断层。", {("F1断层", "older_than", "F2断层")}),
        ("雷门沟钼矿位于花山岩体附近。", {("雷门沟钼矿", "near", "花山岩体")}),
        ("Ⅰ号矿体的金属矿物主要为黄铁矿。", {("Ⅰ号矿体", "contains", "黄铁矿")}),
        (
            "The Sovereign Lode is hosted in the Walter Williams Formation.",
            {("Sovereign Lode", "hosted_in", "Walter Williams Formation")},
        ),
        ("Hole CVRC012 intersected the Sovereign Lode at 84 m.", {("CVRC012", "intersects", "Sovereign Lode")}),
        (
            "| 孔号 | 矿体编号 | 厚度/m |\n|---|---|---|\n| ZK1 | Ⅰ | 2.1 |\n| ZK2 | 未见矿 | |",
            {("ZK1", "intersects", "Ⅰ号矿体")},
        ),
    ],
)
def test_what_a_sentence_or_row_states(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "ZK004孔未见矿。",
        "ZK004未揭露Ⅰ号矿体。",
        "Ⅰ号矿体不受F1断裂控制。",
        "Ⅰ号矿体与花岗岩无关。",
        "Ⅰ号矿体可能与花岗岩有关。",
        "设计ZK005揭露Ⅰ号矿体。",
        "Ⅰ号矿体是否受F1断裂控制？",
        "Hole CVRC013 did not intersect the Sovereign Lode.",
        "Hole CVRC013 never intersected the Sovereign Lode.",
    ],
)
def test_what_is_denied_or_only_supposed_is_no_edge(text):
    assert edges(text) == set()


def test_a_heading_gives_the_subject_and_the_deposit():
    assert edges("分布标高600m，由ZK802控制。", "4 矿床地质 > 4.2.2刘秀沟Ⅳ号矿体") == {
        ("刘秀沟/ZK802", "intersects", "刘秀沟/Ⅳ号矿体")
    }


WORDS = "Ⅰ号矿体 ZK1 F1断裂 太华群 花岗岩 上宫金矿 受 控制 与 有关 的 产于 中 由 、 ， ； 等 见 矿 被 切割 ( hosted in 。".split()


@given(st.lists(st.sampled_from(WORDS), max_size=20).map("".join))
def test_every_edge_cites_words_of_its_passage(text):
    for edge in GeoRelationExtractor()([TextNode(text=text)])[0].metadata[KG_RELATIONS_KEY]:
        assert edge.properties["evidence"] in text
        assert edge.source_id != edge.target_id


def test_property_graph_index_needs_no_model():
    document = Document(
        text="# 上宫金矿\n\nⅠ号矿体受F1断裂控制。\n\n" + "# 康山金矿\n\n" + "地形陡峻。" * 150 + "Ⅰ号矿体受F7断裂控制。"
    )
    index = PropertyGraphIndex(
        GeoNodeParser(chunk_size=60).get_nodes_from_documents([document]),
        kg_extractors=[GeoRelationExtractor()],
        llm=MockLLM(),
        embed_kg_nodes=False,
    )
    ((source, edge, target),) = index.property_graph_store.get_triplets(entity_names=["上宫/Ⅰ号矿体"])
    assert (source.label, edge.label, target.id) == ("ore_body", "controlled_by", "上宫/F1断裂")
    assert edge.properties["evidence"] == "Ⅰ号矿体受F1断裂控制。"


FILES = {
    "黄土沟金矿普查报告.md": "# 矿体特征\n\nⅠ号矿体由ZK001、ZK002等2个钻孔控制。Ⅰ号矿体平均厚度3.2m，金平均品位4.51g/t。\n\n"
    "ZK001终孔深度305.2m，在120.5m处见矿。\n\n# 矿床成因\n\n金矿化与燕山期花岗斑岩关系密切。",
    "黄土沟金矿详查报告.md": "# 资源量\n\nⅠ号矿体平均厚度3.15m，金平均品位5.20×10⁻⁶。",
    "青石峪金矿报告.md": "# 矿体\n\nⅠ号矿体平均厚度9.9m。Ⅰ号矿体与闪长玢岩有成因联系。",
    "综述.md": "# 侵入岩\n\n区内侵入岩的成因、与之相关的侵入岩分类，以及各号矿体的编号原则见附录。",
    "孔口.csv": "孔号,经度,纬度,孔深/m\nZK001,111.1234,34.4321,350.20\nZK002,111.1301,34.4302,280.00\n",
    "化验.csv": "孔号,样号,自/m,至/m,Au/(g/t)\nZK001,007,120.5,122.0,5.60\nZK001,008,122.0,123.5,<0.05\nZK009,009,1,2,0.3\n",
    "土壤.csv": "样号,经度,纬度,Au/ppb\nT1,111.2,34.5,12\n",
}


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "archive").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, "utf-8")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(folder)
    return kb, folder


def test_about_a_hole(project):
    dossier = project[0].about("zk001")
    assert [m.metadata["source_file"] for role in ("collar", "intercepts") for m in dossier.in_role(role)] == [
        "孔口.csv",
        "化验.csv",
    ]
    assert "ZK001 intersects Ⅰ号矿体" in map(str, dossier.relations)
    assert all(edge.citation.startswith("黄土沟金矿普查报告.md") for edge in dossier.relations)
    (depth,) = dossier.disagreements
    assert (depth.what, sorted(figure.value for figure in depth.figures)) == ("depth", [305.2, 350.2])


def test_rounding_and_another_deposit_are_no_disagreement(project):
    (grade,) = project[0].about("Ⅰ号矿体").disagreements
    assert (grade.what, sorted(figure.value for figure in grade.figures)) == ("mean grade Au", [4.51, 5.2])
    assert {m.metadata["source_file"] for m in project[0].about("青石峪金矿Ⅰ号矿体").mentions} == {"青石峪金矿报告.md"}


def test_questions_follow_edges(project):
    first = project[0].as_retriever(1).retrieve("与Ⅰ号矿体成因相关的侵入岩")[0]
    assert first.metadata["relation"] == "Ⅰ号矿体 genetically related to 闪长玢岩"
    first = project[0].search("与黄土沟金矿Ⅰ号矿体成因相关的侵入岩")[0]
    assert first.excerpt("") == "金矿化与燕山期花岗斑岩关系密切。"


def test_edges_keep_step_with_syncs(project):
    kb, folder = project
    (folder / "青石峪金矿报告.md").write_text("Ⅰ号矿体受F9断裂控制。", "utf-8")
    (folder / "黄土沟金矿普查报告.md").unlink()
    kb.sync(folder)
    assert [(edge.source.id, edge.relation, edge.target.id) for edge in kb.relations()] == [
        ("青石峪/Ⅰ号矿体", "controlled_by", "青石峪/F9断裂")
    ]


def test_geojson_and_about_from_the_command_line(project, tmp_path):
    db, out = project[0].path, tmp_path / "points.geojson"
    assert georag("geojson", out, "--db", db).returncode == 0
    points = {f["properties"]["feature_name"]: f for f in json.loads(out.read_text("utf-8"))["features"]}
    assert sorted(points) == ["007", "008", "T1", "ZK001", "ZK002"]
    assert (
        points["007"]["geometry"]
        == points["ZK001"]["geometry"]
        == {"type": "Point", "coordinates": [111.1234, 34.4321]}
    )
    assert [points[name]["properties"]["Au/(g/t)"] for name in ("007", "008")] == [5.6, "<0.05"]
    assert georag("geojson", out, "--db", db).returncode == 2  # it is never written over
    shown = georag("about", "ZK001", "--db", db).stdout
    assert shown.index("Figures that disagree") < shown.index("Collars") < shown.index("Relations")
    assert (
        json.loads(georag("about", "ZK001", "--db", db, "--json").stdout)["relations"][0]["source"]["scope"] == "黄土沟"
    )


@pytest.mark.parametrize("run", ["常", "东", "呈脉状", "断裂", "等", "中内"])
def test_a_long_run_of_one_word_is_read_at_once(run):
    assert edges(f"甲{run * (280 // len(run))}乙受{run * (280 // len(run))}丙控制，K1矿脉。") == set()
