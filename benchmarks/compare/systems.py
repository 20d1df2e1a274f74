"""Starts each system as real processes, and measures all of them together."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks.compare.questions import Asked, questions, verify
from benchmarks.compare.stubs import blueprint
from benchmarks.processes import ROOT, Copy
from postroom.runtime.kafka.admin import create_topics
from postroom.runtime.kafka.transport import KafkaTransport

SERVICES = [service for service in blueprint().graph.services if service != "gateway"]
PARTITIONS = 4


@dataclass(frozen=True)
class Round:
    answers: list[dict]
    model_calls: int
    elapsed_s: float
    cpu_s: dict[str, float]

    @property
    def cpu_ms(self) -> float:
        """For each question."""
        return 1_000 * sum(self.cpu_s.values()) / len(self.answers)

    @property
    def median_s(self) -> float:
        return statistics.median(answer["seconds"] for answer in self.answers)

    @property
    def per_second(self) -> float:
        return len(self.answers) / self.elapsed_s


@dataclass
class System:
    driver: subprocess.Popen
    others: dict[str, int]
    """The name and id of each process, besides the driver, whose CPU and whose children's CPU count."""
    unasked: Iterator[Asked] = field(default_factory=questions)
    """Every system gets the same ones, and each round goes on where the last one stopped."""

    def ask(self, count: int, in_flight: int, form: str = "text") -> Round:
        """Verifies every answer, and the number of model calls."""
        asked = list(islice(self.unasked, count))
        measured = self.send([each.sent(form) for each in asked], in_flight)
        verify(asked, form, measured.answers, measured.model_calls)
        return measured

    def send(self, questions: list[dict], in_flight: int) -> Round:
        line = json.dumps([questions, in_flight])
        before, started = self._cpu_s(), time.perf_counter()
        print(line, file=self.driver.stdin, flush=True)
        if not (reply := self.driver.stdout.readline()):
            raise RuntimeError(f"{self.driver.args} failed")
        elapsed, after = time.perf_counter() - started, self._cpu_s()
        return Round(*json.loads(reply), elapsed, {name: after[name] - before[name] for name in after})

    def idle_share(self, seconds: float) -> float:
        """Of one core, while nobody asks."""
        before = sum(self._cpu_s().values())
        time.sleep(seconds)
        return (sum(self._cpu_s().values()) - before) / seconds

    def peak_mb(self) -> dict[str, float]:
        """Of each service."""
        return {name: peak_mb(pid) for name, pid in self.others.items() if name != "broker"}

    def _cpu_s(self) -> dict[str, float]:
        return {name: _cpu_s_of_tree(pid) for name, pid in {"driver": self.driver.pid, **self.others}.items()}


def peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1_024


def _cpu_s_of_tree(pid: int) -> float:
    root, total = psutil.Process(pid), 0.0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # Its own, and that of the children that have ended.
    return total


@contextmanager
def _driver(python: object, module: str, *arguments: object) -> Iterator[subprocess.Popen]:
    command = [str(part) for part in (python, "-m", f"benchmarks.compare.{module}", *arguments)]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
        try:
            yield driver
        finally:
            driver.kill()


@contextmanager
def peer(python: Path, name: str, postgres: object, model_seconds: float = 0) -> Iterator[System]:
    [(backend,)] = postgres.execute("select pid from pg_stat_activity where backend_type = 'checkpointer'")
    with _driver(python, f"peers.on_{name}", postgres.dsn(), model_seconds) as driver:
        yield System(driver, {"postgres": psutil.Process(backend).ppid()})


@contextmanager
def postroom(
    broker: object, logs: Path, kind: str = "stubs", writers: int = 1, **environment: object
) -> Iterator[System]:
    """`kind` is `stubs`, `example` for the product as users run it, or `floor` for no services at all."""
    prefix = f"bench-{uuid.uuid4().hex[:6]}"
    environment |= {"POSTROOM_KAFKA": broker.address, "POSTROOM_PREFIX": prefix}
    asyncio.run(create_topics(KafkaTransport(broker.address), blueprint(prefix).graph.topics, PARTITIONS, None))
    command = ["benchmarks.compare.stubs"] if kind == "stubs" else ["postroom", "run"]
    with patch.dict(os.environ, {name: str(value) for name, value in environment.items()}), ExitStack() as stack:
        copies = {}
        for number, service in enumerate([] if kind == "floor" else [*SERVICES, *["writer"] * (writers - 1)]):
            name = f"{service} {number}" if service in copies else service
            copies[name] = Copy(logs / f"{prefix}.{name}.log", *command, service)
            stack.callback(copies[name].stop)
        for copy in copies.values():
            asyncio.run(copy.ready())
        module = "floor" if kind == "floor" else "on_postroom"
        pids = {name: copy.process.pid for name, copy in copies.items()}
        yield System(stack.enter_context(_driver(sys.executable, module)), {"broker": broker.process.pid, **pids})
