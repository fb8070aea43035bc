"""Files that save time and may be deleted at any moment."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

CACHE_VARIABLE = "GEORAG_CACHE"


def cache_path(name: str) -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("georag-li"), "ocr", name)


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    path = cache_path(name)
    with suppress(OSError):
        if data := path.read_bytes():
            return data
    data = make()
    with suppress(OSError):  # a cache that can't be written only costs time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
    return data
