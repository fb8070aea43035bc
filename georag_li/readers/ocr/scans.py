"""Reading many pictures of pages at once, each only once."""

import hashlib
import json
import os
import tempfile
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from georag_li import __version__
from georag_li.document import ParsedFile, Problem
from georag_li.readers.layout.geometry import Page, Rule, Word
from georag_li.readers.options import ReadOptions

CACHE_VARIABLE = "GEORAG_CACHE"


class Scan(NamedTuple):
    number: int
    pixels: bytes  # RGB
    width: int
    height: int
    scale: float  # pixels to a point


class Reading(NamedTuple):
    page: Page
    doubts: list[str]  # about the page as a whole


def read_scans(scans: Iterable[Scan], parsed: ParsedFile, options: ReadOptions) -> list[Page]:
    threads = options.threads or os.cpu_count() or 1
    readings = []
    running: deque[Future[Reading]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for scan in scans:
            running.append(pool.submit(_read_cached if options.cache else _read, scan))
            if len(running) > threads:  # only the pictures being read are held
                readings.append(running.popleft().result())
        readings += (future.result() for future in running)
    parsed.notices += (
        Problem(f"page {page.number}: {doubt}", page=page.number) for page, doubts in readings for doubt in doubts
    )
    return [reading.page for reading in readings]


def _read(scan: Scan) -> Reading:
    from georag_li.readers.ocr.page import read_scan

    return read_scan(scan)


def _read_cached(scan: Scan) -> Reading:
    folder = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("georag-li")) / "ocr"
    key = hashlib.sha256(repr((__version__, scan.width, scan.scale)).encode() + scan.pixels).hexdigest()
    path = folder / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):
        width, height, turn, words, level, upright, doubts = json.loads(path.read_bytes())
        level, upright = ([Rule(*rule) for rule in found] for found in (level, upright))
        return Reading(
            Page(scan.number, width, height, [Word(*word) for word in words], level, upright, turn=turn, is_scan=True),
            doubts,
        )
    page, doubts = reading = _read(scan)
    record = [
        page.width,
        page.height,
        page.turn,
        list(map(astuple, page.words)),
        page.level_rules,
        page.upright_rules,
        doubts,
    ]
    with suppress(OSError):  # a cache that can't be written only costs time
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
            json.dump(record, file)
        Path(file.name).replace(path)
    return reading
