"""Which charts an Answer gets. They show its facts and compute nothing.

Time is drawn as lines, bands as a histogram and all else as bars, unless the plan wishes for another form that fits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from postroom.language.calendar import bucket
from postroom.language.describe import describe_filters, period_name
from postroom.language.display import display, listing
from postroom.plans.describe import name_of
from postroom.plans.units import adds_up, is_distinct, is_level, unit_of_difference
from postroom.schemas.answer import Answer
from postroom.schemas.axes import TIMELINES, is_of_dates
from postroom.schemas.base import Value
from postroom.schemas.plan import Chart as Form
from postroom.schemas.plan import Plan, Show, Top, core_of, layers_of, leaves_of
from postroom.schemas.query import Fact
from postroom.schemas.registry import Registry
from postroom.services.gateway.page.columns import Column, Names, plan_of, values_of, worked_out
from postroom.services.gateway.page.positions import is_numeric, is_ordered, label_of, positions
from postroom.services.gateway.page.waterfall import steps_of

MAX_CHARTS = 4
MAX_SERIES = 8
MAX_BARS = 12

Split = dict[Names, dict[str | None, Fact]]
"""For each row of the other axes, its facts along one."""


class Series(Value):
    name: str
    values: list[float | None]
    shown: list[str]
    """Each value as the answer's text would write it."""


class Chart(Value):
    kind: Literal["trend", "ranking"]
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
    """Says so if the form that was wished for is not the one drawn."""


def charts_of(answer: Answer, registry: Registry, today: date) -> list[Chart]:
    plan = plan_of(answer, registry)
    if any(show.explain for show in plan):
        return _waterfall(answer, plan, registry)
    # Scopes that differ only in their filters or period are compared on one axis.
    groups: dict[object, list[Column]] = {}
    for column in _charted(answer, plan, registry):
        groups.setdefault((column.figure, column.axes), []).append(column)
    charts = []
    for columns in groups.values():
        charts += _Drawing(answer, _show_of(columns[0], plan), registry, today).charts(columns)
    return charts[:MAX_CHARTS]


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


def _charted(answer: Answer, plan: Plan, registry: Registry) -> list[Column]:
    """A ratio or a running total is drawn in place of the figures that it is worked out from."""
    values = [column for column in values_of(answer, registry) if column.axes]
    if not (derived := list(worked_out(answer, plan, registry))):
        return values
    asked = {leaf.name for leaf in leaves_of(plan) if leaf in plan[0].columns}
    return [*derived, *(column for column in values if leaves_of(column.figure)[0].name in asked)]


def _show_of(column: Column, plan: Plan) -> Show:
    """The table that has its rows. Those under an average or a count belong to a table with none."""
    fitting = (show for axes in (set(column.axes), set()) for show in plan if set(show.axes) == axes)
    return next(fitting, Show(()))


