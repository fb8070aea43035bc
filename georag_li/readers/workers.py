"""Work on files in other processes, so that a hang, a crash or a memory blow-up costs only its file."""

import faulthandler
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from georag_li.readers.sources import Source
from georag_li.settings import settings

T = TypeVar("T")
WAITING_IN_ORDER, WAITING = 8, 2  # jobs begun and not yet taken, for each worker
ATTEMPTS = 2  # a crash may have been the machine's doing


class WorkerLostError(Exception):
    """The process that ran a call has died."""


class Pool(Protocol):
    size: int

    def call(self, function: Callable[[], T]) -> T:
        """Run it in a worker, and wait. As many threads as the pool's size may call at once."""

    def portable(self, source: Source) -> Source:
        """The source in a form that a worker can read."""


class Job(NamedTuple):
    source: Source
    blocks: Any = None  # what was read from it before, which makes the file itself needless


def run_jobs(
    pool: Pool, work: Callable[[Job], T], failed: Callable[[Source, str], T], jobs: Iterable[Job], in_order: bool
) -> Iterator[T]:
    """Jobs begin in the order given. Without `in_order`, no result waits for an earlier one."""
    limits = settings().limits

    def run(job: Job) -> T:
        seconds = limits.seconds + limits.seconds_per_megabyte * job.source.size / 1e6
        sent = job if job.blocks else Job(pool.portable(job.source))
        for _ in range(ATTEMPTS):
            began = time.monotonic()
            try:
                return pool.call(partial(_timed, work, sent, seconds))
            except WorkerLostError:
                if time.monotonic() - began >= seconds:
                    return failed(job.source, f"reading it took longer than the limit of {seconds:.0f} s")
        return failed(job.source, "reading it crashed or ran out of memory")

    running: deque[Future[T]] = deque()

    def take() -> T:
        future = running[0] if in_order else next(iter(wait(running, return_when=FIRST_COMPLETED).done))
        running.remove(future)
        return future.result()

    threads = ThreadPoolExecutor(pool.size)
    try:
        for job in jobs:
            running.append(threads.submit(run, job))
            if len(running) > pool.size * (WAITING_IN_ORDER if in_order else WAITING):
                yield take()
        while running:
            yield take()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _timed(work: Callable[[Job], T], job: Job, seconds: float) -> T:
    # This watchdog ends the process even while a library holds the interpreter.
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return work(job)
        finally:
            faulthandler.cancel_dump_traceback_later()
