"""Timing a function in a fresh process, so that its peak memory is its own."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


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
