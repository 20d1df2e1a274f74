"""What a figure is made of, which decides what can be said of its rows."""

from typing import NamedTuple

from postroom.plans.units import accrues, adds_up, is_distinct
from postroom.schemas.plan import Arith, Expr, Measure, leaves_of
from postroom.schemas.registry import Registry


class Terms(NamedTuple):
    top: Expr
    """A ratio's numerator, or else the figure itself."""
    bottom: Expr | None = None
    """A ratio's denominator, if it can be asked for."""

    @property
    def figures(self) -> list[Expr]:
        return [self.top] if self.bottom is None else [self.top, self.bottom]

    def add_up(self, registry: Registry) -> bool:
        """Whether rows may add up to the whole. Those of a distinct count or of a level do in some data only."""
        return all(adds_up(each, registry) for each in self.figures)

    def add_up_over_time(self, registry: Registry) -> bool:
        return all(accrues(each, registry) and not is_distinct(each, registry) for each in self.figures)


def terms_of(figure: Expr, registry: Registry) -> Terms:
    match figure:
        case Measure() if ratio := registry.measure(figure.name).ratio:
            terms = Terms(Measure(ratio.numerator), Measure(ratio.denominator))
        case Arith(operator="/" | "%") if leaves_of(figure.right):
            terms = Terms(figure.left, figure.right)
        case _:
            return Terms(figure)
    return terms if terms.add_up(registry) else Terms(figure)
