"""Times a "why" and an overview on a million rows, from the question's text to its Answer, in one process."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.causes import worlds
from benchmarks.causes.trials import registry_of
from postroom import Client, Question
from postroom.deployment import Blueprint, in_process

QUESTIONS = ("Why did revenue drop in June?", "Why did conversion drop in June?", "How did we do in June?")
_RUNS = 5


async def time_a_million_rows() -> None:
    """All the rows lie in the two months that are compared, so no query can skip any."""
    with TemporaryDirectory() as folder:
        with duckdb.connect(path := Path(folder, "million.duckdb")) as database:
            worlds.fill(database, 1, 520_000)
            cause = worlds.Cause([{"region": "Region 2", "payment": "Payment 1"}], volume=0.5, rate=0.5)
            worlds.plant(database, 1, cause, is_of_rate=False)
            [(rows,)] = database.execute("select count(*) from sales").fetchall()
        blueprint = Blueprint(registry_of(path, list(worlds.NAMES)), models=lambda _: None)
        async with in_process(blueprint) as process, Client(process.transport) as client:
            await client.ask(Question(text="visits", user="ana"))
            print(f"{rows:,} rows, {len(worlds.NAMES)} dimensions")
            for text in QUESTIONS:
                walls, cpus = zip(*[await _timed(client, text) for _ in range(_RUNS)], strict=True)
                print(f"{text:34} first {walls[0]:.2f} s, median {median(walls):.2f} s, CPU {median(cpus):.2f} s")


async def _timed(client: Client, text: str) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    answer = await client.ask(Question(text=text, user="ana", conversation=str(wall)))
    if answer.status != "answered":
        raise RuntimeError(answer.text)
    return time.perf_counter() - wall, time.process_time() - cpu
