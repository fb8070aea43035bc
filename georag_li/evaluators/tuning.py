"""Tuning an embedding model on an archive, and measuring it on the documents that training never saw."""

import json
import math
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from georag_li.errors import GeoragError, import_extra
from georag_li.evaluators.drafting import draft_questions
from georag_li.evaluators.gold import Question
from georag_li.evaluators.metrics import DEPTH, Found, check_sources, evaluate
from georag_li.evaluators.triples import Triple, mine_triples, write_triples
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.metadata import embedded_context
from georag_li.retrieval.knowledge_base import KnowledgeBase
from georag_li.store.embedders import TUNING_RECORD

HELD_OUT = 0.3  # of the files
MAX_DRAFTS = 500
SCALE = 20.0  # the inverse of the loss's temperature
WARM_UP = 0.1  # of the steps


def tune(
    knowledge_base: KnowledgeBase,
    model: str,
    out: str | os.PathLike[str],
    *,
    questions: Sequence[Question] = (),
    count: int = 1000,
    epochs: int = 1,
    batch_size: int = 16,
    learning_rate: float = 3e-5,
    llm: Any = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Saves the tuned model in `out`. Gives dense search's figures, before and after, among the files left out.

    They are measured with those of `questions` that ask about these files, or else with drafted ones.
    """
    library = import_extra("sentence_transformers", "embeddings", "Tuning")
    if Path(out).exists() and any(Path(out).iterdir()):
        raise GeoragError(f"{out} is not empty")
    check_sources(knowledge_base, questions)
    draw, chunks = random.Random(seed), list(knowledge_base.chunks())
    questions = questions or draft_questions(knowledge_base, MAX_DRAFTS, seed=seed)
    files = sorted({answer.source for question in questions for answer in question.answers})
    left_out = set(draw.sample(files, math.ceil(HELD_OUT * len(files))))
    corpus = [chunk for chunk in chunks if chunk.metadata["source_file"] in left_out]
    asked = [question for question in questions if all(answer.source in left_out for answer in question.answers)]
    triples = mine_triples(knowledge_base, count, left_out, llm, seed)
    if not triples or not asked:
        raise GeoragError(
            "the knowledge base is too small: tuning needs passages to train on, and other files to test on"
        )
    encoder = library.SentenceTransformer(model)
    before = _dense_figures(encoder, corpus, asked)
    losses = _train(encoder, triples, epochs, batch_size, learning_rate, seed)
    record = {"model": model, "triples": len(triples), "left_out": sorted(left_out), "losses": losses}
    record |= {"before": before, "after": _dense_figures(encoder, corpus, asked)}
    encoder.save(str(out))
    write_triples(triples, Path(out, "triples.jsonl"))
    Path(out, TUNING_RECORD).write_text(json.dumps(record, ensure_ascii=False, indent=1), "utf-8")
    return record


def _train(
    encoder: Any, triples: list[Triple], epochs: int, batch_size: int, learning_rate: float, seed: int
) -> list[float]:
    """Each query must pick its passage from among its hard negative and the rest of the batch."""
    import torch

    def embedded(texts: list[str]) -> Any:
        features = {k: v.to(encoder.device) if torch.is_tensor(v) else v for k, v in encoder.preprocess(texts).items()}
        return torch.nn.functional.normalize(encoder(features)["sentence_embedding"])

    draw = random.Random(seed)
    torch.manual_seed(seed)
    # The word table is most of a multilingual model, and an archive touches little of it.
    weights = [weight for name, weight in encoder.named_parameters() if "word_embeddings" not in name]
    encoder.requires_grad_(False)
    optimiser = torch.optim.AdamW([weight.requires_grad_() for weight in weights], lr=learning_rate)
    orders = (draw.sample(triples, len(triples)) for _ in range(epochs))
    batches = [order[start : start + batch_size] for order in orders for start in range(0, len(order), batch_size)]
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * len(batches) + 1), 1 - step / len(batches))
    )
    encoder.train()
    losses = []
    for batch in batches:
        # A passage that comes twice in a batch must not count as its own rival.
        passages = list(dict.fromkeys([*(t["pos"][0] for t in batch), *(draw.choice(t["neg"]) for t in batch)]))
        targets = torch.tensor([passages.index(triple["pos"][0]) for triple in batch], device=encoder.device)
        loss = torch.nn.functional.cross_entropy(
            SCALE * embedded([t["query"] for t in batch]) @ embedded(passages).T, targets
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(round(loss.item(), 3))
    encoder.eval()
    return losses


def _dense_figures(encoder: Any, corpus: list[Chunk], questions: list[Question]) -> dict[str, Any]:
    vectors = encoder.encode_document(
        [embedded_context(c.metadata) + c.text for c in corpus], normalize_embeddings=True
    )

    def search(question: str) -> Found:
        best = np.argsort(-(vectors @ encoder.encode_query(question)))[:DEPTH]
        return [(corpus[index].metadata["source_file"], corpus[index].text) for index in best]

    figures = evaluate(search, questions).figures
    return {key: figures[key] for key in ("questions", "drafted", "recall_at_5", "mrr", "intervals")}
