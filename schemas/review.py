"""What is kept of a question for the owners of its measures, so that they can mend what went wrong."""

from typing import Literal

from postroom.schemas.answer import Subject
from postroom.schemas.base import Message, Value

RETENTION_DAYS = 30


class Meaning(Value):
    """Some of the asker's words, and a name in the registry or the data that they may stand for."""

    words: str
    kind: Literal["measure", "dimension", "value"]
    name: str
    """The measure or the dimension."""
    value: str = ""


class Heard(Value):
    """What extract made out in a text that code could not read in full."""

    unread: list[str] = []
    near: list[Meaning] = []
    """The names that the unread words look like."""
    measures: list[str] = []
    """Those that the text names, or else those of the question that it follows."""
    closed_to: list[str] = []
    """The teams that may not see something that the text names."""
    is_first: bool = False
    """Whether nothing came before it in the conversation."""


class Note(Message):
    """A record of the review topic. It may be written twice, so tell records apart by their key."""

    kind: str
    """`unanswered`, `model_reading` or `hand_over`."""
    id: str
    user: str | None = None
    conversation: str
    about: Subject
    heard: Heard = Heard()
    taken: list[Meaning] = []
    """What a model took the words to mean, or offered as their meaning."""
    trace_id: str = ""
