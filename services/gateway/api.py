"""The routes under /v1."""

import re
from collections.abc import AsyncIterator
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from starlette.exceptions import HTTPException

from postroom.review.subjects import subject_of
from postroom.schemas.answer import Answer, Feedback
from postroom.schemas.base import Value
from postroom.schemas.question import MAX_DEADLINE_S
from postroom.services.gateway.bodies import Accepted, Conversation, ConversationTurn, QuestionBody, Verdict
from postroom.services.gateway.catalog import DEFAULT_VALUES, MAX_VALUES, VisibleCatalog
from postroom.services.gateway.context import Context, Gateway, Id, Metered, SignedIn
from postroom.services.gateway.exchange import GRACE_S
from postroom.services.gateway.problems import details, documented
from postroom.services.gateway.window import Entry

MAX_TURNS = 100
MAX_WAIT_S = MAX_DEADLINE_S + GRACE_S

router = APIRouter(prefix="/v1", responses=documented(401, 403, 409, 422, 503))

Prefer = Annotated[
    str, Header(description="`respond-async` returns at once, and `wait=N` after at most N seconds (RFC 7240).")
]
Traceparent = Annotated[str, Header(description="A W3C trace context to continue.")]

_LOCATION = {"Location": {"description": "Where to fetch the Answer.", "schema": {"type": "string"}}}
_OPEN: dict[int | str, dict[str, Any]] = {
    202: {"model": Accepted, "description": "The question is still open.", "headers": _LOCATION}
}
_WRITING = documented(400, 413, 415, 429)


async def _own_question(id: Id, caller: SignedIn, gateway: Gateway) -> Entry:
    return await gateway.exchange.find(caller, id)


OwnQuestion = Annotated[Entry, Depends(_own_question)]


@router.post("/questions", response_model=Answer, responses=_OPEN | _WRITING)
async def ask(
    question: QuestionBody,
    caller: Metered,
    gateway: Gateway,
    prefer: Prefer = "",
    traceparent: Traceparent = "",
) -> Response:
    """Asks a question and waits for its Answer. A retry with the same `id` returns the same Answer."""
    entry = await gateway.exchange.submit(caller, question, traceparent)
    answer = await gateway.exchange.answer(entry, _patience(prefer, question.deadline_s + GRACE_S))
    return _outcome(entry, answer, gateway)


@router.get("/questions/{id}", response_model=Answer, responses=_OPEN | documented(404))
async def get_answer(entry: OwnQuestion, gateway: Gateway, prefer: Prefer = "") -> Response:
    """The Answer to one of the caller's questions. It waits only if `Prefer` says so."""
    return _outcome(entry, await gateway.exchange.answer(entry, _patience(prefer, 0)), gateway)


@router.get("/questions/{id}/events", response_class=EventSourceResponse, responses=documented(404))
async def follow(entry: OwnQuestion, gateway: Gateway) -> AsyncIterator[ServerSentEvent]:
    """A `progress` event for each stage so far and to come, then one `answer` event, which ends the stream."""
    try:
        async for event in gateway.exchange.events(entry, MAX_WAIT_S):
            name = "answer" if isinstance(event, Answer) else "progress"
            yield ServerSentEvent(event=name, raw_data=event.model_dump_json())
    except HTTPException as error:
        yield ServerSentEvent(event="problem", raw_data=details(error.status_code, error.detail).model_dump_json())


@router.post("/questions/{id}/feedback", status_code=204, responses=_WRITING | documented(404))
async def give_feedback(verdict: Verdict, caller: Metered, entry: OwnQuestion, gateway: Gateway) -> None:
    """Writes the caller's verdict on an Answer to the feedback topic."""
    if (answer := await gateway.exchange.answer(entry)) is None:
        raise HTTPException(409, "This question has no Answer yet. Give feedback once it has.")
    [first, *_] = await gateway.exchange.conversation(caller, entry.address.conversation)
    about = subject_of(
        answer,
        gateway.registry,
        question=entry.text or "",
        team=caller.team,
        today=gateway.today(),
        is_first=first is entry and not entry.plans,
    )
    address = entry.address._asdict()
    await gateway.exchange.rate(Feedback(**address, **dict(verdict), trace_id=answer.trace_id, about=about))


@router.get("/conversations/{id}", responses=documented(404))
async def get_conversation(id: Id, caller: SignedIn, gateway: Gateway) -> Conversation:
    """The latest 100 turns of one of the caller's conversations."""
    entries = (await gateway.exchange.conversation(caller, id))[-MAX_TURNS:]
    turns = [
        ConversationTurn(id=entry.address.id, text=entry.text, answer=await gateway.exchange.answer(entry))
        for entry in entries
    ]
    return Conversation(id=id, turns=turns)


@router.get("/catalog")
async def get_catalog(
    caller: SignedIn,
    gateway: Gateway,
    q: Annotated[str, Query(max_length=200, description="Lists only the values that hold these words.")] = "",
    dimension: Annotated[str, Query(description="Lists only this dimension.")] = "",
    limit: Annotated[int, Query(ge=0, le=MAX_VALUES, description="Values for each dimension.")] = DEFAULT_VALUES,
) -> VisibleCatalog:
    """The measures, dimensions, fields and dates that the caller may see, and a search of the dimensions' values."""
    return await gateway.catalog(caller, q, dimension or None, limit)


def _patience(prefer: str, default_s: float) -> float:
    if wait := re.search(r'\bwait\s*=\s*"?([0-9]+)', prefer, re.IGNORECASE):
        return min(float(wait[1]), MAX_WAIT_S)
    return 0 if "respond-async" in prefer.lower() else default_s


def _outcome(entry: Entry, answer: Answer | None, gateway: Context) -> Response:
    if answer:
        return _json(answer, 200)
    address = entry.address
    response = _json(Accepted(id=address.id, conversation=address.conversation), 202)
    response.headers["Location"] = f"{gateway.settings.base_path}/v1/questions/{quote(address.id, safe='')}"
    response.headers["Retry-After"] = "1"
    return response


def _json(body: Value, status: int) -> Response:
    return Response(body.model_dump_json(), status, media_type="application/json")
