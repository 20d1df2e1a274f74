"""The figures asked for, as columns: what the charts and the CSV are both made from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from postroom.plans.describe import name_of
from postroom.schemas.answer import Answer
from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import Along, Arith, Expr, Field, Measure, Over, Plan, Show, leaves_of, walk
from postroom.schemas.plan_json import BadPlan, decode
from postroom.schemas.query import Fact, Query
from postroom.schemas.registry import Registry

Names = tuple[str | None, ...]
"""A row's value on each axis."""

_ARITHMETIC = {"/": "ratio", "%": "ratio", "-": "change", "+": "sum", "*": "product"}
_SUMMARIES = {"mean": "average", "median": "median", "sum": "sum", "count": "count"}


@dataclass(frozen=True)
class Column:
    figure: Expr
    label: str
    axes: tuple[str, ...]
    query: int
    """An index into the Answer's `queries`, which gives its scope."""
    facts: dict[Names, Fact]
    """In the Answer's order, and never empty."""

    @property
    def unit(self) -> str:
        return next(iter(self.facts.values())).unit


def plan_of(answer: Answer, registry: Registry) -> Plan:
    """Empty if the Answer comes from a copy with another release or registry, whose plan cannot be used here."""
    with suppress(BadPlan):
        plan = decode(answer.plan or {})
        if all(registry.knows(leaf.name) for leaf in leaves_of(plan)):
            return plan
    return ()


def values_of(answer: Answer, registry: Registry) -> list[Column]:
    """The teams' own figures: a column for each query and measure."""
    return [column for index, query in enumerate(answer.queries) for column in _values(answer, index, query, registry)]


def _values(answer: Answer, index: int, query: Query, registry: Registry) -> Iterator[Column]:
    own = [fact for fact in answer.facts if fact.kind == "value" and fact.query == index]
    for name in query.measures:
        if facts := _by_row([fact for fact in own if fact.measure == name], tuple(query.by)):
            label = registry.measure_label(name) if registry.knows(name) else name
            yield Column(Measure(name), label, tuple(query.by), index, facts)


def worked_out(answer: Answer, plan: Plan, registry: Registry) -> Iterator[Column]:
    """The ratios, sums, averages and running figures of a single table's rows."""
    if len(plan) != 1 or not plan[0].rows:
        return
    [show] = plan
    timeline = next((axis for axis in show.axes if axis in TIMELINES), None)
    for figure in show.columns:
        if facts := _by_row(_facts_of(figure, show, answer), show.axes):
            query = next(iter(facts.values())).query
            yield Column(figure, name_of(figure, registry, timeline), show.axes, query, facts)


def _facts_of(figure: Expr, show: Show, answer: Answer) -> list[Fact]:
    """A fact names only its kind and first measure, so none is taken if two steps could have given it."""
    mark = _mark(figure)
    facts = [fact for fact in answer.facts if (fact.kind, fact.measure) == mark and fact.by.keys() == set(show.axes)]
    is_plain = all(isinstance(column, Measure | Field) or _mark(column) for column in show.columns)
    return facts if is_plain and {step for step in walk(show) if _mark(step) == mark} == {figure} else []


def _mark(step: object) -> tuple[str, str] | None:
    """The kind and measure of its facts, if it is worked out straight from measures."""
    match step:
        case Arith(left=Measure() | Field() as leaf, right=Measure() | Field()):
            return _ARITHMETIC[step.operator], leaf.name
        case Over(of=Measure() | Field() as leaf) if step.summary in _SUMMARIES:
            return _SUMMARIES[step.summary], leaf.name
        case Along(course="running" | "rolling", of=Measure() | Field() as leaf):
            return step.course, leaf.name
    return None


def _by_row(facts: list[Fact], axes: tuple[str, ...]) -> dict[Names, Fact]:
    return {tuple(map(fact.by.get, axes)): fact for fact in facts}
