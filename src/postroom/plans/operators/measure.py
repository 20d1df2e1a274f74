"""A measure or an aggregate of a field: the teams' own figures, and the zeros that they leave out."""

from dataclasses import replace
from functools import cache

from postroom.plans import timeline
from postroom.plans.context import Context
from postroom.plans.figures import At, Delivery, Figure, Frame, Key, Series, divide
from postroom.plans.units import accrues, unit_of
from postroom.schemas.plan import Leaf, Measure


def measure(expr: Leaf, frame: Frame, context: Context) -> Series:
    if not all(names.values for names in frame.scope.keep):
        return Series(expr, frame)  # A nested step picked no names.
    deliveries = None if frame.is_open else context.source.fetch(expr.name, frame)
    if deliveries is None:
        return Series(expr, frame, is_known=False)
    if any(each.is_cut_off for each in deliveries):
        # Ranking, averaging or matching up the rows that happened to arrive would be wrong without looking it.
        if frame.role != "searched":
            context.lack_rows(frame.axes, expr)
        return Series(expr, frame, is_known=False, deliveries=deliveries)
    names = context.registry.parts_of(expr.name)
    parts = [_delivered(name, each, frame, context) for name, each in zip(names, deliveries, strict=True)]
    keys = dict.fromkeys(key for each in deliveries for key in each.cells)
    series = Series(expr, frame, keys, deliveries=deliveries)
    if len(parts) == 1:
        series.at = parts[0]
    elif context.may_combine(deliveries):
        series.at = _quotient(expr, parts[0], parts[1], unit_of(expr, context.registry))
    return series


def _quotient(expr: Leaf, numerator: At, denominator: At, unit: str) -> At:
    @cache
    def at(key: Key) -> Figure | None:
        figure = divide("value", numerator(key), denominator(key), unit)
        return figure and replace(figure, measure=expr.name)

    return at


def _delivered(name: str, delivery: Delivery, frame: Frame, context: Context) -> At:
    """Within its table's dates, a sum or a count with no records is zero."""
    if not accrues(Measure(name), context.registry):
        return delivery.cells.get
    unit = context.registry.measure(name).unit

    @cache
    def zero(key: Key) -> Figure | None:
        if frame.admits(key) and _is_covered(name, delivery, frame, key, context):
            return Figure("none", delivery.query, name, 0.0, unit, frame.named(key), delivery.team)
        return None

    return lambda key: delivery.cells.get(key) or zero(key)


def _is_covered(name: str, delivery: Delivery, frame: Frame, key: Key, context: Context) -> bool:
    if not context.registry.is_dated(name):
        return True
    if days := context.source.dates(name):
        return timeline.is_covered(frame, key, days)
    # No catalog gives the dates, so they are taken to be those of the rows that came.
    if not frame.timeline:
        return bool(delivery.cells)
    seen = [day for each in delivery.cells if (day := timeline.first_day(frame, each))]
    return bool(seen) and min(seen) <= (timeline.first_day(frame, key) or "") <= max(seen)
