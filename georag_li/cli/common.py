"""The application, and the options and helpers that its commands share."""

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
def plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except (GeoragError, OSError) as error:
        print(f"georag: {error}", file=sys.stderr)
        raise typer.Exit(WRONG_CALL) from error


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def open_kb(
    db: Path, must_exist: bool = True, embed_model: str | None = None, chroma: str | None = None
) -> "KnowledgeBase":
    from georag_li.retrieval.knowledge_base import KnowledgeBase
    from georag_li.store.database import FILE_NAME

    if must_exist and not (db / FILE_NAME).is_file():
        raise GeoragError(f"{db} is not a knowledge base: make one with `georag index PATH --db {db}`")
    return KnowledgeBase(db, embed_model, chroma)
