import io
import json
import math
import re

import docx
import pymupdf
import pytest
from conftest import nodes_of, problems, tables, texts
from drawn_sheets import A1, A3, LAYERS, LEGEND, SAMPLES, Sheet, drill_log, plan, same_label, section
from hypothesis import given, settings
from hypothesis import strategies as st
from sheets_of_paper import PROSE, Paper

from georag_li import Filters, KnowledgeBase
from georag_li.review import Review


def share_read(sheet, figure, reach=12):
    """Read rightly, and boxed where they stand."""
    return sum(
        any(
            same_label(text, read) and math.dist((x, y), ((b[0] + b[2]) / 2, (b[1] + b[3]) / 2)) < reach
            for read, b in figure.labels
        )
        for text, x, y in sheet.labels
    ) / len(sheet.labels)


def assert_bounds(sheet, figure):
    assert figure.extent == pytest.approx(sheet.bounds, abs=(sheet.bounds[2] - sheet.bounds[0]) / 200, rel=0)


@settings(max_examples=8)
@given(st.integers(0, 1000), st.sampled_from(["metres", "kilometres", "degrees"]))
def test_a_vector_plan_is_one_figure(read, seed, ticks):
    sheet = plan(A3, seed, ticks)
    (figure,) = read(sheet.bytes(), "plan.pdf").blocks
    assert share_read(sheet, figure) == 1
    assert_bounds(sheet, figure)
    assert figure.legend == LEGEND
    assert (
        figure.details.items()
        >= {"title": "黄土沟金矿区地形地质图", "scale": "1:2000", "图号": "3", "审核": "总工办"}.items()
    )


def test_a_section_has_no_bounds(read):
    sheet = section()
    (figure,) = read(sheet.bytes(), "section.pdf").blocks
    assert (figure.extent, share_read(sheet, figure)) == (None, 1)


def test_a_scanned_plan(read):
    sheet = plan(seed=3)
    figure = read(sheet.scan(skew=0.7), "plan.jpg").blocks[0]
    assert share_read(sheet, figure) >= 0.9
    assert_bounds(sheet, figure)


def test_a_large_scan_is_read_in_tiles_and_a_label_across_them_is_whole(read):
    sheet = Sheet(A1)
    sheet.margins("黄土沟金矿区7号勘探线剖面图", 2100, 1600)
    for index in range(30):
        sheet.write(700 + 25 * index, 150 + 45 * index, f"ZK{7000 + index} 终孔深度{300 + index}.25m", 10, counts=True)
    pdf = pymupdf.open()
    pdf.new_page(width=A1[0], height=A1[1]).insert_image((0, 0, *A1), stream=sheet.scan(dpi=150))
    assert share_read(sheet, read(pdf.tobytes(), "section.pdf").blocks[0]) >= 0.9


@pytest.mark.parametrize("name", ["log.pdf", "log.jpg"])
def test_a_drill_log_is_tables_by_depth(read, name):
    document = read(drill_log().bytes() if name.endswith("pdf") else drill_log().scan(skew=0.5), name)
    layers, samples = tables(document)
    assert (layers[1:], samples[1:]) == (list(map(list, LAYERS)), list(map(list, SAMPLES)))
    assert document.blocks[0].details["孔口标高"] == "812.35m"
    assert {node.metadata["holes"] for node in nodes_of(document)} == {"ZK701"}
    assert problems(document) == []


def test_a_log_whose_depths_and_thicknesses_differ_is_flagged(read):
    layers = [*LAYERS[:3], ("太华群", "4", "58.40", "28.35", "斜长角闪岩"), LAYERS[4]]
    assert problems(read(drill_log(layers).bytes(), "log.pdf")) == [
        "the thickness 28.35 is not the distance from 33.05 to 58.4"
    ]


def test_text_that_autocad_drew_as_strokes_is_read_from_its_notes(read):
    sheet = section()
    note = sheet.page.add_rect_annot((300, 62, 340, 72))
    note.set_info(title="AutoCAD SHX Text", content="ZK77-1")
    assert "ZK77-1" in dict(read(sheet.bytes(), "cad.pdf").blocks[0].labels)


