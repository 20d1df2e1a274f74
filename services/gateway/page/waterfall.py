"""The steps of a "why", from the figure before to the figure after: what its chart and its CSV are made from."""

from typing import NamedTuple

from postroom.language.describe import describe_filters, period_name
from postroom.schemas.answer import Answer
from postroom.schemas.plan import Plan
from postroom.schemas.query import Fact
from postroom.schemas.registry import Registry
from postroom.services.gateway.page.positions import label_of


class Step(NamedTuple):
    label: str
    fact: Fact


def steps_of(answer: Answer, plan: Plan, registry: Registry) -> list[Step]:
    """Empty unless the Answer is a lone "why" whose parts add up."""
    facts = answer.facts
    shares = [fact for fact in facts if fact.kind == "share" and fact.of and facts[fact.of[0]].kind == "contribution"]
    if not (shares and len(plan) == 1):
        return []
    new, old = (facts[index] for index in facts[shares[0].of[1]].of)
    parts = [facts[share.of[0]] for share in shares]
    remainders = [fact.by for fact in facts if fact.kind == "rest"]

    def name(part: Fact) -> str:
        return " · ".join(label_of(axis, value, registry) for axis, value in part.by.items())

    def step(part: Fact) -> Step:
        outside = f", outside {name(parts[0])}" if part.by in remainders else ""
        return Step(name(part) + outside if part.by else "All others", part)

    return [_side(old, new, answer, registry), *map(step, parts), _side(new, old, answer, registry)]


def _side(fact: Fact, other: Fact, answer: Answer, registry: Registry) -> Step:
    """Named by what sets it apart from the other side."""
    query, against = answer.queries[fact.query], answer.queries[other.query]
    names = [label_of(axis, value, registry) for axis, value in fact.by.items()]
    names += [describe_filters(query, registry)] if query.filters != against.filters else []
    names += [period_name(query.period, registry)] if query.period and query.period != against.period else []
    return Step(" ".join(filter(None, names)) or "Overall", fact)
