"""Retrieval on CMRC 2018's dev set, which is not geology, beside jieba with BM25 over the same passages.

python benchmarks/cmrc.py cmrc2018_dev.json.gz

Needs jieba and rank-bm25. A hit is right when it is from the question's passage and holds the answer.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import jieba
from rank_bm25 import BM25Okapi

from georag_li import KnowledgeBase
from georag_li.evaluators import Answer, Question, evaluate


def main():
    articles = json.loads(gzip.decompress(Path(sys.argv[1]).read_bytes()))["data"]
    passages = {f"{n}.txt": p for n, p in enumerate(p for article in articles for p in article["paragraphs"])}
    questions = [
        Question(item["question"], [Answer(name, [str(answer["text"])]) for answer in item["answers"]])
        for name, passage in passages.items()
        for item in passage["qas"]
    ]
    names, index = list(passages), BM25Okapi([jieba.lcut(passage["context"]) for passage in passages.values()])

    def peer(question):
        return [(name, passages[name]["context"]) for name in index.get_top_n(jieba.lcut(question), names, 10)]

    with tempfile.TemporaryDirectory() as folder:
        for name, passage in passages.items():
            Path(folder, name).write_text(passage["context"], "utf-8")
        kb = KnowledgeBase(Path(folder, "kb"))
        kb.sync(folder)
        for name, system in (("ours", kb), ("jieba + BM25", peer)):
            figures = evaluate(system, questions).figures
            print(f"{name:14}Recall@5 {figures['recall_at_5']:.3f}, MRR {figures['mrr']:.3f}")


if __name__ == "__main__":
    main()
