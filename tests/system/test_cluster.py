"""Two Ray nodes and a Chroma server, all on loopback, against a run in one process."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import chromadb
import psutil
import pytest
from conftest import EXAMPLE, georag, tiny_model

from georag_li import GeoragError, KnowledgeBase

QUESTIONS = ["铜回收率", "雨季钻机怎么运上山", "铜品位大于0.5%的样品", "边界品位", "孔雀绿"]
# Ray's head asks cloud metadata addresses who runs it, unless its home holds this file.
NO_CLOUD_PROBE = "ray_bootstrap_config.yaml"
HEAD, NODE = "127.0.0.2", "127.0.0.3"  # Ray would swap 127.0.0.1 for the machine's outside address


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def listens(host, port):
    with socket.socket() as client:
        return client.connect_ex((host, port)) == 0


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                member.kill()


@contextmanager
def running(program, *arguments, home):
    """In a folder of its own, where no file of the archive has the same relative path."""
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    environment = os.environ | {"HOME": str(home)}
    process = psutil.Popen(command, cwd=home, env=environment, stdout=subprocess.DEVNULL)
    try:
        yield process
    finally:
        kill_tree(process)
        process.wait()


@pytest.fixture
def services(tmp_path_factory, monkeypatch):
    home, ray_port, chroma_port = tmp_path_factory.mktemp("home"), free_port(), free_port()
    (home / NO_CLOUD_PROBE).write_text("{}")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    node = ["start", "--block", "--num-cpus=1", "--object-store-memory=200000000"]
    head = [
        "--head",
        f"--node-ip-address={HEAD}",
        f"--port={ray_port}",
        "--include-dashboard=false",
        "--disable-usage-stats",
    ]
    with ExitStack() as stack:
        stack.enter_context(running("chroma", "run", "--host", "127.0.0.1", "--port", chroma_port, home=home))
        stack.enter_context(running("ray", *node, *head, home=home))
        wait_for(lambda: listens(HEAD, ray_port))
        second = stack.enter_context(
            running("ray", *node, f"--node-ip-address={NODE}", f"--address={HEAD}:{ray_port}", home=home)
        )
        wait_for(lambda: listens("127.0.0.1", chroma_port) and any(p.name() == "raylet" for p in second.children(True)))
        yield f"{HEAD}:{ray_port}", chroma_port, second


def answers(kb):
    chunks = [(chunk.id, chunk.text, chunk.metadata) for chunk in kb.chunks()]
    return chunks, kb.files(), [[(hit.id, hit.text) for hit in kb.search(question)] for question in QUESTIONS]


def is_working(process):
    with suppress(psutil.Error):
        return "_run" in " ".join(process.cmdline())


def test_a_cluster_and_a_server_give_what_a_local_run_gives_though_a_worker_is_killed(
    services, tmp_path, settings_file
):
    address, chroma_port, second_node = services
    archive, model = shutil.copytree(EXAMPLE, tmp_path / "in"), str(tmp_path / "model")
    (archive / "empty.txt").touch()
    (archive / "term.txt").write_text("地表见孔雀石。", "utf-8")
    tiny_model(model)
    settings_file('[lexicon]\nminerals = ["孔雀石 | 孔雀绿"]')  # the nodes must be told of this
    options = ["--db", tmp_path / "far", "--embed-model", model, "--no-cache"]
    command = ["index", archive, *options, "--ray", address, "--chroma", f"http://127.0.0.1:{chroma_port}"]
    with subprocess.Popen([sys.executable, "-m", "georag_li", *map(str, command)]) as index:
        wait_for(lambda: next(filter(is_working, second_node.children(recursive=True)), None)).kill()
        assert index.wait(300) == 1  # for the empty file
    near, far = KnowledgeBase(tmp_path / "near", model), KnowledgeBase(tmp_path / "far")
    near.sync(archive)
    assert answers(far) == answers(near)
    assert far.search("孔雀绿")[0].metadata["source_file"] == "term.txt"

    server = chromadb.HttpClient("127.0.0.1", chroma_port, settings=chromadb.Settings(anonymized_telemetry=False))
    (collection,) = server.list_collections()
    assert collection.count() == len(near)
    assert not list((tmp_path / "far").rglob("chroma.sqlite3"))
    server.delete_collection(collection.name)  # a server that lost its data is filled again
    assert answers(KnowledgeBase(tmp_path / "far")) == answers(near)


def test_an_address_that_does_not_answer_is_named(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    result = georag("index", EXAMPLE / "notes", "--db", tmp_path / "kb", "--ray", address)
    assert result.returncode == 2
    assert f"no Ray cluster answers at {address}" in result.stderr
    tiny_model(tmp_path / "model")
    with pytest.raises(GeoragError, match=f"no Chroma server answers at {address}"):
        KnowledgeBase(tmp_path / "kb", str(tmp_path / "model"), chroma=address).sync(EXAMPLE / "notes")
