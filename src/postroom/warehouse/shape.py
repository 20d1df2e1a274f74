"""A query with its values taken out. The compiler sees only this, so it cannot splice a value into SQL."""

from typing import NamedTuple

from postroom.schemas.query import MAX_ROWS, MAX_TASK_ROWS, Comparator, Order, Query
from postroom.schemas.registry import Table
from postroom.warehouse.axes import kind_of, typed_values
from postroom.warehouse.engine import Parameter

Slots = tuple[int, ...]
"""Positions in the list of values."""


class Shape(NamedTuple):
    measures: tuple[str, ...]
    """Those asked for, then those that only rank or filter the rows."""
    filters: tuple[tuple[str, Slots], ...]
    exclude: tuple[tuple[str, Slots], ...]
    period: Slots
    where: tuple[tuple[str, str, Slots], ...]
    """A field, `>` or `<`, and the value that it must be beyond."""
    by: tuple[str, ...]
    bounds: tuple[tuple[str, str, Slots], ...]
    """The same for measures."""
    order: Order | None
    per: str | None
    limit: int
    offset: int


def split(query: Query, table: Table) -> tuple[Shape, tuple[Parameter, ...]]:
    values: list[Parameter] = []

    def slots(*taken: Parameter) -> Slots:
        values.extend(taken)
        return tuple(range(len(values) - len(taken), len(values)))

    def typed(chosen: dict[str, list[str]]) -> list[tuple[str, list[Parameter]]]:
        return [(axis, typed_values(kind_of(axis, table), texts)) for axis, texts in chosen.items()]

    shape = Shape(
        measures=tuple(query.needed_measures),
        filters=tuple((axis, slots(*kept)) for axis, kept in typed(query.filters)),
        exclude=tuple((axis, slots(*dropped)) for axis, dropped in typed(query.exclude) if dropped),
        period=slots(query.period.start, query.period.end) if query.period else (),
        where=tuple((c.field, op, slots(bound)) for c in query.where for op, bound in _bounds(c.op, c.value)),
        by=tuple(query.by),
        bounds=tuple((t.measure, op, slots(bound)) for t in query.having for op, bound in _bounds(t.op, t.value)),
        order=query.order,
        per=query.per,
        limit=MAX_ROWS if query.limit is None else max(0, min(query.limit, MAX_TASK_ROWS)),
        offset=max(0, query.offset or 0),
    )
    return shape, tuple(values)


def _bounds(op: Comparator, value: float) -> list[tuple[str, float]]:
    """Floating-point sums are a hair off, and a thousand times 0.1 must still be "at least 100"."""
    hair = 1e-9 + abs(value) * 1e-13
    below, above = value - hair, value + hair
    return {
        ">": [(">", above)],
        ">=": [(">", below)],
        "<": [("<", below)],
        "<=": [("<", above)],
        "=": [(">", below), ("<", above)],
    }[op]
