"""How many cores one file's reading may use. It grows as other workers fall idle, so a last long scan gets them all."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# It names a file whose size is the share: any process can read that at once, and none can die holding it.
SHARE_VARIABLE = "GEORAG_CORE_SHARE"
RECHECK_SECONDS = 0.2


def available() -> int:
    """The cores that this process may run on, also within a container's quota."""
    from loky import cpu_count

    return int(cpu_count())


class Share:
    def __init__(self, most: int) -> None:
        self.most, self._file = most or available(), os.environ.get(SHARE_VARIABLE)
        self._busy, self._freed = 0, threading.Condition()

    @property
    def now(self) -> int:
        try:
            return max(1, min(self.most, Path(self._file).stat().st_size)) if self._file else self.most
        except OSError:
            return 1

    @contextmanager
    def core(self) -> Iterator[None]:
        with self._freed:
            while self._busy >= self.now:
                self._freed.wait(RECHECK_SECONDS)
            self._busy += 1
        try:
            yield
        finally:
            with self._freed:
                self._busy -= 1
                self._freed.notify()
