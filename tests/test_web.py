import gzip
import time

import pytest
from conftest import georag, nodes_of, problems, tables, texts

from georag_li import GeoragError, GeoReader, GeoWebReader
from georag_li.readers.fetch import client

NOTICE = "<title>出让公告_自然资源厅</title><h1>出让公告</h1><p>2019-06-03 来源：矿业权处</p><p>枧田铅锌矿勘查面积为6.42平方千米。</p>"
MENU = "<div>" + "".join(f'<a href="/{n}">栏目{n}</a> ' for n in range(9)) + "</div>"


def fetch(site, *paths, **options):
    return GeoWebReader(**{"delay": 0} | options).load_data([site.url + path for path in paths])


def test_title_date_url_and_links_are_kept_beside_the_text(read):
    page = f'<link rel="canonical" href="https://example.org/a/1.html">{NOTICE}<p>详见<a href="../b.pdf">附件</a>，逾期不候<sup>[1]</sup>。</p>'
    document = read(page, "a.html")
    (node,) = nodes_of(document)
    assert node.text == "# 出让公告\n\n枧田铅锌矿勘查面积为6.42平方千米。\n\n详见附件，逾期不候。"
    assert [node.metadata[key] for key in ("url", "date", "year")] == [
        "https://example.org/a/1.html",
        "2019-06-03",
        2019,
    ]
    assert document.blocks[-1].links == [("附件", "https://example.org/b.pdf")]


def test_teasers_and_comments_are_furniture_though_longer_than_the_notice(read):
    teaser = '<li><div><h3><a href="/n">另一条新闻的长长的标题</a></h3><p>这是别的新闻的摘要，写得很长，很长，很长，很长，很长，很长。</p></div></li>'
    comments = '<div class="commentList"><p>网友说，这个矿很好，很好，很好，很好，很好，很好，很好。</p></div>'
    document = read(f"<html><body>{MENU}<div>{NOTICE}</div>{comments}<ul>{teaser * 6}</ul></body></html>", "a.html")
    assert document.text == "# 出让公告\n\n枧田铅锌矿勘查面积为6.42平方千米。"


def test_content_that_waits_for_a_script_to_show_it_is_read(read):
    body = "<p>矿体呈似层状产出，平均厚度3.2米，向深部逐渐变薄。</p>" * 15
    assert (
        read(f'<html><body>{MENU}<div style="visibility:hidden">{body}</div></body></html>', "a.html").text.count(
            "3.2米"
        )
        == 15
    )


def test_plain_divs_in_even_rows_are_a_table(read):
    rows = [["孔号", "孔深"], ["ZK1", "120.5"], ["ZK2", "88.0"]]
    grid = "".join(f"<div><span>{a}</span><span>{b}</span></div>" for a, b in rows)
    assert tables(read(f"<html><body><div>{grid}</div></body></html>", "a.html")) == [rows]


def test_site_rules_override_the_general_method(read, settings_file):
    settings_file('[[sites]]\nmatch = "example.org"\ncontent = "aside"\ntables = "//ul[@id=\'t\']"\ndrop = ".ad"')
    listed = '<ul id="t"><li><b>矿种</b><b>状态</b></li><li><b>铜</b><b>有效</b></li></ul>'
    page = "<!-- saved from url=(0024)https://www.example.org/ -->"
    page += f'<html><body>{NOTICE}<aside><p>登记信息。</p><p class="ad">广告。</p>{listed}</aside></body></html>'
    document = read(page, "a.html")
    assert texts(document, "paragraph") == ["登记信息。"]
    assert tables(document) == [[["矿种", "状态"], ["铜", "有效"]]]
    assert "6.42" in read(page.replace("example.org", "example.net"), "a.html").text


@pytest.mark.parametrize(
    ("text", "cause"),
    [('[[sites]]\nmatch = "a"\ncontent = "p["', "not a CSS or XPath"), ("[fetch]\ndelai = 1", "fetch.delai: no such setting"),
     ("[fetch]\ndelay = -1", "can't be negative"), ("[fetch", "georag.toml")],
)  # fmt: skip
def test_a_wrong_setting_is_named(settings_file, text, cause):
    settings_file(text)
    with pytest.raises(GeoragError, match=cause):
        GeoReader()


