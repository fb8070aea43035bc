"""Bytes to text. chardet names the encoding; our part is that a file may change encoding part-way."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet

from georag_li.document import Problem
from georag_li.errors import UnreadableError

LEGACY = ("gb18030", "big5hkscs", "cp1252")
WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
ENCODINGS = ("utf-8", *LEGACY, *WIDE)
# chardet gives the narrower names, while files saved by Windows use the extended sets.
_SUPERSETS = {"big5": "cp950", "gb2312": "gb18030", "gbk": "gb18030"}
PLACEHOLDER = "\ufffd"
HEAD_BYTES = 65_536
SAMPLES = 32  # stretches of a run that are put to chardet
MAX_REPORTED_LINES = 20
_HARMLESS_CONTROLS = bytes.maketrans(b"\x0c\x1a\x1b", b"   ")  # page feeds, DOS's end of file, printer codes
_LINE = re.compile(rb"[^\r\n]+")
# From a word's start, since bytes below 0x30 are never the second half of a character.
_STRETCH = re.compile(rb"(?<![\x30-\xff])[\x30-\x7f]{0,40}[\x80-\xff][^\r\n]{0,240}")
_THREE_BYTE_CHARACTER = re.compile("[\u2010-\u9fff\ufeff-\uffef]")


def decode(data: bytes, encoding: str | None = None) -> tuple[str, list[Problem]]:
    """The text with `\\n` line ends, and a problem for each line that holds undecodable bytes."""
    runs = [(data, encoding)] if encoding else _encoded_runs(data)
    text = "".join(run.decode(_codec(name), "replace") for run, name in runs)
    text = re.sub(r"\r\r?\n|\r", "\n", text) if "\r\r" in text else text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff"), list(islice(_damaged_lines(text), MAX_REPORTED_LINES))


def _detect(sample: bytes, candidates: tuple[str, ...]) -> tuple[str | None, float]:
    found = chardet.detect(sample, include_encodings=candidates)
    return found["encoding"], found["confidence"]


def _codec(name: str) -> str:
    return _SUPERSETS.get(codecs.lookup(name).name, name)


def _encoded_runs(data: bytes) -> Iterator[tuple[bytes, str]]:
    head = data[:HEAD_BYTES].translate(_HARMLESS_CONTROLS)
    encoding, _ = _detect(head, ENCODINGS)
    if encoding is None:
        raise UnreadableError("binary data in an unknown format, not text")
    if encoding.lower() in WIDE:
        yield data, encoding
        return
    for run, is_utf8 in _runs(data):
        # Asked about stretches, chardet is misled neither by a sea of ASCII nor by one damaged line.
        votes: Counter[str] = Counter()
        for stretch in _stretches(run):
            encoding, confidence = _detect(stretch, LEGACY if is_utf8 is False else ENCODINGS)
            votes[encoding or "utf-8"] += round(1000 * confidence * sum(byte > 0x7F for byte in stretch))
        yield run, "utf-8" if is_utf8 or not votes else votes.most_common(1)[0][0]


def _stretches(run: bytes) -> list[bytes]:
    stretches, position = [], 0
    while match := _STRETCH.search(run, position):
        stretches.append(match[0])
        position = max(match.end(), position + len(run) // SAMPLES)
    return stretches


def _runs(data: bytes) -> Iterator[tuple[bytes, bool | None]]:
    """Cut where lines change between UTF-8 and anything else. A line that could be either stays with those above."""
    start, current = 0, None
    for line in () if data.isascii() else _LINE.finditer(data):
        verdict = _is_utf8(line[0])
        if verdict is not None:
            if current is not None and verdict != current:
                yield data[start : line.start()], current
                start = line.start()
            current = verdict
    yield data[start:], current


def _is_utf8(line: bytes) -> bool | None:
    """None where the line can't tell: ASCII, or two-byte sequences only, which GBK's 铜品位 and 石英 also are."""
    if line.isascii():
        return None
    text = line.decode("utf-8", "replace")
    damaged = text.count(PLACEHOLDER) - line.count(PLACEHOLDER.encode())
    if len(_THREE_BYTE_CHARACTER.findall(text)) > 2 * damaged:
        return True
    return False if damaged else None


def _damaged_lines(text: str) -> Iterator[Problem]:
    line, position = 1, 0
    while (found := text.find(PLACEHOLDER, position)) >= 0:
        line += text.count("\n", position, found)
        yield Problem(f"line {line} holds bytes that could not be decoded, shown as {PLACEHOLDER}", line=line)
        if (position := text.find("\n", found)) < 0:
            return
