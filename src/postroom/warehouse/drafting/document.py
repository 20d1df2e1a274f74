"""The registry's entries for what was drafted, and its text."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from postroom.warehouse.drafting.meaning import Role
from postroom.warehouse.drafting.measures import Measure
from postroom.warehouse.drafting.names import unused
from postroom.warehouse.drafting.tables import Table
from postroom.warehouse.drafting.units import without_currency
from postroom.warehouse.drafting.views import View, all_rows

_HEADING = """\
# Drafted by `postroom init`. Correct the guesses, then run `postroom check`.
version: 1
name: My company
calendar:
  timezone: {zone} # Also that of times with no zone.
  fiscal_year_starts: 1
  # today: 2026-01-31 # For data that no longer grows: the day that "last month" is counted from.
"""


def table_entry(table: Table, view: View | None = None) -> dict[str, Any]:
    def is_kept(*columns: object) -> bool:
        return not view or all(each in view.columns for each in columns if each)

    links = [link for link in table.links if is_kept(link.by)]
    dated = replace(table, links=links).dated_by
    entry = {
        "connection": table.team,
        "owner": table.team,
        "sql": view.sql if view else all_rows(table) if table.dating and table.dating.formula else None,
        "key": table.key and not view and table.key.name,
        "joins": {link.table.name: link.by.name for link in links},
        "time": dated and dated.name,
        "grain": dated and dated.grain != "day" and dated.grain,
        "dimensions": {
            name: {"key": key.name, "label": column.name} if key else column.name
            for name, (column, key, _) in table.dimensions.items()
            if is_kept(column, key)
        },
    }
    return _filled(entry)


def measure_entry(measure: Measure) -> dict[str, Any]:
    table = measure.view.name if measure.view else measure.table.name
    return _filled({"label": measure.label, "synonyms": measure.synonyms, "table": table, **measure.keys})


def text(
    tables: list[Table],
    measures: dict[str, Measure],
    aliases: dict[str, list[str]],
    zone: str,
    folder: Path,
    omitted: list[str],
) -> str:
    """`omitted` are remarks on what was left out, which end the file."""
    teams = list(dict.fromkeys(table.team for table in tables))
    lines = [_HEADING.format(zone=zone), "# A question goes to the team that owns its measure.", "teams:"]
    lines += [f"  {pair(team, {'members': [] if index else ['me']})}" for index, team in enumerate(teams)]
    lines += ["", "connections:"]
    for team in teams:
        lines += [f"  {_inline(team)}:", "    engine: duckdb", "    files:"]
        lines += [f"      {pair(table.name, _file(table, folder))}" for table in tables if table.team == team]
    lines += ["", "tables:", *_block(_table_entries(tables, list(measures.values())), 1, depth=3)]
    if dimensions := _dimension_entries(tables, aliases):
        lines += ["", "dimensions:", *_block(dimensions, 1, depth=2)]
    lines += [
        "",
        "# Give each measure the `synonyms` that people use, and a `unit`: a currency code, percent or a noun.",
    ]
    lines += ["measures:"]
    for name, measure in measures.items():
        lines += [f"  {_inline(name)}:{measure.guess and f' # Guess: {_one_line(measure.guess)}.'}"]
        lines += _block(measure_entry(measure), 2, depth=1)
    lines += [f"  # {line}" for remark in omitted for line in remark.splitlines()]
    return "\n".join(lines) + "\n"


def pair(key: str, value: Any) -> str:
    return f"{_inline(key)}: {_inline(value)}"


def _table_entries(tables: list[Table], measures: list[Measure]) -> dict[str, dict[str, Any]]:
    entries = {}
    for table in tables:
        own = [measure for measure in measures if measure.table is table]
        entries[table.name] = table_entry(table) | {"records": _records(table, own)}
        entries |= {measure.view.name: table_entry(table, measure.view) for measure in own if measure.view}
    return entries


def _records(table: Table, measures: list[Measure]) -> dict[str, Any]:
    """A field can be added up, so a level, a repeated figure and a mix of currencies give none."""
    fields: dict[str, Any] = {}
    for measure in measures:
        column = measure.column
        if column and measure.cell and table.role(column) in (Role.SUM, Role.MEAN) and not measure.parted_by:
            name = unused("_".join(without_currency(column.header.words)) or "amount", fields)
            fields[name] = _filled({"sql": measure.cell, "unit": measure.keys["unit"]})
    key = table.row_key
    return _filled({"noun": table.noun, "key": key and key.name, "fields": fields})


def _dimension_entries(tables: list[Table], aliases: dict[str, list[str]]) -> dict[str, Any]:
    names = {name for table in tables for name in table.dimensions}
    entries = {}
    for table in tables:
        for name, dimension in table.dimensions.items():
            synonyms = [each for each in dimension.synonyms if each.replace(" ", "_") not in names]
            if entry := _filled({"synonyms": synonyms, "aliases": {value: [] for value in aliases.get(name, [])}}):
                entries[name] = entry
    return entries


def _file(table: Table, folder: Path) -> Any:
    path = Path(os.path.relpath(table.source.path, folder)).as_posix()
    options = table.source.options.model_dump(exclude_defaults=True) | {"path": path}
    return options if len(options) > 1 else path


def _block(entries: dict[str, Any], indent: int, depth: int) -> Iterator[str]:
    """Mappings take a line for each key, down to the depth."""
    for key, value in entries.items():
        if isinstance(value, dict) and (depth > 1 or key == "fields"):
            yield f"{'  ' * indent}{_inline(key)}:"
            yield from _block(value, indent + 1, depth - 1)
        else:
            yield f"{'  ' * indent}{pair(key, value)}"


def _filled(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value}


def _one_line(words: str) -> str:
    return " ".join(words.split())


def _inline(value: Any) -> str:
    text = yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, width=1_000_000, sort_keys=False)
    return text.removesuffix("...\n").strip()