def test_a_list_of_drawings_and_a_large_table_stay_tables(read):
    rows = [["序号", "图名", "比例尺"], *([str(n), f"{n}线剖面图", "1:2000"] for n in range(1, 4))]
    for size in ((595, 842), A1):
        paper = Paper(size=size)
        paper.table(rows, [70, 130, 300, 400], ruled=True)
        assert tables(read(paper.bytes(), "list.pdf")) == [rows]


def test_a_map_in_a_report_is_a_node_of_its_own(read):
    sheet, paper = plan(seed=1), Paper()
    paper.prose()
    paper.pdf[0].insert_image((40, 160, 555, 524), stream=sheet.scan(dpi=200, kind="PNG"))
    paper.write(72, 545, "Figure 2. Geological map of the prospect")
    paper.prose(top=580)
    document = read(paper.bytes(), "report.pdf")
    assert all(text.startswith(PROSE) for text in texts(document, "paragraph"))
    node = next(node for node in nodes_of(document) if node.metadata["data_type"] == "figure")
    assert node.text.startswith("Figure 2.") and PROSE not in node.text
    holes = [label for label in json.loads(node.metadata["labels"]) if label["kind"] == "hole"]
    assert holes and all(160 < label["box"][1] < 524 for label in holes)
    assert node.metadata["lon_min"] == pytest.approx(111.13, abs=0.01)


def test_a_plan_is_found_by_place_and_by_hole(tmp_path):
    sheet = plan()
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "plan.pdf").write_bytes(sheet.bytes())
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path / "a")
    (hit,) = kb.search("", filters=Filters(near=(111.132, 34.465, 0.01)))
    assert (hit.metadata["scale"], hit.metadata["year"]) == ("1:2000", 2019)
    assert not kb.search("", filters=Filters(near=(111.2, 34.465, 1)))
    hole = next(text for text, _, _ in sheet.labels if text.startswith("ZK"))
    assert [mention.text for mention in kb.about(hole).in_role("drawing")] == [f"黄土沟金矿区地形地质图\n{hole}"]


def test_a_doubtful_label_goes_to_review_alone(tmp_path):
    sheet = section()
    sheet.write(250, 68, "9806", 10, 90)  # it is a number either way up
    sheet.write(400, 68, "6899", 10, 270)
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "section.jpg").write_bytes(sheet.scan())
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path / "a")
    items = Review(kb).queue()
    assert items and all(len(item.cells[0]) < 20 and item.box[2] - item.box[0] < 80 for item in items)
    assert "doubts" not in next(kb.chunks()).metadata


def test_narrow_columns_of_text_are_no_drawing(read):
    paper = Paper()
    paper.write(72, 80, "Plan of drilling", size=14)
    paper.write(72, 100, "Scale 1:5000")
    paper.pdf[0].draw_circle((300, 500), 220)
    for line in range(30):
        paper.write(72, 130 + 13 * line, "all samples were sent to the laboratory")
    assert any("all samples were sent" in text for text in texts(read(paper.bytes(), "page.pdf"), "paragraph"))


def test_print_of_a_few_pixels_is_flagged_and_not_guessed(read):
    paper = Paper()
    paper.prose()
    sheet = plan(seed=1)
    paper.pdf[0].insert_image((40, 160, 555, 524), stream=sheet.scan(dpi=55, kind="PNG"))
    paper.write(72, 545, "Figure 2. Geological map of the prospect")
    document = read(paper.bytes(), "report.pdf")
    assert any("too small to read" in problem for problem in problems(document))
    numbers = [
        label for block in document.blocks for label, _ in block.labels if re.search(r"\d\D+\d|^[A-Z]+\d", label)
    ]
    assert all(any(same_label(label, text) for text, _, _ in sheet.labels) for label in numbers)


def test_a_section_in_a_word_report(read):
    sheet, document = section(), docx.Document()
    document.add_picture(io.BytesIO(sheet.scan()), width=docx.shared.Pt(421))
    document.add_paragraph("图3-1 7号勘探线剖面图")
    document.save(saved := io.BytesIO())
    report = read(saved.getvalue(), "report.docx")
    assert share_read(sheet, report.blocks[0]) >= 0.9
    assert nodes_of(report)[0].text.startswith("图3-1 7号勘探线剖面图")
