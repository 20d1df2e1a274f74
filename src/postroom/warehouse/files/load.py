"""Loads a data file into a DuckDB table."""

import csv
import glob
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile

import duckdb
from sqlglot import exp

from postroom.registry.document import nearest
from postroom.schemas.registry import DataFile
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.columns import Column, Typist
from postroom.warehouse.files.grid import Grid
from postroom.warehouse.files.periods import Span, period_columns
from postroom.warehouse.files.spellings import code, literal
from postroom.warehouse.files.totals import add_up, find_suspects
from postroom.warehouse.files.usage import Usage

PARQUET = (".parquet", ".pq")
PERIOD = "period"
"""The column that `unpivot` makes of the headers."""


def scratch_database(timezone: str, file: Path | None = None) -> duckdb.DuckDBPyConnection:
    """A database of our own, which never downloads an extension."""
    off = ("autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements")
    database = duckdb.connect(file or ":memory:", config=dict.fromkeys(off, False))
    return database.execute(f"SET GLOBAL TimeZone = {literal(timezone)}; SET enable_progress_bar = false")


def load_file(
    database: duckdb.DuckDBPyConnection, table: str, path: Path, options: DataFile, usage: Usage
) -> list[Column]:
    """Raises WarehouseError when a column that is used is in doubt. One that is unused is left as text."""
    with reading(path):
        if path.suffix.lower() not in PARQUET:
            return load_grid(database, table, Grid(path, options), usage)
        codes = [name for name, kind in options.types.items() if kind == "code"]
        recast = ", ".join(f"{code(f'{quoted(name)}::VARCHAR')} AS {quoted(name)}" for name in codes)
        source = f"read_parquet({_pattern(path)}, hive_partitioning = false)"
        database.execute(
            f"CREATE OR REPLACE TABLE {quoted(table)} AS SELECT * {recast and f'REPLACE ({recast})'} FROM {source}"
        )
        return []


