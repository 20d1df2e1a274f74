"""A figure's rows as plain numbers: its amounts or, for a ratio, its numerators and denominators."""

from dataclasses import replace
from datetime import date

from postroom.plans.context import Context
from postroom.plans.explaining.terms import Terms, terms_of
from postroom.plans.figures import Choosing, Figure, Frame, Key, divide
from postroom.plans.units import unit_of
from postroom.schemas.plan import Expr, leaves_of
from postroom.schemas.query import Order


class Readout:
    """Asks for one breakdown. If it has more than `limit` rows, it is not whole and says nothing."""

    def __init__(
        self, figure: Expr, frame: Frame, context: Context, *, by_terms: bool = True, limit: int | None = None
    ) -> None:
        self._figure, self._unit = figure, unit_of(figure, context.registry)
        self.terms = terms_of(figure, context.registry) if by_terms else Terms(figure)
        order = Order(measure=leaves_of(self.terms.figures[-1])[0].name, direction="desc")
        choosing = Choosing(order, limit, by_team=True) if limit else None
        frame = frame._replace(role="searched" if frame.axes else frame.role, choosing=choosing)
        self.series = [context.series(term, frame) for term in self.terms.figures]
        deliveries = [each for series in self.series for each in series.deliveries]
        self.is_crowded = any(each.is_chosen or each.is_cut_off for each in deliveries)
        self.is_whole = all(each.is_known for each in self.series) and not self.is_crowded
        self.is_whole = self.is_whole and context.may_combine(deliveries)

    @property
    def query(self) -> int:
        return self.series[0].deliveries[0].query

    def amounts(self) -> dict[Key, tuple[float, float]]:
        """For each row, the top and the bottom, which is zero for what is no ratio."""
        found = [{key: each.value for key in series.keys if (each := series.found(key))} for series in self.series]
        tops, bottoms = found if self.terms.bottom else (*found, {})
        if self.terms.is_weighted:
            tops = {key: top * bottoms.get(key, 0.0) for key, top in tops.items()}
        return {key: (tops.get(key, 0.0), bottoms.get(key, 0.0)) for key in tops | bottoms}

    def by_date(self) -> dict[date, tuple[float, float]]:
        return {date.fromisoformat(day): amounts for (day,), amounts in self.amounts().items() if day}

    def value(self, top: float, bottom: float) -> float | None:
        if self.terms.bottom is None:
            return top
        return top / bottom if bottom else None

    def figure(self, key: Key) -> Figure | None:
        """The row's own figure, as an Answer gives it."""
        top, *bottom = (series.at(key) for series in self.series)
        if not bottom or self.terms.is_weighted:
            return top
        ratio, [leaf, *others] = divide("value", top, bottom[0], self._unit), leaves_of(self._figure)
        return ratio and (replace(ratio, kind="ratio") if others else replace(ratio, measure=leaf.name))
