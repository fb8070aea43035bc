"""The commands and their options."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from georag_li import __version__
from georag_li.errors import GeoragError

if TYPE_CHECKING:
    from georag_li.retrieval.knowledge_base import KnowledgeBase

WRONG_CALL = 2

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)


class OcrChoice(StrEnum):
    auto = "auto"
    off = "off"
    force = "force"


SourcePath = Annotated[Path, typer.Argument(metavar="PATH", help="A file or a folder.", exists=True, readable=False)]
Db = Annotated[Path, typer.Option("--db", metavar="DIR", help="The knowledge base's folder.", file_okay=False)]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where the results go.", file_okay=False)]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes that read files. [default: every core]")
]
Ocr = Annotated[OcrChoice | None, typer.Option(help="Which pages OCR reads. [default: auto, those without sound text]")]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Neither use nor keep OCR results.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of text files, such as gb18030. [default: detected]")
]
Datum = Annotated[
    str | None, typer.Option(metavar="TEXT", help='For projected coordinates, such as "CGCS2000 CM 111".')
]
ChunkSize = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Most characters in a chunk. [default: 800 Chinese, 1200 English]"),
]
Passwords = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEXT", envvar="GEORAG_PASSWORD", help="For encrypted files; may be repeated. It is not stored."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
    settings: Annotated[Path | None, typer.Option(metavar="FILE", help="[default: georag.toml, if it is here]")] = None,
) -> None:
    """Read, index and search exploration archives. A number is right, or it is flagged."""
    if settings is not None:
        from georag_li.settings import VARIABLE

        os.environ[VARIABLE] = str(settings)  # worker processes read it too
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8 on Chinese Windows too


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (GeoragError, OSError) as error:
        print(f"georag: {error}", file=sys.stderr)
        raise typer.Exit(WRONG_CALL) from error


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _open(db: Path, must_exist: bool = True, embed_model: str | None = None) -> "KnowledgeBase":
    from georag_li.retrieval.knowledge_base import KnowledgeBase
    from georag_li.store.database import FILE_NAME

    if must_exist and not (db / FILE_NAME).is_file():
        raise GeoragError(f"{db} is not a knowledge base: make one with `georag index PATH --db {db}`")
    return KnowledgeBase(db, embed_model)


@app.command()
def parse(
    path: SourcePath,
    out: Out,
    workers: Workers = None,
    ocr: Ocr = None,
    no_cache: NoCache = False,
    encoding: Encoding = None,
    password: Passwords = None,
) -> None:
    """Write each file as Markdown and as JSON blocks."""
    from georag_li.cli.reading import write_parsed

    with _plain_errors():
        raise typer.Exit(
            write_parsed(path, out, workers, _given(ocr=ocr, passwords=password, encoding=encoding, cache=not no_cache))
        )


@app.command()
def chunk(
    path: SourcePath,
    workers: Workers = None,
    ocr: Ocr = None,
    no_cache: NoCache = False,
    encoding: Encoding = None,
    password: Passwords = None,
    datum: Datum = None,
    chunk_size: ChunkSize = None,
) -> None:
    """Print one JSON line for each chunk."""
    from georag_li.cli.reading import print_chunks

    with _plain_errors():
        raise typer.Exit(
            print_chunks(
                path,
                chunk_size,
                workers,
                _given(ocr=ocr, passwords=password, encoding=encoding, datum=datum, cache=not no_cache),
            )
        )


@app.command()
def draw(
    path: Annotated[Path, typer.Argument(metavar="PDF", exists=True, dir_okay=False)],
    out: Out,
    page: Annotated[list[int] | None, typer.Option(metavar="N", help="May be repeated. [default: all]")] = None,
    ocr: Ocr = None,
    password: Passwords = None,
) -> None:
    """Draw a PDF's pages with the blocks, order and cells that were found."""
    from georag_li.cli.reading import write_drawings

    with _plain_errors():
        write_drawings(path, out, page or [], _given(ocr=ocr, passwords=password))


