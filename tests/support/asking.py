"""Asks a registry questions through every service, in this process and with no model."""

from contextlib import asynccontextmanager

from postroom.cli import options
from postroom.deployment import Blueprint
from postroom.schemas.plan import All, Measure, Scope, Show
from postroom.schemas.plan_json import encode
from postroom.schemas.query import Period
from postroom.schemas.question import Question


@asynccontextmanager
async def asking(registry, **defaults):
    async with options.connected(Blueprint(registry, models=lambda _: None), None) as client:
        yield lambda **fields: client.ask(Question(**defaults | fields))


def plan_for(measure, by=(), start=None, end=None):
    scope = Scope(period=Period(start=start, end=end) if start else None)
    return encode((Show((Measure(measure),), scope, All(tuple(by)) if by else None),))


def values_in(answer, measure):
    """Each row's names, to its figure."""
    facts = (fact for fact in answer.facts if (fact.kind, fact.measure) == ("value", measure))
    return {tuple(fact.by.values()): fact.value for fact in facts}
