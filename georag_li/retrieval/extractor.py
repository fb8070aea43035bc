"""The relation rules as a LlamaIndex extractor for `PropertyGraphIndex`. No LLM is called."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.graph_stores.types import KG_NODES_KEY, KG_RELATIONS_KEY, EntityNode, Relation
from llama_index.core.schema import BaseNode, TransformComponent

from georag_li.node_parsers.edges import edges_of
from georag_li.retrieval.hits import Hit

_CITED = ("source_file", "page_number", "section_path", "doubts")


class GeoRelationExtractor(TransformComponent):
    """An entity's id has its deposit before its name, as in `云杉坳/Ⅰ号矿体`. An edge carries its `evidence`."""

    @classmethod
    def class_name(cls) -> str:
        return "GeoRelationExtractor"

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        spellings: dict[tuple[str, str], EntityNode] = {}
        for node in nodes:
            metadata = node.metadata
            entities, relations = metadata.pop(KG_NODES_KEY, []), metadata.pop(KG_RELATIONS_KEY, [])
            cited = {key: metadata[key] for key in _CITED if key in metadata}
            if "source_file" in cited and "section_path" in cited:
                cited["citation"] = Hit(node.node_id, "", metadata, 0).citation
            for edge in edges_of(node.get_content(), metadata):
                source, target = (
                    spellings.setdefault(
                        (end.scope, end.key),
                        EntityNode(name=end.id, label=end.kind, properties={"printed": end.name, "scope": end.scope}),
                    ).model_copy(deep=True)
                    for end in (edge.source, edge.target)
                )
                entities += (source, target)
                properties = cited | {"evidence": edge.evidence}
                relations.append(
                    Relation(label=edge.relation, source_id=source.id, target_id=target.id, properties=properties)
                )
            metadata[KG_NODES_KEY], metadata[KG_RELATIONS_KEY] = entities, relations
        return nodes
