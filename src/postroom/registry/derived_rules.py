"""What must hold for a measure's `derived`. No data is needed to check it."""

from collections.abc import Iterator

from postroom.schemas.formula import WINDOWS, Call, Formula, FormulaError, Part, parts_in
from postroom.schemas.measures import is_currency
from postroom.schemas.registry import Registry


def named_measures(registry: Registry, name: str) -> list[str]:
    try:
        return [part.measure for part in parts_in(registry.derivations.written(name) or 0.0)]
    except FormulaError:
        return []


def formula_faults(registry: Registry, name: str) -> Iterator[str]:
    try:
        written, parts = registry.derivations.written(name), registry.derivations.parts(name)
    except FormulaError as error:
        yield str(error)
        return
    yield from _mixed_currencies(registry, written or 0.0)
    for part in parts:
        if part.steps and part.measure in registry.measures:
            yield from _timing_faults(registry, part)


def _mixed_currencies(registry: Registry, formula: Formula) -> Iterator[str]:
    if isinstance(formula, Call):
        currencies = sorted(set(filter(is_currency, map(registry.derivations.unit, formula.arguments))))
        if len(currencies) > 1 and formula.function in "+-":
            yield f"adds or subtracts {' and '.join(currencies)}. Multiply one of them by a rate in its own measure."
        for argument in formula.arguments:
            yield from _mixed_currencies(registry, argument)


def _timing_faults(registry: Registry, part: Part) -> Iterator[str]:
    name, measure = part.measure, registry.measures[part.measure]
    if measure.table and measure.table not in registry.tables:
        return
    team = registry.teams.get(registry.owner_of(name) or "")
    if not measure.sql or (team and team.specialist != "sql"):
        yield f"takes {name} at other dates. That needs a measure with `sql`, whose team has the stock specialist."
    elif not registry.time_of(name):
        yield f"takes {name} at other dates, and {name} has no `time` column."
    elif part.steps[-1].kind in WINDOWS and measure.over_time != "sum":
        yield f"takes a window of {name}, which is a level and does not add up over time."
