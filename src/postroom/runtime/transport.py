"""What the loops need from a log. Kafka and the in-process log both provide it, and pass one contract suite."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from postroom.schemas.record import Record

BEGINNING = 0
"""As a start, it means the oldest record that is left, so the records removed before it do not count as lost."""
PAUSED_WAIT_S = 0.05
"""How long a poll with a limit of 0 waits."""


class TransportError(Exception):
    """The outcome is unknown and the client that raised it is spent: close it and open another."""


class TooLargeError(TransportError):
    """A record is too large to send, so trying again would not help."""


class NoSuchTopic(TransportError):
    """It does not exist, or is closed to this Kafka user."""


class Partition(NamedTuple):
    topic: str
    partition: int


class Checkpoint(NamedTuple):
    """A group's committed place in a partition."""

    offset: int
    metadata: str = ""


class Producer(Protocol):
    async def send(self, records: Sequence[Record]) -> Mapping[Partition, int]:
        """Returns once all are durable. With a transactional id, readers see all of them or none.

        For each partition written, it gives the offset of one of these records.
        """

    async def aclose(self) -> None: ...


class Reader(Protocol):
    """Reads committed records from fixed partitions, with no group."""

    async def poll(self, limit: int, wait_s: float) -> list[Record]:
        """Raises TransportError once a topic has been deleted and created again."""

    @property
    def identities(self) -> Mapping[str, str]:
        """Of the topics that it reads, where the cluster can say."""

    @property
    def positions(self) -> Mapping[Partition, int]:
        """The next offset of each partition. Offsets have gaps, so it can move with no record."""

    @property
    def caught_up(self) -> bool:
        """Whether everything that was committed when the reader opened has been returned."""

    @property
    def has_every_partition(self) -> bool:
        """Of its topics. It turns false soon after one of them grows."""

    @property
    def backlog(self) -> int:
        """Roughly how many records are waiting."""

    async def aclose(self) -> None: ...


class Listener(Protocol):
    """Told of rebalances. Each one revokes everything and rewinds to the checkpoints, even for partitions kept."""

    async def revoked(self) -> None: ...

    def assigned(self, partitions: set[Partition]) -> None: ...


class Member(Protocol):
    """One consumer in a group. It must keep polling, even with no room, to stay in it."""

    async def poll(self, limit: int) -> list[Record]:
        """Waits briefly for up to `limit` records. A limit of 0 pauses fetching. It raises as a Reader's does."""

    @property
    def identities(self) -> Mapping[str, str]: ...

    async def checkpoints(self, partitions: Collection[Partition]) -> dict[Partition, Checkpoint]: ...

    async def commit(self, checkpoints: Mapping[Partition, Checkpoint]) -> bool:
        """Best effort, since a lost commit only causes replay."""

    @property
    def backlog(self) -> int: ...

    async def aclose(self) -> None: ...


class Transport(Protocol):
    @property
    def lost(self) -> Mapping[str, int]:
        """By topic, how many offsets retention removed before a reader or member came to them."""

    @property
    def linger_s(self) -> float:
        """How long it is worth holding records back so that they can share a request."""

    async def partitions(self, topics: Collection[str]) -> list[Partition]: ...

    async def identity(self, topic: str) -> str:
        """Asked afresh. It differs once the topic is deleted and created again, and is "" if the cluster cannot say."""

    async def producer(self, transactional_id: str | None = None) -> Producer:
        """With an id, it first fences every earlier holder of that id and settles its transaction."""

    async def reader(self, starts: Mapping[Partition, int], gather_s: float = 0) -> Reader:
        """Where requests are dear, a poll that finds a few records may wait `gather_s` for more."""

    async def offsets_at(self, partitions: Collection[Partition], time: float | None) -> dict[Partition, int]:
        """The first offset written at or after the time. None, or a time after the last record, gives the end."""

    async def member(self, group: str, topics: Collection[str], listener: Listener, *, sticky: bool) -> Member:
        """`sticky` moves few partitions. Otherwise a process gets the same partition numbers in each of its groups."""


def replaced_topics(before: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    """From two sets of identities, the topics in which the earlier offsets mean nothing now."""
    return {topic for topic, identity in before.items() if now.get(topic) != identity}
