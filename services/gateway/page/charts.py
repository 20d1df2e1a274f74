"""Which charts an Answer gets. They show its sheets and compute nothing.

Time is drawn as lines, bands as a histogram and all else as bars, unless the plan wishes for another form that fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from heapq import nlargest
from typing import Literal, get_args

from postroom.language.calendar import Calendar, add, bucket, unit_of_timeline
from postroom.language.describe import describe_filters, period_name
from postroom.language.display import capital, display, listing
from postroom.plans.describe import join, name_of
from postroom.plans.figures import Frame
from postroom.plans.timeline import buckets_between
from postroom.plans.units import unit_of_difference
from postroom.schemas.answer import Answer, Column, Sheet
from postroom.schemas.axes import TIMELINES
from postroom.schemas.base import Value
from postroom.schemas.plan import Chart as Form
from postroom.schemas.plan import Plan, Scope, core_of
from postroom.schemas.query import Fact
from postroom.schemas.registry import Registry
from postroom.services.gateway.page.plan import plan_of
from postroom.services.gateway.page.positions import MAX_POINTS, is_numeric, is_ordered, label_of, positions
from postroom.services.gateway.page.sheets import rows_held, sheets_of
from postroom.services.gateway.page.waterfall import steps_of

MAX_SERIES = 8
MAX_BARS = 12

Names = tuple[str | None, ...]
"""A row's value on each axis."""
_Kind = Literal["trend", "ranking"]
_Drawn = tuple[str, list[float | None]]


class Series(Value):
    name: str
    values: list[float | None]
    shown: list[str]
    """Each value as the answer's text would write it."""


class Chart(Value):
    kind: _Kind
    """Whether the labels run in their own order, as months and bands do, or in the Answer's."""
    form: Form | Literal["waterfall"]
    """A waterfall's first and last values are levels, and those between them are steps."""
    title: str
    unit: str
    labels: list[str]
    series: list[Series]
    unfinished: bool = False
    """Whether a trend's last period is still running, so that a fall may be no fall."""
    note: str = ""
    """Says what is left out, and why the form that was wished for is not the one drawn."""


def charts_of(answer: Answer, registry: Registry, today: date) -> list[Chart]:
    plan = plan_of(answer, registry)
    if any(show.explain for show in plan):
        return _waterfall(answer, plan, registry)
    drawn = (_Drawing(lines, registry, today).chart() for lines in _groups(sheets_of(answer, registry), registry))
    return list(filter(None, drawn))


def why_no_chart(answer: Answer) -> str:
    """Empty where none would be expected: for one figure or the top row, or after a wish for a table."""
    for sheet in (each for each in answer.sheets if each.chart != "table"):
        if (axis := _ordered_axis(sheet)) and len({row[sheet.query.by.index(axis)] for row in sheet.rows} - {None}) > 1:
            return f"There is no chart, since it would have more than {MAX_POINTS:,} points."
        if sheet.chart or (sheet.query.by and not sheet.is_picked):
            return "There is no chart, since it would have only one point."
    return ""


def _ordered_axis(sheet: Sheet) -> str | None:
    """None also if the rows were ranked or picked, since those that are missing are then no gaps in the data."""
    ordered = [] if sheet.is_picked else filter(is_ordered, sheet.query.by)
    return min(ordered, key=lambda axis: axis not in TIMELINES, default=None)


def _waterfall(answer: Answer, plan: Plan, registry: Registry) -> list[Chart]:
    if not (steps := steps_of(answer, plan, registry)) or plan[0].chart == "table":
        return []
    facts = [step.fact for step in steps]
    shown = [display(fact.value, _unit_of(fact, facts[0]), signed=fact.kind == "contribution") for fact in facts]
    return [
        Chart(
            kind="ranking",
            form="waterfall",
            title=f"Where the change in {name_of(core_of(plan[0].columns[0]), registry)} lies",
            unit=facts[0].unit,
            labels=[step.label for step in steps],
            series=[Series(name="", values=[fact.value for fact in facts], shown=shown)],
        )
    ]


