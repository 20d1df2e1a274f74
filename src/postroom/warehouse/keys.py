"""What the data says of a key and of the joins to it."""

from collections.abc import Callable

from sqlglot import exp

from postroom.schemas.join_graph import Key, Place
from postroom.schemas.registry import Registry
from postroom.warehouse import fragments
from postroom.warehouse.engine import Row, Statement, WarehouseError
from postroom.warehouse.joins import Joins

Run = Callable[[Statement], list[Row]]


def require_unique(registry: Registry, key: Key, run: Run) -> None:
    joins = Joins(registry, key.table)
    remedy = "A join to it would count rows twice. Name more columns, or keep one row for each in the table's `sql`."
    _require_unique(joins, [joins.at(Place((), column)) for column in key.columns], run, remedy)


def require_unique_names(registry: Registry, table: str, column: str, run: Run) -> None:
    """Of the key that names a table's records, which may be empty."""
    joins = Joins(registry, table)
    remedy = "Name a column that differs in every row, or leave `key` out to have the rows numbered."
    _require_unique(joins, [fragments.as_text(joins.at(Place((), column)))], run, remedy)


def _require_unique(joins: Joins, columns: list[exp.Expr], run: Run, remedy: str) -> None:
    """A null matches nothing, and so may repeat."""
    counted = exp.select(*columns, exp.Count(this=exp.Star())).where(*(each.is_(exp.null()).not_() for each in columns))
    counted = counted.group_by(*(str(place + 1) for place in range(len(columns))))
    for *values, count in run(joins.statement(counted.having("COUNT(*) > 1").limit(1))):
        raise WarehouseError(f'is not unique: {count:,} rows have "{", ".join(map(str, values)):.80}". {remedy}')


def matches(registry: Registry, table: str, join: str) -> Statement:
    """How many rows there are, how many point somewhere, how many find a row there, and one value that does not."""
    joins = Joins(registry, table)
    here = [joins.at(Place((), column)) for column in registry.tables[table].joins[join].by]
    there = joins.at(Place((join,), registry.joins.targets(table)[join].columns[0]))
    is_filled = exp.and_(*(fragments.as_text(column.copy()).is_(exp.null()).not_() for column in here))
    filled = exp.Count(this=exp.case().when(is_filled, "1"))
    lost = exp.Min(this=exp.case().when(there.is_(exp.null()), fragments.as_text(here[0].copy())))
    return joins.statement(exp.select(exp.Count(this=exp.Star()), filled, exp.Count(this=there), lost).limit(1))
