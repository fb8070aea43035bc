"""Making plans, sections and drill logs, with what is written on them."""

import io
import math
import random
import unicodedata

import numpy as np
import pymupdf
from PIL import Image, ImageFilter

A4, A3, A1, A0 = (842, 595), (1191, 842), (2384, 1684), (3370, 2384)
HAN, LATIN = pymupdf.Font("cjk"), pymupdf.Font("helv")
LEGEND = ["第四系", "太华群片麻岩", "花岗斑岩", "金矿体及编号", "断层及编号", "钻孔位置"]
FIELDS = [
    ("拟编", "地质一组", "图号", "3"),
    ("审核", "总工办", "比例尺", "1:2000"),
    ("资料来源", "实测", "日期", "2019.06.30"),
]


class Sheet:
    def __init__(self, size, seed=0):
        self.pdf, self.random = pymupdf.open(), random.Random(seed)
        self.page = self.pdf.new_page(width=size[0], height=size[1])
        self.labels = []  # each one's text and middle
        self.shape = self.page.new_shape()

    def write(self, x, y, text, size=8, angle=0, counts=False):
        """Centred on the point."""
        font = LATIN if max(text) < "\u00ff" else HAN
        writer = pymupdf.TextWriter(self.page.rect)
        writer.append((x - font.text_length(text, size) / 2, y + 0.35 * size), text, font, size)
        writer.write_text(self.page, morph=(pymupdf.Point(x, y), pymupdf.Matrix(angle)))
        if counts:
            self.labels.append((text, x, y))

    def line(self, *points, width=0.5, colour=(0, 0, 0)):
        self.shape.draw_polyline(points)
        self.shape.finish(width=width, color=colour, closePath=False)

    def box(self, x0, y0, x1, y1, width=0.7):
        self.line((x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0), width=width)

    def margins(self, title, right, bottom):
        """A title, a scale, and a legend over a title block to the right of the frame."""
        self.write(right / 2, 24, title, 16)
        self.write(right / 2, 44, "比例尺 1:2000", 9)
        self.write(right + 130, 100, "图    例", 12)
        for row, entry in enumerate(LEGEND):
            self.box(right + 70, 122 + 24 * row, right + 100, 138 + 24 * row)
            self.write(right + 110 + 4.5 * len(entry), 130 + 24 * row, entry, 9)
        for row, cells in enumerate(FIELDS):
            for column, cell in enumerate(cells):
                x, y = right + 45 + 50 * column, bottom - 54 + 18 * row
                self.box(x, y, x + 50, y + 18)
                self.write(x + 25, y + 9, cell)

    def scatter(self, frame, step=95):
        """Contours, and labels of each kind at any angle."""
        x0, y0, x1, y1 = frame
        pick = self.random
        for y in range(y0 + 30, y1 - 30, 70):
            phase = pick.uniform(0, 6)
            self.line(
                *((x, y + 25 * math.sin(x / 90 + phase)) for x in range(x0, x1, 10)), width=0.3, colour=(0.6, 0.4, 0.2)
            )
        for x in range(x0 + 60, x1 - 50, step):
            for y in range(y0 + 55, y1 - 45, step):
                text = pick.choice([
                    f"ZK{pick.randint(101, 9999)}", f"ZK{pick.randint(101, 9999)}", f"F{pick.randint(1, 40)}",
                    f"{pick.choice('ⅠⅡⅢⅣⅤ')}号矿体", f"{pick.randint(10, 350)}°∠{pick.randint(10, 85)}°",
                    f"{pick.uniform(0.5, 30):.2f}/{pick.uniform(0.3, 9):.2f}", f"Au {pick.uniform(0.5, 30):.2f}g/t",
                    f"TC{pick.randint(1, 99)}", pick.choice(["黄土沟", "花岗斑岩", "硅化带"]),
                ])  # fmt: skip
                angle = pick.choice([0, 0, 90, pick.randint(-85, 85), pick.randint(-85, 85)])
                self.write(
                    x + pick.uniform(-12, 12), y + pick.uniform(-12, 12), text, pick.choice([7, 8, 10]), angle, True
                )

    def bytes(self):
        self.shape.commit()
        return self.pdf.tobytes()

    def scan(self, dpi=200, skew=0.0, turn=0, kind="JPEG"):
        picture = pymupdf.open(stream=self.bytes())[0].get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
        image = Image.frombytes("L", (picture.width, picture.height), picture.samples)
        image = image.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255).filter(ImageFilter.GaussianBlur(0.5))
        grain = np.random.default_rng(0).integers(0, 20, image.size[::-1], np.uint8)
        image = Image.fromarray(np.maximum(np.asarray(image), grain) - grain).rotate(turn, expand=True)
        image.save(saved := io.BytesIO(), kind, dpi=(dpi, dpi))
        return saved.getvalue()


