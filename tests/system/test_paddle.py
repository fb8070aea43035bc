"""Needs the paddle extra, whose OpenCV replaces the default one: run it in an environment of its own."""

import pytest
from conftest import CASES, tables

from georag_li import GeoReader, OcrEngine


@pytest.mark.parametrize("name", ["scan-skewed-ruled-table.pdf", "scan-three-line-table.png"])
def test_paddleocr_reads_the_same_table_as_the_default_engine(name):
    (paddle,) = GeoReader(ocr_engine=OcrEngine("paddleocr")).load_data(CASES / name)
    (rapid,) = GeoReader().load_data(CASES / name)
    assert paddle.parsed.ocr[0].engine == "paddleocr"
    assert tables(paddle)[0][1:] == tables(rapid)[0][1:]
    assert len(tables(paddle)[0]) > 3
