"""A plan in words: an Answer's `understood`, the label of a choice, and the name of any figure."""

from itertools import product
from typing import NamedTuple

from postroom.language.describe import COMPARISONS, describe_scope, during, exact_period, ordinal
from postroom.language.display import display, listing, plural
from postroom.plans.units import direction_of, unit_of
from postroom.schemas.axes import TIMELINES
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
    Where,
    Within,
    axes_of,
    layers_of,
)
from postroom.schemas.registry import Registry

_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "%": "as a percentage of"}
_SUMMARIES = {"mean": "average", "median": "median", "sum": "total"}
_EXPLAINED: dict[str | None, str] = {"why": "what drove the change in", "overview": "an overview of"}
_THAN = {">": "above", ">=": "at or above", "<": "below", "<=": "at or below", "=": "equal to"}


def describe(plan: Plan, registry: Registry) -> str:
    """Every scope with its exact dates, and what is worked out from it."""
    return "; ".join(_Words(registry, _timeline_of(show.axes), show).whole(show) for show in plan)


def name_of(expr: Expr, registry: Registry, timeline: str | None = None) -> str:
    """In short, for a heading or a sentence that says elsewhere what is compared with what."""
    return registry.measure_label(expr.name) if isinstance(expr, Leaf) else _Words(registry, timeline).name(expr)


def describe_test(test: Test, registry: Registry, timeline: str | None = None) -> str:
    return _Words(registry, timeline).test(test)


def join(*words: str | None) -> str:
    return " ".join(filter(None, words))


def _timeline_of(axes: tuple[str, ...]) -> str | None:
    return next((axis for axis in axes if axis in TIMELINES), None)


def _is_one(rows: Rows) -> bool:
    return isinstance(rows, Top) and rows.limit == 1


class _Column(NamedTuple):
    name: str
    steps: tuple[str, ...] = ()
    """What is then done with the figure, such as "compared with 2024"."""

    def then(self, step: str, scope: str = "") -> "_Column":
        return _Column(join(self.name, scope), (*self.steps, step))


