"""Labels read and bounds found on generated plans and sections, as vectors and as scans.

python benchmarks/drawings.py [SEED] [--large]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from drawn_sheets import A0, A1, A3, A4, plan, same_label, section

from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_file
from georag_li.readers.sources import find_sources


def score(name, sheet, data, suffix):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"sheet.{suffix}")).write_bytes(data)
        start = time.perf_counter()
        parsed = parse_file(find_sources(path)[0], ReadOptions(cache=False))
    figure, *others = parsed.blocks
    read, flagged = [text for text, _ in figure.labels], [block.text for block in others if block.doubts]
    missed = []
    for text, _, _ in sheet.labels:
        pool = next((pool for pool in (read, flagged) if any(same_label(text, other) for other in pool)), None)
        pool.remove(next(other for other in pool if same_label(text, other))) if pool else missed.append(text)
    bounds = "none" if figure.extent is None else "false"
    if sheet.bounds and figure.extent:
        width = sheet.bounds[2] - sheet.bounds[0]
        bounds = f"off by {max(abs(a - b) for a, b in zip(sheet.bounds, figure.extent, strict=True)) / width:.2%}"
    print(
        f"{name:32} {len(sheet.labels) - len(missed):4}/{len(sheet.labels):<4} flagged {len(others):3}  bounds {bounds:14}"
        f" {time.perf_counter() - start:5.1f} s  missed {missed[:6]}"
    )
    return len(sheet.labels) - len(missed), len(sheet.labels)


if __name__ == "__main__":
    seed = int(next((argument for argument in sys.argv[1:] if argument.isdigit()), 0))
    sheets = [
        ("plan A3, metres", lambda: plan(A3, seed), {"skew": 0.8}),
        ("plan A4, degrees", lambda: plan(A4, seed + 1, "degrees"), {"dpi": 300, "turn": 90}),
        ("plan A3, kilometres", lambda: plan(A3, seed + 2, "kilometres"), {"skew": -0.4}),
        ("section A3", lambda: section(A3, seed + 3), {}),
    ]
    if "--large" in sys.argv:
        sheets += [
            ("section A1", lambda: section(A1, seed + 4), {"turn": 180}),
            ("plan A0", lambda: plan(A0, seed + 5), {"skew": 0.3}),
        ]
    for form in ("vector", "scan"):
        counts = []
        for name, make, scanning in sheets:
            sheet = make()
            counts.append(
                score(
                    f"{name}, {form}",
                    sheet,
                    *((sheet.bytes(), "pdf") if form == "vector" else (sheet.scan(**scanning), "jpg")),
                )
            )
        right, total = map(sum, zip(*counts, strict=True))
        print(f"{form}: {right} of {total} labels, {right / total:.1%}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB, with the making of the scans")
