import csv
import datetime
import io

import openpyxl
import pytest
import xlwt
from conftest import nodes_of, problems, tables, texts
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

ROWS = [
    ["孔号", "自", "至", "Cu/%"],
    ["ZK1", "0.0", "2.0", "0.80"],
    ["ZK1", "2.0", "4.0", "<0.01"],
    ["ZK2", "1.5", "3.0", "-999"],
]


def saved(rows, delimiter=","):
    return "\n".join(delimiter.join(row) for row in rows)


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "content",
    [
        *(saved(ROWS, delimiter) for delimiter in (",", ", ", ";", "\t", "|", " ", "    ", "，")),
        saved(ROWS).replace("\n", "\n\n"),
        saved(ROWS).replace("\n", "\r\r\n"),
        saved([*row, "", ""] for row in ROWS) + "\n,,,,,",
        saved(["", *row] for row in ROWS),
        "sep=;\n" + saved(ROWS, ";"),
        "分析结果,,,\n,,,\n" + saved(ROWS),
        "分析结果\n日期: 2020-01-02\n" + saved(ROWS, "\t") + "\n\n注：空白为未分析。",
        saved([*ROWS[:2], ["# 重测, 第二批"], *ROWS[2:]]),
        saved([*ROWS[:3], *ROWS[::3]]),
        saved([ROWS[0], ["----"] * 4, *ROWS[1:]], "  "),
        saved([f'"{cell}"' for cell in row] for row in ROWS),
    ],
)
def test_however_it_is_saved_it_is_the_same_table(read, content, name):
    document = read(content, name)
    assert (tables(document), problems(document)) == ([ROWS], [])


