import io
import struct
import zipfile
from pathlib import Path

import msoffcrypto.format.ooxml
import openpyxl
import pymupdf
import pytest
from conftest import CASES, EXAMPLE, georag, nodes_of, problems, tables, texts
from hypothesis import given
from hypothesis import strategies as st

from georag_li import GeoReader, KnowledgeBase

BASE = "http://schemas.openxmlformats.org"
SPACES = (
    f'xmlns:w="{BASE}/wordprocessingml/2006/main" xmlns:m="{BASE}/officeDocument/2006/math" '
    f'xmlns:r="{BASE}/officeDocument/2006/relationships" xmlns:v="urn:v" xmlns:o="urn:o"'
)


def package(body, **parts):
    """A .docx whose other parts are named, and linked, by their kinds."""

    def links(targets):
        items = "".join(
            f'<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>' for kind, target in targets.items()
        )
        return f"<Relationships>{items}</Relationships>"

    with zipfile.ZipFile(saved := io.BytesIO(), "w") as file:
        file.writestr("_rels/.rels", links({"officeDocument": "word/document.xml"}))
        file.writestr("word/_rels/document.xml.rels", links({kind: kind for kind in parts}))
        file.writestr("word/document.xml", f"<w:document {SPACES}><w:body>{body}</w:body></w:document>")
        for kind, content in parts.items():
            file.writestr(
                f"word/{kind}", f"<w:{kind} {SPACES}>{content}</w:{kind}>" if isinstance(content, str) else content
            )
    return saved.getvalue()


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def field(instruction):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{end}"


def embedded(program):
    return f'<w:r><w:object><v:shape><v:imagedata r:id="image"/></v:shape><o:OLEObject ProgID="{program}" r:id="object"/></w:object></w:r>'


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (run("d", '<w:rFonts w:ascii="Symbol"/>') + run("34", '<w:vertAlign w:val="superscript"/>') + run("S"), "δ³⁴S"),
        (run("倾角60") + '<w:r><w:sym w:font="Symbol" w:char="F0B0"/></w:r>', "倾角60°"),
        (run("厚") + run("2.1", "<w:strike/>") + run("2.4m") + run("草稿", "<w:vanish/>"), "厚~~2.1~~2.4m"),
        (field(r"eq \o\ac(○,3)") + run("号脉"), "③号脉"),
        (run("约") + field(r"EQ \f(1,2)"), r"约$\frac{1}{2}$"),
        (run("约") + field(r'SYMBOL 177 \f "Symbol"') + run("5m"), "约±5m"),
    ],
)
def test_runs(read, content, shown):
    assert read(package(paragraph(content))).text == shown


