"""Several systems on one archive and one gold set, as a table and a plot."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from georag_li.errors import import_extra
from georag_li.evaluators.baselines import plain_bm25, recursive_passages, stock_passages
from georag_li.evaluators.gold import Question
from georag_li.evaluators.metrics import DEPTH, Found, check_sources, evaluate
from georag_li.node_parsers.metadata import embedded_context
from georag_li.retrieval.knowledge_base import KnowledgeBase
from georag_li.store.embedders import Embedder, rerank

if TYPE_CHECKING:
    from pandas import DataFrame

RERANKED = 20  # hits
OURS = "georag-li"


def compare(
    archive: str | os.PathLike[str],
    questions: Sequence[Question],
    *,
    knowledge_base: KnowledgeBase | None = None,
    baselines: bool = True,
    chunk_sizes: Sequence[int] = (),
    embed_models: Sequence[Embedder | str] = (),
    rerankers: Sequence[str] = (),
) -> "DataFrame":
    """A row for each system. The archive is parsed once, or not at all if the knowledge base given is level with it."""
    from pandas import DataFrame

    with tempfile.TemporaryDirectory() as spare:
        kb = knowledge_base or KnowledgeBase(Path(spare, "kb"))
        kb.sync(archive)
        check_sources(kb, questions)

        def variant(name: str, embed_model: Embedder | str | None = None, **settings: Any) -> KnowledgeBase:
            shutil.copytree(kb.path, Path(spare, name))  # so that the user's own keeps its settings
            other = KnowledgeBase(Path(spare, name), embed_model)
            other.sync(archive, **settings)
            return other

        systems: dict[str, Callable[[], Any]] = dict(_baselines(Path(archive), kb)) if baselines else {}
        systems[OURS] = lambda: kb
        systems |= {f"chunks of {size}": partial(variant, f"size{size}", chunk_size=size) for size in chunk_sizes}
        for index, model in enumerate(embed_models):
            name = f"+ {Path(model if isinstance(model, str) else model.model_name).name}"
            systems[name + f" ({index + 1})" * (name in systems)] = partial(variant, f"model{index}", model)
        systems |= {f"+ reranker {Path(name).name}": partial(partial, _reranked, kb, name) for name in rerankers}
        return DataFrame([_row(name, build, questions) for name, build in systems.items()]).set_index("system")


def _baselines(archive: Path, kb: KnowledgeBase) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each adds one step to the one before; georag-li then adds search folding and filters."""
    folder = archive if archive.is_dir() else archive.parent
    sources = [state.name for state in kb.files() if (folder / state.name).is_file()]
    yield "stock LlamaIndex (no cleaning)", lambda: plain_bm25(stock_passages(folder, sources))
    yield "our readers, LangChain's splitter (basic)", lambda: plain_bm25(recursive_passages(kb.documents()))
    yield "our readers and chunks (deep)", lambda: plain_bm25((c.metadata["source_file"], c.text) for c in kb.chunks())


def _reranked(kb: KnowledgeBase, model: str, question: str) -> Found:
    hits = kb.search(question, RERANKED)
    scores = rerank(model, question, [embedded_context(hit.metadata) + hit.text for hit in hits]) if hits else []
    ranked = sorted(zip(scores, hits, strict=True), key=lambda pair: ("unmet" in pair[1].metadata, -pair[0]))
    return [(hit.metadata["source_file"], hit.text) for _, hit in ranked[:DEPTH]]


def _row(name: str, build: Callable[[], Any], questions: Sequence[Question]) -> dict[str, Any]:
    start = time.perf_counter()
    system = build()
    seconds = round(time.perf_counter() - start, 1)
    figures = evaluate(system, questions).figures
    low, high = figures["intervals"]["recall_at_5"]
    row = {"system": name, "recall_at_5": figures["recall_at_5"], "low": low, "high": high}
    return (
        row
        | {key: figures[key] for key in ("mrr", "ndcg", "hit_chars")}
        | {"build_seconds": seconds, "query_ms": figures["milliseconds"]}
    )


def plot(table: "DataFrame", title: str = "") -> Any:
    """Recall@5 with its 95% interval, and MRR, as a matplotlib Figure."""
    import pymupdf

    figures = import_extra("matplotlib.figure", "eval", "Plotting")
    from matplotlib import font_manager, rc_context

    from georag_li.readers.ocr.cache import cache_path, cached

    # Many machines have no Chinese font, and PyMuPDF carries one.
    cached("cjk.ttf", lambda: bytes(pymupdf.Font("cjk").buffer))
    families = ["DejaVu Sans"]
    if cache_path("cjk.ttf").exists():
        font_manager.fontManager.addfont(cache_path("cjk.ttf"))
        families.append(font_manager.FontProperties(fname=cache_path("cjk.ttf")).get_name())
    with rc_context({"font.family": families, "text.parse_math": False}):
        figure = figures.Figure(figsize=(8, 1.4 + 0.5 * len(table)), layout="constrained")
        axes, places, recall = figure.subplots(), range(len(table)), table["recall_at_5"]
        errors = [recall - table["low"], table["high"] - recall]
        axes.barh([place - 0.18 for place in places], recall, 0.36, xerr=errors, label="召回率 Recall@5")
        axes.barh([place + 0.18 for place in places], table["mrr"], 0.36, label="平均倒数排名 MRR")
        axes.set(yticks=list(places), yticklabels=list(table.index), xlim=(0, 1), title=title)
        axes.invert_yaxis()
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
