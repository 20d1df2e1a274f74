"""Loads a CSV file or a sheet for drafting, and works out the options that the registry will need to read it."""

import re
from itertools import islice

from postroom.warehouse.drafting.headers import Header, Sense
from postroom.warehouse.drafting.names import unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.sources import Source
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.columns import Column
from postroom.warehouse.files.grid import Grid
from postroom.warehouse.files.load import load_grid, read_cells
from postroom.warehouse.files.periods import period_columns, span_of
from postroom.warehouse.files.spellings import literal
from postroom.warehouse.files.usage import Usage

_FIRST_ROWS = 20
_FIGURES = (Sense.MONEY, Sense.PLAN, Sense.COUNT, Sense.LEVEL, Sense.PRICE, Sense.RATE, Sense.PEOPLE, Sense.GAUGE)
_PLACEHOLDERS = ("--", "#N/A", "#DIV/0!", "#NV")
_NUMBER = re.compile(r"[^\w\s]* ?\d[\d., '’]*\W*")
_NAMED_DATE = re.compile(r"(?i)(.*[\W_])?(date|datum|fecha)")
_DATELIKE = re.compile(r"\d{4}[-/]\d.*|.*[-/ ]\d{4}(,? \d\d?:.*)?")
_OFFSET = r"\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:UTC|GMT)?([-+])(\d\d):?(\d\d)?$"


def load_source(source: Source, grid: Grid, notes: Notes) -> None:
    grid = _with_periods_across(grid, source.title)
    if grid.options.header_row is None and not grid.options.unpivot:
        for name in grid.names:
            if any(map(str.isdigit, name)) and not any(map(str.isalpha, name)):
                raise grid.error(f'"{name}" is no name for a column. Add a header, or set `header_row`.')
    if blanks := _placeholders(source, grid):
        notes.guessed(source.place, f"{' and '.join(blanks)} in a cell means no value.")
        grid = grid.with_options(grid.options.model_copy(update={"nulls": [*grid.options.nulls, *blanks]}))
    usage = _likely_usage(grid)
    read = load_grid(source.database, source.name, grid, usage)
    if not any(column.kind == "date" and not column.doubt for column in read) and not grid.options.unpivot:
        for column in read:
            if column.kind == "date" or _NAMED_DATE.fullmatch(column.name):
                # This says what is wrong with the dates, if anything is.
                usage.dates.add(column.name.lower())
                read = load_grid(source.database, source.name, grid, usage)
                break
    for column in read:
        if column.doubt and column.rivals:
            raise column.doubt()
    source.options = grid.options
    measure_up(source, read)
    _note_offsets(source, read)


def measure_up(source: Source, read: list[Column]) -> None:
    if read and (name := source.options.unpivot):
        periods = period_columns(column.name for column in read)
        source.grain_across = next(iter(periods.values())).grain
        signs = {sign for column in read if column.name in periods for sign in column.signs}
        read = [*read, Column(name, "number", "", signs=tuple(sorted(signs)))]
    source.measure_up(read)
    if not source.rows:
        raise WarehouseError(f"{source.place}: there are no rows below the header.")


def _with_periods_across(grid: Grid, title: str) -> Grid:
    """Sets `unpivot` where headers are periods with numbers below them. Only the title can name those numbers."""
    if grid.options.unpivot:
        return grid
    words = [word for word in Header.of(title).words if word.isalpha() and not span_of(word)]
    figures = [word for word in words if Header.of(word).sense in _FIGURES]
    name = unused(" ".join(figures[:1] or words[-2:]) or "amount", [each.lower() for each in grid.names])
    wide = grid.with_options(grid.options.model_copy(update={"unpivot": name}))
    periods = period_columns(wide.names)
    if len(periods) < 2:
        return grid
    places = [at for at, each in enumerate(wide.names) if each in periods]
    cells = [row[at].strip() for _, row in islice(wide.rows(), _FIRST_ROWS) for at in places if row[at].strip()]
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell)]
    # Q1 and Q2 may be the questions of a survey.
    may_be_questions = all(span.grain == "quarter" and not span.year for span in periods.values()) and (
        "q5" in map(str.lower, wide.names) or all(re.fullmatch(r"\d|10", number) for number in numbers)
    )
    return wide if len(numbers) * 2 > len(cells) and not may_be_questions else grid


def _likely_usage(grid: Grid) -> Usage:
    """Bare digits, as in 20260131, are dates only under a header that says so."""
    rows = [cells for _, cells in islice(grid.rows(), _FIRST_ROWS)]
    usage = Usage()
    for at, name in enumerate(grid.names):
        header = Header.of(name)
        is_named = header.has("date", "month", "day", "period") and header.sense in (None, Sense.PERIOD)
        if is_named or (header.sense is not Sense.KEY and any(_DATELIKE.fullmatch(row[at].strip()) for row in rows)):
            usage.maybe_dates.add(name.lower())
        if header.sense is not Sense.KEY:
            usage.maybe_numbers.add(name.lower())
    return usage


def _placeholders(source: Source, grid: Grid) -> list[str]:
    read_cells(source.database, grid)
    cells = ", ".join(f"c{at}" for at in range(len(grid.names)))
    tests = ", ".join(f"bool_or({literal(each)} IN ({cells}))" for each in _PLACEHOLDERS)
    [found] = source.all(f"SELECT {tests} FROM postroom_cells")
    return [each for each, is_there in zip(_PLACEHOLDERS, found, strict=True) if is_there]


def _note_offsets(source: Source, read: list[Column]) -> None:
    """The typed columns no longer show them."""
    for at, column in enumerate(read):
        if column.kind == "date" and not column.doubt:
            parts = f"regexp_extract(c{at}, '{_OFFSET}', ['sign', 'hours', 'minutes'])"
            seconds = "(o.sign || '60')::INT * (o.hours::INT * 60 + coalesce(nullif(o.minutes, '')::INT, 0))"
            moments = f"SELECT {column.sql}::TIMESTAMP AS moment, {parts} AS o FROM postroom_cells"
            source.offsets += source.all(
                f"SELECT unnest([min(moment), max(moment)]), {seconds} AS ahead FROM ({moments}) "
                "WHERE o.sign <> '' GROUP BY ahead, date_trunc('month', moment)"
            )
