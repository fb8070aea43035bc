"""URLs to files in a folder, which is also their cache."""

import hashlib
import json
import mimetypes
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from georag_li.errors import GeoragError
from georag_li.readers.fetch.client import Client, FetchError, Response
from georag_li.readers.text.decoding import decode
from georag_li.readers.web.dom import parse_html, passages, prepare
from georag_li.readers.web.origin import stamp
from georag_li.settings import Fetching

RECORDS = ".fetched"  # hidden, so that it is not indexed
RENDERING = ("auto", "always", "never")
MAX_SHELL_TEXT = 200  # characters outside links, on a page that scripts have yet to fill
MAX_NAME = 60
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Fetched(NamedTuple):
    url: str
    path: Path | None
    state: str  # saved, unchanged or failed
    cause: str = ""


def fetch_pages(urls: Iterable[str], folder: Path, limits: Fetching, render: str = "auto") -> Iterator[Fetched]:
    if render not in RENDERING:
        raise GeoragError(f"render must be auto, always or never, not {render!r}")
    client = Client(limits)
    for url in urls:
        try:
            yield _fetch(url.strip(), folder, client, limits, render)
        except (GeoragError, OSError) as error:
            yield Fetched(url, None, "failed", str(error))


def _fetch(url: str, folder: Path, client: Client, limits: Fetching, render: str) -> Fetched:
    key = hashlib.sha256(url.partition("#")[0].encode() if "#/" not in url else url.encode()).hexdigest()[:10]
    note = folder / RECORDS / f"{key}.json"
    known: dict[str, str] = {}
    with suppress(OSError, ValueError):
        known = json.loads(note.read_bytes())
    is_kept = bool(known) and (folder / known["file"]).exists()
    validators = {
        header: known[name] for name, header in _VALIDATORS.items() if is_kept and name in known and render != "always"
    }
    response = client.get(url, validators)
    if response.status == HTTPStatus.NOT_MODIFIED and validators:
        return Fetched(url, folder / known["file"], "unchanged")
    if response.status != HTTPStatus.OK:
        login = ", and no login is tried" * (response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN))
        raise FetchError(f"the server answers {response.status}{login}")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    kind = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
    head, body, is_rendered = b"", response.body, False
    if "html" in kind:
        text, is_rendered = _page(response, client, limits, render)
        head, body = ("\ufeff" + stamp(response.url, now)).encode(), text.encode()
    record = {"url": url, "file": _name(url, key, kind), "fetched": now, "sha256": hashlib.sha256(body).hexdigest()}
    # What scripts load may change while the page that holds them does not.
    record |= {name: response.headers[name] for name in _VALIDATORS if name in response.headers and not is_rendered}
    is_same = is_kept and (known["sha256"], known["file"]) == (record["sha256"], record["file"])
    if not is_same:
        _write(folder / record["file"], head + body)
    _write(note, json.dumps(record).encode())
    return Fetched(url, folder / record["file"], "unchanged" if is_same else "saved")


def _page(response: Response, client: Client, limits: Fetching, render: str) -> tuple[str, bool]:
    text, _ = decode(response.body) if response.body else ("", [])
    root = parse_html(text)
    has_scripts, asks_login = root.find(".//script") is not None, bool(root.xpath("//input[@type='password']"))
    has_bare_table = any(len(t.xpath(".//tr")) < 2 and t.xpath(".//th") for t in root.iter("table"))
    prepare(root)
    own = [p.block for p in passages(root) if p.link_share < 0.5]
    is_shell = sum(len(block.text) for block in own) < MAX_SHELL_TEXT and not any(
        b.table or "。" in b.text for b in own
    )
    if asks_login and is_shell:
        raise FetchError("it asks for a login, and none is tried")
    if render == "always" or (render == "auto" and has_scripts and (is_shell or has_bare_table)):
        from georag_li.readers.fetch.browser import render as rendered

        return rendered(response, client, limits), True
    return text, False


def _name(url: str, key: str, kind: str) -> str:
    host, _, path = url.partition("://")[2].partition("?")[0].partition("/")
    suffix = (
        ".html"
        if "html" in kind
        else re.sub(r"[^\w.]", "", PurePosixPath(path).suffix)[:8] or mimetypes.guess_extension(kind) or ""
    )
    stem = re.sub(r"\W+", "-", unquote(path).removesuffix(PurePosixPath(path).suffix)).strip("-")[-MAX_NAME:]
    return f"{re.sub(r'[^A-Za-z0-9.-]+', '_', host).strip('.')}/{stem or 'index'}-{key}{suffix}"


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(f".{path.name}.draft")).write_bytes(data)
    draft.replace(path)
