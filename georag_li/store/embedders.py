"""Embedding models, given as a LlamaIndex object or by name."""

from functools import cached_property
from typing import Any, Protocol

from georag_li.errors import GeoragError, import_extra

Vector = list[float]


class Embedder(Protocol):
    """The part of LlamaIndex's BaseEmbedding that we use."""

    model_name: str

    def get_query_embedding(self, query: str) -> Vector: ...

    def get_text_embedding_batch(self, texts: list[str]) -> list[Vector]: ...


class NamedModel:
    """A sentence-transformers model, from a hub or a folder."""

    def __init__(self, model_name: str) -> None:
        self.model_name = model_name

    @cached_property
    def _model(self) -> Any:
        library = import_extra("sentence_transformers", "embeddings", "An embedding model given by name")
        try:
            return library.SentenceTransformer(self.model_name)
        except (OSError, ValueError) as error:
            raise GeoragError(f"the embedding model {self.model_name} could not be loaded: {error}") from error

    def get_query_embedding(self, query: str) -> Vector:
        vector: Vector = self._model.encode_query(query, show_progress_bar=False).tolist()
        return vector

    def get_text_embedding_batch(self, texts: list[str]) -> list[Vector]:
        vectors: list[Vector] = self._model.encode_document(texts, show_progress_bar=False).tolist()
        return vectors
