import pytest
from conftest import nodes_of, problems, tables, texts
from hypothesis import given
from hypothesis import strategies as st

LINES = ["矿点位于北坡，出露地层为灰岩。", "接触带上发育矽卡岩，地表见孔雀石。", "老硐内取样三件，结果如下。"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "gb18030", "utf-16", "utf-16-be", "utf-32"])
def test_encodings(read, encoding):
    assert texts(read("\r\n".join(LINES).encode(encoding)), "paragraph") == LINES


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("礦脈賦存於安山岩之接觸帶，圍岩蝕變以矽化為主。", "big5"),
        ("El Limón: veins dip 60° and are ±2 m thick.", "cp1252"),
    ],
)
def test_other_legacy_encodings(read, text, encoding):
    assert read(text.encode(encoding)).text == text


@given(st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["utf-8", "gbk"])), min_size=1, max_size=8))
def test_the_encoding_may_change_at_any_line(read, lines):
    document = read(b"\n\n".join(text.encode(encoding) for text, encoding in lines))
    assert [block.text for block in document.blocks] == [text for text, _ in lines]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_an_undecodable_byte_is_marked_with_its_line(read, encoding):
    lines = [line.encode(encoding) for line in LINES]
    document = read(b"\n".join([lines[0], lines[1] + b"\xff", lines[2]]))
    assert texts(document, "paragraph") == [LINES[0], LINES[1] + "\ufffd", LINES[2]]
    assert (document.metadata["status"], document.parsed.problems[0].line) == ("review", 2)


def test_gbk_that_is_also_utf8_is_flagged_until_its_encoding_is_named(read):
    content = "ID,铜,铅\nA1,0.5,0.1\nA2,0.6,0.2".encode("gbk")
    assert "another encoding" in problems(read(content, "a.csv"))[0]
    assert tables(read(content, "a.csv", encoding="gbk"))[0][0] == ["ID", "铜", "铅"]


@given(st.integers(18, 45))
def test_hard_wrapped_chinese_is_rejoined_at_any_width(read, width):
    paragraphs = [
        f"第{n}号矿体呈似层状产出，控制长度460m，平均厚度为6.35m，铜品位最高可达2.18%，平均0.94%，"
        "向北东方向逐渐变薄并且被后期的断层切割，深部尚未封闭。"
        for n in "一二三"
    ]
    lines = []
    for paragraph in paragraphs:
        lines.append("\u3000\u3000")
        for character in paragraph:
            lines += [""] * (len(lines[-1].encode("gbk")) >= 2 * width)
            lines[-1] += character
    assert texts(read("\n".join(lines)), "paragraph") == paragraphs


def test_hard_wrapped_english_keeps_its_spaces(read):
    text = (
        "The lode strikes north, and was traced by trenching for\n420 m. It is hosted by a sheared and altered gold-\n"
        "bearing dolerite, and is open at depth below the old\nworkings.\n\nDrilling is planned."
    )
    assert texts(read(text), "paragraph")[0] == " ".join(text.split("\n")[:4]).replace("gold- ", "gold-")


def headings(document):
    return [(block.level, block.text) for block in document.blocks if block.kind == "heading"]


def test_underlined_and_standard_headings(read):
    assert headings(read("Geology\n=======\n\nText.\n\nFaults\n------\n\nText.")) == [(1, "Geology"), (2, "Faults")]
    assert headings(read("摘要\n本文论述成因。\n前言\n工作始于去年。\n第一章 地质\n地层简单。")) == [
        (1, "摘要"),
        (1, "前言"),
        (1, "第一章 地质"),
    ]


def test_a_numbered_list_is_not_a_run_of_headings(read):
    document = read("一、任务\n完成以下工作。\n1、地质填图\n2、槽探\n3、钻探\n二、成果\n见矿良好。")
    assert headings(document) == [(1, "一、任务"), (1, "二、成果")]
    assert texts(document, "list") == ["1、地质填图", "2、槽探", "3、钻探"]


def test_headings_glued_into_one_line(read):
    filler = "岩石较完整，局部破碎，裂隙中有方解石充填。" * 8
    parts = [
        "2区域地质",
        "2.1地层",
        "区内出露灰岩。" + filler,
        "2.2构造",
        "2.2.1褶皱",
        "本区褶皱不发育。3.25m处见矿，详见2.4节。" + filler,
        "2.2.2断裂特征",
        "断裂以北东向为主。" + filler,
    ]
    document = read("".join(parts))
    assert [block.text for block in document.blocks] == parts
    assert nodes_of(document, chunk_size=250)[-1].metadata["section_path"] == "2区域地质 > 2.2构造 > 2.2.2断裂特征"


def test_markdown(read):
    document = read(
        "# 题\n\n见**矽卡岩**和[规范](https://example.org/a)，面积3km<sup>2</sup>，尺寸2*3*4m。\n\n> 引文\n\n![剖面图](a.png)\n\n"
        "1. 甲\n2. 乙\n\n<table><tr><td rowspan=2>Ⅰ</td><td>$0 . 8$</td></tr><tr><td>1.1</td></tr></table>\n\n"
        "含量 $1 8 . 3 \\times 1 0 ^ { - 6 }$ 的 $\\mathrm { S i O } _ { 2 }$ ，记为 $c_i$。It costs $5 to $10.",
        "a.md",
    )
    assert [(block.kind, block.text) for block in document.blocks if not block.table] == [
        ("heading", "题"),
        ("paragraph", "见矽卡岩和规范，面积3km²，尺寸2*3*4m。"),
        ("paragraph", "引文"),
        ("figure", "剖面图"),
        ("list", "1. 甲"),
        ("list", "2. 乙"),
        ("paragraph", "含量 18.3×10⁻⁶ 的 SiO₂ ，记为 $c_i$。It costs $5 to $10."),
    ]
    assert tables(document) == [[["Ⅰ", "0.8"], ["Ⅰ", "1.1"]]]
    assert "> 引文" in document.text
    assert nodes_of(document)[0].metadata["keywords"].startswith("矽卡岩")


def test_converted_markdown_gets_its_levels_from_the_numbers(read):
    assert headings(read("# 1 地质\n\n文。\n\n# 1.1 地层\n\n文。\n\n# 2 矿体\n\n文。", "a.txt")) == [
        (1, "1 地质"),
        (2, "1.1 地层"),
        (1, "2 矿体"),
    ]


def test_text_stays_text_in_the_markdown(read):
    assert (
        read("# 不是标题\n品位<0.01，见<script>x</script>。").text
        == "\\# 不是标题\n\n品位<0.01，见\\<script>x\\</script>。"
    )
