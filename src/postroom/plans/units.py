"""What kind of figure an expression gives: its unit, which way is better, and whether its rows add up."""

import re
from functools import cache
from typing import TYPE_CHECKING

from postroom.language.display import PERCENTAGE_POINTS, RATES, is_currency
from postroom.schemas.formula import Call, Formula, Part
from postroom.schemas.measures import Measure as Entry
from postroom.schemas.plan import (
    Along,
    Arith,
    Change,
    End,
    Expr,
    Field,
    Leaf,
    Measure,
    Number,
    Over,
    Share,
    Within,
    core_of,
)
from postroom.schemas.query import Direction
from postroom.schemas.registry import Registry, once_per_registry

if TYPE_CHECKING:
    from sqlglot import exp

_PLAIN_SUM = re.compile(r"\s*(?:sum|count)\([^()]*\)\s*", re.IGNORECASE)
_PLAIN_COUNT = re.compile(r"\s*count\([^()]*\)\s*", re.IGNORECASE)


def unit_of(expr: Expr, registry: Registry) -> str:
    """Empty for a bare number, which takes the unit of whatever it meets."""
    match expr:
        case Measure() | Field():
            return registry.measure(expr.name).unit
        case Number():
            return ""
        case Change(relative=True) if unit_of(expr.of, registry) != "percent":
            return "percent"
        case Change() | Along(course="change"):
            return unit_of_difference(unit_of(expr.of, registry))
        case Share():
            return "percent"
        case Over(summary="count"):
            return "count"
        case Within() | Over() | Along():
            return unit_of(expr.of, registry)
        case Arith():
            return _unit_of_arithmetic(expr, unit_of(expr.left, registry), unit_of(expr.right, registry))


def unit_of_difference(unit: str) -> str:
    return PERCENTAGE_POINTS if unit == "percent" else unit


def _unit_of_arithmetic(expr: Arith, left: str, right: str) -> str:
    if expr.operator == "+" or (expr.operator != "-" and not (left and right)):
        return left or right
    if expr.operator == "-":
        return unit_of_difference(left or right)
    if expr.operator == "*":
        return right if is_currency(right) or left in ("count", *RATES) else left
    are_counts = not any(is_currency(each) or each in RATES for each in (left, right))
    if expr.operator == "%" and (left == right or are_counts):
        return "percent"
    return "ratio" if left in (right, "count", "percent") or is_currency(right) else left


def direction_of(end: End, expr: Expr | None, registry: Registry) -> Direction:
    if end in ("high", "low"):
        return "desc" if end == "high" else "asc"
    return "desc" if (end == "best") == is_better_higher(expr, registry) else "asc"


def is_better_higher(expr: Expr | None, registry: Registry) -> bool:
    core = expr and core_of(expr)
    if isinstance(core, Arith):
        return is_better_higher(core.left, registry)
    return not isinstance(core, Measure) or registry.measure(core.name).better == "higher"


def adds_up(expr: Expr, registry: Registry) -> bool:
    """Sums, counts and levels do; rates, averages and extremes do not. With no formula, the unit decides."""
    match expr:
        case Field():
            return expr.aggregate in ("sum", "count")
        case Measure():
            return _adds_up(registry, expr.name)
        case Over(summary="count"):
            return True
        case Within() | Change(relative=False) | Over(summary="sum"):
            return adds_up(expr.of, registry)
        case Arith(operator="+" | "-"):
            return adds_up(expr.left, registry) and adds_up(expr.right, registry)
    return False


@once_per_registry
def _adds_up(registry: Registry, name: str) -> bool:
    measure = registry.measure(name)
    if measure.ratio or measure.unit in RATES:
        return False
    if measure.derived:
        return _sums_its_parts(registry.derivations.formula(name), registry)
    if not (measure.sql and measure.table):
        return True
    connection = registry.connections.get(registry.tables[measure.table].connection)
    return _is_sum(measure.sql, connection.engine if connection else "duckdb")


def _sums_its_parts(formula: Formula, registry: Registry) -> bool:
    """Whether it only adds, subtracts and scales measures that add up."""
    match formula:
        case Part():
            is_repeated = any(step.kind == "at_start" for step in formula.steps)
            return not is_repeated and adds_up(Measure(formula.measure), registry)
        case Call("+" | "-", terms):
            return all(_sums_its_parts(each, registry) for each in terms)
        case Call("*", (float(), term)) | Call("*" | "/", (term, float())) | Call("coalesce", (term, 0.0)):
            return _sums_its_parts(term, registry)
    return False


@once_per_registry
def _is_level(registry: Registry, name: str) -> bool:
    return any(part.over_time != "sum" for part in _parts(registry, name))


@once_per_registry
def _is_distinct(registry: Registry, name: str) -> bool:
    return any("distinct" in (part.sql or "").lower() for part in _parts(registry, name))


def _parts(registry: Registry, name: str) -> list[Entry]:
    """Those of a `derived` measure. Any other stands for itself."""
    entry = registry.measure(name)
    return list(map(registry.measure, registry.parts_of(name))) if entry.derived else [entry]


def is_level(expr: Expr, registry: Registry) -> bool:
    """Whether it is a state on a day, such as stock, and so does not add up over time."""
    core = core_of(expr)
    if isinstance(core, Arith):
        return is_level(core.left, registry) or is_level(core.right, registry)
    return isinstance(core, Measure) and _is_level(registry, core.name)


def is_distinct(expr: Expr, registry: Registry) -> bool:
    """Whether one thing may be counted in several rows, so that their sum is too large."""
    match expr:
        case Measure():
            return _is_distinct(registry, expr.name)
        case Field() | Number():
            return False
        case Over(summary="count"):
            return True
        case Arith():
            return is_distinct(expr.left, registry) or is_distinct(expr.right, registry)
    return is_distinct(expr.of, registry)


def may_be_negative(leaf: Leaf, registry: Registry) -> bool:
    """Anything but a count may. With no formula, only money is taken to."""
    if isinstance(leaf, Field):
        return leaf.aggregate != "count"
    measure = registry.measure(leaf.name)
    return (
        not _PLAIN_COUNT.fullmatch(measure.sql) if measure.sql else bool(measure.derived) or is_currency(measure.unit)
    )


def accrues(expr: Expr, registry: Registry) -> bool:
    """Whether having no records means zero, as for a sum or a count."""
    return adds_up(expr, registry) and not is_level(expr, registry)


@cache
def _is_sum(formula: str, dialect: str) -> bool:
    if _PLAIN_SUM.fullmatch(formula):
        return True
    # Only a question about another kind of formula pays for this import.
    import sqlglot

    return is_linear(sqlglot.parse_one(formula, dialect=dialect))


def is_linear(node: "exp.Expr") -> bool:
    """Whether the expression is sums and counts, added together or scaled by constants."""
    from sqlglot import exp

    if isinstance(node, exp.AggFunc):
        return isinstance(node, exp.Sum | exp.Count | exp.CountIf | exp.ApproxDistinct)
    operands = [child for child in node.iter_expressions() if child.find(exp.AggFunc)]
    if isinstance(node, exp.Div | exp.SafeDivide) and node.expression.find(exp.AggFunc):
        return False
    may_combine = len(operands) == 1 or isinstance(node, exp.Add | exp.Sub | exp.Coalesce)
    return may_combine and all(is_linear(operand) for operand in operands)