def test_numbers_count_on_restart_and_nest(read):
    levels = [("chineseCountingThousand", "%1、", ""), ("decimal", "%1.%2", "<w:isLgl/>"), ("lowerRoman", "(%3)", "")]
    numbering = '<w:abstractNum w:abstractNumId="0">{}</w:abstractNum>'.format(
        "".join(
            f'<w:lvl w:ilvl="{n}"><w:start w:val="{1 if n else 10}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/>{more}</w:lvl>'
            for n, (form, text, more) in enumerate(levels)
        )
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering += "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{more}</w:num>' for n, more in ((1, ""), (2, restart))
    )
    items = [(1, 0), (1, 1), (1, 2), (1, 2), (1, 1), (1, 0), (1, 1), (2, 0), (2, 0)]
    body = "".join(
        paragraph("文。", f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{n}"/></w:numPr>') for n, level in items
    )
    labels = [block.text.split()[0] for block in read(package(body, numbering=numbering)).blocks]
    assert labels == ["十、", "10.1", "(i)", "(ii)", "10.2", "十一、", "11.1", "一、", "二、"]


def test_a_cover_gives_title_and_year_and_its_boilerplate_is_furniture(read):
    lines = ["编写单位：某地质队", "项目负责：甲", "二〇一九年六月"]
    body = paragraph(run("青山铜矿详查报告", '<w:sz w:val="44"/>')) + "".join(
        map(paragraph, [*lines, "矿区位于青山北坡，交通方便，工作历时两年整。" * 3])
    )
    document = read(package(body), "青山铜矿详查报告终稿.docx")
    assert texts(document, "furniture") == lines
    assert (document.parsed.title, document.metadata["year"]) == ("青山铜矿详查报告", 2019)
    assert {block.place.page for block in document.blocks} == {None}


def test_a_change_is_a_node_of_its_own_type():
    (document,) = GeoReader().load_data(CASES / "word-tracked-changes.docx")
    changes = [node for node in nodes_of(document) if "2.58" in node.text]
    assert [(node.metadata["data_type"], "author" in node.metadata) for node in changes] == [("revision", True)]


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


@pytest.mark.parametrize(
    ("omml", "latex"),
    [
        (f"<m:rad><m:deg>{math(3)}</m:deg><m:e>{math('α×5%')}</m:e></m:rad>", r"\sqrt[3]{\alpha \times5\%}"),
        (
            f'<m:nary><m:naryPr><m:chr m:val="∑"/></m:naryPr><m:sub>{math("i")}</m:sub><m:e>{math("c")}</m:e></m:nary>',
            r"\sum_{i}{c}",
        ),
        (
            f'<m:d><m:dPr><m:begChr m:val="{{"/><m:endChr m:val=""/></m:dPr><m:e>{math("品位")}</m:e></m:d>',
            r"\left\{\text{品位}\right.",
        ),
        (f"<m:sPre><m:sup>{math(87)}</m:sup><m:e>{math('Sr')}</m:e></m:sPre>", "{}^{87}Sr"),
        (
            f"<m:func><m:fName>{math('sin')}</m:fName><m:e><m:acc><m:e>{math('x')}</m:e></m:acc></m:e></m:func>",
            r"\sin{\hat{x}}",
        ),
        (f"<m:m><m:mr><m:e>{math(1)}</m:e><m:e>{math(2)}</m:e></m:mr></m:m>", r"\begin{matrix}1 & 2\end{matrix}"),
    ],
)
def test_omml(read, omml, latex):
    document = read(package(paragraph(f"<m:oMath>{omml}</m:oMath>" + run("（3-1）"))))
    assert texts(document, "formula") == [latex + r" \tag{3-1}"]


def native(version):
    """Q = (V / d) with a subscript on V and a bar on d, in MTEF."""
    new = version == 5

    def char(letter, bar=False):
        head = bytes([2, bar]) if new else bytes([2 | bar << 5])
        return head + struct.pack("<BH", 131, ord(letter)) + (b"\6\0\x11\0" if new else b"\6\x11\0\0") * bar

    def line(content):
        return (b"\1\0" if new else b"\1") + content + b"\0"

    def template(old, now, *slots):
        return (bytes([3, 0, *now, 0]) if new else bytes([3, *old, 0])) + b"".join(slots) + b"\0"

    script = template((15, 1), (27, 0), line(char("i")), b"\1\1" if new else b"\x11")
    fraction = template((14, 0), (11, 0), line(char("V") + script), line(char("d", bar=True)))
    mtef = (
        bytes([version, 1, 1, 3, 0])
        + b"DSMT6\0\0" * new
        + line(char("Q") + char("=") + template((1, 0), (1, 3), line(fraction)))
        + b"\0"
    )
    return struct.pack("<HIHI16x", 28, 0, 0, len(mtef)) + mtef


@pytest.mark.parametrize("version", [3, 5])
def test_equation_objects(read, version):
    document = read(package(paragraph(embedded("Equation.3")), object=native(version)))
    assert (texts(document, "formula"), problems(document)) == ([r"Q=\left(\frac{V_{i}}{\bar{d}}\right)"], [])


@given(st.integers(28, 100), st.binary(max_size=3))
def test_a_damaged_equation_never_costs_the_text(read, place, noise):
    data = native(5)[:place] + noise + native(5)[place + 3 :]
    assert "厚度3m" in read(package(paragraph(embedded("Equation.DSMT4")) + paragraph("厚度3m。"), object=data)).text


def test_a_formula_that_is_only_a_picture_gets_its_ocr_text_and_goes_to_review(read):
    page = pymupdf.open().new_page(width=120, height=36)
    page.insert_text((10, 24), "P=QC", fontsize=18)
    document = read(package(paragraph(embedded("Equation.3")), image=page.get_pixmap(dpi=200).tobytes("png")))
    assert (document.text.replace(" ", ""), document.metadata["status"]) == ("[formula:P=QC]", "review")


def test_an_embedded_workbook_is_a_table(read):
    book = openpyxl.Workbook()
    for row in (["矿体", "Cu/%"], ["Ⅰ", 0.85]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    assert tables(read(package(paragraph(embedded("Excel.Sheet.12")), object=saved.getvalue()))) == [
        [["矿体", "Cu/%"], ["Ⅰ", "0.85"]]
    ]


def test_a_password_opens_the_file_and_is_not_stored(tmp_path):
    (tmp_path / "in").mkdir()
    with (EXAMPLE / "reports/普查报告.docx").open("rb") as plain, (tmp_path / "in/a.docx").open("wb") as locked:
        msoffcrypto.format.ooxml.OOXMLFile(plain).encrypt("s3cret", locked)
    assert problems(GeoReader(passwords=["wrong"]).load_data(tmp_path / "in")[0]) == [
        "needs a password, and none of those given opens it"
    ]
    assert georag("index", tmp_path / "in", "--db", tmp_path / "kb").returncode == 1
    assert (
        georag(
            "index", tmp_path / "in", "--db", tmp_path / "kb", "--password", "wrong", "--password", "s3cret"
        ).returncode
        == 0
    )
    assert KnowledgeBase(tmp_path / "kb").sync(tmp_path / "in").files[0].status == "ok"
    assert not any(b"s3cret" in path.read_bytes() for path in (tmp_path / "kb").glob("georag.sqlite*"))


def test_rtf_as_chinese_word_writes_it(read):
    gbk = "".join(f"\\'{byte:02x}" for byte in "矿石量".encode("gbk"))
    rtf = (
        rf"{{\rtf1\ansi\ansicpg936{{\fonttbl{{\f0\fcharset134 SimSun;}}{{\f1\fcharset2 Symbol;}}}}{{\*\unknown hidden}}\f0 {gbk}"
        rf"58\u215\'3f10{{\super 4}}t, {{\f1 d}} \{{x\}}\par"
        rf"{{\mmath{{\*\moMath{{\mf{{\mnum{{\mr W}}}}{{\mden{{\mr V}}}}}}}}}}\par}}"
    )
    assert [block.text for block in read(rtf, "a.doc").blocks] == ["矿石量58×10⁴t, δ {x}", r"\frac{W}{V}"]
    assert "truncated" in problems(read(rtf[:-9], "a.doc"))[0]


LEGACY = Path(__file__).parent / "legacy"


def shape(document):
    """Writers differ in the space after an automatic number."""
    return [
        (
            block.kind,
            block.level,
            block.text.replace(" ", ""),
            list(block.table or ()),
            bool(block.author),
            block.anchor,
        )
        for block in document.blocks
        if block.kind != "furniture"
    ]


@pytest.mark.parametrize("path", sorted(LEGACY.glob("word-*")), ids=lambda path: path.name)
def test_doc_and_rtf_give_the_blocks_of_the_docx(path):
    old, new = (GeoReader().load_data(file)[0] for file in (path, CASES / f"{path.stem}.docx"))
    assert (old.metadata["file_type"], shape(old)) == (path.suffix[1:], shape(new))


@given(st.integers(0, 10_000), st.binary(min_size=4, max_size=4))
def test_a_damaged_doc_is_read_or_rejected_with_a_cause(read, place, noise):
    data = (CASES / "word-legacy.doc").read_bytes()
    document = read(data[:place] + noise + data[place + 4 :], "a.doc")
    assert document.text or problems(document)
