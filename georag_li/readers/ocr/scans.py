"""Reading many pictures of pages at once, each only once."""

import hashlib
import json
import time
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import astuple
from typing import NamedTuple

from georag_li import __version__
from georag_li.document import ParsedFile
from georag_li.document.model import OcrRecord
from georag_li.readers.cores import Share
from georag_li.readers.layout.geometry import Page, Rule, Word
from georag_li.readers.ocr.cache import cached
from georag_li.readers.options import ReadOptions

ASSUMED_DPI = 200
ASSUMED_INCHES = 14  # at most
MAX_PHOTO_PIXELS, SHEET_DPI = 9300, 300  # a picture with a longer side is no page or photograph, but a sheet
MAX_OCR_PIXELS = 36_000_000  # larger pages are read at a lower resolution
MAX_SHEET_PIXELS = 80_000_000  # A0 at 225 dpi


class Scan(NamedTuple):
    number: int
    pixels: bytes  # RGB, or grey for a large sheet
    width: int
    height: int
    scale: float  # pixels to a point
    unit: float = 1.0  # the source's own points to a real one
    is_figure: bool = False  # known to be a drawing
    detail: float = 1.0  # pixels of the stored picture to one of these, if it was enlarged

    @property
    def mode(self) -> str:
        return "L" if len(self.pixels) == self.width * self.height else "RGB"


def assumed_dpi(pixels: float) -> float:
    """For a picture whose long side has so many pixels, and whose stated size means nothing."""
    return SHEET_DPI if pixels > MAX_PHOTO_PIXELS else max(ASSUMED_DPI, pixels / ASSUMED_INCHES)


def read_scans(scans: Iterable[Scan], parsed: ParsedFile, options: ReadOptions) -> list[Page]:
    share, readings = Share(options.threads), []
    running: deque[Future[tuple[Page, OcrRecord]]] = deque()
    # Lines have threads of their own, so that a single page uses every core too.
    with ThreadPoolExecutor(share.most) as lines, ThreadPoolExecutor(share.most) as pages:
        for scan in scans:
            while running and scan.mode == "L":  # large sheets go one at a time, since their tiles fill the cores
                readings.append(running.popleft().result())
            running.append(pages.submit(_read, scan, options, lines, share))
            while len(running) > share.now:  # only the pictures being read are held
                readings.append(running.popleft().result())
        readings += (future.result() for future in running)
    parsed.ocr += (record for _, record in readings)
    return [page for page, _ in readings]


def _read(scan: Scan, options: ReadOptions, pool: Executor, share: Share) -> tuple[Page, OcrRecord]:
    key = hashlib.sha256(
        repr((__version__, options.ocr_engine.fingerprint, scan.width, scan.scale, scan.is_figure)).encode()
    )
    key.update(scan.pixels)
    data = (
        cached(f"{key.hexdigest()}.json", lambda: _recognise(scan, options, pool, share))
        if options.cache
        else _recognise(scan, options, pool, share)
    )
    width, height, turn, skew, words, labels, level, upright, art, preview, seconds = json.loads(data)
    page = Page(
        scan.number, width, height, [Word(*word) for word in words], turn=turn, skew=skew, unit=scan.unit, is_scan=True
    )
    page.level_rules, page.upright_rules = ([Rule(*rule) for rule in rules] for rules in (level, upright))
    page.art, page.preview = list(map(tuple, art)), b64decode(preview)
    page.labels = [Word(*label) for label in labels]
    characters = sum(len(word.text) for word in page.words or page.labels)
    confidence = (
        sum(word.confidence * len(word.text) for word in page.words or page.labels) / characters if characters else 1.0
    )
    engine, dpi = options.ocr_engine.engine, round(scan.scale * 72)
    return page, OcrRecord(scan.number, engine, dpi, round(turn - skew, 2), round(confidence, 3), seconds)


def _recognise(scan: Scan, options: ReadOptions, pool: Executor, share: Share) -> bytes:
    from georag_li.readers.ocr.engine import Rationed, load_engine
    from georag_li.readers.ocr.pictures import read_picture

    engine, start = Rationed(load_engine(options.ocr_engine), share), time.perf_counter()
    page = read_picture(scan, engine, pool)
    found = [
        list(map(astuple, page.words)),
        list(map(astuple, page.labels)),
        page.level_rules,
        page.upright_rules,
        page.art,
        b64encode(page.preview).decode(),
    ]
    record = [page.width, page.height, page.turn, page.skew, *found, round(time.perf_counter() - start, 2)]
    return json.dumps(record, default=float).encode()
