"""The faults and everyday operations. Each leaves the deployment whole again, and measures what askers noticed."""

import asyncio
import random
import signal
import time
from collections.abc import Awaitable, Callable, Iterator
from itertools import cycle
from math import inf

from benchmarks.chaos.deployment import ANSWERS, KEEPERS, QUESTIONS, Deployment
from benchmarks.chaos.measures import BYSTANDER, CATALOG, CHECK, FENCED_MEMORY, Measure, Readings
from benchmarks.chaos.traffic import Traffic, until
from benchmarks.chaos.workload import BY_CHANNEL, DEEP_QUEUE, DEEP_USER, FLOOD, WITHOUT_SUPPLY
from benchmarks.processes import Copy

BACKLOGS = ["deep-queue", "flood"]
"""What these send is worked off during the faults that follow them."""
KINDS = [
    *BACKLOGS,
    "freeze-broker",
    "add-partitions",
    "kill",
    "recreate-questions",
    "fence",
    "wipe",
    "kill-broker",
    "freeze",
    "restart",
    "roll-back",
]
"""Each is a method of Faults."""


class Faults:
    def __init__(
        self, deployment: Deployment, traffic: Traffic, chance: random.Random, say: Callable[[str], None]
    ) -> None:
        self.readings = Readings()
        self.failures: list[str] = []
        self._deployment = deployment
        self._traffic = traffic
        self._chance = chance
        self._say = say
        self._victims = {kind: self._services() for kind in ("kill", "restart", "freeze")}
        self._keepers = cycle(KEEPERS)

    async def cause(self, kind: str) -> None:
        await getattr(self, kind.replace("-", "_"))()
        await self.notice_crashes()

    async def notice_crashes(self) -> None:
        for copies in self._deployment.copies.values():
            for copy in copies:
                if copy.process.poll() is not None:
                    self.failures.append(f"{copy.log.stem} ended by itself, with status {copy.process.returncode}")
                    await _start_again(copy)

    async def calm(self) -> None:
        await self._note_gap("no fault")

    async def ease_off(self, most_open: int) -> None:
        self._traffic.most_open = most_open
        await self._note_gap("no fault, at full load")

    async def kill(self) -> None:
        await self._end(copy := self._victim("kill"), signal.SIGKILL)
        await self._note_gap("a copy is killed, and restarted on its state files", copy.log.stem)

    async def restart(self) -> None:
        await self._end(copy := self._victim("restart"), signal.SIGTERM)
        await self._note_gap("a copy is stopped, and restarted on its state files", copy.log.stem)

    async def wipe(self) -> None:
        """Both copies go, so that all of the state has to come from Kafka."""
        copies = self._deployment.copies[service := next(self._keepers)]
        for copy in copies:
            copy.kill()
            self._deployment.wipe_state(copy)
        await asyncio.gather(*map(_start_again, copies))
        await self._note_gap("front or join is killed, and restarted with no state files", service)

    async def freeze(self) -> None:
        """It wakes after the other copy has taken its partitions, and still believes that they are its own."""
        (copy := self._victim("freeze")).signal(signal.SIGSTOP)
        await self._traffic.recovered()
        copy.signal(signal.SIGCONT)
        await self._note_gap("a copy is frozen, then thawed", copy.log.stem)

    async def fence(self) -> None:
        before = self._deployment.memory_mb("front")
        self._require(await self._deployment.fence_front(), "front did not notice that it was fenced")
        await self._note_gap("front is fenced")
        self._note(FENCED_MEMORY, self._deployment.memory_mb("front") - before)

    async def kill_broker(self) -> None:
        (broker := await self._deployment.busiest_broker()).kill()
        await self._traffic.recovered()
        replicas = await self._deployment.replicas_of_a_new_topic()
        self._require(replicas == 3, f"a topic that was created with a broker down has {replicas} replicas")
        await self._deployment.cluster.heal()
        await self._note_gap("a broker is killed, then restarted", f"node {broker.node_id}")

    async def freeze_broker(self) -> None:
        """It stays frozen until the services have recovered without it."""
        (broker := await self._deployment.busiest_broker()).freeze()
        await asyncio.gather(
            self._note_gap("a broker is frozen", f"node {broker.node_id}"), self._time(CHECK, self._deployment.check())
        )
        problems = await self._deployment.check()
        self._require(not problems, f"with a broker frozen, `check` says: {problems}")
        await self._deployment.cluster.heal()
        await self._note_gap("the frozen broker is thawed", f"node {broker.node_id}")

    async def add_partitions(self) -> None:
        is_used = await asyncio.gather(*map(self._deployment.add_a_partition, (QUESTIONS, ANSWERS)))
        self._require(all(is_used), "a partition that was added got no records")
        await self._note_gap("`questions` and `answers` gain a partition")

    async def recreate_questions(self) -> None:
        """Deleting a topic deletes its records, so sending waits until front has admitted them. Their turns go on."""
        async with self._traffic.paused():
            self._require(await until(self._deployment.has_admitted_all), "front did not admit every question")
            await self._deployment.recreate_questions()
        await self._note_gap("`questions` is deleted and created again")

    async def deep_queue(self) -> None:
        await self._traffic.send([DEEP_QUEUE], DEEP_USER)
        await self._note_gap("100 questions of 8 KB are queued in one conversation")

    async def flood(self) -> None:
        """One user floods a team that has no specialist, and another asks elsewhere."""

        async def ask_elsewhere() -> None:
            await self._traffic.answered(await self._traffic.send(WITHOUT_SUPPLY, "maria"))

        stopped = self._deployment.copies["specialist:supply"]
        await asyncio.gather(*(asyncio.to_thread(copy.stop) for copy in stopped))
        await self._traffic.send(FLOOD, "bulk")
        for _ in range(3):
            await self._time(BYSTANDER, ask_elsewhere())
            await asyncio.sleep(1)
        await asyncio.gather(*map(_start_again, stopped))
        self._traffic.excuse_gaps()  # Whoever asked that team meanwhile had to wait for it.
        await self._note_gap("the flooded team is back")

    async def roll_back(self) -> None:
        """A specialist runs for a while with a dimension renamed, and then only the earlier copies are left."""

        async def is_understood() -> bool:
            await asyncio.sleep(0.5)
            await self._traffic.answered(asked := await self._traffic.send([BY_CHANNEL], "maria", may_be_refused=True))
            return not asked[0].was_refused

        renamed = self._deployment.spawn("specialist:marketing", "specialist:marketing.renamed", channel="medium")
        await renamed.ready()
        await self._traffic.recovered()
        published = await self._deployment.dimensions_published_by("marketing")
        self._require("medium" in published, "the renamed dimension did not reach the catalog's readers")
        await asyncio.to_thread(renamed.stop)
        await self._time(CATALOG, until(is_understood))
        await self._note_gap("a specialist with a renamed dimension comes and goes")

    async def _end(self, copy: Copy, number: signal.Signals) -> None:
        """It comes back only after the other copy has done its work, so its state files are out of date."""
        copy.signal(number)
        await self._traffic.recovered()
        await _start_again(copy)

    async def _note_gap(self, during: str, victim: str = "") -> None:
        await self._traffic.recovered()
        self._note(Measure.gap(during), self._traffic.take_longest_gap(), victim)

    async def _time(self, measure: Measure, waiting: Awaitable[object]) -> None:
        started = time.monotonic()
        self._note(measure, inf if await waiting is False else time.monotonic() - started)

    def _note(self, measure: Measure, value: float, victim: str = "") -> None:
        self.readings.add(measure, value)
        self._say(f"{measure.name}{f' ({victim})' * bool(victim)}: {measure.shown(value)}")

    def _require(self, condition: bool, otherwise: str) -> None:
        if not condition:
            self.failures.append(otherwise)

    def _victim(self, kind: str) -> Copy:
        return self._chance.choice(self._deployment.copies[next(self._victims[kind])])

    def _services(self) -> Iterator[str]:
        """Every other victim is a keeper, since those hurt most. The first is front."""
        others = [service for service in self._deployment.copies if service not in KEEPERS]
        for keeper in cycle(KEEPERS):
            yield from (keeper, self._chance.choice(others))


async def _start_again(copy: Copy) -> None:
    await copy.exited()
    copy.start()
    await copy.ready()
