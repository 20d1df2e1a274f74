"""The date that a measure's rows count for, which is not their own if a derived measure moves it or takes a window.

The warehouse aggregates the rows themselves, so a window of a distinct count or of a mean is as exact as one of a sum.
"""

from collections.abc import Sequence
from functools import reduce

from sqlglot import exp, parse_one

from postroom.schemas.axes import TIMELINES, is_of_dates
from postroom.schemas.formula import UNITS, WINDOWS, Step
from postroom.schemas.registry import Registry
from postroom.warehouse.dates import as_date, date_part, later
from postroom.warehouse.terms import Terms, Time

_DAY = "postroom_date"
_EVERY_DAY = {
    "duckdb": "SELECT CAST(UNNEST(GENERATE_SERIES(first_day, last_day, INTERVAL 1 DAY)) AS DATE) AS {} FROM span",
    "postgres": "SELECT CAST(GENERATE_SERIES(first_day, last_day, INTERVAL '1 day') AS DATE) AS {} FROM span",
    "bigquery": "SELECT {0} FROM span CROSS JOIN UNNEST(GENERATE_DATE_ARRAY(first_day, last_day)) AS {0}",
    "databricks": "SELECT EXPLODE(SEQUENCE(first_day, last_day, INTERVAL 1 DAY)) AS {} FROM span",
}


class Dating:
    """For one measure, in a query with these axes."""

    def __init__(self, registry: Registry, terms: Terms, name: str, by: Sequence[str]) -> None:
        self._terms, self._calendar, self._column = terms, registry.calendar, registry.time_of(name)
        self._has_dates = any(map(is_of_dates, by))
        self._grain = next((axis for axis in by if axis in TIMELINES), None)
        steps = part.steps if (part := registry.derivations.timed.get(name)) else ()
        self._window = steps[-1] if steps and steps[-1].kind in WINDOWS else None
        self._moves = [step for step in steps if step.kind not in WINDOWS and not self._stays_in_its_row(step)]
        self._starts = any(step.kind == "at_start" for step in self._moves)
        # Months differ in length. Whole ones are moved forward, but each single day looks back for its own.
        is_uneven = self._grain == "day" and any(step.months for step in self._moves)
        self._needs_days = bool(self._window or self._starts or is_uneven)

    @property
    def time(self) -> Time:
        """What the question's period and its axes apply to."""
        if self._needs_days:
            return exp.column(_DAY)
        return self._forward(self._own_day()) if self._moves else self._column

    def level_day(self) -> exp.Expr:
        """A level has one figure for each of these."""
        return exp.column(_DAY) if self._window else self._own_day()

    def join(self, asked: list[exp.Expr]) -> exp.Join | None:
        """Pairs each row with the days that it counts for, of those that meet the conditions."""
        if not self._needs_days:
            return None
        day: exp.Expr = exp.column(_DAY)
        days = exp.select(day).from_(self._every_day().subquery("every_day")).where(*asked)
        if self._window and not self._has_dates:
            days = days.select(exp.Max(this=day.copy()).as_(_DAY), append=False)
        elif self._starts and self._grain and not self._window:
            days = days.select(exp.Min(this=day.copy()).as_(_DAY), append=False).group_by(self._part(self._grain, day))
        return exp.Join(this=days.subquery("postroom_days"), on=self._counts_for(reduce(self._back, self._moves, day)))

    def _counts_for(self, day: exp.Expr) -> exp.Expr:
        own, window = self._own_day(), self._window
        if not window:
            return self._part(self._grain, own).eq(self._part(self._grain, day)) if self._grain else exp.false()
        if window.kind == "cumulative":
            return own <= day
        if window.kind == "to_date":
            return exp.and_(self._part(window.unit, own).eq(self._part(window.unit, day)), own <= day)
        return exp.and_(own > later(day.copy(), -window.days, -window.months), own <= day)

    def _every_day(self) -> exp.Select:
        """From the table's first date to its last, moved as the rows are. Beyond them a window would lack days."""
        ends = {"first_day": exp.Min(this=self._own_day()), "last_day": exp.Max(this=self._own_day())}
        span = self._terms.joins.reading(exp.select(*(self._forward(day).as_(name) for name, day in ends.items())))
        days = parse_one(_EVERY_DAY[self._terms.dialect].format(_DAY), into=exp.Select, dialect=self._terms.dialect)
        return days.from_(span.subquery("span"))

    def _stays_in_its_row(self, step: Step) -> bool:
        """The start of a month is in that month's row, and in that of its year."""
        units = list(UNITS)
        is_finer = self._grain in units[: units.index(step.unit)]
        return step.kind == "at_start" and bool(self._grain) and not (is_finer or self._window)

    def _own_day(self) -> exp.Expr:
        return as_date(self._terms.time(self._column))

    def _forward(self, day: exp.Expr) -> exp.Expr:
        return reduce(lambda moved, step: later(moved, step.days, step.months), reversed(self._moves), day)

    def _back(self, day: exp.Expr, step: Step) -> exp.Expr:
        return self._part(step.unit, day) if step.kind == "at_start" else later(day.copy(), -step.days, -step.months)

    def _part(self, axis: str, day: exp.Expr) -> exp.Expr:
        return date_part(axis, day.copy(), self._calendar, self._terms.dialect)
