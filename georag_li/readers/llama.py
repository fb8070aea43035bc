"""The LlamaIndex readers."""

import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from llama_index.core.readers.base import BaseReader
from llama_index.core.readers.file.base import is_default_fs
from llama_index.core.schema import Document, MediaResource
from pydantic import Field, InstanceOf

from georag_li.document import Block, ParsedFile, Problem, Status
from georag_li.document.identity import document_metadata, file_id
from georag_li.document.markdown import is_rendering_of, to_markdown
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_all, parse_file, parse_files
from georag_li.readers.sources import find_sources
from georag_li.settings import OcrEngine, settings

log = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]


class GeoDocument(Document):
    """A Document whose text is Markdown, and which carries the blocks that the text was rendered from."""

    # Not in metadata, which is copied to every node; and not in a docstore, where the Markdown must do.
    parsed: InstanceOf[ParsedFile] | None = Field(default=None, exclude=True, repr=False)

    @property
    def blocks(self) -> list[Block]:
        return self.parsed.blocks if self.parsed else []

    def blocks_are_current(self) -> bool:
        """False once a transformation has changed the text."""
        return is_rendering_of(self.text, self.blocks)


class GeoReader(BaseReader):
    """Reads a file or a folder into one Document a file. Each file's format is told by its content.

    A file that can't be read gives a Document with no text, whose `status` is `rejected` and whose `problems` say why.
    """

    suffixes: ClassVar[tuple[str, ...]] = ()  # the files that it takes from a folder; all if empty

    def __init__(
        self,
        root: PathLike | None = None,
        *,
        ocr: str = "auto",
        encoding: str | None = None,
        datum: str = "",
        cache: bool = True,
        passwords: Sequence[str] = (),
        workers: int | None = None,
        ocr_engine: OcrEngine | None = None,
    ) -> None:
        self.root, self.workers = root, workers
        self.options = ReadOptions(ocr, encoding, datum, cache, passwords, ocr_engine or settings().ocr)

    def lazy_load_data(
        self, file: PathLike, extra_info: dict[str, Any] | None = None, fs: Any = None
    ) -> Iterator[Document]:
        return self._documents(file, extra_info, fs, lazily=True)

    def load_data(self, file: PathLike, extra_info: dict[str, Any] | None = None, fs: Any = None) -> list[Document]:
        return list(self._documents(file, extra_info, fs, lazily=False))

    def _documents(
        self, file: PathLike, extra_info: dict[str, Any] | None, fs: Any, lazily: bool
    ) -> Iterator[Document]:
        fs = None if fs is None or is_default_fs(fs) else fs
        sources = find_sources(file, self.root, fs)
        if self.suffixes and (fs.isdir(str(file)) if fs else Path(file).is_dir()):
            sources = [source for source in sources if source.name.lower().endswith(self.suffixes)]
        # Another process may not see a file system that lives in this one's memory.
        for parsed in (parse_files if lazily else parse_all)(
            sources, self.options, self.workers or (1 if fs else None)
        ):
            yield to_document(parsed, extra_info or {})


def to_document(parsed: ParsedFile, extra_info: dict[str, Any]) -> GeoDocument:
    metadata = document_metadata(parsed)
    if "problems" in metadata:
        log.log(
            logging.INFO if parsed.status == Status.REVIEW else logging.WARNING,
            "%s: %s: %s",
            parsed.source,
            parsed.status,
            metadata["problems"],
        )
    hidden = [key for key in metadata if key not in ("title", "source_file")]
    # SimpleDirectoryReader's own keys: its file_type is a guess from the name, and its path is this machine's.
    hidden += [key for key in extra_info if key == "file_path"]
    return GeoDocument(
        id_=file_id(parsed),
        text_resource=MediaResource(text=to_markdown(parsed.blocks)),
        extra_info=metadata | {key: value for key, value in extra_info.items() if key != "file_type"},
        excluded_embed_metadata_keys=[*hidden, "source_file"],
        excluded_llm_metadata_keys=hidden,
        parsed=parsed,
    )


class GeoTextReader(GeoReader):
    suffixes = (".txt", ".dat", ".las", ".log")


class GeoMarkdownReader(GeoReader):
    suffixes = (".md", ".markdown")


class GeoCSVReader(GeoReader):
    suffixes = (".csv", ".tsv")


class GeoExcelReader(GeoReader):
    suffixes = (".xls", ".xlsx", ".xlsm", ".et")


class GeoWordReader(GeoReader):
    suffixes = (".docx", ".docm", ".doc", ".rtf", ".wps")


class GeoPDFReader(GeoReader):
    suffixes = (".pdf",)


class GeoImageReader(GeoReader):
    suffixes = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp")


class GeoHTMLReader(GeoReader):
    suffixes = (".html", ".htm", ".xhtml", ".mht", ".mhtml")


class GeoWebReader(BaseReader):
    """Fetches URLs politely and reads them, one Document each. One that can't be had is `rejected`, with the cause.

    With `folder`, pages are kept there and only fetched again if they have changed.
    """

    def __init__(
        self, folder: PathLike | None = None, *, render: str = "auto", delay: float | None = None, **options: Any
    ) -> None:
        self.folder, self.render, self.options = folder, render, options
        self.limits = settings().fetch if delay is None else replace(settings().fetch, delay=delay)

    def lazy_load_data(self, urls: str | Sequence[str]) -> Iterator[Document]:
        from georag_li.readers.fetch.pages import fetch_pages

        with tempfile.TemporaryDirectory() as spare:
            folder = Path(self.folder or spare)
            for page in fetch_pages([urls] if isinstance(urls, str) else urls, folder, self.limits, self.render):
                if page.path is None:
                    parsed = ParsedFile(page.url, notices=[Problem(page.cause, Status.REJECTED)])
                else:
                    parsed = parse_file(find_sources(page.path, folder)[0], GeoReader(**self.options).options)
                parsed.root, parsed.url = "web", parsed.url or page.url
                yield to_document(parsed, {})


class _EverySuffix(dict[str, BaseReader]):
    """SimpleDirectoryReader reads a suffix that has no reader as UTF-8 and drops the bytes that aren't."""

    def __init__(self, readers: dict[str, BaseReader], others: BaseReader) -> None:
        super().__init__(readers)
        self.others = others

    def __contains__(self, suffix: object) -> bool:
        return True

    def __missing__(self, suffix: str) -> BaseReader:
        return self.others


def file_extractor(root: PathLike | None = None, **options: Any) -> dict[str, BaseReader]:
    """Readers for `SimpleDirectoryReader`. `source_file` is relative to `root`; options are GeoReader's."""
    kinds = (
        GeoTextReader,
        GeoMarkdownReader,
        GeoCSVReader,
        GeoExcelReader,
        GeoWordReader,
        GeoPDFReader,
        GeoImageReader,
        GeoHTMLReader,
    )
    readers: dict[str, BaseReader] = {suffix: kind(root, **options) for kind in kinds for suffix in kind.suffixes}
    return _EverySuffix(readers, GeoReader(root, **options))
