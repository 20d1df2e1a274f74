"""Asks a draft the questions that `init` might suggest, so that it suggests only those that work."""

from pathlib import Path

from postroom.cli import options
from postroom.cli.asker import Asker, answer_to
from postroom.deployment import Blueprint
from postroom.registry.load import load_registry
from postroom.warehouse.drafting.suggestions import Suggestion


def working_questions(registry: Path, kinds: list[list[Suggestion]]) -> list[str]:
    """The first of each kind that code alone answers with the figures of its measure."""
    return options.run(_try(Blueprint(load_registry(registry), models=lambda _: None), kinds))


async def _try(blueprint: Blueprint, kinds: list[list[Suggestion]]) -> list[str]:
    asker, working = Asker.of(blueprint.registry, None, None, None), []
    async with options.connected(blueprint, None) as client:
        for kind in kinds:
            for question, measure in kind:
                answer = await answer_to(client, asker.question(question))
                if answer.status == "answered" and {fact.measure for fact in answer.facts} == {measure}:
                    working.append(question)
                    break
    return working
