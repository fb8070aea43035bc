"""The commands that read, index and search."""

from pathlib import Path
from typing import Annotated

import typer

from georag_li.cli.common import (
    AsJson,
    ChunkSize,
    Datum,
    Db,
    Encoding,
    NoCache,
    Ocr,
    Out,
    Passwords,
    SourcePath,
    Workers,
    app,
    given,
    open_kb,
    plain_errors,
)
from georag_li.errors import GeoragError


@app.command()
def parse(
    path: SourcePath,
    out: Out,
    workers: Workers = None,
    ocr: Ocr = None,
    no_cache: NoCache = False,
    encoding: Encoding = None,
    password: Passwords = None,
    raw: Annotated[bool, typer.Option("--raw", help="Stop before cleaning: no heading tree, joins or flags.")] = False,
) -> None:
    """Write each file as Markdown and as JSON blocks."""
    from georag_li.cli.reading import write_parsed

    with plain_errors():
        raise typer.Exit(
            write_parsed(
                path,
                out,
                workers,
                given(ocr=ocr, passwords=password, encoding=encoding, cache=not no_cache, clean=not raw),
            )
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

    with plain_errors():
        raise typer.Exit(
            print_chunks(
                path,
                chunk_size,
                workers,
                given(ocr=ocr, passwords=password, encoding=encoding, datum=datum, cache=not no_cache),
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

    with plain_errors():
        write_drawings(path, out, page or [], given(ocr=ocr, passwords=password))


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

    with plain_errors():
        raise typer.Exit(fetch_all(urls, out, render, given(delay=delay)))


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
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read and embed on this Ray cluster.")] = None,
    chroma: Annotated[str | None, typer.Option(metavar="URL", help="Keep the vectors on this Chroma server.")] = None,
) -> None:
    """Sync a knowledge base with a file or folder."""
    from georag_li.cli.reading import sync

    settings = given(
        ocr=ocr, passwords=password, encoding=encoding, datum=datum, chunk_size=chunk_size, workers=workers, ray=ray
    )
    with plain_errors():
        raise typer.Exit(
            sync(open_kb(db, False, embed_model, chroma), path, cache=not no_cache, allow_empty=allow_empty, **settings)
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
    with plain_errors():
        filters = Filters(
            tuple(where or ()), box, near, read_years(year), data_type, topic, file, section, min_confidence
        )
        if not query.strip() and filters == Filters():
            raise GeoragError("the query is empty")
        knowledge_base = open_kb(db, must_exist=source is None)
        if source is not None:
            from georag_li.cli.reading import sync

            status = sync(knowledge_base, source)
        if rows is not None:
            write_rows(knowledge_base.iter_rows(query, filters), rows)
        print_hits(query, knowledge_base.search(query, k, filters), as_json)
    raise typer.Exit(status)


@app.command()
def about(name: Annotated[str, typer.Argument(metavar="NAME")], db: Db, as_json: AsJson = False) -> None:
    """Show all that is known of one hole, ore body or deposit."""
    from georag_li.cli.answers import print_dossier

    with plain_errors():
        print_dossier(open_kb(db).about(name), as_json)


@app.command()
def geojson(out: Annotated[Path, typer.Argument(metavar="FILE", dir_okay=False)], db: Db) -> None:
    """Write the holes and samples as points for GIS."""
    from georag_li.cli.answers import write_geojson

    with plain_errors():
        write_geojson(open_kb(db).geojson(), out)
