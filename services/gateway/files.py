"""The routes for attachments and drafted documents. A registry with no paths does not have them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response

from postroom.errors import PostroomError, UnavailableError
from postroom.files.kinds import MEDIA_TYPES
from postroom.files.store import MAX_ATTACHMENT_BYTES, NoSuchFile, Store
from postroom.schemas.answer import File
from postroom.schemas.registry import Registry
from postroom.services.gateway.context import Id, Metered, SignedIn
from postroom.services.gateway.problems import documented, unavailable

_BYTES = {"schema": {"type": "string", "format": "binary"}}
_UPLOAD = {"requestBody": {"required": True, "content": {"application/octet-stream": _BYTES}}}
_DOWNLOAD: dict[int | str, dict[str, Any]] = {200: {"content": dict.fromkeys(MEDIA_TYPES.values(), _BYTES)}}


def files_router(registry: Registry, location: str | None) -> APIRouter:
    store = Store(location)
    router = APIRouter(prefix="/v1", responses=documented(401, 403, 422, 503), max_body_size=MAX_ATTACHMENT_BYTES)

    async def upload(request: Request, caller: Metered, name: Annotated[str, Query(max_length=256)] = "file") -> File:
        """The body is one PDF, image, Word, Excel, CSV or text file. Put the `id` in a question's `attachments`."""
        data = await request.body()
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(
                415, "Send the file's bytes as the whole body, not as a form: curl --data-binary @FILE."
            )
        with _as_problems():
            return await store.upload(caller.user, name, data)

    async def download(id: Id, caller: SignedIn) -> Response:
        """One of the caller's own files: an upload, or a document in an Answer's `files`."""
        with _as_problems():
            file, data = await store.get(caller.user, id)
        disposition = f"attachment; filename*=UTF-8''{quote(file.name)}"
        return Response(data, media_type=file.media_type, headers={"Content-Disposition": disposition})

    if registry.takes_attachments:
        router.post("/files", status_code=201, responses=documented(413, 415, 429), openapi_extra=_UPLOAD)(upload)
    router.get("/files/{id}", response_class=Response, responses=_DOWNLOAD | documented(404))(download)
    return router


@contextmanager
def _as_problems() -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        raise unavailable(str(error)) from error
    except PostroomError as error:
        raise HTTPException(404 if isinstance(error, NoSuchFile) else 422, str(error)) from error
