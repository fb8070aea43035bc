"""Word 6 and 95 files, whose binary form differs: LibreOffice converts them where it is installed."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import office_oxide

from georag_li.document import ParsedFile, Problem
from georag_li.errors import UnreadableError

TIMEOUT_SECONDS = 120


def convert_word95(data: bytes, parsed: ParsedFile) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "file.doc").write_bytes(data)
        if program := shutil.which("soffice") or shutil.which("libreoffice"):
            _run_libreoffice(program, folder)
        else:
            try:
                office_oxide.Document.from_bytes(data, "doc").save_as(str(folder / "file.docx"))
            except office_oxide.OfficeOxideError as error:
                raise UnreadableError(f"unreadable Word 95 file: {error}") from error
            parsed.notices.append(
                Problem("a Word 95 file read without LibreOffice may have lost raised digits, tables and formulas")
            )
        if not (folder / "file.docx").exists():
            raise UnreadableError("damaged: LibreOffice could not open this Word 95 file")
        return (folder / "file.docx").read_bytes()


def _run_libreoffice(program: str, folder: Path) -> None:
    # With a profile of its own it neither disturbs nor waits for a LibreOffice that the user has open.
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--infilter=MS Word 95", "--convert-to", "docx", "file.doc"]
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            process.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise UnreadableError(f"LibreOffice did not finish within {TIMEOUT_SECONDS} s") from error
        finally:
            if process.poll() is None:  # the launcher has a child, which must end too
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
