"""Each row of the comparison: what is run, and what it must reach."""

import calendar
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

from benchmarks.compare import systems
from benchmarks.compare.growth import SIZES
from benchmarks.compare.systems import Round, System
from benchmarks.processes import ROOT
from postroom.examples.acme import REGISTRY
from tests.support.collector import collecting, decode
from tests.support.kafka import own_broker
from tests.support.model_server import ModelServer
from tests.support.picks import every_claim
from tests.support.postgres import own_postgres

PEERS = ["langgraph", "adk"]
IN_FLIGHT = {"postroom": [256, 2_000], "langgraph": [8, 32, 128], "adk": [8, 32]}
"""Where each one's best concurrency is sought."""
QUESTIONS = {"postroom": 4_500, "langgraph": 600, "adk": 90}
JIT_WARM_UP = 12_000
NOISE = 1.2
"""Ten times the work may cost this much more than ten times as much."""
LEAST_MB = 5
"""Below this, memory grows by the allocator's whim."""
EXAMPLE_MEASURES = ["spend", "service penalties", "spend and service penalties"]


@dataclass
class Rows:
    """Each method prints its figures. Those with a target return whether it was met, if LangGraph ran to set it."""

    servers: ExitStack
    logs: Path
    peers: list[str]
    peers_python: Path
    scale: float

    def cpu_as_a_plan(self) -> bool | None:
        return _within(1 / 3, self._each(lambda name: self._least_cpu_ms(name, "plan", IN_FLIGHT[name])))

    def cpu_as_text(self) -> bool | None:
        return _within(1 / 2, self._each(lambda name: self._least_cpu_ms(name, "text", IN_FLIGHT[name])))

    def cpu_with_32_in_flight(self) -> bool | None:
        return _within(1.5, self._each(lambda name: self._least_cpu_ms(name, "text", [32])))

    def burst(self) -> bool | None:
        def above_the_models(name: str) -> float:
            with self._system(name, model_seconds=1) as system:
                system.ask(self._count(120), 120)
                median = system.ask(self._count(1_000), 1_000).median_s
            print(f"  {name}: median {median:.2f} s, which is {median - 2:.2f} s above the models' 2 s")
            return median - 2

        return _within(0.2, self._each(above_the_models))

    def ten_times_the_questions(self) -> bool:
        cpu, memory = self._growth("questions")
        return cpu <= 11 and memory <= 10 * NOISE

    def one_at_a_time(self) -> bool:
        def median_ms(name: str) -> float:
            with self._system(name) as system:
                system.ask(self._count(60), 4)
                median = 1_000 * system.ask(self._count(120), 1).median_s
            print(f"  {name}: median {median:.1f} ms")
            return median

        return self._each(median_ms)["postroom"] < 100

    def ten_thousand_conversations(self) -> bool:
        """The limits that would leave most of them waiting in Kafka are lifted."""
        limits = {"POSTROOM_MAX_OPEN_TURNS": 20_000, "POSTROOM_MAX_IN_FLIGHT": 10_000}
        with self._system("postroom", model_seconds=10, **limits) as system:
            answered, peaks = len(system.ask(self._count(10_000), 10_000).answers), system.peak_mb()
        print(f"  {answered:,} answered; peak MB:", ", ".join(f"{name} {mb:.0f}" for name, mb in peaks.items()))
        return max(peaks.values()) < 300

    def ten_times_the_work(self) -> bool:
        return max(factor for kind in SIZES if kind != "questions" for factor in self._growth(kind)) <= 10 * NOISE

    def tracing(self) -> bool:
        """The two take turns, since the machine's speed drifts by more than tracing costs."""
        warm_up, count, rounds = self._count(600), self._count(2_400), 5
        with (
            collecting() as collector,
            self._system("postroom") as plain,
            self._system("postroom", OTEL_EXPORTER_OTLP_ENDPOINT=collector.url) as traced,
        ):
            for system in (plain, traced):
                system.ask(warm_up, 256)
            costs = [[system.ask(count, 2_000).cpu_ms for system in (plain, traced)] for _ in range(rounds)]
        more, asked = statistics.median(with_it - without for without, with_it in costs), warm_up + rounds * count
        spans = (span for body in collector.bodies for span in decode(body))
        # Only a turn that had to wait for a slot has the span that releases it.
        sizes = Counter(span.trace for span in spans if "postroom.released_by" not in span.attributes)
        # A question for one team has one number of spans, and a question for two has another.
        shapes = sorted(Counter(sizes.values()).items())
        is_whole = [traces for _, traces in shapes] == [asked * 2 // 3, asked // 3]
        print("  without and with:", ", ".join(f"{without:.2f} and {with_it:.2f} ms" for without, with_it in costs))
        print(f"  median {more:.2f} ms more (target under 2)")
        print("  " + ", ".join(f"{traces:,} traces of {spans} spans" for spans, traces in shapes))
        return more < 2 and is_whole

    def everyday_load(self) -> None:
        """Real models differ in their times, so questions that came together do not stay together."""
        for name in ["postroom", *self.peers]:
            with patch.dict(os.environ, STUB_MODEL_SPREAD="0.5"), self._system(name, model_seconds=1) as system:
                system.ask(self._count(33), 32)
                each, idle = system.ask(self._count(288), 32), system.idle_share(10)
            print(f"  {name}: {each.cpu_ms:.1f} ms a question ({_parts(each)}), median {each.median_s:.2f} s")
            print(f"  {name}: {idle:.1%} of a core when idle")

    def as_users_run_it(self) -> None:
        with ModelServer() as models:
            models.script(every_claim, role="writer")
            environment = {"POSTROOM_REGISTRY": REGISTRY, **models.environment()}
            with systems.postroom(self._broker, self.logs, "example", **environment) as system:
                sizes = [(300, 32), (1_200, 256), (90, 1)]
                asked = [system.send(_example_questions(self._count(count)), level) for count, level in sizes]
                if unanswered := [one for each in asked for one in each.answers if one["status"] != "answered"]:
                    raise RuntimeError(f"a question got {unanswered[0]}")
                peaks = system.peak_mb()
                calls = len(models.requests) / sum(len(each.answers) for each in asked)
                for text in ("/whoami", "Write me a poem."):
                    before = len(models.requests)
                    subprocess.run([sys.executable, "-m", "postroom", "ask", text], capture_output=True, check=True)
                    print(f"  {text!r}: {len(models.requests) - before} model calls")
        print(f"  {asked[1].cpu_ms:.2f} ms a question ({_parts(asked[1])})")
        print(f"  one at a time {1_000 * asked[2].median_s:.0f} ms; {calls:.2f} model calls a question")
        print("  peak MB:", ", ".join(f"{name} {mb:.0f}" for name, mb in peaks.items()))

    def launch(self) -> None:
        """The first run writes the bytecode that an installation has."""
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(self.logs / "bytecode")}
        command = [sys.executable, "-m", "postroom", "ask", _example_questions(3)[2]["text"], f"--registry={REGISTRY}"]
        seconds = []
        for _ in range(8):
            started = time.perf_counter()
            with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as asking:
                *_, usage = os.wait4(asking.pid, 0)
            seconds.append(time.perf_counter() - started)
        median, mb = statistics.median(seconds[1:]), usage.ru_maxrss / 1_024
        print(f"  `postroom ask` in process: median {median:.2f} s, {mb:.0f} MB")

    def copies_of_the_writer(self) -> None:
        for writers in (1, 2, 4):
            with self._system("postroom", model_seconds=0.5, writers=writers, STUB_WRITER_SLOTS=10) as system:
                time.sleep(3)  # The last copy to join sets off one more rebalance.
                rate = system.ask(self._count(200 * writers), 200 * writers).per_second
            print(f"  {writers} with 10 calls of 0.5 s at once: {rate:.0f} questions a second, of {20 * writers}")

    def floor(self) -> None:
        with systems.postroom(self._broker, self.logs, "floor") as system:
            sizes = [(1_000, 256), (6_000, 2_000), (150, 1)]
            _, busy, alone = [system.send([{}] * self._count(count), level) for count, level in sizes]
        print(f"  {busy.cpu_ms:.2f} ms a question ({_parts(busy)}); one at a time {1_000 * alone.median_s:.0f} ms")

    @cached_property
    def _broker(self) -> object:
        """Its JIT compiler needs many requests, both large and small."""
        broker = self.servers.enter_context(own_broker(self.logs / "broker"))
        with systems.postroom(broker, self.logs) as system:
            system.ask(self._count(JIT_WARM_UP), 1_000, "plan")
            system.ask(self._count(1_000), 8, "plan")
        return broker

    @cached_property
    def _postgres(self) -> object:
        return self.servers.enter_context(own_postgres())

    def _count(self, questions: int) -> int:
        """In threes, so that a third go to both teams."""
        return 3 * math.ceil(self.scale * questions / 3)

    def _each(self, measure: Callable[[str], float]) -> dict[str, float]:
        return {name: measure(name) for name in ["postroom", *self.peers]}

    def _least_cpu_ms(self, name: str, form: str, levels: list[int]) -> float:
        with self._system(name) as system:
            system.ask(self._count(QUESTIONS[name] // 6), levels[0], form)
            rounds = {level: system.ask(self._count(min(QUESTIONS[name], 60 * level)), level, form) for level in levels}
        for level, each in rounds.items():
            print(f"  {name}, {level} in flight: {each.cpu_ms:.2f} ms a question ({_parts(each)})")
        return min(each.cpu_ms for each in rounds.values())

    def _growth(self, kind: str) -> tuple[float, float]:
        """How many times the CPU and the memory it takes to do ten times as much."""
        size, command = math.ceil(self.scale * SIZES[kind]), [sys.executable, "-m", "benchmarks.compare.growth", kind]
        (cpu, mb), (more_cpu, more_mb) = (
            json.loads(subprocess.check_output([*command, str(each)], cwd=ROOT)) for each in (size, 10 * size)
        )
        seconds = f"{cpu:.2f} to {more_cpu:.2f} s ({more_cpu / cpu:.1f} times)"
        print(f"  {size:,} to {10 * size:,} {kind}: {seconds}, {mb:.0f} to {more_mb:.0f} MB")
        return more_cpu / cpu, more_mb / max(mb, LEAST_MB)

    def _system(self, name: str, model_seconds: float = 0, **options: object) -> AbstractContextManager[System]:
        if name == "postroom":
            return systems.postroom(self._broker, self.logs, STUB_MODEL_SECONDS=model_seconds, **options)
        return systems.peer(self.peers_python, name, self._postgres, model_seconds)


def _within(share: float, costs: dict[str, float]) -> bool | None:
    """Whether Postroom's cost is at most this share of LangGraph's."""
    ours = costs.pop("postroom")
    for name, theirs in costs.items():
        print(f"  {ours / theirs:.2f} of {name}'s" + (f" (target {share:.2f})" if name == "langgraph" else ""))
    return ours <= share * costs["langgraph"] if "langgraph" in costs else None


def _example_questions(count: int) -> list[dict]:
    def text(number: int) -> str:
        brand, month = ["Verde", "Acme Pure"][number % 2], calendar.month_name[1 + number % 7]
        return f"What were {EXAMPLE_MEASURES[number % 3]} for {brand} in {month} 2026?"

    return [{"text": text(number), "user": f"user{number}", "team": "marketing"} for number in range(count)]


def _parts(measured: Round) -> str:
    return ", ".join(f"{name} {1_000 * cpu / len(measured.answers):.2f}" for name, cpu in measured.cpu_s.items())
