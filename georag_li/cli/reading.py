"""The commands that read files, with their progress bars and closing table."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table

from georag_li.cli.answers import harmless
from georag_li.document import ParsedFile, Status
from georag_li.document.markdown import markdown_pieces
from georag_li.document.records import report_pieces
from georag_li.errors import GeoragError
from georag_li.node_parsers.chunker import chunk_file
from georag_li.node_parsers.options import ChunkOptions
from georag_li.readers.options import ReadOptions
from georag_li.readers.parsing import parse_files
from georag_li.readers.sources import Source, find_sources, mark_as_output
from georag_li.settings import settings
from georag_li.store.derived import Progress
from georag_li.store.sync import FileState

if TYPE_CHECKING:
    from georag_li.retrieval.knowledge_base import KnowledgeBase

SOME_UNREAD = 1  # exit status
MAX_LISTED = 20  # files of each status
console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def write_parsed(path: Path, out: Path, workers: int | None, options: dict[str, Any]) -> int:
    reading = ReadOptions(**options)
    mark_as_output(out)
    sources = find_sources(path)
    inputs = {Path(source.path).resolve() for source in sources}
    for target in (out / f"{source.name}{suffix}" for source in sources for suffix in (".md", ".json")):
        if target.resolve() in inputs:
            raise GeoragError(f"{target} is one of the inputs and would be overwritten: choose another --out")

    def write(parsed: ParsedFile) -> None:
        (out / parsed.source).parent.mkdir(parents=True, exist_ok=True)
        for suffix, pieces in ((".md", markdown_pieces(parsed.blocks)), (".json", report_pieces(parsed))):
            with (out / f"{parsed.source}{suffix}").open("w", encoding="utf-8", newline="") as file:
                file.writelines(pieces)

    return _read_each(sources, reading, workers, write, in_order=False)


def write_drawings(path: Path, out: Path, pages: list[int], options: dict[str, Any]) -> None:
    from georag_li.readers.pdf.drawing import draw_pages

    mark_as_output(out)
    for number, picture in draw_pages(path.read_bytes(), ReadOptions(**options), pages):
        (target := out / f"{path.name}.{number}.png").write_bytes(picture)
        print(target)


def fetch_all(urls: list[str], out: Path, render: str, limits: dict[str, Any]) -> int:
    from georag_li.readers.fetch.pages import fetch_pages

    status = 0
    for page in fetch_pages(urls, out, replace(settings().fetch, **limits), render):
        console.print(harmless(f"{page.state}: {page.url}: {page.path or page.cause}"), soft_wrap=True)
        status = status if page.path else SOME_UNREAD
    return status


def print_chunks(path: Path, chunk_size: int | None, workers: int | None, options: dict[str, Any]) -> int:
    def write(parsed: ParsedFile) -> None:
        for chunk in chunk_file(parsed, ChunkOptions(chunk_size)):
            print(json.dumps({"id": chunk.id, "text": chunk.text, "metadata": chunk.metadata}, ensure_ascii=False))

    return _read_each(find_sources(path), ReadOptions(**options), workers, write, in_order=True)


def sync(knowledge_base: "KnowledgeBase", path: Path, **options: Any) -> int:
    with _bars() as progress:
        report = knowledge_base.sync(path, progress=progress, **options)
    status = _summarise(report.files)
    counts = [f"{len(getattr(report, name))} {name}" for name in ("new", "changed", "moved", "deleted", "unchanged")]
    console.print(f"{', '.join(counts)}; {len(knowledge_base)} chunks in {knowledge_base.path}", soft_wrap=True)
    return status


def _read_each(
    sources: list[Source], options: ReadOptions, workers: int | None, use: Callable[[ParsedFile], None], in_order: bool
) -> int:
    states = []
    with _bars() as progress:
        progress("Reading", 0, len(sources))
        for parsed in parse_files(sources, options, workers, guarded=True, in_order=in_order):
            use(parsed)
            states.append(FileState(parsed.source, parsed.status, parsed.problems))
            progress("Reading", len(states), len(sources))
    return _summarise(sorted(states, key=lambda state: state.name))


@contextmanager
def _bars() -> Iterator[Progress]:
    tasks: dict[str, TaskID] = {}
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Bars(*columns, console=console, redirect_stdout=False) as bars:

        def show(stage: str, done: int, total: int) -> None:
            if total:
                tasks[stage] = tasks[stage] if stage in tasks else bars.add_task(stage)
                bars.update(tasks[stage], completed=done, total=total)

        yield show


def _summarise(states: list[FileState]) -> int:
    counts = Counter(state.status for state in states)
    table = Table("status", "files", box=None)
    for status in Status:
        flagged = [state for state in states if state.status == status != Status.OK]
        for state in flagged[:MAX_LISTED]:
            cause = next(problem.message for problem in state.problems if problem.status == status)
            more = f" (and {len(state.problems) - 1} more)" if len(state.problems) > 1 else ""
            console.print(harmless(f"{status}: {state.name}: {cause}{more}"), soft_wrap=True)
        if counts[status]:
            table.add_row(status, str(counts[status]))
    console.print(table if states else "No files were found.")
    return SOME_UNREAD if counts[Status.PARTIAL] or counts[Status.REJECTED] else 0
