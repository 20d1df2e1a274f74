"""The names in an answer: of measures, rows, scopes and periods. Whatever comes from data is escaped here."""

import re
from dataclasses import replace
from functools import partial

from postroom.language.describe import describe_filters, during, period_name, preposition, value_name
from postroom.language.display import RATES, display, listing, plural
from postroom.plans.describe import join, name_of
from postroom.plans.figures import Figure, Frame, Key, Series
from postroom.plans.units import is_level, unit_of
from postroom.schemas.axes import RecordAxis, is_of_dates
from postroom.schemas.plan import Expr, Field, Leaf, Scope
from postroom.schemas.query import Direction
from postroom.schemas.registry import Registry
from postroom.services.writer.shapes import counts_records, is_a_record, lists_records, subject_of

_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_MARKUP = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_OPENING = re.compile(r"^(\d*)([#>+=-]|(?<=\d)[.)](?= |$))")
_PLURAL = re.compile("[a-z-]+[^siu]s")
_MOST_NAMES = 12
_FLAGS = ("yes", "no", "true", "false", "none", "other", "unknown")


def escape(text: str) -> str:
    """One line that Markdown and terminals show as it is."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def one_line(text: str) -> str:
    return _INVISIBLE.sub(" ", text).strip()


def paragraph(text: str) -> str:
    """Escaped text that stays a paragraph, even if it opens with a name such as "# 1" or "1. FC"."""
    return _BLOCK_OPENING.sub(r"\1\\\2", text)


def capital(text: str) -> str:
    """A first word with a capital of its own, such as "eCPM", keeps its spelling."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def sentence(*words: str) -> str:
    return capital(join(*words)) + "."


def shown(figure: Figure, *, signed: bool = False) -> str:
    return display(figure.value, figure.unit, signed=signed)


def size(figure: Figure) -> str:
    """Without its sign, for a sentence that gives the direction in words."""
    return display(abs(figure.value), figure.unit)


class Words:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry

    def name(self, series: Series) -> str:
        return self.name_of(series.expr, series.frame.timeline)

    def name_of(self, expr: Expr, timeline: str | None = None) -> str:
        name = name_of(expr, self.registry, timeline)
        return name if isinstance(expr, Leaf) else escape(name)

    def names(self, columns: list[Series], conjunction: str = "and") -> str:
        return listing(list(dict.fromkeys(self.name(subject_of(column)) for column in columns)), conjunction)

    def verb(self, expr: Expr) -> str:
        """A label may be singular or plural, and these verbs suit both."""
        return "stood at" if unit_of(expr, self.registry) in RATES or is_level(expr, self.registry) else "came to"

    def amount(self, figure: Figure) -> str:
        """A sum with no records is none, which is not quite a zero."""
        return f"no {self.registry.measure_label(figure.measure)}" if figure.is_absent else shown(figure)

    def record_noun(self, table: str, count: int) -> str:
        return self.row_kind((RecordAxis(table).name,), count)

    def records(self, table: str, count: Figure) -> str:
        return f"{shown(count)} {self.record_noun(table, int(count.value))}"

    def field(self, series: Series) -> str | None:
        """The field's bare name, where each row is one record and so has no highest or average."""
        if isinstance(series.expr, Field) and lists_records(series.frame):
            return series.expr.field.replace("_", " ")
        return None

    def clause(self, series: Series, figure: Figure) -> str:
        """Without its scope: "revenue came to USD 5"."""
        if figure.is_absent:
            return f"the data has {self.amount(figure)}"
        return f"{self.field(series) or self.name(series)} {self.verb(series.expr)} {shown(figure)}"

    def stated(self, series: Series, figure: Figure, when: str) -> str:
        """With its scope: "revenue for Tea came to USD 5 in May 2024"."""
        filters = self.filters(series.frame.scope)
        if figure.is_absent:
            return join(self.clause(series, figure), filters, when)
        return join(self.name(series), filters, self.verb(series.expr), shown(figure), when)

    def clauses(self, figures: list[tuple[Series, Figure]]) -> str:
        return listing([self.clause(series, figure) for series, figure in figures])

    def extreme(self, series: Series, direction: Direction) -> str:
        """The end of the ranking that comes first: "highest margin", "fewest returns"."""
        label, lowest = self.field(series) or self.name(series), direction == "asc"
        is_a_count = unit_of(series.expr, self.registry) == "count" and not self.field(series)
        if is_a_count and (_PLURAL.fullmatch(label) or counts_records(series)):
            return f"{'fewest' if lowest else 'most'} {label}"
        return f"{'lowest' if lowest else 'highest'} {label}"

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
        links = [preposition(names.axis, self.registry) for names in scope.keep]
        name_values = partial(self._values, labelled=len(set(links)) < len(links))
        return describe_filters(Frame(scope).query(""), self.registry, name_values)

    def when(self, scope: Scope) -> str:
        return during(scope.period, self.registry) if scope.period else ""

    def scope(self, scope: Scope) -> str:
        return join(self.filters(scope), self.when(scope))

    def scope_of_rows(self, frame: Frame) -> str:
        """Without the filters that the rows' own names make plain."""
        others = tuple(names for names in frame.scope.keep if names.axis not in frame.axes)
        return self.scope(replace(frame.scope, keep=others))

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
                parts.append((preposition(axis, self.registry), self._values(axis, [value])))
        return parts

    def _values(self, axis: str, values: list[str], labelled: bool = False) -> str:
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