def test_fetch_saves_a_page_with_its_url_and_goes_on_after_a_failure(site, tmp_path):
    site.pages["/n.html"] = NOTICE.encode("gbk")
    result = georag(
        "fetch", f"{site.url}/gone", "file:///etc/hostname", f"{site.url}/n.html", "--out", tmp_path, "--delay", 0
    )
    assert result.returncode == 1
    assert "answers 404" in result.stderr
    assert "only http and https" in result.stderr
    (document,) = GeoReader().load_data(tmp_path)
    assert (document.metadata["url"], "6.42平方千米" in document.text) == (f"{site.url}/n.html", True)


def test_robots_txt_is_obeyed_also_after_a_redirect(site):
    site.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /*.do$",
        "/a.do": NOTICE,
        "/b": lambda _: (302, {"Location": "/a.do"}, ""),
    }
    assert [problems(document) for document in fetch(site, "/a.do", "/b")] == [["robots.txt forbids it"]] * 2
    assert [path for path, *_ in site.log] == ["/robots.txt", "/b"]


def test_requests_wait_their_turn_and_honour_retry_after(site):
    answers = iter([(429, {"Retry-After": "1"}, ""), (200, {}, NOTICE)])
    site.pages["/a"] = lambda _: next(answers)
    assert "6.42" in fetch(site, "/a", delay=0.3)[0].text
    robots, refused, served = (moment for _, moment, _ in site.log)
    assert refused - robots >= 0.3
    assert served - refused >= 1
    assert GeoWebReader().limits.delay == 3


def test_an_unchanged_page_is_revalidated_and_not_written_again(site, tmp_path):
    site.pages["/a"] = lambda request: (
        (304, {}, "") if request.headers["If-None-Match"] else (200, {"ETag": '"1"'}, NOTICE)
    )
    first = fetch(site, "/a", folder=tmp_path)[0]
    (path,) = tmp_path.glob("*/*.html")
    written = path.stat().st_mtime_ns
    assert fetch(site, "/a", folder=tmp_path)[0].text == first.text
    assert (site.log[-1][2]["If-None-Match"], path.stat().st_mtime_ns) == ('"1"', written)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (lambda _: (200, {}, "x" * 2_000_000), "larger than the limit of 1 MB"),
        (lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(50_000_000))), "larger than the limit"),
        (lambda _: (302, {"Location": "/a"}, ""), "more than 5 redirects"),
        (lambda _: (302, {"Location": "ftp://127.0.0.1/a"}, ""), "only http and https"),
        (lambda _: (401, {}, ""), "no login is tried"),
        (lambda _: (200, {}, '<form>登录<input type="password"></form>'), "asks for a login"),
        (lambda _: (503, {"Retry-After": "86400"}, ""), "left alone"),
        (lambda _: time.sleep(2) or (200, {}, ""), "within 1 s"),
    ],
)
def test_a_refused_page_is_rejected_with_its_cause(site, settings_file, page, cause):
    settings_file("[fetch]\nmax_megabytes = 1\ntimeout = 1")
    site.pages["/a"] = page
    (document,) = fetch(site, "/a")
    assert document.metadata["status"] == "rejected"
    assert cause in document.metadata["problems"]


def test_a_public_page_cannot_redirect_to_a_private_address(site, monkeypatch):
    site.pages |= {"/a": lambda _: (302, {"Location": "/secret"}, ""), "/secret": NOTICE}
    # The server passes for public until it has sent its redirect.
    monkeypatch.setattr(client, "is_public", lambda _: "/a" not in [path for path, *_ in site.log])
    assert "private address" in problems(fetch(site, "/a")[0])[0]
    assert "/secret" not in [path for path, *_ in site.log]


def test_which_addresses_are_private():
    assert not any(map(client.is_public, ["127.0.0.1", "10.1.2.3", "192.168.0.9", "::1", "::ffff:10.0.0.1", "fe80::1"]))


def test_reading_a_saved_page_makes_no_request(site, read):
    page = f'<!DOCTYPE html SYSTEM "{site.url}/d"><script src="{site.url}/s"></script><img src="{site.url}/i">{NOTICE}'
    assert "6.42" in read(page, "a.html").text
    assert site.log == []


def test_a_page_without_a_body_tag(read):
    document = read(
        "<meta charset=utf-8><title>报告</title><article><p>铜品位0.85%。</p></article><p>厚3.2m。</p>", "a.html"
    )
    assert "铜品位0.85%。" in document.text
