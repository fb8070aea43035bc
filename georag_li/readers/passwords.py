"""Opening encrypted Office files with the user's passwords."""

import io
from collections.abc import Sequence

import msoffcrypto
from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError, ParseError

from georag_li.errors import NeedsPasswordError, UnreadableError

# Excel encrypts with this one, and opens the file without asking, when a workbook is only write-protected.
EXCEL_DEFAULT = "VelvetSweatshop"


def decrypt(data: bytes, passwords: Sequence[str]) -> bytes:
    for password in (*passwords, EXCEL_DEFAULT):
        try:
            file = msoffcrypto.OfficeFile(io.BytesIO(data))
            file.load_key(password=password)
            file.decrypt(plain := io.BytesIO())
        except InvalidKeyError:
            continue
        except (DecryptionError, FileFormatError, ParseError, ValueError) as error:
            raise UnreadableError(f"needs a password, and its kind of encryption is not supported: {error}") from error
        return plain.getvalue()
    raise NeedsPasswordError(passwords)
