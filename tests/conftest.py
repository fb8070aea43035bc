import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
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


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    def write(text):
        (path := tmp_path / "georag.toml").write_text(text, "utf-8")
        monkeypatch.setenv("GEORAG_SETTINGS", str(path))

    return write


@pytest.fixture
def site():
    """A server on loopback. Each of its `pages` is a body, or a function that gives status, headers and body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.log.append((self.path, time.monotonic(), self.headers))
            page = server.pages.get(self.path, lambda _: (404, {}, ""))
            status, headers, body = page(self) if callable(page) else (200, {}, page)
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body.encode() if isinstance(body, str) else body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.log, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()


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


def tiny_model(folder, scores=False):
    """A real BERT with seeded weights, so that tests need no download."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    han = sorted(
        set("".join(path.read_bytes().decode("gb18030", "ignore") for path in EXAMPLE.glob("notes/*.txt")))
        - set(letters)
    )
    words = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *letters,
        *(f"##{c}" for c in letters),
        *filter(str.isalpha, han),
    ]
    tokenizer = BertTokenizer(vocab={word: index for index, word in enumerate(words)}, model_max_length=512)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = BertConfig(vocab_size=len(words), num_labels=1, initializer_range=0.3, **sizes)
    model = (BertForSequenceClassification if scores else BertModel)(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer
