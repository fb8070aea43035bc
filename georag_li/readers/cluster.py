"""A pool of workers on a Ray cluster. Files and settings are sent to them, so they need no shared disk."""

import logging
import os
import socket
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

from georag_li import __version__
from georag_li.errors import GeoragError, import_extra
from georag_li.readers.sources import Source
from georag_li.readers.workers import WorkerLostError
from georag_li.settings import VARIABLE, settings_text

T = TypeVar("T")
CONNECT_SECONDS = 10


class Cluster:
    """`address` is HOST:PORT of the head, or `auto`. A connection that the program has already made is used as it is."""

    def __init__(self, address: str) -> None:
        self._ray = ray = import_extra("ray", "ray", "Indexing on a cluster")
        self._is_ours = not ray.is_initialized()
        if self._is_ours:
            try:
                if (place := urlsplit(address if "//" in address else f"//{address}")).port:
                    # Ray itself would go on trying for many minutes.
                    socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
            except (OSError, ValueError, RuntimeError) as error:
                raise GeoragError(f"no Ray cluster answers at {address}: {error}") from error
        self.size = max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._task, self._settings = ray.remote(num_cpus=1, max_retries=0)(_run), settings_text()

    def call(self, function: Callable[[], T]) -> T:
        errors = self._ray.exceptions
        try:
            result: T = self._ray.get(self._task.remote(function, self._settings, __version__))
        except errors.RayTaskError as error:
            raise GeoragError(f"a node of the Ray cluster failed: {error.cause}") from error
        except errors.RayError as error:
            raise WorkerLostError from error
        return result

    def portable(self, source: Source) -> Source:
        return source.carried()

    def shared(self, value: T) -> Callable[[], T]:
        """Send something large only once. A worker calls the result to get it."""
        return _Shared(self._ray.put(value))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_ours:
            self._ray.shutdown()


class _Shared:
    def __init__(self, reference: Any) -> None:
        self._reference = reference

    def __call__(self) -> Any:
        return _fetched(self._reference)


@cache
def _fetched(reference: Any) -> Any:
    import ray

    return ray.get(reference)


def _run(function: Callable[[], T], settings: str, version: str) -> T:
    if version != __version__:
        raise GeoragError(f"{socket.gethostname()} has georag-li {__version__}, and needs {version}")
    os.environ[VARIABLE] = str(Path(_settings_folder(settings).name, "georag.toml"))
    return function()


@cache
def _settings_folder(text: str) -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory(prefix="georag-")
    Path(folder.name, "georag.toml").write_text(text, "utf-8")
    return folder
