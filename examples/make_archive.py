"""Write `examples/archive`: an invented copper project, with the faults that real archives have.

python examples/make_archive.py
"""

import io
import random
from pathlib import Path

import docx
import openpyxl
import pymupdf
from PIL import Image, ImageFilter

ARCHIVE = Path(__file__).parent / "archive"
HOLES = [
    ("ZK001", 3154260.0, 39342180.0, 412.6, 320.5),
    ("ZK002", 3154340.0, 39342260.0, 436.1, 405.8),
    ("ZK003", 3154420.0, 39342340.0, 451.9, 268.0),
]


def save(name, data):
    (ARCHIVE / name).parent.mkdir(parents=True, exist_ok=True)
    (ARCHIVE / name).write_bytes(data)


def field_notes():
    """GBK, hard-wrapped in the middle of a number, with full-width digits."""
    text = """云杉坳铜矿踏勘记录
2019年4月12日

一、位置与交通
　　矿区位于云杉坳村北东约３km，中心点地理坐标为东经115°23′
24″，北纬28°30′36″。有简易公路通至沟口，雨季不能通行载重
汽车，钻机须拆开后由人力搬运上山。
二、地表矿化
　　接触带上发育石榴子石矽卡岩，地表见孔雀石薄膜和褐铁矿铁帽
，沿走向断续出露约６２０m。探槽ＴＣ３揭露矿化体的真厚度为4.
35m，刻槽样铜品位０．９２％，伴生银18.6×10-6。
三、建议
　　先做激电中梯扫面，再对异常中心进行钻探验证。
"""
    save("notes/踏勘记录.txt", text.replace("\n", "\r\n").encode("gbk"))


def english_summary():
    save(
        "notes/summary.md",
        b"""# Yunshan'ao copper project: summary for partners

March 2021

## Geology

The deposit is a **copper skarn** at the contact of a granodiorite porphyry with Carboniferous limestone.
Chalcopyrite and bornite fill fractures in garnet skarn.

## Best intercept

Hole ZK002 returned 12.0 m at 1.34% Cu from 186.0 m. The zone is open at depth.

## Compositing

Grades are weighted by sample length:

$$
C = \\frac{\\sum_i c_i l_i}{\\sum_i l_i}
$$
""",
    )


def assays():
    """GBK, with a title above the header, a row of units, and marks for missing values."""
    draw = random.Random(7)
    lines = ["云杉坳矿区钻孔基本分析结果,,,,,", "孔号,样号,自,至,Cu,Ag", ",,m,m,%,g/t"]
    best = ["1.12", "1.58", "0.96", "1.80", "1.35", "1.23"]
    for (hole, *_), top in zip(HOLES, (142, 186, 98), strict=True):
        for index in range(6):
            copper = best[index] if hole == "ZK002" else f"{draw.uniform(0.15, 0.95):.2f}"
            silver = draw.choice(["<0.5", "-999", *[f"{draw.uniform(2, 30):.1f}"] * 4])
            lines.append(
                f"{hole},{hole[2:]}{index + 1:02},{top + 2 * index:.2f},{top + 2 * index + 2:.2f},{copper},{silver}"
            )
    save("data/化验结果.csv", "\r\n".join(lines).encode("gbk"))


def collars():
    """A merged header, and formats that show 3154260 as 3154260.00."""
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "孔口坐标"
    for row in (["坐标系：CGCS2000"], ["孔号", "坐标", None, "孔口标高/m", "孔深/m"], [None, "X", "Y"], *HOLES):
        sheet.append(row)
    for cells in ("A2:A3", "B2:C2", "D2:D3", "E2:E3"):
        sheet.merge_cells(cells)
    for row in sheet["B4:E6"]:
        for cell in row:
            cell.number_format = "0.00"
    book.save(ARCHIVE / "data/钻孔坐标.xlsx")


