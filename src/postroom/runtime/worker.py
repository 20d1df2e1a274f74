"""The worker loop: many records in flight, each handled at least once.

A record is finished when its outputs are durable. Finished records are checkpointed even when they lie above a
slow one, so a new owner of the partition repeats only what was in flight.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from postroom.runtime.graph import Stage
from postroom.runtime.ledger import Ledger
from postroom.runtime.lifecycle import Vitals, log, persist
from postroom.runtime.outbox import Outbox
from postroom.runtime.telemetry import Count, Span, Telemetry
from postroom.runtime.transport import Checkpoint, Member, Partition, TooLargeError, Transport, replaced_topics
from postroom.schemas.base import Message
from postroom.schemas.question import Question
from postroom.schemas.record import DeadLetter, Record, cause_of
from postroom.schemas.turn import Turn, TurnMessage

COMMIT_INTERVAL_S = 0.2
STARTED_AT_ONCE = 16
"""Nodes that only compute run back to back. Finished work and heartbeats need many turns of the event loop to get out,
so each turn must be short."""


@dataclass(frozen=True)
class Work:
    """A worker's node, and what the loop needs to know about its messages."""

    decode: Callable[[Record], Any]
    handle: Callable[[Any], Awaitable[Sequence[Message]]]
    deadline: Callable[[Any], float | None]
    """After it nobody is waiting, so the work is skipped or cancelled."""
    failed: Callable[[Any, Exception], Sequence[Message]]
    """What to send when the node raises, or its output is too large."""


