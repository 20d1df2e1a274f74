"""What the loops report, and its default: trace ids that go nowhere, and no metrics.

The OpenTelemetry and Prometheus halves are in the observe package, imported only when they are wanted.
"""

import re
import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Self

from postroom.models.interface import Completion, Model, Prompt
from postroom.schemas.answer import Route, Usage
from postroom.schemas.base import Message
from postroom.schemas.keeper import Finished, Replied
from postroom.schemas.record import Record
from postroom.schemas.task import Task
from postroom.schemas.turn import Draft, Expected, Findings, TurnMessage

_TRACEPARENT = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")

Count = Callable[[], None]
"""To be called once a message is durable. It is made beforehand, so that the message need not be kept until then."""

current_span: ContextVar["Span | None"] = ContextVar("current_span", default=None)


def valid_traceparent(text: str) -> str:
    """Empty for a malformed one, which the standard says to ignore."""
    return text if _TRACEPARENT.fullmatch(text) else ""


def traceparent_of(message: object) -> str:
    """The trace of the turn that a message belongs to, which need not be that of the record that released it."""
    if isinstance(message, TurnMessage):
        return message.turn.traceparent
    return message.ticket.traceparent if isinstance(message, Replied) else ""


def route_of(message: object) -> Route | None:
    match message:
        case Expected() | Findings():
            return message.plan.route
        case Draft() | Finished():
            return message.answer.route
        case Task():
            return message.route
        case Replied():
            return message.ticket.route
    return None


@dataclass(frozen=True)
class ModelCall:
    """One call that has ended, its retries included."""

    model: Model
    prompt: Prompt
    started: float
    seconds: float
    usage: Usage
    outcome: Completion | BaseException


class Meter:
    """One stage's counters."""

    def handled(self, waited_s: float, seconds: float) -> None:
        """Called for each record, with its time in the topic and its time here."""

    def counts(self, message: Message) -> Iterable[Count]:
        return ()

    def called(self, call: ModelCall, route: Route | None) -> None:
        """Called after each model call."""


class Span:
    """The handling of one record or timer."""

    def __init__(self, meter: Meter, parent: str = "", sent_at: float = 0.0) -> None:
        self.traceparent = valid_traceparent(parent)
        self.route: Route | None = None
        self.started = time.time()
        # The sender's clock may be ahead of ours.
        self.waited_s = max(self.started - sent_at, 0.0) if sent_at > 0 else None
        self._meter = meter

    def __enter__(self) -> Self:
        self._token = current_span.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        current_span.reset(self._token)
        if self.waited_s is not None:
            self._meter.handled(self.waited_s, time.time() - self.started)

    def start(self) -> str:
        """The traceparent of this span's children. It begins a trace if the producer did not."""
        self.traceparent = self.traceparent or f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01"
        return self.traceparent

    def received(self, record: Record) -> Record:
        """The record as a child of this span."""
        traceparent = self.start()
        return record if record.traceparent == traceparent else replace(record, traceparent=traceparent)

    def read(self, message: object) -> None:
        """Called with the decoded message."""
        self.route = route_of(message)
        # A team's own specialist need not pass the header on, but its token names the trace.
        if (turn := traceparent_of(message))[:35] != self.traceparent[:35] and valid_traceparent(turn):
            self.traceparent = turn

    def failed(self, error: Exception) -> None:
        """Called when decoding or the node raised."""

    def called(self, call: ModelCall) -> None:
        self._meter.called(call, self.route)

    def sending(self, message: Message, record: Record) -> Record:
        record.traceparent = traceparent_of(message) or self.traceparent
        return record


class Telemetry:
    """One stage's spans and counters."""

    def __init__(self, meter: Meter | None = None) -> None:
        self.meter = meter or Meter()

    def processing(self, record: Record) -> Span:
        return Span(self.meter, record.traceparent, record.timestamp)

    def releasing(self, cause: str) -> Span:
        """For a step that no record caused, such as a deadline's."""
        return Span(self.meter)

    def producing(self, topic: str, traceparent: str = "") -> Span:
        """For a message that begins here, as the gateway's do. Send it with `span.start()` as its traceparent."""
        return Span(self.meter, traceparent)

    def counts(self, messages: Sequence[Message]) -> list[Count]:
        return [count for message in messages for count in self.meter.counts(message)]
