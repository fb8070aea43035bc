import pytest
from conftest import nodes_of, problems
from hypothesis import given
from hypothesis import strategies as st

from georag_li import KnowledgeBase, extract_measurements
from georag_li.geology.names import find_names
from georag_li.geology.search_text import search_tokens
from georag_li.geology.terms import lexicon


def found(text):
    return [(m.analyte or m.quantity, round(m.low, 5), round(m.high, 5)) for m in extract_measurements(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("金品位1.2～10.27×10-6，厚0.8m", [("Au", 1.2, 10.27), ("thickness", 0.8, 0.8)]),
        ("单样银1.17×10-6-22.50×10-6", [("Ag", 1.17, 22.5)]),
        ("Ｃｕ品位０．５７％", [("Cu", 5700, 5700)]),
        ("含钨2‰，金86×10⁻⁹，WO₃ 0.4%", [("W", 2000, 2000), ("Au", 0.086, 0.086), ("WO3", 4000, 4000)]),
        ("锌品位最高3.1%，最低0.2%，平均1.4×10-2", [("Zn", 31000, 31000), ("Zn", 2000, 2000), ("Zn", 14000, 14000)]),
        ("Pb、Zn品位分别为1.2%和3.4%", [("Pb", 12000, 12000), ("Zn", 34000, 34000)]),
        ("铅锌矿体平均品位5%", [("grade", 50000, 50000)]),
        ("黄铁矿化岩石品位2.1g/t", [("grade", 2.1, 2.1)]),
        ("银金属量25t，平均品位269克/吨", [("Ag", 25, 25), ("Ag", 269, 269)]),
        ("矿石量85.4×10⁴t", [("tonnage", 854000, 854000)]),
        ("厚度分别为0.5、1.2和3.0m", [("thickness", 0.5, 0.5), ("thickness", 1.2, 1.2), ("thickness", 3, 3)]),
        ("厚20-40cm，延深300m，埋深0.2km", [("thickness", 0.2, 0.4), ("depth", 200, 200)]),
        ("赋存标高+120～-85m", [("elevation", -85, 120)]),
        ("位于950m标高以下", [("elevation", 950, 950)]),
        ("产状230-265°∠60-80°", [("dip_direction", 230, 265), ("dip", 60, 80)]),
        ("走向30°，倾角较陡，为65°，平均70°", [("strike", 30, 30), ("dip", 65, 65), ("dip", 70, 70)]),
        ("2019年施工ZK02孔，孔深453m", [("year", 2019, 2019), ("depth", 453, 453)]),
        ("3m @ 10.8 g/t Au from 36m", [("thickness", 3, 3), ("Au", 10.8, 10.8), ("depth", 36, 36)]),
        (
            "7% zinc, 1.1% lead and 20 g/t silver over 7 metres",
            [("Zn", 70000, 70000), ("Pb", 11000, 11000), ("Ag", 20, 20), ("thickness", 7, 7)],
        ),
        ("Cu 0.5% Pb 0.3% Zn 1%", [("Cu", 5000, 5000), ("Pb", 3000, 3000), ("Zn", 10000, 10000)]),
        ("0.23 g/t (230 ppb) Au", [("Au", 0.23, 0.23), ("Au", 0.23, 0.23)]),
        ("The till is between 2 and 1,200 m thick", [("thickness", 2, 1200)]),
        ("东经111°06′36″-111°30′，北纬34.5°", [("longitude", 111.11, 111.5), ("latitude", 34.5, 34.5)]),
        ("30°15′S, 121°30′E", [("latitude", -30.25, -30.25), ("longitude", 121.5, 121.5)]),
        ("E115 23 24 N28 30 36", [("longitude", 115.39, 115.39), ("latitude", 28.51, 28.51)]),
        ("109° 42′ 18″ 33° 15′ 00″", [("longitude", 109.705, 109.705), ("latitude", 33.25, 33.25)]),
        ("中心点坐标115.39, 28.51", [("longitude", 115.39, 115.39), ("latitude", 28.51, 28.51)]),
        ("西经70度30分", [("longitude", -70.5, -70.5)]),
        ("X=3154260.5，Y=39342180", [("x", 3154260.5, 3154260.5), ("y", 39342180, 39342180)]),
    ],
)
def test_prose(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "金的回收率为93.3%，品位变化系数为190%",
        "斜长石含量30%，石英28%",
        "该类金矿石以黄铁矿为主，含量35-40%",
        "矿体长370m，宽2m，面积12km²，涌水量3m3/h",
        "渗透系数5×10-6m/s，精度5mm+1ppm",
        "均一温度230°C，内摩擦角33°",
        "资金占总额的12%",
        "gold recovery of 85% over a 2km strike length",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "comparator", "statistic"),
    [
        ("Au<0.05g/t", "<", None),
        ("铜品位不低于0.3%", ">=", None),
        ("厚度2000米以上", ">=", None),
        ("平均厚度约3m", "~", "mean"),
        ("金品位最高达9g/t", "=", "max"),
        ("边界品位取0.2%", "=", "cutoff"),
        ("a 0.5 g/t Au cut-off", "=", "cutoff"),
        ("平均品位Au 5.9g/t，Ag 59g/t", "=", "mean"),
    ],
)
def test_bounds_and_statistics(text, comparator, statistic):
    last = extract_measurements(text)[-1]
    assert (last.comparator, last.statistic, last.low) == (comparator, statistic, last.high)