class WorkerLoop:
    def __init__(
        self, stage: Stage, work: Work, transport: Transport, telemetry: Telemetry, max_in_flight: int
    ) -> None:
        self.vitals = Vitals()
        self._stage = stage
        self._work = work
        self._transport = transport
        self._telemetry = telemetry
        self._max_in_flight = max_in_flight
        self._member: Member | None = None
        self._identities: Mapping[str, str] = {}
        self._ledgers: dict[Partition, Ledger] = {}
        self._committed: dict[Partition, Checkpoint] = {}
        self._unmerged: set[Partition] = set()
        self._unread: set[Partition] = set()
        self._running: dict[tuple[Partition, int], asyncio.Task[None]] = {}
        self._outbox = Outbox(transport, senders=self._running)
        self._draining = False

    async def run(self) -> None:
        """Returns once drained. Running work survives a rebalance and the replacement of the consumer."""
        try:
            await persist(self._stage.name, self._consume, self.vitals)
        finally:
            for task in self._running.values():
                task.cancel()
            await self._outbox.aclose()

    def drain(self) -> None:
        self._draining = True

    async def revoked(self) -> None:
        await self._commit()

    def assigned(self, partitions: set[Partition]) -> None:
        self._ledgers = {partition: self._ledgers.get(partition, Ledger()) for partition in partitions}
        self._unmerged, self._unread = set(partitions), set(partitions)
        for place in [place for place in self._running if place[0] not in partitions]:
            self._running.pop(place).cancel()
        self.vitals.ready.set()

    async def _consume(self) -> None:
        await self._outbox.open()
        member = await self._transport.member(self._stage.group, self._stage.reads, self, sticky=True)
        self._forget(replaced_topics(self._identities, member.identities))
        self._identities = member.identities
        self._member, committer = member, asyncio.create_task(self._commit_regularly())
        async with aclosing(member):
            try:
                while self._running or not self._draining:
                    await self._poll(member)
            finally:
                committer.cancel()
            await self._commit()

    def _forget(self, topics: set[str]) -> None:
        """They were created anew, so their offsets mean other records now."""
        self._ledgers |= {partition: Ledger() for partition in self._ledgers if partition.topic in topics}
        for place in [place for place in self._running if place[0].topic in topics]:
            self._running.pop(place).cancel()

    async def _poll(self, member: Member) -> None:
        room = 0 if self._draining else self._max_in_flight - len(self._running)
        records = await member.poll(min(room, STARTED_AT_ONCE))
        while self._unmerged:
            await self._merge_checkpoints(member)
        for record in records:
            self._begin(Partition(record.topic, record.partition or 0), record)
        if len(records) == STARTED_AT_ONCE:
            await asyncio.sleep(0)  # The next poll may find records at hand, and would then not yield.
        self.vitals.backlog = member.backlog
        self.vitals.beat()

    def _begin(self, partition: Partition, record: Record) -> None:
        if (ledger := self._ledgers.get(partition)) is None:
            return
        if partition in self._unread:
            # Reading starts at the lowest unfinished offset, unless retention has removed that record since.
            self._unread.remove(partition)
            ledger.unfinished -= {offset for offset in ledger.unfinished if offset < record.offset}
        if not ledger.is_finished(record.offset):
            ledger.begin(record.offset)
            if (partition, record.offset) not in self._running:
                self._running[partition, record.offset] = asyncio.create_task(self._finish(partition, record))

    async def _merge_checkpoints(self, member: Member) -> None:
        """Even a partition that was kept may have had another owner while this process was frozen."""
        partitions = self._unmerged
        self._committed = await member.checkpoints(partitions)
        for partition in partitions & self._ledgers.keys():
            if partition in self._committed:
                self._ledgers[partition].merge(Ledger.from_checkpoint(self._committed[partition]))
            else:
                # On a cluster that gives topics no identity, this is the only sign that one was created anew.
                self._ledgers[partition] = Ledger()
        partitions.clear()

    async def _commit_regularly(self) -> None:
        while True:
            await asyncio.sleep(COMMIT_INTERVAL_S)
            await self._commit()

    async def _commit(self) -> None:
        changed = {
            partition: checkpoint
            for partition, ledger in self._ledgers.items()
            if partition not in self._unmerged and (checkpoint := ledger.checkpoint()) != self._committed.get(partition)
        }
        if changed and self._member and await self._member.commit(changed):
            self._committed |= changed

    async def _finish(self, partition: Partition, record: Record) -> None:
        """No message is kept while it waits: thousands of them would fill memory, and the processor's cache."""
        with self._telemetry.processing(record) as span:
            try:
                await self._send(*self._encode(await self._handle(record, span), span))
            except Exception as error:
                span.failed(error)
                with suppress(TooLargeError):  # The failure is in the log, and front's deadline ends the turn.
                    await self._send(*self._encode(self._after_failure(record, error), span))
        if self._running.pop((partition, record.offset), None):
            self._ledgers[partition].finish(record.offset)

    async def _handle(self, record: Record, span: Span) -> Sequence[Message]:
        message = self._work.decode(record)
        span.read(message)
        deadline = self._work.deadline(message)
        remaining = None if deadline is None else deadline - time.time()
        if remaining is not None and remaining <= 0:
            return []
        handling = self._work.handle(message)
        del message
        try:
            async with asyncio.timeout(remaining) as timeout:
                return await handling
        except TimeoutError:
            if timeout.expired():
                return []
            raise
        except asyncio.CancelledError as error:
            # One that is not ours would leave the record unfinished for ever, holding a slot and the checkpoint.
            if (task := asyncio.current_task()) and not task.cancelling():
                raise RuntimeError("the node awaited something that was cancelled") from error
            raise

    def _after_failure(self, record: Record, error: Exception) -> list[Message]:
        cause, message = cause_of(error), None
        with suppress(Exception):
            message = self._work.decode(record)
        log.error("%s could not handle %s: %s", self._stage.name, record.pointer, cause, exc_info=message is not None)
        question = _question(message.turn) if isinstance(message, TurnMessage) else None
        letter = DeadLetter.of(record, self._stage.service, cause, question)
        return [letter] if message is None else [letter, *self._work.failed(message, error)]

    def _encode(self, messages: Sequence[Message], span: Span) -> tuple[list[Record], list[Count]]:
        records = [self._stage.encode(message) for message in messages]
        return list(map(span.sending, messages, records)), self._telemetry.counts(messages)

    async def _send(self, records: list[Record], counts: list[Count]) -> None:
        await self._outbox.send(records)
        for count in counts:
            count()


def _question(turn: Turn) -> Question:
    return Question(
        text=turn.text,
        id=turn.question_id,
        user=turn.user,
        team=turn.team,
        conversation=turn.conversation,
        today=turn.today,
        path=turn.path,
        attachments=turn.attachments,
    )