@app.command()
def fetch(
    urls: Annotated[list[str], typer.Argument(metavar="URL...")],
    out: Out,
    render: Annotated[str, typer.Option(metavar="auto|always|never", help="When to run a page's scripts.")] = "auto",
    delay: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Between requests to a host. [default: 3]")
    ] = None,
) -> None:
    """Save web pages with their URL and date, for indexing."""
    from georag_li.cli.reading import fetch_all

    with _plain_errors():
        raise typer.Exit(fetch_all(urls, out, render, _given(delay=delay)))


@app.command()
def index(
    path: SourcePath,
    db: Db,
    embed_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also search by this model's vectors.")
    ] = None,
    workers: Workers = None,
    ocr: Ocr = None,
    no_cache: NoCache = False,
    encoding: Encoding = None,
    password: Passwords = None,
    datum: Datum = None,
    chunk_size: ChunkSize = None,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Drop a folder's files even if it is now empty.")
    ] = False,
) -> None:
    """Sync a knowledge base with a file or folder."""
    from georag_li.cli.reading import sync

    settings = _given(
        ocr=ocr, passwords=password, encoding=encoding, datum=datum, chunk_size=chunk_size, workers=workers
    )
    with _plain_errors():
        raise typer.Exit(
            sync(_open(db, False, embed_model), path, cache=not no_cache, allow_empty=allow_empty, **settings)
        )


@app.command()
def search(
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    db: Db,
    source: Annotated[Path | None, typer.Option("--from", metavar="PATH", help="Sync this first.", exists=True)] = None,
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="How many hits.")] = 5,
    as_json: AsJson = False,
    where: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help='Such as "Cu > 0.5% and depth < 100 m".')
    ] = None,
    box: Annotated[
        tuple[float, float, float, float] | None, typer.Option(metavar="W S E N", help="In degrees.")
    ] = None,
    near: Annotated[tuple[float, float, float] | None, typer.Option(metavar="LON LAT KM")] = None,
    year: Annotated[str | None, typer.Option(metavar="YEAR[-YEAR]")] = None,
    data_type: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="text, table, comment, ...")
    ] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME", help="assays, drill_logs, ...")] = None,
    file: Annotated[str | None, typer.Option(metavar="TEXT", help="A part of its path, or a pattern with *.")] = None,
    section: Annotated[str | None, typer.Option(metavar="TEXT", help="A part of its headings.")] = None,
    min_confidence: Annotated[float | None, typer.Option(min=0, max=1, metavar="SHARE")] = None,
    rows: Annotated[
        Path | None, typer.Option("--csv", metavar="FILE", help="Write every matching row here.", dir_okay=False)
    ] = None,
) -> None:
    """Find passages and rows, with their sources."""
    from georag_li.cli.answers import print_hits, write_rows
    from georag_li.retrieval.filters import Filters, read_years

    status = 0
    with _plain_errors():
        filters = Filters(
            tuple(where or ()), box, near, read_years(year), data_type, topic, file, section, min_confidence
        )
        if not query.strip() and filters == Filters():
            raise GeoragError("the query is empty")
        knowledge_base = _open(db, must_exist=source is None)
        if source is not None:
            from georag_li.cli.reading import sync

            status = sync(knowledge_base, source)
        if rows is not None:
            write_rows(knowledge_base.iter_rows(query, filters), rows)
        print_hits(query, knowledge_base.search(query, k, filters), as_json)
    raise typer.Exit(status)


@app.command("eval")
def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", exists=True, dir_okay=False)], db: Db, as_json: AsJson = False
) -> None:
    """Score a knowledge base against a gold set."""
    from georag_li import evaluators
    from georag_li.cli.answers import print_scores

    with _plain_errors():
        print_scores(evaluators.evaluate(_open(db), evaluators.read_gold(gold)), as_json)


@app.command()
def about(name: Annotated[str, typer.Argument(metavar="NAME")], db: Db, as_json: AsJson = False) -> None:
    """Show all that is known of one hole, ore body or deposit."""
    from georag_li.cli.answers import print_mentions

    with _plain_errors():
        print_mentions(name, _open(db).about(name), as_json)
