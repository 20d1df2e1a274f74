"""A measure for each metric, under the metric's name.

An input with a filter of its own, or one that is no metric, becomes a hidden measure. MetricFlow leaves a metric
unknown where one of its inputs has no rows, so every derived measure has `no_rows: unknown`.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from postroom.dbt.artifacts import Aggregation, Element, Input, Metric, NotCarried, Window
from postroom.dbt.expressions import aggregate, formula, quoted
from postroom.dbt.filters import Where
from postroom.dbt.owners import Owners, wording
from postroom.dbt.tables import Table
from postroom.schemas.formula import UNITS

Entry = dict[str, Any]
Filters = tuple[str, ...]


class Definition(NamedTuple):
    keys: Entry
    parts: dict[str, Entry]
    """The hidden measures that it needs."""
    fill: int | None = None
    """What stands in for it in other metrics, where it has no rows."""
    has_fixed_dates: bool = False
    """Whether a filter names its own time, which in MetricFlow would move with an offset or a window."""


class Metrics:
    def __init__(self, metrics: list[Metric], tables: list[Table], owners: Owners, dialect: str) -> None:
        self.entries: dict[str, Entry] = {}
        """The registry's `measures`."""
        self._metrics = {each.name: each for each in metrics}
        self._tables = {each.name: each for each in tables}
        self._measures = {measure.name: (table, measure) for table in tables for measure in table.model.measures}
        self._owners, self._dialect = owners, dialect
        self._known: dict[str, Definition] = {}

    def declare(self) -> Iterator[tuple[str, str]]:
        """Fills in the entries, and says what is left out and why."""
        for name, metric in self._metrics.items():
            try:
                definition = self._whole(name)
            except NotCarried as why:
                yield f"the metric {name}", str(why)
                continue
            description = "" if metric.description.startswith("Metric created from measure") else metric.description
            about = {"description": " ".join(description.split()), "owner": self._owners.of_metric(name)}
            keys = wording(metric, "synonyms", "unit", "better") | about | definition.keys
            keys["hidden"] = metric.type_params.is_private or None
            self.entries |= {name: {key: value for key, value in keys.items() if value not in (None, "")}}
            self.entries |= definition.parts
        used = {each.type_params.measure.name for each in self._metrics.values() if each.type_params.measure}
        yield from ((f"the measure {name}", "no metric is made of it") for name in self._measures if name not in used)

    def _whole(self, name: str) -> Definition:
        if name not in self._known:
            self._known[name] = self._define(self._metrics[name], (), name)
        return self._known[name]

    def _define(self, metric: Metric, outer: Filters, name: str) -> Definition:
        """The metric within the filters of those that it is part of, as the measure of this name."""
        params, filters = metric.type_params, (*outer, *metric.filter.templates)
        if metric.type == "simple":
            return self._simple(metric, filters)
        if metric.type == "cumulative":
            return self._cumulative(metric, filters, name)
        if metric.type == "ratio" and params.numerator and params.denominator:
            inputs = {"numerator": params.numerator, "denominator": params.denominator}
            return self._derived("numerator / denominator", inputs, filters, name)
        if metric.type == "derived":
            return self._derived(params.expr, {each.alias or each.name: each for each in params.metrics}, filters, name)
        if metric.type == "conversion":
            raise NotCarried("a conversion metric follows single events from one table to another")
        raise NotCarried(f"Postroom does not know metrics of the type {metric.type}")

    def _simple(self, metric: Metric, filters: Filters) -> Definition:
        params = metric.type_params
        if (own := params.metric_aggregation_params) and own.semantic_model in self._tables:
            of = Element(name=metric.name, expr=params.expr)
            return _aggregated(self._tables[own.semantic_model], own, of, filters, params.fill_nulls_with)
        if not params.measure or params.measure.name not in self._measures:
            raise NotCarried("its semantic model is left out")
        table, measure = self._measures[params.measure.name]
        filters = (*filters, *params.measure.filter.templates)
        return _aggregated(table, measure, measure, filters, params.measure.fill_nulls_with)

    def _cumulative(self, metric: Metric, filters: Filters, name: str) -> Definition:
        params, how = metric.type_params, metric.type_params.cumulative_type_params
        if how.metric:
            part, base = self._input(how.metric, filters, f"{name}__{how.metric.name}")
        else:
            base = self._simple(metric, filters)
            part, base = self._as_part(base, f"{name}__{params.measure and params.measure.name}")
        if base.has_fixed_dates or "over_time" in base.keys or "table" not in base.keys:
            raise NotCarried("it accumulates a level, a formula, or a measure that is filtered on its own dates")
        pick = "" if how.period_agg == "last" else f", {how.period_agg}"
        if window := how.window or params.window:
            text = f"rolling({quoted(part)}, {_span(window)}{pick})"
        elif grain := how.grain_to_date or params.grain_to_date:
            text = f"to_date({quoted(part)}, {_unit(grain)}{pick})"
        else:
            text = f"cumulative({quoted(part)}{pick})"
        return Definition({"derived": _filled(text, base.fill), "no_rows": "unknown"}, base.parts, base.fill)

    def _derived(self, sql: str, inputs: dict[str, Input], filters: Filters, name: str) -> Definition:
        names, terms, has_fixed_dates = {}, {}, False
        parts: dict[str, Entry] = {}
        for alias, each in inputs.items():
            names[alias], inner = self._input(each, filters, f"{name}__{alias}")
            if inner.has_fixed_dates and (each.offset_window or each.offset_to_grain):
                raise NotCarried(f"it moves {each.name} in time, which is filtered on its own dates")
            terms[alias] = _filled(_moved(quoted(names[alias]), each), inner.fill)
            parts |= inner.parts
            has_fixed_dates |= inner.has_fixed_dates
        is_ratio = sql == "numerator / denominator" and names == terms
        keys = {"ratio": names} if is_ratio else {"derived": formula(sql, terms, self._dialect)}
        return Definition({**keys, "no_rows": "unknown"}, parts, None, has_fixed_dates)

    def _input(self, of: Input, outer: Filters, spare_name: str) -> tuple[str, Definition]:
        filters = (*outer, *of.filter.templates)
        try:
            if of.name not in self._metrics:
                raise NotCarried("there is no such metric")
            whole = self._whole(of.name)
        except NotCarried as why:
            raise NotCarried(f"it is made of {of.name}, which is left out") from why
        if not filters:
            return of.name, whole._replace(parts={})
        return self._as_part(self._define(self._metrics[of.name], filters, spare_name), spare_name, of.name)

    def _as_part(self, definition: Definition, spare_name: str, of: str = "") -> tuple[str, Definition]:
        """The metric that is defined just so, if there is one, and else a new hidden measure."""
        for name in (name for name, metric in self._metrics.items() if metric.type == "simple"):
            with suppress(NotCarried):
                if self._whole(name).keys == definition.keys:
                    return name, definition
        whole, _, role = spare_name.replace("_", " ").rpartition("  ")
        about = {"label": f"{role} of {whole}", "hidden": True, "owner": self._owners.of_metric(of)}
        about |= (
            {key: value for key, value in wording(self._metrics[of], "unit").items() if key == "unit"} if of else {}
        )
        entry = {key: value for key, value in (about | definition.keys).items() if value not in (None, "")}
        return spare_name, definition._replace(parts=definition.parts | {spare_name: entry})


