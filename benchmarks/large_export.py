"""A GBK assay export to nodes, beside SimpleDirectoryReader with SentenceSplitter.

python benchmarks/large_export.py [ROWS]
"""

import random
import sys
import tempfile
from pathlib import Path

from common import measure

HEADER = "孔号,样号,自/m,至/m,岩性,Cu/%,Pb/%,Zn/%,Au/(g/t),Ag/(g/t),Mo/ppm,备注"
ROCKS = ["矽卡岩", "花岗闪长斑岩", "大理岩", "角岩", "石英脉"]
ROWS_PER_HOLE = 200


def write_export(path, rows):
    draw = random.Random(1)
    with path.open("w", encoding="gbk", newline="\r\n") as file:
        print(HEADER, file=file)
        for row in range(rows):
            hole, step = divmod(row, ROWS_PER_HOLE)
            grades = ",".join(f"{draw.uniform(0, 3):.2f}" if draw.random() > 0.03 else "<0.01" for _ in range(6))
            interval = f"{step * 1.5:.2f},{step * 1.5 + 1.5:.2f}"
            print(
                f"ZK{hole:05},H{row:07},{interval},{draw.choice(ROCKS)},{grades},{'重复样' * (row % 50 == 0)}",
                file=file,
            )


def ours(path):
    from georag_li import GeoNodeParser, GeoReader

    return lambda: len(GeoNodeParser().get_nodes_from_documents(GeoReader().load_data(path)))


def stock(path):
    from llama_index.core import SimpleDirectoryReader
    from llama_index.core.node_parser import SentenceSplitter

    reader = SimpleDirectoryReader(input_files=[path], encoding="gbk")  # it has to be told
    return lambda: len(SentenceSplitter().get_nodes_from_documents(reader.load_data()))


def main(rows):
    with tempfile.TemporaryDirectory() as folder:
        seconds = {}
        for prepare, count in ((ours, rows // 10), (ours, rows), (stock, rows)):
            path = Path(folder, f"{count}.txt")
            if not path.exists():
                write_export(path, count)
            seconds[prepare, count], megabytes, nodes = measure(prepare, path)
            print(
                f"{prepare.__name__:6}{count:>11,} rows {seconds[prepare, count]:7.1f} s {megabytes:6.0f} MB {nodes:>9,} nodes",
                flush=True,
            )
    print(f"{seconds[stock, rows] / seconds[ours, rows]:.1f} times as fast as stock")
    print(f"ten times the rows take {seconds[ours, rows] / seconds[ours, rows // 10]:.1f} times as long")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
