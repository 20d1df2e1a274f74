"""Decides, from every one of its cells, whether a column holds numbers, dates or text."""

import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import duckdb

from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.files import spellings
from postroom.warehouse.files.grid import Grid
from postroom.warehouse.files.spellings import INTEGER, ISO_DATE, Spelling, literal
from postroom.warehouse.files.usage import Usage

_NO_VALUE = "('n/a', 'N/A', 'na', 'NA', 'n.a.', 'nan', 'NaN', 'null', 'Null', 'none', 'None', '-', '–', '—')"
"""Only among numbers or dates. Among text, NA may be a region."""

_BOOLEAN = "(?i)true|false"
_FORMS = (INTEGER, ISO_DATE, _BOOLEAN)
_SAMPLE_ROWS = 200
"""A sample only rules spellings out. The one that is chosen has been tried on every cell."""

Kind = Literal["text", "number", "date"]


class Column(NamedTuple):
    name: str
    kind: Kind
    sql: str
    doubt: Callable[[], WarehouseError] | None = None
    """Set when it looks like its kind but cannot be read for certain, and so stays text."""
    rivals: tuple[Spelling, ...] = ()
    """The spellings that fit every cell."""
    signs: tuple[str, ...] = ()
    """The currency or percent signs that its numbers carry, in their text or in a sheet's formats."""


class _Cells(NamedTuple):
    position: int
    name: str
    sql: str
    """The cell, or null where it says that it has no value."""
    filled: int
    form: str | None
    """The plain form that every filled cell has, if there is one."""

    @property
    def text(self) -> str:
        return f"c{self.position}"


