"""The broker holds an empty fetch for seconds, so nothing that is ready may have to wait behind one."""

import asyncio
from contextlib import aclosing

import pytest

from postroom.runtime.graph import Topic
from postroom.runtime.kafka import transport as kafka_transport
from postroom.runtime.transport import Partition
from postroom.schemas.record import Record
from tests.runtime.test_transport_contract import Listener
from tests.support.kafka import create, eventually

pytestmark = pytest.mark.kafka

MEGABYTE = b"x" * 1_000_000
"""A fetch returns about this much of a partition."""


@pytest.fixture
async def transport(kafka, prefix, monkeypatch):
    """Its empty fetches outlast any test, so a wait for one is a failure."""
    monkeypatch.setattr(kafka_transport, "FETCH_WAIT_S", 300)
    monkeypatch.setattr(kafka_transport, "REQUEST_TIMEOUT_S", 600)
    await create(kafka, [Topic(prefix, {})], partitions=2)
    return kafka_transport.KafkaTransport(kafka)


async def write(transport, topic, partition, value):
    async with aclosing(await transport.producer()) as producer:
        await producer.send([Record(topic, None, value, partition=partition)])


async def test_a_backlog_that_is_taken_slowly_does_not_wait_for_an_idle_partition(transport, prefix):
    for _ in range(3):
        await write(transport, prefix, 0, MEGABYTE)

    async with aclosing(await transport.reader({Partition(prefix, 0): 0, Partition(prefix, 1): 0})) as reader:
        for offset in range(3):
            await asyncio.sleep(0.3)
            assert [record.offset for record in await eventually(lambda: reader.poll(1, 0.1))] == [offset]


async def test_a_member_reads_a_partition_that_it_gains_while_its_own_is_idle(transport, prefix):
    async def poll_until_shared(member):
        while not (listener.partitions and len(listener.partitions) == 1):
            await member.poll(1)

    listener = Listener()
    async with aclosing(await transport.member(prefix, [prefix], listener, sticky=False)) as member:
        async with aclosing(await transport.member(prefix, [prefix], Listener(), sticky=False)):
            await poll_until_shared(member)
            [(_, own)] = listener.partitions
            for _ in range(2):
                assert await member.poll(1) == []
            await write(transport, prefix, 1 - own, b"gained")

        assert [record.value for record in await eventually(lambda: member.poll(1))] == [b"gained"]
