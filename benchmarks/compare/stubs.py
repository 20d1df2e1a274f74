"""Postroom's real services around stub models and constant specialists. Run it with a service's name."""

import asyncio
import json
import logging
import os
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta

from benchmarks.compare.questions import FIRST_DAY, TODAY, USERS, VALUES
from benchmarks.compare.workload import MEASURES, draft, take_a_models_time
from postroom import Catalog, Reply, Task
from postroom.cli.options import run
from postroom.cli.run import serve_until_signal
from postroom.deployment import Blueprint
from postroom.models.interface import Completion, Prompt
from postroom.runtime.observe.health import Health
from postroom.schemas.answer import Usage
from postroom.schemas.registry import Registry
from postroom.settings import Settings


def registry(more_measures: int = 0) -> Registry:
    def measure(team: str) -> dict[str, str]:
        return {"table": team, "sql": "sum(amount)", "unit": "EUR"}

    table = {"connection": "unused", "time": "day", "dimensions": {name: name for name in VALUES}}
    return Registry(
        version=1,
        name="Benchmark",
        calendar={"today": TODAY},
        teams={team: {"members": users} for team, users in USERS.items()},
        connections={"unused": {"engine": "duckdb"}},
        tables={team: {**table, "owner": team} for team in MEASURES},
        measures={
            name: measure(team) | {"synonyms": [synonym]}
            for team in MEASURES
            for name, synonym in MEASURES[team].items()
        }
        | {f"metric_{word(number)}": measure("supply") for number in range(more_measures)},
    )


def word(number: int) -> str:
    return "".join(["ba", "ce", "di", "fo", "gu", "ha", "ke", "li", "mo", "nu"][int(digit)] for digit in f"{number:05}")


@dataclass
class StubModel:
    name: str
    seconds: float
    slots: asyncio.Semaphore | None = None
    provider: str = "stub"

    async def complete(self, prompt: Prompt, timeout_s: float) -> Completion:
        async with self.slots or nullcontext():
            await take_a_models_time(self.seconds)
        text = json.dumps({"readings": []}) if prompt.schema else draft(json.loads(prompt.content)["replies"])
        return Completion(text, Usage(model_calls=1))


@dataclass
class ConstantSpecialist:
    team: str
    brands: list[str]

    async def __call__(self, task: Task) -> list[Reply]:
        """In words, so that the strong model is called for every question, as it is in the peers."""
        return [Reply(token=task.token, queries=task.queries, text=draft([self.team]))]

    async def catalog(self) -> list[Catalog]:
        dates = {"first_date": FIRST_DAY, "last_date": TODAY - timedelta(days=1)}
        return [Catalog(table=self.team, edition="1", values=VALUES | {"brand": self.brands}, **dates)]

    def close(self) -> None:
        """Holds nothing."""


def blueprint(prefix: str = "postroom", more_measures: int = 0, more_brands: int = 0) -> Blueprint:
    """Every text gets a second opinion, so that it costs two model calls as it does in the peers."""
    seconds, slots = float(os.getenv("STUB_MODEL_SECONDS", "0")), int(os.getenv("STUB_WRITER_SLOTS", "0"))
    models = {
        "extract": StubModel("small", 0 if slots else seconds),
        "writer": StubModel("strong", seconds, asyncio.Semaphore(slots) if slots else None),
    }
    brands = [*VALUES["brand"], *(word(number).title() for number in range(more_brands))]
    return Blueprint(
        registry(more_measures),
        prefix,
        settings=Settings(always_rewrite=True),
        models=models.get,
        specialists=lambda registry, team, clock: ConstantSpecialist(team, brands),
    )


if __name__ == "__main__":
    logging.basicConfig(level=logging.CRITICAL)
    logging.getLogger("postroom").setLevel(logging.INFO)
    run(
        serve_until_signal(
            blueprint(os.environ["POSTROOM_PREFIX"]), os.environ["POSTROOM_KAFKA"], sys.argv[1:], Health()
        )
    )
