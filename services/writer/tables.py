"""The Markdown tables of an answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from postroom.plans.describe import join
from postroom.plans.figures import Key, Series, Table
from postroom.schemas.plan import Along, Arith, Change, Number, Scope, Share
from postroom.schemas.query import MAX_ROWS
from postroom.services.writer.shapes import beyond, differ_only_in_period, is_limited, operands_of, ranking_of, tests_of
from postroom.services.writer.words import Words, capital, shown

_NO_FIGURE = "–"
SHOWN_ROWS = 20
# A few rows more are better shown than counted, and a year of weeks or a ranking of a stated length is shown whole.
_WHOLE_TABLE, _WHOLE_TREND, _WHOLE_RANKING = 25, 60, 100


@dataclass(frozen=True)
class TableColumn:
    heading: str
    series: Series
    counts_none: bool = False
    """Whether a row with no records is said to have none, since that was worked with."""
    is_signed: bool = False


def markdown(table: Table, words: Words) -> tuple[str, list[Key]]:
    """The table, and the rows that it shows."""
    keys, note = _window(table)
    axes, cells = table.frame.axes, _cells(table, keys, words)
    lines = [[capital(each) for each in (*map(words.axis, axes), *cells)], ["---"] * len(axes) + ["---:"] * len(cells)]
    for index, key in enumerate(keys):
        names = (_row_name(axis, name, words) for axis, name in zip(axes, key, strict=True))
        lines.append([*names, *(texts[index] for texts in cells.values())])
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{text}\n\n{note}" if note else text, keys


def _cells(table: Table, keys: list[Key], words: Words) -> dict[str, list[str]]:
    """By heading, without the columns that have nothing to show."""
    cells, is_tested = {}, bool(tests_of(table))
    for series in table.columns:
        for column in columns_of(series, table.frame.scope, words, is_several=len(table.columns) > 1):
            cells[column.heading] = [_cell(column, key, words, is_tested=is_tested) for key in keys]
    return {heading: texts for heading, texts in cells.items() if set(texts) != {_NO_FIGURE}}


def _row_name(axis: str, name: str | None, words: Words) -> str:
    return capital(words.cell(axis, name)) if axis == "week" else words.cell(axis, name)


def columns_of(series: Series, around: Scope, words: Words, *, is_several: bool) -> Iterator[TableColumn]:
    """Those that it is worked out from, and then its own. `around` is the scope that needs no mention."""
    expr, parts = series.expr, series.parts
    inner = parts.get("new") or parts.get("part") or parts.get("of") or series
    prefix = f"{words.name(inner)} " if is_several else ""

    def operand(part: Series, scope: Scope) -> Iterator[TableColumn]:
        columns = columns_of(part, scope, words, is_several=is_several or isinstance(expr, Arith))
        return (replace(column, counts_none=True) for column in columns)

    match expr:
        case Number():
            return
        case Change():
            for side, other in ((parts["new"], parts["old"]), (parts["old"], parts["new"])):
                yield TableColumn(f"{words.name(inner)}, {_side(side, other, words)}", side, counts_none=True)
        case Share():
            yield from operand(inner, around)
            yield TableColumn(f"{prefix}share", series)
        case Along():
            # A rolling average reaches back before the period, but the rows shown do not.
            yield from operand(inner, replace(around, period=inner.frame.scope.period))
            if expr.course != "change":
                yield TableColumn(words.name(series), series)
        case Arith():
            for part in operands_of(series):
                yield from operand(part, around)
            yield TableColumn(words.name(series), series)
        case _:
            scope = words.scope(beyond(series.frame.scope, around))
            yield TableColumn(join(words.field(series) or words.name(series), scope), series)
    if "amount" in parts:
        yield TableColumn(f"{prefix}change", parts["amount"], is_signed=True)
        yield TableColumn(f"{prefix}change %", parts["percent"], is_signed=True)


def _side(side: Series, other: Series, words: Words) -> str:
    """What sets one side of a comparison apart, for a heading."""
    own = beyond(side.frame.scope, other.frame.scope)
    if differ_only_in_period(side.frame.scope, other.frame.scope):
        return words.period(own)
    return words.scope(own) or "all"


def _window(table: Table) -> tuple[list[Key], str]:
    """The rows to show and, if others were asked for, a note that says so."""
    keys, is_trend = table.keys[:MAX_ROWS], table.frame.timeline is not None and not ranking_of(table)
    if is_limited(table):
        asked: int | None = len(table.keys)
        whole = _WHOLE_RANKING
    else:
        asked = table.total_rows and max(table.total_rows, len(table.keys))
        whole = _WHOLE_TREND if is_trend else _WHOLE_TABLE
    if asked is None:
        return keys[:SHOWN_ROWS], f"Showing the first {min(len(keys), SHOWN_ROWS)} rows; there may be more."
    if asked <= whole:
        return keys, ""
    if is_trend and len(keys) == asked:
        return keys[-SHOWN_ROWS:], f"Showing the latest {SHOWN_ROWS} of {asked:,} rows."
    return keys[:SHOWN_ROWS], f"Showing {min(len(keys), SHOWN_ROWS)} of {asked:,} rows."


def _cell(column: TableColumn, key: Key, words: Words, *, is_tested: bool) -> str:
    figure = column.series.at(key)
    if figure and not figure.is_absent:
        return shown(figure, signed=column.is_signed)
    return words.amount(figure) if figure and (column.counts_none or is_tested) else _NO_FIGURE
