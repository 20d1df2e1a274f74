"""The bodies that HTTP has besides Question and Answer."""

import re
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, field_validator
from pydantic_core import PydanticCustomError

from postroom.schemas.answer import Answer
from postroom.schemas.base import Value
from postroom.schemas.question import MAX_DEADLINE_S, MAX_TEXT_CHARACTERS, Question

_NOT_BLANK = r"[^\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
"""A character that `str.strip` does not remove."""


def _as_accepted(schema: dict[str, Any]) -> None:
    """Question's validators take null for any absent field and a number for a name, and want a text or a plan."""
    schema["anyOf"] = [
        {"required": ["text"], "properties": {"text": {"type": "string", "pattern": _NOT_BLANK}}},
        {"required": ["plan"], "properties": {"plan": {"type": "object"}}},
    ]
    fields = schema["properties"]
    fields["attachments"]["items"]["type"] = ["string", "number"]
    for field in fields.values():
        if "anyOf" in field and field["anyOf"][0].get("maxLength"):
            field["anyOf"].append({"type": "number"})
        elif "type" in field:
            field["type"] = [field["type"], "null"]
    fields["today"]["description"] = "The date that periods are counted from, in the years 1900 to 2999."
    fields["today"]["anyOf"][0] = {"type": "string", "format": "date", "pattern": "^(19|2[0-9])[0-9-]{8}$"}
    for name in ("user", "team"):
        fields[name]["description"] = "Ignored: it comes from the sign-in."


class QuestionBody(Question):
    """A question. It needs only `text`, or else `plan`."""

    model_config = ConfigDict(defer_build=False, json_schema_extra=_as_accepted)

    deadline_s: float = Field(120, ge=1, le=MAX_DEADLINE_S, strict=True)
    """Counted from the start of the question's turn."""
    progress: bool = Field(True, strict=True)
    """Whether to report each stage as an event."""

    @field_validator("today", mode="before")
    @classmethod
    def _is_a_date(cls, today: object) -> object:
        """Pydantic would also take a time, or a number of seconds."""
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", str(today)):
            raise PydanticCustomError("date", "Write it as YYYY-MM-DD")
        return today


class Accepted(Value):
    """A question that is safely in the log and has no Answer yet."""

    id: str
    conversation: str


class Verdict(Value):
    """What the asker thinks of an Answer."""

    model_config = ConfigDict(defer_build=False)

    rating: Literal["up", "down"]
    comment: Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)] = ""


class ConversationTurn(Value):
    id: str
    text: str | None
    """The question, empty for a plan. Null if it was sent before the window began, or to Kafka with no id."""
    answer: Answer | None
    """Null while the question is open."""


class Conversation(Value):
    """The latest turns within the window, oldest first."""

    id: str
    turns: list[ConversationTurn]
