"""Each service's CPU and memory, as the chart runs it: python -m benchmarks.sizing

Kafka has TLS and SCRAM, every span is exported, and the writer calls a scripted model through Gemini's SDK.
"""

import asyncio
import tempfile
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from postroom.client import Client
from postroom.schemas.question import Question
from tests.deploy.installation import installed
from tests.support.picks import every_claim

QUESTIONS = (
    "What was Verde's CTR in Western Europe last month?",
    "What did the Acme Pure stockouts in Western Europe cost us?",
    "Compare the Acme Pure Refill Launch spend with what the stockouts cost us",
)
BURST = 300


def cpu_seconds(pod):
    families = text_string_to_metric_families(httpx2.get(f"http://{pod.address('health')}/metrics").text)
    return next(family.samples[0].value for family in families if family.name == "process_cpu_seconds")


async def ask(servers, count):
    async with Client(servers) as client:
        questions = (Question(text=QUESTIONS[number % len(QUESTIONS)], user="maria") for number in range(count))
        answers = await asyncio.gather(*map(client.ask, questions))
    assert {answer.status for answer in answers} == {"answered"}


def measure(postroom):
    postroom.model.script(every_claim, role="writer")
    asyncio.run(ask(postroom.broker.address, len(QUESTIONS)))
    before = {name: cpu_seconds(pod) for name, pod in postroom.pods.items()}
    asyncio.run(ask(postroom.broker.address, BURST))
    for name, pod in postroom.pods.items():
        cpu_ms = (cpu_seconds(pod) - before[name]) / BURST * 1000
        print(f"{name:22}{cpu_ms:6.1f} ms a question{pod.peak_memory() / 2**20:6.0f} MiB at most")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, installed(Path(folder)) as installation:
        measure(installation)
