"""A Query as the one short SELECT that an analyst would write for it. Postroom shows it, and never runs it.

sqlglot renders each term once. The statement is then put together as text, which is fast enough for every answer.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from weakref import finalize

from sqlglot import exp

from postroom.schemas.axes import FieldMeasure, RecordAxis
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.warehouse import fragments
from postroom.warehouse.axes import OF_DATES, Kind, typed_values
from postroom.warehouse.compile import Compiler
from postroom.warehouse.dates import comparable_with_dates
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.literals import literal, plainly
from postroom.warehouse.records import banded
from postroom.warehouse.terms import Terms

_RECORD_NAME = "record_name"
_MAY_NOT_BE_TEXT = re.compile(r"[\W\d]|(true|false)?$", re.IGNORECASE)

_writers: dict[int, dict[str, "_Writer"]] = {}
"""For each living registry, by its id since it has no hash, a writer for each measure."""


def readable_sql(registry: Registry, query: Query) -> str:
    """Covers the scope and `by` of one measure. Raises WarehouseError unless the registry holds its SQL."""
    [name] = query.measures
    measure = registry.measure(name)
    if measure.table and (name in registry.derivations.timed or measure.as_of_each is not None):
        # These have no shorter form than the one that runs.
        return Compiler(registry, measure.table).written_out(query)
    if id(registry) not in _writers:
        _writers[id(registry)] = {}
        finalize(registry, _writers.pop, id(registry))
    writers = _writers[id(registry)]
    if name not in writers:
        # A copy, or the writer would keep the registry alive.
        writers[name] = _Writer(registry.model_copy(), name)
    return writers[name].select(query)


class _Writer:
    def __init__(self, registry: Registry, name: str) -> None:
        self._registry, self._name = registry, name
        self._measure = measure = registry.measure(name)
        if not (measure.table and measure.sql):
            raise WarehouseError(f"{name} has no SQL of its own.")
        self._table, self._time = measure.table, registry.time_of(name)
        self._terms = Terms(registry, measure.table)
        self._dialect = self._terms.dialect
        self._formula = self._sql(self._terms.formula(name).unnest())
        self._fixed = [self._sql(_bracketed(self._terms.joins.expression(measure.where)))] if measure.where else []
        self._kind, self._key, self._aliases = cache(self._terms.kind), cache(self._write_key), cache(self._name_all)
        self._source, self._moment, self._field = cache(self._write_source), cache(self._write_time), cache(self._round)
        self._column, self._partition = cache(self._write_column), cache(self._write_partition)
        self._spellings, self._joins = cache(self._list_spellings), cache(self._write_joins)

    def select(self, query: Query) -> str:
        kinds = {self._kind(axis) for axis in query.axes}
        is_level = self._measure.over_time != "sum"
        *aliases, figure, day, place = self._aliases(tuple(query.by))
        keys = [_aliased(self._key(axis), alias) for axis, alias in zip(query.by, aliases, strict=True)]
        conditions = [*self._fixed, *self._scope(query)]
        if is_level:
            keys.append(_aliased(self._key("day"), day))
        if not query.period and (is_level or any(self._kind(axis) in OF_DATES for axis in query.by)):
            conditions.append(f"{self._moment()} IS NOT NULL")
        sql = f"SELECT {', '.join([*keys, f'{self._formula} AS {figure}'])} FROM {self._source(Kind.RECORD in kinds)}"
        is_dated = bool(query.period) or is_level or not kinds.isdisjoint(OF_DATES)
        sql += self._joins(tuple(sorted(query.axes)), tuple(each.field for each in query.where), is_dated)
        sql += (" WHERE " + " AND ".join(conditions) if conditions else "") + _group_by(len(keys))
        if is_level:
            sql = self._over_days(sql, query.by, aliases, figure, day, place)
        zone = self._registry.calendar.timezone
        return f"{sql} /* in the time zone {zone} */" if is_dated and zone != "UTC" else sql

    def _over_days(self, daily: str, by: list[str], keys: list[str], figure: str, day: str, place: str) -> str:
        if self._measure.over_time == "average":
            columns = ", ".join([*keys, f"AVG({figure}) AS {figure}"])
            return f"SELECT {columns} FROM ({daily}) AS by_day{_group_by(len(keys))}"
        order = f"ORDER BY {day}{' DESC' if self._measure.over_time == 'last' else ''}"
        if not keys:
            return f"SELECT {figure} FROM ({daily}) AS by_day {order} LIMIT 1"
        within = ", ".join(map(self._partition, by, keys))
        placed = f"SELECT *, ROW_NUMBER() OVER (PARTITION BY {within} {order}) AS {place} FROM ({daily}) AS by_day"
        return f"SELECT {', '.join([*keys, figure])} FROM ({placed}) AS in_order WHERE {place} = 1"

    def _scope(self, query: Query) -> Iterator[str]:
        for axis, texts in query.filters.items():
            tests = [_among(term, values) for term, values in self._matches(axis, texts)]
            yield f"({' OR '.join(tests)})" if len(tests) > 1 else tests[0] if tests else "FALSE"
        for axis, texts in query.exclude.items():
            for term, values in self._matches(axis, texts):
                yield f"({term} IS NULL OR {_among(term, values, negated=True)})"
        if period := query.period:
            yield f"{self._moment()} >= {literal(period.start, self._dialect)}"
            yield f"{self._moment()} < {literal(period.end, self._dialect)}"
        for condition in query.where:
            yield f"{self._field(condition.field)} {condition.op} {literal(condition.value, self._dialect)}"

    def _matches(self, axis: str, texts: list[str]) -> Iterator[tuple[str, list[str]]]:
        """Terms, each with the literals that it is compared with."""
        kind, dialect = self._kind(axis), self._dialect
        if kind is not Kind.DIMENSION:
            if values := typed_values(kind, texts):
                yield self._key(axis), [literal(value, dialect) for value in values]
            return
        spellings, taken = self._spellings(axis)
        if aliased := [spelling for text in texts for spelling in spellings.get(text, ())]:
            yield f"LOWER({self._column(axis, True)})", aliased
        if plain := [text for text in texts if text.lower() not in taken]:
            # A column that holds words is text already.
            yield self._column(axis, any(map(_MAY_NOT_BE_TEXT.match, plain))), [literal(t, dialect) for t in plain]

    def _list_spellings(self, axis: str) -> tuple[dict[str, list[str]], set[str]]:
        """Each aliased value's spellings as SQL, and all those spellings in lower case."""
        dimension = self._registry.dimensions.get(axis)
        names = {value: [value, *others] for value, others in dimension.aliases.items()} if dimension else {}
        spellings = {value: list(dict.fromkeys(map(self._lowered, texts))) for value, texts in names.items()}
        return spellings, {text.lower() for texts in names.values() for text in texts}

    def _lowered(self, text: str) -> str:
        """Beyond ASCII, engines differ on what the lower case is."""
        return literal(text.lower(), self._dialect) if text.isascii() else f"LOWER({literal(text, self._dialect)})"

    def _write_key(self, axis: str) -> str:
        kind, record = self._kind(axis), RecordAxis.named(axis)
        if kind is Kind.RECORD:
            return _RECORD_NAME
        if kind is Kind.FIELD and record:
            value = self._terms.records.rounded(record.field)
            return self._sql(banded(value, record.band) if record.band else value)
        if kind is Kind.DIMENSION and not self._spellings(axis)[0] and not self._may_hold_blanks(axis):
            return self._column(axis, False)
        return self._sql(self._terms.key(axis, self._time))

    def _may_hold_blanks(self, dimension: str) -> bool:
        """An empty cell of a CSV file or a sheet is read as null."""
        graph = self._registry.joins
        holder, _ = graph.holder(self._table, graph.dimensions(self._table)[dimension])
        table = self._registry.tables[holder]
        connection = self._registry.connections[table.connection]
        file = connection.files.get(holder) if connection.engine == "duckdb" and not table.sql else None
        return not (file and file.path.lower().endswith((".csv", ".tsv", ".xlsx")))

    def _write_source(self, names_records: bool) -> str:
        source = fragments.source(self._registry, self._table)
        alias = source.args["alias"].copy()
        if isinstance(source, exp.Table) and self._dialect != "bigquery":
            source.set("alias", None)
        if not names_records:
            return self._sql(source)
        records = self._terms.records
        key = records.key()
        name = exp.Coalesce(this=key, expressions=[records.numbered(key.copy())]) if key else records.numbered()
        return self._sql(exp.select("*", exp.alias_(name, _RECORD_NAME)).from_(source).subquery(alias))

    def _write_joins(self, axes: tuple[str, ...], fields: tuple[str, ...], is_dated: bool) -> str:
        terms = self._terms
        read = [terms.formula(self._name), *(terms.value(axis, self._time) for axis in axes)]
        read += map(terms.records.field, fields)
        read += [terms.time(self._time)] if is_dated else []
        read += [terms.joins.expression(self._measure.where)] if self._measure.where else []
        return "".join(f" {self._sql(join)}" for join in terms.joins.needed_by(*read))

    def _write_column(self, dimension: str, as_text: bool) -> str:
        column = self._terms.dimension(dimension)
        return self._sql(exp.cast(column, "text") if as_text else column)

    def _write_time(self) -> str:
        return self._sql(comparable_with_dates(self._terms.time(self._time), self._dialect))

    def _write_partition(self, axis: str, alias: str) -> str:
        return self._sql(self._terms.partition(axis, exp.var(alias)))

    def _round(self, field: str) -> str:
        return self._sql(self._terms.records.rounded(field))

    def _name_all(self, by: tuple[str, ...]) -> list[str]:
        """Distinct aliases for the keys, the figure, and a level's day and place."""
        registry = self._registry
        labels = [axis if self._kind(axis) is Kind.DIMENSION else registry.dimension_label(axis) for axis in by]
        is_of_records = self._name not in registry.measures and FieldMeasure.named(self._name)
        names: list[str] = []
        for label in (*labels, registry.measure_label(self._name) if is_of_records else self._name, "as_of", "place"):
            name = re.sub(r"\W+", "_", label).strip("_").lower() or "value"
            while name in names:
                name += "_"
            names.append(name)
        return [self._sql(exp.to_identifier(name, quoted=True)) for name in names]

    def _sql(self, tree: exp.Expr) -> str:
        return plainly(tree, self._dialect)


def _bracketed(tree: exp.Expr) -> exp.Expr:
    """With brackets only where an AND beside it would change its meaning."""
    return tree.unnest() if isinstance(tree.unnest(), exp.Predicate | exp.Column | exp.Not | exp.And) else tree


def _aliased(term: str, alias: str) -> str:
    return term if term == alias else f"{term} AS {alias}"


def _among(term: str, values: Sequence[str], negated: bool = False) -> str:
    if len(values) == 1:
        return f"{term} {'<>' if negated else '='} {values[0]}"
    return f"{term} {'NOT IN' if negated else 'IN'} ({', '.join(values)})"


def _group_by(count: int) -> str:
    return " GROUP BY " + ", ".join(map(str, range(1, count + 1))) if count else ""
