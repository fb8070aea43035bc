"""Needs Chromium on PATH."""

from conftest import tables

from georag_li import GeoWebReader
from georag_li.readers.fetch import client

SHELL = """<html><body><h1>登记信息</h1><table id="t"><tr><th>矿权</th><th>面积</th></tr></table><script>
const add = async (url) => t.insertAdjacentHTML("beforeend", await (await fetch(url, {method: "POST"})).text());
setTimeout(() => add("/first"), 300);
setTimeout(() => add("/second").catch(() => 0), 900);
</script></body></html>"""
ROWS = {"/first": "<tr><td>枧田</td><td>6.42</td></tr>", "/second": "<tr><td>云山坳</td><td>12.80</td></tr>"}


def test_a_page_that_scripts_build_is_saved_once_it_is_stable(site):
    site.pages |= {"/": SHELL, **ROWS}
    (document,) = GeoWebReader(delay=0).load_data(site.url + "/")
    assert tables(document) == [[["矿权", "面积"], ["枧田", "6.42"], ["云山坳", "12.80"]]]


def test_a_public_pages_scripts_cannot_reach_a_private_address(site, monkeypatch):
    site.pages |= {"/": SHELL.replace("</script>", "new WebSocket(`ws://${location.host}/socket`)</script>"), **ROWS}
    monkeypatch.setattr(client, "is_public", lambda _: "/first" not in [path for path, *_ in site.log])
    (document,) = GeoWebReader(delay=0).load_data(site.url + "/")
    assert "6.42" in document.text
    assert [path for path, *_ in site.log] == ["/robots.txt", "/", "/first"]
