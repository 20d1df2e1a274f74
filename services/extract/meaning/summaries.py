"""Wraps the plan's figures in what the clause asks for: an average, a count, a running figure or arithmetic."""

from dataclasses import replace
from typing import cast

from postroom.plans.units import adds_up, is_distinct, is_level
from postroom.schemas.axes import CYCLES, TIMELINES
from postroom.schemas.plan import (
    EVERYTHING,
    All,
    Along,
    Arith,
    Change,
    Expr,
    Operator,
    Over,
    Scope,
    Show,
    Summary,
    Top,
    Within,
    layers_of,
    substituted,
)
from postroom.services.extract.grammar.phrases import (
    Against,
    Earlier,
    Group,
    Ref,
    When,
    Window,
)
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.columns import (
    figure_of,
    figures_of,
    put,
    with_rows,
    with_step,
)
from postroom.services.extract.meaning.grouping import timeline_in
from postroom.services.extract.meaning.scopes import names_in
from postroom.services.extract.meaning.shares import as_share
from postroom.services.extract.meaning.terms import operand

_USUAL_WINDOWS = ((7, "day"), (4, "week"), (3, "month"))


def spread(show: Show, summary: str, clause: Clause, context: Context) -> Show:
    """In "average daily revenue by store" the days go inside the figure, and the stores stay as rows."""
    units = [group.axis for group in clause.groups("per") if group.axis in (*show.axes, "trend")]
    timelines = [axis for axis in show.axes if axis in TIMELINES]
    has_a_cycle = any(axis in CYCLES for axis in (*show.axes, *(names.axis for names in show.scope.keep)))
    if has_a_cycle and not timelines:
        show, units = with_rows(show, (*show.axes, "day")), ["day"]
    said = [axis for axis in timelines if axis in units or "trend" in units]
    inner = tuple(said[:1] or units[:1] or timelines)
    if not inner:
        return show  # It is of the rows that are yet to be picked.

    def summarised(column: Expr) -> Expr:
        can_be = summary == "median" or adds_up(figure_of(column), context.vocabulary.registry)
        return put(column, Over(cast(Summary, summary), All(inner), column)) if can_be else column

    rest = tuple(axis for axis in show.axes if axis not in inner)
    return with_rows(replace(show, columns=tuple(map(summarised, show.columns))), rest)


def of_rows(show: Show, summary: str, context: Context) -> Show:
    """One figure for the rows that were picked: how many there are, their sum or their mean."""
    rows = show.rows
    if rows is None:
        return show
    if summary == "sum" and not all(_is_a_sum_of_rows(column, show, context) for column in show.columns):
        return replace(show, rows=None, scope=replace(show.scope, among=(*show.scope.among, rows)))
    columns = show.columns[:1] if summary == "count" else show.columns
    return replace(show, rows=None, columns=tuple(Over(cast(Summary, summary), rows, column) for column in columns))


def _is_a_sum_of_rows(column: Expr, show: Show, context: Context) -> bool:
    registry = context.vocabulary.registry
    if not adds_up(column, registry) or column not in figures_of(show):
        return False
    return not is_distinct(column, registry) and not is_level(column, registry)


def counted(show: Show, axis: str, context: Context) -> Show:
    """How many values of the axis there are, for each value of the others."""
    others = tuple(each for each in show.axes if each != axis)
    layers = layers_of(show.rows)
    tops = [layer for layer in layers if isinstance(layer, Top)]
    if others and tops:
        count = Over("count", All((axis,)), show.columns[0])
        return with_rows(replace(show, columns=(count,)), others, [replace(top, by=count, per=None) for top in tops])
    picking = [layer for layer in layers if not isinstance(layer, Top) or layer.limit]
    return with_rows(of_rows(with_rows(show, (axis,), picking), "count", context), others)


