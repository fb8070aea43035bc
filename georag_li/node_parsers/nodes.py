"""Chunks as LlamaIndex nodes."""

from llama_index.core.schema import TextNode

from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.metadata import EMBEDDED_KEYS, KEYS, LLM_KEYS

_OWN_KEYS = frozenset(KEYS)


def hidden_keys(keys: list[str], shown: tuple[str, ...], inherited: list[str]) -> list[str]:
    """Our own keys but those shown, and what the document hides of the user's."""
    return [key for key in keys if (key not in shown if key in _OWN_KEYS else key in inherited)]


def to_node(chunk: Chunk, hidden_from_embedding: list[str], hidden_from_llm: list[str]) -> TextNode:
    keys, empty = list(chunk.metadata), [key for key in LLM_KEYS if chunk.metadata.get(key) == ""]
    node = TextNode(
        id_=chunk.id,
        text=chunk.text,
        excluded_embed_metadata_keys=hidden_keys(keys, EMBEDDED_KEYS, hidden_from_embedding) + empty,
        excluded_llm_metadata_keys=hidden_keys(keys, LLM_KEYS, hidden_from_llm) + empty,
    )
    node.metadata = chunk.metadata
    return node
