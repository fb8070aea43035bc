"""The LlamaIndex node parser."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Sized
from itertools import groupby, pairwise
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.schema import (
    BaseNode,
    Document,
    MetadataMode,
    NodeRelationship,
    ObjectType,
    RelatedNodeInfo,
    TextNode,
)
from llama_index.core.utils import get_tqdm_iterable
from pydantic import Field, field_serializer

from georag_li.document.identity import stable_id
from georag_li.node_parsers.chunker import Chunk
from georag_li.node_parsers.foreign import DOCUMENT_ONLY_KEYS, document_chunks
from georag_li.node_parsers.nodes import to_node
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.llama import GeoDocument

MAX_CHILDREN = 4


class GeoNodeParser(NodeParser):
    """Chunks Documents along their heading tree. They may come from GeoReader or from any other reader."""

    chunk_size: int | None = Field(
        default=None, gt=0, description="Most characters in a chunk, or tokens with a tokenizer."
    )
    tokenizer: Callable[[str], Sized] | None = Field(
        default=None, description="Text to tokens, such as a model's encode."
    )
    overlap_sentences: int = Field(default=1, ge=0, description="Whole sentences repeated where a section is cut.")
    include_summaries: bool = Field(default=False, description="Add each section's first paragraph as a summary node.")
    include_parents: bool = Field(default=False, description="Add parent nodes for AutoMergingRetriever.")

    @classmethod
    def class_name(cls) -> str:
        return "GeoNodeParser"

    def model_post_init(self, context: Any) -> None:
        self._options()

    @field_serializer("tokenizer")
    def _describe_tokenizer(self, tokenizer: Callable[[str], Sized] | None) -> str | None:
        """A pipeline's cache is keyed by this, so two tokenizers must differ in it."""
        return None if tokenizer is None else repr(tokenizer("铜品位 0.85%, chalcopyrite at 112°08′45″"))

    def _options(self) -> ChunkOptions:
        return ChunkOptions(self.chunk_size, self.tokenizer, self.overlap_sentences, self.include_summaries)

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        result: list[BaseNode] = []
        keys: Counter[str] = Counter()
        for document in get_tqdm_iterable(nodes, show_progress, "Parsing nodes"):
            key = _key(document)
            keys[key] += 1
            result += self._nodes_of(document, key if keys[key] == 1 else stable_id(key, keys[key]))
        return result

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        # The stock step finds offsets by searching, which repeated text misleads, and copies metadata into every link.
        return nodes

    def _nodes_of(self, document: BaseNode, key: str) -> list[TextNode]:
        text = document.get_content(MetadataMode.NONE)
        parsed = document.parsed if isinstance(document, GeoDocument) and document.blocks_are_current() else None
        inherited = {
            k: v for k, v in document.metadata.items() if k not in DOCUMENT_ONLY_KEYS and self.include_metadata
        }
        source = document.source_node or RelatedNodeInfo(node_id=document.node_id, node_type=ObjectType.DOCUMENT)
        nodes = []
        for chunk in document_chunks(text, document.metadata, parsed, self._options(), key, inherited):
            node = to_node(chunk, document.excluded_embed_metadata_keys, document.excluded_llm_metadata_keys)
            node.relationships[NodeRelationship.SOURCE] = source
            if text.startswith(chunk.text, start := chunk.metadata["char_offset"]):
                node.start_char_idx, node.end_char_idx = start, start + len(chunk.text)
            nodes.append(node)
        body = [node for node in nodes if node.metadata["data_type"] not in ("comment", "revision", "summary")]
        links = [_link(node) for node in body] if self.include_prev_next_rel else []
        for index in range(1, len(links)):
            body[index].relationships[NodeRelationship.PREVIOUS] = links[index - 1]
            body[index - 1].relationships[NodeRelationship.NEXT] = links[index]
        return nodes + list(_parents(body, source, len(nodes))) if self.include_parents else nodes


def _link(node: BaseNode) -> RelatedNodeInfo:
    return RelatedNodeInfo(node_id=node.node_id, node_type=ObjectType.TEXT)


def _key(document: BaseNode) -> str:
    """Other readers give random ids, while a file's path and page stay the same from run to run."""
    if "sha256" not in document.metadata and (path := document.metadata.get("file_path")):
        return stable_id(path, document.metadata.get("page_label"))
    return document.node_id


def _parents(leaves: list[TextNode], source: RelatedNodeInfo, index: int) -> Iterator[TextNode]:
    """One for each few chunks of a section that was cut."""
    for _, members in groupby(leaves, key=lambda node: node.metadata["section_path"]):
        section = list(members)
        for start in range(0, len(section), MAX_CHILDREN):
            if len(children := section[start : start + MAX_CHILDREN]) > 1:
                chunk = Chunk(
                    stable_id(*(child.node_id for child in children)),
                    _joined(children),
                    _spanning(children) | {"chunk_index": index},
                )
                parent = to_node(
                    chunk, children[0].excluded_embed_metadata_keys, children[0].excluded_llm_metadata_keys
                )
                parent.relationships = {
                    NodeRelationship.SOURCE: source,
                    NodeRelationship.CHILD: list(map(_link, children)),
                }
                for child in children:
                    child.relationships[NodeRelationship.PARENT] = _link(parent)
                index += 1
                yield parent


def _joined(children: list[TextNode]) -> str:
    text = children[0].text
    for before, child in pairwise(children):
        overlap = before.end_char_idx - child.start_char_idx if before.end_char_idx and child.start_char_idx else -1
        text += child.text[overlap:] if overlap >= 0 else "\n\n" + child.text
    return text


def _spanning(children: list[TextNode]) -> dict[str, Any]:
    metadata: dict[str, Any] = {}
    for child in children:
        for key, value in child.metadata.items():
            if key not in metadata or key in ("page_end", "line_end"):
                metadata[key] = value
            elif key in ("confidence", "lon_min", "lat_min"):
                metadata[key] = min(metadata[key], value)
            elif key in ("lon_max", "lat_max", "has_table", "has_code", "has_formula"):
                metadata[key] = max(metadata[key], value)
            elif key in ("doubts", "holes") and value not in metadata[key]:
                metadata[key] += ("; " if key == "doubts" else ", ") + value
    return metadata
