"""A measure's aggregate as SQL, and a derived metric's SQL as a registry's formula."""

import re
from collections.abc import Mapping

from sqlglot import exp

from postroom.dbt.artifacts import Aggregation, Element, NotCarried
from postroom.dbt.tables import Table, parsed

_AGGREGATES = {
    "sum": "SUM({})",
    "min": "MIN({})",
    "max": "MAX({})",
    "average": "AVG({})",
    "count": "COUNT({})",
    "count_distinct": "COUNT(DISTINCT {})",
    "sum_boolean": "SUM(CASE WHEN {} THEN 1 ELSE 0 END)",
}
_OPERATORS: dict[type[exp.Expr], str] = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_FUNCTIONS = (exp.Abs, exp.Round, exp.Nullif, exp.Coalesce, exp.If, exp.Greatest, exp.Least)


def aggregate(how: Aggregation, of: Element, table: Table) -> str:
    tree = parsed(of.sql, table.dialect)
    # In a measure's own `sql`, a division would follow Postroom's rules and not the engine's.
    sql = table.column(of) if tree.find(exp.Div) else tree.sql(table.dialect, comments=False)
    if sql == "1" and how.agg in ("sum", "count"):
        return "COUNT(*)"
    if how.agg in _AGGREGATES:
        return _AGGREGATES[how.agg].format(sql)
    if how.agg not in ("median", "percentile"):
        raise NotCarried(f"Postroom does not know the aggregation {how.agg}")
    if how.agg_params.use_approximate_percentile or table.dialect == "bigquery":
        raise NotCarried("an approximate percentile may differ from one query to the next")
    function = "PERCENTILE_DISC" if how.agg_params.use_discrete_percentile else "PERCENTILE_CONT"
    return f"{function}({how.agg_params.percentile}) WITHIN GROUP (ORDER BY {sql})"


def formula(sql: str, inputs: Mapping[str, str], dialect: str) -> str:
    """`inputs` gives the formula that stands for each name in the SQL."""

    def write(node: exp.Expr) -> str:
        match node:
            case exp.Column() if node.name.lower() in inputs:
                return inputs[node.name.lower()]
            case exp.Literal(is_number=True):
                return node.name
            case exp.Paren():
                return f"({write(node.this)})"
            case exp.Neg():
                return f"-{write(node.this)}"
            case exp.Binary() if type(node) in _OPERATORS:
                return f"{write(node.left)} {_OPERATORS[type(node)]} {write(node.right)}"
        if (simpler := _simplified(node)) is not None:
            return write(simpler)
        # On BigQuery alone, one null among them makes the result null.
        if isinstance(node, _FUNCTIONS) and not (dialect == "bigquery" and isinstance(node, exp.Greatest | exp.Least)):
            return f"{node.key}({', '.join(map(write, node.iter_expressions()))})"
        raise NotCarried(f"a formula has nothing like {node.sql(dialect):.60}")

    return write(parsed(sql, dialect))


def quoted(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d]\w*", name) else f'"{name}"'


def _simplified(node: exp.Expr) -> exp.Expr | None:
    """The same in the terms that a formula has, where every figure is a float."""
    match node:
        case exp.Cast() if node.to.is_type(*exp.DataType.REAL_TYPES):
            if scale := node.to.expressions[1:]:
                return exp.Round(this=node.this, decimals=scale[0].this)
            return None if node.to.expressions else _bracketed(node.this)
        case exp.SafeDivide():
            return exp.Paren(this=exp.Div(this=_bracketed(node.this), expression=_bracketed(node.expression)))
        case exp.Case() if not node.this:
            otherwise: exp.Expr | None = node.args.get("default")
            otherwise = None if isinstance(otherwise, exp.Null) else otherwise
            for branch in reversed(node.args["ifs"]):
                otherwise = exp.If(this=branch.this, true=branch.args["true"], false=otherwise)
            return otherwise
    return None


def _bracketed(node: exp.Expr) -> exp.Expr:
    return exp.Paren(this=node) if isinstance(node, exp.Binary) else node
