"""A pool of worker processes on this machine."""

import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self, TypeVar

# loky, unlike multiprocessing, does not run the user's script again in each worker.
from loky import BrokenProcessPool, ProcessPoolExecutor

from georag_li.readers.cores import SHARE_VARIABLE
from georag_li.readers.sources import Source
from georag_li.readers.workers import WorkerLostError
from georag_li.settings import settings

T = TypeVar("T")
_ENVIRONMENT = {
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1.5e9",  # loading the OCR and layout models is no leak
    "MALLOC_ARENA_MAX": "1",  # glibc would keep freed page images in a heap for each thread
    # Libraries would each start a thread for every core, in every worker.
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **dict.fromkeys(("OPENCV_FOR_THREADS_NUM", "ORT_INTRA_OP_NUM_THREADS"), "1"),
}


class Processes:
    """Each worker is an executor of its own, so that one's death is known to be its job's."""

    def __init__(self, size: int, cores: int) -> None:
        self.size, self._cores, self._busy = size, cores, 0
        self._share, name = tempfile.mkstemp(prefix="georag-cores-")
        self._share_file, self._lock, self._is_closed = Path(name), threading.Lock(), False
        self._started: list[Any] = []
        self._idle: SimpleQueue[Any] = SimpleQueue()
        for _ in range(size):
            self._idle.put(self._start())

    def _start(self) -> Any:
        environment = _ENVIRONMENT | {SHARE_VARIABLE: str(self._share_file)}
        self._started.append(
            ProcessPoolExecutor(1, initializer=_settle, initargs=(settings().limits.memory_megabytes,), env=environment)
        )
        return self._started[-1]

    def _count(self, change: int) -> None:
        with self._lock:
            self._busy += change
            if not self._is_closed:
                os.ftruncate(self._share, -(-self._cores // max(self._busy, 1)))

    def call(self, function: Callable[[], T]) -> T:
        worker = self._idle.get()
        self._count(1)
        try:
            result: T = worker.submit(function).result()
            return result
        except BrokenProcessPool as error:
            if self._is_closed:
                raise
            worker = self._start()
            raise WorkerLostError from error
        finally:
            self._count(-1)
            self._idle.put(worker)

    def portable(self, source: Source) -> Source:
        return source

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._started:
            worker.shutdown(kill_workers=True)
        os.close(self._share)
        self._share_file.unlink(missing_ok=True)


def _settle(megabytes: int) -> None:
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = megabytes << 20 if most == resource.RLIM_INFINITY else min(megabytes << 20, most)
        resource.setrlimit(resource.RLIMIT_DATA, (wanted, most))
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()


def _leave_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever."""
    while os.getppid() == parent:
        time.sleep(1)
    Path(os.environ[SHARE_VARIABLE]).unlink(missing_ok=True)
    os._exit(1)