@dataclass(frozen=True)
class _Drawing:
    answer: Answer
    show: Show
    registry: Registry
    today: date

    def charts(self, columns: list[Column]) -> list[Chart]:
        """For one figure and breakdown, in one scope or in several."""
        if self.show.chart == "table":
            return []
        first = columns[0]
        breakdown = listing([self.registry.dimension_label(axis) for axis in first.axes])
        title = f"{first.label.capitalize() if first.label.islower() else first.label} by {breakdown}"
        axis = self._ordered_axis(first)
        if axis and len(columns) > 1:
            charts = [self._trend(f"{title}, {self._scope_name(each)}", each, axis) for each in columns]
        elif axis:
            charts = [self._trend(title, first, axis)]
        elif self.show.chart == "stacked bar" and len(columns) == 1:
            charts = [self._stacks(title, first) or self._ranking(title, columns)]
        else:
            charts = [self._ranking(title, columns)]
        return [self._as_wished(chart, columns) for chart in charts if chart]

    def _ordered_axis(self, column: Column) -> str | None:
        """None also if the rows were ranked or picked, since those that are missing are then no gaps in the data."""
        query = self.answer.queries[column.query]
        is_picked = any(not isinstance(layer, Top) or layer.by for layer in layers_of(self.show.rows))
        if is_picked or query.order or query.having:
            return None
        return min(filter(is_ordered, column.axes), key=lambda axis: axis not in TIMELINES, default=None)

    def _trend(self, title: str, column: Column, axis: str) -> Chart | None:
        lines = _split(column, axis)
        values = {value for line in lines.values() for value in line if value}
        if len(values) < 2 or len(lines) > MAX_SERIES or not (places := positions(axis, values)):
            return None
        others = [other for other in column.axes if other != axis]
        last = bucket(axis, places[-1]) if axis in TIMELINES else None
        return Chart(
            kind="trend",
            form="line" if last else "histogram" if is_numeric(axis) else "bar",
            title=title,
            unit=column.unit,
            labels=[label_of(axis, place, self.registry) for place in places],
            series=[_series(self._row_name(others, names), [*map(line.get, places)]) for names, line in lines.items()],
            unfinished=bool(last and last.start <= self.today < last.end),
        )

    def _ranking(self, title: str, columns: list[Column]) -> Chart | None:
        rows = list(dict.fromkeys(names for column in columns for names in column.facts))
        if len(rows) < 2 or len(columns) > MAX_SERIES:
            return None
        series = [
            _series(self._scope_name(column) if len(columns) > 1 else "", [*map(column.facts.get, rows[:MAX_BARS])])
            for column in columns
        ]
        return _bars(title, columns[0], [self._row_name(columns[0].axes, names) for names in rows], series)

    def _stacks(self, title: str, column: Column) -> Chart | None:
        """A bar for each value of the first axis, in parts by the others."""
        axis, *others = column.axes
        parts = _split(column, axis)
        if not others or len(parts) > MAX_SERIES:
            return None
        rows = list(dict.fromkeys(names[0] for names in column.facts))
        series = [
            _series(self._row_name(others, names), [*map(part.get, rows[:MAX_BARS])]) for names, part in parts.items()
        ]
        return _bars(title, column, [label_of(axis, row, self.registry) for row in rows], series)

    def _as_wished(self, chart: Chart, columns: list[Column]) -> Chart:
        if (wish := self.show.chart) is None:
            return chart
        if wish in ("pie", "stacked bar") and not self._are_parts(chart, columns, wish):
            return chart.model_copy(update={"note": f"A {wish} chart does not fit these figures."})
        return chart.model_copy(update={"form": wish})

    def _are_parts(self, chart: Chart, columns: list[Column], wish: Form) -> bool:
        """Slices and stacks claim that the figures add up to a whole."""
        figure, registry = columns[0].figure, self.registry
        is_known = all(registry.knows(leaf.name) for leaf in leaves_of(figure))
        if not (is_known and adds_up(figure, registry)) or is_distinct(figure, registry):
            return False
        if wish == "stacked bar":
            return chart.kind == "trend" or len(columns) == 1
        if is_level(figure, registry) and any(map(is_of_dates, columns[0].axes)):
            return False
        is_one_small_ring = len(chart.series) == 1 and len(chart.labels) <= MAX_SERIES
        return is_one_small_ring and all((value or 0) >= 0 for value in chart.series[0].values)

    def _scope_name(self, column: Column) -> str:
        query = self.answer.queries[column.query]
        period = period_name(query.period, self.registry) if query.period else "all dates"
        return f"{period} {describe_filters(query, self.registry)}".strip()

    def _row_name(self, axes: Sequence[str], names: Names) -> str:
        return " · ".join(label_of(axis, name, self.registry) for axis, name in zip(axes, names, strict=True))


def _split(column: Column, axis: str) -> Split:
    at = column.axes.index(axis)
    split: Split = {}
    for names, fact in column.facts.items():
        split.setdefault(names[:at] + names[at + 1 :], {})[names[at]] = fact
    return split


def _bars(title: str, column: Column, labels: list[str], series: list[Series]) -> Chart:
    title = f"{title}, the first {MAX_BARS} rows" if len(labels) > MAX_BARS else title
    return Chart(kind="ranking", form="bar", title=title, unit=column.unit, labels=labels[:MAX_BARS], series=series)


def _series(name: str, facts: list[Fact | None]) -> Series:
    shown = [display(fact.value, fact.unit) if fact else "" for fact in facts]
    return Series(name=name, values=[fact.value if fact else None for fact in facts], shown=shown)
