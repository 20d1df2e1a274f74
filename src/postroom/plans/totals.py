"""What is said beneath a table: each column over the whole scope, and the sum of the rows that were picked."""

from collections.abc import Iterator
from dataclasses import replace
from math import fsum

from postroom.plans.context import Context
from postroom.plans.figures import Figure, Frame, Series, Table, derived, divide, passes
from postroom.plans.units import accrues, adds_up, is_distinct, is_level
from postroom.schemas.plan import Along, Expr, Leaf, Over, Top, layers_of, tests_of, walk
from postroom.schemas.query import MAX_ROWS
from postroom.schemas.registry import Registry


def has_a_total(expr: Expr) -> bool:
    """An average or a running total is made from rows, and has no figure for all of them."""
    return isinstance(expr, Leaf) or not any(isinstance(each, Over | Along) for each in walk(expr))


def totals_of(table: Table, columns: tuple[Expr, ...], frame: Frame, context: Context) -> Iterator[Series]:
    for expr, column in zip(columns, table.columns, strict=True):
        if not has_a_total(expr):
            continue
        total = context.series(expr, frame._replace(role="total"))
        if level := _disagreeing_level(total, column, context.registry):
            name = context.name(level)
            context.remark(f"No total is given, because the rows of {name} were not all counted on the same days.")
        else:
            yield total


def _disagreeing_level(total: Series, rows: Series, registry: Registry) -> Expr | None:
    """A level's total is that of the last day. Its rows may each have had another last day."""
    expr = total.expr
    if not isinstance(expr, Leaf):
        operands = [name for name in ("new", "old", "part", "left", "right") if name in total.parts]
        levels = (_disagreeing_level(total.parts[name], rows.parts[name], registry) for name in operands)
        return next(filter(None, levels), None)
    if not (rows.is_known and is_level(expr, registry) and adds_up(expr, registry)) or is_distinct(expr, registry):
        return None
    if rows.frame.timeline or not (figure := total.found()):
        return None
    summed = fsum(each.value for key in rows.keys if (each := rows.found(key)))
    has_all_rows = rows.frame.scope == total.frame.scope and not any(each.is_chosen for each in rows.deliveries)
    return None if passes(summed, "=" if has_all_rows else "<=", figure.value) else expr


def sums_of(table: Table, registry: Registry) -> Iterator[tuple[Series, Figure, Figure | None]]:
    """For each column that adds up: its figures, their sum, and that sum's share if the column is a share."""
    if not (1 < len(table.keys) <= MAX_ROWS and len(table.frame.axes) == 1 and _is_picked(table)):
        return
    for column in table.columns:
        part = column.parts.get("part", column)
        if not (isinstance(part.expr, Leaf) and accrues(part.expr, registry)) or is_distinct(part.expr, registry):
            continue
        figures = [figure for key in table.keys if (figure := part.found(key))]
        if figures and (total := derived("sum", fsum(each.value for each in figures), figures[0].unit, *figures)):
            total = replace(total, by={})
            yield part, total, _share_of_the_whole(total, column, table)


def _is_picked(table: Table) -> bool:
    """Whether the rows are a ranking's winners, or all that passed its tests."""
    has_winners = any(isinstance(layer, Top) and layer.limit and not layer.per for layer in layers_of(table.rows))
    return has_winners or (bool(tests_of(table.rows)) and table.total_rows == len(table.keys))


def _share_of_the_whole(total: Figure, column: Series, table: Table) -> Figure | None:
    if "part" not in column.parts or column.parts["whole"].frame.axes:
        return None
    share = column.at(table.keys[0])
    return share and divide("share", total, share.of[1], "percent")
