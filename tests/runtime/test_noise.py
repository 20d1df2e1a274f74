import asyncio
import gc
from contextlib import aclosing

import pytest

from postroom.runtime.graph import Topic
from postroom.runtime.kafka.transport import KafkaTransport
from postroom.runtime.transport import TransportError
from postroom.schemas.record import Record
from tests.support.kafka import create


def reports(caplog):
    gc.collect()
    return [record.exc_info[0] for record in caplog.records if record.name == "asyncio"]


@pytest.mark.kafka
async def test_a_fenced_producer_fails_once_and_leaves_nothing_in_the_log(kafka, prefix, caplog):
    async def be_fenced():
        async with aclosing(await transport.producer(prefix)) as first:
            await (await transport.producer(prefix)).aclose()
            with pytest.raises(TransportError):
                await first.send([Record(prefix, None, b"zombie", partition=number) for number in range(2)])

    await create(kafka, [Topic(prefix, {})], partitions=2)
    transport = KafkaTransport(kafka)
    await be_fenced()
    await asyncio.sleep(0)

    assert reports(caplog) == []


async def test_another_error_that_nobody_awaited_is_still_reported(caplog):
    asyncio.get_running_loop().create_future().set_exception(ZeroDivisionError())

    assert reports(caplog) == [ZeroDivisionError]
