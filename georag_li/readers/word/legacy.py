"""Word 97–2003 files, converted to .docx and read as one."""

import tempfile
from pathlib import Path

import office_oxide

from georag_li.document import ParsedFile
from georag_li.errors import UnreadableError
from georag_li.readers.packages import Package
from georag_li.readers.word.docx import read_docx


def read_doc(data: bytes, parsed: ParsedFile) -> None:
    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder, "converted.docx")
        try:
            office_oxide.Document.from_bytes(data, "doc").save_as(str(converted))
        except office_oxide.OfficeOxideError as error:
            raise UnreadableError(f"unreadable Word 97 file: {error}") from error
        read_docx(Package(converted.read_bytes()), parsed)
