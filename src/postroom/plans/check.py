"""The rules that every plan must meet, whoever made it: on size, names, units, additivity and visibility."""

import re
from collections.abc import Callable, Collection
from datetime import date
from typing import NamedTuple

from postroom.language.calendar import EARLIEST, Calendar, unit_of_timeline
from postroom.language.display import is_currency, listing
from postroom.plans.describe import name_of
from postroom.plans.grain import is_too_fine
from postroom.plans.operators.formula import dates_lacking
from postroom.plans.units import accrues, adds_up, is_distinct, is_level, unit_of
from postroom.registry.ownership import decide, is_visible, may_see_records
from postroom.schemas.axes import CYCLES, TIMELINES, FieldMeasure, RecordAxis, is_dimension, is_of_dates
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Expr,
    Field,
    Leaf,
    Measure,
    Number,
    Over,
    Plan,
    Rows,
    Scope,
    Share,
    Show,
    Test,
    Top,
    Within,
    axes_of,
    leaves_of,
    walk,
)
from postroom.schemas.query import MAX_ROWS, MAX_TASK_ROWS, Period, Query
from postroom.schemas.registry import Registry, once_per_registry

MAX_SHOWS = 12
MAX_COLUMNS = 20
MAX_AXES = 6
MAX_QUERIES = 30
MAX_NESTING = 3
"""Each level of nested rows takes one more hop."""
MAX_WINDOW = 366
_LATEST = date(3000, 1, 1)
_NUMBER = re.compile(r"-?[0-9]{1,30}(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")


class Unsound(Exception):
    """Why a plan cannot be answered, in words for the asker."""


def check(plan: Plan, registry: Registry, home: str | None, values: Callable[[str], Collection[str]]) -> None:
    """Raises Unsound. `values` gives a dimension's values that the asker may see, and none if they are not listed.

    A measure that only lacks a source, a dimension or the asker's right to it passes: `gap` says so for that measure
    alone, and the others are still answered.
    """
    if len(plan) > MAX_SHOWS:
        raise Unsound(f"That is more than {MAX_SHOWS} scopes at once. Ask for a breakdown, such as by month.")
    _require(sum(show.explain == "why" for show in plan) < 2, 'I can answer one "why" at a time.')
    rules = _Rules(registry, home, values)
    for show in plan:
        rules.show(show)


def check_from_caller(
    plan: Plan, registry: Registry, home: str | None, values: Callable[[str], Collection[str]]
) -> None:
    require_open_measures(plan, registry, home)
    check(plan, registry, home, values)


def require_open_measures(plan: Plan, registry: Registry, home: str | None) -> None:
    """A measure that is closed to the asker gets the words of one that does not exist."""
    for leaf in leaves_of(plan):
        if (
            not registry.knows(leaf.name)
            or registry.measure(leaf.name).hidden
            or not is_visible(registry, leaf.name, home)
        ):
            raise Unsound(_no_such("measure", leaf.name))


def gap(name: str, query: Query, registry: Registry, home: str | None) -> str | None:
    """Why nobody can compute this measure of the query for the asker, if so. A filter is never dropped."""
    if refusal := _refusal(registry, name, home):
        return refusal
    label, dimensions, is_dated, grains = _data_of(registry, name)
    axes = query.axes
    if absent := sorted(filter(is_dimension, axes - dimensions)):
        return f"the data for {label} has no {listing([registry.dimension_label(each) for each in absent], 'or')}"
    if not is_dated and (query.period or any(map(is_of_dates, axes))):
        return f"the data for {label} has no dates"
    if why := dates_lacking(name, query, registry):
        return why
    for grain in grains:
        if is_too_fine(query, grain, registry.calendar.fiscal_year_starts):
            return f"the data for {label} is for whole {grain}s"
    for table in [each.table for each in query.where] + [axis.table for axis in map(RecordAxis.named, axes) if axis]:
        if any(registry.measure(part).table != table for part in registry.parts_of(name)):
            return f"{label} is not made of single {registry.dimension_label(RecordAxis(table).name)} records"
    return None


@once_per_registry
def _refusal(registry: Registry, name: str, home: str | None) -> str | None:
    parts = registry.parts_of(name) if is_visible(registry, name, home) else [name]
    decisions = (decide(registry, part, home) for part in parts)
    return next((each.reason for each in decisions if each.case == "cannot"), None)


class _Data(NamedTuple):
    """What a measure can be asked by."""

    label: str
    dimensions: frozenset[str]
    is_dated: bool
    grains: list[str]


@once_per_registry
def _data_of(registry: Registry, name: str) -> _Data:
    grains = list(filter(None, map(registry.grain_of, registry.parts_of(name))))
    return _Data(registry.measure_label(name), frozenset(registry.dimensions_of(name)), registry.is_dated(name), grains)


@once_per_registry
def _open_dimensions(registry: Registry, home: str | None) -> frozenset[str]:
    visible = (name for name in registry.measures if is_visible(registry, name, home))
    return frozenset(dimension for name in visible for dimension in registry.dimensions_of(name))


