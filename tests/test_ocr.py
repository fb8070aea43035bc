import io
import random
import shutil

import docx
import pymupdf
import pytest
from conftest import nodes_of, problems, tables
from PIL import Image, ImageFilter
from sheets_of_paper import Paper, png

from georag_li import GeoragError, OcrEngine
from georag_li.readers.ocr.engine import model_files
from georag_li.readers.ocr.numbers import mend_letters

ROWS = [
    ["Hole", "Depth", "Cu", "Au"],
    ["DH1", "120.5", "0.85", "1"],
    ["DH2", "-14.0", "-", "7"],
    ["DH3", "88.2", "1.10", "4"],
]


def slip():
    paper = Paper(size=(420, 200))
    paper.write(30, 40, "Samples were sent to the laboratory in March.")
    paper.write(30, 54, "The mean grade of the lode is 0.85% over 12.5 m.")
    return paper


def assay_table():
    paper = Paper(size=(420, 130))
    paper.table(ROWS, (30, 120, 210, 300, 390), 25, ruled=True)
    return paper


def test_lone_figures_and_dashes_in_a_ruled_table_are_all_read(read):
    (table,) = tables(read(png(assay_table().image()), "a.png"))
    assert [[cell.replace("—", "-") for cell in row] for row in table] == ROWS


def test_a_dark_header_is_a_row_of_its_own(read):
    paper = assay_table()
    paper.pdf[0].draw_rect((30, 25, 390, 43), fill=(0.1, 0.1, 0.3), width=0)
    for x, name in zip((34, 124, 214, 304), ROWS[0], strict=True):
        paper.write(x, 38, name, color=(1, 1, 1))
    assert tables(read(png(paper.image()), "a.png"))[0][:2] == ROWS[:2]


def test_an_exponent_stays_raised_and_a_percent_sign_raises_nothing(read):
    paper = slip()
    x = paper.write(30, 68, "We own 100% of a resource of 3.2 x 10")
    paper.write(paper.write(x, 64, "6", size=6.5), 68, " tonnes in all.")
    text = read(png(paper.image(300), 300), "a.png").text
    assert "10⁶" in text
    assert "100%" in text


def test_a_letter_in_a_number_is_mended_and_the_original_kept(read):
    paper = Paper(size=(420, 80))
    paper.write(30, 40, "The Old Lode ran l.25 g/t in hole ZKO1 of the programme.", font="cour")
    (block,) = read(png(paper.image()), "a.png").blocks
    assert "Old Lode ran 1.25 g/t" in block.text
    assert set(block.mends.items()) <= {("l.25", "1.25")}  # the recogniser may see the digit by itself
    assert mend_letters("O.85% 1O5 Si02 A1203 ZKO1 Old 5ml No.1") == "0.85% 105 SiO2 Al2O3 ZKO1 Old 5ml No.1"


def test_a_smudged_number_is_right_or_flagged(read):
    outcomes = []
    for radius in (3.5, 4.5, 6):
        image = slip().image()
        box = (465, 125, 540, 160)
        image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(radius)), box)
        document = read(png(image), "a.png")
        outcomes.append("0.85%" in document.text or document.metadata["status"] == "review")
    assert outcomes == [True] * 3


def test_a_blurred_paragraph_beside_a_clear_one_is_not_passed_over(read):
    paper = slip()
    for line in range(4):
        paper.write(30, 110 + 16 * line, "Water damage has taken the grades of the northern lode from this page.")
    image = paper.image()
    box = (0, 250, image.width, 480)
    image.paste(image.crop(box).filter(ImageFilter.GaussianBlur(7)), box)
    document = read(png(image), "a.png")
    assert "0.85%" in document.text
    assert "illegible" in " ".join(problems(document))


def test_a_pen_note_is_read_apart_and_sent_to_review(read):
    paper, draw = slip(), random.Random(3)
    paper.write(30, 68, "All of the core was logged, cut and stored at the camp.")
    paper.write(30, 82, "Check samples went to a second laboratory in the autumn.")
    for index, character in enumerate("此处品位需要复核"):
        y = 150 - 1.6 * index + draw.uniform(-1.5, 1.5)
        paper.write(150 + 17 * index, y, character, size=draw.uniform(14, 17), color=(0.1, 0.15, 0.75))
    document = read(png(paper.image()), "a.png")
    (note,) = [node for node in nodes_of(document) if node.metadata["data_type"] == "handwriting"]
    assert note.text == "此处品位需要复核"
    assert "it is handwritten" in problems(document)


def test_each_page_records_how_it_was_read(read):
    image = slip().image().rotate(92, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    (record,) = read(png(image), "a.png").parsed.ocr
    assert (record.page, record.engine, record.dpi) == (1, "rapidocr", 200)
    assert record.rotation == pytest.approx(92, abs=0.5)
    assert record.confidence > 0.9
    assert record.seconds > 0


def test_a_page_as_many_points_wide_as_it_has_pixels_is_read_at_its_real_size(read):
    image = slip().image(300)
    pdf = pymupdf.open()
    page = pdf.new_page(width=image.width, height=image.height)
    for top in range(0, image.height, 50):  # and stored as strips
        strip = image.crop((0, top, image.width, min(top + 50, image.height)))
        page.insert_image((0, top, image.width, top + strip.height), stream=png(strip))
    document = read(pdf.tobytes(), "a.pdf")
    assert "0.85% over 12.5 m" in document.text
    assert document.blocks[0].place.box[0] == pytest.approx(30 * 300 / 72, abs=8)


def test_a_picture_of_a_table_in_word_is_read_and_a_photograph_is_not(read):
    word = docx.Document()
    word.add_picture(io.BytesIO(png(assay_table().image())))
    word.add_picture(io.BytesIO(png(Image.effect_noise((900, 500), 60).filter(ImageFilter.GaussianBlur(2)))))
    word.save(saved := io.BytesIO())
    document = read(saved.getvalue(), "a.docx")
    assert [block.kind for block in document.blocks] == ["table", "figure"]
    assert tables(document)[0][1] == ROWS[1]


def test_a_users_own_models_are_used_and_a_missing_provider_is_named(read, tmp_path):
    for path in model_files():
        shutil.copy(path, tmp_path)
    scan = png(slip().image())
    assert "0.85%" in read(scan, "a.png", ocr_engine=OcrEngine(models=str(tmp_path))).text
    assert (
        "no CUDAExecutionProvider"
        in problems(read(scan, "a.png", cache=False, ocr_engine=OcrEngine(provider="CUDAExecutionProvider")))[0]
    )
    with pytest.raises(GeoragError, match="does not exist"):
        OcrEngine(models=str(tmp_path / "none"))
