"""First questions to ask of a draft."""

from typing import NamedTuple

from postroom.warehouse.drafting.meaning import Role
from postroom.warehouse.drafting.measures import Measure
from postroom.warehouse.drafting.units import is_money

_TRIES = 3
_MOST_ROWS = 20


class Suggestion(NamedTuple):
    question: str
    measure: str
    """The one that its answer must be about."""


def suggestions(measures: dict[str, Measure]) -> list[list[Suggestion]]:
    """A breakdown, and a trend. Money from the table that joins the most comes first."""
    best = sorted(measures.items(), key=lambda each: _rank(each[1]))[:_TRIES]
    breakdowns = [Suggestion(f"{each.label} by {axis}", name) for name, each in best for axis in _axes(each)[:_TRIES]]
    trends = [
        Suggestion(f"{each.label} by {'month' if dating.grain == 'day' else dating.grain}", name)
        for name, each in best
        if (dating := each.table.dated_by)
    ]
    return [breakdowns + [Suggestion(each.label, name) for name, each in best], trends]


def _rank(measure: Measure) -> tuple[float, ...]:
    column, table = measure.column, measure.table
    if not column or table.role(column) is not Role.SUM:
        return table.is_lookup, True, not column
    is_takings = is_money(column) and not column.header.has("plan", "either") and not column.header.mentions("bad")
    return table.is_lookup, False, not is_takings, -len(table.reached()), -column.high


def _axes(measure: Measure) -> list[str]:
    dimensions = [
        (
            table.role(each.column) is Role.KEY,
            each.column.filled < table.source.rows,
            not 1 < each.column.distinct <= _MOST_ROWS,
            not each.column.repeats,
            name,
        )
        for table in measure.table.reached()
        for name, each in table.dimensions.items()
        if each.column not in measure.parted_by and (not measure.view or each.column in measure.view.columns)
    ]
    return [name.replace("_", " ") for *_, name in sorted(dimensions, key=lambda each: each[:-1])]
