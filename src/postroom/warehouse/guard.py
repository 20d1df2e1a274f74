"""Lets through one SELECT that a model wrote, on listed tables alone. What runs is rebuilt from the checked tree."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from postroom.errors import PostroomError
from postroom.schemas.registry import Registry
from postroom.schemas.tables import columns_of
from postroom.warehouse import fragments
from postroom.warehouse.engine import Statement, WarehouseError
from postroom.warehouse.joins import Joins, is_joined

MAX_SQL_CHARACTERS = 8_000

# A list of what is allowed, because every engine has functions that read files, settings or other tables.
_ALLOWED = frozenset(
    {
        *("Select", "Union", "Intersect", "Except", "Subquery", "With", "CTE", "From", "Join", "Table", "TableAlias"),
        *("Where", "Group", "Having", "Qualify", "Order", "Ordered", "Limit", "Offset", "Distinct", "Filter"),
        *("Column", "Identifier", "Alias", "Star", "Literal", "Null", "Boolean", "Paren", "Tuple", "Var", "Interval"),
        *("Cast", "TryCast", "DataType", "DataTypeParam", "Case", "If", "Coalesce", "Nullif", "Greatest", "Least"),
        *("And", "Or", "Not", "EQ", "NEQ", "GT", "GTE", "LT", "LTE", "Is", "In", "Between", "Like", "ILike", "Exists"),
        *("NullSafeEQ", "NullSafeNEQ", "Add", "Sub", "Mul", "Div", "IntDiv", "Mod", "Neg", "SafeDivide"),
        *("Abs", "Round", "Floor", "Ceil", "Sqrt", "Pow", "Sum", "Count", "CountIf", "Avg", "Min", "Max", "Median"),
        *("ArgMax", "ArgMin", "Stddev", "StddevPop", "StddevSamp", "Variance", "Corr"),
        *("PercentileCont", "PercentileDisc", "WithinGroup", "Window", "WindowSpec", "RowNumber", "Rank", "DenseRank"),
        *("Lag", "Lead", "FirstValue", "LastValue", "Ntile"),
        *("Lower", "Upper", "Trim", "Length", "Substring", "Concat", "DPipe", "StartsWith", "Contains"),
        *("Date", "DateTrunc", "TimestampTrunc", "DateAdd", "DateSub", "DateDiff", "Extract", "TimeToStr"),
        *("TsOrDsToDate", "Year", "Quarter", "Month", "Week", "Day", "DayOfWeek", "DayOfWeekIso", "CurrentDate"),
    }
)


class Rejected(PostroomError):
    """The message says what to change, and quotes nothing of the registry."""


@dataclass(frozen=True)
class Guarded:
    statement: Statement
    table: str
    """One of those it reads. They share a connection."""
    columns: list[str]
    literals: frozenset[str]
    """The constants in its select lists, which are the model's words even when they come back as cells."""


def guard(sql: str, registry: Registry, tables: Collection[str], max_rows: int) -> Guarded:
    dialect = fragments.dialect_of(registry, next(iter(tables)))
    query = _one_select(sql, dialect)
    if any(each.is_star for each in query.selects):
        raise Rejected("Name the columns that you need, in place of *.")
    columns = [each.output_name or each.sql(dialect) for each in query.selects]
    selected = (each for select in query.find_all(exp.Select) for each in select.selects)
    literals = frozenset(literal.name for each in selected for literal in each.find_all(exp.Literal))
    read = _bind_tables(query, registry, tables)
    if not read:
        raise Rejected(f"The query must read from {', '.join(tables)}.")
    if len({registry.tables[table].connection for table in read}) > 1:
        raise Rejected(f"{' and '.join(read)} are in different databases. Query them one at a time.")
    limit = query.args.get("limit")
    if not (limit and limit.expression.is_int and int(limit.expression.name) <= max_rows):
        if limit and not limit.expression.is_int:
            raise Rejected("LIMIT takes a whole number.")
        query = query.limit(max_rows)
    text = query.sql(fragments.dialect_of(registry, read[0]), comments=False)
    return Guarded(Statement(text), read[0], columns, literals)


def known_columns(registry: Registry, table: str) -> list[str]:
    """Those that the registry mentions, in an order that says nothing of any formula."""
    entry, joins = registry.tables[table], Joins(registry, table)
    names = {entry.time, *entry.key, *(name for join in entry.joins.values() for name in join.by)}
    names |= {name for origin in entry.dimensions.values() for name in columns_of(origin)}
    for measure in (measure for measure in registry.measures.values() if measure.table == table):
        names.add(measure.time)
        for sql in filter(None, (measure.sql, measure.where)):
            with suppress(WarehouseError):
                names |= {each.name for each in joins.expression(sql).find_all(exp.Column) if not is_joined(each)}
    return sorted(name for name in names if name and not is_joined(joins.column(name)))


def _one_select(sql: str, dialect: str) -> exp.Query:
    if len(sql) > MAX_SQL_CHARACTERS:
        raise Rejected(f"The query is longer than {MAX_SQL_CHARACTERS:,} characters.")
    try:
        trees = [tree for tree in parse(sql, dialect=dialect) if tree and not isinstance(tree, exp.Semicolon)]
    except (SqlglotError, RecursionError):
        raise Rejected(f"That is not valid {dialect} SQL.") from None
    if len(trees) != 1 or not isinstance(query := trees[0], exp.Select | exp.SetOperation):
        raise Rejected("Only a single SELECT is allowed.")
    for node in query.walk():
        if type(node).__name__ not in _ALLOWED:
            name = node.name if isinstance(node, exp.Anonymous) else node.key
            raise Rejected(f"{name.upper()} is not allowed. Use plain SELECT, arithmetic and common aggregates.")
        if isinstance(node, exp.With) and node.recursive:
            raise Rejected("RECURSIVE is not allowed.")
    return query


def _bind_tables(query: exp.Query, registry: Registry, tables: Collection[str]) -> list[str]:
    """Replaces each listed table with its source, and returns their names.

    Every WITH name is replaced too. Used outside its scope it then names nothing, where it might have named a real
    table, and it cannot capture a name inside a source.
    """
    listed = {name.lower(): name for name in tables}
    private: dict[str, str] = {}
    for cte in query.find_all(exp.CTE):
        if (name := cte.alias.lower()) in listed:
            raise Rejected(f"{cte.alias} is a table. Give the WITH query another name.")
        cte.args["alias"].set("this", exp.to_identifier(private.setdefault(name, f"postroom_with_{len(private)}")))
    read = []
    for table in list(query.find_all(exp.Table)):
        name = table.name.lower()
        if table.db or table.catalog or table.args.get("joins") or not (name in listed or name in private):
            raise Rejected(f"The query may read only {', '.join(tables)}, by those bare names.")
        source = fragments.source(registry, listed[name]) if name in listed else exp.table_(private[name])
        source.set("alias", table.args.get("alias") or exp.TableAlias(this=table.this.copy()))
        table.replace(source)
        read += [listed[name]] if name in listed else []
    return list(dict.fromkeys(read))
