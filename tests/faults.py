"""Kills and corrupted files. The tests run a few; `python tests/faults.py KILLS COPIES` runs as many as asked."""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from georag_li import KnowledgeBase
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_files
from georag_li.readers.sources import find_sources

FIXTURES = sorted(path for folder in ("cases/input", "legacy") for path in (Path(__file__).parent / folder).iterdir())
SYNC = "import sys, rjieba, georag_li as g; kb = g.KnowledgeBase(sys.argv[1]); kb.search('铜'); print(flush=True); kb.sync(sys.argv[2])"


def contents(kb):
    rows = sorted((row["source_file"], row["样号"], row["Cu/%"]) for row in kb.iter_rows("Cu > 0.5%"))
    return (
        sorted((chunk.id, chunk.text) for chunk in kb.chunks()),
        rows,
        sorted(hit.id for hit in kb.search("ZK3", 999)),
    )


def write_version(archive, version):
    archive.mkdir(exist_ok=True)
    for file in range(8):
        rows = (f"ZK{n // 20},V{version}N{n},0.{(n + version + file) % 90 + 10}\n" for n in range(200))
        (archive / f"{file}.csv").write_text("孔号,样号,Cu/%\n" + "".join(rows), "utf-8")


def survive_kills(folder, kills):
    """Each round rewrites every file, and kills the sync at a random moment of its work."""
    draw, archive, span, landed, version = random.Random(1), folder / "in", None, 0, 0
    while landed < kills:
        write_version(archive, version := version + 1)
        with subprocess.Popen([sys.executable, "-c", SYNC, folder / "kb", archive], stdout=subprocess.PIPE) as sync:
            sync.stdout.readline()
            start = time.monotonic()
            try:
                assert sync.wait(span and draw.uniform(0, span)) == 0
                span = time.monotonic() - start
            except subprocess.TimeoutExpired:
                sync.kill()
                landed += 1
        kb = KnowledgeBase(folder / "kb")
        versions = {
            (hit.metadata["source_file"], found)
            for hit in kb.search("ZK3", 999)
            for found in re.findall(r"V\d+N", hit.text)
        }
        assert max(Counter(source for source, _ in versions).values()) == 1
        kb.sync(archive)
        (clean := KnowledgeBase(folder / f"clean{version}")).sync(archive)
        assert contents(kb) == contents(clean)


def survive_corruption(folder, copies):
    """Gives the causes of the files that hung, crashed or ran out of memory, and the count of each status."""
    draw = random.Random(1)
    for copy in range(copies):
        data = bytearray((fixture := draw.choice(FIXTURES)).read_bytes() or b" ")
        if copy % 2:
            del data[draw.randrange(len(data)) :]
        for _ in range(0 if copy % 2 else draw.choice([1, 5, 50])):
            data[draw.randrange(len(data))] = draw.randrange(256)
        (folder / f"{copy}-{fixture.name}").write_bytes(data)
    faults, statuses = [], Counter()
    for parsed in parse_files(find_sources(folder), ReadOptions(ocr="off"), guarded=True):
        statuses[parsed.status.value] += 1
        faults += [(parsed.source, p.message) for p in parsed.problems if p.message.startswith("reading it")]
    return faults, statuses


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        survive_kills(Path(one), int(sys.argv[1]))
        print("No kill lost or duplicated anything.", flush=True)
        print(*survive_corruption(Path(other), int(sys.argv[2])))
