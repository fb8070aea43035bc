"""The zip packages of Office files, opened with limits."""

import io
import posixpath
import zipfile
import zlib
from typing import IO, NamedTuple

from lxml import etree

from georag_li.errors import UnreadableError

MAX_PART_BYTES = 2 << 30
MAX_EXPANSION = 500  # times a part's packed size; real XML stays under 100
SMALL_PART_BYTES = 32 << 20  # may expand freely
# Strict files name the same things under another root.
_STRICT = (b"http://purl.oclc.org/ooxml/", b"http://schemas.openxmlformats.org/")
_STRICT_NAMESPACES = (
    b"wordprocessingml/main",
    b"officeDocument/relationships",
    b"officeDocument/math",
    b"drawingml/main",
    b"drawingml/chart",
    b"drawingml/wordprocessingDrawing",
)


class Relationship(NamedTuple):
    kind: str  # the last word of its type, such as `styles` or `image`
    target: str  # a part's name


class Package:
    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile as error:
            raise UnreadableError("truncated or damaged: its zip directory is missing") from error
        self._parts = {info.filename.replace("\\", "/").lstrip("/").lower(): info for info in self._zip.infolist()}
        for info in self._parts.values():
            if info.file_size > max(SMALL_PART_BYTES, min(MAX_PART_BYTES, info.compress_size * MAX_EXPANSION)):
                raise UnreadableError(f"refused as a zip bomb: {info.filename} expands to {info.file_size >> 20} MB")

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def open(self, name: str) -> IO[bytes]:
        if name not in self:
            raise UnreadableError(f"damaged: its part {name} is missing")
        return self._zip.open(self._parts[name.lower()])

    def read(self, name: str) -> bytes:
        try:
            with self.open(name) as part:
                return part.read()
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise UnreadableError(f"damaged: its part {name} can't be unpacked") from error

    def xml(self, name: str) -> etree._Element:
        data = self.read(name)
        for namespace in _STRICT_NAMESPACES if _STRICT[0] in data[:4096] else ():
            data = data.replace(_STRICT[0] + namespace, _STRICT[1] + namespace.replace(b"/", b"/2006/"))
        try:
            return etree.fromstring(
                data, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
            )
        except etree.XMLSyntaxError as error:
            raise UnreadableError(f"damaged: its part {name} is malformed ({error.msg})") from error

    def relationships(self, name: str) -> dict[str, Relationship]:
        folder, _, file = name.rpartition("/")
        path = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            item.get("Id", ""): Relationship(
                item.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, item.get("Target", ""))).lstrip("/"),
            )
            for item in (self.xml(path) if path in self else ())
            if item.get("TargetMode") != "External"
        }

    def related(self, name: str, kind: str) -> list[str]:
        return [link.target for link in self.relationships(name).values() if link.kind == kind and link.target in self]

    @property
    def main_part(self) -> str:
        return next(iter(self.related("", "officeDocument")), "")
