"""Saved pages to text, beside trafilatura's default extraction.

python benchmarks/web.py FOLDER
"""

import sys
import time
from pathlib import Path

import trafilatura

from georag_li import GeoReader

WAYS = {
    "ours": lambda path: GeoReader().load_data(path)[0].text,
    "trafilatura": lambda path: trafilatura.extract(path.read_bytes()) or "",
}


def main():
    paths, best = sorted(Path(sys.argv[1]).glob("*.htm*")), {}
    for name, read in [*WAYS.items()] * 3:
        start = time.perf_counter()
        for path in paths:
            read(path)
        best[name] = min(best.get(name, float("inf")), time.perf_counter() - start)
    for name, seconds in best.items():
        print(f"{name:12}{seconds:7.2f} s {seconds / best['ours']:5.2f}×")


if __name__ == "__main__":
    main()