def plan(size=A4, seed=0, ticks="metres"):
    """Its `bounds` are those of the inner frame."""
    sheet = Sheet(size, seed)
    x0, y0, x1, y1 = frame = (70, 80, size[0] - 270, size[1] - 50)
    sheet.box(*frame)
    sheet.box(x0 - 16, y0 - 16, x1 + 16, y1 + 16, 1.5)
    sheet.margins("黄土沟金矿区地形地质图", x1, y1)
    sheet.write(x0 + 90, y1 + 30, "2000国家大地坐标系")
    sheet.scatter(frame)
    west, south, unit, write = {
        "metres": (37512000, 3815000, 100, str),
        "kilometres": (37512000, 3815000, 1000, lambda n: str(n // 1000)[0 if n % 3000 == 0 else -2 :]),
        "degrees": (111 * 3600 + 360, 34 * 3600 + 1500, 30, lambda n: f"{n // 3600}°{n // 60 % 60:02}′{n % 60:02}″"),
    }[ticks]
    step, first = 120, 45
    for index, x in enumerate(range(x0 + first, x1 - 25, step)):
        sheet.line((x, y0), (x, y1), width=0.25)
        for y in (y0 - 8, y1 + 8):
            sheet.write(x, y, write(west + unit * index), 7)
    for index, y in enumerate(range(y1 - first, y0 + 25, -step)):
        sheet.line((x0, y), (x1, y), width=0.25)
        for x in (x0 - 8, x1 + 8):
            sheet.write(x, y, write(south + unit * index), 7, 90)
    edges = (west, -first), (south, -first), (west, x1 - x0 - first), (south, y1 - y0 - first)
    sheet.bounds = [(origin + unit * way / step) / (3600 if ticks == "degrees" else 1) for origin, way in edges]
    return sheet


def section(size=A4, seed=0):
    sheet = Sheet(size, seed)
    x0, y0, x1, y1 = frame = (70, 80, size[0] - 270, size[1] - 50)
    sheet.box(*frame)
    sheet.margins("黄土沟金矿区7号勘探线剖面图", x1, y1)
    sheet.scatter(frame)
    for index, y in enumerate(range(y1 - 20, y0, -100)):
        sheet.line((x0 - 5, y), (x0, y))
        sheet.write(x0 - 18, y, str(500 + 50 * index), counts=True)
    sheet.bounds = None
    return sheet


LAYERS = [
    ("第四系", "1", "6.50", "6.50", "黄土及残坡积物，松散"),
    ("太华群", "2", "31.20", "24.70", "黑云斜长片麻岩，灰色，片麻状构造"),
    ("太华群", "3", "33.05", "1.85", "蚀变碎裂岩，硅化，见黄铁矿"),
    ("太华群", "4", "58.40", "25.35", "斜长角闪岩，深灰色"),
    ("太华群", "5", "80.00", "21.60", "花岗斑岩，肉红色"),
]
SAMPLES = [("H1", "26.00", "31.20", "0.35"), ("H2", "31.20", "36.00", "5.62"), ("H3", "36.00", "41.50", "0.08")]


def drill_log(layers=LAYERS):
    """Its thin layer's description is drawn out below its depths, and its samples have depths of their own."""
    sheet = Sheet((595, 842))
    sheet.write(297, 50, "ZK701钻孔柱状图", 16)
    sheet.write(297, 74, "比例尺 1:500", 9)
    for x, field in ((100, "孔口标高：812.35m"), (290, "终孔深度：80.00m"), (480, "开孔日期：2019.05.02")):
        sheet.write(x, 96, field, 9)
    xs, top, body, scale = [30, 75, 105, 150, 190, 240, 410, 445, 485, 525, 565], 110, 160, 7.5
    bottom = body + 80 * scale
    sheet.box(xs[0], top, xs[-1], bottom)
    sheet.line((xs[0], body), (xs[-1], body))
    sheet.line((xs[6], top + 22), (xs[-1], top + 22))
    sheet.write((xs[6] + xs[-1]) / 2, top + 11, "取样", 9)
    names = [
        "地层",
        "层号",
        "层底深度\n(m)",
        "厚度\n(m)",
        "柱状图",
        "岩性描述",
        "样号",
        "自\n(m)",
        "至\n(m)",
        "Au\n(g/t)",
    ]
    for column, name in enumerate(names):
        sheet.line((xs[column], top + 22 * (column > 6)), (xs[column], bottom))
        for row, part in enumerate(lines := name.split("\n")):
            sheet.write(
                (xs[column] + xs[column + 1]) / 2,
                (146 if column > 5 else 135) + 11 * row - 5.5 * (len(lines) - 1),
                part,
                9,
            )
    above = 0
    for row, (stratum, *cells, description) in enumerate(layers):
        y = body + float(LAYERS[row][2]) * scale
        sheet.line((xs[0 if row == 0 else 1], y), (xs[5], y))
        sheet.line((xs[5], y + 22 * (row == 2)), (xs[6], y + 22 * (row == 2)))
        for column, cell in enumerate(cells, 1):
            sheet.write((xs[column] + xs[column + 1]) / 2, y - 7, cell)
        sheet.write((xs[5] + xs[6]) / 2, (y + (above or body)) / 2 + 11 * (row == 2), description, 9)
        if row < 2:
            sheet.write((xs[0] + xs[1]) / 2, y - 20, stratum, 9)
        for hatch in range(round(above or body), round(y) - 10, 9):
            sheet.line((xs[4], hatch + 10 * (row % 2)), (xs[5], hatch + 10 * (1 - row % 2)), width=0.3)
        above = y
    for cells in SAMPLES:
        ys = [body + float(depth) * scale for depth in cells[1:3]]
        for y in ys:
            sheet.line((xs[6], y), (xs[-1], y))
        for column, cell in enumerate(cells, 6):
            sheet.write((xs[column] + xs[column + 1]) / 2, sum(ys) / 2, cell)
    return sheet


def same_label(one, other):
    """OCR gives Ⅱ as II, which searches alike."""
    return len({"".join(unicodedata.normalize("NFKC", text).split()) for text in (one, other)}) == 1
