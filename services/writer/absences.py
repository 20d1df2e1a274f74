"""What the question expects and the data does not show. It is said whoever words the rest."""

from collections import defaultdict
from dataclasses import replace

from postroom.plans.evaluate import Result
from postroom.plans.figures import Series, Table
from postroom.schemas.plan import Along, Arith, Leaf, Names, Number, Over
from postroom.services.writer.shapes import has_figures, subject_of, tests_of
from postroom.services.writer.words import Words, sentence

_WORKED_OUT_BESIDE = ("amount", "percent", "whole")


def false_premise(result: Result, words: Words) -> list[str]:
    """A "why" question may be wrong about what happened."""
    table, premise = result.table, result.show.premise
    whole = next(iter(table.totals if table.rows else table.columns), None)
    if not (premise and whole and (change := whole.at(()))):
        return []
    move, holds = ("rise", change.value > 0) if premise == "higher" else ("fall", change.value < 0)
    return [] if holds else [f"The figures do not show a {move} in {words.name(subject_of(whole))}."]


def not_worked_out(result: Result, words: Words) -> list[str]:
    """The arithmetic that has no figure, though some of what it is made from has. The reason is given apart."""
    table = result.table
    if not table.is_known or tests_of(table):
        return []
    return [
        sentence(words.name(column), words.scope(column.frame.scope), "cannot be worked out", _too_few(column, words))
        for column in table.columns
        if isinstance(column.expr, Arith | Over | Along)
        and column.is_known
        and not any(map(column.at, table.keys))
        and any(map(has_figures, _sources(column)))
    ]


def _too_few(column: Series, words: Words) -> str:
    return (
        f"from so few whole {words.row_kind((axis,), 2)}"
        if isinstance(column.expr, Along) and (axis := column.frame.timeline)
        else ""
    )


def no_data(result: Result, words: Words) -> list[str]:
    """The measures, or else the names asked for, that have no figure."""
    table = result.table
    if not table.is_known or tests_of(table):
        return []
    return _measures_lacking(table, words) or _names_lacking(table, words)


def _measures_lacking(table: Table, words: Words) -> list[str]:
    by_scope: dict[str, list[Series]] = defaultdict(list)
    for series in (source for column in table.columns for source in _sources(column)):
        if series.is_known and not has_figures(series):
            by_scope[words.scope(series.frame.scope)].append(series)
    return [sentence("There is no data on", words.names(lacking, "or"), scope) for scope, lacking in by_scope.items()]


def _names_lacking(table: Table, words: Words) -> list[str]:
    if table.total_rows != len(table.keys):
        return []
    scope, sentences = table.frame.scope, []
    for index, axis in enumerate(table.frame.axes):
        found = {key[index] for key in table.keys}
        if names := tuple(name for name in scope.kept(axis) if name not in found):
            lacking = scope.narrowed(replace(scope, keep=(Names(axis, names),)))
            sentences.append(sentence("There is no data on", words.names(table.columns, "or"), words.scope(lacking)))
    return sentences


def _sources(series: Series) -> list[Series]:
    """The teams' figures behind a column, unless it has a figure without them."""
    if isinstance(series.expr, Leaf):
        return [series]
    keys = series.keys if series.frame.axes else [()]
    if isinstance(series.expr, Number) or any(map(series.at, keys)):
        return []
    parts = [part for name, part in series.parts.items() if name not in _WORKED_OUT_BESIDE]
    return [source for part in (series.table.columns if series.table else parts) for source in _sources(part)]
