import io
import os
import pickle
import shutil
import zipfile
from email.message import EmailMessage

import fsspec
import pytest
from conftest import CASES, EXAMPLE, nodes_of, problems, tables, texts
from llama_index.core import SimpleDirectoryReader

import georag_li
from georag_li import GeoPDFReader, GeoragError, GeoReader, file_extractor

EXAMPLE_FILES = sorted(path.relative_to(EXAMPLE).as_posix() for path in EXAMPLE.rglob("*") if path.is_file())


@pytest.fixture(scope="module")
def example():
    return {document.metadata["source_file"]: document for document in GeoReader().load_data(EXAMPLE)}


def test_a_folder_gives_one_sound_document_a_file(example):
    assert list(example) == EXAMPLE_FILES
    assert {document.metadata["status"] for document in example.values()} == {"ok"}


@pytest.mark.parametrize(
    ("name", "wanted", "unwanted"),
    [
        ("notes/踏勘记录.txt", "探槽TC3揭露矿化体的真厚度为4.35m，刻槽样铜品位0.92%", "\ufffd"),
        ("reports/普查报告.docx", "伴生金0.21×10⁻⁶", "送审稿"),
        ("reports/资源量估算.pdf", "| Ⅰ-2 | 88.0 | 0.75 | 6600 |\n| Ⅱ-1 | 35.2 | 0.47 | 1654 |", "说明书"),
        ("reports/选矿试验_扫描件.pdf", "铜回收率为91.4%", "\ufffd"),
        ("data/钻孔坐标.xlsx", "| ZK001 | 3154260.00 | 39342180.00 | 412.60 | 320.50 |", "None"),
        ("web/探矿权公示.html", "缩减为7.20km²", "办事指南"),
    ],
)
def test_the_example_is_read_as_printed(example, name, wanted, unwanted):
    assert wanted in example[name].text
    assert unwanted not in example[name].text


def test_every_block_has_a_place_and_a_confidence(example):
    for document in example.values():
        for block in document.parsed.body:
            place = block.place
            assert (place.page and place.box) or place.line or place.paragraph or place.sheet, block
            assert 0 < block.confidence <= 1


def test_a_text_blocks_offset_counts_into_the_source(read):
    source = "标题\n\n　　第一段。\n第二段。\n"
    assert [(b.place.line, source[b.place.offset]) for b in read(source).blocks] == [(1, "标"), (3, "第"), (4, "第")]


@pytest.mark.parametrize(
    ("name", "file_type"),
    [
        ("reports/普查报告.docx", "docx"),
        ("reports/资源量估算.pdf", "pdf"),
        ("web/探矿权公示.html", "html"),
        ("data/钻孔坐标.xlsx", "xlsx"),
    ],
)
def test_format_is_told_by_content(read, example, name, file_type):
    document = read((EXAMPLE / name).read_bytes(), "wrong.txt")
    assert (document.metadata["file_type"], document.text) == (file_type, example[name].text)


def test_a_bad_file_costs_only_itself(tmp_path):
    shutil.copy(CASES / "bad-truncated.docx", tmp_path / "a.docx")
    (tmp_path / "b.txt").write_text("铜品位0.5%。", "utf-8")
    (tmp_path / "c.txt").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "d.txt")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "~$lock.docx").write_bytes(b"x")
    documents = GeoReader(workers=2).load_data(tmp_path)
    assert [document.metadata["status"] for document in documents] == ["rejected", "ok", "rejected", "rejected"]
    assert "truncated" in documents[0].metadata["problems"]
    assert nodes_of(documents[0]) == []


def test_a_gbk_file_name_is_readable(tmp_path):
    (tmp_path / os.fsdecode("化验报告.txt".encode("gbk"))).write_text("Cu 0.5%.")
    assert GeoReader().load_data(tmp_path)[0].metadata["source_file"] == "化验报告.txt"


def test_wrong_calls_say_what_is_wrong(tmp_path):
    with pytest.raises(GeoragError, match="no such file"):
        GeoReader().load_data(tmp_path / "missing")
    for options, message in (
        ({"ocr": "yes"}, "auto, off or force"),
        ({"encoding": "gb"}, "unknown encoding"),
        ({"datum": "x"}, "unknown datum"),
    ):
        with pytest.raises(GeoragError, match=message):
            GeoReader(**options)


def test_a_format_reader_takes_its_own_files_from_a_folder():
    documents = GeoPDFReader(ocr="off").load_data(EXAMPLE)
    assert [document.metadata["status"] for document in documents] == ["ok", "ocr_required"]


def test_forced_ocr_reads_a_text_page_from_its_picture():
    (document,) = GeoReader(ocr="force").load_data(CASES / "pdf-encrypted-empty-password.pdf")
    assert "平均厚度1.35m" in document.text
    assert any(block.confidence < 1 for block in document.blocks)


