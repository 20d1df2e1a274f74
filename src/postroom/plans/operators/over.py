"""One figure for many rows: their mean, median, sum or number, or the figure for all of them at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from math import fsum
from statistics import fmean, median

from postroom.plans import timeline
from postroom.plans.absent import EveryRow, counts_empty_rows
from postroom.plans.context import Context
from postroom.plans.figures import Figure, Frame, Key, Series, Table, derived, once_per_row
from postroom.plans.totals import has_a_total
from postroom.schemas.plan import Over, axes_of, is_limited, leaves_of

_SUMMARIES: dict[str, tuple[str, Callable[[list[float]], float]]] = {
    "mean": ("average", fmean),
    "median": ("median", median),
    "sum": ("sum", fsum),
}
"""Each with the kind of its Fact."""


def over(expr: Over, frame: Frame, context: Context) -> Series:
    """The frame's other axes form groups, and each group has its own figure."""
    groups = frame.without(axes_of(expr.rows))
    if expr.summary == "overall":
        whole = context.series(expr.of, groups)
        series = Series.made_of(expr, frame, lambda key: whole.at(frame.key_in(groups, key)), of=whole)
        return replace(series, keys=())
    table = context.table(expr.rows, (expr.of,), groups, may_cut=expr.summary == "count")
    [column] = table.columns
    every_row = EveryRow(column, groups.axes, context) if counts_empty_rows(expr) else None
    if not table.is_known:
        return Series(expr, frame, is_known=False, table=table)
    rows = _named_rows(table.keys, len(groups.axes))

    @once_per_row
    def of_group(group: Key) -> Figure | None:
        keys = rows.get(group, [])
        if expr.summary == "count":
            return _count(table, keys, groups, group, context)
        figure = _summary(expr, column, every_row.in_group(group, keys) if every_row else keys, context)
        return figure and replace(figure, by=groups.named(group))

    def counted(key: Key) -> Figure | None:
        return of_group(frame.key_in(groups, key))

    if not groups.axes and has_a_total(expr.of):
        table.totals = [context.series(expr.of, groups._replace(role="total"))]
    return Series(
        expr,
        frame,
        keys=list(rows) if groups.axes == frame.axes else [],
        at=lambda key: figure if (figure := counted(key)) and not figure.is_absent else None,
        zero=counted,
        table=table,
        # Which rows a team chose within this step says nothing of the rows around it.
        deliveries=[replace(each, is_chosen=False) for each in column.deliveries],
    )


def _named_rows(keys: Iterable[Key], group_size: int) -> dict[Key, list[Key]]:
    """By group. A row with no name is not one more of what is counted."""
    rows: dict[Key, list[Key]] = defaultdict(list)
    for key in keys:
        if None not in key[group_size:]:
            rows[key[:group_size]].append(key)
    return rows


def _summary(expr: Over, column: Series, keys: list[Key], context: Context) -> Figure | None:
    if expr.summary != "sum" and column.frame.timeline in axes_of(expr.rows):
        # Two days at the edge of a quarter are no week, and would pull a weekly mean down.
        keys = [key for key in keys if column.counted(key)]
        keys = [key for key in keys if not context.is_short(column, key)] or keys
    figures = [figure for key in keys if (figure := column.counted(key))]
    if not figures:
        return None
    kind, function = _SUMMARIES[expr.summary]
    kind = "none" if all(each.is_absent for each in figures) else kind
    return derived(kind, function([each.value for each in figures]), figures[0].unit, *figures)


def _count(table: Table, keys: list[Key], groups: Frame, group: Key, context: Context) -> Figure | None:
    [column] = table.columns
    days = context.dates_of(column)
    is_beyond_the_data = days and not timeline.is_covered(column.frame._replace(axes=groups.axes), group, days)
    if not column.deliveries or (is_beyond_the_data and not keys):
        return None
    count = len(keys)
    if not group and not is_limited(table.rows):
        if table.total_rows is None:
            context.lack(context.name(column.expr), "The team did not say how many rows there are in all.")
            return None
        if len(table.keys) == len(keys) < table.total_rows:
            context.remark("If some of the data has no name, the count includes a row for it.")
        count += table.total_rows - len(table.keys)
    measure = leaves_of(column.expr)[0].name
    return Figure("count", column.deliveries[0].query, measure, count, "count", groups.named(group), None)
