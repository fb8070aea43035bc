"""Embedding models, given as a LlamaIndex object or by name, and rerankers."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from georag_li.errors import GeoragError, import_extra
from georag_li.readers.cluster import Cluster
from georag_li.readers.workers import WorkerLostError

Vector = list[float]
Embed = Callable[[list[str]], list[Vector]]
TEXTS_PER_TASK, CLUSTER_ATTEMPTS = 64, 3
TUNING_RECORD = "georag-tuning.json"
# What BGE models other than M3 were trained to see before a query.
BGE_INSTRUCTIONS = {
    "zh": "为这个句子生成表示以用于检索相关文章：",
    "en": "Represent this sentence for searching relevant passages: ",
}


class Embedder(Protocol):
    """The part of LlamaIndex's BaseEmbedding that we use."""

    model_name: str

    def get_query_embedding(self, query: str) -> Vector: ...

    def get_text_embedding_batch(self, texts: list[str]) -> list[Vector]: ...


def is_bge(name: str) -> bool:
    """A folder that sentence-transformers saved, as tuning does, says itself how it pools."""
    return Path(name).name.lower().startswith("bge") and not Path(name, TUNING_RECORD).exists()


class NamedModel:
    """From a hub or a folder: through FlagEmbedding if it is a BGE model, and otherwise sentence-transformers."""

    def __init__(self, model_name: str) -> None:
        self.model_name, self._is_bge = model_name, is_bge(model_name)

    @cached_property
    def _model(self) -> Any:
        try:
            if self._is_bge:
                instruction = next(
                    (text for key, text in BGE_INSTRUCTIONS.items() if f"-{key}" in Path(self.model_name).name), None
                )
                model = import_extra("FlagEmbedding", "bge", "A BGE model").FlagModel
                return model(self.model_name, query_instruction_for_retrieval=instruction, use_fp16=False)
            library = import_extra("sentence_transformers", "embeddings", "An embedding model given by name")
            return library.SentenceTransformer(self.model_name)
        except (OSError, ValueError) as error:
            raise GeoragError(f"the embedding model {self.model_name} could not be loaded: {error}") from error

    def get_query_embedding(self, query: str) -> Vector:
        found = (
            self._model.encode_queries([query])
            if self._is_bge
            else self._model.encode_query([query], show_progress_bar=False)
        )
        vector: Vector = found[0].tolist()
        return vector

    def get_text_embedding_batch(self, texts: list[str]) -> list[Vector]:
        found = (
            self._model.encode_corpus(texts)
            if self._is_bge
            else self._model.encode_document(texts, show_progress_bar=False)
        )
        vectors: list[Vector] = found.tolist()
        return vectors


def spread_over(cluster: Cluster, embedder: Embedder) -> Embed:
    """A model on a hub is loaded by each worker. One in a folder, or an object, is sent to them."""
    is_on_hub = isinstance(embedder, NamedModel) and not Path(embedder.model_name).is_dir()
    model = cluster.shared(NamedModel(embedder.model_name) if is_on_hub else embedder)

    def embed_part(texts: list[str]) -> list[Vector]:
        for _ in range(CLUSTER_ATTEMPTS):
            with suppress(WorkerLostError):
                return cluster.call(lambda: model().get_text_embedding_batch(texts))
        raise GeoragError("the cluster's workers died while embedding; the next sync goes on from here")

    def embed(texts: list[str]) -> list[Vector]:
        parts = (texts[start : start + TEXTS_PER_TASK] for start in range(0, len(texts), TEXTS_PER_TASK))
        with ThreadPoolExecutor(cluster.size) as threads:
            return [vector for part in threads.map(embed_part, parts) for vector in part]

    return embed


def rerank(model: str, query: str, texts: list[str]) -> list[float]:
    pairs = [(query, text) for text in texts]
    if is_bge(model):
        return [float(score) for score in np.atleast_1d(_cross_encoder(model).compute_score(pairs, normalize=True))]
    import torch

    return [float(score) for score in _cross_encoder(model).predict(pairs, activation_fn=torch.nn.Sigmoid())]


@cache
def _cross_encoder(model: str) -> Any:
    if is_bge(model):
        return import_extra("FlagEmbedding", "bge", "A BGE reranker").FlagReranker(model, use_fp16=False)
    return import_extra("sentence_transformers", "embeddings", "A reranker").CrossEncoder(model)
