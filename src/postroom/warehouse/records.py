"""A table's single records as SQL: their names, their fields, and aggregates of those."""

from contextlib import suppress

from sqlglot import exp, parse_one

from postroom.schemas.axes import FieldMeasure
from postroom.schemas.registry import Records, Registry
from postroom.schemas.tables import columns_of
from postroom.warehouse import fragments
from postroom.warehouse.engine import WarehouseError
from postroom.warehouse.joins import Joins, is_joined

_PLACES = 9
_ROUNDED_BELOW = 10**6
"""A larger float has no nine decimal places, and rounding it could only add noise."""

# BigQuery's exact percentile is no aggregate, and its aggregate is not exact.
_BIGQUERY_MEDIAN = """(
    ARRAY_AGG(x IGNORE NULLS ORDER BY x)[SAFE_OFFSET(DIV(COUNT(x) - 1, 2))]
    + ARRAY_AGG(x IGNORE NULLS ORDER BY x)[SAFE_OFFSET(DIV(COUNT(x), 2))]
) / 2"""


class RecordTerms:
    """Each method gives a new tree."""

    def __init__(self, registry: Registry, table: str) -> None:
        self._registry = registry
        self._table = table
        self._dialect = fragments.dialect_of(registry, table)
        self._joins = Joins(registry, table)

    def field(self, name: str) -> exp.Expr:
        return self._joins.expression(self._records.fields[name].sql)

    def aggregate(self, measure: FieldMeasure) -> exp.Expr:
        if measure.aggregate == "count":
            return exp.Count(this=exp.Star())
        field = self.field(measure.field).unnest()
        # Of decimals, DuckDB's median and Databricks' mean would be cut to a few places.
        if measure.aggregate == "median":
            return self._median(exp.cast(field, "double"))
        if measure.aggregate == "mean":
            return exp.Avg(this=exp.cast(field, "double") if self._dialect == "databricks" else field)
        return {"sum": exp.Sum, "min": exp.Min, "max": exp.Max}[measure.aggregate](this=field)

    def rounded(self, name: str) -> exp.Expr:
        """The field without floating-point noise, so that 0.1 + 0.2 is 0.3."""
        field = self.field(name).unnest()
        number = exp.cast(field, "decimal") if self._dialect == "postgres" else field
        return exp.Round(this=number, decimals=exp.convert(_PLACES))

    def value(self, name: str) -> exp.Expr:
        """The field as a float that is found again by its text."""
        exact = exp.cast(self.field(name), "double")
        is_small = exp.Abs(this=exact.copy()) < _ROUNDED_BELOW
        return exp.case().when(is_small, exp.cast(self.rounded(name), "double")).else_(exact)

    def key(self) -> exp.Expr | None:
        if self._records.key is None:
            return None
        return fragments.as_text(fragments.column(self._records.key, self._dialect))

    def numbered(self, *within: exp.Expr) -> exp.Expr:
        """The name of a record that has no key."""
        order = self._order()
        place = exp.Window(
            this=exp.RowNumber(), partition_by=list(within), order=exp.Order(expressions=order) if order else None
        )
        number = exp.cast(place, "text")
        return number if self._records.key is None else exp.DPipe(this=exp.convert("unnamed "), expression=number)

    def named_rows(self, column: str) -> exp.Expr:
        """The table, with each record's name in a further column. Names are given before any filter applies."""
        source = fragments.source(self._registry, self._table)
        rows: exp.Query = exp.select("*", exp.alias_(self.numbered(), column)).from_(source)
        if key := self.key():
            # Apart, so that only the records with no key are sorted, and the others can be found by an index.
            keyed = exp.select("*", exp.alias_(key, column)).from_(source.copy()).where(key.is_(exp.null()).not_())
            rows = exp.union(keyed, rows.where(key.is_(exp.null())), distinct=False)
        return rows.subquery(source.args["alias"].copy())

    @property
    def _records(self) -> Records:
        if not (records := self._registry.records_of(self._table)):
            raise WarehouseError(f"Table {self._table} has no `records`.")
        return records

    def _median(self, number: exp.Expr) -> exp.Expr:
        if self._dialect != "bigquery":
            return exp.Median(this=number)
        median = parse_one(_BIGQUERY_MEDIAN, dialect="bigquery")
        return median.transform(lambda node: number.copy() if isinstance(node, exp.Column) else node)

    def _order(self) -> list[exp.Expr]:
        """A number must mean one record in every query. Rows that tie on these columns differ in nothing we read."""
        table = self._registry.tables[self._table]
        connection = self._registry.connections[table.connection]
        if connection.engine == "duckdb" and connection.files and not table.sql:
            return []  # A file's rows keep their order.
        measures = [measure for measure in self._registry.measures.values() if measure.table == self._table]
        names = [table.time, *(measure.time for measure in measures)]
        names += [name for origin in table.dimensions.values() for name in columns_of(origin)]
        names += [name for join in table.joins.values() for name in join.by]
        columns = [self._joins.column(name) for name in names if name]
        formulas = [sql for measure in measures for sql in (measure.sql, measure.where) if sql]
        for sql in (*(field.sql for field in self._records.fields.values()), *formulas):
            with suppress(WarehouseError):
                found = self._joins.expression(sql).find_all(exp.Column)
                columns += [column for column in found if not column.find_ancestor(exp.Select)]
        distinct = {column.name.lower(): column for column in columns if not is_joined(column)}
        # Databricks numbers no rows without an order.
        return [exp.Ordered(this=each, nulls_first=False) for each in distinct.values()] or [exp.null()]


def banded(number: exp.Expr, width: int) -> exp.Expr:
    """The band's lower edge."""
    quotient = exp.Div(this=number, expression=exp.convert(width))
    return exp.Mul(this=exp.Floor(this=quotient), expression=exp.convert(width))
