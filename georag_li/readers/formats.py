"""Telling a file's format from its content, and handing it to that format's reader.

Each reader is imported when its first file arrives, so that reading a CSV does not load a PDF library.
"""

import io
import re
from dataclasses import replace

from georag_li.document import ParsedFile
from georag_li.errors import NeedsPasswordError, UnreadableError
from georag_li.readers.options import ReadOptions

_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGES = {
    "png": rb"\x89PNG\r\n",
    "jpeg": rb"\xff\xd8\xff",
    "tiff": rb"II\*\0|MM\0\*",
    "bmp": rb"BM.{4}\0{4}",
    "gif": rb"GIF8[79]a",
    "webp": rb"RIFF.{4}WEBP",
}
_PDF = re.compile(rb"(?:\A|[\s\0\xbf])%PDF-\d")
PDF_HEADER_REACH = 1024  # viewers accept this much before the header


def read_content(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    if not data:
        raise UnreadableError("the file is empty")
    if data.startswith(b"PK\x03\x04"):
        _read_package(data, parsed, options)
    elif data.startswith(_OLE):
        try:
            _read_ole(data, parsed, options)
        except NeedsPasswordError:
            from georag_li.readers.passwords import decrypt

            plain = decrypt(data, options.passwords)
            (_read_ole if plain.startswith(_OLE) else _read_package)(plain, parsed, replace(options, cache=False))
    elif data.startswith(b"%PDF") or (_PDF.search(data, 0, PDF_HEADER_REACH) and b"endobj" in data):
        from georag_li.readers.pdf.reader import read_pdf

        parsed.file_type = "pdf"
        read_pdf(data, parsed, options)
    elif kind := next((kind for kind, magic in _IMAGES.items() if re.match(magic, data[:16], re.DOTALL)), None):
        from georag_li.readers.ocr.images import read_image

        parsed.file_type = kind
        read_image(data, parsed, options)
    elif data.startswith(b"{\\rtf"):
        from georag_li.readers.word.reader import read_rtf

        parsed.file_type = "rtf"
        read_rtf(data, parsed, options)
    else:
        from georag_li.readers.text.reader import read_text
        from georag_li.readers.web.mail import is_mime, read_mime

        if is_mime(data[:16_384]):
            read_mime(data, parsed)
        else:
            read_text(data, parsed, options)


def _read_package(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    from georag_li.readers.packages import Package

    package = Package(data)
    main = package.main_part
    if main.startswith("word/") or "word/document.xml" in package:
        from georag_li.readers.word.reader import read_docx

        parsed.file_type = "docx"
        read_docx(package, parsed, options)
    elif main.startswith("xl/") and main.endswith(".xml"):
        from georag_li.readers.sheets.xlsx import read_xlsx

        parsed.file_type = "xlsx"
        read_xlsx(package, parsed)
    elif main.startswith("ppt/"):
        from georag_li.readers.borrowed import read_pptx

        parsed.file_type = "pptx"
        read_pptx(data, parsed)
    elif "META-INF/container.xml" in package:
        from georag_li.readers.borrowed import read_epub

        parsed.file_type = "epub"
        read_epub(data, parsed)
    else:
        raise UnreadableError("unsupported format: a zip file that is not a Word, Excel, PowerPoint or EPUB document")


def _read_ole(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    import olefile

    try:
        container = olefile.OleFileIO(io.BytesIO(data))
    except OSError as error:
        raise UnreadableError(f"truncated or damaged Office file: {error}") from error
    if container.exists("EncryptedPackage"):
        raise NeedsPasswordError(())
    if container.exists("WordDocument"):
        from georag_li.readers.word.reader import read_doc

        parsed.file_type = "doc"
        read_doc(data, container, parsed, options)
    elif container.exists("Workbook") or container.exists("Book"):
        from georag_li.readers.sheets.xls import read_xls

        parsed.file_type = "xls"
        read_xls(data, parsed)
    else:
        raise UnreadableError("unsupported format: an Office 97 file that is not a Word document or a workbook")