class _Words(NamedTuple):
    registry: Registry
    timeline: str | None
    show: Show | None = None
    """If set, a name spells out whatever this table's columns do not already say."""

    def whole(self, show: Show) -> str:
        names, steps = self._columns(show.columns)
        chart = show.chart if show.chart in ("histogram", "table") else f"{show.chart} chart"
        parts = [
            join(
                _EXPLAINED.get(show.explain),
                names,
                self._filters(show.scope),
                f"by {self._axes(show.axes)}" if show.axes else "",
            ),
            exact_period(show.scope.period, self.registry),
            *map(self._layer, layers_of(show.rows)),
            *steps,
            f"and whether {self.test(show.whether, verb='is')}" if show.whether else "",
            f"as {'an' if show.chart == 'area' else 'a'} {chart}" if show.chart else "",
        ]
        return ", ".join(filter(None, parts))

    def _columns(self, exprs: tuple[Expr, ...]) -> tuple[str, list[str]]:
        """Their names, and the steps that apply to all of them. Any other step stays with its own figure."""
        columns = list(dict.fromkeys(map(self._column, exprs)))
        if len(columns) == 1:
            return columns[0].name, list(columns[0].steps)
        names = list(dict.fromkeys(each.name for each in columns))
        steps = list(dict.fromkeys(each.steps for each in columns if each.steps))
        if all(_Column(*pair) in columns for pair in product(names, steps)):
            return listing(names), [step for each in steps for step in each]
        return listing([f"{name} ({', '.join(own)})" if own else name for name, own in columns]), []

    def _column(self, expr: Expr) -> _Column:
        match expr:
            case Change():
                step = join("compared with", self._baseline(expr), "in percent" if expr.relative else "")
                return self._column(expr.of).then(step, self.scope(expr.new))
            case Share():
                return self._column(expr.of).then(f"as a share of {self._whole_of(expr)}", self.scope(expr.part))
            case Along(course="change"):
                return self._column(expr.of).then(f"each {self._bucket} against the one before")
        return _Column(self.name(expr))

    def _baseline(self, change: Change) -> str:
        filters, period = self._filters(change.old), change.old.period
        preposition, _, rest = filters.partition(" ")
        names = rest if preposition in ("for", "in", "on", "at") else filters and f"everything {filters}"
        return join(names, exact_period(period, self.registry) if period else "") or "the whole"

    def _whole_of(self, share: Share) -> str:
        axes = dict.fromkeys([*(each.axis for each in (*share.part.keep, *share.part.drop)), *share.across])
        return f"all {listing([plural(self.registry.dimension_label(axis)) for axis in axes])}" if axes else "the total"

    def name(self, expr: Expr) -> str:
        match expr:
            case Measure() | Field():
                return self.registry.measure_label(expr.name)
            case Number():
                return display(expr.value, "", exact=True)
            case Within():
                return join(self._operand(expr.of) if self.show else self.name(expr.of), self.scope(expr.scope))
            case Arith():
                is_chain = isinstance(expr.left, Arith) and expr.left.operator in "+-" and expr.operator in "+-"
                left = self.name(expr.left) if is_chain else self._operand(expr.left)
                return f"{left} {_OPERATORS[expr.operator]} {self._operand(expr.right)}"
            case Change():
                return self._change(expr)
            case Share():
                whole = f"out of {self._whole_of(expr)}" if self._is_untold(expr) else ""
                return join("share of", self.name(expr.of), self.scope(expr.part), whole)
            case Over():
                return self._over(expr)
            case Along():
                return self._along(expr)

    def _operand(self, expr: Expr) -> str:
        return f"({self.name(expr)})" if isinstance(expr, Arith) else self.name(expr)

    def _change(self, expr: Change) -> str:
        name = join("percentage" if expr.relative else "", "change in", self.name(expr.of))
        return join(name, self.scope(expr.new), "against", self._baseline(expr)) if self._is_untold(expr) else name

    def _along(self, expr: Along) -> str:
        of = self.name(expr.of)
        match expr.course:
            case "running":
                return f"running total of {of}"
            case "rolling":
                return f"{expr.length}-{self._bucket} rolling average of {of}"
            case "change":
                return join("change in", of, f"on the {self._bucket} before" if self._is_untold(expr) else "")

    def _is_untold(self, expr: Change | Share | Along) -> bool:
        """Whether the table's columns leave it open which comparison, or which whole, is meant."""
        if self.show is None:
            return False
        kind = Share if isinstance(expr, Share) else Change | Along
        return {_step_of(each) for each in self.show.columns if isinstance(each, kind)} != {_step_of(expr)}

    def _over(self, expr: Over) -> str:
        axes = axes_of(expr.rows)
        inside = self._replace(timeline=_timeline_of(axes) or self.timeline)
        of, is_picked = inside.name(expr.of), bool(layers_of(expr.rows))
        if expr.summary == "overall":
            is_across_some = self.show and set(self.show.axes) - set(axes)
            across = f"across all {listing([plural(self._axes((axis,))) for axis in axes])}" if is_across_some else ""
            return join("" if isinstance(expr.of, Within) else "overall", of, across)
        if expr.summary == "count":
            return join("number of", inside.rows(expr.rows).removeprefix("the "), "" if is_picked else f"with {of}")
        rows = f"of {inside.rows(expr.rows)}" if is_picked else f"per {self._axes(axes)}"
        return f"{_SUMMARIES[expr.summary]} {of} {rows}"

    def test(self, test: Test, verb: str = "") -> str:
        name, bar = self.name(test.left), test.right
        if not isinstance(bar, Number):
            article = "the" if isinstance(bar, Over) and not isinstance(bar.of, Within) else ""
            return join(name, verb, _THAN[test.comparator], article, self.name(bar))
        if (test.comparator, bar.value, verb) == ("=", 0, "") and not isinstance(test.left, Change | Along):
            return f"no {name}"
        figure = display(bar.value, unit_of(test.left, self.registry), exact=True)
        return join(name, verb, (_THAN if verb else COMPARISONS)[test.comparator], figure)

    def rows(self, rows: Rows) -> str:
        """As a noun: "the 3 stores with the highest revenue"."""
        axes = axes_of(rows)
        noun = self._axes(axes) if len(axes) == 1 else f"combination of {self._axes(axes)}"
        count, qualities = None, []
        if isinstance(rows, Top) and rows.limit:
            by = self.name(rows.by) if rows.by else "name or date"
            count, qualities, rows = rows.limit, [join("the", self._end(rows), by, self._per(rows))], rows.rows
        tests: list[str] = []
        while not isinstance(rows, All) and not (isinstance(rows, Top) and rows.limit):
            tests = [self.test(rows.test), *tests] if isinstance(rows, Where) else tests
            rows = rows.rows
        return join(
            "the",
            noun if count == 1 else join(str(count or ""), plural(noun)),
            f"with {listing(qualities + tests)}" if qualities or tests else "",
            "" if isinstance(rows, All) else f"among {self.rows(rows)}",
        )

    def scope(self, scope: Scope) -> str:
        return join(self._filters(scope), during(scope.period, self.registry) if scope.period else "")

    def _filters(self, scope: Scope) -> str:
        def nested(rows: Rows) -> str:
            inside = self._replace(timeline=_timeline_of(axes_of(rows)))
            return inside.rows(rows)

        names = describe_scope(scope, self.registry) if scope.keep or scope.drop or scope.where else ""
        if not (scope.among or scope.outside or scope.alone):
            return names
        return join(
            names,
            *(join("for", nested(rows), "" if _is_one(rows) else "together") for rows in scope.among),
            *(f"excluding {nested(rows)}" for rows in scope.outside),
            "with no other filter" if scope.alone else "",
        )

    def _layer(self, layer: Where | Top) -> str:
        if isinstance(layer, Where):
            return f"with {self.test(layer.test)}"
        count = str(layer.limit) if layer.limit != 1 else ""
        if layer.by and layer.limit:
            return join("the", count, self._end(layer), "by", self.name(layer.by), self._per(layer))
        if layer.by:
            return join(self._end(layer), self.name(layer.by), "first", self._per(layer))
        is_reversed = direction_of(layer.end, None, self.registry) == "desc"
        if layer.limit:
            skipped = f"after skipping {layer.skip}" if layer.skip else ""
            return join("the", "last" if is_reversed else "first", count, skipped, self._per(layer))
        order = "date order" if self.timeline else "alphabetical order"
        return join("in", "reverse" if is_reversed else "", order, self._per(layer))

    def _end(self, top: Top) -> str:
        end = "highest" if direction_of(top.end, top.by, self.registry) == "desc" else "lowest"
        return join(ordinal(top.skip + 1) if top.skip else "", end)

    def _per(self, top: Top) -> str:
        return f"in each {self.registry.dimension_label(top.per)}" if top.per else ""

    def _axes(self, axes: tuple[str, ...]) -> str:
        return listing([self.registry.dimension_label(axis) for axis in axes])

    @property
    def _bucket(self) -> str:
        return self.registry.dimension_label(self.timeline) if self.timeline else "row"


def _step_of(expr: Expr) -> object:
    """What it does, to whichever figure."""
    match expr:
        case Change():
            return expr.old, expr.new
        case Share():
            return expr.part, expr.across
    return isinstance(expr, Along) and expr.course
