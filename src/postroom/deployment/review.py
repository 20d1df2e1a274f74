"""Carries notes from the writer to the review topic and, without Kafka, keeps that topic and the feedback on disk."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing

from postroom.deployment.blueprint import Blueprint
from postroom.errors import UnavailableError
from postroom.review.journal import Journal
from postroom.review.noting import closed, notes_on
from postroom.runtime.lifecycle import Vitals, log
from postroom.runtime.memory import MemoryTransport
from postroom.runtime.outbox import Outbox
from postroom.runtime.transport import NoSuchTopic, Transport, TransportError
from postroom.schemas.base import Message
from postroom.schemas.record import Record
from postroom.schemas.review import Note
from postroom.schemas.turn import Findings, Read

SEND_S = 2.0
LOOK_AGAIN_S = 60.0

Writer = Callable[[Findings], Awaitable[Sequence[Message]]]


class NoteSender:
    """An answer never waits long on a note. While the topic is missing or refuses, notes are dropped.

    So it has a producer of its own, and a cluster that lacks the topic or its ACL answers as it always did.
    """

    def __init__(self, blueprint: Blueprint, transport: Transport) -> None:
        self.vitals = Vitals(watched=False)
        self._registry, self._topic = blueprint.registry, f"{blueprint.prefix}.review"
        self._transport, self._outbox = transport, Outbox(transport)
        self._is_open, self._failed = False, asyncio.Event()

    async def run(self) -> None:
        has_warned = False
        async with aclosing(self._outbox):
            while True:
                try:
                    await self._transport.partitions([self._topic])
                except TransportError as error:
                    if isinstance(error, NoSuchTopic) and not has_warned:
                        has_warned = True
                        log.warning("%s Until then, no question is kept for review.", closed(self._topic))
                    self.vitals.ready.set()
                else:
                    self._is_open = True
                    self.vitals.ready.set()
                    await self._failed.wait()
                    self._failed.clear()
                await asyncio.sleep(LOOK_AGAIN_S)

    def beside(self, writer: Writer) -> Writer:
        """The teams' replies are not held while the writer waits for its model."""

        async def noted(read: Read, writing: Awaitable[Sequence[Message]]) -> Sequence[Message]:
            written = await writing
            if notes := notes_on(read, written, self._registry):
                await self._send(notes)
            return written

        return lambda found: noted(
            Read(turn=found.turn, reading=found.reading, memory=found.memory, journey=found.journey), writer(found)
        )

    async def _send(self, notes: list[Note]) -> None:
        try:
            async with asyncio.timeout(SEND_S):
                await self.vitals.ready.wait()
                if self._is_open:
                    await self._outbox.send([self._record(note) for note in notes])
        except (TimeoutError, TransportError):
            log.warning("%s took no note, so none is kept for the next %g s", self._topic, LOOK_AGAIN_S)
            self._is_open = False
            self._failed.set()

    def _record(self, note: Note) -> Record:
        key = json.dumps([note.user, note.conversation, note.id, note.kind])
        return Record(self._topic, key.encode(), note.model_dump_json().encode())


def journalled(journal: Journal, prefix: str) -> MemoryTransport:
    """A log in memory that writes to the journal first, so that feedback is on disk before anyone is thanked."""
    topics = {f"{prefix}.{name}": name for name in ("feedback", "review")}

    async def keep(records: Sequence[Record]) -> None:
        for record in (each for each in records if each.topic in topics):
            try:
                await asyncio.to_thread(journal.add, topics[record.topic], record.value or b"")
            except UnavailableError as error:
                log.error("A record for review is lost. %s", error)

    return MemoryTransport(keep)
