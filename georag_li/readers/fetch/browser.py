"""Pages that scripts build, rendered in Chromium. It has no network of its own: our client makes its requests."""

import shutil
import time
from typing import Any

from georag_li.errors import GeoragError, import_extra
from georag_li.readers.fetch.client import Client, FetchError, Response
from georag_li.readers.text.decoding import decode
from georag_li.settings import Fetching

STABLE_SECONDS = 1.0
POLL_MILLISECONDS = 100
MAX_REQUESTS = 300  # for one page
_NEEDED = ("document", "script", "xhr", "fetch", "stylesheet")
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_ARGUMENTS = [
    "--proxy-server=http://127.0.0.1:9", "--proxy-bypass-list=<-loopback>", "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--disable-quic",
]  # fmt: skip
_PASSED_HEADERS = ("content-type", "accept", "x-requested-with", "referer", "origin")


def render(first: Response, client: Client, limits: Fetching) -> str:
    """The page's HTML once its text has stopped changing."""
    playwright = import_extra("playwright.sync_api", "browser", "A page that scripts build")
    if not (program := limits.chromium or next(filter(None, map(shutil.which, _NAMES)), None)):
        raise GeoragError("no Chromium is on PATH: install one, or name it as fetch.chromium in the settings")
    deadline = time.monotonic() + limits.timeout
    requests: list[float] = []

    def answer(route: Any) -> None:
        request = route.request
        try:
            if (
                request.resource_type not in _NEEDED
                or len(requests) > MAX_REQUESTS
                or request.method not in ("GET", "POST")
            ):
                raise FetchError("not needed")
            headers = {name: value for name, value in request.headers.items() if name in _PASSED_HEADERS}
            form = (request.post_data_buffer or b"") if request.method == "POST" else None
            response = client.get(request.url, headers, first.is_public, form, pause=False) if requests else first
        except FetchError:
            route.abort()
            return
        requests.append(time.monotonic())
        kept = {k: v for k, v in response.headers.items() if k == "content-type" or k.startswith("access-control-")}
        if response is first and b"charset" not in kept.get("content-type", "").encode() + first.body[:2048].lower():
            response = first._replace(body=decode(first.body)[0].encode("utf-8-sig"))
        route.fulfill(status=response.status, headers=kept, body=response.body)

    try:
        with (
            playwright.sync_playwright() as driver,
            driver.chromium.launch(executable_path=program, args=_ARGUMENTS) as browser,
        ):
            page = browser.new_context(service_workers="block", accept_downloads=False).new_page()
            page.set_default_timeout(limits.timeout * 1000)
            page.context.route("**/*", answer)
            page.goto(first.url)
            text, changed = None, time.monotonic()
            while time.monotonic() - max(changed, *requests) < STABLE_SECONDS and time.monotonic() < deadline:
                page.wait_for_timeout(POLL_MILLISECONDS)
                if text != (text := page.inner_text("html")):
                    changed = time.monotonic()
            return str(page.content())
    except playwright.Error as error:
        raise FetchError(f"rendering failed: {error.message.splitlines()[0]}") from error
