import io

import pymupdf
from conftest import CASES, georag, nodes_of, problems, tables, texts
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sheets_of_paper import PROSE, Paper

from georag_li.readers.layout.aligned_tables import aligned_grid
from georag_li.readers.layout.geometry import pieces_of
from georag_li.readers.pdf.second_opinion import check_table
from georag_li.readers.pdf.text_layer import TextLayer

XS = (72, 190, 290, 390, 490)


def long_paper():
    """Long enough that the layout model is asked only where geometry is unsure."""
    paper = Paper(4)
    for page in range(4):
        paper.prose(500, page=page)
    return paper


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.decimals(0, 999, places=2).map(str) | st.just(""), min_size=2, max_size=2), min_size=3, max_size=12
    ),
    st.booleans(),
)
def test_every_value_of_a_table_stays_in_its_column(read, values, ruled):
    rows = [["Hole", "Depth (m)", "Cu (%)", "Au (g/t)"], *([f"DH{n}", f"{n}.5", *row] for n, row in enumerate(values))]
    paper = long_paper()
    paper.table(rows, XS, ruled=ruled)
    assert tables(read(paper.bytes(), "a.pdf")) == [rows]


def test_a_band_row_is_carried_into_each_chunk_beneath_it(read):
    rows = [["Zone", "Tonnes", "Cu (%)", "Au (g/t)"]]
    for band in ("Indicated", "Inferred"):
        rows += [[band], *([f"{band[:3]} lode {n}", f"{n}00,000", f"0.{n}", f"1.{n}"] for n in range(11, 25))]
    paper = Paper()
    paper.table(rows, XS)
    nodes = nodes_of(read(paper.bytes(), "a.pdf"), chunk_size=400)
    assert len(nodes) > 3
    for node in nodes:
        assert ("Ind lode" in node.text) <= ("| Indicated |" in node.text)
        assert ("Inf lode" in node.text) <= ("| Inferred |" in node.text)


def test_a_header_above_the_rules_and_a_distant_currency_sign_join_their_table(read):
    paper = long_paper()
    paper.write(300, 114, "Capital")
    paper.write(400, 114, "Operating")
    rows = [["Mining", "$", "1,200", "340"], ["Milling", "$", "2,500", "615"], ["Camp", "$", "310", "42"]]
    paper.table(rows, (72, 270, 300, 400, 490))
    (table,) = tables(read(paper.bytes(), "a.pdf"))
    assert table[:2] == [["", "Capital", "Operating"], ["Mining", "$ 1,200", "340"]]


def test_a_top_rule_that_leaves_out_the_row_names_keeps_the_header(read):
    paper = long_paper()
    xs = (72, 200, 232, 264, 296, 328, 360)
    years = ["Product", *map(str, range(2015, 2021))]
    rows = [[name, *(f"{n}{m}.25" for m in range(6))] for n, name in enumerate(("Copper", "Gold", "Silver"), 1)]
    paper.write(285, 111, "Year", size=9)
    for y, row in zip((127, 147, 165, 183), (years, *rows), strict=True):
        for x, cell in zip(xs, row, strict=True):
            paper.write(x, y, cell, size=9)
    for start, y in ((198, 100), (198, 116), (70, 133), (70, 190)):
        paper.rule(start, y, 390, y)
    (table,) = tables(read(paper.bytes(), "a.pdf"))
    assert table[1:] == [years, *rows]


def test_the_labels_of_a_framed_bar_chart_are_no_table(read):
    paper = long_paper()
    paper.pdf[0].draw_rect((90, 100, 500, 330))
    for step in range(8):
        paper.write(100, 290 - 24 * step, str(200 * step), size=8)
        paper.write(470, 290 - 24 * step, f"0.{step}", size=8)
    for step in range(5):
        paper.pdf[0].draw_rect((150 + 60 * step, 270 - 24 * step, 170 + 60 * step, 288), fill=(1, 0, 0))
        paper.write(150 + 60 * step, 255 - 24 * step, str(137 + 211 * step), size=8)
        paper.write(150 + 60 * step, 306, f"Zone{step}", size=8)
    document = read(paper.bytes(), "a.pdf")
    assert not tables(document)
    assert "1400" in document.text
    # Also where the layout model takes the frame for a table's.
    labels = [word for word in TextLayer(paper.pdf[0]).page.words if word.y1 < 330]
    assert aligned_grid(pieces_of(labels), []) is None


def test_a_sparse_table_of_falling_levels_is_no_chart(read):
    rows = [["Level", "V1", "V2", "V3"]]
    rows += ([str(500 - 50 * n), *(f"{n}7.5" if n % 3 == vein else "" for vein in range(3))] for n in range(6))
    paper = long_paper()
    paper.table(rows, XS)
    assert tables(read(paper.bytes(), "a.pdf")) == [rows]


def test_two_numbers_in_one_cell_are_flagged_and_get_a_second_opinion(read):
    rows = [["Hole", "From", "To", "Cu"], *([f"DH{n}", f"{n}0.25", f"{n}1.75", f"0.{n}"] for n in range(1, 7))]
    paper = long_paper()
    paper.table([*rows, ["DH8", "8   2", "", "0.8"], ["DH9", "9   1", "", "0.9"]], XS)
    agreed = read(paper.bytes(), "a.pdf")
    assert problems(agreed) == ["two numbers share a cell, so this row's columns may be shifted"] * 2
    assert agreed.blocks[0].confidence == 1


