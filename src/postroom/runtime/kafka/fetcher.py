"""Takes records from a consumer, and sees to it that none is skipped in silence."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Mapping

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import NoOffsetForPartitionError, OffsetOutOfRangeError

from postroom.runtime.kafka.gathering import Gathering
from postroom.runtime.kafka.steering import SteeredClient
from postroom.runtime.lifecycle import log
from postroom.runtime.transport import BEGINNING, Partition, TransportError
from postroom.schemas.record import Record

FETCH_WAIT_S = 2
"""How long the broker holds a fetch that finds nothing. A record that arrives ends the wait at once."""
SECOND_FETCH_S = 0.015
"""Time for the broker to return what has gathered."""


class Fetcher:
    def __init__(
        self, consumer: AIOKafkaConsumer, pool: SteeredClient, lost: Counter[str], gathering: Gathering
    ) -> None:
        self.consumer = consumer
        self.pool = pool
        self._lost = lost
        self._gathering = gathering
        lost.update(dict.fromkeys(pool.topics, 0))
        # aiokafka would tire of a partition whose records are not yet taken, and fetch the idle ones without it.
        # That partition's backlog would then wait for the empty fetch to end.
        consumer._fetcher._prefetch_backoff = math.inf

    async def fetch(self, limit: int, wait_s: float) -> list[Record]:
        records = await self._fetch(limit, wait_s)
        if len(records) < limit and (gather_s := self._gathering.wait_s(records, time.monotonic())):
            # Unless it is paused, the consumer fetches ahead, and then holds only the first records that come.
            self.consumer.pause(*self.consumer.assignment())
            await asyncio.sleep(gather_s)
            self.consumer.resume(*self.consumer.paused())
            records += await self._fetch(limit - len(records), SECOND_FETCH_S)
        self._gathering.note(records)
        return records

    async def _fetch(self, limit: int, wait_s: float) -> list[Record]:
        batches = {}
        try:
            batches = await self.consumer.getmany(timeout_ms=wait_s * 1000, max_records=limit)
        except NoOffsetForPartitionError as error:
            self._seek(error.args[0], BEGINNING)
        except OffsetOutOfRangeError as error:
            await self._return_to_log(*error.args[0].popitem())
        self.check_topics()
        return [_record(raw) for batch in batches.values() for raw in batch]

    def check_topics(self) -> None:
        if self.pool.replaced:
            raise TransportError(f"the topic {', '.join(sorted(self.pool.replaced))} was deleted and created again")

    def backlog(self, positions: Mapping[Partition, int]) -> int:
        ends = {partition: self.consumer.last_stable_offset(partition) for partition in self.consumer.assignment()}
        return sum(max((end or 0) - positions.get(partition, end or 0), 0) for partition, end in ends.items())

    async def _return_to_log(self, partition: TopicPartition, position: int) -> None:
        """Compaction leaves gaps that a reader simply passes, so it never leads here."""
        start = (await self.consumer.beginning_offsets([partition]))[partition]
        await self.pool.refresh()
        self.check_topics()
        if position > start:
            log.error("%s partition %s has no offset %s, so it is read again from %s", *partition, position, start)
        elif BEGINNING < position < start:
            self._lost[partition.topic] += start - position
            log.error(
                "%s partition %s lost up to %s records before they were read: retention removed offsets %s to %s",
                *partition,
                start - position,
                position,
                start - 1,
            )
        self._seek(partition, start)

    def _seek(self, partition: TopicPartition, offset: int) -> None:
        if partition in self.consumer.assignment():  # A rebalance may have taken it.
            self.consumer.seek(partition, offset)


def _record(raw: ConsumerRecord) -> Record:
    traceparent = next((value for name, value in raw.headers if name == "traceparent" and value), b"")[:128]
    return Record(
        raw.topic, raw.key, raw.value, traceparent.decode("latin-1"), raw.partition, raw.offset, raw.timestamp / 1000
    )
