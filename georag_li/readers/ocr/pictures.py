"""Reading a picture as a page of text, or as a drawing."""

from concurrent.futures import Executor

import cv2
import numpy as np

from georag_li.readers.drawings.verdict import as_drawing, is_drawing, may_be_drawing
from georag_li.readers.layout.geometry import Page
from georag_li.readers.ocr.engine import Engine, Pixels
from georag_li.readers.ocr.page import read_scan
from georag_li.readers.ocr.scans import MAX_OCR_PIXELS, Scan
from georag_li.readers.ocr.sheet import read_sheet


def read_picture(scan: Scan, engine: Engine, pool: Executor) -> Page:
    """A large sheet is tried as a drawing first, and a page as text first."""
    pixels = np.frombuffer(scan.pixels, np.uint8).reshape(scan.height, scan.width, -1)
    if scan.is_figure:
        grey = pixels[..., 0] if scan.mode == "L" else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        return read_sheet(grey, scan.scale, engine, pool, False, scan.detail)
    if scan.mode == "L":
        return _drawing(pixels[..., 0], scan, engine, pool) or _large_page(pixels[..., 0], scan.scale, engine, pool)
    page = read_scan(pixels, scan.scale, engine, pool)
    return (may_be_drawing(page) and _drawing(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), scan, engine, pool)) or page


def _drawing(grey: Pixels, scan: Scan, engine: Engine, pool: Executor) -> Page | None:
    sheet = read_sheet(grey, scan.scale, engine, pool)
    if not is_drawing(sheet, sheet.labels):
        return None
    as_drawing(sheet, sheet.labels)
    return sheet


def _large_page(grey: Pixels, scale: float, engine: Engine, pool: Executor) -> Page:
    shrink = min(1.0, (MAX_OCR_PIXELS / grey.size) ** 0.5)
    grey = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    return read_scan(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), scale * shrink, engine, pool)