def test_pdfplumber_lowers_the_confidence_of_cells_that_it_reads_otherwise():
    paper = Paper()
    paper.table(
        [["Hole", "From", "To", "Cu"], *([f"DH{n}", f"{n}0.25", f"{n}1.75", f"0.{n}"] for n in range(1, 7))], XS
    )
    page = TextLayer(paper.pdf[0]).page
    grid = aligned_grid(pieces_of(page.words), [])
    grid.cells = [[hole, top + bottom, grade] for hole, top, bottom, grade in grid.cells]
    check_table(paper.pdf[0], page, grid)
    assert grid.confidence == 0.6


def test_a_charts_labels_are_a_figure_with_its_caption(read):
    paper = long_paper()
    paper.pdf[0].draw_bezier((150, 280), (220, 100), (300, 330), (400, 130))
    paper.rule(140, 120, 140, 290)
    paper.rule(140, 290, 410, 290)
    for step in range(5):
        paper.write(120, 290 - 40 * step, f"{step}.0", size=8)
        paper.write(140 + 60 * step, 302, f"{step}00", size=8)
    paper.write(170, 330, "Figure 3. Copper grade against depth")
    document = read(paper.bytes(), "a.pdf")
    (figure,) = [block for block in document.blocks if block.kind == "figure"]
    assert figure.caption == "Figure 3. Copper grade against depth"
    assert {"3.0", "200"} <= {text for text, _ in figure.labels}
    assert not tables(document)
    assert "3.0" in document.text


def test_a_fraction_becomes_latex(read):
    paper = long_paper()
    paper.prose(100, 4)
    paper.write(250, 193, "C = ", font="tiit")
    paper.write(276, 186, "m", font="tiit")
    paper.write(276, 201, "V", font="tiit")
    paper.rule(273, 190, 287, 190)
    paper.write(500, 193, "(2)", font="tiro")
    paper.prose(230, 4)
    document = read(paper.bytes(), "a.pdf")
    assert texts(document, "formula") == [r"C=\frac{m}{V} \tag{2}"]
    assert not problems(document)


def test_a_stamp_up_the_margin_is_furniture_and_typed_rules_need_no_ocr(read):
    paper = long_paper()
    for page in range(4):
        paper.write(60, 700, "For personal use only", page, size=50, rotate=90, color=(0.9, 0.9, 0.9))
        paper.write(72, 300, "Notes " + "_" * 70, page, font="tiro")
    document = read(paper.bytes(), "a.pdf", ocr="off")
    assert document.metadata["status"] == "ok"
    assert "personal" not in document.text
    assert "For personal use only" in texts(document, "furniture")


def test_a_paragraph_goes_on_after_a_table_at_the_top_of_the_next_page(read):
    paper = Paper(3)
    paper.write(72, 687, PROSE)
    paper.write(72, 700, PROSE)
    paper.write(72, 130, "Table 2. Collars", 1)
    paper.table(
        [["Hole", "East", "North", "RL"], *([f"DH{n}", "100", "200", "30"] for n in range(4))], XS, 140, 1, ruled=True
    )
    paper.write(72, 300, "for 420 m.", 1)
    paper.prose(page=2)
    document = read(paper.bytes(), "a.pdf")
    assert f"{PROSE} {PROSE} for 420 m." in texts(document, "paragraph")
    assert next(block.caption for block in document.blocks if block.table) == "Table 2. Collars"


def test_symbol_letters_are_greek(read):
    paper = long_paper()
    x = paper.write(72, 100, "Grains are finer than 20 ")
    paper.write(paper.write(x, 100, "m", font="symb"), 100, "m across.")
    assert "finer than 20 μm across" in read(paper.bytes(), "a.pdf").text.replace("µ", "μ")


def test_draw_marks_a_pages_table(tmp_path):
    result = georag("draw", CASES / "pdf-table-three-pages.pdf", "--out", tmp_path, "--page", 2)
    (path,) = tmp_path.glob("*.png")
    assert (result.returncode, path.name) == (0, "pdf-table-three-pages.pdf.2.png")
    colours = Image.open(io.BytesIO(path.read_bytes())).getcolors(1 << 24)
    assert sum(count for count, (red, green, blue) in colours if green > red + 60 and green > blue + 40) > 1000
    assert "no page 9" in georag("draw", CASES / "pdf-table-three-pages.pdf", "--out", tmp_path, "--page", 9).stderr


def test_a_damaged_page_costs_only_itself(read):
    paper = long_paper()
    pdf = pymupdf.open(stream=paper.bytes())
    pdf.update_object(pdf.page_xref(2), "[1 2]")
    document = read(pdf.tobytes(), "a.pdf")
    assert document.metadata["status"] == "partial"
    assert document.text.count(PROSE) == 9
    assert [problem.page for problem in document.parsed.problems] == [3]
