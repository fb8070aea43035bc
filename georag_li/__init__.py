"""Readers, a node parser and a retriever for exploration archives. A number is right, or it is flagged."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from georag_li.errors import GeoragError as GeoragError
    from georag_li.geology.measurements import extract_measurements as extract_measurements
    from georag_li.geology.quantities import Measurement as Measurement
    from georag_li.node_parsers.llama import GeoNodeParser as GeoNodeParser
    from georag_li.readers.llama import GeoCSVReader as GeoCSVReader
    from georag_li.readers.llama import GeoDocument as GeoDocument
    from georag_li.readers.llama import GeoExcelReader as GeoExcelReader
    from georag_li.readers.llama import GeoHTMLReader as GeoHTMLReader
    from georag_li.readers.llama import GeoImageReader as GeoImageReader
    from georag_li.readers.llama import GeoMarkdownReader as GeoMarkdownReader
    from georag_li.readers.llama import GeoPDFReader as GeoPDFReader
    from georag_li.readers.llama import GeoReader as GeoReader
    from georag_li.readers.llama import GeoTextReader as GeoTextReader
    from georag_li.readers.llama import GeoWebReader as GeoWebReader
    from georag_li.readers.llama import GeoWordReader as GeoWordReader
    from georag_li.readers.llama import file_extractor as file_extractor
    from georag_li.retrieval.extractor import GeoRelationExtractor as GeoRelationExtractor
    from georag_li.retrieval.filters import Filters as Filters
    from georag_li.retrieval.knowledge_base import KnowledgeBase as KnowledgeBase
    from georag_li.retrieval.postprocessors import CollapseDuplicates as CollapseDuplicates
    from georag_li.retrieval.postprocessors import ConfidenceWeighting as ConfidenceWeighting
    from georag_li.retrieval.postprocessors import Neighbours as Neighbours
    from georag_li.retrieval.postprocessors import Reranker as Reranker
    from georag_li.retrieval.postprocessors import RowFilter as RowFilter
    from georag_li.settings import OcrEngine as OcrEngine

__version__ = "0.1.0"

# Importing LlamaIndex takes seconds, so each name is loaded on first use.
_EXPORTS = {
    "errors": "GeoragError",
    "geology.measurements": "extract_measurements",
    "geology.quantities": "Measurement",
    "node_parsers.llama": "GeoNodeParser",
    "readers.llama": "GeoCSVReader GeoDocument GeoExcelReader GeoHTMLReader GeoImageReader GeoMarkdownReader "
    "GeoPDFReader GeoReader GeoTextReader GeoWebReader GeoWordReader file_extractor",
    "retrieval.knowledge_base": "KnowledgeBase",
    "retrieval.extractor": "GeoRelationExtractor",
    "retrieval.filters": "Filters",
    "retrieval.postprocessors": "CollapseDuplicates ConfidenceWeighting Neighbours Reranker RowFilter",
    "settings": "OcrEngine",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted(_MODULE_OF)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULE_OF})
