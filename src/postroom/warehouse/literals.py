"""Values written out as SQL, for people to read. What Postroom runs has bound parameters instead."""

import re
from datetime import date

from sqlglot import Dialect, exp

from postroom.warehouse.axes import text_of
from postroom.warehouse.engine import Parameter

_CONTROL = re.compile(r"([\x00-\x1f\x7f\x85])")
_RESERVED = {
    word.lower()
    for dialect in ("duckdb", "bigquery", "redshift")  # sqlglot has no list for PostgreSQL, and Redshift's is close.
    for word in Dialect.get_or_raise(dialect).generator_class.RESERVED_KEYWORDS
} | {
    *("anti", "asof", "columns", "concurrently", "current_schema", "describe", "generated", "glob", "lambda", "map"),
    *("pivot", "pivot_longer", "pivot_wider", "positional", "semi", "show", "summarize", "system_user", "try_cast"),
    *("unpack", "unpivot"),
}


def literal(value: Parameter, dialect: str) -> str:
    """Always on one line."""
    if isinstance(value, date):
        return f"DATE '{value.isoformat()}'"
    if not isinstance(value, str):
        return text_of(value) if abs(value) < 1e15 else repr(value)
    pieces = _CONTROL.split(value)
    return " || ".join(f"CHR({ord(each)})" if at % 2 else _quoted(each, dialect) for at, each in enumerate(pieces))


def plainly(tree: exp.Expr, dialect: str) -> str:
    """The tree's SQL, with quotes only round the names that need them."""
    bare = "[a-z_][a-z0-9_]*" if dialect == "postgres" else "[A-Za-z][A-Za-z0-9_]*"
    for name in tree.find_all(exp.Identifier):
        if re.fullmatch(bare, name.name) and name.name.lower() not in _RESERVED:
            name.set("quoted", False)
    return tree.sql(dialect, comments=False)


def _quoted(text: str, dialect: str) -> str:
    if dialect in ("bigquery", "databricks"):
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return "'" + text.replace("'", "''") + "'"
