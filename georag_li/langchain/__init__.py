"""A loader, a splitter and a retriever for LangChain. None of them imports LlamaIndex."""

from georag_li.errors import import_extra

import_extra("langchain_text_splitters", "langchain", "georag_li.langchain")

from georag_li.langchain.shells import GeoLoader, GeoRetriever, GeoTextSplitter  # noqa: E402

__all__ = ["GeoLoader", "GeoRetriever", "GeoTextSplitter"]
