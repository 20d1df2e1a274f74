"""Works a plan out over the teams' figures, for one team or many.

Which figures are fetched depends on the plan alone and never on their values, so that lowering can walk the same
way with no data. Nothing is derived from a part that did not arrive, and what cannot be derived is said.
"""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import blake2b
from typing import NamedTuple

from postroom.language.calendar import Calendar
from postroom.plans import timeline
from postroom.plans.choosing import choose
from postroom.plans.context import Context
from postroom.plans.explaining.overview import Overview, overview
from postroom.plans.explaining.why import Why, why
from postroom.plans.figures import Figure, Frame, Series, Source, Table, passes
from postroom.plans.operators.along import along
from postroom.plans.operators.arithmetic import arithmetic
from postroom.plans.operators.change import change
from postroom.plans.operators.measure import measure
from postroom.plans.operators.over import over
from postroom.plans.operators.share import share
from postroom.plans.pushdown import choosing_for
from postroom.plans.totals import sums_of, totals_of
from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import (
    EVERYTHING,
    Along,
    Arith,
    Change,
    Expr,
    Field,
    Measure,
    Names,
    Number,
    Over,
    Rows,
    Scope,
    Share,
    Show,
    Within,
    axes_of,
    is_limited,
    layers_of,
    walk,
)
from postroom.schemas.query import MAX_ROWS
from postroom.schemas.registry import Registry

Picked = dict[str, list[str]]
"""The names that a nested step came to, by a digest of the step."""
_WHOLE = Frame(EVERYTHING)


class Result(NamedTuple):
    show: Show
    table: Table
    sides: tuple[Series, Series] | None = None
    """What its question of yes or no compares."""
    explanation: Why | Overview | None = None
    """If it has one, the table holds only the columns' figures for the whole scope."""

    @property
    def verdict(self) -> bool | None:
        if not (self.sides and self.show.whether):
            return None
        left, right = (side.at(()) for side in self.sides)
        return passes(left.value, self.show.whether.comparator, right.value) if left and right else None


