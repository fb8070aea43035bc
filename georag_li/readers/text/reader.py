"""Any file that is text: it is decoded once, and its content tells which reader takes it."""

import re

from georag_li.document import ParsedFile
from georag_li.readers.options import ReadOptions
from georag_li.readers.text import h0002, las
from georag_li.readers.text.decoding import decode
from georag_li.readers.text.plain import read_plain

HEAD = 65_536  # characters that tell the format
EXPORT_SUFFIXES = (".csv", ".tsv", ".dat", ".xls", ".xlsx")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype\s+html|html|head|body|meta|title|table|div|script|style|link|p|h1)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_ANY_TAG = re.compile(r"</(?:p|div|td|a|html|span|h\d|li)>|<br", re.IGNORECASE)
_XML_WORKBOOK = re.compile(r"\s*<\?xml.*?<(?:\w+:)?Workbook\b", re.DOTALL)


def read_text(data: bytes, parsed: ParsedFile, options: ReadOptions) -> None:
    text, problems = decode(data, options.encoding)
    head, name = text[:HEAD], parsed.source.lower()
    is_markdown = name.endswith((".md", ".markdown"))
    if _XML_WORKBOOK.match(head):
        from georag_li.readers.sheets.xml_workbook import read_xml_workbook

        parsed.file_type, parsed.blocks = "xls", read_xml_workbook(text)
    elif (_HTML.match(head) and (not is_markdown or "<!doctype" in head[:50].lower())) or (
        name.endswith(("htm", "html")) and _ANY_TAG.search(head)
    ):
        from georag_li.readers.web.page import read_html

        parsed.file_type = "html"
        read_html(text, parsed)
    elif las.SIGNATURE.match(head):
        parsed.file_type = "las"
        las.read_las(text, parsed)
    elif "H1000" in head.upper() and (template := h0002.SIGNATURE.search(head)):
        parsed.file_type = "h0002"
        h0002.read_h0002(text, template[1], parsed)
    else:
        read_body(text, parsed, is_markdown, name.endswith(EXPORT_SUFFIXES))
    # In markup the damage may lie where no reader sees it. Where it shows, the block is flagged.
    if parsed.file_type not in ("xls", "html"):
        parsed.notices += problems


def read_body(text: str, parsed: ParsedFile, is_markdown: bool, is_export: bool) -> None:
    from georag_li.readers.text.markdown import looks_like_markdown, read_markdown

    if is_markdown or (not is_export and looks_like_markdown(text[:HEAD])):
        parsed.file_type, parsed.blocks = "md", read_markdown(text)
    else:
        parsed.blocks = read_plain(text, is_export)
        parsed.file_type = "csv" if is_export and any(block.table for block in parsed.blocks) else "txt"
