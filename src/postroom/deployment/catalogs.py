"""Carries the catalogs from the specialists, which hold the credentials, to the services that read language."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import TypeVar

from postroom.deployment.blueprint import Blueprint
from postroom.registry.catalog import Catalogs
from postroom.runtime.follower import Follower
from postroom.runtime.graph import Stage
from postroom.runtime.lifecycle import Vitals, log
from postroom.runtime.outbox import Outbox
from postroom.runtime.transport import Transport, TransportError
from postroom.schemas.record import Record, cause_of
from postroom.schemas.task import Catalog

REPUBLISH_S = 3_600
"""Two copies that publish different editions at once can leave a mix of chunks, which no new reader could use."""
LOOK_AGAIN_S = 60

In = TypeVar("In")
Out = TypeVar("Out")


class CatalogPublisher:
    def __init__(
        self,
        stage: Stage,
        transport: Transport,
        chunks: Sequence[Catalog],
        list_again: Callable[[], Awaitable[Sequence[Catalog]]],
        every_s: float,
    ) -> None:
        self.vitals = Vitals(watched=False)
        self._stage = stage
        self._outbox = Outbox(transport)
        self._chunks = chunks
        self._list_again = list_again
        self._every_s = every_s

    async def run(self) -> None:
        published: Sequence[Catalog] = []
        published_at = time.monotonic()
        async with aclosing(self._outbox):
            while True:
                if time.monotonic() - published_at > REPUBLISH_S:
                    published, published_at = [], time.monotonic()
                changed = [chunk for chunk in self._chunks if chunk not in published]
                await self._outbox.send([self._stage.encode(chunk) for chunk in changed])
                published = self._chunks
                self.vitals.ready.set()
                await asyncio.sleep(self._every_s)
                try:
                    self._chunks = await self._list_again()
                except Exception as error:
                    log.error("%s keeps its last catalog: %s", self._stage.name, cause_of(error))


class CatalogFollower(Follower):
    def __init__(self, blueprint: Blueprint, transport: Transport) -> None:
        self._topic_prefix = f"{blueprint.prefix}.catalog."
        super().__init__(transport, [self._topic_prefix + team for team in blueprint.registry.teams], self._add)
        self.catalogs = Catalogs(blueprint.registry)

    async def wait_for_topics(self) -> None:
        """To a Kafka user with no ACL for a topic, it does not exist."""
        while True:
            try:
                await self._transport.partitions(self._topics)
                return
            except TransportError as error:
                log.warning("no names or dates are listed, as %s. Check the ACLs that `postroom topics` prints", error)
            await asyncio.sleep(LOOK_AGAIN_S)

    def once_read(self, node: Callable[[In], Awaitable[Out]]) -> Callable[[In], Awaitable[Out]]:
        """The node, held back until the catalogs are read to their end: a name must not seem unknown before that."""

        async def held(message: In) -> Out:
            await self.vitals.ready.wait()
            return await node(message)

        return lambda message: node(message) if self.vitals.ready.is_set() else held(message)

    def _add(self, record: Record) -> None:
        if record.value:
            self.catalogs.add(record.topic.removeprefix(self._topic_prefix), Catalog.model_validate_json(record.value))


class IfPermitted:
    """The follower for a gateway on its own, which is ready without it: its ACLs may be an earlier release's."""

    def __init__(self, follower: CatalogFollower) -> None:
        self.vitals = Vitals(watched=False)
        self._follower = follower

    async def run(self) -> None:
        self.vitals.ready.set()
        await self._follower.wait_for_topics()
        await self._follower.run()
