"""An Answer's figures as a CSV file: every row, every digit, and nothing a spreadsheet would run."""

import csv
import io
import unicodedata
from datetime import timedelta

from postroom.language.calendar import EARLIEST
from postroom.language.describe import describe_filters
from postroom.plans.describe import name_of
from postroom.schemas.answer import Answer
from postroom.schemas.plan import core_of
from postroom.schemas.query import Fact, Query
from postroom.schemas.registry import Registry
from postroom.services.gateway.page.columns import plan_of, values_of, worked_out
from postroom.services.gateway.page.waterfall import steps_of

Heading = tuple[str, str]
"""A group and a text. Groups sort the columns, and keep a dimension apart from a measure of the same label."""
Line = dict[Heading, str | float | None]


def to_csv(answer: Answer, registry: Registry) -> str | None:
    lines = _lines(answer, registry)
    if not lines:
        return None
    columns = sorted(dict.fromkeys(column for line in lines for column in line), key=lambda column: column[0][0])
    file = io.StringIO()
    # All text is quoted, so that it stays one cell where the spreadsheet splits at semicolons.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_cell(heading) for _, heading in columns)
    writer.writerows([_cell(line.get(column)) for column in columns] for line in lines)
    return file.getvalue()


def _lines(answer: Answer, registry: Registry) -> list[Line]:
    """One for each step of a waterfall, or else for each row of each query, in the order of the facts."""
    plan = plan_of(answer, registry)
    if steps := steps_of(answer, plan, registry):
        heading = _heading(name_of(core_of(plan[0].columns[0]), registry), steps[0].fact.unit)
        return [{("1", "step"): step.label, ("2", heading): step.fact.value} for step in steps]
    columns = [*values_of(answer, registry), *worked_out(answer, plan, registry)]
    lines: dict[object, Line] = {_row_of(fact): {} for fact in answer.facts}
    for column in columns:
        scope = {("3", heading): text for heading, text in _scope(answer.queries[column.query], registry).items()}
        names = [(f"1 {axis}", registry.dimension_label(axis)) for axis in column.axes]
        figure = f"2 {column.figure}", _heading(column.label, column.unit)
        for row, fact in column.facts.items():
            lines[_row_of(fact)].update([*zip(names, row, strict=True), (figure, fact.value), *scope.items()])
    return [line for line in lines.values() if line]


def _row_of(fact: Fact) -> object:
    return fact.query, frozenset(fact.by.items())


def _heading(label: str, unit: str) -> str:
    unit = {"percent": "fraction", "count": "", "ratio": ""}.get(unit, unit)
    return label + (f" ({unit})" if unit else "")


def _scope(query: Query, registry: Registry) -> dict[str, str]:
    """A file is passed on without its question, so each row says what it covers."""
    scope = {"scope": describe_filters(query, registry)}
    if period := query.period:
        scope["first day"] = period.start.isoformat() if period.start > EARLIEST else ""
        scope["last day"] = (period.end - timedelta(days=1)).isoformat()
    return {heading: text for heading, text in scope.items() if text}


def _cell(value: str | float | None) -> str | float | None:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if value and unicodedata.normalize("NFKC", value).lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
