"""A2A's methods. The SDK's own handler keeps tasks in a store; this one reads them from the log, as HTTP does."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import NoReturn

from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from a2a.server.request_handlers.request_handler import validate_request_params
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    SendMessageRequest,
    SubscribeToTaskRequest,
    Task,
    TaskArtifactUpdateEvent,
    TaskStatusUpdateEvent,
)
from a2a.utils import errors
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from postroom.schemas.answer import Answer
from postroom.schemas.question import Question
from postroom.schemas.record import cause_of
from postroom.services.gateway.agent.tasks import TaskIds, digest, question_in
from postroom.services.gateway.exchange import GRACE_S, Exchange
from postroom.services.gateway.identity import Caller
from postroom.services.gateway.window import Entry

WAIT_S = Question.model_fields["deadline_s"].default + GRACE_S

_ERRORS = {404: errors.TaskNotFoundError, 409: errors.InvalidParamsError}


@contextmanager
def _as_a2a_errors() -> Iterator[None]:
    try:
        yield
    except HTTPException as error:
        raise _ERRORS.get(error.status_code, errors.InternalError)(error.detail) from None
    except ValidationError as error:
        raise errors.InvalidParamsError(cause_of(error)) from None


class Handler(RequestHandler):
    """A task's id is that of its first question. Each reply to a clarification is a question with that as its stem."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange

    @validate_request_params
    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Task:
        with _as_a2a_errors():
            entry = await self._submit(params, context)
            wait_s = 0 if params.configuration.return_immediately else WAIT_S
            return _ids(entry).with_outcome(await self._exchange.answer(entry, wait_s))

    @validate_request_params
    async def on_message_send_stream(
        self, params: SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _as_a2a_errors():
            async for event in self._events(await self._submit(params, context)):
                yield event

    @validate_request_params
    async def on_get_task(self, params: GetTaskRequest, context: ServerCallContext) -> Task:
        with _as_a2a_errors():
            latest = (await self._turns(context.state["caller"], params.id))[-1]
            return _ids(latest).with_outcome(await self._exchange.answer(latest))

    @validate_request_params
    async def on_subscribe_to_task(
        self, params: SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        with _as_a2a_errors():
            latest = (await self._turns(context.state["caller"], params.id))[-1]
            if await self._has_ended(latest):
                raise errors.UnsupportedOperationError("This task has ended. Get it instead.")
            async for event in self._events(latest):
                yield event

    async def on_cancel_task(self, params: CancelTaskRequest, context: ServerCallContext) -> NoReturn:
        with _as_a2a_errors():
            await self._turns(context.state["caller"], params.id)
        raise errors.TaskNotCancelableError("A question cannot be taken back. It ends by its deadline.")

    async def on_list_tasks(self, params: object, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError("Tasks are not listed. Get one by its id.")

    async def on_get_extended_agent_card(self, params: object, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError("There is no extended card.")

    async def _no_push(self, params: object, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    on_create_task_push_notification_config = on_delete_task_push_notification_config = _no_push
    on_get_task_push_notification_config = on_list_task_push_notification_configs = _no_push

    async def _submit(self, params: SendMessageRequest, context: ServerCallContext) -> Entry:
        message, caller = params.message, context.state["caller"]
        name = digest(message.context_id, message.message_id)
        question_id, conversation = f"t-{name}", message.context_id or f"c-{name}"
        if message.task_id:
            turns = await self._turns(caller, message.task_id)
            question_id, conversation = f"{message.task_id}.{digest(message.message_id)}", _ids(turns[0]).context
            if message.context_id not in ("", conversation):
                raise errors.InvalidParamsError("This task belongs to another context.")
            is_retry = any(turn.address.id == question_id for turn in turns)
            if not is_retry and await self._has_ended(turns[-1]):
                raise errors.UnsupportedOperationError("This task has ended. Follow up with its contextId alone.")
        question = Question(**question_in(message), id=question_id, conversation=conversation, progress=True)
        return await self._exchange.submit(caller, question, context.state["traceparent"])

    async def _turns(self, caller: Caller, task_id: str) -> list[Entry]:
        first = await self._exchange.find(caller, task_id)
        turns = await self._exchange.conversation(caller, first.address.conversation)
        return [turn for turn in turns if _ids(turn).task == task_id] or [first]

    async def _has_ended(self, latest: Entry) -> bool:
        answer = await self._exchange.answer(latest)
        return answer is not None and answer.status != "clarify"

    async def _events(self, entry: Entry) -> AsyncGenerator[Event]:
        ids = _ids(entry)
        yield ids.with_outcome(None)
        async for event in self._exchange.events(entry, WAIT_S):
            if isinstance(event, Answer):
                task = ids.with_outcome(event)
                for artifact in task.artifacts:
                    yield TaskArtifactUpdateEvent(
                        task_id=ids.task, context_id=ids.context, artifact=artifact, last_chunk=True
                    )
            status = task.status if isinstance(event, Answer) else ids.working(event)
            yield TaskStatusUpdateEvent(task_id=ids.task, context_id=ids.context, status=status)


def _ids(entry: Entry) -> TaskIds:
    return TaskIds(entry.address.id.partition(".")[0], entry.address.conversation)
