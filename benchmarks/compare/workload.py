"""What every system shares: the teams, the stub models and the driver. The peers import it, so it imports little."""

import asyncio
import json
import os
import random
import sys
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable

MEASURES = {
    "marketing": {"spend": "media cost", "revenue": "takings", "discounts": "rebates", "commissions": "agency fees"},
    "supply": {"penalties": "fines", "freight": "haulage", "storage": "warehousing", "refunds": "reimbursements"},
}
"""Each team's measures, each with a synonym."""
FIGURES = {"marketing": 283_590, "supply": 51_331}
calls = Counter()
"""The model calls of the round that is being asked."""
SPREAD = float(os.getenv("STUB_MODEL_SPREAD", "0"))
"""By what share a call may be shorter or longer than its mean."""


def teams_in(text: str) -> list[str]:
    """All the reading that a peer's stub model does."""
    text = text.lower()
    return [team for team, names in MEASURES.items() if any(word in text for pair in names.items() for word in pair)]


def draft(teams: Iterable[str]) -> str:
    return " ".join(f"For {team}, it came to EUR {FIGURES[team]:,}." for team in sorted(teams))


async def take_a_models_time(seconds: float) -> None:
    await asyncio.sleep(seconds * random.uniform(1 - SPREAD, 1 + SPREAD))


async def call_model(seconds: float) -> None:
    calls["model"] += 1
    await take_a_models_time(seconds)


async def drive(ask: Callable[[dict, str], Awaitable[dict]]) -> None:
    """Each line of input is a round of questions. Its line of output has their answers, for the caller to verify."""

    async def asker(waiting, answers):
        for place, question in waiting:
            started = time.perf_counter()
            answers[place] = await ask(question, uuid.uuid4().hex) | {"seconds": time.perf_counter() - started}

    while line := await asyncio.to_thread(sys.stdin.readline):
        questions, in_flight = json.loads(line)
        waiting, answers = enumerate(questions), [None] * len(questions)
        await asyncio.gather(*(asker(waiting, answers) for _ in range(in_flight)))
        print(json.dumps([answers, calls.pop("model", 0)]), flush=True)
