"""Timing a function or a command in a fresh process, so that its peak memory is its own."""

import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import psutil

SAMPLE_SECONDS = 0.25  # at most, between looks at memory


def _measure(prepare, arguments):
    work = prepare(*arguments)
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), result


def measure(prepare, *arguments):
    """Seconds, peak megabytes and the result of the function that `prepare` returns. Its imports are not timed."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_measure, prepare, arguments).result()


def run(command, **options):
    """Seconds from start to exit, and the peak megabytes of the process and all its children together."""
    with tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors, **options)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
            time.sleep(min(SAMPLE_SECONDS, (time.perf_counter() - start) / 50))
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read().decode(errors="replace").strip().splitlines()[-1])
    return seconds, peak / (1 << 20)