def _unit_of(step: Fact, level: Fact) -> str:
    return unit_of_difference(level.unit) if step.kind == "contribution" else level.unit


@dataclass(frozen=True)
class _Line:
    """One column of a sheet."""

    sheet: Sheet
    column: Column
    name: str

    @cached_property
    def values(self) -> dict[Names, float | None]:
        return dict(zip(map(tuple, self.sheet.rows), self.column.values, strict=True))

    def split(self, axis: str) -> dict[Names, dict[str | None, float | None]]:
        """For each row of the other axes, its figures along this one."""
        at = self.sheet.query.by.index(axis)
        split: dict[Names, dict[str | None, float | None]] = {}
        for names, value in self.values.items():
            if value is not None:
                split.setdefault(names[:at] + names[at + 1 :], {})[names[at]] = value
        return split


def _groups(sheets: list[Sheet], registry: Registry) -> list[list[_Line]]:
    """One figure and breakdown goes on one chart, in however many scopes."""
    groups: dict[object, list[tuple[Sheet, Column]]] = {}
    for sheet in sheets:
        for column in sheet.columns:
            if column.role != "supporting" and sheet.chart != "table":
                groups.setdefault((column.figure, column.unit, tuple(sheet.query.by)), []).append((sheet, column))

    def name(sheet: Sheet, column: Column, group: list[tuple[Sheet, Column]]) -> str:
        own = column.label.removeprefix(column.figure).lstrip(", ") if len(group) > 1 else ""
        if all(other is sheet for other, _ in group):
            return own
        period = period_name(sheet.query.period, registry) if sheet.query.period else "all dates"
        return join(period, describe_filters(sheet.query, registry), own)

    return [[_Line(*each, name(*each, group)) for each in group] for group in groups.values()]


