"""Finds the tables in the files that `init` is given."""

import shlex
from collections.abc import Collection
from pathlib import Path
from typing import Any

import duckdb
from pydantic import ValidationError

from postroom.schemas.registry import DataFile
from postroom.warehouse.drafting.loading import load_source, measure_up
from postroom.warehouse.drafting.names import identifier, unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.sources import Source
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.grid import Grid, is_workbook
from postroom.warehouse.files.load import PARQUET, load_file, reading
from postroom.warehouse.files.usage import Usage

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
        from postroom.warehouse.drafting.sheets import open_sheets

        return open_sheets(database, path, options, taken, notes)
    source = Source(database, unused(identifier(path.stem), taken), path.stem, path, options)
    if path.suffix.lower() in PARQUET:
        load_file(database, source.name, path, options, Usage())
        measure_up(source, [])
    else:
        load_source(source, Grid(path, options), notes)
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
