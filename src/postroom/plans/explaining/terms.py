"""What a figure is made of, which decides what can be said of its rows."""

from functools import cache
from typing import NamedTuple

from postroom.plans.units import accrues, adds_up, is_distinct, is_linear
from postroom.schemas.axes import WEIGHT
from postroom.schemas.formula import Call, Formula, Part
from postroom.schemas.plan import Arith, Expr, Field, Measure, leaves_of
from postroom.schemas.registry import Registry


class Terms(NamedTuple):
    top: Expr
    """A ratio's numerator, or else the figure itself."""
    bottom: Expr | None = None
    """A ratio's denominator, if it can be asked for."""
    is_weighted: bool = False
    """Whether the top is the ratio itself, so that its numerator is the top times the bottom."""

    @property
    def figures(self) -> list[Expr]:
        return [self.top] if self.bottom is None else [self.top, self.bottom]

    def add_up(self, registry: Registry) -> bool:
        """Whether rows may add up to the whole. Those of a distinct count or of a level do in some data only."""
        return self.is_weighted or all(adds_up(each, registry) for each in self.figures)

    def add_up_over_time(self, registry: Registry) -> bool:
        are_sums = self.is_weighted or all(accrues(each, registry) for each in self.figures)
        return are_sums and not any(is_distinct(each, registry) for each in self.figures)


def terms_of(figure: Expr, registry: Registry) -> Terms:
    match figure:
        case Measure() if registry.measure(figure.name).is_derived:
            terms = _of_a_formula(registry.derivations.formula(figure.name)) or Terms(figure)
        case Measure() if _has_a_weight(figure.name, registry):
            terms = Terms(figure, Measure(WEIGHT + figure.name), is_weighted=True)
        case Field(aggregate="mean"):
            terms = Terms(figure, Field("count", figure.table), is_weighted=True)
        case Arith(operator="/" | "%") if leaves_of(figure.right):
            terms = Terms(figure.left, figure.right)
        case _:
            return Terms(figure)
    return terms if terms.add_up(registry) else Terms(figure)


def _of_a_formula(formula: Formula) -> Terms | None:
    if not (isinstance(formula, Call) and formula.function == "/"):
        return None
    top, bottom = map(_as_a_sum, formula.arguments)
    return Terms(top, bottom) if top and bottom else None


def _as_a_sum(formula: Formula) -> Expr | None:
    match formula:
        case Part():
            return Measure(formula.name)
        case Call("nullif" | "coalesce", (term, 0.0)):
            return _as_a_sum(term)
        case Call("+" | "-" as sign, (one, other)) if (left := _as_a_sum(one)) and (right := _as_a_sum(other)):
            return Arith("+" if sign == "+" else "-", left, right)
    return None


def _has_a_weight(name: str, registry: Registry) -> bool:
    measure, owner = registry.measure(name), registry.teams.get(registry.owner_of(name) or "")
    if not (measure.sql and measure.table and owner and owner.specialist == "sql") or measure.over_time != "sum":
        return False
    connection = registry.connections.get(registry.tables[measure.table].connection)
    return not adds_up(Measure(name), registry) and _is_a_ratio_of_sums(
        measure.sql, connection.engine if connection else "duckdb"
    )


@cache
def _is_a_ratio_of_sums(formula: str, dialect: str) -> bool:
    # Only a question about such a formula pays for these imports.
    import sqlglot

    from postroom.registry.quotients import sides_of

    sides = sides_of(sqlglot.parse_one(formula, dialect=dialect))
    return sides is not None and all(map(is_linear, sides))