@given(
    st.lists(
        st.tuples(st.text('ab 岩,;"\n|', max_size=8).map(str.strip), st.decimals(0, 99, places=2).map(str)),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_writes_is_read_back(read, cells, delimiter):
    rows = [["Sample", "Remark", "Density"], *([f"S{index}", *row] for index, row in enumerate(cells))]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    assert tables(read(text.getvalue(), "a.csv")) == [rows]


def test_several_tables_in_one_file(read):
    collars = [["孔号", "X", "Y"], ["ZK1", "10", "20"], ["ZK2", "30", "40"]]
    for between in ("\n\n", "\n", "\n\n孔口坐标\n"):
        assert tables(read(saved(ROWS) + between + saved(collars))) == [ROWS, collars]


def test_a_stacked_header_with_units_heads_every_chunk(read):
    header = [["样号", "品位", "品位"], ["", "Cu", "Au"], ["", "%", "g/t"]]
    nodes = nodes_of(read(saved(header + [[f"H{n}", "0.5", "1.2"] for n in range(200)]), "a.csv"))
    assert len(nodes) > 1
    assert all(node.text.startswith("| 样号 | 品位 Cu % | 品位 Au g/t |") for node in nodes)


@pytest.mark.parametrize(
    ("delimiter", "row"),
    [(",", ["ZK2", "4,5", "6.0", "0.3"]), (" ", ["ZK2", "4.5", "0.3"]), (",", ["ZK2", "4.5", "0.3"])],
)
def test_a_row_whose_columns_are_uncertain_is_flagged(read, delimiter, row):
    document = read(saved([*ROWS, row, ROWS[1]], delimiter))
    assert len(tables(document)[0]) == 6
    assert [problem.line for problem in document.parsed.problems] == [5]


def test_prose_with_commas_and_numbers_is_no_table(read):
    for text in (
        "In 2019, we drilled 12 holes, and hit ore.\nIn 2020, we drilled 30 holes, and found none.",
        "本月完成槽探，共420方，进度正常。\n下月继续施工，约300方，预计完成。",
    ):
        assert tables(read(text)) == []


def test_the_hole_may_be_named_only_by_the_file(read):
    (node,) = nodes_of(read(saved(row[1:] for row in ROWS), "ZK402_化验.csv"))
    assert node.metadata["holes"] == "ZK402"
    assert "ZK402" in node.get_content("embed")


def test_a_long_table_keeps_every_row_and_its_line(read):
    document = read(saved([ROWS[0], *([f"ZK{n // 500}", str(n), str(n + 1), "0.5"] for n in range(9000))]), "a.csv")
    nodes = nodes_of(document)
    assert [line for node in nodes for line in node.text.split("\n")[2:]] == document.text.split("\n")[2:]
    assert all("," not in node.metadata["holes"] for node in nodes)
    assert nodes[-1].metadata["line_end"] == 9001


def test_wrapped_las(read):
    document = read(
        "~V\nVERS. 2.0:\nWRAP. YES:\n~W\nNULL. -999.25:\nWELL. ZK7: WELL\n"
        "~C\nDEPT.M:\nGR.API:\nDEN.G/C3:\n~A\n10.00\n84.20 2.410\n10.50\n-999.25 2.400\n",
        "x.las",
    )
    assert tables(document) == [
        [["DEPT", "GR", "DEN"], ["M", "API", "G/C3"], ["10.00", "84.20", "2.410"], ["10.50", "-999.25", "2.400"]]
    ]
    assert nodes_of(document)[-1].metadata["holes"] == "ZK7"


def test_h0002(read):
    rows = [
        ["H0002", "Version", "4"],
        ["H0501", "Geodetic_datum", "GDA94"],
        ["H0531", "Projection_zone", "51"],
        ["H1000", "Hole_id", "Easting", "Northing", "Au"],
        ["H1001", "", "metres", "metres", "ppm"],
        ["H1003", "", "", "", "0.01"],
        ["D", "A1", "500000", "6681215", "0.80"],
        ["EOF"],
    ]
    document = read(saved(rows, "\t"))
    assert tables(document) == [[rows[3][1:], rows[4][1:], rows[6][1:]]]
    assert "H1003 Lower detection limit. Au: 0.01" in texts(document, "paragraph")
    assert [round(node.metadata["lon_min"]) for node in nodes_of(document) if node.metadata["has_table"]] == [123]


FORMATS = [
    (7, "000", "007"), (0.8, "0.00", "0.80"), (2.675, "0.00", "2.68"), (0.125, "0.0%", "12.5%"), (1234567.8, "#,##0", "1,234,568"),
    (-3.5, "0.0;[Red]0.0", "-3.5"), (-3.5, "0.00_);(0.00)", "(3.50)"), (3.25e-7, "0.00E+00", "3.25E-07"), (0.1 + 0.2, "General", "0.3"),
    (38512640.75, "General", "38512640.75"), (5, '0.0" m"', "5.0 m"), (1094218, '000"°"00"′"00"″"', "109°42′18″"), (0.5, "#.##", ".5"),
    (109.705 / 24, '[h]"°"mm"′"ss"″"', "109°42′18″"), (datetime.date(2020, 9, 14), "m/d/yy", "2020-09-14"),
]  # fmt: skip


def test_a_spreadsheets_numbers_are_as_their_formats_show_them(read):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for row, (value, code, _) in enumerate(FORMATS):
        new.active.append([row, value])
        new.active.cell(row + 1, 2).number_format = code
        sheet.write(row, 0, row)
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    for book in (new, old):
        book.save(content := io.BytesIO())
        assert [row[1] for row in tables(read(content.getvalue(), "a.xls"))[0]] == [shown for *_, shown in FORMATS]


def test_a_sheet_loses_no_hidden_row_raised_digit_or_uncomputed_formula(read):
    book = openpyxl.Workbook()
    for row in (
        ["矿体", CellRichText("矿石量/10", TextBlock(InlineFont(vertAlign="superscript"), "4"), "t")],
        ["Ⅰ", 5],
        ["Ⅱ", 6],
        ["合计", "=B2+B3"],
    ):
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(content := io.BytesIO())
    document = read(content.getvalue(), "a.xlsx")
    assert tables(document)[0][:3] == [["矿体", "矿石量/10⁴t"], ["Ⅰ", "5"], ["Ⅱ", "6"]]
    assert "B4" in problems(document)[0]


def test_a_report_generators_fine_grid_is_the_table_that_a_person_sees(read):
    def cell(text, index, across=0, down=0):
        return f'<Cell ss:Index="{index}" ss:MergeAcross="{across}" ss:MergeDown="{down}"><Data ss:Type="String">{text}</Data></Cell>'

    rows = [cell("土样", 1, 1, 2) + cell("指标", 3, 3), cell("含&amp;#10水率", 3, 1, 1) + cell("液限", 5, 1, 1), ""]
    rows += [cell(name, 1, 1) + cell("28.8", 3, 1) + cell("28.8", 5, 1) for name in ("J1", "J2")]
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    body = "".join(f"<Row>{row}</Row>" for row in rows)
    document = read(
        f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}"><Worksheet ss:Name="P"><Table>{body}</Table></Worksheet></Workbook>',
        "a.xls",
    )
    assert tables(document) == [
        [["土样", "指标", "指标"], ["土样", "含水率", "液限"], ["J1", "28.8", "28.8"], ["J2", "28.8", "28.8"]]
    ]
