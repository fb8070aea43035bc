"""Search times at 120,000 chunks, on a generated archive of reports, assays and collars.

python benchmarks/search.py FOLDER [FILES]

The archive and its knowledge base are made in FOLDER, and kept for the next run.
"""

import random
import subprocess
import sys
import time
from pathlib import Path

from georag_li import KnowledgeBase
from georag_li.geology.terms import lexicon

TERMS = [concept.name for concept in lexicon().names if not concept.name.isascii()]
LINKS = ["主要为", "分布于", "产于", "可见", "局部发育", "向深部过渡为", "穿切", "伴有"]


def sentence(draw):
    a, b, c = (TERMS[int(len(TERMS) * draw.random() ** 3)] for _ in range(3))
    figure = draw.choice(
        [f"铜品位{draw.uniform(0, 2):.2f}%", f"厚度{draw.uniform(0, 30):.1f}m", f"常见{c}", f"其次为{c}"]
    )
    return f"{a}{draw.choice(LINKS)}{b}，{figure}。"


def write_archive(folder, files):
    """Each project has three reports, an assay export and a collar list."""
    draw = random.Random(1)
    for project in range(files // 5):
        (home := folder / f"矿区{project}").mkdir(parents=True)
        for report in range(3):
            sections = (
                f"## {n} {draw.choice(TERMS)}特征\n\n" + "".join(sentence(draw) for _ in range(22))
                for n in range(1, 82)
            )
            (home / f"报告{report}.md").write_text("\n\n".join(sections), "utf-8")
        holes = [f"ZK{project}-{n}" for n in range(90)]
        rows = (
            f"{h},{n * 2},{n * 2 + 2},{draw.expovariate(5):.2f},{draw.expovariate(3):.2f}\n"
            for h in holes
            for n in range(20)
        )
        (home / "化验.csv").write_text("孔号,自/m,至/m,Cu/%,Au/(g/t)\n" + "".join(rows), "gbk")
        rows = (f"{h},{100 + project / 20 + draw.random() / 30:.5f},{28 + draw.random() / 30:.5f}\n" for h in holes)
        (home / "孔口.csv").write_text("孔号,经度,纬度\n" + "".join(rows), "gbk")


def main():
    folder, files = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1800
    if not (folder / "archive").exists():
        write_archive(folder / "archive", files)
    kb, start = KnowledgeBase(folder / "kb"), time.perf_counter()
    kb.sync(folder / "archive")
    print(f"{len(kb):,} chunks; the sync took {time.perf_counter() - start:.1f} s")
    draw, retriever = random.Random(2), kb.as_retriever(5)
    kinds = {
        "keyword": lambda: f"{draw.choice(TERMS)}中{draw.choice(TERMS)}的特征是什么",
        "numeric": lambda: f"铜品位大于{draw.uniform(0.3, 2):.2f}%的样品",
        "two numeric": lambda: f"铜品位大于{draw.uniform(0.3, 2):.2f}%且深度小于{draw.randrange(10, 40)}m的样品",
        "spatial": lambda: f"{100 + draw.random() * files / 100:.3f}, 28.02 附近2公里的钻孔",
    }
    for kind, question in kinds.items():
        times = []
        for _ in range(200):
            text, start = question(), time.perf_counter()
            assert retriever.retrieve(text), text
            times.append(1000 * (time.perf_counter() - start))
        command, start = [sys.executable, "-m", "georag_li", "search", question(), "--db", kb.path], time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        cold, times = time.perf_counter() - start, sorted(times)
        print(f"{kind:12} median {times[100]:5.1f} ms, p95 {times[190]:5.1f} ms; a cold `georag search` {cold:.2f} s")


if __name__ == "__main__":
    main()
