"""A plan as chips: its measures, names, periods and breakdowns, and the plan that changing or removing one gives."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from postroom.language.calendar import days_in, months_between, shifted
from postroom.schemas.plan import (
    All,
    Change,
    Leaf,
    Names,
    Plan,
    Scope,
    Share,
    Show,
    Top,
    leaves_of,
    rewritten,
    substituted,
    walk,
)
from postroom.schemas.query import Period


@dataclass(frozen=True)
class MeasureChip:
    leaf: Leaf

    def changed(self, plan: Plan, leaf: Leaf) -> Plan:
        return substituted(plan, self.leaf, leaf)

    def removed(self, plan: Plan) -> Plan:
        """The columns that use it go too."""
        columns = (tuple(each for each in show.columns if self.leaf not in leaves_of(each)) for show in plan)
        return tuple(replace(show, columns=kept) for show, kept in zip(plan, columns, strict=True) if kept)


@dataclass(frozen=True)
class NameChip:
    axis: str
    value: str
    is_excluded: bool

    def changed(self, plan: Plan, value: str) -> Plan:
        return _with_scopes(plan, lambda scope: self._edited(scope, (value,)))

    def removed(self, plan: Plan) -> Plan:
        """Only from what a whole table covers, since a side of a comparison would then stand for nothing."""
        return tuple(replace(show, scope=self._edited(show.scope, ())) for show in plan)

    def _edited(self, scope: Scope, instead: tuple[str, ...]) -> Scope:
        def edited(names: Names) -> Names:
            values = (new for old in names.values for new in (instead if old == self.value else (old,)))
            return Names(self.axis, tuple(dict.fromkeys(values))) if names.axis == self.axis else names

        lists = tuple(each for each in map(edited, scope.drop if self.is_excluded else scope.keep) if each.values)
        return replace(scope, drop=lists) if self.is_excluded else replace(scope, keep=lists)


@dataclass(frozen=True)
class PeriodChip:
    period: Period | None
    """None is all dates."""

    def changed(self, plan: Plan, period: Period) -> Plan:
        """A comparison with the year before, or with the period before, follows the period."""
        if self.period is None:
            return tuple(replace(show, scope=replace(show.scope, period=show.scope.period or period)) for show in plan)
        moves: dict[Period | None, Period] = {self.period: period}
        for change in _comparisons(plan):
            if change.old.period == shifted(self.period, -1, "year"):
                moves[change.old.period] = shifted(period, -1, "year")
            elif (earlier := change.whole or change.old.period) and earlier.end == self.period.start:
                moves[change.old.period] = _before(period)
        for change in _comparisons(plan):
            plan = substituted(plan, change, replace(change, whole=None)) if change.old.period in moves else plan
        return _with_scopes(plan, lambda scope: replace(scope, period=moves.get(scope.period, scope.period)))

    def removed(self, plan: Plan) -> Plan:
        """Only a plan's one period can go."""
        if len(_periods(plan)) > 1:
            return plan
        return _with_scopes(plan, lambda scope: replace(scope, period=None))


@dataclass(frozen=True)
class BreakdownChip:
    axis: str

    def changed(self, plan: Plan, axis: str) -> Plan:
        return tuple(self._edited(show, (axis,)) for show in plan)

    def removed(self, plan: Plan) -> Plan:
        return tuple(
            replace(show, rows=None, chart=None) if show.axes == (self.axis,) else self._edited(show, ())
            for show in plan
        )

    def _edited(self, show: Show, instead: tuple[str, ...]) -> Show:
        def edited(axes: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(new for old in axes for new in (instead if old == self.axis else (old,)))

        def rule(node: object) -> object | None:
            match node:
                case All():
                    return All(edited(node.axes))
                case Share():
                    return replace(node, of=rewritten(node.of, rule), across=edited(node.across))
                case Top(per=self.axis):
                    rows, by = rewritten((node.rows, node.by), rule)
                    return replace(node, rows=rows, by=by, per=next(iter(instead), None))
                case Scope():  # The rows that pick its names are no breakdown.
                    return node
            return None

        return rewritten(show, rule) if self.axis in show.axes else show


Chip = MeasureChip | NameChip | PeriodChip | BreakdownChip


def chips_of(plan: Plan) -> list[Chip]:
    names = [
        NameChip(each.axis, value, is_excluded)
        for scope in _scopes(plan)
        for is_excluded, lists in ((False, scope.keep), (True, scope.drop))
        for each in lists
        for value in each.values
    ]
    chips: list[Chip] = [
        *map(MeasureChip, leaves_of(plan)),
        *names,
        *(PeriodChip(period) for period in _periods(plan) or [None]),
        *(BreakdownChip(axis) for show in plan for axis in show.axes),
    ]
    return list(dict.fromkeys(chips))


def _scopes(plan: Plan) -> list[Scope]:
    """Those of whole tables first."""
    return [*(show.scope for show in plan), *(node for node in walk(plan) if isinstance(node, Scope))]


def _periods(plan: Plan) -> list[Period | None]:
    return list(dict.fromkeys(scope.period for scope in _scopes(plan) if scope.period))


def _comparisons(plan: Plan) -> list[Change]:
    return [node for node in walk(plan) if isinstance(node, Change) and node.old.period]


def _with_scopes(plan: Plan, edit: Callable[[Scope], Scope]) -> Plan:
    def rule(node: object) -> Scope | None:
        if not isinstance(node, Scope):
            return None
        return edit(replace(node, among=rewritten(node.among, rule), outside=rewritten(node.outside, rule)))

    return rewritten(plan, rule)


def _before(period: Period) -> Period:
    if period.start.day == period.end.day == 1:
        return shifted(period, -months_between(period.start, period.end), "month")
    return shifted(period, -days_in(period), "day")