def load_grid(database: duckdb.DuckDBPyConnection, table: str, grid: Grid, usage: Usage) -> list[Column]:
    # DuckDB would make a join of a long IN list, and the rows would lose the file's order.
    database.execute("SET disabled_optimizers = 'in_clause'")
    options = grid.options
    for name in options.types:
        if name.lower() not in map(str.lower, grid.names):
            raise grid.error(f"`types` names {name}, which is no column. {nearest(name, grid.names)}")
    periods = period_columns(grid.names) if options.unpivot else {}
    figures = {name.lower() for name in periods}
    read_cells(database, grid)
    columns = _without_totals(database, grid, replace(usage, numbers=usage.numbers | figures))
    needed = usage.dates | usage.computed | figures | {name.lower() for name in options.types}
    for column in columns:
        if column.doubt and column.name.lower() in needed:
            raise column.doubt()
    rows = f"SELECT {', '.join(f'{column.sql} AS {quoted(column.name)}' for column in columns)} FROM postroom_cells"
    if options.unpivot:
        rows = _unpivoted(rows, grid, periods, options.unpivot)
    database.execute(f"CREATE OR REPLACE TABLE {quoted(table)} AS {rows}")
    return columns


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WarehouseError(f"Cannot read {path}: {error.strerror or error}.") from error
    except duckdb.Error as error:
        raise WarehouseError(f"Cannot read {path}: {str(error).splitlines()[0]}") from error


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def _pattern(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


def _unpivoted(rows: str, grid: Grid, periods: dict[str, Span], name: str) -> str:
    """A row for each filled cell of the period columns. The period is its first day or, with no year, its header."""
    if not periods:
        raise grid.error("no header is a period, such as Jan 2026. Remove `unpivot`, or set `header_row`.")
    if taken := {PERIOD, name.lower()}.intersection(map(str.lower, grid.names)):
        raise grid.error(f"`unpivot` makes the columns {PERIOD} and {name}, but the file has {min(taken)} already.")
    starts = {header: f"DATE '{span.start}'" if span.start else literal(header) for header, span in periods.items()}
    pairs = ", ".join(f"{{'period': {start}, 'figure': {quoted(header)}}}" for header, start in starts.items())
    long = f"SELECT * EXCLUDE ({', '.join(map(quoted, periods))}), unnest([{pairs}]) AS postroom_pair FROM ({rows})"
    made = f"postroom_pair.period AS {PERIOD}, postroom_pair.figure AS {quoted(name)}"
    return f"SELECT * EXCLUDE (postroom_pair), {made} FROM ({long}) WHERE postroom_pair.figure IS NOT NULL"


def read_cells(database: duckdb.DuckDBPyConnection, grid: Grid) -> None:
    """Into the table postroom_cells, as text.

    DuckDB reads a regular file where it lies. Any other is first copied row by row, which names a faulty line.
    """
    if grid.is_plain:
        with suppress(duckdb.InvalidInputException):
            return _read_csv(database, grid, grid.path, grid.delimiter)
    with NamedTemporaryFile("w", encoding="utf-8", newline="", suffix=".csv") as copy:
        writer = csv.writer(copy)
        writer.writerow(grid.names)
        writer.writerows(cells for _, cells in grid.rows())
        copy.flush()
        return _read_csv(database, grid, Path(copy.name), ",")


def _read_csv(database: duckdb.DuckDBPyConnection, grid: Grid, path: Path, delimiter: str) -> None:
    names = [f"c{index}" for index in range(len(grid.names))]
    source = (
        f"read_csv({_pattern(path)}, auto_detect = false, header = true, hive_partitioning = false, "
        f"""strict_mode = true, delim = {literal(delimiter)}, quote = '"', escape = '"', """
        f"columns = {dict.fromkeys(names, 'VARCHAR')})"
    )
    # Text that looks the same is the same: one kind of space, none at the ends, and accents in one form.
    tidy = (
        rf"CASE WHEN regexp_full_match({name}, '[!-~]+( [!-~]+)*') THEN {name} "
        rf"ELSE nfc_normalize(trim(regexp_replace({name}, '[\s\pZ\x00]+', ' ', 'g'))) END AS {name}"
        for name in names
    )
    nulls = ", ".join(map(literal, ["", "NULL", r"\N", *grid.options.nulls]))
    values = (f"CASE WHEN {name} NOT IN ({nulls}) THEN {name} END AS {name}" for name in names)
    database.execute(
        f"CREATE OR REPLACE TEMP TABLE postroom_cells AS "
        f"FROM (SELECT {', '.join(values)} FROM (SELECT {', '.join(tidy)} FROM {source})) "
        f"WHERE coalesce({', '.join(names)}) IS NOT NULL"
    )


def _without_totals(database: duckdb.DuckDBPyConnection, grid: Grid, usage: Usage) -> list[Column]:
    """Deletes the rows that are totals beyond doubt, and types the columns of the rest."""
    choice = grid.options.total_rows
    whole = cache(lambda: Typist(database, "postroom_cells", grid, usage).columns())
    for suspects in find_suspects(database, grid) if choice != "keep" else []:
        is_plain = suspects.evidence == "plain"
        # The label of a plain total may stand among dates or numbers, so the other rows decide the types.
        rest = f"(FROM postroom_cells WHERE NOT {suspects.condition})"
        columns = Typist(database, rest, grid, usage).columns() if is_plain else whole()
        adds_up = add_up(database, suspects, columns)
        is_certain = adds_up == "surely" and suspects.stand_apart
        if is_certain or (choice == "drop" and suspects.label and (is_plain or adds_up)):
            database.execute(f"DELETE FROM postroom_cells WHERE {suspects.condition}")
            if not is_certain:  # The report may have totals of another kind as well.
                return _without_totals(database, grid, usage)
            return columns if is_plain else Typist(database, "postroom_cells", grid, usage).columns()
        if suspects.label and (adds_up or (is_plain and suspects.stand_apart)):
            message = f'"{suspects.label}" may be a total of other rows. Set `total_rows: drop` or `total_rows: keep`.'
            raise grid.error(message, grid.line_of(suspects.label))
    return whole()
