"""Turns a record from an outside producer into a turn, or into a dead letter."""

import json
from contextlib import suppress
from datetime import date, datetime
from hashlib import blake2b
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from postroom.errors import PostroomError
from postroom.schemas.base import Message
from postroom.schemas.keeper import Asked
from postroom.schemas.paths import MAX_ATTACHMENTS
from postroom.schemas.plan_json import BadPlan, PlanJson, decode_from_caller
from postroom.schemas.question import MAX_QUESTION_BYTES, Question
from postroom.schemas.record import DeadLetter, Record, cause_of
from postroom.schemas.registry import Registry
from postroom.schemas.turn import Turn


def read_question(value: bytes | None) -> Question:
    if not value:
        raise PostroomError("the record is empty")
    if len(value) > MAX_QUESTION_BYTES:
        raise PostroomError(f"the record has {len(value):,} bytes, and the limit is {MAX_QUESTION_BYTES:,}")
    try:
        return Question.model_validate_json(value.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise PostroomError(f"the record is not UTF-8 (byte {error.start})") from None
    except ValidationError as error:
        raise PostroomError(cause_of(error)) from None


def read_address(value: bytes | None) -> Question | None:
    """A stand-in for an invalid question, if the record still says whom to tell."""
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        fields = json.loads((value or b"").decode("utf-8-sig", errors="replace"))
        address = Question(text="?", id=fields["id"])
        for name in ("user", "conversation"):
            with suppress(ValueError):
                address = Question.model_validate(address.model_dump() | {name: fields.get(name)})
        return address if address.id else None
    return None


def _fault_of(field: str, plan: PlanJson | None) -> str | None:
    """Only its form. Extract checks its names, since it knows what the asker may see."""
    try:
        if plan is not None:
            decode_from_caller(plan)
    except BadPlan as error:
        return f"its `{field}` cannot be used, because {error}"
    return None


class Admission:
    def __init__(self, registry: Registry, today: date | None = None) -> None:
        self._registry = registry
        self._today = today or registry.calendar.today
        self._zone = ZoneInfo(registry.calendar.timezone)

    def __call__(self, record: Record, now: float) -> list[Message]:
        try:
            question = read_question(record.value)
        except PostroomError as error:
            return self._refuse(record, now, str(error), read_address(record.value))
        if problem := self._problem(question):
            return self._refuse(record, now, problem, question, sendable=True)
        return [Asked(turn=self._turn(question, record, now))]

    def _problem(self, question: Question) -> str | None:
        if question.team and question.team not in self._registry.teams:
            return f"there is no team {question.team!r}; the teams are {', '.join(self._registry.teams)}"
        if fault := _fault_of("plan", question.plan) or _fault_of("context", question.context):
            return fault
        if question.plan and (question.path or question.attachments):
            return "a `plan` goes with no `path` and no `attachments`"
        paths = self._registry.paths
        if question.path and question.path not in paths:
            return f"the registry has no path {question.path!r}" + (f", only {', '.join(paths)}" if paths else "")
        if question.attachments and not self._registry.takes_attachments:
            return "the registry has no path that reads attachments"
        if len(question.attachments) > MAX_ATTACHMENTS:
            return f"it has {len(question.attachments)} attachments, and the limit is {MAX_ATTACHMENTS}"
        return None

    def _refuse(
        self, record: Record, now: float, cause: str, address: Question | None, *, sendable: bool = False
    ) -> list[Message]:
        """A question is `sendable` if it is well formed, so that another registry might take it."""
        letter = DeadLetter.of(record, "front", cause, address if sendable else None)
        if address is None:
            return [letter]
        turn = self._turn(address.model_copy(update={"plan": None, "context": None}), record, now)
        return [letter, Asked(turn=turn, refusal=f"I could not take this question: {cause}.")]

    def _turn(self, question: Question, record: Record, now: float) -> Turn:
        # The timestamp keeps ids apart when a topic is created anew and its offsets start again.
        turn_id = blake2b(f"{record.pointer}/{record.timestamp}".encode(), digest_size=12).hexdigest()
        question_id = question.id or f"q-{turn_id}"
        return Turn(
            id=turn_id,
            question_id=question_id,
            user=question.user,
            team=question.team or self._registry.home_team(question.user),
            conversation=question.conversation or question_id,
            text=question.text,
            plan=question.plan,
            context=question.context,
            first_row=question.first_row,
            today=question.today or self._today or datetime.fromtimestamp(now, self._zone).date(),
            started=now,
            deadline=now + question.deadline_s,
            path=question.path,
            attachments=list(dict.fromkeys(question.attachments)),
            wants_progress=question.progress,
            traceparent=record.traceparent,
        )
