"""The deployment that is disturbed: three brokers and two copies of each service, and what an operator does to them."""

import asyncio
import shutil
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import psutil
import yaml
from aiokafka.admin import NewPartitions

from benchmarks.chaos.service import blueprint
from benchmarks.chaos.traffic import until
from benchmarks.processes import Copy
from postroom.deployment import problems
from postroom.examples.acme import REGISTRY
from postroom.runtime.graph import Topic
from postroom.runtime.kafka.admin import cluster_state, create_topics
from postroom.runtime.kafka.transport import KafkaTransport
from postroom.runtime.transport import Partition
from postroom.schemas.task import Catalog
from tests.support.kafka import Cluster, Node, read_all

PREFIX = "chaos"
QUESTIONS, ANSWERS = f"{PREFIX}.questions", f"{PREFIX}.answers"
KEEPERS = ("front", "join")
PARTITIONS = 3


class Deployment:
    def __init__(self, cluster: Cluster, folder: Path, cleanup: ExitStack, flags: list[str]) -> None:
        self.cluster = cluster
        self.transport = KafkaTransport(cluster.address)
        self.calls = folder / "calls"
        self.calls.touch()
        self.copies: dict[str, list[Copy]] = {}
        self._folder = folder
        self._cleanup = cleanup
        self._flags = [f"--kafka={cluster.address}", f"--prefix={PREFIX}", f"--calls={self.calls}", *flags]
        self._blueprint = blueprint(PREFIX, registry=self._registry("channel"))

    async def start(self) -> None:
        await self._create_topics()
        for service in self._blueprint.graph.services:
            if service != "gateway":
                self.copies[service] = [self.spawn(service, f"{service}.{number}") for number in (0, 1)]
        await asyncio.gather(*(copy.ready(300) for copies in self.copies.values() for copy in copies))

    def spawn(self, service: str, name: str, channel: str = "channel") -> Copy:
        """`channel` is what this copy's registry calls that dimension."""
        log = self._folder / f"{name}.log"
        arguments = [service, f"--registry={self._registry(channel)}", "--model-seconds=0.1", *self._flags]
        copy = Copy(log, "benchmarks.chaos.service", *arguments, POSTROOM_STATE_DIR=str(log.with_suffix(".state")))
        self._cleanup.callback(copy.kill)
        return copy

    def wipe_state(self, copy: Copy) -> None:
        shutil.rmtree(copy.log.with_suffix(".state"))

    def memory_mb(self, service: str) -> float:
        return sum(psutil.Process(copy.process.pid).memory_info().rss for copy in self.copies[service]) / 1e6

    async def check(self) -> list[str]:
        """What `postroom check` finds wrong with the deployment."""
        return await problems(self._blueprint.registry, self.cluster.address, PREFIX)

    async def busiest_broker(self) -> Node:
        """One that has just come back leads no partition, and would hardly be missed."""
        async with self.transport.admin("looking") as admin:
            topics = await admin.describe_topics()
        led = Counter(partition["leader"] for topic in topics for partition in topic["partitions"])
        return max(self.cluster.brokers, key=lambda broker: led[broker.node_id])

    async def fence_front(self) -> bool:
        """Takes each of its transactional ids, as a successor would. Returns whether every partition started again."""

        def restarts() -> int:
            return sum(copy.log.read_text().count("starts again") for copy in self.copies["front"])

        async def take(transactional_id: str) -> None:
            await (await self.transport.producer(transactional_id)).aclose()

        async def have_all_restarted() -> bool:
            return restarts() >= before + PARTITIONS

        before = restarts()
        await asyncio.gather(*(take(f"{PREFIX}.front.{number}") for number in range(PARTITIONS)))
        return await until(have_all_restarted)

    async def add_a_partition(self, topic: str) -> bool:
        """Returns whether it came into use."""

        async def is_used() -> bool:
            await asyncio.sleep(0.5)
            return (await self._ends(topic)).get(Partition(topic, count), 0) > 0

        count = len(await self.transport.partitions([topic]))
        async with self.transport.admin("adding a partition") as admin:
            await admin.create_partitions({topic: NewPartitions(count + 1)})
        return await until(is_used)

    async def dimensions_published_by(self, team: str) -> set[str]:
        records = await read_all(self.transport, f"{PREFIX}.catalog.{team}")
        return {name for record in records for name in Catalog.model_validate_json(record.value).values}

    async def has_admitted_all(self) -> bool:
        """Whether admission's group has no lag, which is what an operator would look at."""
        async with self.transport.admin("reading the lag") as admin:
            committed = await admin.list_consumer_group_offsets(f"{PREFIX}.admission")
        positions = {Partition(*partition): max(at.offset, 0) for partition, at in committed.items()}
        return all(positions.get(partition, 0) == end for partition, end in (await self._ends(QUESTIONS)).items())

    async def recreate_questions(self) -> None:
        async with self.transport.admin("deleting a topic") as admin:
            await admin.delete_topics([QUESTIONS])
        await asyncio.sleep(1)
        if await self._create_topics() != [QUESTIONS]:
            raise RuntimeError(f"{QUESTIONS} was not created anew.")

    async def replicas_of_a_new_topic(self) -> int:
        name = f"{PREFIX}-{time.monotonic_ns()}"
        await create_topics(self.transport, [Topic(name, {})], 1, None)
        while not (topic := (await cluster_state(self.transport, [name])).topics.get(name)):
            await asyncio.sleep(0.1)
        return topic.replicas

    async def _ends(self, topic: str) -> dict[Partition, int]:
        return await self.transport.offsets_at(await self.transport.partitions([topic]), None)

    async def _create_topics(self) -> list[str]:
        return await create_topics(self.transport, self._blueprint.graph.topics, PARTITIONS, None)

    def _registry(self, channel: str) -> Path:
        """The example, with query results cached, so that the cores go to Kafka and the services and not to DuckDB."""
        if not (path := self._folder / f"{channel}.yaml").exists():
            registry = yaml.safe_load(REGISTRY.read_text())
            for connection in registry["connections"].values():
                connection["cache_s"] = 3_600
                connection["files"] = {name: str(REGISTRY.parent / file) for name, file in connection["files"].items()}
            for dimensions in (registry["dimensions"], registry["tables"]["media"]["dimensions"]):
                dimensions[channel] = dimensions.pop("channel")
            path.write_text(yaml.safe_dump(registry, sort_keys=False))
        return path
