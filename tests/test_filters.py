import csv
import io
import random

import pandas as pd
import pytest
from conftest import georag
from hypothesis import given
from hypothesis import strategies as st
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

from georag_li import Filters, GeoragError, KnowledgeBase

FILES = {
    "north/2019化验.csv": "孔号,样号,深度/m,Cu/%,Au/(g/t),含水率/%\nZK-001,A1,50,0.57,<0.05,12\nZK-001,A2,150,1.20,0.8,55\n"
    "ZK002,A3,60,0.10,-999,=1+1\nZK002,A4,350,0.80,>10,8\n",
    "north/collars.csv": "孔号,经度,纬度,孔深/m\nZK001,115.40,28.52,180\nZK002,115.50,28.51,420\n",
    "south/assays.csv": "hole,sample,Cu_ppm\nZK001,S1,5700\nZK001,S2,90\n",
    "south/collars.csv": "hole,longitude,latitude\nZK001,110.00,20.00\n",
    "old.csv": "BHID,CU\nB1,0.9\nB2,0.2\n",
    "report.md": "# 2015年报告\n\n## 矿体\n\nⅡ号矿体向北东侧伏，厚度3.2m，铜品位0.30%～0.90%。边界品位为铜2%。"
    "\n\n## 规定\n\n第一百一十七条 矽卡岩中的鑽孔应封孔。",
}


def build(folder, files):
    for name, text in files.items():
        (path := folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    kb = KnowledgeBase(folder / "kb")
    kb.sync(folder / "in")
    return kb


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return build(tmp_path_factory.mktemp("filters"), FILES)


def samples(rows):
    return {
        row.get("样号") or row.get("sample") or row.get("BHID") or row.get("孔号") or row.get("hole") or "prose"
        for row in rows
    }


@pytest.mark.parametrize(
    ("question", "understood", "found"),
    [
        ("铜品位大于0.5%的样品", "Cu > 0.5%", {"A1", "A2", "A4", "S1", "B1", "prose"}),
        ("2019年 铜品位大于0.57%的样品", "Cu > 0.57%; year 2019", {"A2", "A4"}),
        ("Cu >= 5700 ppm and depth < 100 m", "Cu >= 5700 ppm; depth < 100 m", {"A1"}),
        ("samples with more than 1% copper", "Cu > 1%", {"A2"}),
        ("铜0.8%以上，深度不超过200米", "Cu >= 0.8%; depth <= 200 米", {"A2"}),
        ("Cu between 0.5 and 0.6%", "Cu between 0.5 and 0.6%", {"A1", "S1", "prose"}),
        ("holes deeper than 400 m", "depth > 400 m", {"ZK002"}),
        ("Au < 0.1 g/t", "Au < 0.1 g/t", {"A1"}),
        ("Au > 0.01 g/t", "Au > 0.01 g/t", {"A2", "A4"}),
        ("Au < 0.02 g/t", "Au < 0.02 g/t", set()),
        ("Cu > 1% or Au > 5 g/t", "Cu > 1% or Au > 5 g/t", {"A2", "A4"}),
        ("含水率超过50%的土样", "含水率 > 50%", {"A2"}),
        ("厚度大于3m", "thickness > 3 m", {"prose"}),
        ("true width over 3 m", "thickness > 3 m", {"prose"}),
        ("total depth over 400 m", "depth > 400 m", {"ZK002"}),
        ("115.39, 28.51 附近2公里的钻孔", "within 2 km of 115.39, 28.51", {"ZK001", "A1", "A2"}),
        ("东经115°30′ 北纬28°30′36″ 周围500米 铜大于0.5%", "within 0.5 km of 115.5, 28.51; Cu > 0.5%", {"A4"}),
    ],
)
def test_a_question_selects_exactly_the_rows_that_meet_it(kb, question, understood, found):
    assert kb.search(question).understood == understood
    assert samples(kb.iter_rows(question)) == found


@pytest.mark.parametrize(
    ("question", "understood", "found"),
    [
        ("铜品位大于1%的样品", "Cu > 1%", {"A1", "C1"}),
        ("铜品位大于1", "Cu > 1", {"A1", "C1"}),
        ("铜矿品位大于1%", "Cu > 1%", {"A1", "C1"}),
        ("铜含量大于1%", "Cu > 1%", {"A1", "C1"}),
        ("copper grade above 1%", "Cu > 1%", {"A1", "C1"}),
        ("品位大于1%", "grade > 1%", {"A1", "B1", "C1"}),
        ("含量大于1%", "含量 > 1%", {"B2"}),
    ],
)
def test_a_column_named_as_in_the_question_hides_no_other_grades(tmp_path, question, understood, found):
    files = {"a.csv": "样号,Cu/%\nA1,1.5\nA2,0.2\n", "b.csv": "样号,品位/%,含量/%\nB1,2.5,0.3\nB2,0.4,7\n"}
    kb = build(tmp_path, files | {"c.csv": "sample,Copper grade (%)\nC1,3.1\nC2,0.1\n"})
    assert kb.search(question).understood == understood
    assert samples(kb.iter_rows(question)) == found


def test_a_hit_shows_only_its_matching_rows_and_says_when_it_lacks_a_unit(kb):
    hits = {hit.metadata["source_file"]: hit for hit in kb.search("铜品位大于0.85%", 10)}
    assert hits.keys() == {"north/2019化验.csv", "old.csv", "report.md"}
    assert hits["north/2019化验.csv"].text.split("\n")[2:] == ["| ZK-001 | A2 | 150 | 1.20 | 0.8 | 55 |"]
    assert "as printed" in hits["old.csv"].metadata["note"]
    assert "note" not in hits["north/2019化验.csv"].metadata


def test_when_nothing_meets_a_question_it_says_so_and_a_filter_never_relaxes(kb):
    hits = kb.search("铜品位大于50%的样品")
    assert hits.notes == ["Nothing meets Cu > 50%."]
    assert {hit.metadata["unmet"] for hit in hits} == {"Cu > 50%"}
    assert kb.search("铜", filters=Filters("Cu > 50%")) == []
    assert kb.search("铜 只看批注") == []
    for wrong in ("Xx > 3", "Cu > 0.5% and Xx < 3", "Cu is high"):
        with pytest.raises(GeoragError, match="not understood"):
            kb.search("铜", filters=Filters(wrong))


@pytest.mark.parametrize(
    ("filters", "files"),
    [
        (Filters(year=2015), {"report.md"}),
        (Filters(file="south/*", topic="assays"), {"south/assays.csv"}),
        (Filters(section="矿体", data_type="text", min_confidence=0.9), {"report.md"}),
        (Filters(box=(109, 19, 111, 21)), {"south/assays.csv", "south/collars.csv"}),
        (MetadataFilters(filters=[MetadataFilter(key="Cu", value=10000, operator=">")]), {"north/2019化验.csv"}),
        (
            MetadataFilters(
                filters=[
                    MetadataFilter(key="year", value=2016, operator="<"),
                    MetadataFilter(key="Au", value="5 g/t", operator=">"),
                ],
                condition="or",
            ),
            {"report.md", "north/2019化验.csv"},
        ),
        (MetadataFilters(filters=[MetadataFilter(key="file_type", value="csv")], condition="not"), {"report.md"}),
    ],
)
def test_filters_hold_through_the_retriever(kb, filters, files):
    assert {hit.metadata["source_file"] for hit in kb.as_retriever(9, filters=filters).retrieve("铜")} == files


@pytest.mark.parametrize("question", ["II号 NE", "3000 ppm", "第117条", "skarn", "钻孔封孔", "copper ore body"])
def test_other_spellings_find_the_same_passage(kb, question):
    assert kb.search(question)[0].metadata["source_file"] == "report.md"


def test_the_command_writes_matching_rows_with_their_lines_and_no_formulas(kb, tmp_path):
    result = georag(
        "search", "", "--db", kb.path, "--where", "depth < 100 m", "--year", "2018-2019", "--csv", tmp_path / "r.csv"
    )
    assert "Understood: depth < 100 m; year 2018 to 2019" in result.stdout
    rows = list(csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text("utf-8-sig"))))
    assert [(row["样号"], row["line_number"], row["含水率/%"]) for row in rows] == [
        ("A1", "2", "12"),
        ("A3", "4", "'=1+1"),
    ]
    assert georag("search", "", "--db", kb.path, "--year", "2019", "--csv", tmp_path / "r.csv").returncode == 2


