"""What a node knows of a language model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from pydantic import BaseModel

from postroom.schemas.answer import Source, Usage


@dataclass(frozen=True)
class Attachment:
    """A PDF or an image, sent inside the request."""

    media_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Tool:
    """A function that the model may ask for. The caller runs it, and the model never does."""

    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of its arguments."""


@dataclass(frozen=True)
class ToolCall:
    """What the model asked for. Neither the name nor the arguments have been checked against any tool."""

    name: str
    arguments: dict[str, Any]
    id: str | None = None


@dataclass(frozen=True)
class ToolRound:
    """An earlier reply that asked for tools, and what each of its calls returned, in the same order."""

    reply: "Completion"
    results: Sequence[str]


@dataclass(frozen=True)
class Prompt:
    instructions: str
    """Ours. Nothing that a user or a table supplied goes here."""
    content: str
    """Data, as JSON, so that an instruction inside it stays a quoted string."""
    schema: type[BaseModel] | None = None
    """Asks for JSON of this shape. A reply of another shape is a ModelError."""
    attachments: Sequence[Attachment] = ()
    tools: Sequence[Tool] = ()
    rounds: Sequence[ToolRound] = ()
    """The tool calls so far, oldest first."""
    search: bool = False
    """Grounds the reply in Google Search. Only Gemini can."""
    is_patient: bool = False
    """Lifts the usual limit on one call, for work that has no answer by code to fall back on."""


@dataclass(frozen=True)
class Completion:
    text: str
    """Empty only when there are tool calls."""
    usage: Usage
    tool_calls: Sequence[ToolCall] = ()
    sources: Sequence[Source] = ()
    suggestions_html: str = ""
    """Google's search suggestions, which its terms require to be shown beside a grounded reply."""
    verbatim: str = field(default="", repr=False)
    """The reply in the provider's own JSON, for the next round: Gemini insists on seeing its thought signatures."""
    has_searched: bool = False
    """Offered a search, a model may still answer from memory."""
    warning: str = ""
    """A fault of the set-up that was worked around, for the Answer to repeat."""


class ModelError(Exception):
    """The model gave nothing usable in time. The caller falls back to code. The message holds no secret."""

    def __init__(self, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.usage = usage or Usage()


class ModelSetupError(ModelError):
    """A wrong key or model name, or no quota. Falling back would hide it, so the Answer repeats the message."""


class WrongShape(ModelError):
    """The model did reply, but not with the JSON that the prompt's schema asks for."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def provider(self) -> str:
        """As OpenTelemetry's `gen_ai.provider.name` spells it."""

    async def complete(self, prompt: Prompt, timeout_s: float) -> Completion:
        """A whole, non-empty reply within the time, retries included, or a ModelError."""
