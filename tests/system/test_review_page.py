"""Needs Chromium on PATH."""

import shutil
import subprocess
import sys

from playwright.sync_api import expect, sync_playwright
from sheets_of_paper import Paper

from georag_li import KnowledgeBase

HOSTILE = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"


def test_a_geologist_reviews_by_keyboard(tmp_path, site):
    (tmp_path / "in").mkdir()
    paper = Paper()
    paper.write(72, 300, "The lode averages 185% Cu over its length.")
    (tmp_path / "in" / "a.pdf").write_bytes(paper.bytes())
    (tmp_path / "in" / "b.csv").write_text(f"孔号,Cu/%,备注\nZK1,0.85,无\nZK2,120,{HOSTILE}\n", "utf-8")
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(tmp_path / "in")
    command = [sys.executable, "-m", "georag_li", "review", "--db", kb.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as driver:
        try:
            url = server.stdout.readline().split()[1]
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(locale="zh-CN")
            page.goto(url)
            expect(page.locator("#source img")).to_be_visible()
            expect(page.locator("#doubt")).to_contain_text("品位超出")
            page.keyboard.press("e")
            page.locator("textarea").fill("The lode averages 1.85% Cu over its length.")
            page.keyboard.press("Enter")
            expect(page.locator("#source mark")).to_contain_text(HOSTILE)
            assert "1.85%" in kb.search("lode")[0].text
            page.keyboard.press("x")
            expect(page.locator("#message")).to_contain_text("2 / 2")
            page.keyboard.press("u")
            expect(page.locator("#message")).to_contain_text("1 / 2")
            page.click("#language")
            expect(page.locator("#accept")).to_have_text("Accept (A)")
            page.keyboard.press("/")
            page.keyboard.type("ZK1\n")
            expect(page.locator("#source mark")).to_contain_text("ZK1,0.85")
            assert page.evaluate("window.ran") is None

            site.pages["/"] = "<p>another site</p>"
            page.goto(site.url)
            read = "url => fetch(url, {method: 'POST', body: '{}'}).then(() => 'read', () => 'refused')"
            assert page.evaluate(read, url.partition("#")[0] + "queue") == "refused"
            assert len(kb.corrections()) == 1
        finally:
            server.kill()