def report():
    """Merged cells, raised digits, a running head and a reviewer's comment."""
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "云杉坳铜矿普查报告（送审稿）"
    document.add_heading("云杉坳铜矿普查报告", 0)
    document.add_paragraph("2020年11月")
    document.add_heading("1 矿区地质", 1)
    document.add_paragraph(
        "本区出露石炭系灰岩，燕山期花岗闪长斑岩沿北东向断裂侵入，接触带发育矽卡岩化、硅化和绿泥石化。"
    )
    document.add_heading("2 矿体特征", 1)
    document.add_heading("2.1 Ⅰ号矿体", 2)
    paragraph = document.add_paragraph("该矿体呈似层状产于接触带，产状135°∠52°，控制长度540m。")
    thickness = paragraph.add_run("平均厚度8.60m")
    paragraph.add_run("，铜平均品位0.85%，伴生金0.21×10")
    paragraph.add_run("-6").font.superscript = True
    paragraph.add_run("。矿体由ZK001、ZK002控制，与花岗闪长斑岩关系密切。")
    document.add_comment(thickness, "这是视厚度还是真厚度？请按倾角换算。", author="审稿人")
    document.add_heading("2.2 Ⅱ号矿体", 2)
    document.add_paragraph("该矿体呈透镜状产于斑岩内部，平均厚度3.15m，铜平均品位0.47%。")
    document.add_paragraph("表2-1 矿体特征一览表")
    rows = [
        ["矿体", "厚度/m", "品位/%", ""],
        ["", "", "Cu", "Mo"],
        ["Ⅰ", "8.60", "0.85", "<0.01"],
        ["Ⅱ", "3.15", "0.47", "0.030"],
    ]
    table = document.add_table(len(rows), 4, "Table Grid")
    for first, last in (((0, 0), (1, 0)), ((0, 1), (1, 1)), ((0, 2), (0, 3))):
        table.cell(*first).merge(table.cell(*last))
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            if text:
                table.cell(r, c).text = text
    (ARCHIVE / "reports").mkdir(exist_ok=True)
    document.save(ARCHIVE / "reports/普查报告.docx")


def write(page, x, y, text, size=10.5):
    writer = pymupdf.TextWriter(page.rect)
    writer.append((x, y), text, font=pymupdf.Font("cjk"), fontsize=size)
    writer.write_text(page)


def ruled_table(page, top, rows):
    for r, row in enumerate(rows):
        for c, text in enumerate(row):
            page.draw_rect((72 + 110 * c, top + 22 * r, 182 + 110 * c, top + 22 * r + 22), width=0.6)
            write(page, 80 + 110 * c, top + 22 * r + 15, text)


def estimate():
    """Running heads, page numbers, and a table that goes on over the page."""
    document = pymupdf.open()
    header = ["块段", "矿石量/万t", "Cu/%", "铜金属量/t"]
    for number in (1, 2):
        page = document.new_page()
        write(page, 72, 48, "云杉坳铜矿资源量估算说明书", 9)
        write(page, 285, 805, f"- {number} -", 9)
    write(document[0], 72, 110, "1 工业指标", 14)
    write(document[0], 93, 140, "铜的边界品位取0.30%，最低工业品位取0.50%，最小可采厚度为1.00m。")
    write(document[0], 72, 640, "2 估算结果", 14)
    write(document[0], 230, 675, "表1 各块段推断资源量")
    ruled_table(document[0], 690, [header, ["Ⅰ-1", "126.4", "0.92", "11629"], ["Ⅰ-2", "88.0", "0.75", "6600"]])
    ruled_table(document[1], 80, [header, ["Ⅱ-1", "35.2", "0.47", "1654"]])
    write(document[1], 93, 160, "全区推断的矿石量为249.6万吨，铜金属量为19883吨。")
    document.subset_fonts()
    save("reports/资源量估算.pdf", document.tobytes(garbage=4, deflate=True))


def scan():
    """A picture of a page, a little askew, with no text layer."""
    page = pymupdf.open().new_page(height=420)
    write(page, 190, 80, "云杉坳铜矿选矿试验简报", 18)
    write(page, 96, 130, "试样采自钻孔岩心，原矿含铜0.88%，磨矿细度为负200目占七成。", 12)
    write(page, 96, 155, "经一粗二精二扫浮选，铜精矿品位22.6%，铜回收率为91.4%。", 12)
    picture = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
    image = Image.frombytes("L", (picture.width, picture.height), picture.samples)
    jpeg = io.BytesIO()
    image.rotate(1.2, Image.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.6)).save(jpeg, "JPEG", quality=55)
    document = pymupdf.open()
    document.new_page(height=420).insert_image(page.rect, stream=jpeg.getvalue())
    save("reports/选矿试验_扫描件.pdf", document.tobytes(deflate=True))


def notice():
    """GBK with no charset, inside a site's menu and footer."""
    menu = "".join(
        f'<li><a href="/{index}">{name}</a></li>' for index, name in enumerate(["首页", "政务公开", "办事指南"])
    )
    html = f"""<html><head><title>云杉坳铜矿探矿权延续公示_矿业权信息网</title></head><body>
<ul class="nav">{menu}</ul>
<div class="content"><h1>云杉坳铜矿探矿权延续公示</h1>
<p>发布日期：2021-06-18</p>
<p>云杉坳铜矿探矿权申请延续，勘查面积由9.60km<sup>2</sup>缩减为7.20km<sup>2</sup>，有效期五年。</p></div>
<div class="footer">版权所有，转载请注明来源</div></body></html>"""
    save("web/探矿权公示.html", html.encode("gbk"))


if __name__ == "__main__":
    for make in (field_notes, english_summary, assays, collars, report, estimate, scan, notice):
        make()
