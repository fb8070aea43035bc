import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from georag_li import GeoNodeParser, GeoReader

EXAMPLE = Path(__file__).parent.parent / "examples" / "archive"
CASES = Path(__file__).parent / "cases" / "input"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    os.environ["GEORAG_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Save content under a name, and give what GeoReader makes of it."""

    def read(content, name="file.txt", **options):
        path = tmp_path_factory.mktemp("input") / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (document,) = GeoReader(**options).load_data(path)
        return document

    return read


def tables(document):
    return [list(block.table) for block in document.blocks if block.table]


def texts(document, kind):
    return [block.text for block in document.blocks if block.kind == kind]


def problems(document):
    return [problem.message for problem in document.parsed.problems]


def nodes_of(document, **options):
    return GeoNodeParser(**options).get_nodes_from_documents([document])


def georag(*arguments, **kwargs):
    command = [sys.executable, "-m", "georag_li", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **kwargs)


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]
