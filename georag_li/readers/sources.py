"""Finding the files under a path, and naming each by its root and relative path."""

import errno
import hashlib
import io
import os
import posixpath
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from georag_li.errors import GeoragError, UnreadableError
from georag_li.settings import settings

# A folder that holds this file is our own output, and is never read back as a source.
OUTPUT_MARKER = ".georag"
# A knowledge base may also be kept in the archive's own folder.
_OWN_FILES = ("georag.sqlite", "georag-keywords", "georag-values", "georag-relations", "georag-vectors")
_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "system volume information")
RETRY_SECONDS = (0.2, 1.0)
_PASSING = (errno.EIO, errno.EAGAIN, errno.EBUSY, errno.ETIMEDOUT, errno.ESTALE, errno.ECONNRESET)  # on network drives


@dataclass(frozen=True)
class Source:
    path: str
    root: str
    name: str  # POSIX, relative to the root
    fs: Any = None  # an fsspec file system; None is the local one

    def open(self) -> IO[bytes]:
        if self.fs is not None:
            file: IO[bytes] = self.fs.open(self.path, "rb")
            return file
        if Path(self.path).exists() and not (Path(self.path).is_file() or Path(self.path).is_dir()):
            raise UnreadableError("not a regular file")  # a pipe would block for ever
        if Path(self.path).is_dir():
            raise UnreadableError("a folder that could not be listed")
        return Path(self.path).open("rb")

    @property
    def size(self) -> int:
        try:
            return int(self.fs.size(self.path)) if self.fs else Path(self.path).stat().st_size
        except OSError:
            return 0  # reading it will give the cause

    def read(self) -> bytes:
        if self.size > (most := settings().limits.megabytes) << 20:
            raise UnreadableError(f"larger than the limit of {most} MB")
        with self.open() as file:
            return file.read()

    def read_patiently(self) -> bytes:
        for pause in RETRY_SECONDS:
            try:
                return self.read()
            except OSError as error:
                if error.errno not in _PASSING:
                    raise
                time.sleep(pause)
        return self.read()

    def carried(self) -> "Source":
        """With its content, or the reason why there is none, for a machine that can't see the file."""
        try:
            return _Carried(self.path, self.root, self.name, content=self.read_patiently())
        except (OSError, UnreadableError) as error:
            return _Carried(self.path, self.root, self.name, content=error)

    def digest(self) -> str:
        """Its SHA-256, or nothing if it can't be opened."""
        try:
            with self.open() as file:
                return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()
        except (OSError, UnreadableError):
            return ""


@dataclass(frozen=True)
class _Carried(Source):
    content: bytes | Exception = b""

    def read_patiently(self) -> bytes:
        if isinstance(self.content, Exception):
            raise self.content
        return self.content


def find_sources(
    path: str | os.PathLike[str], root: str | os.PathLike[str] | None = None, fs: Any = None
) -> list[Source]:
    """The file, or every file under the folder, in order of name. Hidden files and lock files are passed over."""
    if fs is not None:
        return _remote_sources(str(path), root, fs)
    given = Path(os.path.abspath(path))  # noqa: PTH100 - a linked file keeps its own name
    if not given.exists():
        raise GeoragError(f"no such file or folder: {path}")
    base = Path(os.path.abspath(root)) if root is not None else given if given.is_dir() else given.parent  # noqa: PTH100
    if not given.is_relative_to(base):
        base, given = base.resolve(), given.resolve()
        if not given.is_relative_to(base):
            raise GeoragError(f"{path} is not under the root {root}")
    files = _walk(given, set()) if given.is_dir() else [given]
    home = printable(str(base.resolve()))
    return sorted(
        (Source(str(file), home, printable(file.relative_to(base).as_posix())) for file in files), key=lambda s: s.name
    )


def mark_as_output(folder: Path) -> None:
    """Make a folder for our own files. One that already holds the user's is not marked, so it is still read."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            (folder / OUTPUT_MARKER).touch()
    except OSError as error:
        raise GeoragError(f"can't write to {folder}: {error.strerror}") from error


def printable(path: str) -> str:
    """Names copied from Chinese Windows arrive as GBK bytes, which can't be stored or shown as they are."""
    parts = path.split("/")
    return "/".join(
        os.fsencode(part).decode("gb18030", "backslashreplace")
        if any("\udc80" <= c <= "\udcff" for c in part)
        else part
        for part in parts
    )


def _is_litter(name: str) -> bool:
    return name.startswith((".", "~$", *_OWN_FILES)) or name.lower() in _LITTER


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # reported as rejected, so that its files are not taken for deleted
        return
    above = above | {folder.resolve()}
    for entry in entries:
        if _is_litter(entry.name):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in above and not os.path.exists(entry / OUTPUT_MARKER):  # noqa: PTH110 - never raises
            yield from _walk(entry, above)


def _remote_sources(path: str, root: str | os.PathLike[str] | None, fs: Any) -> list[Source]:
    path = fs._strip_protocol(path)
    if not fs.exists(path):
        raise GeoragError(f"no such file or folder: {path}")
    is_folder = fs.isdir(path)
    base = fs._strip_protocol(str(root)) if root is not None else path if is_folder else posixpath.dirname(path)
    names = {
        file: posixpath.relpath(f"/{file}", f"/{base}") for file in (sorted(fs.find(path)) if is_folder else [path])
    }
    return [
        Source(file, fs.unstrip_protocol(base), name, fs)
        for file, name in names.items()
        if not (is_folder and any(map(_is_litter, name.split("/"))))
    ]
