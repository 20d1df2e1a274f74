"""The in-process log: real bytes, one partition a topic, one member a group, and nothing kept after exit."""

import asyncio
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from postroom.runtime.transport import BEGINNING, PAUSED_WAIT_S, Checkpoint, Listener, Partition, TransportError
from postroom.schemas.record import Record

KEPT_RECORDS = 1_000
"""A topic keeps at least this many of its newest records, and all that an open reader has yet to read."""


@dataclass
class _Topic:
    records: list[Record] = field(default_factory=list)
    start: int = 0
    readers: set["_Reader"] = field(default_factory=set)
    identity: str = field(default_factory=lambda: uuid.uuid4().hex)
    checkpoints: dict[str, Checkpoint] = field(default_factory=dict)
    """By group."""

    @property
    def end(self) -> int:
        return self.start + len(self.records)

    def append(self, record: Record) -> None:
        self.records.append(replace(record, partition=0, offset=self.end, timestamp=time.time()))
        for reader in self.readers:
            reader.arrived.set()
        if self.end % KEPT_RECORDS == 0:
            unread = (reader.positions[Partition(record.topic, 0)] for reader in self.readers)
            start = max(self.start, min([self.end - KEPT_RECORDS, *unread]))
            self.records, self.start = self.records[start - self.start :], start


class MemoryTransport:
    linger_s = 0.0

    def __init__(self, keep: Callable[[Sequence[Record]], Awaitable[None]] | None = None) -> None:
        """`keep` is given each batch before any reader is."""
        self.keep = keep
        self.lost: dict[str, int] = {}
        self.topics: dict[str, _Topic] = defaultdict(_Topic)
        self.epochs: Counter[str | None] = Counter()

    async def partitions(self, topics: Collection[str]) -> list[Partition]:
        return [Partition(topic, 0) for topic in topics]

    async def identity(self, topic: str) -> str:
        return self.topics[topic].identity

    async def producer(self, transactional_id: str | None = None) -> "_Producer":
        self.epochs[transactional_id] += transactional_id is not None
        return _Producer(self, transactional_id, self.epochs[transactional_id])

    async def reader(self, starts: Mapping[Partition, int], gather_s: float = 0) -> "_Reader":
        return _Reader(self.topics, dict(starts))

    async def offsets_at(self, partitions: Collection[Partition], time: float | None) -> dict[Partition, int]:
        def first(topic: _Topic) -> int:
            since = (record.offset for record in topic.records if time is not None and record.timestamp >= time)
            return next(since, topic.end)

        return {partition: first(self.topics[partition.topic]) for partition in partitions}

    async def member(self, group: str, topics: Collection[str], listener: Listener, *, sticky: bool) -> "_Member":
        partitions = await self.partitions(topics)
        committed = {partition: self.topics[partition.topic].checkpoints for partition in partitions}
        listener.assigned(set(partitions))
        starts = {partition: committed[partition].get(group, Checkpoint(BEGINNING)).offset for partition in partitions}
        return _Member(await self.reader(starts), group, committed)


@dataclass
class _Producer:
    log: MemoryTransport
    transactional_id: str | None
    epoch: int

    async def send(self, records: Sequence[Record]) -> dict[Partition, int]:
        if self.log.keep:
            await self.log.keep(records)
        if self.epoch != self.log.epochs[self.transactional_id]:
            raise TransportError(f"{self.transactional_id} was fenced")
        for record in records:
            self.log.topics[record.topic].append(record)
        return {Partition(record.topic, 0): self.log.topics[record.topic].end - 1 for record in records}

    async def aclose(self) -> None:
        """Holds nothing."""


class _Reader:
    has_every_partition = True

    def __init__(self, log: Mapping[str, _Topic], positions: dict[Partition, int]) -> None:
        self.positions = positions
        self.identities = {name: log[name].identity for name, _ in positions}
        self.arrived = asyncio.Event()
        self._log = log
        self._topics = {partition: log[partition.topic] for partition in positions}
        self._ends = {partition: topic.end for partition, topic in self._topics.items()}
        for topic in self._topics.values():
            topic.readers.add(self)

    async def poll(self, limit: int, wait_s: float) -> list[Record]:
        await asyncio.sleep(0)  # A busy reader must still let the others run.
        for (name, _), topic in self._topics.items():
            if self._log[name] is not topic:
                raise TransportError(f"the topic {name} was deleted and created again")
        if not limit:
            return await asyncio.sleep(PAUSED_WAIT_S, [])
        if not self.backlog:
            self.arrived.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(wait_s):
                    await self.arrived.wait()
        records: list[Record] = []
        for partition, topic in self._topics.items():
            first = max(self.positions[partition] - topic.start, 0)
            taken = topic.records[first : first + limit - len(records)]
            self.positions[partition] = topic.start + first + len(taken)
            records += taken
        return records

    @property
    def caught_up(self) -> bool:
        return all(self.positions[partition] >= end for partition, end in self._ends.items())

    @property
    def backlog(self) -> int:
        return sum(topic.end - self.positions[partition] for partition, topic in self._topics.items())

    async def aclose(self) -> None:
        for topic in self._topics.values():
            topic.readers.discard(self)


@dataclass
class _Member:
    reader: _Reader
    group: str
    committed: dict[Partition, dict[str, Checkpoint]]

    async def poll(self, limit: int) -> list[Record]:
        return await self.reader.poll(limit, 0.1)

    @property
    def identities(self) -> Mapping[str, str]:
        return self.reader.identities

    async def checkpoints(self, partitions: Collection[Partition]) -> dict[Partition, Checkpoint]:
        return {at: self.committed[at][self.group] for at in partitions if self.group in self.committed[at]}

    async def commit(self, checkpoints: Mapping[Partition, Checkpoint]) -> bool:
        for partition, checkpoint in checkpoints.items():
            self.committed[partition][self.group] = checkpoint
            # A keeper's member never fetches, and must not hold back the trimming of its topic.
            self.reader.positions[partition] = max(self.reader.positions[partition], checkpoint.offset)
        return True

    @property
    def backlog(self) -> int:
        return self.reader.backlog

    async def aclose(self) -> None:
        await self.reader.aclose()
