"""The registry's pieces of SQL as syntax trees. Nothing but a single read gets through."""

import re

from sqlglot import exp, parse
from sqlglot.errors import ParseError, SqlglotError

from postroom.schemas.registry import Registry
from postroom.warehouse.engine import WarehouseError

_WRITES = (exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.Command, exp.Into, exp.Lock)


def dialect_of(registry: Registry, table: str) -> str:
    """Engines are named as sqlglot names their dialects."""
    return registry.connections[registry.tables[table].connection].engine


def identifier(name: str, dialect: str) -> exp.Identifier:
    """Always quoted, so that `order` is a fine name, but in the letter case that the bare name would mean."""
    folds = dialect == "postgres" and re.fullmatch(r"\w+", name)
    return exp.Identifier(this=name.lower() if folds else unquoted(name), quoted=True)


def unquoted(name: str) -> str:
    """The inch mark in the header Size 12" is part of the name."""
    return name.strip('"`') if name[:1] in '"`' else name


def column(name: str, dialect: str) -> exp.Column:
    return exp.column(identifier(name, dialect))


def unless_blank(text: exp.Expr) -> exp.Expr:
    return exp.Nullif(this=text, expression=exp.convert(""))


def as_text(value: exp.Expr) -> exp.Expr:
    """Null where it is null or empty."""
    return unless_blank(exp.cast(value, "text"))


def source(registry: Registry, table: str) -> exp.Expr:
    """What follows FROM."""
    sql, dialect = registry.tables[table].sql, dialect_of(registry, table)
    # Where a table and a column share a name, BigQuery takes it to mean the whole row.
    alias = identifier("postroom_source" if dialect == "bigquery" else table, dialect)
    if sql is None:
        return exp.table_(identifier(table, dialect), alias=alias)
    select = _parsed(sql, dialect)
    if not isinstance(select, exp.Query):
        raise WarehouseError("A table's `sql` must be a SELECT.")
    return select.subquery(alias)


def expression(sql: str, dialect: str) -> exp.Expr:
    """A formula or a fixed filter. On every engine `/` keeps fractions, and gives null for a zero denominator."""
    tree = _parsed(sql, dialect)
    if isinstance(tree, exp.Select | exp.SetOperation | exp.Alias):
        raise WarehouseError("Write only the expression, with no SELECT and no AS.")
    for division in list(tree.find_all(exp.Div)):
        division.set("expression", exp.Nullif(this=division.right, expression=exp.Literal.number(0)))
        if division.args.get("typed"):
            division.set("this", exp.Mul(this=division.left, expression=exp.Literal.number("1.0")))
    return exp.Paren(this=tree)


def _parsed(sql: str, dialect: str) -> exp.Expr:
    try:
        trees = [tree for tree in parse(sql, dialect=dialect) if tree and not isinstance(tree, exp.Semicolon)]
    except SqlglotError as error:
        near = f' near "{error.errors[0]["highlight"]}"' if isinstance(error, ParseError) and error.errors else ""
        raise WarehouseError(f"The SQL is not valid {dialect} SQL{near}.") from error
    if len(trees) != 1 or trees[0].find(*_WRITES):
        raise WarehouseError("The SQL must be a single statement that only reads.")
    return trees[0]
