"""Turns a right plan into plans for other questions, as a careless or weak model might."""

from dataclasses import replace

from postroom.language.calendar import EARLIEST, shifted
from postroom.plans.units import direction_of
from postroom.schemas.axes import is_dimension
from postroom.schemas.plan import (
    All,
    Arith,
    Change,
    Measure,
    Names,
    Number,
    Scope,
    Share,
    Test,
    Top,
    substituted,
    walk,
)
from postroom.services.extract.proposals.parts import MIRRORED


def corruptions(plan, vocabulary, random):
    """Each as its kind, the plan, and what a quote of the right thing would now be made to mean."""
    nodes = list(dict.fromkeys(each for each in walk(plan) if not isinstance(each, tuple)))
    for node in nodes:
        for kind, other, requoted in _of(node, nodes, vocabulary, random):
            yield kind, substituted(plan, node, other), requoted
    unused = [each for each in vocabulary.dimensions_of([]) if each not in _axes(nodes) and vocabulary.values_of(each)]
    if unused:
        names = Names(axis := random.choice(unused), (random.choice(sorted(vocabulary.values_of(axis))),))
        yield "an added filter", tuple(replace(each, scope=each.scope.narrowed(Scope((names,)))) for each in plan), {}


def _axes(nodes):
    return {axis for each in nodes if isinstance(each, All) for axis in each.axes} | {
        each.axis for each in nodes if isinstance(each, Names)
    }


def _another(options, used, random):
    others = sorted(set(options) - set(used))
    return random.choice(others) if others else None


def _of(node, nodes, vocabulary, random):
    match node:
        case Measure():
            used = [each.name for each in nodes if isinstance(each, Measure)]
            if other := _another(vocabulary.answerable, used, random):
                yield "another measure", Measure(other), {node.name: other}
        case Names():
            used = [value for each in nodes if isinstance(each, Names) for value in each.values]
            if other := _another(vocabulary.values_of(node.axis), used, random):
                yield "a swapped name", replace(node, values=(other, *node.values[1:])), {node.values[0]: other}
        case All() if is_dimension(node.axes[0]):
            if other := _another(vocabulary.dimensions_of([]), _axes(nodes), random):
                yield "another breakdown", All((other, *node.axes[1:])), {node.axes[0]: other}
        case Scope():
            yield from _of_scope(node, random)
        case _:
            yield from _of_step(node, vocabulary)


def _of_step(node, vocabulary):
    match node:
        case Number() if node.value:
            yield "another number", Number(node.value * 2), {f"{node.value:g}": f"{node.value * 2:g}"}
        case Top() if node.limit:
            is_high = direction_of(node.end, node.by, vocabulary.registry) == "desc"
            yield "the other end of a ranking", replace(node, end="low" if is_high else "high"), {}
        case Test() if node.comparator != "=":
            yield "reversed sides", replace(node, comparator=MIRRORED[node.comparator]), {}
        case Arith() if node.operator in "-/%":
            yield "reversed sides", replace(node, left=node.right, right=node.left), {}
        case Change() | Share():
            yield "a dropped comparison or share", node.of, {}


def _of_scope(scope, random):
    for role in ("keep", "drop", "where"):
        if filters := getattr(scope, role):
            yield "a dropped filter", replace(scope, **{role: filters[1:]}), {}
    if scope.keep or scope.drop:
        yield "kept for excluded, or the reverse", replace(scope, keep=scope.drop, drop=scope.keep), {}
    if (period := scope.period) and period.start > EARLIEST:
        other = shifted(period, -1, random.choice(["month", "year"]))
        requoted = {f"{period.start}/{period.end}": f"{other.start}/{other.end}"}
        yield "another period", replace(scope, period=other), requoted
        yield "a dropped period", replace(scope, period=None), {}
