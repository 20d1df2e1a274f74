"""The names in an answer: of measures, rows, scopes and periods. Whatever comes from data is escaped here."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from postroom.language.calendar import DAY, days_in
from postroom.language.describe import (
    day_name,
    describe_scope,
    during,
    period_name,
    preposition,
    usual_name,
    value_name,
)
from postroom.language.display import RATES, display, is_currency, listing, plural
from postroom.language.display import capital as capital
from postroom.plans.describe import join, name_of
from postroom.plans.figures import Figure, Frame, Key, Series
from postroom.plans.units import adds_up, is_distinct, is_level, unit_of
from postroom.schemas.axes import TIMELINES, RecordAxis, is_of_dates
from postroom.schemas.plan import Arith, Expr, Field, Leaf, Measure, Scope, leaves_of
from postroom.schemas.query import Direction
from postroom.schemas.registry import Registry
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.labels import is_singular, things
from postroom.services.writer.shapes import is_a_record, lists_records, subject_of

_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_MAY_BE_MARKUP = re.compile(r"[\\`*\[\]<|~_&]")
_BLOCK_OPENING = re.compile(r"^(\d*)([#>+=-]|(?<=\d)[.)](?= |$))")
_COUNTING = re.compile(r"\s*count\w*\([^/]*\)\s*", re.IGNORECASE)
_MOST_NAMES = 12
_FLAGS = ("yes", "no", "true", "false", "none", "other", "unknown")


def escape(text: str) -> str:
    """One line that Markdown and terminals show as it is."""
    text = one_line(text)
    return _MARKUP.sub(r"\\\g<0>", text) if _MAY_BE_MARKUP.search(text) else text


def unescape(text: str) -> str:
    return re.sub(r"\\([\\`*\[\]<|~_&])", r"\1", text) if "\\" in text else text


def one_line(text: str) -> str:
    is_plain = text.isprintable() and "  " not in text
    return (text if is_plain else _INVISIBLE.sub(" ", text)).strip()


def paragraph(text: str) -> str:
    """Escaped text that stays a paragraph, even if it opens with a name such as "# 1" or "1. FC"."""
    return _BLOCK_OPENING.sub(r"\1\\\2", text) if _BLOCK_OPENING.match(text) else text


def sentence(*words: str) -> str:
    return capital(join(*words)) + "."


def shown(figure: Figure, *, signed: bool = False) -> str:
    return display(figure.value, figure.unit, signed=signed)


def size(figure: Figure) -> str:
    """Without its sign, for a sentence that gives the direction in words."""
    return display(abs(figure.value), figure.unit)


class Words:
    def __init__(self, registry: Registry, coverage: Coverage) -> None:
        self.registry, self._coverage = registry, coverage

    def name(self, series: Series) -> str:
        return self.name_of(series.expr, series.frame.timeline)

    def name_of(self, expr: Expr, timeline: str | None = None) -> str:
        match expr:
            case Arith("/", Measure() | Field() as top, bottom) if each := self._one_of(bottom, top):
                return f"{self.name_of(top)} per {each}"
        name = name_of(expr, self.registry, timeline)
        return name if isinstance(expr, Leaf) else escape(name)

    def names(self, columns: list[Series], conjunction: str = "and") -> str:
        return listing(list(dict.fromkeys(self.name(subject_of(column)) for column in columns)), conjunction)

    def verb(self, expr: Expr) -> str:
        """A label may be singular or plural, and "came to" and "stood at" suit both."""
        if unit_of(expr, self.registry) in RATES or is_level(expr, self.registry):
            return "stood at"
        is_a_sum = adds_up(expr, self.registry) or (isinstance(expr, Leaf) and is_distinct(expr, self.registry))
        return "was" if not is_a_sum and is_singular(self.name_of(expr)) else "came to"

    def amount(self, figure: Figure) -> str:
        """A sum with no records is none, which is not quite a zero."""
        return f"no {self.registry.measure_label(figure.measure)}" if figure.is_absent else shown(figure)

    def record_noun(self, table: str, count: int) -> str:
        return self.row_kind((RecordAxis(table).name,), count)

    def field(self, series: Series) -> str | None:
        """The field's bare name, where each row is one record and so has no highest or average."""
        if isinstance(series.expr, Field) and lists_records(series.frame):
            return series.expr.field.replace("_", " ")
        return None

    def counted(self, expr: Expr, count: float = 2) -> str | None:
        """The things that it counts. Only a formula or a unit tells: "sales" with neither may well be money."""
        if isinstance(expr, Field):
            return self.record_noun(expr.table, int(count)) if expr.aggregate == "count" else None
        if not (isinstance(expr, Measure) and float(count).is_integer()):
            return None
        measure, label = self.registry.measure(expr.name), self.name_of(expr)
        is_a_count = measure.unit == "count" and _COUNTING.fullmatch(measure.sql or "")
        is_in_its_unit = _says_unit(label, measure.unit) and adds_up(expr, self.registry)
        return things(label, count) if is_a_count or is_in_its_unit else None

    def figure(self, series: Series, figure: Figure) -> str:
        """Without a unit that the series' name has just given: "days to settle came to 16.2"."""
        name = self.field(series) or self.name(series)
        return (
            display(figure.value, "")
            if isinstance(series.expr, Leaf) and _says_unit(name, figure.unit)
            else shown(figure)
        )

    def quantity(self, series: Series, figure: Figure) -> str:
        """To follow "with": "2 orders", "revenue of USD 5", "margin at 4.00%"."""
        if figure.is_absent:
            return self.amount(figure)
        if counted := self.counted(series.expr, figure.value):
            return f"{self.figure(series, figure)} {counted}"
        name = self.field(series) or self.name(series)
        return f"{name} {'at' if figure.unit in (*RATES, 'count') else 'of'} {self.figure(series, figure)}"

    def clause(self, series: Series, figure: Figure, filters: str = "") -> str:
        """Without its period: "revenue for Tea came to USD 5", "there were 2 orders for Tea"."""
        if figure.is_absent:
            return join("the data has", self.amount(figure), filters)
        if counted := self.counted(series.expr, figure.value):
            return join("there", "was" if figure.value == 1 else "were", self.figure(series, figure), counted, filters)
        name = self.field(series) or self.name(series)
        return join(name, filters, self.verb(series.expr), self.figure(series, figure))

    def stated(self, series: Series, figure: Figure, when: str) -> str:
        """With its scope: "revenue for Tea came to USD 5 in May 2024"."""
        return join(self.clause(series, figure, self.filters(series.frame.scope)), when)

    def clauses(self, figures: list[tuple[Series, Figure]]) -> str:
        return listing([self.clause(series, figure) for series, figure in figures])

    def extreme(self, series: Series, direction: Direction) -> str:
        """The end of the ranking that comes first: "highest margin", "fewest returns"."""
        label, lowest = self.field(series) or self.name(series), direction == "asc"
        unit, counted = unit_of(series.expr, self.registry), None
        if isinstance(series.expr, Leaf) and not self.field(series) and unit in ("count", *label.split()):
            counted = self.counted(series.expr) or things(label)
        if counted:
            return f"{'fewest' if lowest else 'most'} {counted}"
        return f"{'lowest' if lowest else 'highest'} {label}"

    def _one_of(self, bottom: Expr, top: Expr) -> str | None:
        """What follows "per" in place of "divided by": "order", "litre", "kg"."""
        if not adds_up(top, self.registry):
            return None
        unit = unit_of(bottom, self.registry)
        if counted := self.counted(bottom, 1):
            return counted
        is_physical = unit not in (*RATES, "count", "points", unit_of(top, self.registry)) and not is_currency(unit)
        if isinstance(bottom, Leaf) and is_physical and adds_up(bottom, self.registry):
            return things(unit, 1) or unit
        return None

    def axis(self, name: str) -> str:
        return self.registry.dimension_label(name)

    def row_kind(self, axes: tuple[str, ...], count: int = 1) -> str:
        """What a row is: "country", "countries", "combinations of country and month"."""
        labels = [self.axis(name) for name in [*filter(is_a_record, axes)] or axes]
        if len(labels) > 1:
            return f"{'combination' if count == 1 else 'combinations'} of {listing(labels)}"
        return labels[0] if count == 1 else plural(labels[0])

    def filters(self, scope: Scope) -> str:
        """Bare names of two dimensions, side by side, would read as one list."""
        if not (scope.keep or scope.drop or scope.where):
            return ""
        links = [preposition(names.axis, self.registry) for names in scope.keep]
        name_values = partial(self.values, labelled=len(set(links)) < len(links))
        return describe_scope(scope, self.registry, name_values)

    def when(self, scope: Scope) -> str:
        return during(scope.period, self.registry) if scope.period else ""

    def span(self, scope: Scope) -> str:
        """For where "from 1 to 9 May" would be read as the two ends of a change."""
        when = self.when(scope) or "over all dates"
        return f"for {self.period(scope)}" if when.startswith("from ") else when

    def dates(self, series: Series) -> str:
        """When the figure holds, even if the question named no period or an unfinished one."""
        frame, period, registry = series.frame, series.frame.scope.period, self.registry
        measures = [leaf.name for leaf in leaves_of(series.expr)]
        over_time = {registry.measure(name).over_time for name in measures}
        is_latest = over_time == {"last"} and isinstance(series.expr, Leaf | Arith) and not frame.timeline
        if is_latest and (period is None or days_in(period) > 1):
            if period and not usual_name(period, registry):
                return f"at the last count up to {day_name(period.end - DAY)}"
            return join("at the last count", self.when(frame.scope))
        if period is None:
            is_whole = over_time == {"sum"} and all(map(registry.is_dated, measures))
            return "across all dates" if is_whole and not any(map(frame.scope.kept, TIMELINES)) else ""
        today, spans = self._coverage.today, map(self._coverage.span, measures)
        is_running = period.start <= today < period.end and all(span and span[1] <= today for span in spans)
        is_so_far = is_running and over_time == {"sum"} and usual_name(period, registry)
        return join("so far" if is_so_far else "", self.when(frame.scope))

    def scope(self, scope: Scope) -> str:
        return join(self.filters(scope), self.when(scope))

    def scope_of(self, series: Series, *, with_conditions: bool = True) -> str:
        """Without the filters that its rows' own names make plain."""
        frame = series.frame
        others = tuple(names for names in frame.scope.keep if names.axis not in frame.axes)
        where = frame.scope.where if with_conditions else ()
        return join(self.filters(replace(frame.scope, keep=others, where=where)), self.dates(series))

    def period(self, scope: Scope) -> str:
        return period_name(scope.period, self.registry) if scope.period else "all dates"

    def cell(self, axis: str, value: str | None) -> str:
        if value is None:
            return f"(no {'date' if is_of_dates(axis) else self.axis(axis)})"
        return escape(value_name(axis, value, self.registry)) or "(blank)"

    def row(self, frame: Frame, key: Key) -> str:
        """As a sentence's subject: "Tea", "the week of 3 May 2024", "Tea in Peru in May 2024"."""
        (_, first), *others = self._row_parts(frame, key)
        return join(first, *(f"{link} {name}" for link, name in others))

    def at_row(self, frame: Frame, key: Key) -> str:
        """The same with its preposition: "for Tea", "in May 2024"."""
        return join(*(f"{link} {name}" for link, name in self._row_parts(frame, key)))

    def _row_parts(self, frame: Frame, key: Key) -> list[tuple[str, str]]:
        def order(pair: tuple[str, str | None]) -> tuple[bool, bool, str]:
            return not is_a_record(pair[0]), is_of_dates(pair[0]), preposition(pair[0], self.registry)

        parts = []
        for axis, value in sorted(zip(frame.axes, key, strict=True), key=order):
            if value is None:
                parts.append(("for", f"the rows with {self.cell(axis, value)[1:-1]}"))
            else:
                parts.append((preposition(axis, self.registry), self.values(axis, [value])))
        return parts

    def values(self, axis: str, values: Sequence[str], labelled: bool = False) -> str:
        """A name stands alone. A code, a flag or a number needs its dimension: "store 12", "returned true"."""
        if len(values) > _MOST_NAMES:
            return f"the {len(values):,} {plural(self.axis(axis))} that were picked"
        names = listing([("the " if axis == "week" else "") + self.cell(axis, value) for value in values])
        needs_label = labelled or RecordAxis.named(axis) or not all(map(_is_name, values))
        return f"{self.axis(axis)} {names}" if needs_label and not is_of_dates(axis) else names


def _is_name(value: str) -> bool:
    if len(value) < 2 or value.lower() in _FLAGS:
        return False
    return value[0].isupper() or (value[0].isalpha() and " " in value)


def _says_unit(name: str, unit: str) -> bool:
    return unit in name.split() and unit not in (*RATES, "count", "points") and unit.islower()