class Typist:
    """Reads the columns c0, c1, ... of some rows."""

    def __init__(self, database: duckdb.DuckDBPyConnection, rows: str, grid: Grid, usage: Usage) -> None:
        self._database = database
        self._rows = rows
        self._grid = grid
        self._usage = usage
        self._types = {name.lower(): kind for name, kind in grid.options.types.items()}

    def columns(self) -> list[Column]:
        columns = [self._with_formats(self._column(cells), cells) for cells in self._count()]
        # One file has one decimal mark, so a column that shows it settles the others. A sheet's real numbers show none.
        shown = {each.rivals[0].option for each in columns if each.kind == "number" and len(each.rivals) == 1}
        if len(shown) != 1 or self._grid.is_sheet:
            return columns
        return [
            next((column._replace(sql=each.sql, doubt=None) for each in column.rivals if each.option in shown), column)
            for column in columns
        ]

    def _with_formats(self, column: Column, cells: _Cells) -> Column:
        return column._replace(signs=tuple(sorted({*column.signs, *self._grid.shown_signs(cells.position)})))

    def _count(self) -> list[_Cells]:
        """One pass over the file, which settles most columns: does every cell have the form of an early one?"""
        cells = [f"(CASE WHEN c{index} NOT IN {_NO_VALUE} THEN c{index} END)" for index in range(len(self._grid.names))]
        samples = self._one(*(f"min({cell})" for cell in cells), rows=_SAMPLE_ROWS)
        forms = [next((form for form in _FORMS if re.fullmatch(form, sample or "0")), None) for sample in samples]
        counts = self._one(
            *(
                f"[count({cell}), {f'count_if(regexp_full_match(c{index}, {literal(form)}))' if form else -1}]"
                for index, (cell, form) in enumerate(zip(cells, forms, strict=True))
            )
        )
        return [
            _Cells(
                index, self._grid.names[index], cells[index], filled, forms[index] if filled == (plain or 0) else None
            )
            for index, (filled, plain) in enumerate(counts)
        ]

    def _column(self, cells: _Cells) -> Column:
        key, usage = cells.name.lower(), self._usage
        declared = self._types.get(key)
        if key in usage.dates and not declared:
            return self._dates(cells, required=True, are_wanted=True)
        if declared == "code":
            return Column(cells.name, "text", spellings.code(cells.text))
        if key in usage.maybe_dates and not declared and cells.filled:
            dates = self._dates(cells, required=False, are_wanted=True)
            if dates.kind == "date":
                return dates
        required = declared == "number" or key in usage.numbers
        if declared == "text" or (key in usage.labels - usage.computed and not required):
            return Column(cells.name, "text", cells.text)
        if cells.form == _BOOLEAN:
            return Column(cells.name, "text", f"CAST({cells.sql} AS BOOLEAN)")
        if cells.form == INTEGER and (cells.filled or required or key in usage.computed):
            return Column(cells.name, "number", f"CAST({cells.sql} AS BIGINT)")
        if not required and self._one(rf"count(*) FILTER (regexp_matches({cells.text}, '\d'))")[0] * 2 <= cells.filled:
            return Column(cells.name, "text", cells.text)
        numbers = self._numbers(cells, required)
        return numbers if numbers.kind == "number" else self._dates(cells, required=False, are_wanted=False)

    def _numbers(self, cells: _Cells, required: bool) -> Column:
        decimal = self._grid.options.decimal
        is_wanted = required or cells.name.lower() in self._usage.maybe_numbers
        options = [spellings.number(cells.sql, mark, is_wanted) for mark in decimal or ".,"]
        signs = f"{spellings.currency(is_wanted)}|%"
        codes, units, commas = self._one(
            rf"bool_or(regexp_full_match({cells.sql}, '0\d+|\+?\d{{19,}}'))",
            f"list(DISTINCT regexp_extract({cells.sql}, '{signs}')) FILTER ({cells.sql} NOT IN ('0'))",
            f"bool_or(contains({cells.sql}, ','))",
        )
        if codes and not required and cells.name.lower() not in self._usage.computed:
            return Column(cells.name, "text", cells.text)
        units = sorted(units or [""])
        column = self._choose(cells, "number", options, required)._replace(signs=tuple(filter(None, units)))
        if column.kind == "number" and not column.doubt and len(units) > 1 and ("%" in units or all(units[-2:])):
            mixed = " and ".join(unit or "bare numbers" for unit in units)
            message = f"column {cells.name} mixes {mixed}. Write every cell in one unit."
            return Column(cells.name, "number", cells.text, lambda: self._grid.error(message))
        if len(column.rivals) > 1 and not commas and not self._grid.is_sheet and self._grid.delimiter == ",":
            # Between commas, 1.234 is the standard way to write a fraction. Another column may still show otherwise.
            return column._replace(sql=options[0].sql, doubt=None)
        return column

    def _dates(self, cells: _Cells, required: bool, are_wanted: bool) -> Column:
        plain = f"TRY_CAST({cells.sql} AS DATE)"
        if cells.form == ISO_DATE and self._one(f"count({plain})")[0] == cells.filled:
            return Column(cells.name, "date", plain)
        iso, given = spellings.iso_moment(cells.sql, are_wanted), self._grid.options.date_format
        has_words = are_wanted and any(re.search(r"[^\W\d]{3}", sample) for sample in self._samples(cells.sql))
        written = spellings.in_english(cells.sql) if has_words else cells.sql
        if given:
            stated = [spellings.moment(each, given) for each in dict.fromkeys([cells.sql, written])]
            options = [stated[0]._replace(sql=f"coalesce({', '.join(each.sql for each in [*stated, iso])})")]
        else:
            formats = spellings.likely_formats(self._samples(written), are_wanted)
            options = [iso, *(spellings.moment(written, each) for each in formats)]
        column = self._choose(cells, "date", options, required)
        if column.kind != "date" or column.doubt:
            return column
        [has_times] = self._one(f"bool_or({column.sql} <> date_trunc('day', {column.sql}))")
        return column._replace(sql=f"CAST({column.sql} AS {'TIMESTAMP' if has_times else 'DATE'})")

    def _samples(self, cell: str) -> list[str]:
        first = f"SELECT {cell} AS cell FROM {self._rows} WHERE {cell} IS NOT NULL LIMIT 4"
        return [sample for (sample,) in self._database.execute(f"SELECT DISTINCT cell FROM ({first})").fetchall()]

    def _choose(self, cells: _Cells, kind: Kind, options: list[Spelling], required: bool) -> Column:
        """The spelling that fits every cell, provided that any other that does gives the same values."""
        filled, *early = self._one(
            *(f"count({each})" for each in (cells.sql, *(o.sql for o in options))), rows=_SAMPLE_ROWS
        )
        options = [option for option, count in zip(options, early, strict=True) if count == filled] or options
        counts = self._one(*(f"count({option.sql})" for option in options))
        fitting = tuple(option for option, count in zip(options, counts, strict=True) if count == cells.filled)
        if not fitting:
            if not required and max(counts) * 2 <= cells.filled:
                return Column(cells.name, "text", cells.text)
            best = options[counts.index(max(counts))]
            return Column(cells.name, kind, cells.text, lambda: self._misfit(cells, kind, best))
        differs = " OR ".join(f"{fitting[0].sql} <> {other.sql}" for other in fitting[1:])
        if differs and (example := self._first(cells, differs)):
            choices = " or ".join(f"`{option.option}`" for option in fitting)
            cause = f"which can be read in more than one way. Set {choices}."
            return Column(cells.name, kind, cells.text, lambda: self._error(cells, example, cause), fitting)
        return Column(cells.name, kind, fitting[0].sql, None, fitting)

    def _misfit(self, cells: _Cells, kind: Kind, best: Spelling) -> WarehouseError:
        example = self._first(cells, f"{cells.sql} IS NOT NULL AND {best.sql} IS NULL") or ""
        if kind == "date" and re.fullmatch(r"\d{5}([.,]\d+)?", example):
            return self._error(
                cells, example, "which is no date. If it counts a spreadsheet's days, set `date_format: excel`."
            )
        spelt = "`date_format`" if kind == "date" else "`decimal`"
        return self._error(
            cells,
            example,
            f"which is no {kind}, or is not written like the others. Mend the cell, or set `nulls` if it means no "
            f"value, {spelt} if it is a {kind}, `data_row` or `footer_rows` if the row is no data, "
            "or `types` to keep the column as text.",
        )

    def _error(self, cells: _Cells, example: str, cause: str) -> WarehouseError:
        line = self._grid.line_of(example, cells.position)
        return self._grid.error(f'column {cells.name} holds "{example[:80]}", {cause}', line)

    def _first(self, cells: _Cells, condition: str) -> str | None:
        row = self._database.execute(f"SELECT {cells.text} FROM {self._rows} WHERE {condition} LIMIT 1").fetchone()
        return row[0] if row else None

    def _one(self, *aggregates: str, rows: int | None = None) -> tuple[Any, ...]:
        source = f"(FROM {self._rows} LIMIT {rows})" if rows else self._rows
        return self._database.execute(f"SELECT {', '.join(aggregates)} FROM {source}").fetchall()[0]