@given(
    st.decimals("0.001", "99", places=3),
    st.sampled_from([("%", 10000), ("×10⁻⁶", 1), ("×10-2", 10000), ("‰", 1000), (" g/t", 1)]),
    st.text("矿体中，。 ", max_size=9),
)
def test_any_grade_converts_exactly_and_points_at_its_text(number, unit, before):
    text = f"{before}钼品位为{number}{unit[0]}，较稳定。"
    (grade,) = extract_measurements(text)
    assert (grade.analyte, grade.low, grade.unit) == ("Mo", float(number * unit[1]), "ppm")
    assert text[grade.start : grade.end] == grade.raw == f"{number}{unit[0]}"


@given(
    st.lists(
        st.sampled_from(
            [*"0159.,，-－+±~°′″%×∠m、 |\nEN", "10-6", "品位", "东经", "厚", "Au", " to ", "分别", "|---|"]
        ),
        max_size=30,
    ).map("".join)
)
def test_no_text_breaks_it(text):
    for measurement in extract_measurements(text):
        assert text[measurement.start : measurement.end] == measurement.raw
        assert measurement.low <= measurement.high


def in_table(header, *rows):
    lines = [header, "|".join(["---"] * len(header.split("|"))), *rows]
    return extract_measurements("\n".join(f"| {line} |" if "---" not in line else f"|{line}|" for line in lines))


