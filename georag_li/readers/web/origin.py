"""Where and when a saved page came from."""

import re
from urllib.parse import quote

from lxml.html import HtmlElement

# Browsers write the first comment when they save a page; `georag fetch` writes both.
_SAVED_FROM = re.compile(r"<!--\s*saved from url=\(\d+\)(https?://\S+)\s*-->")
_FETCHED = re.compile(r"<!-- fetched (\d{4}-\d\d-\d\d)")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)\s?[-/.年]\s?(0?[1-9]|1[0-2])\s?[-/.月]\s?(3[01]|[12]\d|0?[1-9])(?!\d)")
_DATE_NAMES = re.compile(r"pub\w*_?(?:date|time)|published|^(?:dc\.)?date", re.IGNORECASE)
HEAD = 8192  # characters


def stamp(url: str, time: str) -> str:
    url = quote(url, safe="%/:=&?~#+!$,;'@()*[]")
    return f"<!-- saved from url=({len(url):04}){url} -->\n<!-- fetched {time} -->\n"


def url_of(text: str, root: HtmlElement) -> str:
    if saved := _SAVED_FROM.search(text, 0, HEAD):
        return saved[1]
    stated = root.xpath("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    return next((url.strip() for url in stated if url.strip().startswith(("http://", "https://"))), "")


def fetched_on(text: str) -> str:
    return fetched[1] if (fetched := _FETCHED.search(text, 0, HEAD)) else ""


def stated_dates(root: HtmlElement) -> list[str]:
    return [
        meta.get("content", "")
        for meta in root.iter("meta")
        if _DATE_NAMES.search(meta.get("name") or meta.get("property") or meta.get("itemprop") or "")
    ]


def first_date(texts: list[str]) -> str:
    found = next(filter(None, map(_DATE.search, texts)), None)
    return f"{found[1]}-{int(found[2]):02}-{int(found[3]):02}" if found else ""
