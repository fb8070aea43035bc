"""Reading in other processes, so that a hang, a crash or a memory blow-up costs only its file."""

import faulthandler
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any, TypeVar

from georag_li.readers.sources import Source
from georag_li.settings import settings

T = TypeVar("T")
QUEUED_PER_WORKER = 8  # results that may wait for an earlier file
ATTEMPTS = 2  # a crash may have been the machine's doing
_ENVIRONMENT = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9"}  # loading the OCR and layout models is no leak


def in_workers(
    read: Callable[[Source], T], failed: Callable[[Source, str], T], sources: Sequence[Source], count: int
) -> Iterator[T]:
    """In the order given. Each worker is a pool of its own, so that one's death is known to be its file's."""
    # loky, unlike multiprocessing, does not run the user's script again in each worker.
    from loky import BrokenProcessPool, ProcessPoolExecutor
    from loky.process_executor import ShutdownExecutorError

    limits = settings().limits
    pools: list[Any] = []
    idle: SimpleQueue[Any] = SimpleQueue()

    def start() -> Any:
        pools.append(
            ProcessPoolExecutor(1, initializer=_limit_memory, initargs=(limits.memory_megabytes,), env=_ENVIRONMENT)
        )
        return pools[-1]

    def run(source: Source) -> T:
        seconds = limits.seconds + limits.seconds_per_megabyte * source.size / 1e6
        pool = idle.get()
        try:
            for _ in range(ATTEMPTS):
                began = time.monotonic()
                try:
                    result: T = pool.submit(_timed, read, source, seconds).result()
                    return result
                except ShutdownExecutorError:
                    raise
                except BrokenProcessPool:
                    pool = start()
                    if time.monotonic() - began >= seconds:
                        return failed(source, f"reading it took longer than the limit of {seconds:.0f} s")
            return failed(source, "reading it crashed or ran out of memory")
        finally:
            idle.put(pool)

    for _ in range(count):
        idle.put(start())
    running: deque[Future[T]] = deque()
    threads = ThreadPoolExecutor(count)
    try:
        for source in sources:
            running.append(threads.submit(run, source))
            if len(running) >= count * QUEUED_PER_WORKER:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _limit_memory(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = megabytes << 20 if most == resource.RLIM_INFINITY else min(megabytes << 20, most)
        resource.setrlimit(resource.RLIMIT_DATA, (wanted, most))
    _leave_with(os.getppid())


def _leave_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever."""
    from threading import Thread

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _timed(read: Callable[[Source], T], source: Source, seconds: float) -> T:
    # This watchdog ends the process even while a library holds the interpreter.
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        try:
            return read(source)
        finally:
            faulthandler.cancel_dump_traceback_later()
