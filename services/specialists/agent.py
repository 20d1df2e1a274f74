"""A team's specialist that is a remote A2A agent."""

import asyncio
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx2
from a2a import types as a2a
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers import get_data_parts, get_text_parts, new_text_message
from a2a.types import TaskState
from a2a.utils.errors import A2AError

from postroom.errors import PostroomError
from postroom.schemas.base import Clock
from postroom.schemas.registry import Registry
from postroom.schemas.task import Reply, Task
from postroom.services.specialists.own import OwnSpecialist
from postroom.warehouse.engine import expand

log = logging.getLogger(__name__)

POLL_S = 0.25
CANCEL_S = 2
_METADATA = {"user", "home_team", "queries", "today", "deadline", "requires"}
_UNFINISHED = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_DECLINED = {
    TaskState.TASK_STATE_REJECTED: "its agent declined the question.",
    TaskState.TASK_STATE_INPUT_REQUIRED: "its agent needs a more precise question.",
    TaskState.TASK_STATE_AUTH_REQUIRED: "its agent asks for a further sign-in.",
}


class AgentSpecialist(OwnSpecialist):
    def __init__(self, registry: Registry, team: str, clock: Clock) -> None:
        settings = registry.teams[team]
        self._url, token = expand(settings.url or ""), expand(settings.token or "").strip()
        if not self._url.startswith(("http://", "https://")):
            raise PostroomError(f"The `url` of {team} must start with https:// or http://.")
        if not re.fullmatch(r"[!-~]*", token):
            # The HTTP library would refuse it too, but would quote it in the log.
            raise PostroomError(f"The `token` of {team} holds a space or a special character. Copy it again.")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._tls = httpx2.create_ssl_context()
        self._card: a2a.AgentCard | None = None
        super().__init__(registry, team, clock)

    async def answer(self, task: Task) -> object:
        # A client for each task, so that no cookie set for one user is sent for the next. The deadline bounds it.
        async with httpx2.AsyncClient(headers=self._headers, verify=self._tls, timeout=None) as http:
            try:
                self._card = card = self._card or await A2ACardResolver(http, self._url).get_agent_card()
                config = ClientConfig(
                    streaming=False, httpx_client=http, supported_protocol_bindings=["JSONRPC", "HTTP+JSON"]
                )
                return await self._ask(ClientFactory(config).create(card), task)
            except A2AError as error:
                # It may have moved.
                self._card = None
                log.error("The agent of %s could not be asked: %.300s", self._team, error)
                return Reply(token=task.token, failure=_why_not_asked(error))

    async def _ask(self, client: Client, task: Task) -> object:
        """The message is what an agent puts in its prompt, so who asks travels beside it and never in it."""
        message = new_text_message(task.text, role=a2a.Role.ROLE_USER)
        request = a2a.SendMessageRequest(message=message, metadata=task.model_dump(mode="json", include=_METADATA))
        [response] = [each async for each in client.send_message(request)]
        if response.HasField("message"):
            return _content(_spoken(response.message.parts))
        remote = await _finished(client, response.task)
        state, said = remote.status.state, _spoken(remote.status.message.parts)
        if state == TaskState.TASK_STATE_COMPLETED:
            return _content([part for artifact in remote.artifacts for part in _spoken(artifact.parts)] or said)
        words = " ".join(get_text_parts(said))
        if state in _DECLINED:
            return Reply(token=task.token, failure=f"{_DECLINED[state]} {words:.500}".strip())
        raise RuntimeError(f"The agent's task ended as {TaskState.Name(state)}. {words:.500}")


async def _finished(client: Client, remote: a2a.Task) -> a2a.Task:
    """An agent may hand back a task that it is still working on. That one is stopped once nobody waits for it."""
    try:
        while remote.status.state in _UNFINISHED:
            await asyncio.sleep(POLL_S)
            remote = await client.get_task(a2a.GetTaskRequest(id=remote.id))
    except asyncio.CancelledError:
        with suppress(A2AError, TimeoutError):
            await asyncio.wait_for(client.cancel_task(a2a.CancelTaskRequest(id=remote.id)), CANCEL_S)
        raise
    return remote


def _spoken(parts: Sequence[a2a.Part]) -> list[a2a.Part]:
    """Google's Agent Development Kit sends a model's reasoning too. Its guesses must not pass for the team's reply."""
    return [part for part in parts if not dict(part.metadata.items()).get("adk_thought")]


def _content(parts: Sequence[a2a.Part]) -> dict[str, Any]:
    """The text parts, and the last data part that is meant as a Reply. An agent may send other data as well."""
    replies = [data for data in get_data_parts(parts) if isinstance(data, dict) and {"facts", "failure"} & data.keys()]
    return {"text": "\n".join(get_text_parts(parts))} | (replies[-1] if replies else {})


def _why_not_asked(error: A2AError) -> str:
    if isinstance(cause := error.__cause__, httpx2.HTTPStatusError) and cause.response.status_code in (401, 403):
        return "its agent refused our credentials. Check the team's `token` in the registry."
    return "its agent could not be reached, or did not follow the A2A protocol."
