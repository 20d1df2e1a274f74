import asyncio
from contextlib import aclosing

import pytest

from postroom.runtime.graph import Topic
from postroom.runtime.kafka.transport import KafkaTransport
from postroom.runtime.memory import MemoryTransport
from postroom.runtime.outbox import Outbox
from postroom.runtime.transport import TooLargeError
from postroom.schemas.record import Record
from tests.support.kafka import create, read_all


async def test_sends_made_at_once_arrive_in_order_across_several_batches(transport, prefix):
    values = [b"%05d" % number * 200 for number in range(700)]
    async with aclosing(Outbox(transport)) as outbox:
        await asyncio.gather(*(outbox.send([Record(f"{prefix}.in", b"key", value)]) for value in values))

    assert [record.value for record in await read_all(transport, f"{prefix}.in")] == values


class Lingering(MemoryTransport):
    def __init__(self, linger_s):
        super().__init__(self.note)
        self.linger_s, self.requests = linger_s, []

    async def note(self, records):
        self.requests.append(len(records))


async def send_after(outbox, turns):
    for _ in range(turns):
        await asyncio.sleep(0)
    await outbox.send([Record("in", b"key", b"value")])


@pytest.mark.parametrize(("linger_s", "requests"), [(60, [3]), (0, [1, 1, 1])])
async def test_senders_that_finish_close_together_share_a_request_where_requests_are_dear(linger_s, requests):
    transport = Lingering(linger_s)
    async with aclosing(Outbox(transport, senders=range(3))) as outbox:
        await asyncio.gather(*(send_after(outbox, turns) for turns in (0, 5, 10)))

    assert transport.requests == requests


@pytest.mark.parametrize(("senders", "lull_s"), [(1, 600), (2, 0.01)], ids=["alone", "beside a slow one"])
async def test_a_sender_is_not_held_for_company_that_does_not_come(monkeypatch, senders, lull_s):
    monkeypatch.setattr("postroom.runtime.outbox.LULL_S", lull_s)
    transport = Lingering(600)
    async with aclosing(Outbox(transport, senders=range(senders))) as outbox, asyncio.timeout(30):
        await send_after(outbox, 0)

    assert transport.requests == [1]


@pytest.mark.kafka
async def test_a_record_that_the_topic_refuses_fails_only_its_own_sender(kafka, prefix):
    await create(kafka, [Topic(prefix, {"max.message.bytes": "2000"})], partitions=1)
    async with aclosing(Outbox(KafkaTransport(kafka))) as outbox:
        sends = (outbox.send([Record(prefix, b"key", value)]) for value in (b"first", b"x" * 5_000, b"last"))
        outcomes = await asyncio.gather(*sends, return_exceptions=True)

    assert [type(outcome) for outcome in outcomes] == [type(None), TooLargeError, type(None)]
    assert [record.value for record in await read_all(KafkaTransport(kafka), prefix)] == [b"first", b"last"]
