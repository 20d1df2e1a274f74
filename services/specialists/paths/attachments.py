"""A question's files, as a model takes them: PDFs and images as they are, and the others as text."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from postroom.errors import PostroomError, UnavailableError
from postroom.files.store import Store, name_in
from postroom.models.interface import Attachment
from postroom.schemas.answer import File
from postroom.schemas.paths import Assignment
from postroom.services.specialists.paths.formats import attachment_text

MAX_CHARACTERS = 500_000
"""For all of a question's files. Part of a table would give wrong totals, so nothing is cut to fit."""


@dataclass
class Attached:
    native: list[Attachment] = field(default_factory=list)
    texts: list[dict[str, str]] = field(default_factory=list)
    """Each has a `name`, and its `text` or the `problem` that it has."""


async def attached_to(assignment: Assignment, user: str | None, store: Store) -> Attached:
    """Raises PostroomError for a new file that cannot be read. An earlier one must not stop every later question."""
    attached, room = Attached(), MAX_CHARACTERS
    earlier = {file_id for exchange in assignment.conversation for file_id in exchange.attachments}
    for file_id in assignment.attachments:
        try:
            file, data = await store.get(user, file_id)
            if file.media_type.startswith(("image/", "application/pdf")):
                attached.native.append(Attachment(file.media_type, data))
                continue
            text = await asyncio.to_thread(_text, file, data, room)
            attached.texts.append({"name": file.name, "text": text})
            room -= len(text)
        except PostroomError as error:
            if file_id not in earlier or isinstance(error, UnavailableError):
                raise
            attached.texts.append({"name": name_in(file_id), "problem": str(error)})
    return attached


def _text(file: File, data: bytes, room: int) -> str:
    with TemporaryDirectory() as folder:
        (path := Path(folder, file.name)).write_bytes(data)
        try:
            text = attachment_text(path)
        except PostroomError as error:
            raise PostroomError(str(error).replace(str(path), file.name)) from None
    if len(text) > room:
        raise PostroomError(
            f"{file.name} is too long: a question's files may hold {MAX_CHARACTERS:,} characters of text in all. "
            "Attach the part that matters."
        )
    return text
