"""Sends at least once, and in order. Whatever gathers during one send goes out together in the next."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence, Sized
from typing import NamedTuple

from postroom.runtime.lifecycle import RETRY_S, log
from postroom.runtime.transport import Producer, TooLargeError, Transport, TransportError
from postroom.schemas.record import MAX_RECORD_BYTES, Record

LULL_S = 0.01


class _Parcel(NamedTuple):
    records: Sequence[Record]
    sent: asyncio.Future[None]


class Outbox:
    def __init__(self, transport: Transport, senders: Sized = ()) -> None:
        """`senders` are the tasks that are sending, or will when they finish."""
        self._transport = transport
        self._senders = senders
        self._producer: Producer | None = None
        self._opening = asyncio.Lock()
        self._waiting: deque[_Parcel] = deque()
        self._flushing: asyncio.Task[None] | None = None

    async def send(self, records: Sequence[Record]) -> None:
        """Keeps trying until it is cancelled, unless a record is too large."""
        if records:
            self._waiting.append(parcel := _Parcel(records, asyncio.get_running_loop().create_future()))
            if self._flushing is None or self._flushing.done():
                self._flushing = asyncio.create_task(self._flush())
            await parcel.sent

    async def open(self) -> Producer:
        async with self._opening:
            self._producer = self._producer or await self._transport.producer()
            return self._producer

    async def aclose(self) -> None:
        if self._flushing:
            self._flushing.cancel()
        await self._discard_producer()

    async def _flush(self) -> None:
        while self._waiting:
            await self._linger()
            parcels, size = [], 0
            while self._waiting and size < MAX_RECORD_BYTES:
                parcels.append(self._waiting.popleft())
                size += sum(len(record.value or b"") for record in parcels[-1].records)
            await self._deliver(parcels)

    async def _linger(self) -> None:
        """While other senders are at work, it waits for them until there is a lull. One who is alone never waits."""
        until, gathered = time.monotonic() + self._transport.linger_s, 0
        while gathered < len(self._waiting) < len(self._senders) and time.monotonic() < until:
            gathered = len(self._waiting)
            await asyncio.sleep(LULL_S)

    async def _deliver(self, parcels: list[_Parcel]) -> None:
        while parcels := [parcel for parcel in parcels if not parcel.sent.done()]:
            try:
                producer = self._producer or await self.open()
                await producer.send([record for parcel in parcels for record in parcel.records])
            except TransportError as error:
                await self._recover(parcels, error)
            else:
                for parcel in parcels:
                    if not parcel.sent.done():
                        parcel.sent.set_result(None)

    async def _recover(self, parcels: list[_Parcel], error: TransportError) -> None:
        # A producer that has failed can have a gap in its sequence, so it is never used again.
        log.warning("replacing a producer: %s", error)
        await self._discard_producer()
        if not isinstance(error, TooLargeError):
            await asyncio.sleep(RETRY_S)
        elif len(parcels) > 1:
            for parcel in parcels:
                await self._deliver([parcel])
        elif not parcels[0].sent.done():
            parcels[0].sent.set_exception(error)

    async def _discard_producer(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await producer.aclose()
