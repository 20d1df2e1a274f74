"""Finds the sheets of a workbook that hold data."""

import re
from collections.abc import Collection
from pathlib import Path

import duckdb

from postroom.schemas.registry import DataFile
from postroom.warehouse.drafting.loading import load_source
from postroom.warehouse.drafting.names import identifier, unused
from postroom.warehouse.drafting.notes import Notes
from postroom.warehouse.drafting.sources import Source
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files.grid import Grid
from postroom.warehouse.files.workbook import data_sheets

_UNTITLED = re.compile(r"(?i)(sheet|tabelle|feuil|hoja|data) ?\d*")
_PIVOT = re.compile(
    r"(?i)(row|column) labels|(sum|count|average) of .*|counta? of .*|(zeilen|spalten)beschriftungen|summe von .*"
    r"|étiquettes de (lignes|colonnes)|somme de .*|etiquetas de (fila|columna)|suma de .*"
)


def open_sheets(
    database: duckdb.DuckDBPyConnection, path: Path, options: DataFile, taken: Collection[str], notes: Notes
) -> list[Source]:
    """A sheet that cannot be read is left out, unless it is longer than all that can."""
    sheets = data_sheets(path)
    sources: list[Source] = []
    faults: dict[WarehouseError, int] = {}
    for sheet in sheets:
        title = sheet if sheets[1:] and not _UNTITLED.fullmatch(sheet) else path.stem
        name = unused(identifier(title), [*taken, *(source.name for source in sources)])
        own = options.model_copy(update={"sheet": sheet if sheets[1:] else None})
        source, grid = Source(database, name, title, path, own), None
        try:
            grid = Grid(path, own)
            if sheets[1:] and _is_pivot(grid):
                notes.left_out(source.place, "it is a pivot table, which repeats figures that are elsewhere.")
            else:
                load_source(source, grid, notes)
                sources.append(source)
        except WarehouseError as error:
            faults[error] = sum(1 for _ in grid.rows()) if grid else 0
    for fault, rows in faults.items():
        if all(rows > source.rows for source in sources):
            raise fault
        notes.unreadable(str(fault))
    if not sources:
        raise WarehouseError(f"{path}: it holds only pivot tables. Set `sheet` to read one.")
    for source in list(sources):
        if detail := next((other for other in sources if _summarises(source, other)), None):
            notes.left_out(source.place, f"it sums up the sheet {detail.options.sheet}.")
            sources.remove(source)
    return sources


def _is_pivot(grid: Grid) -> bool:
    marks = [bool(_PIVOT.fullmatch(name)) for name in grid.names]
    is_named = bool(re.fullmatch(r"(?i)pivot(\W?table)?\W?\d*", grid.options.sheet or ""))
    return is_named or marks[0] or sum(marks) * 2 >= len(marks)


def _summarises(summary: Source, detail: Source) -> bool:
    """Whether it has fewer rows, names nothing that the other does not, and comes to the same total."""
    labels = [column for column in summary.columns if column.kind == "text" and column.filled]
    has_ids = any(each.header.has("key", "number") for each in summary.columns)
    if summary.rows >= detail.rows or len(labels) > 2 or has_ids:
        return False

    def totals(source: Source) -> set[float]:
        return {round(source.one(f"sum({column.sql})")[0], 2) for column in source.numbers} - {0}

    known = " UNION ALL ".join(f"SELECT {column.sql}::VARCHAR FROM {detail.sql}" for column in detail.columns)
    return bool(totals(summary) & totals(detail)) and not any(
        summary.all(f"SELECT {each.sql}::VARCHAR FROM {summary.sql} WHERE {each.sql} NOTNULL EXCEPT ({known}) LIMIT 1")
        for each in labels
    )