@pytest.mark.parametrize("num_workers", [None, 2])
def test_simple_directory_reader(example, num_workers):
    reader = (
        SimpleDirectoryReader(
            EXAMPLE,
            recursive=True,
            file_extractor=file_extractor(root=EXAMPLE),
            file_metadata=lambda _: {"project": "云杉坳"},
        )
        if num_workers is None
        else SimpleDirectoryReader(EXAMPLE, recursive=True, file_extractor=file_extractor(root=EXAMPLE))
    )
    documents = reader.load_data(num_workers=num_workers)
    assert {d.metadata["source_file"]: (d.id_, d.text) for d in documents} == {
        name: (d.id_, d.text) for name, d in example.items()
    }
    assert all(document.blocks for document in documents)
    (node,) = nodes_of(next(d for d in documents if d.metadata["file_type"] == "html"))
    assert node.metadata.get("project") == ("云杉坳" if num_workers is None else None)
    assert str(EXAMPLE) not in node.get_content("embed") + node.get_content("llm")


def test_simple_directory_reader_on_another_file_system():
    fs = fsspec.filesystem("memory")
    fs.pipe("/archive/sub/note.xyz", "矿体平均厚度为3.2m，铜品位较高。".encode("gbk"))
    (document,) = SimpleDirectoryReader(
        "/archive", fs=fs, recursive=True, file_extractor=file_extractor("/archive")
    ).load_data()
    assert (document.metadata["source_file"], document.text) == ("sub/note.xyz", "矿体平均厚度为3.2m，铜品位较高。")
    assert GeoReader().load_data("/archive", fs=fs)[0].text == document.text


def test_blocks_survive_pickling_and_stay_out_of_serialised_documents(example):
    document = example["data/化验结果.csv"]
    assert tables(pickle.loads(pickle.dumps(document))) == tables(document)
    assert "parsed" not in document.to_dict()


def test_slides(read):
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData

    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "资源量"
    paragraph = slide.placeholders[1].text_frame.paragraphs[0]
    for text in ("矿石量58×10", "4", "t"):
        run = paragraph.add_run()
        run.text = text
        run.font._element.set("baseline", "30000" if text == "4" else "0")
    table = slide.shapes.add_table(3, 2, 0, 0, 100, 100).table
    table.cell(1, 0).merge(table.cell(2, 0))
    for place, text in {(0, 0): "矿体", (0, 1): "Cu/%", (1, 0): "Ⅰ", (1, 1): "0.80", (2, 1): "1.10"}.items():
        table.cell(*place).text = text
    chart = CategoryChartData()
    chart.categories = ["一中段"]
    chart.add_series("Au", [2.5])
    slide.shapes.add_chart(51, 0, 0, 100, 100, chart)
    deck.save(saved := io.BytesIO())
    document = read(saved.getvalue(), "talk.pptx")
    assert (texts(document, "heading"), texts(document, "paragraph")) == (["资源量"], ["矿石量58×10⁴t"])
    assert tables(document) == [[["矿体", "Cu/%"], ["Ⅰ", "0.80"], ["Ⅰ", "1.10"]], [["", "一中段"], ["Au", "2.5"]]]
    assert document.blocks[0].place.page == 1


def test_epub(read, tmp_path):
    from ebooklib import epub

    book = epub.EpubBook()
    chapter = epub.EpubHtml(file_name="1.xhtml", content="<h1>矿床</h1><p>矿石量58×10<sup>4</sup>t。</p>")
    book.add_item(chapter)
    book.add_item(epub.EpubNcx())
    book.spine = [chapter]
    epub.write_epub(tmp_path / "book.epub", book)
    assert "# 矿床\n\n矿石量58×10⁴t。" in read((tmp_path / "book.epub").read_bytes(), "book.epub").text


def test_mail_names_the_attachment_that_it_leaves_unread(read):
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = "化验结果", "lab@example.org", "site@example.org"
    message.set_content("首批样品已经分析完毕，铜品位最高为1.80%。", charset="gbk")
    message.add_attachment(b"1,2", maintype="text", subtype="csv", filename="assay.csv")
    document = read(message.as_bytes(), "mail.eml")
    assert "铜品位最高为1.80%" in document.text
    assert document.metadata["status"] == "partial"
    assert "assay.csv" in problems(document)[0]


def test_a_zip_bomb_is_refused(read):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", b" " * (64 << 20))
    assert "zip bomb" in problems(read(saved.getvalue(), "bomb.docx"))[0]


def test_every_export_loads():
    assert all(getattr(georag_li, name) for name in georag_li.__all__)
