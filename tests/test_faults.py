import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import EXAMPLE, georag
from faults import contents, survive_corruption, survive_kills, write_version
from llama_index.core import MockEmbedding

from georag_li import GeoReader, KnowledgeBase
from georag_li.readers.processes import Processes
from georag_li.readers.sources import Source, find_sources
from georag_li.readers.workers import Job, run_jobs


def test_a_hang_a_crash_and_a_blow_up_each_cost_only_their_file(tmp_path, settings_file):
    settings_file("[limits]\nseconds = 3\nmemory_megabytes = 1500")
    (tmp_path / "in").mkdir()
    for name in ("a", "blow", "crash", "hang", "once", "z"):
        (tmp_path / "in" / name).touch()

    def read(job):
        import os
        import re

        source = job.source
        if source.name == "hang":
            re.fullmatch("(a+)+b", "a" * 99)  # it holds the interpreter
        if source.name == "once" and not os.path.exists(marker := source.path + ".tried"):  # noqa: PTH110
            open(marker, "w").close()  # noqa: PTH123
            os._exit(1)
        if source.name == "crash":
            os.kill(os.getpid(), 9)
        try:
            return len(bytearray(4 << 30)) if source.name == "blow" else "read"
        except MemoryError:
            return "refused"

    with Processes(2, 2) as pool:
        results = list(run_jobs(pool, read, lambda _, cause: cause, map(Job, find_sources(tmp_path / "in")), True))
    crashed, hung = "reading it crashed or ran out of memory", "reading it took longer than the limit of 3 s"
    assert results == ["read", "refused", crashed, hung, "read", "read"]


def test_a_passing_read_error_is_retried(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("铜品位0.85%。", "utf-8")
    failures, read = [OSError(errno.EIO, "I/O error")], Source.read

    def flaky(source):
        if failures:
            raise failures.pop()
        return read(source)

    monkeypatch.setattr(Source, "read", flaky)
    assert GeoReader().load_data(tmp_path)[0].text == "铜品位0.85%。"


def test_kills_lose_and_duplicate_nothing(tmp_path):
    survive_kills(tmp_path, 5)


def test_corrupted_files_give_no_hang_or_crash(tmp_path, settings_file):
    settings_file("[limits]\nseconds = 60\nmemory_megabytes = 4000")
    (tmp_path / "in").mkdir()
    faults, statuses = survive_corruption(tmp_path / "in", 100)
    assert (faults, statuses.total()) == ([], 100)


def clean_run(tmp_path):
    (clean := KnowledgeBase(tmp_path / "clean")).sync(tmp_path / "in")
    return contents(clean)


def test_a_full_disk_is_a_plain_error_and_the_next_sync_is_whole(tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    write_version(tmp_path / "in", 1)
    result = georag("index", tmp_path / "in", "--db", tmp_path / "kb", preexec_fn=small_disk)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False)
    (kb := KnowledgeBase(tmp_path / "kb")).sync(tmp_path / "in")
    assert contents(kb) == clean_run(tmp_path)


def test_a_failing_embedder_leaves_nothing_half_done(tmp_path):
    calls = iter(range(999))

    class Flaky(MockEmbedding):
        def get_text_embedding_batch(self, texts, **kwargs):
            if next(calls) == 3:
                raise ConnectionError
            return super().get_text_embedding_batch(texts)

    write_version(tmp_path / "in", 1)
    kb = KnowledgeBase(tmp_path / "kb", Flaky(embed_dim=4))
    with pytest.raises(ConnectionError):
        kb.sync(tmp_path / "in", chunk_size=60)
    kb.sync(tmp_path / "in", chunk_size=None)
    assert contents(kb)[:2] == clean_run(tmp_path)[:2]
    assert kb._vectors._collection.count() == len(kb)


def test_two_syncs_at_once_are_safe_and_search_works_meanwhile(tmp_path):
    write_version(tmp_path / "in", 1)
    (kb := KnowledgeBase(tmp_path / "kb")).sync(tmp_path / "in")
    (tmp_path / "in" / "kept.txt").write_text("围岩为大理岩。", "utf-8")
    kb.sync(tmp_path / "in")
    write_version(tmp_path / "in", 2)
    with ThreadPoolExecutor() as pool:
        syncs = [pool.submit(georag, "index", tmp_path / "in", "--db", kb.path) for _ in range(2)]
        while not all(sync.done() for sync in syncs):
            assert kb.search("大理岩")[0].metadata["source_file"] == "kept.txt"
            time.sleep(0.02)
    assert [sync.result().returncode for sync in syncs] == [0, 0]
    assert contents(kb) == clean_run(tmp_path)


def test_superseded_and_deleted_versions_leave_search_and_stay_in_history(tmp_path):
    kb = KnowledgeBase(tmp_path)  # in the archive itself
    (tmp_path / "other.txt").write_text("围岩为大理岩。", "utf-8")
    for grade in ("0.85", "0.58"):
        (tmp_path / "a.txt").write_text(f"铜品位{grade}%。", "utf-8")
        kb.sync(tmp_path)
    assert [hit.text for hit in kb.search("品位")] == ["铜品位0.58%。"]
    (tmp_path / "a.txt").unlink()
    assert [state.name for state in kb.sync(tmp_path).files] == ["other.txt"]
    assert [parsed.blocks[0].text for _, parsed in kb.history("a.txt")] == ["铜品位0.85%。", "铜品位0.58%。"]


def test_a_real_shared_drive(tmp_path):
    (drive := tmp_path / "in").mkdir()
    (drive / os.fsdecode("报告.txt".encode("gbk"))).write_text("铜品位0.85%。", "utf-8")
    (drive / "copy.txt").write_text("铜品位0.85%。", "utf-8")
    (drive / "~$报告.docx").write_bytes(b"lock")
    (drive / "loop").symlink_to(drive)
    (drive / "gone.txt").symlink_to(drive / "nowhere")
    states = KnowledgeBase(drive / "kb").sync(drive).files
    assert [(state.name, state.status) for state in states] == [
        ("copy.txt", "ok"),
        ("gone.txt", "rejected"),
        ("报告.txt", "ok"),
    ]


@pytest.mark.parametrize(("limit", "cause"), [("pages = 0", "limit of 0 pages"), ("megabytes = 0", "limit of 0 MB")])
def test_a_file_past_a_limit_is_refused(settings_file, limit, cause):
    settings_file(f"[limits]\n{limit}")
    assert cause in GeoReader().load_data(EXAMPLE / "reports" / "资源量估算.pdf")[0].metadata["problems"]


def test_a_default_run_opens_no_connection(tmp_path):
    """Every process, workers too, records each socket call that Python audits."""
    shutil.copytree(EXAMPLE, tmp_path / "in")
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def note(event, args):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo', 'socket.sendto', 'started'):\n"
        f"        print(event, file=open({str(tmp_path / 'events')!r}, 'a'))\n"
        "sys.addaudithook(note)\nsys.audit('started')\n"
    )
    command = [
        sys.executable,
        "-m",
        "georag_li",
        "search",
        "铜回收率",
        "--from",
        tmp_path / "in",
        "--db",
        tmp_path / "kb",
    ]
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "GEORAG_CACHE": str(tmp_path / "cache")}
    assert "91.4%" in subprocess.run(command, env=environment, capture_output=True, encoding="utf-8").stdout
    events = (tmp_path / "events").read_text().split()
    assert (set(events), len(events) > 1) == ({"started"}, True)
