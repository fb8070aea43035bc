"""One request at a time, within limits, never from a public address to a private one."""

import ipaddress
import socket
import time
import zlib
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.request import getproxies, proxy_bypass

import httpx
from protego import Protego

from georag_li import __version__
from georag_li.errors import GeoragError
from georag_li.settings import Fetching

AGENT = f"georag-li/{__version__}"
RETRIES = 2
_BUSY = (429, 503)
_REDIRECTS = (301, 302, 303, 307, 308)


class FetchError(GeoragError):
    """A page can't be had. The message is the cause."""


class Response(NamedTuple):
    url: str  # after redirects
    status: int
    headers: httpx.Headers
    body: bytes
    is_public: bool


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


class Client:
    def __init__(self, limits: Fetching) -> None:
        self._limits = limits
        self._robots: dict[str, Protego | str] = {}  # a site's rules, or why they could not be had
        self._next: dict[str, float] = {}  # when each host may be asked again

    def get(
        self,
        url: str,
        headers: Mapping[str, str] = {},
        public_only: bool = False,
        form: bytes | None = None,
        pause: bool = True,
    ) -> Response:
        """`form` makes it a POST. Without `pause` it does not wait its turn, as for the parts of one page."""
        return self._follow(url, headers, public_only, form, pause, obey=True)

    def _follow(
        self, url: str, headers: Mapping[str, str], public_only: bool, form: bytes | None, pause: bool, obey: bool
    ) -> Response:
        for _ in range(self._limits.max_redirects + 1):
            target = _checked(url)
            addresses = _addresses(target)
            public = all(map(is_public, addresses))
            if public_only and not public:
                raise FetchError(f"a public page leads to the private address {target.host}")
            public_only = public
            delay = self._allowed_after(target, public) if obey else self._limits.delay
            response = self._ask(target, addresses, headers, form, delay if pause else None, public)
            if response.status not in _REDIRECTS or "location" not in response.headers:
                return response
            url, form = str(target.join(response.headers["location"])), form if response.status > 303 else None
            if _checked(url).host != target.host:
                headers = {}
        raise FetchError(f"more than {self._limits.max_redirects} redirects")

    def _allowed_after(self, url: httpx.URL, public: bool) -> float:
        """The seconds to leave after a request, if robots.txt allows it at all."""
        place = str(url.copy_with(raw_path=b"/robots.txt", fragment=None))
        if place not in self._robots:
            response = self._follow(place, {}, public, None, pause=True, obey=False)
            text = response.body.decode("utf-8-sig", "replace") if response.status == 200 else ""
            is_down = response.status >= 500 or response.status in _BUSY
            self._robots[place] = f"its robots.txt answers {response.status}" if is_down else Protego.parse(text)
        if isinstance(rules := self._robots[place], str):
            raise FetchError(rules)
        if not rules.can_fetch(str(url), AGENT):
            raise FetchError("robots.txt forbids it")
        delay = max(self._limits.delay, rules.crawl_delay(AGENT) or 0)
        if delay > max(self._limits.max_wait, self._limits.delay):
            raise FetchError(f"robots.txt asks for {delay:g} s between requests")
        return delay

    def _ask(
        self,
        url: httpx.URL,
        addresses: list[str],
        headers: Mapping[str, str],
        form: bytes | None,
        delay: float | None,
        public: bool,
    ) -> Response:
        for _ in range(RETRIES + 1):
            if delay is not None:
                if (wait := self._next.get(url.host, 0) - time.monotonic()) > max(self._limits.max_wait, delay):
                    raise FetchError(f"the site asks to be left alone for {wait:.0f} s")
                time.sleep(max(wait, 0))
            try:
                response = Response(str(url), *self._exchange(url, addresses, headers, form), public)
            finally:
                self._next[url.host] = max(
                    self._next.get(url.host, 0), time.monotonic() + (delay or self._limits.delay)
                )
            if response.status not in _BUSY or "retry-after" not in response.headers or delay is None:
                break
            self._next[url.host] = time.monotonic() + max(delay, _seconds(response.headers["retry-after"]))
        return response

    def _exchange(
        self, url: httpx.URL, addresses: list[str], headers: Mapping[str, str], form: bytes | None
    ) -> tuple[int, httpx.Headers, bytes]:
        """The connection goes to an address that was checked, since a name may resolve otherwise a moment later."""
        sent = {**headers, "User-Agent": AGENT, "Host": url.netloc.decode(), "Accept-Encoding": "gzip"}
        proxied = _is_proxied(url)
        deadline = time.monotonic() + self._limits.timeout
        failure: Exception | None = None
        for target in [url] if proxied else [url.copy_with(host=address) for address in addresses]:
            try:
                with (
                    httpx.Client(timeout=self._limits.timeout, trust_env=proxied) as client,
                    client.stream(
                        "GET" if form is None else "POST",
                        target,
                        headers=sent,
                        content=form,
                        extensions={"sni_hostname": url.raw_host.decode()},
                    ) as response,
                ):
                    return response.status_code, response.headers, self._body(response, deadline)
            except httpx.ConnectError as error:
                failure = error
            except httpx.TimeoutException as error:
                raise FetchError(f"no answer within {self._limits.timeout:g} s") from error
            except (httpx.HTTPError, zlib.error) as error:
                raise FetchError(f"the answer is broken: {error}") from error
        raise FetchError(f"can't connect: {failure}")

    def _body(self, response: httpx.Response, deadline: float) -> bytes:
        limit = round(self._limits.max_megabytes * 1e6)
        # Unpacked here, a bounded piece at a time, since a small answer may unpack to gigabytes.
        unpacker = (
            zlib.decompressobj(wbits=47) if response.headers.get("content-encoding") in ("gzip", "deflate") else None
        )
        body = bytearray()
        for piece in response.iter_raw():
            body += unpacker.decompress(piece, limit + 1) if unpacker else piece
            if len(body) > limit:
                raise FetchError(f"larger than the limit of {self._limits.max_megabytes:g} MB")
            if time.monotonic() > deadline:
                raise FetchError(f"not complete within {self._limits.timeout:g} s")
        return bytes(body)


def _checked(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise FetchError(f"not a URL: {error}") from error
    if url.scheme not in ("http", "https") or not url.host:
        raise FetchError("only http and https URLs are fetched")
    if url.userinfo:
        raise FetchError("a URL with a login in it is not fetched")
    return url


def _is_proxied(url: httpx.URL) -> bool:
    return url.scheme in getproxies() and not proxy_bypass(url.host)


def _addresses(url: httpx.URL) -> list[str]:
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), url.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        if _is_proxied(url):
            return []  # behind a proxy, only it knows the outside's names
        raise FetchError(f"the host {url.host} is unknown") from error
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def _seconds(retry_after: str) -> float:
    try:
        return (
            float(retry_after)
            if retry_after.strip().isdecimal()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except ValueError:
        return 0
