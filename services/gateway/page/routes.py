"""The page's files and its two private routes. It asks, follows and rates through /v1 like any other client."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.staticfiles import StaticFiles

from postroom.schemas.base import Value
from postroom.services.gateway.api import OwnQuestion
from postroom.services.gateway.context import Gateway, SignedIn
from postroom.services.gateway.identity import Caller
from postroom.services.gateway.page.view import View, view_of
from postroom.services.gateway.suggestions import suggestions

router = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=Path(__file__).with_name("static"))


class Session(Value):
    company: str
    caller: Caller
    demo_users: list[Caller]
    suggestions: list[str]
    takes_attachments: bool


@router.api_route("/", methods=["GET", "HEAD"])
@router.api_route("/review", methods=["GET", "HEAD"])
@router.api_route("/static/{path:path}", methods=["GET", "HEAD"])
async def file(request: Request) -> Response:
    path = request.path_params.get("path", "review.html" if request.scope["path"] == "/review" else "index.html")
    response = await _files.get_response(path, request.scope)
    response.headers["Cache-Control"] = "no-cache"
    return response


@router.get("/page/session")
async def session(caller: SignedIn, gateway: Gateway) -> Session:
    return Session(
        company=gateway.registry.name,
        caller=caller,
        demo_users=[gateway.identity.demo_caller(user) for user in gateway.identity.demo_users],
        suggestions=suggestions(gateway.registry, caller.team),
        takes_attachments=gateway.registry.takes_attachments,
    )


@router.get("/page/answers/{id}")
async def view(entry: OwnQuestion, gateway: Gateway) -> View:
    # The copy that told the page of the Answer may be a moment ahead of this one.
    if (answer := await gateway.exchange.answer(entry, wait_s=5)) is None:
        raise HTTPException(404, "This question has no Answer yet.")
    return view_of(answer, gateway.registry, gateway.today(), gateway.settings.trace_url)