class Evaluation(Context):
    def __init__(self, registry: Registry, source: Source, calendar: Calendar, picked: Mapping[str, list[str]]) -> None:
        super().__init__(registry, source, calendar)
        self.newly_picked: Picked = {}
        """If there are any, the plan needs another hop, in which the teams are asked about these names."""
        self._picked = picked
        self._series: dict[tuple[Expr, Frame], Series] = {}

    def result(self, show: Show) -> Result:
        frame = self.enter(_WHOLE, show.scope)
        if show.rows and not show.explain:
            table = self.table(show.rows, show.columns, frame, may_cut=True)
            table.totals = list(totals_of(table, show.columns, frame, self))
            table.sums = list(sums_of(table, self.registry))
        else:
            columns = [self.series(column, frame) for column in show.columns]
            table = Table(frame, None, columns, [()], is_known=any(column.is_known for column in columns))
        if show.explain == "why":
            return Result(show, table, explanation=why(table.columns[0], show.axes, self))
        if show.explain == "overview":
            return Result(show, table, explanation=overview(show.columns, frame, self))
        if not (test := show.whether):
            return Result(show, table)
        beside = frame._replace(role="deciding")
        return Result(show, table, (self.series(test.left, beside), self.series(test.right, beside)))

    def series(self, expr: Expr, frame: Frame) -> Series:
        if (known := self._series.get((expr, frame))) is None:
            known = self._series[expr, frame] = self._worked_out(expr, frame)
        return known

    def _worked_out(self, expr: Expr, frame: Frame) -> Series:
        match expr:
            case Measure() | Field():
                return measure(expr, frame, self)
            case Number():
                figure = Figure("number", 0, "", expr.value, "", {}, None)
                return Series(expr, frame, at=lambda key: figure)
            case Within():
                return self.series(expr.of, self.enter(frame, expr.scope))
            case Arith():
                return arithmetic(expr, frame, self)
            case Change():
                return change(expr, frame, self)
            case Share():
                return share(expr, frame, self)
            case Over():
                return over(expr, frame, self)
            case Along():
                return along(expr, frame, self)

    def table(self, rows: Rows, columns: tuple[Expr, ...], outer: Frame, *, may_cut: bool) -> Table:
        groups = outer.without(axes_of(rows)).axes if outer.axes else ()
        choosing = None if groups else choosing_for(rows, columns, self.registry, may_cut=may_cut)
        frame = shown_in = outer._replace(axes=(*groups, *axes_of(rows)), choosing=choosing)
        # Columns with too many rows are asked for again, for the chosen names only.
        digest = _digest_to_ask_again(rows, columns, frame) if self._picked else None
        if digest and digest in self._picked:
            shown_in = _keeping(frame._replace(choosing=None), frame.axes[0], self._picked[digest])
        table = Table(frame, rows, [self.series(column, shown_in) for column in columns])
        choose(table, groups, self)
        is_cut_off = any(each.is_cut_off for column in table.columns for each in column.deliveries)
        if is_cut_off and (digest := _digest_to_ask_again(rows, columns, frame)) and digest not in self._picked:
            self._pick(digest, table)
        table.is_known &= not columns or any(column.is_known for column in table.columns)
        return table

    def enter(self, frame: Frame, scope: Scope) -> Frame:
        if scope is EVERYTHING or scope == EVERYTHING:
            return frame
        if not (scope.among or scope.outside):
            return frame._replace(scope=frame.scope.narrowed(scope), choosing=None)
        inside = frame._replace(scope=frame.scope.narrowed(replace(scope, among=(), outside=())), choosing=None)
        around = inside._replace(axes=(), role="deciding")
        for nested, narrowed in ((scope.among, _keeping), (scope.outside, _dropping)):
            for rows in nested:
                names = self._names_of(rows, around)
                inside = inside._replace(is_open=True) if names is None else narrowed(inside, axes_of(rows)[0], names)
        return inside

    def note(self, step: object, frame: Frame, names: list[str]) -> None:
        self.newly_picked[_digest(step, frame)] = names

    def recalled(self, step: object, frame: Frame) -> list[str] | None:
        return self._picked.get(_digest(step, frame))

    def _names_of(self, rows: Rows, frame: Frame) -> list[str] | None:
        """None until a hop has picked them."""
        digest = _digest(rows, frame)
        if digest not in self._picked:
            self._pick(digest, self.table(rows, (), frame, may_cut=True))
        return self._picked.get(digest)

    def _pick(self, digest: str, table: Table) -> None:
        is_incomplete = table.is_known and not is_limited(table.rows) and table.total_rows != len(table.keys)
        if is_incomplete or len(table.keys) > MAX_ROWS:
            self.lack_rows(table.frame.axes, next(iter(table.deciders), None))
        elif table.is_known:
            self.newly_picked[digest] = [name for (name, *_) in table.keys if name is not None]


def _digest_to_ask_again(rows: Rows, columns: tuple[Expr, ...], frame: Frame) -> str | None:
    """None if a column looks at other rows: a share of the chosen names alone would be too large."""
    if not (columns and layers_of(rows)) or len(frame.axes) != 1 or frame.timeline:
        return None
    looks_at_others = any(isinstance(each, Share | Over | Along) for each in walk(columns))
    return None if looks_at_others else _digest((rows, columns), frame)


def _keeping(frame: Frame, axis: str, names: list[str]) -> Frame:
    names = [name for name in names if frame.scope.admits(axis, name)]
    if axis in TIMELINES and len(names) == 1:
        period = timeline.span_of(frame._replace(axes=(axis,)), (names[0],))
        return frame._replace(scope=replace(frame.scope, period=period))
    return frame._replace(scope=frame.scope.narrowed(Scope(keep=(Names(axis, tuple(names)),))))


def _dropping(frame: Frame, axis: str, names: list[str]) -> Frame:
    return frame._replace(scope=frame.scope.narrowed(Scope(drop=(Names(axis, tuple(names)),)))) if names else frame


def _digest(step: object, frame: Frame) -> str:
    return blake2b(repr((step, frame.scope)).encode(), digest_size=8).hexdigest()
