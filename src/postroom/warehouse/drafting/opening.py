"""Finds the tables in the files that `init` is given, and the options that read them."""

import re
import shlex
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
from pydantic import ValidationError

from postroom.schemas.registry import DataFile
from postroom.warehouse.drafting.headers import Header, Sense
from postroom.warehouse.drafting.names import identifier, unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.sources import Source
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.columns import Column
from postroom.warehouse.files.grid import Grid, is_workbook
from postroom.warehouse.files.load import PARQUET, load_file, load_grid, read_cells, reading
from postroom.warehouse.files.periods import period_columns, span_of
from postroom.warehouse.files.spellings import literal
from postroom.warehouse.files.usage import Usage

_FIRST_ROWS = 20
_FIGURES = (Sense.MONEY, Sense.PLAN, Sense.COUNT, Sense.LEVEL, Sense.PRICE, Sense.RATE, Sense.PEOPLE, Sense.GAUGE)
_NO_TABLES = {
    (
        ".yaml",
        ".yml",
    ): "YAML, which holds no rows. For a dbt project, run `postroom init --dbt DIR`. A registry needs no "
    "init: run `postroom check --registry FILE`.",
    (".json", ".jsonl", ".ndjson", ".xml", ".html", ".htm", ".pdf", ".docx", ".sql"): "no table of rows and columns. "
    "Export the data as CSV, xlsx or Parquet.",
    (".ods", ".xlsb", ".numbers"): "a kind of workbook that cannot be read. Save it as xlsx.",
    (".zip", ".gz"): "compressed. Unpack it first.",
}
_PLACEHOLDERS = ("--", "#N/A", "#DIV/0!", "#NV")
_PIVOT = re.compile(
    r"(?i)(row|column) labels|(sum|count|average) of .*|counta? of .*|(zeilen|spalten)beschriftungen|summe von .*"
    r"|étiquettes de (lignes|colonnes)|somme de .*|etiquetas de (fila|columna)|suma de .*"
)
_NUMBER = re.compile(r"[^\w\s]* ?\d[\d., '’]*\W*")
_NAMED_DATE = re.compile(r"(?i)(.*[\W_])?(date|datum|fecha)")
_DATELIKE = re.compile(r"\d{4}[-/]\d.*|.*[-/ ]\d{4}(,? \d\d?:.*)?")
_OFFSET = r"\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:UTC|GMT)?([-+])(\d\d):?(\d\d)?$"


def open_files(database: duckdb.DuckDBPyConnection, files: dict[Path, dict[str, Any]], notes: Notes) -> list[Source]:
    """Raises WarehouseError for what an option should settle first. A column of mixed contents is only noted."""
    sources: list[Source] = []
    for path, settings in files.items():
        _refuse_other_kinds(path)
        try:
            with reading(path):
                sources += _tables(database, path, _options(path, settings), [each.name for each in sources], notes)
        except WarehouseError as error:
            how = f"\nTo set an option, run again with --set {shlex.quote(f'{path}:OPTION=VALUE')}."
            raise WarehouseError(f"{error}{how if '`' in str(error) else ''}") from error
    return sources


def _tables(
    database: duckdb.DuckDBPyConnection, path: Path, options: DataFile, taken: Collection[str], notes: Notes
) -> list[Source]:
    if is_workbook(path) and not options.sheet:
        return _sheets(database, path, options, taken, notes)
    source = Source(database, unused(identifier(path.stem), taken), path.stem, path, options)
    if path.suffix.lower() in PARQUET:
        _measure_up(source, load_file(database, source.name, path, options, Usage()))
    else:
        _load(source, Grid(path, options), notes)
    return [source]


def _refuse_other_kinds(path: Path) -> None:
    if path.is_dir():
        raise WarehouseError(
            f"{path} is a folder. Name its files or, for a dbt project, run `postroom init --dbt DIR`."
        )
    for suffixes, what in _NO_TABLES.items():
        if path.suffix.lower() in suffixes:
            raise WarehouseError(f"{path} is {what}")


def _options(path: Path, settings: dict[str, Any]) -> DataFile:
    try:
        return DataFile(path=str(path), **settings)
    except ValidationError as error:
        raise WarehouseError("; ".join(f"{each['loc'][0]}: {each['msg']}" for each in error.errors()) + ".") from error


def _sheets(
    database: duckdb.DuckDBPyConnection, path: Path, options: DataFile, taken: Collection[str], notes: Notes
) -> list[Source]:
    """A sheet that cannot be read stops the draft only if no other can."""
    from postroom.warehouse.files.workbook import data_sheets

    sheets = data_sheets(path)
    sources: list[Source] = []
    faults: list[WarehouseError] = []
    for sheet in sheets:
        title = (
            path.stem if len(sheets) == 1 or re.fullmatch(r"(?i)(sheet|tabelle|feuil|hoja|data) ?\d*", sheet) else sheet
        )
        name = unused(identifier(title), [*taken, *(source.name for source in sources)])
        source = Source(
            database, name, title, path, options.model_copy(update={"sheet": sheet if sheets[1:] else None})
        )
        try:
            grid = Grid(path, source.options)
            if sheets[1:] and _is_pivot(grid):
                notes.left_out(source.place, "it is a pivot table, which repeats figures that are elsewhere.")
            else:
                _load(source, grid, notes)
                sources.append(source)
        except WarehouseError as error:
            faults.append(error)
    if not sources:
        raise faults[0] if faults else WarehouseError(f"{path}: it holds only pivot tables. Set `sheet` to read one.")
    for fault in faults:
        notes.unreadable(str(fault))
    for source in list(sources):
        if detail := next((other for other in sources if _summarises(source, other)), None):
            notes.left_out(source.place, f"it sums up the sheet {detail.options.sheet}.")
            sources.remove(source)
    return sources


def _is_pivot(grid: Grid) -> bool:
    marks = [bool(_PIVOT.fullmatch(name)) for name in grid.names]
    return marks[0] or sum(marks) * 2 >= len(marks)


def _summarises(summary: Source, detail: Source) -> bool:
    """Whether it has fewer rows, names nothing that the other does not, and comes to the same total."""
    labels = [column for column in summary.columns if column.kind == "text" and column.filled]
    if (
        summary.rows >= detail.rows
        or len(labels) > 2
        or any(each.header.has("key", "number") for each in summary.columns)
    ):
        return False

    def totals(source: Source) -> set[float]:
        return {round(source.one(f"sum({column.sql})")[0], 2) for column in source.numbers} - {0}

    known = " UNION ALL ".join(f"SELECT {column.sql}::VARCHAR FROM {detail.sql}" for column in detail.columns)
    return bool(totals(summary) & totals(detail)) and not any(
        summary.all(f"SELECT {each.sql}::VARCHAR FROM {summary.sql} WHERE {each.sql} NOTNULL EXCEPT ({known}) LIMIT 1")
        for each in labels
    )


def _load(source: Source, grid: Grid, notes: Notes) -> None:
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
    _measure_up(source, read)
    _note_offsets(source, read)


def _measure_up(source: Source, read: list[Column]) -> None:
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
