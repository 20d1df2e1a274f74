"""One blocking call for scripts and notebooks: in this process, or through a gateway."""

import atexit
import os
import threading
from collections.abc import Hashable
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import httpx2
from anyio.from_thread import start_blocking_portal
from pydantic import ValidationError

from postroom.cli import options
from postroom.cli.asker import PATIENCE_S, Asker, answer_to
from postroom.errors import PostroomError, UnavailableError
from postroom.schemas.answer import Answer
from postroom.schemas.question import Question
from postroom.schemas.record import cause_of
from postroom.schemas.registry import DuckDBConnection, Registry


def ask(
    question: Question | str,
    *,
    after: Answer | None = None,
    user: str | None = None,
    registry: str | Path | None = None,
    url: str | None = None,
    token: str | None = None,
) -> Answer:
    """Returns the Answer, whatever its status, or raises PostroomError if there can be none.

    `after` is the Answer that the question follows up. With `url` it goes to that gateway, with any bearer `token`.
    Otherwise the services run in this process, on `registry` or else as `postroom ask` would choose.
    """
    if (url and registry) or (token and not url):
        raise PostroomError("Give either a `registry` to answer in this process, or a `url` and its `token`.")
    fields: dict[str, object] = {"text": question} if isinstance(question, str) else dict(question)
    if after and after.plan and after.status in ("answered", "partial") and not after.choices:
        fields["context"] = after.plan  # Not its conversation, which moves on each time that a cell is run.
    elif after:
        fields |= {"conversation": after.conversation, "context": after.plan}
    try:
        asked = Question.model_validate(fields | ({"user": user} if user else {}))
    except ValidationError as error:
        raise PostroomError(f"That cannot be asked: {cause_of(error)}.") from None
    if url:
        return _over_http(asked, url, token)
    path = registry or os.environ.get("POSTROOM_REGISTRY")
    return _services.ask(asked, options.open_registry(Path(path).expanduser() if path else None))


def _over_http(question: Question, url: str, token: str | None) -> Answer:
    seconds = question.deadline_s + PATIENCE_S
    headers = {"Prefer": f"wait={seconds:.0f}"}
    headers |= {"Authorization": f"Bearer {token.strip()}"} if token else {}
    headers |= {"X-Postroom-User": quote(question.user)} if question.user else {}
    body = question.model_dump(mode="json", exclude_none=True) | {"id": question.id or f"q-{uuid4().hex}"}
    try:
        response = httpx2.post(f"{url.rstrip('/')}/v1/questions", json=body, headers=headers, timeout=seconds + 10)
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # Its message may quote a header, and so the token.
        raise UnavailableError(f"Cannot reach a gateway at {url} ({type(error).__name__}).") from None
    if response.status_code == 202:
        raise UnavailableError(f"No answer came within {seconds:g} s. The question {body['id']} is still queued.")
    if response.headers.get("content-type") == "application/problem+json":
        raise (UnavailableError if response.is_server_error else PostroomError)(response.json()["detail"])
    try:
        return Answer.model_validate_json(response.content)
    except ValidationError:
        raise UnavailableError(f"{url} replied with status {response.status_code}, and no Answer.") from None


class _Services:
    """They run on a thread of their own, since a notebook's has an event loop already, and stay for the next call."""

    def __init__(self) -> None:
        self._running, self._edition = ExitStack(), object()
        self._lock = threading.Lock()
        atexit.register(self._running.close)

    def ask(self, question: Question, registry: Registry) -> Answer:
        from postroom.deployment import Blueprint

        question = Asker.of(registry, question.user, question.team, None).fill_in(question)
        with self._lock:
            if self._edition != (edition := _edition_of(registry)):
                self._edition = object()
                self._running.close()
                self._portal = self._running.enter_context(start_blocking_portal())
                started = self._portal.wrap_async_context_manager(options.connected(Blueprint(registry), None))
                self._client, self._edition = self._running.enter_context(started), edition
            return self._portal.call(answer_to, self._client, question)


def _edition_of(registry: Registry) -> Hashable:
    """Files are loaded at the start, so a file that has been saved since needs another start."""
    local = [each for each in registry.connections.values() if isinstance(each, DuckDBConnection)]
    names = [name for each in local for name in (each.database, *(file.path for file in each.files.values())) if name]
    paths = [registry.resolve(name) for name in names]
    return registry.model_dump_json(), *((path, path.exists() and path.stat().st_mtime_ns) for path in paths)


_services = _Services()
