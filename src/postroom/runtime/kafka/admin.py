"""Looks at a cluster, and creates topics. Only the creating needs an administrator's rights."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import (
    GroupAuthorizationFailedError,
    GroupCoordinatorNotAvailableError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    for_code,
)

from postroom.errors import PostroomError, UnavailableError
from postroom.runtime.graph import Topic
from postroom.runtime.kafka.transport import KafkaTransport
from postroom.runtime.lifecycle import log
from postroom.runtime.transport import TransportError

DEFAULT_REPLICAS = 3


@asynccontextmanager
async def _admin(transport: KafkaTransport) -> AsyncIterator[AIOKafkaAdminClient]:
    try:
        async with transport.admin("connecting") as admin:
            yield admin
    except TransportError as error:
        cause = str(await transport.refusal() or error).removeprefix("connecting: ")
        raise UnavailableError(
            f"Cannot reach Kafka at {transport.servers} ({cause}). Check the address and the POSTROOM_KAFKA_ "
            "settings for a secured cluster, or start a local broker with `postroom broker`."
        ) from None


async def partition_counts(transport: KafkaTransport) -> dict[str, int]:
    """Of every topic that this Kafka user may see."""
    async with _admin(transport) as admin:
        return {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics()}


async def require_topics(transport: KafkaTransport, topics: Collection[str]) -> dict[str, int]:
    counts = await partition_counts(transport)
    if missing := [topic for topic in topics if not counts.get(topic)]:
        raise UnavailableError(missing_topics(missing))
    return counts


def missing_topics(topics: Sequence[str]) -> str:
    named = ", ".join(topics[:3]) + (f" and {len(topics) - 3} more" if len(topics) > 3 else "")
    return (
        f"Kafka has no topic {named}, or this Kafka user may not see it. "
        "Run `postroom topics --create` with the same --registry and --prefix."
    )


async def create_topics(
    transport: KafkaTransport, topics: Sequence[Topic], partitions: int, replicas: int | None
) -> list[str]:
    """Returns the names of those that were not there. Existing topics are left as they are."""
    async with _admin(transport) as admin:
        replicas = replicas or min(len((await admin.describe_cluster())["brokers"]), DEFAULT_REPLICAS)
        durable = {"min.insync.replicas": str(min(replicas - 1, 2) or 1), "unclean.leader.election.enable": "false"}
        wanted = [
            NewTopic(topic.name, topic.partitions or partitions, replicas, topic_configs={**topic.config, **durable})
            for topic in topics
        ]
        # Errors come back topic by topic, and nothing is raised.
        outcomes = (await admin.create_topics(wanted)).topic_errors
    optional = {topic.name for topic in topics if topic.is_optional}
    refused = {name for name, code, *_ in outcomes if code == TopicAuthorizationFailedError.errno} & optional
    for name, code, *detail in outcomes:
        if name in refused:
            log.warning("This Kafka user may not create %s. The services run without it.", name)
        elif code not in (0, TopicAlreadyExistsError.errno):
            raise PostroomError(f"Kafka did not create {name}: {detail[0] if detail else for_code(code).__name__}")
    # Brokers learn of a new topic a moment after the controller has accepted it.
    for _ in range(50):
        if (await partition_counts(transport)).keys() >= {topic.name for topic in topics} - refused:
            break
        await asyncio.sleep(0.1)
    return [name for name, code, *_ in outcomes if code == 0]


async def group_members(transport: KafkaTransport, groups: Collection[str]) -> dict[str, list[str]]:
    """The client ids in each group. A group that this Kafka user may not describe is left out."""
    members = {}
    async with _admin(transport) as admin:
        for group in groups:
            try:
                [response] = await admin.describe_consumer_groups([group])
                members[group] = [member[1] for member in response.groups[0][5]]
            except GroupCoordinatorNotAvailableError:
                members[group] = []  # A cluster has no coordinator until its first group forms.
            except GroupAuthorizationFailedError:
                continue
    return members