def _no_such(kind: str, name: str) -> str:
    return f'There is no {kind} "{name:.60}" that is open to you.'


def _require(holds: object, why: str) -> None:
    if not holds:
        raise Unsound(why)


def _check_places(top: Top) -> None:
    _require(top.limit is None or 0 < top.limit <= MAX_TASK_ROWS, f"A ranking has from 1 to {MAX_TASK_ROWS:,} rows.")
    most_skipped = MAX_ROWS if top.limit else 0
    _require(0 <= top.skip <= most_skipped, "A place in a ranking is from the first to the thousandth.")
    has_groups = top.per in axes_of(top) and len(axes_of(top)) > 1
    _require(top.per is None or has_groups, "A ranking within each group needs two dimensions.")


def _check_explained(show: Show) -> None:
    figures = tuple(column.of if isinstance(column, Change) else column for column in show.columns)
    is_plain = not any(isinstance(each, Change | Share | Over | Along) for each in walk(figures))
    _require(is_plain and not show.whether, "I can explain a measure, or arithmetic on measures, and no other figure.")
    if show.explain == "overview":
        _require(not show.rows, "An overview has no rows.")
        return
    change, *others = show.columns
    _require(isinstance(change, Change) and not others, 'A "why" has one column, which is a change.')
    has_only_dimensions = isinstance(show.rows, All) and all(map(is_dimension, show.axes))
    _require(not show.rows or has_only_dimensions, 'The rows of a "why" only list the dimensions to search.')


def _depends_on_the_period(node: object) -> bool:
    """Whether its figure for one bucket would change with the period's start, which a rolling average moves."""
    match node:
        case Along():
            return node.course != "change"
        case Change():
            return bool(node.old.period or node.new.period)
        case Share():
            return not set(node.across).isdisjoint(TIMELINES)
        case Over():
            return not set(axes_of(node.rows)).isdisjoint(TIMELINES)
    return isinstance(node, Scope) and bool(node.among or node.outside)