def _aggregated(table: Table, how: Aggregation, of: Element, filters: Filters, fill: int | None) -> Definition:
    time = table.time(how.agg_time_dimension)
    where = Where(filters, table, time)
    keys: Entry = {"table": table.name, "sql": _filled(aggregate(how, of, table), fill), "where": where.sql}
    if time and time is not table.time():
        keys["time"] = table.column(time)
    if level := how.non_additive_dimension:
        each = [table.model.entity(name) for name in level.window_groupings]
        if not time or level.name != time.name or time.type_params.time_granularity not in UNITS or None in each:
            raise NotCarried(f"it is not additive over {level.name}, which is not the day that it is dated by")
        keys["over_time"] = "last" if level.window_choice == "max" else "first"
        keys["as_of_each"] = [table.column(entity) for entity in each if entity]
    return Definition(keys, {}, fill, where.is_on_its_time)


def _moved(term: str, how: Input) -> str:
    if how.offset_window:
        return f"offset({term}, {_span(how.offset_window)})"
    return f"at_start({term}, {_unit(how.offset_to_grain)})" if how.offset_to_grain else term


def _filled(term: str, fill: int | None) -> str:
    return term if fill is None or (fill == 0 and term.startswith("COUNT(")) else f"coalesce({term}, {fill})"


def _span(window: Window) -> str:
    return f"{window.count} {_unit(window.granularity)}{'s' * (window.count > 1)}"


def _unit(granularity: str) -> str:
    if (unit := granularity.removesuffix("s")) not in UNITS:
        raise NotCarried(f"it goes by {granularity}, and only days, weeks, months, quarters and years are carried")
    return unit
