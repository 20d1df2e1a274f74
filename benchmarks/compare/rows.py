"""Each row of the comparison: what is run, and what it must reach."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.compare import systems
from benchmarks.compare.growth import SIZES
from benchmarks.compare.on_postroom import example_question
from benchmarks.compare.systems import Round, System
from benchmarks.processes import ROOT
from postroom.examples.acme import REGISTRY
from tests.support.collector import collecting, decode
from tests.support.model_server import ModelServer
from tests.support.picks import every_claim

IN_FLIGHT = {"postroom": [32, 256, 2_000], "langgraph": [8, 32, 128], "adk": [8, 32]}
QUESTIONS = {"postroom": 6_000, "langgraph": 900, "adk": 180}
JIT_WARM_UP = 20_000
NOISE = 1.2
"""Ten times the work may cost this much more than ten times as much."""
LEAST_MB = 5
"""Below this, memory grows by the allocator's whim."""


@dataclass
class Rows:
    """Each method prints its figures. Those with a target return whether it was met."""

    broker: object
    postgres: object
    peers_python: Path
    logs: Path

    def warm_up(self) -> None:
        """The broker's JIT compiler needs many requests, both large and small."""
        with self._system("postroom") as system:
            system.ask(JIT_WARM_UP, 1_000)
            system.ask(1_000, 8)

    def cpu(self) -> bool:
        best = {}
        for name, levels in IN_FLIGHT.items():
            with self._system(name) as system:
                system.ask(QUESTIONS[name] // 6, levels[1])
                rounds = {level: system.ask(min(QUESTIONS[name], 60 * level), level) for level in levels}
            best[name] = min(each.cpu_ms for each in rounds.values())
            for level, each in rounds.items():
                print(f"  {name}, {level} in flight: {each.cpu_ms:.2f} ms a question ({_parts(each)})")
        ratios = {name: best[name] / best["postroom"] for name in ("langgraph", "adk")}
        print(f"  1/{ratios['langgraph']:.1f} of LangGraph (target 1/3), 1/{ratios['adk']:.1f} of ADK (target 1/12)")
        return ratios["langgraph"] >= 3 and ratios["adk"] >= 12

    def burst(self) -> bool:
        medians = {}
        for name in IN_FLIGHT:
            with self._system(name, model_seconds=1) as system:
                system.ask(100, 100)
                medians[name] = system.ask(1_000, 1_000).median_s
            print(f"  {name}: median {medians[name]:.2f} s")
        print(f"  1/{medians['langgraph'] / medians['postroom']:.1f} of LangGraph (target 1/4); the ideal is 2 s")
        return 4 * medians["postroom"] <= medians["langgraph"]

    def one_at_a_time(self) -> bool:
        medians = {}
        for name in IN_FLIGHT:
            with self._system(name) as system:
                system.ask(60, 4)
                medians[name] = 1_000 * system.ask(150, 1).median_s
            print(f"  {name}: median {medians[name]:.1f} ms")
        return medians["postroom"] < 100

    def ten_thousand_conversations(self) -> bool:
        """The limits that would leave most of them waiting in Kafka are lifted."""
        limits = {"POSTROOM_MAX_OPEN_TURNS": 20_000, "POSTROOM_MAX_IN_FLIGHT": 10_000}
        with self._system("postroom", model_seconds=10, **limits) as system:
            answered, peaks = len(system.ask(10_000, 10_000).seconds), system.peak_mb()
        print(f"  {answered:,} answered; peak MB:", ", ".join(f"{name} {mb:.0f}" for name, mb in peaks.items()))
        return answered == 10_000 and max(peaks.values()) < 300

    def ten_times_the_work(self) -> bool:
        def measure(kind: str, size: int) -> list[float]:
            command = [sys.executable, "-m", "benchmarks.compare.growth", kind, str(size)]
            return json.loads(subprocess.check_output(command, cwd=ROOT))

        factors = []
        for kind, size in SIZES.items():
            (cpu, mb), (more_cpu, more_mb) = measure(kind, size), measure(kind, 10 * size)
            factors += [more_cpu / cpu, more_mb / max(mb, LEAST_MB)]
            print(f"  {size:,} to {10 * size:,} {kind}: {cpu:.2f} to {more_cpu:.2f} s, {mb:.0f} to {more_mb:.0f} MB")
        return max(factors) <= 10 * NOISE

    def tracing(self) -> bool:
        def cost(**environment: str) -> float:
            with self._system("postroom", **environment) as system:
                system.ask(warm_up, 256)
                return system.ask(count, 2_000).cpu_ms

        warm_up, count = 600, QUESTIONS["postroom"]
        with collecting() as collector:
            plain, traced = cost(), cost(OTEL_EXPORTER_OTLP_ENDPOINT=collector.url)
        sizes = Counter(span.trace for body in collector.bodies for span in decode(body))
        # A question for one team has one number of spans, and a question for two has another.
        shapes = sorted(Counter(sizes.values()).items())
        is_whole = [traces for _, traces in shapes] == [(warm_up + count) * 2 // 3, (warm_up + count) // 3]
        print(f"  {plain:.2f} ms without, {traced:.2f} ms with: {traced - plain:.2f} ms more (target under 2)")
        print("  " + ", ".join(f"{traces:,} traces of {spans} spans" for spans, traces in shapes))
        return traced - plain < 2 and is_whole

    def as_users_run_it(self) -> None:
        with ModelServer() as models:
            models.script(every_claim, role="writer")
            environment = {"POSTROOM_REGISTRY": REGISTRY, **models.environment()}
            with systems.postroom(self.broker, self.logs, "example", **environment) as system:
                asked = [system.ask(*size) for size in [(300, 32), (1_500, 256), (100, 1)]]
                peaks = system.peak_mb()
                calls = len(models.requests) / sum(len(each.seconds) for each in asked)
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
        command = [sys.executable, "-m", "postroom", "ask", example_question(2), f"--registry={REGISTRY}"]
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
                rate = system.ask(300 * writers, 300 * writers).per_second
            print(f"  {writers} with 10 calls of 0.5 s at once: {rate:.0f} questions a second, of {20 * writers}")

    def floor(self) -> None:
        with systems.postroom(self.broker, self.logs, "floor") as system:
            system.ask(1_000, 256)
            busy, alone = system.ask(6_000, 2_000), system.ask(150, 1)
        print(f"  {busy.cpu_ms:.2f} ms a question ({_parts(busy)}); one at a time {1_000 * alone.median_s:.0f} ms")

    def _system(self, name: str, model_seconds: float = 0, **options: object) -> AbstractContextManager[System]:
        if name == "postroom":
            return systems.postroom(self.broker, self.logs, STUB_MODEL_SECONDS=model_seconds, **options)
        return systems.peer(self.peers_python, name, self.postgres, model_seconds)


def _parts(measured: Round) -> str:
    return ", ".join(f"{name} {1_000 * cpu / len(measured.seconds):.2f}" for name, cpu in measured.cpu_s.items())