def course(show: Show, clause: Clause) -> Show:
    """A rolling average or a running total, if the clause asks for one."""
    if window := next((each for each in clause.all(Window) if each.course == "rolling"), None):
        return _rolling(show, window, clause)
    if not clause.cues("running"):
        return show
    grain = timeline_in(show.axes) or periods.grain_for(show.scope.period).replace("week", "day")
    show = _by_grain(show, grain)
    return with_step(show, Along("running", show.columns[0]))


def _rolling(show: Show, window: Window, clause: Clause) -> Show:
    if not window.length:
        ways = [
            (f"{length} {unit}s", clause.swapped(window, Window("rolling", unit, length)))
            for length, unit in _USUAL_WINDOWS
        ]
        raise Doubt("Over how long should the average roll?", ways)
    timeline, grain = timeline_in(show.axes), window.unit
    if timeline != grain and any(group.axis == timeline for group in clause.all(Group)):
        raise Unfit(f"A rolling average over {grain}s needs a row for each {grain}.")
    show = _by_grain(show, grain)
    return with_step(show, Along("rolling", show.columns[0], window.length))


def _by_grain(show: Show, grain: str) -> Show:
    if timeline_in(show.axes) == grain:
        return show
    return with_rows(show, (*(axis for axis in show.axes if axis not in TIMELINES), grain))


def other_scope(show: Show, clause: Clause, context: Context) -> Show:
    """Arithmetic whose other side has a scope of its own: "York as a percentage of Bath", "minus Bath's"."""
    for against in clause.against("+", "-", "*", "/", "%"):
        show = _with_other_side(show, against, clause, context)
    return show


def _with_other_side(show: Show, against: Against, clause: Clause, context: Context) -> Show:
    side, figure, column = Clause(against.side.phrases), operand(against, context), figures_of(show)[-1]
    spans = periods.spans_of(side, context)
    if len(spans) > 1 or side.has(Earlier, Ref) or side.cues("others", "people"):
        raise Unfit
    period = periods.period_of(spans[0]) if spans else None
    if period and not show.scope.period and not clause.has(When):
        show = replace(show, scope=replace(show.scope, period=period))
    scope = replace(names_in(side), period=None if period == show.scope.period else period)
    if against.operator == "+" and scope.period:
        raise Unfit
    if isinstance(column, Arith) and figure and column.right == figure:
        return show if scope == EVERYTHING else substituted(show, column, replace(column, right=Within(scope, figure)))
    if (
        isinstance(column, Arith)
        and isinstance(column.left, Arith)
        and column.left.right == figure
        and scope == EVERYTHING
    ):
        return show
    if figure not in (None, column) or against.operator not in ("-", "/", "%"):
        raise Unfit
    return _same_measure(show, cast(Operator, against.operator), scope)


def _same_measure(show: Show, operator: Operator, other: Scope) -> Show:
    own = show.scope
    shared = [names.axis for names in other.keep if own.kept(names.axis)]
    if operator == "%" and _is_a_part(own, other, shared):
        return as_share(show, other)
    can_be_set_against = bool(shared if operator == "-" else own.keep)
    if other == EVERYTHING or not (other.period or can_be_set_against):
        raise Unfit
    axes = shared if shared or other.period else [own.keep[-1].axis]
    new = Scope(keep=tuple(names for names in own.keep if names.axis in axes))
    show = with_rows(replace(show, scope=own.without(*axes)), tuple(axis for axis in show.axes if axis not in axes))
    if operator == "-":
        return with_step(show, Change(show.columns[0], other, new))
    columns = (
        Arith(operator, Within(new, each) if new.keep else each, Within(other, each)) for each in figures_of(show)
    )
    return replace(show, columns=tuple(columns))


def _is_a_part(own: Scope, other: Scope, shared: list[str]) -> bool:
    if own.period and other.period and not other.period.start <= own.period.start < other.period.end:
        return False
    return all(set(own.kept(axis)) <= set(other.kept(axis)) for axis in shared)
