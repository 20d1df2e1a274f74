"""Which files some tables read, and what they do with the columns. Names are in lower case, as DuckDB ignores case."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from sqlglot import exp

from postroom.schemas.registry import Registry
from postroom.schemas.tables import columns_of
from postroom.warehouse import fragments
from postroom.warehouse.engine import WarehouseError

_FOR_ANY_TYPE = (exp.Select, exp.Alias, exp.Group, exp.Count, exp.Distinct, exp.Is, exp.DPipe, exp.Concat, exp.TryCast)
_FOR_TEXT = (
    *(exp.Like, exp.ILike, exp.RegexpLike, exp.RegexpExtract, exp.RegexpReplace, exp.Replace, exp.StrToTime),
    *(exp.Upper, exp.Lower, exp.Trim, exp.Length, exp.Left, exp.Right, exp.Substring, exp.SplitPart, exp.StartsWith),
)
_FOR_NUMBERS = (exp.Sum, exp.Avg, exp.Mul, exp.Div)


@dataclass
class Usage:
    """A column that cannot be read for certain is an error only where a figure depends on it."""

    dates: set[str] = field(default_factory=set)
    numbers: set[str] = field(default_factory=set)
    computed: set[str] = field(default_factory=set)
    """Those in any operation that would go wrong on numbers or dates that were left as text."""
    labels: set[str] = field(default_factory=set)
    """Those wanted just as they were written: version 1.10 is not 1.1."""
    maybe_dates: set[str] = field(default_factory=set)
    maybe_numbers: set[str] = field(default_factory=set)
    """Those that a draft could use as dates or numbers. They are read as such where their cells allow it."""


def usage_of(registry: Registry, tables: Collection[str]) -> dict[str, Usage]:
    """For each name that the tables select from."""
    usages: dict[str, Usage] = {}
    for table in tables:
        measures = [measure for measure in registry.measures.values() if measure.table == table]
        joins = registry.joins
        times = [registry.tables[table].time, *(measure.time for measure in measures)]
        times = [joins.locate(table, time).column for time in times if time]
        matched = joins.matched_columns(table)
        times += [there for here, there in matched if here in times]
        sources = [fragments.source(registry, each) for each in joins.reached(table)]
        trees = [*sources]
        for sql in (sql for measure in measures for sql in (measure.sql, measure.where) if sql):
            # A broken formula fails its own questions, and no others.
            with suppress(WarehouseError):
                trees.append(fragments.expression(sql, "duckdb"))
        records = registry.tables[table].records
        for record_field in records.fields.values() if records else ():
            with suppress(WarehouseError):
                trees.append(exp.Sum(this=fragments.expression(record_field.sql, "duckdb").unnest()))
        columns = [column for tree in trees for column in tree.find_all(exp.Column)]
        labels = [
            joins.locate(table, name).column for each in joins.dimensions(table).values() for name in columns_of(each)
        ]
        labels += [*registry.tables[table].key, *chain(*matched), *([records.key] if records and records.key else [])]
        # In `strptime(day, ...) AS day`, the time column is not the file's.
        aliases = (each for source in sources for each in source.find_all(exp.Alias))
        made = {each.alias.lower() for each in aliases if not isinstance(each.this, exp.Column)}
        for read in (read for tree in trees for read in tree.find_all(exp.Table)):
            usage = usages.setdefault(read.name.lower(), Usage())
            usage.dates |= _traced(filter(None, times), columns) - made
            usage.numbers |= _traced(_operands(columns, _FOR_NUMBERS), columns) - made
            usage.computed |= _traced((column.name for column in columns if _is_computed(column, made)), columns)
            usage.labels |= _traced([*labels, *_operands(columns, _FOR_TEXT)], columns)
    return usages


def _operands(columns: list[exp.Column], operations: tuple[type[exp.Expr], ...]) -> list[str]:
    return [column.name for column in columns if isinstance(column.parent, operations)]


def _traced(names: Iterable[str], columns: list[exp.Column]) -> set[str]:
    """The names, and those of the columns that were renamed to them."""
    found = {fragments.unquoted(name).lower() for name in names}
    renames = [(column.parent.alias, column.name) for column in columns if isinstance(column.parent, exp.Alias)]
    while more := {old.lower() for new, old in renames if new.lower() in found} - found:
        found |= more
    return found


def _is_computed(column: exp.Column, made: set[str]) -> bool:
    parent = column.parent
    if column.name.lower() in made and not column.find_ancestor(exp.Select):
        return False
    if isinstance(parent, exp.EQ | exp.NEQ | exp.In):
        return any(operand.is_number for operand in parent.iter_expressions())
    return not isinstance(parent, _FOR_ANY_TYPE + _FOR_TEXT)
