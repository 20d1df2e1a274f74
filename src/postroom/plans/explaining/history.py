"""Sets a change beside the like changes before it, which one query by day, week, month or year gives."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from math import ceil, fsum
from statistics import median

from postroom.language.calendar import DAY, EARLIEST, Calendar, Unit, add, days_in, months_between, shifted
from postroom.plans.context import Context
from postroom.plans.explaining import timing
from postroom.plans.explaining.readouts import Readout
from postroom.plans.explaining.terms import terms_of
from postroom.plans.figures import RESIDUE, Figure, Frame, Series
from postroom.plans.units import unit_of, unit_of_difference
from postroom.schemas.axes import Grain
from postroom.schemas.plan import EVERYTHING, Change, Expr, leaves_of
from postroom.schemas.query import MAX_ROWS, Period

_YEARS, _MOST_PRECEDENTS = 2, 52
_SEASONAL = 0.5
"""The part of a move that the same dates must have shown a year earlier, for it to go with the season."""
_ABOVE_USUAL = 1.5
"""And how many times the usual move that must have been, since otherwise it agrees by chance every other year."""
_WITHOUT_TRENDS = "without trends", Frame(EVERYTHING)


@dataclass(frozen=True)
class History:
    usual: Figure | None
    """The median size of the earlier moves, if there are enough."""
    since: date | None
    last_year: Figure | None
    """The move between the same periods a year earlier."""
    oddness: float = 0
    is_large: bool = False
    """Whether it is over twice the usual move, which is not yet rare."""
    is_unusual: bool = False
    is_seasonal: bool = False


def periods_of(change: Series) -> tuple[Period, Period] | None:
    """The earlier period and the later one, if the two sides differ in nothing else."""
    old, new = (change.parts[side].frame.scope for side in ("old", "new"))
    if not (old.period and new.period) or replace(old, period=new.period) != new:
        return None
    return (old.period, new.period) if old.period.start > EARLIEST and old.period.end <= new.period.start else None


def is_by_months(old: Period, new: Period) -> bool:
    return old.start.day == new.start.day == 1


def a_year_earlier(period: Period, *, by_months: bool) -> Period:
    """Whole weeks keep their ISO numbers, and other days their dates."""
    if by_months:
        return shifted(period, -1, "year")
    year, week, weekday = period.start.isocalendar()
    if weekday == 1 and (days_in(period) % 7 == 0 or 1 < days_in(period) < 7):
        start = date.fromisocalendar(year - 1, min(week, date(year - 1, 12, 28).isocalendar().week), 1)
    else:
        start = add(period.start, -1, "year")
    return Period(start=start, end=start + DAY * days_in(period))


def do_without_trends(measures: list[str], context: Context) -> None:
    """Asks for another hop with no history and no timeline of these measures, since their team could not give them."""
    context.note(*_WITHOUT_TRENDS, [*(context.recalled(*_WITHOUT_TRENDS) or ()), *measures])


def may_ask_for_trends(figure: Expr, context: Context) -> bool:
    registry = context.registry
    asked = (leaf.name for leaf in leaves_of(tuple(terms_of(figure, registry).figures)))
    return {part for name in asked for part in registry.parts_of(name)}.isdisjoint(
        context.recalled(*_WITHOUT_TRENDS) or ()
    )


def history(change: Series, frame: Frame, context: Context) -> History | None:
    """None if the change is not one over time, or if its figure cannot be had for the earlier periods."""
    assert isinstance(change.expr, Change)
    if not ((periods := periods_of(change)) and may_ask_for_trends(change.expr.of, context)):
        return None
    old, new = periods
    by_months, figure = is_by_months(old, new), change.expr.of
    earlier = _earlier_pairs(old, new)
    last_year = (a_year_earlier(old, by_months=by_months), a_year_earlier(new, by_months=by_months))
    grain = _grain_of([*periods, *(period for pair in earlier for period in pair)], context.calendar)
    is_one_bucket = all(add(period.start, 1, grain) == period.end for period in periods)
    span = Period(start=min(last_year[0].start, earlier[-1][0].start), end=new.start)
    if span.start <= EARLIEST or not (
        is_one_bucket or terms_of(figure, context.registry).add_up_over_time(context.registry)
    ):
        return None
    span = Period(start=max(span.start, add(span.end, 1 - MAX_ROWS, grain)), end=span.end)
    scope = replace(change.parts["new"].frame.scope, period=span)
    readout = Readout(figure, frame._replace(scope=scope, axes=(grain,)), context, by_terms=not is_one_bucket)
    amount = change.parts["amount"].at(())
    if not (readout.is_whole and amount):
        return None

    in_points = unit_of(figure, context.registry) == "percent"
    value = _values(readout, grain, span, context)
    every = {pair: _move(value(pair[0]), value(pair[1]), in_points) for pair in (*earlier, last_year)}
    moves = {pair: move for pair, move in every.items() if move is not None}
    own = _move(amount.of[1].value, amount.of[0].value, in_points)
    if own is None:
        return None

    def fact(kind: str, size: float) -> Figure:
        unit = unit_of_difference("percent") if in_points else "percent"
        return Figure(kind, readout.query, amount.measure, size, unit, {}, amount.team)

    seasonal = moves.get(last_year)
    known = History(None, None, None if seasonal is None else fact("change_last_year", seasonal))
    known = replace(known, is_seasonal=bool(own and seasonal and seasonal / own >= _SEASONAL))
    precedents = [moves[pair] for pair in earlier if pair in moves]
    if len(precedents) < timing.FEWEST_PRECEDENTS:
        return known
    usual = median(map(abs, precedents))
    return replace(
        known,
        is_seasonal=known.is_seasonal and abs(seasonal or 0) > _ABOVE_USUAL * usual,
        usual=fact("usual_change", usual),
        since=min(pair[0].start for pair in earlier if pair in moves),
        oddness=timing.oddness(own, precedents),
        is_large=abs(own) > 2 * usual,
        is_unusual=timing.is_unusual(own, precedents),
    )


def _earlier_pairs(old: Period, new: Period) -> list[tuple[Period, Period]]:
    """Both periods, moved back by their own length in whole months or weeks, again and again."""
    unit: Unit
    if is_by_months(old, new):
        lag, length = months_between(old.start, new.start), months_between(new.start, new.end - DAY) + 1
        unit, step, in_a_year = "month", lag if lag < 12 else length, 12
    else:
        unit, step, in_a_year = "week", ceil(days_in(new) / 7), 52
    count = min(max(_YEARS * in_a_year // step, timing.FEWEST_PRECEDENTS), _MOST_PRECEDENTS)
    return [(shifted(old, -step * back, unit), shifted(new, -step * back, unit)) for back in range(1, count + 1)]


def _grain_of(periods: list[Period], calendar: Calendar) -> Grain:
    """The longest buckets of which all the periods are made."""
    edges = {day for period in periods for day in (period.start, period.end)}
    grains: tuple[Grain, ...] = ("year", "quarter", "month", "week", "day")
    return next(grain for grain in grains if all(calendar.start_of(grain, day) == day for day in edges))


def _values(readout: Readout, grain: Grain, span: Period, context: Context) -> Callable[[Period], float | None]:
    """The figure for any period that the data covers in full."""
    buckets = readout.by_date()
    if not buckets:
        return lambda period: None
    # With no catalog to say where the data starts, its first bucket may be a part of one.
    days = context.dates_of(readout.series[0])
    starts = sorted(buckets)
    first = max(span.start, days.start if days else starts[0] + DAY)

    def value(period: Period) -> float | None:
        inside = starts[bisect_left(starts, period.start) : bisect_left(starts, period.end)]
        amounts = [buckets[start] for start in inside]
        if period.start < first or not amounts or context.calendar.start_of(grain, period.end) != period.end:
            return None
        top, bottom = map(fsum, zip(*amounts, strict=True))
        return readout.value(top, bottom)

    return value


def _move(old: float | None, new: float | None, in_points: bool) -> float | None:
    if old is None or new is None or (old < RESIDUE and not in_points):
        return None
    return new - old if in_points else new / old - 1
