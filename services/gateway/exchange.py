"""The gateway's side of the log, shared by HTTP, the page and A2A.

Every copy follows the questions, their progress and their answers, so any copy can serve any request.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, suppress
from hashlib import blake2b
from uuid import uuid4

from pydantic import ValidationError
from starlette.exceptions import HTTPException

from postroom.client import Address as Envelope
from postroom.runtime.follower import Follower
from postroom.runtime.graph import Stage
from postroom.runtime.lifecycle import log
from postroom.runtime.outbox import Outbox
from postroom.runtime.telemetry import Telemetry
from postroom.runtime.transport import Partition, Transport, TransportError
from postroom.schemas.answer import Answer, Feedback, Progress
from postroom.schemas.question import Question
from postroom.schemas.record import Record
from postroom.services.gateway.identity import Caller
from postroom.services.gateway.problems import unavailable
from postroom.services.gateway.window import Address, Entry, Place, Window

KAFKA_WAIT_S = 10.0
GRACE_S = 10.0
"""How long past its deadline a question is waited for. Longer than that, it is still queued."""

GONE = "This question was answered, but its Answer is no longer kept. Ask again with a new id."


class Exchange:
    def __init__(self, stage: Stage, transport: Transport, telemetry: Telemetry, window: Window, lag_s: float) -> None:
        """`lag_s` is how long a question that another copy has just taken may need to reach this one."""
        self._stage = stage
        self._transport = transport
        self._telemetry = telemetry
        self._window = window
        self._lag_s = lag_s
        self._topics = {topic.rpartition(".")[2]: topic for topic in stage.follows}
        self._outbox = Outbox(transport)
        self._follower = Follower(transport, stage.follows, self._take, since=time.time() - window.seconds)
        self._watchers: dict[tuple[str, str], set[asyncio.Event]] = {}
        """By a user and the id of her question or conversation."""
        self._has_warned = False
        self.vitals = self._follower.vitals
        self.is_closing = False
        """Then it takes no new question, but still serves those it has."""

    async def run(self) -> None:
        async with aclosing(self._outbox):
            await self._follower.run()

    async def submit(self, caller: Caller, question: Question, traceparent: str = "") -> Entry:
        """Returns once Kafka has the question. A repeat is harmless, and gets the entry of the first."""
        question_id = question.id or f"q-{uuid4().hex}"
        address = Address(caller.user, question.conversation or question_id, question_id)
        await self._catch_up()
        entry, plans = self._window.get(address), _digest_of_plans(question)
        if self._window.is_gone(address, time.time()):
            raise HTTPException(409, GONE)
        if entry is None and self.is_closing:
            raise unavailable("The server is stopping. Ask again once it is back.")
        if entry is None or (entry.place is None and (entry.text, entry.plans) == (question.text, plans)):
            fields = dict(question) | address._asdict() | {"team": caller.team}
            await self._send(Question.model_validate(fields), traceparent)
            entry = self._window.asked(address, question.text, time.time(), plans)
        if entry is None:
            raise HTTPException(409, GONE)
        if entry.text not in (None, question.text):
            raise HTTPException(409, "This id belongs to a question with another text. Give each question its own id.")
        if entry.text is not None and entry.plans != plans:
            raise HTTPException(409, "This id belongs to a question with another plan or context. Give it its own id.")
        return entry

    async def find(self, caller: Caller, question_id: str) -> Entry:
        await self._look(caller, question_id, lambda: self._window.find(caller.user, question_id))
        if entry := self._window.find(caller.user, question_id):
            return entry
        raise HTTPException(404, "You have no recent question with this id.")

    async def conversation(self, caller: Caller, conversation: str) -> list[Entry]:
        await self._look(caller, conversation, lambda: self._window.conversation(caller.user, conversation))
        if entries := self._window.conversation(caller.user, conversation):
            return entries
        raise HTTPException(404, "You have no recent conversation with this id.")

    async def answer(self, entry: Entry, wait_s: float = 0) -> Answer | None:
        """None while the question is open."""
        await self._until((entry.address.user, entry.address.id), lambda: self._latest(entry).place, wait_s)
        if (place := self._latest(entry).place) is None:
            return None
        return Answer.model_validate_json(self._window.answer(entry.address) or await self._read_again(place))

    async def events(self, entry: Entry, wait_s: float) -> AsyncIterator[Progress | Answer]:
        """All progress from the start, then the Answer unless the time runs out first."""
        told, end = 0, time.monotonic() + wait_s

        def has_news() -> bool:
            return len(self._latest(entry).progress) > told or self._latest(entry).place is not None

        while await self._until((entry.address.user, entry.address.id), has_news, end - time.monotonic()):
            for note in self._latest(entry).progress[told:]:
                told += 1
                yield Progress.model_validate_json(note)
            if answer := await self.answer(entry):
                yield answer
                return

    async def rate(self, feedback: Feedback) -> None:
        await self._send(feedback)
        for count in self._telemetry.counts([feedback]):
            count()

    def _latest(self, entry: Entry) -> Entry:
        """A question that waits long enough leaves the window, and comes back with its Answer."""
        return self._window.get(entry.address) or entry

    async def _send(self, message: Question | Feedback, traceparent: str = "") -> None:
        record = self._stage.encode(message)
        with self._telemetry.producing(record.topic, traceparent) as span:
            record.traceparent = span.start()
            try:
                await asyncio.wait_for(self._outbox.send([record]), KAFKA_WAIT_S)
            except TimeoutError:
                raise unavailable("Kafka did not confirm the write. Send it again with the same id.") from None

    async def _catch_up(self) -> None:
        """Until the window is read to its end, a repeat would look new and an Answer would look absent."""
        if not self.vitals.ready.is_set():
            try:
                await asyncio.wait_for(self.vitals.ready.wait(), KAFKA_WAIT_S)
            except TimeoutError:
                raise unavailable("The gateway is waiting for Kafka. Try again shortly.") from None
        self._window.expire(time.time())

    async def _look(self, caller: Caller, name: str, found: Callable[[], object]) -> None:
        await self._catch_up()
        await self._until((caller.user, name), found, self._lag_s)

    async def _until(self, key: tuple[str, str], condition: Callable[[], object], seconds: float) -> bool:
        if condition() or seconds <= 0:
            return bool(condition())
        changed = asyncio.Event()
        self._watchers.setdefault(key, set()).add(changed)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not condition():
                        await changed.wait()
                        changed.clear()
            return bool(condition())
        finally:
            self._watchers[key].remove(changed)
            if not self._watchers[key]:
                del self._watchers[key]

    async def _read_again(self, place: Place) -> bytes:
        start = {Partition(self._topics["answers"], place.partition): place.offset}
        try:
            async with asyncio.timeout(KAFKA_WAIT_S), aclosing(await self._transport.reader(start)) as reader:
                records: list[Record] = []
                while not (records or reader.caught_up):
                    records = await reader.poll(1, 0.5)
        except (TimeoutError, TransportError):
            raise unavailable("Kafka did not return the Answer. Try again shortly.") from None
        if not records or records[0].offset != place.offset:
            raise HTTPException(409, GONE)
        return records[0].value or b""

    def _take(self, record: Record) -> None:
        if record.topic == self._topics["questions"]:
            with suppress(ValidationError):  # Front reports those.
                question = Question.model_validate_json(record.value or b"")
                if question.user and question.id:
                    address = Address(question.user, question.conversation or question.id, question.id)
                    # The producer sets the time. One in the future would make its Answer look like an earlier one's.
                    asked_at = min(record.timestamp, time.time())
                    self._window.asked(address, question.text, asked_at, _digest_of_plans(question))
                    self._wake(address)
        elif (envelope := Envelope.model_validate_json(record.value or b"")).user:
            address = Address(envelope.user, envelope.conversation, envelope.id)
            if record.topic == self._topics["answers"]:
                self._window.answered(address, record)
            else:
                self._window.progressed(address, record.value or b"", record.timestamp)
            self._wake(address)
        self._window.expire(time.time())
        if self._window.dropped_early and not self._has_warned:
            self._has_warned = True
            log.warning("the gateway cannot hold the whole repeat window; raise POSTROOM_CACHE_MB")

    def _wake(self, address: Address) -> None:
        for name in (address.id, address.conversation):
            for watcher in self._watchers.get((address.user, name), ()):
                watcher.set()


def _digest_of_plans(question: Question) -> bytes:
    """Of the JSON as Kafka holds it, whatever the order of its keys."""
    if question.plan is None and question.context is None and question.first_row is None:
        return b""
    plans = json.loads(question.model_dump_json(include={"plan", "context", "first_row"}))
    return blake2b(json.dumps(plans, sort_keys=True).encode(), digest_size=8).digest()
