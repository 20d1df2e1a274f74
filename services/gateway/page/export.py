"""An Answer's figures for a spreadsheet, as a CSV file or pasted: numbers as numbers, and nothing that it would run."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from datetime import timedelta

from postroom.language.calendar import EARLIEST
from postroom.language.describe import describe_filters
from postroom.language.display import PERCENTAGE_POINTS
from postroom.plans.describe import name_of
from postroom.schemas.answer import Answer, Column, Sheet
from postroom.schemas.plan import core_of
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.services.gateway.page.markup import Element, lines_of
from postroom.services.gateway.page.plan import plan_of
from postroom.services.gateway.page.sheets import rows_held, sheets_of
from postroom.services.gateway.page.waterfall import steps_of

Cell = str | int | float | None
Grid = list[list[Cell]]
_Heading = tuple[int, str, str]
"""A rank that sorts the columns, what tells two of one text apart, and the text."""

_UNITS = {"percent": "fraction", PERCENTAGE_POINTS: "fraction", "count": "", "ratio": ""}
_SIGNED_FIGURE = re.compile(r"[+-][A-Z]{0,3} ?\d[\d,.]*(%|( [^\W\d]+)*)")
_ROWS_SHOWN = re.compile(r"Showing [\w ,]+ rows\b.*")


def to_csv(answer: Answer, registry: Registry) -> str | None:
    grid = _steps(answer, registry) or grid_of(sheets_of(answer, registry), registry)
    return csv_of(grid) if grid else None


def csv_of(grid: Grid) -> str:
    file = io.StringIO()
    # All text is quoted, so that it stays one cell where the spreadsheet splits at semicolons.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(grid)
    return file.getvalue()


def to_paste(answer: Answer, body: list[Element | str], registry: Registry) -> Grid:
    """The text, and then its figures. Sheets stand in for the text's tables, since they hold the same and more."""
    sheets = sheets_of(answer, registry)
    figures = _steps(answer, registry) or grid_of(sheets, registry, with_scope=len(sheets) > 1)
    blocks: list[Grid] = []
    for block in body:
        lines = lines_of(block)
        is_table = isinstance(block, Element) and block.tag == "table"
        if lines and not (answer.sheets and (is_table or _ROWS_SHOWN.fullmatch(lines[0][0]))):
            blocks.append(
                [[text if _SIGNED_FIGURE.fullmatch(text) else _cell(text) for text in line] for line in lines]
            )
    held, total = rows_held(sheets)
    blocks += [
        figures,
        [[f"These are the first {held:,} of {total:,} rows."]] if held < total else [],
        [[f"Understood as {answer.understood}"]] if answer.understood else [],
    ]
    return [line for block in blocks if block for line in (*block, [])][:-1]


def grid_of(sheets: list[Sheet], registry: Registry, *, with_scope: bool = True) -> Grid:
    """The headings, and a line for each row of each sheet."""
    lines = [line for sheet in sheets for line in _lines(sheet, registry, with_scope)]
    headings = sorted(dict.fromkeys(heading for line in lines for heading in line), key=lambda heading: heading[0])
    rows = [[_cell(line.get(heading)) for heading in headings] for line in lines]
    return [[_cell(text) for *_, text in headings], *rows] if rows else []


def _lines(sheet: Sheet, registry: Registry, with_scope: bool) -> Iterator[dict[_Heading, Cell]]:
    names = [(0, axis, registry.dimension_label(axis)) for axis in sheet.query.by]
    figures = [(1, "", _heading(_name_of(column), column.unit)) for column in sheet.columns]
    scope = {(2, "", text): value for text, value in _scope(sheet.query, registry).items() if with_scope}
    for row, *values in zip(sheet.rows, *(column.values for column in sheet.columns), strict=True):
        yield dict(zip((*names, *figures), (*row, *values), strict=True)) | scope


def _name_of(column: Column) -> str:
    """A bare "change" or "share" is clear only under the answer's sentence."""
    return column.figure if column.label in ("change", "share") else column.label


def _steps(answer: Answer, registry: Registry) -> Grid:
    plan = plan_of(answer, registry)
    if not (steps := steps_of(answer, plan, registry)):
        return []
    heading = _heading(name_of(core_of(plan[0].columns[0]), registry), steps[0].fact.unit)
    return [["step", _cell(heading)], *([_cell(step.label), _cell(step.fact.value)] for step in steps)]


def _heading(label: str, unit: str) -> str:
    unit = _UNITS.get(unit, unit)
    return label + (f" ({unit})" if unit else "")


def _scope(query: Query, registry: Registry) -> dict[str, str]:
    """A file is passed on without its question, so each row says what it covers."""
    scope = {"scope": describe_filters(query, registry)}
    if period := query.period:
        scope["first day"] = period.start.isoformat() if period.start > EARLIEST else ""
        scope["last day"] = (period.end - timedelta(days=1)).isoformat()
    return {heading: text for heading, text in scope.items() if text}


def _cell(value: Cell) -> Cell:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, str) and unicodedata.normalize("NFKC", value).lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value
