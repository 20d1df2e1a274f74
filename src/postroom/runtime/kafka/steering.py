"""aiokafka's connection pool, steered by the cluster watch so that one silent broker cannot hold up the rest.

aiokafka asks a random broker for metadata and coordinators, makes one connection at a time, and waits out each
request's timeout even when its broker has long left the cluster. A frozen broker accepts connections and never answers,
so those waits add up to minutes. This replaces private methods, and is why aiokafka's version is pinned.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Any, Self, cast

from aiokafka.client import AIOKafkaClient, ConnectionGroup
from aiokafka.conn import AIOKafkaConnection, create_conn
from aiokafka.errors import KafkaError, NodeNotReadyError
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.transaction import EndTxnRequest

from postroom.runtime.kafka.metadata import Layout
from postroom.runtime.kafka.scout import hang_up
from postroom.runtime.kafka.watch import ClusterWatch
from postroom.runtime.transport import TransportError

_Line = tuple[int, ConnectionGroup]


class SteeredClient(AIOKafkaClient):  # type: ignore[misc]
    identities: dict[str, str]
    """Of each of its topics, when it first saw them."""
    replaced: set[str]
    """The topics that have had another identity since."""
    _watch: ClusterWatch
    _connecting: dict[_Line, asyncio.Task[None]]
    _is_closed: bool

    @classmethod
    def adopt(cls, client: AIOKafkaClient, watch: ClusterWatch) -> Self:
        """aiokafka's producer and consumer build their own pool, and have no way to be given one."""
        client.__class__ = cls
        client.identities, client.replaced = {}, set()
        client._watch, client._connecting, client._is_closed = watch, {}, False
        return cast(Self, client)

    @property
    def topics(self) -> Collection[str]:
        return cast(set[str], self._topics)

    def update(self, layout: Layout) -> None:
        for name in self.topics:
            topic = layout.topics.get(name)
            # An upgrade of the cluster gives a topic its first identity, which replaces nothing.
            if topic and topic.identity and self.identities.setdefault(name, topic.identity) != topic.identity:
                self.replaced.add(name)
        self.cluster.update_metadata(layout.for_aiokafka(self.topics))
        # Their requests fail at once, and aiokafka tries them again at the new leaders and coordinators.
        self._disconnect(but=layout.brokers)

    async def refresh(self) -> Layout:
        self.update(layout := await self._watch.look(set(self.topics)))
        return layout

    async def bootstrap(self) -> None:
        self._watch.add(self)
        await self.refresh()
        if self._watch.scout.responsive_node is None:
            await self.refresh()  # The second look goes to the brokers that the first one listed.
        self._sync_task = asyncio.create_task(self._md_synchronizer())

    async def close(self) -> None:
        self._is_closed = True
        self._watch.discard(self)
        self._disconnect()
        # The cancelled update stays in place, and ends any task that waits for metadata later.
        self.force_metadata_update()
        for waiting in filter(None, [self._sync_task, self._md_update_fut]):
            waiting.cancel()
        await asyncio.sleep(0)  # The sockets close in the loop's next turn.

    def get_random_node(self) -> Any:
        node = self._watch.scout.responsive_node
        return super().get_random_node() if node is None else node

    async def send(self, node_id: int, request: Any, *, group: ConnectionGroup = ConnectionGroup.DEFAULT) -> Any:
        try:
            return await super().send(node_id, request, group=group)
        except KafkaError as error:
            if isinstance(request, EndTxnRequest) and not isinstance(error, NodeNotReadyError):
                # aiokafka would send it again, and the first might still arrive and end the next transaction.
                raise TransportError("the response to a commit was lost") from error
            raise
        except asyncio.CancelledError:
            if isinstance(request, FetchRequest) and (connection := self._open((node_id, group))):
                hang_up(connection)  # After a rebalance, the next fetch would wait for the broker to end this one.
            raise

    async def _metadata_update(self, *_: object) -> bool:
        with suppress(Exception):
            topics = (await self.refresh()).topics
            if all(topics[name].is_usable for name in self.topics if name in topics):
                return True
        await asyncio.sleep(self._retry_backoff)  # aiokafka asks again at once for as long as a leader is missing.
        return False

    async def _get_conn(
        self, node_id: int, *, group: ConnectionGroup = ConnectionGroup.DEFAULT, **_: object
    ) -> AIOKafkaConnection | None:
        line = node_id, group
        if not (self._is_closed or self._open(line)):
            if line not in self._connecting or self._connecting[line].done():
                self._connecting[line] = asyncio.create_task(self._connect(line))
            await asyncio.wait([self._connecting[line]])
        if self._is_closed:
            raise asyncio.CancelledError  # A task that outlived its client must not resend or rejoin.
        return self._open(line)

    def _open(self, line: _Line) -> AIOKafkaConnection | None:
        connection = self._conns.get(line)
        return connection if connection and connection.connected() else None

    async def _connect(self, line: _Line) -> None:
        with suppress(Exception):  # The watch makes the same connections, and reports why they fail.
            if broker := self.cluster.broker_metadata(line[0]):
                options = {"on_close": self._on_connection_closed, "max_idle_ms": self._connections_max_idle_ms}
                self._conns[line] = await create_conn(broker.host, broker.port, **self._watch.scout.options, **options)
                return
        self.force_metadata_update()

    def _disconnect(self, but: Collection[int] = ()) -> None:
        for (node, _), connecting in self._connecting.items():
            if node not in but:
                connecting.cancel()
        for (node, _), connection in self._conns.items():
            if node not in but:
                hang_up(connection)
