"""Ways to find things in an evaluated plan."""

from collections.abc import Iterator

from postroom.plans.figures import Frame, Series, Table
from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import Arith, Change, Field, Scope, Share, Test, Top, Where, layers_of


def tables_of(table: Table) -> list[Table]:
    """The table and, if it has no rows of its own, those that its columns sum up."""
    if table.rows:
        return [table]
    inner = (series.table for column in table.columns for series in (column, *column.parts.values()))
    return [table, *(each for each in inner if each and each.is_known)]


def ranking_of(table: Table) -> Top | None:
    """The last one, which gives the rows their order."""
    return next((layer for layer in reversed(layers_of(table.rows)) if isinstance(layer, Top)), None)


def is_limited(table: Table) -> bool:
    return any(isinstance(layer, Top) and layer.limit for layer in layers_of(table.rows))


def tests_of(table: Table) -> list[Test]:
    return [layer.test for layer in layers_of(table.rows) if isinstance(layer, Where)]


def subject_of(series: Series) -> Series:
    """The figure that a change or a share is of, in the scope that was asked about."""
    match series.expr:
        case Change():
            return subject_of(series.parts["new"])
        case Share():
            return subject_of(series.parts["part"])
    return series


def operands_of(series: Series) -> list[Series]:
    if not isinstance(series.expr, Arith):
        return [series]
    return [*operands_of(series.parts["left"]), *operands_of(series.parts["right"])]


def has_figures(series: Series) -> bool:
    return any(map(series.found, series.keys))


def parts_of(series: Series) -> Iterator[Series]:
    """The series and all that it is worked out from."""
    yield series
    for part in (*series.parts.values(), *(series.table.columns if series.table else ())):
        if part.expr != series.expr:
            yield from parts_of(part)


def is_a_record(axis: str) -> bool:
    records = RecordAxis.named(axis)
    return records is not None and not records.field


def lists_records(frame: Frame) -> bool:
    return any(map(is_a_record, frame.axes))


def counts_records(series: Series) -> bool:
    return isinstance(series.expr, Field) and series.expr.aggregate == "count"


def beyond(scope: Scope, other: Scope) -> Scope:
    """What sets the scope apart from the other."""
    return Scope(
        keep=tuple(names for names in scope.keep if names not in other.keep),
        drop=tuple(names for names in scope.drop if names not in other.drop),
        period=None if scope.period == other.period else scope.period,
        where=tuple(condition for condition in scope.where if condition not in other.where),
    )


def differ_only_in_period(one: Scope, other: Scope) -> bool:
    return (one.keep, one.drop, one.where) == (other.keep, other.drop, other.where)
