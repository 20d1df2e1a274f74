"""A measure or an aggregate of a field: the teams' own figures, and the zeros that they leave out."""

from postroom.plans import timeline
from postroom.plans.context import Context
from postroom.plans.figures import At, Delivery, Figure, Frame, Key, Series, once_per_row
from postroom.plans.operators.formula import days_of, derive
from postroom.plans.units import accrues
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
    parts = {name: _delivered(name, each, frame, context) for name, each in zip(names, deliveries, strict=True)}
    keys = dict.fromkeys(key for each in deliveries for key in each.cells)
    series = Series(expr, frame, keys, deliveries=deliveries)
    if expr.name in parts:
        series.at = parts[expr.name]
    elif context.may_combine(deliveries):
        derive(series, expr.name, parts, context)
    return series


def _delivered(name: str, delivery: Delivery, frame: Frame, context: Context) -> At:
    """Within its table's dates, a sum or a count with no records is zero."""
    timed = context.registry.derivations.timed.get(name)
    if not accrues(Measure(timed.measure if timed else name), context.registry):
        return delivery.cells.get
    unit = context.registry.measure(name).unit

    @once_per_row
    def zero(key: Key) -> Figure | None:
        if frame.admits(key) and _is_covered(name, delivery, frame, key, context):
            return Figure("none", delivery.query, name, 0.0, unit, frame.named(key), delivery.team)
        return None

    return lambda key: delivery.cells.get(key) or zero(key)


def _is_covered(name: str, delivery: Delivery, frame: Frame, key: Key, context: Context) -> bool:
    if not context.registry.is_dated(name):
        return True
    if days := context.source.dates(name):
        return timeline.is_covered(frame, key, days_of(name, days, context.registry))
    # No catalog gives the dates, so they are taken to be those of the rows that came.
    if not frame.timeline:
        return bool(delivery.cells)
    seen = [day for each in delivery.cells if (day := timeline.first_day(frame, each))]
    return bool(seen) and min(seen) <= (timeline.first_day(frame, key) or "") <= max(seen)
