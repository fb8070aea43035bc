"""`georag index` on a generated archive of 1,800 files and 120,000 chunks, and on a tenth of it.

python benchmarks/scale.py FOLDER

The archive and the knowledge base stay in FOLDER, where `search.py` finds them.
"""

import shutil
import sys
from pathlib import Path

from common import run
from search import write_archive

FILES = 1800


def index(name, archive, db, *options):
    seconds, megabytes = run([sys.executable, "-m", "georag_li", "index", archive, "--db", db, *options])
    print(f"{name:28}{seconds:8.2f} s {megabytes:6.0f} MB", flush=True)
    return seconds


def main(folder):
    for name in ("archive", "tenth", "kb", "kb-tenth", "kb-one"):
        shutil.rmtree(folder / name, ignore_errors=True)
    write_archive(archive := folder / "archive", FILES)
    write_archive(folder / "tenth", FILES // 10)
    tenth = index("a tenth, two workers", folder / "tenth", folder / "kb-tenth", "--workers", 2)
    two = index("all, two workers", archive, folder / "kb", "--workers", 2)
    index("no change", archive, folder / "kb")
    with next(archive.rglob("*.md")).open("a", encoding="utf-8") as report:
        report.write("\n\n补充：铜品位0.85%。")
    index("one changed file", archive, folder / "kb")
    one = index("all, one worker", archive, folder / "kb-one", "--workers", 1)
    print(
        f"two workers are {one / two:.2f} times as fast as one; ten times the files take {two / tenth:.1f} times as long"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
