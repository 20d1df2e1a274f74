"""Reads what was kept, from the log or from the journal. Nothing is cached, so what is erased there is gone here."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from postroom.errors import UnavailableError
from postroom.review.journal import Journal
from postroom.review.noting import closed
from postroom.review.report import Kept
from postroom.runtime.transport import NoSuchTopic, Transport, TransportError
from postroom.schemas.answer import Feedback
from postroom.schemas.record import Record
from postroom.schemas.review import RETENTION_DAYS, Note

MOST_RECORDS = 5_000
"""Of each topic. They are all decoded at once, within the gateway's memory."""
READ_S = 30.0

Source = Callable[[], Awaitable[Kept]]
AnyRecord = TypeVar("AnyRecord", bound=BaseModel)


async def from_journal(journal: Journal) -> Kept:
    def read() -> Kept:
        return _kept(journal.latest("feedback", MOST_RECORDS), journal.latest("review", MOST_RECORDS), [])

    return await asyncio.to_thread(read)


async def from_log(transport: Transport, prefix: str) -> Kept:
    """A topic that is not there is a warning, since a cluster from before the review may lack it or its ACL."""
    warnings = []

    async def latest(topic: str) -> list[Record]:
        try:
            return await _latest(transport, topic)
        except NoSuchTopic:
            warnings.append(f"{closed(topic)} Until then, nothing in it is listed here.")
            return []

    try:
        async with asyncio.timeout(READ_S):
            feedback, notes = await latest(f"{prefix}.feedback"), await latest(f"{prefix}.review")
    except (TimeoutError, TransportError) as error:
        raise UnavailableError(f"Kafka did not return the records to review ({error or 'timed out'}).") from None
    return await asyncio.to_thread(_kept, feedback, notes, warnings)


async def _latest(transport: Transport, topic: str) -> list[Record]:
    """Kafka deletes whole segments, so it may still hold records that are past their time."""
    partitions = await transport.partitions([topic])
    firsts = await transport.offsets_at(partitions, time.time() - RETENTION_DAYS * 86_400)
    ends = await transport.offsets_at(partitions, None)
    # A transaction's marker takes an offset too.
    starts = {each: max(firsts[each], ends[each] - 2 * MOST_RECORDS) for each in partitions}
    records: list[Record] = []
    async with aclosing(await transport.reader(starts)) as reader:
        while not reader.caught_up:
            records += await reader.poll(1_000, 0.1)
    return sorted(records, key=lambda record: record.timestamp)[-MOST_RECORDS:]


def _kept(feedback: list[Record], notes: list[Record], warnings: list[str]) -> Kept:
    for what, records in (("ratings and comments", feedback), ("questions", notes)):
        if len(records) == MOST_RECORDS:
            warnings.append(f"Only the latest {MOST_RECORDS:,} {what} were read.")
    return Kept(_decoded(feedback, Feedback), _decoded(notes, Note), warnings)


def _decoded(records: list[Record], message: type[AnyRecord]) -> list[tuple[float, AnyRecord]]:
    decoded = []
    for record in records:
        with suppress(ValidationError):  # Another program's record.
            decoded.append((record.timestamp, message.model_validate_json(record.value or b"")))
    return decoded
