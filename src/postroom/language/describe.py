"""Queries and periods in words."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial

from postroom.language.calendar import DAY, EARLIEST, bucket, months_between
from postroom.language.display import display, listing, plural
from postroom.language.period_words import MONTH_NAMES, ORDINALS
from postroom.schemas.axes import CYCLES, HOUR, TIMELINES, FieldMeasure, RecordAxis, is_of_dates
from postroom.schemas.plan import Scope
from postroom.schemas.query import Condition, Period, Query, Threshold
from postroom.schemas.registry import Registry

COMPARISONS = {">": "above", ">=": "of at least", "<": "below", "<=": "of at most", "=": "of exactly"}
# A figure is "in" a value of these dimensions, and "for" a value of any other.
_PLACES = ("region", "country", "market", "city", "state", "territory", "area", "zone", "province", "district")

_Names = Mapping[str, Sequence[str]]
_Naming = Callable[[str, Sequence[str]], str]


def describe(query: Query, registry: Registry) -> str:
    """One scope with its exact dates: "revenue for product Tea by month, 2024 (2024-01-01 to 2024-12-31)"."""
    measures = listing([registry.measure_label(name) for name in query.measures])
    breakdown = "by " + listing([registry.dimension_label(name) for name in query.by]) if query.by else ""
    subject = " ".join(filter(None, [measures, describe_filters(query, registry), breakdown]))
    parts = [subject, exact_period(query.period, registry), _having(query, registry), _rank(query, registry)]
    return ", ".join(filter(None, parts))


def describe_filters(query: Query, registry: Registry) -> str:
    """The words "for product Tea in country Peru excluding ..."."""
    return _filters(query.filters, query.exclude, query.where, registry, None)


def describe_scope(scope: Scope, registry: Registry, name: _Naming | None = None) -> str:
    """The same for a scope's names and conditions. `name` words one dimension's values."""
    keep = {names.axis: names.values for names in scope.keep}
    drop = {names.axis: names.values for names in scope.drop}
    return _filters(keep, drop, scope.where, registry, name)


def _filters(keep: _Names, drop: _Names, where: Sequence[Condition], registry: Registry, name: _Naming | None) -> str:
    word = name or partial(_labelled, registry)
    groups: dict[str, list[str]] = {"for": [], "in": [], "on": [], "at": [], "excluding": []}
    for dimension, values in keep.items():
        groups[preposition(dimension, registry)].append(word(dimension, values))
    for dimension, values in drop.items():
        groups["excluding"].append(word(dimension, values))
    phrases = []
    for opening, names in groups.items():
        if names:
            # "for a and b and for c" keeps two dimensions' lists apart.
            link = f" and {opening} " if names[1:] and any(" and " in each for each in names) else " and "
            phrases.append(f"{opening} {link.join(names)}")
    if where:
        phrases.append("with " + listing([describe_condition(each, registry) for each in where]))
    return " ".join(phrases)


def _labelled(registry: Registry, dimension: str, values: Sequence[str]) -> str:
    label = registry.dimension_label(dimension)
    names = listing([value_name(dimension, each, registry) for each in values])
    return names if is_of_dates(dimension) else f"{plural(label) if len(values) > 1 else label} {names}"


def value_name(axis: str, value: str, registry: Registry) -> str:
    """One value of an axis: "Tea", "May 2024", "week of 3 May 2024", "10 to under 15"."""
    if axis == "week":
        return f"week of {day_name(date.fromisoformat(value))}"
    if axis in TIMELINES:
        return period_name(bucket(axis, value), registry)
    if (records := RecordAxis.named(axis)) and records.band:
        return f"{value} to under {float(value) + records.band:.15g}"
    return value


def describe_condition(condition: Condition, registry: Registry) -> str:
    field = registry.measure(FieldMeasure("max", condition.table, condition.field).name)
    figure = display(condition.value, field.unit, exact=True)
    return f"{condition.field.replace('_', ' ')} {COMPARISONS[condition.op]} {figure}"


def preposition(dimension: str, registry: Registry) -> str:
    if is_of_dates(dimension):
        return "at" if dimension == HOUR else "on" if dimension == "day" or dimension in CYCLES else "in"
    return "in" if registry.dimension_label(dimension).lower().rpartition(" ")[2] in _PLACES else "for"


def _having(query: Query, registry: Registry) -> str:
    return "with " + listing([_threshold(each, registry) for each in query.having]) if query.having else ""


def _threshold(threshold: Threshold, registry: Registry) -> str:
    figure = display(threshold.value, registry.measure(threshold.measure).unit, exact=True)
    return f"{registry.measure_label(threshold.measure)} {COMPARISONS[threshold.op]} {figure}"


def period_name(period: Period, registry: Registry) -> str:
    """Its usual name, such as "May 2024" or "Q1 FY2025", else its first and last day."""
    if period.start <= EARLIEST:
        return f"up to {day_name(period.end - DAY)}"
    return usual_name(period, registry) or days_name(period.start, period.end - DAY)


def during(period: Period, registry: Registry) -> str:
    """The period with its preposition: "in May 2024", "on 3 May 2024", "from 3 to 9 May 2024"."""
    if name := usual_name(period, registry):
        return f"in {name}"
    if period.start <= EARLIEST:
        return period_name(period, registry)
    return f"{'on' if period.end - period.start == DAY else 'from'} {period_name(period, registry)}"


def days_name(first: date, last: date) -> str:
    if first == last:
        return day_name(first)
    if first.year != last.year:
        return f"{day_name(first)} to {day_name(last)}"
    return f"{first.day}{'' if first.month == last.month else ' ' + _month(first)} to {day_name(last)}"


def day_name(day: date) -> str:
    return f"{day.day} {_month(day)} {day.year}"


def _month(day: date) -> str:
    """Not from strftime, which is slow and follows the process's locale."""
    return MONTH_NAMES[day.month - 1].title()


def usual_name(period: Period, registry: Registry) -> str | None:
    """Only a whole month, quarter, half or year has one."""
    start, opening = period.start, registry.calendar.fiscal_year_starts
    if start.day != 1 or period.end.day != 1:
        return None
    months, into_year = months_between(start, period.end), (start.month - opening) % 12
    # A fiscal year is named after the calendar year in which it ends.
    year = str(start.year) if opening == 1 else f"FY{start.year + (start.month >= opening)}"
    if months == 1:
        return f"{_month(start)} {start.year}"
    if months == 12 and start.month == 1:
        return str(start.year)
    if months in (3, 6, 12) and into_year % months == 0:
        return year if months == 12 else f"{'Q' if months == 3 else 'H'}{into_year // months + 1} {year}"
    return None


def exact_period(period: Period | None, registry: Registry) -> str:
    if period is None:
        return "all dates"
    first, last = period.start.isoformat(), (period.end - DAY).isoformat()
    dates = f"up to {last}" if period.start <= EARLIEST else first if first == last else f"{first} to {last}"
    name = usual_name(period, registry)
    return f"{name} ({dates})" if name else dates


def _rank(query: Query, registry: Registry) -> str:
    within = f" in each {registry.dimension_label(query.per)}" if query.per else ""
    if query.order is None:
        return f"the first {query.limit}{within}" if query.limit else ""
    end, label = "highest" if query.order.direction == "desc" else "lowest", registry.measure_label(query.order.measure)
    if query.limit is None:
        return f"{end} {label} first"
    return f"the {end if query.limit == 1 else f'{query.limit} {end}'} by {label}{within}"


def ordinal(place: int) -> str:
    if place <= len(ORDINALS):
        return ORDINALS[place - 1]
    return f"{place}{'th' if place % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"
