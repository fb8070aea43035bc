"""The review page's server. It answers only on loopback, and only to the page that holds its key."""

import json
import secrets
import threading
from dataclasses import asdict
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

from georag_li.errors import GeoragError
from georag_li.review.queue import Item, Review
from georag_li.review.sources import show_source

MAX_BODY = 1 << 20
MAX_LISTED = 500  # items
_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class ReviewServer(ThreadingHTTPServer):
    def __init__(self, review: Review, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.review, self.key, self.host = review, secrets.token_urlsafe(24), f"127.0.0.1:{self.server_port}"
        self._shown: dict[str, Item] = {}  # the page can name only these, and never a path
        self._busy = threading.Lock()  # MuPDF serves one thread at a time

    @property
    def url(self) -> str:
        return f"http://{self.host}/#{self.key}"

    def answer(self, action: str, asked: dict[str, Any]) -> dict[str, Any]:
        with self._busy:
            if action in ("queue", "sample", "search"):
                items = self.review.find(str(asked["query"])) if action == "search" else getattr(self.review, action)()
                self._shown |= {item.id: item for item in items[:MAX_LISTED]}
                return {"total": len(items), "items": [asdict(item) | {"id": item.id} for item in items[:MAX_LISTED]]}
            item = self._shown[asked["id"]]
            if action == "source":
                documents = self.review.knowledge_base.documents(item.source, corrected=False)
                return show_source(item, {parsed.root: parsed for parsed in documents}[item.root])
            if action == "undo":
                self.review.undo(item)
            else:
                self.review.decide(item, action, list(map(str, asked.get("cells", ()))))
            return {}


class _Handler(BaseHTTPRequestHandler):
    server: ReviewServer
    timeout = 30

    def do_GET(self) -> None:
        if self.headers["Host"] != self.server.host or self.path not in _FILES:
            self._send(HTTPStatus.NOT_FOUND, {"error": "not found"})
            return
        name, kind = _FILES[self.path]
        self._send(HTTPStatus.OK, (files("georag_li.review") / name).read_bytes(), kind)

    def do_POST(self) -> None:
        has_key = secrets.compare_digest(self.headers.get("X-Key", "").encode(), self.server.key.encode())
        if self.headers["Host"] != self.server.host or not has_key:
            self._send(HTTPStatus.FORBIDDEN, {"error": "open the address that `georag review` printed"})
            return
        try:
            if not 0 <= (size := int(self.headers["Content-Length"])) <= MAX_BODY:
                raise ValueError("its body is too large")
            self._send(HTTPStatus.OK, self.server.answer(self.path.lstrip("/"), json.loads(self.rfile.read(size))))
        except (GeoragError, OSError) as error:
            self._send(HTTPStatus.CONFLICT, {"error": str(error)})
        except (KeyError, TypeError, ValueError) as error:
            self._send(HTTPStatus.BAD_REQUEST, {"error": f"a wrong request: {error}"})

    def _send(self, status: HTTPStatus, body: bytes | dict[str, Any], kind: str = "application/json") -> None:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (
            _HEADERS | {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(data))}
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