@pytest.fixture(scope="module")
def assays(tmp_path_factory):
    draw = random.Random(2)
    frame = pd.DataFrame(
        {
            "sample": f"S{n}",
            "depth": draw.randrange(300),
            "Cu": draw.randrange(0, 200) * 100,
            "Au": draw.choice([None, *range(20)]),
        }
        for n in range(900)
    )
    rows = [(r.sample, r.depth, r.Cu, "-999" if pd.isna(r.Au) else f"{r.Au:.1f}") for r in frame.itertuples()]
    percent = "样号,深度/m,Cu/%,Au/(g/t)\n" + "".join(f"{s},{d},{cu / 10000:.2f},{au}\n" for s, d, cu, au in rows[:500])
    ppm = "sample;depth_m;Cu_ppm;Au_ppm\n" + "".join(
        f"{s};{d};{cu};{au.replace('.', ',')}\n" for s, d, cu, au in rows[500:]
    )
    return build(tmp_path_factory.mktemp("assays"), {"a.csv": percent, "b.csv": ppm}), frame


SIGNS = st.sampled_from(["<", "<=", ">", ">=", "=="])
CONDITIONS = st.one_of(
    st.tuples(SIGNS, st.integers(0, 200)).map(lambda c: (f"Cu {c[0]} {c[1] / 100:.2f}%", f"Cu {c[0]} {c[1] * 100}")),
    st.tuples(SIGNS, st.integers(0, 20)).map(lambda c: (f"Au {c[0]} {c[1] * 1000} ppb", f"Au {c[0]} {c[1]}")),
    st.tuples(SIGNS, st.integers(0, 300)).map(lambda c: (f"depth {c[0]} {c[1]} m", f"depth {c[0]} {c[1]}")),
)


@given(st.lists(CONDITIONS, min_size=1, max_size=3), st.sampled_from([" and ", " or "]))
def test_filters_return_exactly_what_pandas_returns(assays, conditions, joint):
    kb, frame = assays
    ours, theirs = (joint.join(side) for side in zip(*conditions, strict=True))
    found = [row.get("样号") or row["sample"] for row in kb.iter_rows(filters=Filters(ours))]
    assert sorted(found) == sorted(frame.query(theirs)["sample"])
    assert len(kb.rows(filters=Filters(ours))) == len(found)
