"""The kinds of file that can be attached. The bytes say which one it is, and only plain text needs its name."""

import re
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile

from postroom.errors import PostroomError

MAX_UNPACKED_BYTES = 50 * 2**20

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TEXT_TYPES = {"csv": "text/csv", "tsv": "text/tab-separated-values", "txt": "text/plain", "md": "text/markdown"}
MEDIA_TYPES = {
    "pdf": "application/pdf",
    "png": "image/png",
    "jpg": "image/jpeg",
    "webp": "image/webp",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "xls": "application/vnd.ms-excel",
    **_TEXT_TYPES,
}
_SIGNATURES = {"pdf": rb"\s*%PDF-", "png": rb"\x89PNG\r\n", "jpg": rb"\xff\xd8\xff", "webp": rb"RIFF....WEBP"}
_OFFICE_FOLDERS = {"word": "docx", "xl": "xlsx"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
"""Also how a newer file starts once it has a password."""


def extension_of(name: str, data: bytes) -> str:
    """A key of MEDIA_TYPES. Raises PostroomError with what to do about any other file."""
    suffix = PurePosixPath(name).suffix.lower().removeprefix(".")
    if found := next((each for each, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None):
        return found
    if data.startswith(b"PK\x03\x04") and (found := _office_kind(name, data)):
        return found
    if data.startswith(_OLD_OFFICE):
        if suffix != "xls":
            raise PostroomError(f"{name} has a password or is in an old format. Save it as .docx or .xlsx, with none.")
        return suffix
    if suffix in _TEXT_TYPES:
        _require_text(name, data)
        return suffix
    raise PostroomError(
        f"{name} is not a PDF, PNG, JPEG, WebP, Word or Excel file, or text named .csv, .tsv, .txt or .md. "
        "Save it as one of those."
    )


def _office_kind(name: str, data: bytes) -> str | None:
    try:
        with ZipFile(BytesIO(data)) as archive:
            members = archive.infolist()
    except (BadZipFile, ValueError, NotImplementedError):
        raise PostroomError(f"{name} is damaged. Save it again.") from None
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise PostroomError(f"{name} unpacks to over {MAX_UNPACKED_BYTES // 2**20} MB. Attach the part that matters.")
    folders = {member.filename.partition("/")[0] for member in members}
    return next((kind for folder, kind in _OFFICE_FOLDERS.items() if folder in folders), None)


def _require_text(name: str, data: bytes) -> None:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise PostroomError(f"{name} is not UTF-8 text. Save it as UTF-8, which Excel calls CSV UTF-8.")
    if not text.strip():
        raise PostroomError(f"{name} is empty.")
