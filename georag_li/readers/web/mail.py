"""MIME files: mail, and web pages saved as a single file."""

import email
import email.policy
import re

from georag_li.document import Block, Kind, Locator, ParsedFile, Problem, Status
from georag_li.readers.text.decoding import decode
from georag_li.readers.text.plain import read_plain

_HEADERS = re.compile(rb"(?:[A-Za-z][\w-]*:.*\r?\n(?:[ \t].*\r?\n)*)+")
_MAIL_HEADER = re.compile(rb"^(?:MIME-Version|Message-ID|Received|From:.*@|Subject):?", re.MULTILINE | re.IGNORECASE)


def is_mime(head: bytes) -> bool:
    headers = _HEADERS.match(head)
    return headers is not None and (len(_MAIL_HEADER.findall(headers[0])) > 1 or b"multipart/related" in headers[0])


def read_mime(data: bytes, parsed: ParsedFile) -> None:
    message = email.message_from_bytes(data, policy=email.policy.default)
    is_page = "To" not in message and message.get_content_type() == "multipart/related"
    parsed.file_type = "mhtml" if is_page else "eml"
    if (body := message.get_body(("html", "plain"))) is not None:
        payload = body.get_payload(decode=True)
        text, problems = decode(payload) if isinstance(payload, bytes) and payload else ("", [])
        parsed.notices += problems
        if is_page:
            from georag_li.readers.web.page import read_html

            places = (body["Content-Location"], message["Snapshot-Content-Location"])
            parsed.url = next((str(place) for place in places if str(place).startswith("http")), "")
            read_html(text, parsed)
            return
        from georag_li.readers.web.dom import read_fragment

        parsed.blocks = read_fragment(text) if body.get_content_subtype() == "html" else read_plain(text)
    parsed.title = str(message["Subject"] or "")
    headers = [f"{name}: {message[name]}" for name in ("Subject", "From", "To", "Date") if message[name]]
    parsed.blocks[:0] = [Block(Kind.PARAGRAPH, header, [Locator(line=1)]) for header in headers]
    for attachment in message.iter_attachments():
        name = attachment.get_filename() or attachment.get_content_type()
        parsed.notices.append(
            Problem(f"the attachment {name} was not read: save it as a file of its own", Status.PARTIAL)
        )