def test_a_table_is_read_by_its_columns():
    read = in_table(
        "孔号 | 自/m | 品位/% Cu | Au_ppb | Mo", "ZK1 | 12.5 | <0.01 | 250 | 35", "ZK2 | -999 | NULL | ? | 未检出"
    )
    assert [(m.analyte or m.quantity, m.comparator, m.low, m.unit) for m in read] == [
        ("depth", "=", 12.5, "m"), ("Cu", "<", 100, "ppm"), ("Au", "=", 0.25, "ppm"), ("Mo", "=", 35, None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("header", "meaning"),
    [
        ("Th (m) | x1", ["thickness"]),
        ("Th ppm | x1", ["Th"]),
        ("Th | Layer", []),
        ("Th | Zr", ["Th", "Zr"]),
        ("含水率 W % | Rb/Sr", []),
        ("X | Y", ["x", "y"]),
    ],
)
def test_a_symbol_is_not_always_an_element(header, meaning):
    assert [m.analyte or m.quantity for m in in_table(header, "2 | 3")] == meaning


@pytest.mark.parametrize(
    ("cell", "other", "value"),
    [
        ("0,85", "1", 0.85),
        ("1,250", "0.5", 1250),
        ("1,250", "0,5", 1.25),
        ("1.236,5", "1", 1236.5),
        ("1 236,5", "1", 1236.5),
        ("3.2E+01", "1", 32),
        ("2 %", "1", 20000),
    ],
)
def test_numbers_as_people_type_them(cell, other, value):
    assert in_table("Cu ppm | Zn ppm", f"{cell} | {other}")[0].low == value


@pytest.mark.parametrize(
    ("content", "printed", "doubt"),
    [
        ("铜品位为125%。", "125%", "grade outside"),
        ("中心点位于东经111°75′20″。", "111°75′20″", "minutes or seconds"),
        ("矿体产状135°∠120°。", "∠120°", "dip beyond"),
        ("孔号,自,至,Cu/%\nZK1,1,2,0.5\nZK1,14,12,0.5", "| 14 | 12 |", "ends above its start"),
        ("孔号,自,至,Cu/%\nZK1,1,2,0.5\nZK1,2,3,105", "| 105 |", "grade outside"),
        ('Sample,Cu ppm\nA,"1,250"\nB,800', "1,250", "decimals or thousands"),
    ],
)
def test_impossible_values_are_flagged_and_not_mended(read, content, printed, doubt):
    document = read(content)
    (node,) = nodes_of(document)
    assert (document.metadata["status"], printed in node.text, node.metadata["confidence"]) == ("review", True, 0.5)
    assert doubt in problems(document)[0]
    assert doubt in node.metadata["doubts"]


def bounds(document, **options):
    metadata = nodes_of(document)[-1].metadata
    return tuple(round(metadata[key], 3) for key in ("lon_min", "lon_max", "lat_min", "lat_max") if key in metadata)


@pytest.mark.parametrize(
    ("content", "datum", "expected"),
    [
        ("范围：东经111°10′-112°15′，北纬34°00′-34°30′。", "", (111.167, 112.25, 34, 34.5)),
        ("点号,经度,纬度\nD1,109°42′18″,33°15′00″\nD2,110.5,33.1", "", (109.705, 110.5, 33.1, 33.25)),
        # On a central meridian the longitude is exact, and 3,320,113 m of arc is 30° of latitude.
        ("坐标系：CGCS2000\n孔号,X,Y\nZK1,3320113,37500000", "", (111, 111, 30, 30)),
        ("采用1980西安坐标系，孔口X=3320113，Y=19500000。", "", (111, 111, 30, 30)),
        ("孔号,X,Y\nZK1,500000,3320172", "北京54 中央经线117", (117, 117, 30, 30)),
        ("Datum: GDA94 zone 51\nHole,Easting,Northing\nA1,500000,6681215", "", (123, 123, -30, -30)),
        ("Hole,Easting,Northing\nA1,500000,3318785", "EPSG:32650", (117, 117, 30, 30)),
        ("孔号,X,Y\nZK1,3320113,37500000", "", ()),
        ("坐标系：CGCS2000\n孔号,X,Y\nZK1,3320113,500000", "", ()),
    ],
)
def test_a_node_has_bounds_where_its_place_is_known(read, content, datum, expected):
    assert bounds(read(content, "a.csv" if "\n" in content else "a.txt", datum=datum)) == expected


def test_names():
    names = find_names("Ⅱ号矿体和K4-1矿体由ZK205孔、探槽TC12和PD600控制, and by hole STX014.")
    assert [(name.kind, name.name) for name in names] == [
        ("ore_body", "Ⅱ"), ("ore_body", "K4-1"), ("hole", "ZK205"), ("trench", "TC12"), ("adit", "PD600"), ("hole", "STX014"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "topic"),
    [
        ("样号,Cu/%\nH1,0.5\nH2,0.6", "assays"),
        ("本次估算资源量，按块段求得金属量。", "resource_estimate"),
        ("设计方案：拟施工两孔。", "design"),
        ("今日下雨。", "general"),
    ],
)
def test_topic(read, text, topic):
    assert nodes_of(read(text))[0].metadata["topic"] == topic


@pytest.mark.parametrize(("term", "part"), [("矽卡岩型", "skarn"), ("斑岩铜矿", "斑岩"), ("激电中梯", "激发极化")])
def test_a_term_stays_whole_and_its_parts_still_match(term, part):
    text = f"区内以{term}为主"
    assert [text[found.start : found.end] for found in lexicon().find(text)] == [term]
    assert set(search_tokens(part)) & set(search_tokens(text))


def test_users_extend_the_lexicon(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("脉石以石英为主。", "utf-8")
    KnowledgeBase(tmp_path / "kb").sync(tmp_path / "a.txt")
    assert not KnowledgeBase(tmp_path / "kb").search("QTZ")
    (tmp_path / "terms").mkdir()
    (tmp_path / "terms/minerals.txt").write_text("石英 | QTZ  # our logging code", "utf-8")
    monkeypatch.setenv("GEORAG_LEXICON", str(tmp_path / "terms"))
    assert KnowledgeBase(tmp_path / "kb").search("QTZ")[0].text == "脉石以石英为主。"
