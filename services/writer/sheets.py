"""An answer's tables as data, with the headings of those in its text: what charts and exports are made from."""

from collections.abc import Collection, Iterator

from postroom.plans.figures import Key, Series, Table
from postroom.plans.units import adds_up, is_distinct, is_level
from postroom.schemas.answer import Column, Sheet
from postroom.schemas.axes import is_of_dates
from postroom.schemas.plan import Change, Share, Top, layers_of, leaves_of
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.shapes import is_limited, tables_of
from postroom.services.writer.tables import TableColumn, columns_of
from postroom.services.writer.words import Words, unescape


def sheets_of(
    analysis: Analysis, words: Words, most_rows: int, first_row: int = 0, skipped: Collection[int] = ()
) -> list[Sheet]:
    """`skipped` are the queries whose teams have already left out the rows before the first."""

    def keys_of(table: Table) -> list[Key]:
        is_skipped = any(each.query in skipped for column in table.columns for each in column.deliveries)
        return table.keys[0 if is_skipped else first_row :][:most_rows]

    sheets = (
        _sheet(table, result.show.chart, words, keys_of(table))
        for result in analysis.results
        if not result.explanation
        for table in tables_of(result.table)
        if table.is_known
    )
    return [sheet for sheet in sheets if sheet.columns]


def _sheet(table: Table, chart: str | None, words: Words, keys: list[Key]) -> Sheet:
    columns: dict[str, Column] = {}
    for column in _columns(table, words, keys):
        if column.role == "asked" or column.label not in columns:
            columns[column.label] = column
    total = len(table.keys) if is_limited(table) or not table.rows else table.total_rows
    measures = [leaf.name for leaf in leaves_of(tuple(series.expr for series in table.columns))]
    return Sheet(
        query=table.frame.without(()).query("").model_copy(update={"measures": measures, "total_rows": total}),
        rows=[list(key) for key in keys],
        columns=list(columns.values()),
        is_picked=any(not isinstance(layer, Top) or layer.by for layer in layers_of(table.rows)),
        chart=chart,
    )


def _columns(table: Table, words: Words, keys: list[Key]) -> Iterator[Column]:
    """Without those that have no figure."""
    for series in table.columns:
        for each in columns_of(series, table.frame.scope, words, is_several=len(table.columns) > 1):
            figures = [each.series.at(key) for key in keys]
            if not (unit := {figure.unit for figure in figures if figure and not figure.is_absent}):
                continue
            yield Column(
                label=unescape(each.heading),
                figure=unescape(words.name(each.series)),
                role=_role(each, series),
                unit=min(unit),
                period=each.series.frame.scope.period,
                adds_up=_are_parts_of_a_whole(each.series, words),
                values=[
                    figure.value if figure and (each.counts_none or not figure.is_absent) else None
                    for figure in figures
                ],
            )


def _role(column: TableColumn, asked: Series) -> str:
    parts = asked.parts
    if column.series in (parts.get("new"), parts.get("old")):
        return "compared"
    if "amount" in parts:
        is_in_percent = isinstance(asked.expr, Change) and asked.expr.relative
        asked = parts["percent" if is_in_percent and any(map(parts["percent"].at, asked.keys)) else "amount"]
    return "asked" if column.series is asked else "supporting"


def _are_parts_of_a_whole(series: Series, words: Words) -> bool:
    expr, registry = series.expr, words.registry
    if isinstance(expr, Share):
        return bool(expr.across)
    is_over_time = any(map(is_of_dates, series.frame.axes))
    return adds_up(expr, registry) and not (is_distinct(expr, registry) or (is_level(expr, registry) and is_over_time))