class _Rules:
    def __init__(self, registry: Registry, home: str | None, values: Callable[[str], Collection[str]]) -> None:
        self._registry, self._home, self._values = registry, home, values

    def show(self, show: Show) -> None:
        _require(0 < len(show.columns) <= MAX_COLUMNS, f"A table has from 1 to {MAX_COLUMNS} columns.")
        for leaf in leaves_of(show):
            if not self._exists(leaf):
                raise Unsound(_no_such("measure", leaf.name))
        self._scope(show.scope, 0)
        if show.rows:
            self._rows(show.rows, (), 0)
        for column in show.columns:
            self._figure(column, show.axes, 0)
        if show.whether:
            self._test(show.whether, (), 0)
        if show.explain:
            _check_explained(show)

    def _exists(self, leaf: Leaf) -> bool:
        if isinstance(leaf, Measure):
            return leaf.name in self._registry.measures
        return self._registry.knows(leaf.name) and may_see_records(self._registry, leaf.table, self._home)

    def _scope(self, scope: Scope, depth: int) -> None:
        for names in (*scope.keep, *scope.drop):
            self._axis(names.axis)
            if not 0 < len(names.values) <= MAX_ROWS:
                raise Unsound(f"A filter has from 1 to {MAX_ROWS:,} names.")
            for value in names.values:
                if not self._is_a_value(names.axis, value):
                    raise Unsound(_no_such(self._registry.dimension_label(names.axis), value))
        for group in (scope.keep, scope.drop):
            if len(group) > 1 and len({names.axis for names in group}) < len(group):
                raise Unsound("A scope filters on each dimension once.")
        if scope.period:
            self._period(scope.period)
        for condition in scope.where:
            _require(condition.field, "A condition on records names a field.")
            self._axis(RecordAxis(condition.table, condition.field).name)
        for rows in (*scope.among, *scope.outside):
            _require(depth < MAX_NESTING, f"That takes more than {MAX_NESTING} steps, one inside the other.")
            _require(len(axes_of(rows)) == 1, "I can pick the names of one dimension for another step, but not pairs.")
            _require(leaves_of(rows), "Rows that are picked for another step need a figure to be picked by.")
            self._rows(rows, (), depth + 1)

    def _period(self, period: Period) -> None:
        _require(
            EARLIEST <= period.start < period.end <= _LATEST, "A period ends after it starts, between 1900 and 2999."
        )

    def _is_a_value(self, axis: str, value: str) -> bool:
        if (records := RecordAxis.named(axis)) and records.field:
            return bool(_NUMBER.fullmatch(value))
        if axis not in TIMELINES:
            known = CYCLES.get(axis) or self._values(axis)
            return value in known or not known
        try:
            day = date.fromisoformat(value)
        except ValueError:
            return False
        calendar = Calendar(day, self._registry.calendar.fiscal_year_starts)
        return EARLIEST <= day < _LATEST and calendar.start_of(unit_of_timeline(axis), day).isoformat() == value

    def _axis(self, axis: str) -> None:
        registry = self._registry
        if records := RecordAxis.named(axis):
            counted = FieldMeasure("max" if records.field else "count", records.table, records.field)
            _require(
                registry.knows(counted.name) and may_see_records(registry, records.table, self._home),
                _no_such("field", axis),
            )
        elif not (is_of_dates(axis) or axis in _open_dimensions(registry, self._home)):
            raise Unsound(_no_such("dimension", axis))

    def _rows(self, rows: Rows, outer: tuple[str, ...], depth: int) -> tuple[str, ...]:
        """Gives the axes of the rows, with those around them."""
        if isinstance(rows, All):
            axes = tuple(dict.fromkeys((*outer, *rows.axes)))
            _require(
                rows.axes and len(set(rows.axes)) == len(rows.axes) and len(axes) <= MAX_AXES,
                f"Rows have from 1 to {MAX_AXES} different dimensions.",
            )
            _require(sum(axis in TIMELINES for axis in axes) < 2, "I can break down by one unit of time at once.")
            for axis in rows.axes:
                self._axis(axis)
            return axes
        axes = self._rows(rows.rows, outer, depth)
        if isinstance(rows, Top):
            _check_places(rows)
            if rows.by:
                self._figure(rows.by, axes, depth)
        else:
            self._test(rows.test, axes, depth)
        return axes

    def _test(self, test: Test, axes: tuple[str, ...], depth: int) -> None:
        self._figure(test.left, axes, depth)
        self._expr(test.right, axes, depth)
        self._alike(test.left, test.right, "compared")

    def _figure(self, expr: Expr, axes: tuple[str, ...], depth: int) -> None:
        _require(leaves_of(expr), "A figure needs a measure.")
        self._expr(expr, axes, depth)

    def _expr(self, expr: Expr, axes: tuple[str, ...], depth: int) -> None:
        match expr:
            case Within():
                self._scope(expr.scope, depth)
            case Arith():
                self._arithmetic(expr, axes, depth)
            case Change():
                _require(expr.new != expr.old, "Both sides of that comparison are the same.")
                self._scope(expr.new, depth)
                self._scope(expr.old, depth)
                if expr.whole:
                    self._period(expr.whole)
            case Share():
                _require(set(expr.across) <= set(axes), "A share is taken across dimensions of its own rows.")
                self._scope(expr.part, depth)
            case Over():
                axes = self._over(expr, axes, depth)
            case Along():
                self._along(expr, axes)
        if not isinstance(expr, Measure | Field | Number | Arith):
            self._figure(expr.of, axes, depth)

    def _arithmetic(self, expr: Arith, axes: tuple[str, ...], depth: int) -> None:
        _require(expr.left != expr.right or expr.operator == "*", "Both sides of that sum are the same.")
        self._figure(expr.left, axes, depth)
        self._expr(expr.right, axes, depth)
        if expr.operator in "+-":
            self._alike(expr.left, expr.right, "added or subtracted")

    def _alike(self, left: Expr, right: Expr, verb: str) -> None:
        """Two nouns may count one thing. Money and percentages go only with their own kind."""
        units = [unit_of(each, self._registry) for each in (left, right)]
        is_strict = any(is_currency(unit) or unit == "percent" for unit in units)
        if is_strict and all(units) and units[0] != units[1]:
            names = [name_of(each, self._registry) for each in (left, right)]
            raise Unsound(f"Figures for {names[0]} and {names[1]} are in different units, so they cannot be {verb}.")

    def _over(self, expr: Over, axes: tuple[str, ...], depth: int) -> tuple[str, ...]:
        own = axes_of(expr.rows)
        inner = self._rows(expr.rows, tuple(axis for axis in axes if axis not in own), depth)
        if expr.summary == "overall":
            _require(isinstance(expr.rows, All), "An overall figure is for all rows.")
            return tuple(axis for axis in axes if axis not in own)
        if expr.summary == "sum" and leaves_of(expr.of):
            over_time = is_level(expr.of, self._registry) and any(map(is_of_dates, own))
            is_a_sum = adds_up(expr.of, self._registry) and not (over_time or is_distinct(expr.of, self._registry))
            _require(is_a_sum, f"Figures for {name_of(expr.of, self._registry)} cannot be added up.")
        return inner

    def _along(self, expr: Along, axes: tuple[str, ...]) -> None:
        has_timeline = any(axis in TIMELINES for axis in axes)
        _require(has_timeline, "That needs a trend: name days, weeks, months, quarters or years.")
        _require(0 < expr.length <= MAX_WINDOW, f"A rolling average spans from 1 to {MAX_WINDOW} rows.")
        if expr.course == "change":
            return
        is_smoothed = any(isinstance(each, Along) and each.course == "rolling" for each in walk(expr.of))
        _require(not is_smoothed, "A rolling average is not smoothed or added up again.")
        if expr.course == "rolling":
            why = "A rolling average cannot be taken of a figure that depends on the whole period."
            _require(not any(map(_depends_on_the_period, walk(expr.of))), why)
        else:
            name = name_of(expr.of, self._registry)
            is_a_sum = accrues(expr.of, self._registry) and not is_distinct(expr.of, self._registry)
            _require(is_a_sum, f"Figures for {name} do not add up over time, so they have no running total.")
