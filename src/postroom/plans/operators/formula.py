"""A measure that is defined over others: its formula, worked out row by row over their figures."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from postroom.language.calendar import shifted
from postroom.plans.context import Context
from postroom.plans.figures import RESIDUE, At, Figure, Key, Series, derived, once_per_row, passes
from postroom.schemas.axes import HOUR, TIMELINES
from postroom.schemas.formula import MOVES, WINDOWS, Call, Formula, Part
from postroom.schemas.query import Period, Query
from postroom.schemas.registry import Registry

Number = float | None

_OF_KNOWN_NUMBERS: dict[str, Callable[..., Number]] = {
    "+": lambda left, right: left + right,
    "-": lambda left, right: 0.0 if passes(left, "=", right) else left - right,
    "*": lambda left, right: left * right,
    "/": lambda top, bottom: top / bottom if abs(bottom) >= RESIDUE else None,
    "=": lambda left, right: float(passes(left, "=", right)),
    "<>": lambda left, right: float(not passes(left, "=", right)),
    "<": lambda left, right: float(passes(left, "<", right)),
    "<=": lambda left, right: float(passes(left, "<=", right)),
    ">": lambda left, right: float(passes(left, ">", right)),
    ">=": lambda left, right: float(passes(left, ">=", right)),
    "abs": abs,
    "round": lambda number, places=0.0: _rounded(number, int(places)),
}
_DAYS = {"last": "the last day", "first": "the first day"}


def derive(series: Series, name: str, parts: Mapping[str, At], context: Context) -> None:
    """Fills in a series from the figures of the measure's parts."""
    registry, frame = context.registry, series.frame
    if dates_lacking(name, frame.query(name), registry):
        series.keys = ()
        return
    series.at = _worked_out(name, parts, registry)
    if registry.measure(name).derived:
        series.keys = [key for key in series.keys if series.at(key)]
    if series.keys and frame.role == "shown" and (remark := _on_windows(name, frame.timeline, registry)):
        context.remark(remark)


def days_of(part: str, days: Period, registry: Registry) -> Period:
    """The days for which a part has data, given those of its table."""
    timed = registry.derivations.timed.get(part)
    for step in reversed(timed.steps if timed else ()):
        if step.kind == "offset":
            days = shifted(shifted(days, step.months, "month"), step.days, "day")
    return days


def _worked_out(name: str, parts: Mapping[str, At], registry: Registry) -> At:
    formula, unit = registry.derivations.formula(name), registry.measure(name).unit

    @once_per_row
    def at(key: Key) -> Figure | None:
        figures = {part: figure for part, part_at in parts.items() if (figure := part_at(key))}
        if not figures or (value := _value(formula, figures)) is None:
            return None
        has_records = not all(each.is_absent for each in figures.values())
        figure = derived("value" if has_records else "none", value, unit, *figures.values())
        return replace(figure, measure=name) if figure and (has_records or not value) else None

    return at


def dates_lacking(name: str, query: Query, registry: Registry) -> str | None:
    """Why the query's dates give the measure no meaning, if so. All of time is no earlier than itself."""
    if not registry.measure(name).is_derived:
        return None
    label = registry.measure_label(name)
    kinds = {step.kind for part in registry.derivations.parts(name) for step in part.steps}
    if kinds and HOUR in query.axes:
        return f"{label} is worked out by whole days"
    if "at_start" in kinds and set(query.by).isdisjoint(TIMELINES):
        return f"{label} needs a trend, such as by day"
    if kinds.intersection(MOVES) and not query.period and {*query.by, *query.filters}.isdisjoint(TIMELINES):
        return f"{label} looks back in time, so it needs a period or a trend"
    return None


def _on_windows(name: str, timeline: str | None, registry: Registry) -> str | None:
    """A window has a figure for each day, so an answer for more days must say which it took."""
    picks = {step.pick for part in registry.derivations.parts(name) for step in part.steps if step.kind in WINDOWS}
    label = registry.measure_label(name)
    if not picks or timeline == "day":
        return None
    if not timeline:
        return f"A figure for {label} is that of the last day with data."
    taken = " or ".join(sorted(f"that of {_DAYS[each]}" if each in _DAYS else "the mean of the days" for each in picks))
    overall = "" if picks == {"last"} else " The overall figure is that of the last day."
    return f"In each row, the figure for {label} is {taken} with data.{overall}"


def _value(formula: Formula, figures: Mapping[str, Figure]) -> Number:
    """As in SQL, an unknown operand gives an unknown result, but for the functions that choose."""
    if isinstance(formula, Part):
        figure = figures.get(formula.name)
        return None if figure is None or (figure.is_absent and formula.is_strict) else figure.value
    if not isinstance(formula, Call):
        return formula
    values = [_value(each, figures) for each in formula.arguments]
    known = [value for value in values if value is not None]
    match formula.function:
        case "coalesce":
            return next(iter(known), None)
        case "greatest" | "least":
            return (max if formula.function == "greatest" else min)(known, default=None)
        case "nullif":
            return None if len(known) == 2 and passes(known[0], "=", known[1]) else values[0]
        case "if":
            return values[1] if values[0] else next(iter(values[2:]), None)
    return _OF_KNOWN_NUMBERS[formula.function](*known) if len(known) == len(values) else None


def _rounded(number: float, places: int) -> Number:
    """An exact half goes away from zero, as in SQL. The float 14.975 is a hair less, and goes down."""
    if not math.isfinite(number):
        return None
    scale = Fraction(10) ** max(-30, min(places, 30))
    return math.copysign(math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale, number)
