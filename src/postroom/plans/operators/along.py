"""A figure along its timeline: the running total, the rolling average, or the change on the bucket before."""

from dataclasses import replace
from math import fsum
from statistics import fmean

from postroom.language.calendar import EARLIEST, Unit, add, unit_of_timeline
from postroom.plans import timeline
from postroom.plans.context import Context
from postroom.plans.figures import At, Figure, Frame, Key, Series, derived
from postroom.plans.operators.change import compared
from postroom.schemas.plan import Along
from postroom.schemas.query import Period


def along(expr: Along, frame: Frame, context: Context) -> Series:
    if not frame.timeline:
        return Series(expr, frame)
    inner = context.series(expr.of, _reach(expr, frame, unit_of_timeline(frame.timeline), context))
    every = timeline.filled(frame, inner.keys, context.dates_of(inner), context.calendar)
    keys = [key for key in every if timeline.is_in_period(frame, key)]
    match expr.course:
        case "running":
            series = Series.made_of(expr, frame, _running(inner, keys), of=inner)
        case "rolling":
            window = [_earlier(inner, buckets, context) for buckets in range(expr.length)]
            series = Series.made_of(expr, frame, _rolling(window), of=inner)
        case "change":
            new, old = _earlier(inner, 0, context), _earlier(inner, 1, context)
            series = compared(expr, frame, new, old, parts={"of": inner})
    return replace(series, keys=keys)


def _reach(expr: Along, frame: Frame, unit: Unit, context: Context) -> Frame:
    """The first rows of a rolling average need the buckets before the period."""
    period = frame.scope.period
    if expr.course == "rolling" and period and period.start > EARLIEST:
        start = add(context.calendar.start_of(unit, period.start), 1 - expr.length, unit)
        period = Period(start=start, end=period.end)
    return frame._replace(scope=replace(frame.scope, period=period), choosing=None)


def _earlier(series: Series, buckets: int, context: Context) -> Series:
    """The figure so many buckets before each row. A bucket that lacks days has none, as it would make a false fall."""

    def at(key: Key) -> Figure | None:
        earlier = timeline.moved(series.frame, key, -buckets)
        is_whole = timeline.first_day(series.frame, key) and not context.is_short(series, earlier)
        return series.counted(earlier) if is_whole else None

    return Series(series.expr, series.frame, at=at)


def _rolling(window: list[Series]) -> At:
    def at(key: Key) -> Figure | None:
        figures = [figure for each in window if (figure := each.at(key))]
        if len(figures) < len(window):
            return None
        return derived("rolling", fmean(each.value for each in figures), figures[0].unit, *figures)

    return at


def _running(series: Series, keys: list[Key]) -> At:
    frame = series.frame
    names = frame.without([frame.timeline])
    dated = {key: day for key in keys if (day := timeline.first_day(frame, key))}
    totals: dict[Key, Figure] = {}
    latest: dict[Key, Figure] = {}
    for key in sorted(dated, key=dated.__getitem__):
        if figure := series.counted(key):
            line = frame.key_in(names, key)
            operands = (figure, latest[line]) if line in latest else (figure,)
            if total := derived("running", fsum(each.value for each in operands), figure.unit, *operands):
                totals[key] = latest[line] = total
    return totals.get
