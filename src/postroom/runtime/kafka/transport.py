"""The transport on Kafka."""

import secrets
from collections import Counter
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.assignors.range import RangePartitionAssignor
from aiokafka.coordinator.assignors.sticky.sticky_assignor import StickyPartitionAssignor

from postroom.runtime.kafka.clients import REQUEST_TIMEOUT_S, bounded, close, opening
from postroom.runtime.kafka.consumers import KafkaMember, KafkaReader, Rebalances
from postroom.runtime.kafka.fetcher import FETCH_WAIT_S, Fetcher
from postroom.runtime.kafka.gathering import Gathering
from postroom.runtime.kafka.metadata import TopicLayout
from postroom.runtime.kafka.producer import KafkaProducer
from postroom.runtime.kafka.scout import Scout
from postroom.runtime.kafka.security import Security
from postroom.runtime.kafka.watch import ClusterWatch
from postroom.runtime.transport import Listener, NoSuchTopic, Partition
from postroom.schemas.record import MAX_RECORD_BYTES
from postroom.settings import from_environment

SESSION_TIMEOUT_S = 6
FRAMING_BYTES = 64 * 1024


class KafkaTransport:
    linger_s = 0.1
    """A request costs the sender, the broker and the next reader more than several records do."""

    def __init__(self, servers: str, label: str = "postroom", security: Security | None = None) -> None:
        self.servers = servers
        self.lost: Counter[str] = Counter()
        self._gatherings: dict[tuple[frozenset[str], float], Gathering] = {}
        # Range assignment sorts members by an id that starts with this, so all groups order the processes alike.
        connection = {
            "client_id": f"{label}-{secrets.token_hex(4)}",
            "request_timeout_ms": REQUEST_TIMEOUT_S * 1000,
            **(security or from_environment(Security)).client_options(),
        }
        self._options = {"bootstrap_servers": servers, **connection}
        self._watch = ClusterWatch(Scout(servers, connection))

    @asynccontextmanager
    async def admin(self, doing: str) -> AsyncIterator[AIOKafkaAdminClient]:
        admin = AIOKafkaAdminClient(**self._options)
        async with opening(admin, self._watch, doing):
            yield admin
        await close(admin)

    async def partitions(self, topics: Collection[str]) -> list[Partition]:
        found = await self._existing(topics)
        return [Partition(topic, number) for topic in topics for number in sorted(found[topic].leaders)]

    async def identity(self, topic: str) -> str:
        return (await self._existing([topic]))[topic].identity

    async def producer(self, transactional_id: str | None = None) -> KafkaProducer:
        producer = AIOKafkaProducer(
            **self._options,
            enable_idempotence=True,
            transactional_id=transactional_id,
            transaction_timeout_ms=10_000,
            max_batch_size=256 * 1024,
            max_request_size=MAX_RECORD_BYTES + FRAMING_BYTES,
        )
        async with opening(producer, self._watch, "opening a producer"):
            return KafkaProducer(producer, transactional=transactional_id is not None)

    async def reader(self, starts: Mapping[Partition, int], gather_s: float = 0) -> KafkaReader:
        consumer = self._consumer()
        consumer.assign([TopicPartition(*partition) for partition in starts])
        async with opening(consumer, self._watch, "opening a reader") as pool:
            # Once it has positions it fetches, and any other request would wait behind that one.
            ends = await consumer.end_offsets(list(consumer.assignment()))
            for partition, offset in starts.items():
                consumer.seek(TopicPartition(*partition), offset)
            topics = frozenset(partition.topic for partition in starts)
            gathering = self._gatherings.setdefault((topics, gather_s), Gathering(gather_s))
            return KafkaReader(Fetcher(consumer, pool, self.lost, gathering), dict(starts), ends)

    async def offsets_at(self, partitions: Collection[Partition], time: float | None) -> dict[Partition, int]:
        consumer, wanted = self._consumer(), [TopicPartition(*partition) for partition in partitions]
        async with opening(consumer, self._watch, "looking up offsets"):
            offsets = await consumer.end_offsets(wanted)
            if time is not None:
                found = await consumer.offsets_for_times(dict.fromkeys(wanted, time * 1000))
                offsets |= {partition: first.offset for partition, first in found.items() if first}
        await close(consumer)
        return {Partition(*partition): offset for partition, offset in offsets.items()}

    async def member(self, group: str, topics: Collection[str], listener: Listener, *, sticky: bool) -> KafkaMember:
        # The sticky assignor keeps its state on its class, so each consumer needs a class of its own.
        assignor = type("Sticky", (StickyPartitionAssignor,), {}) if sticky else RangePartitionAssignor
        consumer = self._consumer(
            group_id=group,
            partition_assignment_strategy=[assignor],
            session_timeout_ms=SESSION_TIMEOUT_S * 1000,
            heartbeat_interval_ms=1000,
        )
        async with opening(consumer, self._watch, f"joining {group}") as pool:
            consumer.subscribe(list(topics), listener=Rebalances(listener))
            await pool.refresh()
            return KafkaMember(Fetcher(consumer, pool, self.lost, Gathering(0)), group, self.admin)

    async def _existing(self, topics: Collection[str]) -> Mapping[str, TopicLayout]:
        async with bounded("looking at the cluster"):
            found = (await self._watch.look(topics)).topics
        if missing := [topic for topic in topics if not found[topic].leaders]:
            raise NoSuchTopic(f"there is no topic {', '.join(missing)}")
        return found

    def _consumer(self, **options: Any) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(
            **self._options,
            isolation_level="read_committed",
            auto_offset_reset="none",  # A jump must not be silent, so Fetcher makes it.
            enable_auto_commit=False,
            fetch_max_wait_ms=FETCH_WAIT_S * 1000,
            consumer_timeout_ms=FETCH_WAIT_S * 1000,
            **options,
        )
