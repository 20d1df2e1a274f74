"""The real services on the example registry, with a writer model that waits and counts its calls."""

import argparse
import asyncio
import logging
from dataclasses import dataclass
from pathlib import Path

from postroom.cli.options import run
from postroom.cli.run import serve_until_signal
from postroom.deployment import Blueprint
from postroom.examples.acme import REGISTRY
from postroom.models.interface import Completion, Prompt
from postroom.registry.load import load_registry
from postroom.runtime.kafka.noise import quieten_aiokafka
from postroom.runtime.kafka.producer import KafkaProducer
from postroom.runtime.observe.health import Health
from postroom.schemas.answer import Usage


@dataclass
class CountingModel:
    calls: Path
    """Grows by a byte a call, so the count survives a kill."""
    seconds: float = 0.0
    name: str = "counting"
    provider: str = "stub"

    async def complete(self, prompt: Prompt, timeout_s: float) -> Completion:
        with self.calls.open("ab") as calls:
            calls.write(b".")
        await asyncio.sleep(self.seconds)
        return Completion("Here is what the data shows.", Usage(model_calls=1))


def blueprint(prefix: str, writer: CountingModel | None = None, registry: Path = REGISTRY) -> Blueprint:
    return Blueprint(load_registry(registry), prefix, models=lambda role: writer if role == "writer" else None)


def break_commit_order() -> None:
    """Commits a keeper's state and position before its outputs, to show that the run notices what that loses."""
    send = KafkaProducer.send

    async def in_the_wrong_order(self, records):
        offsets = {}
        if states := [record for record in records if record.topic.endswith(".state")]:
            offsets = await send(self, states)
            await asyncio.sleep(0.2)
        return offsets | await send(self, [record for record in records if record not in states])

    KafkaProducer.send = in_the_wrong_order


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("services", nargs="+")
    parser.add_argument("--kafka", required=True)
    parser.add_argument("--prefix", required=True)
    parser.add_argument("--registry", type=Path, default=REGISTRY)
    parser.add_argument("--calls", type=Path, required=True)
    parser.add_argument("--model-seconds", type=float, default=0.0)
    parser.add_argument("--break-commit-order", action="store_true")
    options = parser.parse_args(arguments)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("postroom").setLevel(logging.INFO)
    quieten_aiokafka()
    if options.break_commit_order:
        break_commit_order()
    model = CountingModel(options.calls, options.model_seconds)
    run(
        serve_until_signal(
            blueprint(options.prefix, model, options.registry), options.kafka, options.services, Health()
        )
    )


if __name__ == "__main__":
    main()
