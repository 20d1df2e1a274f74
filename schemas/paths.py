"""The messages of paths: what one is asked, what it returns, and how far a turn has come."""

from collections.abc import Sequence
from typing import Literal

from postroom.schemas.answer import Answer, Route, Source, Usage
from postroom.schemas.base import Message, Value

# Labels that a model may give besides the names of paths.
MEASURES = "measures"
OFF_TOPIC = "off-topic"
UNKNOWN = "unknown"
FINISH = "finish"

RESERVED_NAMES = frozenset({MEASURES, OFF_TOPIC, UNKNOWN, FINISH, "local", "federated", "delegate", "mixed", "cannot"})
MAX_PARTS = 4
MAX_PANEL_MEMBERS = 8
MAX_ATTACHMENTS = 5

DocumentFormat = Literal["docx", "pdf"]


class Exchange(Value):
    """An earlier turn of the conversation."""

    question: str
    label: str
    """A path's name, `measures`, `off-topic` or `unknown`."""
    reply: str = ""
    """A path's answer, or how a question about measures was understood. Never a result from the web."""
    attachments: list[str] = []
    """The conversation's files as of that turn."""


class Step(Value):
    """What one path said, on the way to the path after it."""

    path: str
    text: str
    read_attachments: bool = False


class Document(Value):
    """A file that a path wants made. Writer checks its figures first."""

    template: str
    title: str
    markdown: str
    format: DocumentFormat


class Assignment(Value):
    """The part of a Task that is for a path."""

    name: str
    member: int = 0
    """Which of a panel's models."""
    part: str = ""
    """The part of the Task's text to answer, if not all of it."""
    conversation: list[Exchange] = []
    steps: list[Step] = []
    attachments: list[str] = []


class Outcome(Value):
    """The part of a Reply that is from a path."""

    handed_back: bool = False
    lacks_model: bool = False
    evidence: list[str] = []
    """What its tools returned. A call that found nothing leaves an empty text."""
    sources: list[Source] = []
    """Those that its answer drew on."""
    consulted: list[Source] = []
    """The other sources of the evidence."""
    documents: list[Document] = []
    search_suggestions: str = ""
    has_searched: bool = False
    warning: str = ""
    """A fault of the set-up that the Answer must repeat."""


class Part(Value):
    """A question, or one piece of a split one, and where it stands."""

    text: str
    label: str | None = None
    """A path's name, `measures`, `off-topic` or `unknown`. Null until extract has chosen."""
    reason: str = ""
    refusal: str = ""
    """Why it goes nowhere, as a sentence for the asker."""
    is_our_fault: bool = False
    """Whether the refusal is for a fault of the service, so that the same question may yet be answered."""
    handed_back_by: list[str] = []
    steps: list[Step] = []
    gathered: Outcome = Outcome()
    """The evidence, sources and documents of those steps."""
    attachments: list[str] = []
    route: Route | None = None
    slots: list[str] = []
    """The keys of its replies in the findings."""
    answer: Answer | None = None
    """Set once the part is finished."""
    provenance: str | None = None


class Journey(Value):
    """A turn's progress over its hops. Only a registry with paths has one."""

    parts: list[Part]
    conversation: list[Exchange] = []
    usage: Usage = Usage()
    """That of the earlier hops."""

    @property
    def open_parts(self) -> list[Part]:
        return [part for part in self.parts if part.answer is None]

    def files(self, new: list[str]) -> list[str]:
        """A conversation keeps its attachments until a question brings new ones."""
        return new or next((last.attachments for last in self.conversation[-1:]), [])


class Transcript(Value):
    """What paths keep in a conversation's memory, beside the scopes that extract keeps."""

    exchanges: list[Exchange] = []


class Escalation(Message):
    """A question for a person. It may be written twice, so tell records apart by their key."""

    id: str
    user: str | None = None
    team: str | None = None
    """The asker's home team."""
    conversation: str
    text: str
    part: str = ""
    """The part of the text that is left to answer, if not all of it."""
    route: Route
    """Its label is a human path's name, with the owner as its target, or `unknown`, with the team to ask if any."""
    earlier: list[Exchange] = []
    steps: list[Step] = []
    attachments: list[str] = []
    trace_id: str = ""


class Switch(Message):
    """An operator's last word on a path."""

    path: str
    on: bool


def slot(team: str, part: str) -> str:
    """What join files a reply under. A team has one task for its measures, and one for each piece of path work."""
    return f"{team}/{part}" if part else team


def overall_route(routes: Sequence[Route | None]) -> Route | None:
    """That of a question, from those of its parts."""
    known = [route for route in routes if route]
    if len(known) < 2:
        return next(iter(known), None)
    targets = list(dict.fromkeys(target for route in known for target in route.targets))
    return Route(label="mixed", targets=targets, reason="; ".join(dict.fromkeys(route.reason for route in known)))