@dataclass(frozen=True)
class _Drawing:
    lines: list[_Line]
    registry: Registry
    today: date

    def chart(self) -> Chart | None:
        sheet = self.lines[0].sheet
        if axis := _ordered_axis(sheet):
            chart = self._trend(axis)
        elif sheet.chart == "stacked bar" and len(self.lines) == 1 and len(self._axes) > 1:
            chart = self._stacks()
        else:
            chart = self._ranking()
        return chart and self._as_wished(chart)

    @property
    def _axes(self) -> list[str]:
        return self.lines[0].sheet.query.by

    def _trend(self, axis: str) -> Chart | None:
        """Periods are laid over each other from their first buckets, so that January meets January."""
        others = [other for other in self._axes if other != axis]
        lags = [self._lag(line, axis) for line in self.lines]
        drawn: list[tuple[str, dict[str | None, float | None]]] = []
        for line, lag in zip(self.lines, lags, strict=True):
            shift = 0 if line.column.role == "compared" else -lag
            for names, points in line.split(axis).items():
                moved = {place and _moved(axis, place, shift): value for place, value in points.items()}
                drawn.append((" · ".join(filter(None, [self._row_name(others, names), line.name])), moved))
        found = {place for _, points in drawn for place in points if place}
        if len(found) < 2 or not (places := positions(axis, found)):
            return None
        labels = [
            " / ".join(label_of(axis, _moved(axis, place, lag), self.registry) for lag in dict.fromkeys(lags))
            for place in places
        ]
        ends = [bucket(axis, _moved(axis, places[-1], lag)) for lag in lags] if axis in TIMELINES else []
        held, total = rows_held([self.lines[0].sheet])
        return self._chart(
            "trend",
            "line" if ends else "histogram" if is_numeric(axis) else "bar",
            labels,
            [(name, [*map(points.get, places)]) for name, points in drawn],
            f"Only the first {held:,} of {total:,} rows are drawn." if held < total else "",
        ).model_copy(update={"unfinished": any(last.start <= self.today < last.end for last in ends)})

    def _lag(self, line: _Line, axis: str) -> int:
        """By how many buckets its period starts after the first line's."""
        first, own = (Frame(Scope(period=each.column.period), (axis,)) for each in (self.lines[0], line))
        return buckets_between(first, own, Calendar(self.today, self.registry.calendar.fiscal_year_starts))

    def _ranking(self) -> Chart | None:
        if not self._axes:
            values = [line.column.values[0] for line in self.lines]
            return self._bars([line.name for line in self.lines], [("", values)], len(values))
        rows = list(dict.fromkeys(names for line in self.lines for names in line.values))
        labels = [self._row_name(self._axes, names) for names in rows[:MAX_BARS]]
        total = max(len(rows), *(line.sheet.query.total_rows or 0 for line in self.lines))
        return self._bars(labels, [(line.name, [*map(line.values.get, rows)]) for line in self.lines], total)

    def _stacks(self) -> Chart | None:
        """A bar for each value of the first axis, in parts by the others."""
        [line], (axis, *others) = self.lines, self._axes
        rows = list(dict.fromkeys(names[0] for names in line.values))
        parts = [(self._row_name(others, names), [*map(part.get, rows)]) for names, part in line.split(axis).items()]
        return self._bars([label_of(axis, row, self.registry) for row in rows], parts, len(rows))

    def _bars(self, labels: list[str], drawn: Sequence[_Drawn], total: int) -> Chart | None:
        if total < 2:
            return None
        note = f"The first {MAX_BARS} rows of {total:,} are drawn." if total > MAX_BARS else ""
        return self._chart("ranking", "bar", labels[:MAX_BARS], [(name, row[:MAX_BARS]) for name, row in drawn], note)

    def _chart(self, kind: _Kind, form: Form, labels: list[str], drawn: Sequence[_Drawn], note: str) -> Chart:
        column = self.lines[0].column
        if len(drawn) > MAX_SERIES:
            note = join(note, f"The {MAX_SERIES} largest of {len(drawn):,} series are drawn.")
            drawn = nlargest(MAX_SERIES, drawn, key=lambda each: sum(abs(value or 0) for value in each[1]))
        series = [
            Series(name=name, values=row, shown=["" if each is None else display(each, column.unit) for each in row])
            for name, row in drawn
        ]
        breakdown = listing([self.registry.dimension_label(axis) for axis in self._axes])
        title = join(capital(column.figure), breakdown and f"by {breakdown}")
        return Chart(kind=kind, form=form, title=title, unit=column.unit, labels=labels, series=series, note=note)

    def _as_wished(self, chart: Chart) -> Chart:
        wish = self.lines[0].sheet.chart
        if wish not in get_args(Form):
            return chart
        if wish in ("pie", "stacked bar") and (why := self._why_not_parts(chart, wish)):
            return chart.model_copy(update={"note": join(f"A {wish} chart does not fit, since {why}.", chart.note)})
        return chart.model_copy(update={"form": wish})

    def _why_not_parts(self, chart: Chart, wish: str) -> str | None:
        """Slices and stacks claim that the figures add up to a whole."""
        if not self.lines[0].column.adds_up:
            return "these figures do not add up to a whole"
        if len(self.lines) > 1 or (wish == "pie" and len(chart.series) > 1):
            return "there are several series"
        if wish == "pie" and len(chart.labels) > MAX_SERIES:
            return f"it would have more than {MAX_SERIES} slices"
        if wish == "pie" and any((value or 0) < 0 for value in chart.series[0].values):
            return "some figures are negative"
        return None

    def _row_name(self, axes: Sequence[str], names: Names) -> str:
        return " · ".join(label_of(axis, name, self.registry) for axis, name in zip(axes, names, strict=True))


def _moved(axis: str, place: str, buckets: int) -> str:
    return add(date.fromisoformat(place), buckets, unit_of_timeline(axis)).isoformat() if buckets else place
