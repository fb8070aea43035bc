import re
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import EXAMPLE

from georag_li import KnowledgeBase
from georag_li.geology.terms import lexicon
from georag_li.settings import Settings, settings

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("name", ["README.md", "README.zh-CN.md", "docs/search.md"])
def test_the_readmes_python_runs_and_answers(name, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(EXAMPLE.parent)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert "边界品位取0.30%" in capsys.readouterr().out


def test_the_documented_question_finds_its_row(tmp_path):
    kb = KnowledgeBase(tmp_path / "kb")
    kb.sync(EXAMPLE)
    hits = kb.search("铜品位大于1.5%且深度小于190m的样品")
    assert hits.understood == "Cu > 1.5%; depth < 190 m"
    assert "| ZK002 | 00202 | 188.00 | 190.00 | 1.58 |" in hits[0].text


def test_the_page_on_relations_runs(tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(EXAMPLE.parent)
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/relations.md").read_text("utf-8"), re.DOTALL):
        exec(code, names)
    assert "| ZK002 |" in capsys.readouterr().out
    assert names["index"].property_graph_store.graph.relations


def test_links_between_the_docs_hold():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_documented_settings_are_the_defaults(settings_file):
    settings_file(re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text("utf-8"), re.DOTALL)[1])
    assert replace(settings(), sites=(), lexicon={}) == Settings()
    assert lexicon().find("Yunshan'ao stock")[0].concept == ("云山坳岩体", "rocks")
