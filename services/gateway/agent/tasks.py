"""Answers in A2A's terms. A context is a conversation, and a task is a question with its clarifications."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from a2a.types import Artifact, Message, Part, Role, Task, TaskState, TaskStatus
from a2a.utils.errors import ContentTypeNotSupportedError
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.struct_pb2 import Value

from postroom.schemas.answer import Answer, Progress

_STATES = {
    "clarify": TaskState.TASK_STATE_INPUT_REQUIRED,
    "declined": TaskState.TASK_STATE_REJECTED,
    "failed": TaskState.TASK_STATE_FAILED,
}


def digest(*parts: str) -> str:
    """Ids derive from the caller's, so that a retry on any copy is the same question."""
    return blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def question_in(message: Message) -> dict[str, Any]:
    """The fields of a Question that a message gives: its text, and a `plan` or a `context` from a data part."""
    fields: dict[str, Any] = {"text": "\n".join(part.text for part in message.parts if part.HasField("text"))}
    for part in (part for part in message.parts if not part.HasField("text")):
        data = MessageToDict(part.data.struct_value)
        if not data or not data.keys() <= {"plan", "context"}:
            raise ContentTypeNotSupportedError("Send text parts, or a data part with only `plan` or `context`.")
        fields |= data
    return fields


@dataclass(frozen=True)
class TaskIds:
    task: str
    context: str

    def working(self, note: Progress | None = None) -> TaskStatus:
        said = self._says(_in_words(note), f"{note.id}/{note.stage}/{note.teams}") if note else None
        return TaskStatus(state=TaskState.TASK_STATE_WORKING, message=said)

    def with_outcome(self, answer: Answer | None) -> Task:
        if answer is None:
            return Task(id=self.task, context_id=self.context, status=self.working())
        data = Part(data=ParseDict(answer.model_dump(mode="json"), Value()), media_type="application/json")
        if state := _STATES.get(answer.status):
            said = self._says(answer.text, answer.id)
            said.parts.append(data)
            return Task(id=self.task, context_id=self.context, status=TaskStatus(state=state, message=said))
        parts = [Part(text=answer.text, media_type="text/markdown"), data]
        return Task(
            id=self.task,
            context_id=self.context,
            status=TaskStatus(state=TaskState.TASK_STATE_COMPLETED),
            artifacts=[Artifact(artifact_id=answer.id, name="answer", parts=parts)],
        )

    def _says(self, text: str, about: str) -> Message:
        return Message(
            message_id=digest(about),
            task_id=self.task,
            context_id=self.context,
            role=Role.ROLE_AGENT,
            parts=[Part(text=text)],
        )


def _in_words(note: Progress) -> str:
    teams = ", ".join(note.teams)
    stages = {
        "understood": f"Understood: {note.text}",
        "asked": f"Asking {teams}",
        "replied": f"{teams} replied",
        "writing": "Writing the answer",
    }
    return stages.get(note.stage, note.text)
