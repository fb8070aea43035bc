"""What identifies a file and its parts, the same from run to run."""

import hashlib
import re
import uuid
from typing import Any

from georag_li.document.model import ParsedFile

MAX_LISTED_PROBLEMS = 3
_YEAR_IN_NAME = re.compile(r"(?<![\dA-Za-z])((?:19|20)\d\d)(?:(?:0[1-9]|1[0-2])(?:[0-3]\d)?)?(?![\dm])")


def stable_id(*parts: object) -> str:
    """In the form of a UUID, which some vector stores demand."""
    digest = hashlib.blake2b("\0".join(map(str, parts)).encode("utf-8", "surrogatepass"), digest_size=16).digest()
    return str(uuid.UUID(bytes=digest, version=5))


def file_id(parsed: ParsedFile) -> str:
    return stable_id(parsed.root, parsed.source)


def file_metadata(parsed: ParsedFile) -> dict[str, Any]:
    metadata: dict[str, Any] = {
        "source_file": parsed.source,
        "file_type": parsed.file_type,
        "sha256": parsed.sha256,
        "title": parsed.name,
    }
    in_name = _YEAR_IN_NAME.search(parsed.stem)
    if year := parsed.year or (in_name and int(in_name[1])):
        metadata["year"] = year
    return metadata | {key: value for key, value in (("url", parsed.url), ("date", parsed.date)) if value}


def document_metadata(parsed: ParsedFile) -> dict[str, Any]:
    problems = "; ".join(problem.message for problem in parsed.problems[:MAX_LISTED_PROBLEMS])
    return file_metadata(parsed) | {"status": parsed.status.value} | ({"problems": problems} if problems else {})
