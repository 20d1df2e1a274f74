"""The private messages and stored state of the two keepers, front and join."""

from typing import Annotated, Literal

from pydantic import Field

from postroom.schemas.answer import Answer, Subject
from postroom.schemas.base import Message
from postroom.schemas.task import Reply
from postroom.schemas.turn import Draft, Expected, Findings, Ticket, Turn, TurnMessage


class State(Message):
    """What a keeper stores under one key."""

    @property
    def due(self) -> float:
        """When the keeper wants its timer. Every state has one, so none lives for ever."""
        return 0.0

    @property
    def open_turns(self) -> int:
        return 0


class Asked(TurnMessage):
    """Admission to front. The turn's clock is set back to zero when the turn really starts."""

    type: Literal["asked"] = "asked"
    refusal: str | None = None
    """Why the record is no valid question. It still gets its Answer, in its turn."""


class Finished(TurnMessage):
    """Front's last word on a turn. Only the Answer is published."""

    answer: Answer


class Conversation(State):
    active: Turn | None = None
    queue: list[Asked] = []
    answered: str = ""
    """For each recent question, oldest first: a space, a digest of its id, a colon and the time of its Answer."""
    memory: str | None = None
    provenance: str | None = None
    last_question_id: str | None = None
    last_trace_id: str = ""
    last: Subject | None = Field(None, exclude_if=lambda last: last is None)
    """What /feedback would be about."""
    expires: float = 0.0

    @property
    def due(self) -> float:
        return self.active.deadline if self.active else self.expires

    @property
    def open_turns(self) -> int:
        return (self.active is not None) + len(self.queue)


class Replied(Message):
    """A team's reply, re-keyed for join. The team is that of the topic it came from."""

    type: Literal["replied"] = "replied"
    team: str
    ticket: Ticket
    reply: Reply
    branch: str = ""
    """The traceparent of the specialist's span."""


class Joined(Findings):
    """Findings that know which spans they came from."""

    branches: list[str] = Field([], exclude=True)


class Join(State):
    expected: Expected | None = None
    replies: list[Replied] = []
    closed: bool = False
    until: float

    @property
    def due(self) -> float:
        return self.until


ForFront = Annotated[Asked | Draft, Field(discriminator="type")]
ForJoin = Annotated[Expected | Replied, Field(discriminator="type")]
