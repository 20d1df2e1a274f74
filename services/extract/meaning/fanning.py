"""Fans a clause out into one for each table: for each of several periods, and for each end of "best and worst"."""

from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Literal

from postroom.language.calendar import DAY
from postroom.schemas.axes import FISCAL_YEAR, TIMELINES
from postroom.schemas.query import Period
from postroom.services.extract.grammar.phrases import Cue, Earlier, Group, Move, Named, Rank, Span, When, Window
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Clause, Context, Unfit

_MOST_YEARS = 40
_OPEN_START_YEAR = 1900
"""A period that starts no later than this has only an end, as "before 2025" does."""


def fanned(clause: Clause, last_period: Period | None, context: Context) -> list[Clause]:
    ranks = [rank for rank in clause.all(Rank) if not rank.only_sorts]
    has_both_ends = len(ranks) == 2 and clause.place(ranks[0]) + 1 == clause.place(ranks[1])
    if not has_both_ends:
        return _by_period(_recurring(clause, context), last_period, context)
    ends = [clause.without(other) for other in reversed(ranks)]
    return [each for end in ends for each in fanned(end, last_period, context)]


def _by_period(clause: Clause, last_period: Period | None, context: Context) -> list[Clause]:
    spans = periods.spans_of(clause, context)
    must_hold_in_both = clause.cues("both") and clause.subjects
    if len(spans) < 2 or must_hold_in_both:
        return [clause]
    rest = clause.without(*_kept_periods(clause))
    in_order = sorted(spans, key=lambda span: periods.period_of(span).start)
    if _compares_its_periods(clause):
        return [rest.plus(When(pair)) for pair in pairwise(in_order)]
    if _wants_one_stretch(clause) and (stretch := _unbroken(in_order)):
        return [rest.plus(When((Span(stretch),)))]
    if _combines_its_periods(clause):
        raise Unfit(
            "I give periods that do not follow each other side by side, and neither add, rank nor average them."
        )
    if last_period and len(clause.all(When)) == 1:
        spans = periods.spans_of(clause, context, last_period)
    return [rest.plus(When((replace(span, as_of=None),))) for span in spans]


def _kept_periods(clause: Clause) -> list[When]:
    return [when for when in clause.all(When) if when.keep]


def _compares_its_periods(clause: Clause) -> bool:
    """As "compare May and June" does, having nothing else to compare."""
    compares = clause.has(Move) or clause.cues("compare")
    has_two_names = any(len(named.values) > 1 for named in clause.all(Named))
    has_another_side = any(side.has(Named, When, Earlier) for side in clause.sides())
    return compares and not (has_two_names or has_another_side or clause.has(Window))


def _wants_one_stretch(clause: Clause) -> bool:
    """As "May and June together" and "the best week in May and June" do."""
    axes = {group.axis for group in clause.all(Group)}
    runs_across = clause.cues("together", "summary", "running") or clause.has(Window)
    ranks_times = clause.has(Rank) and not axes.isdisjoint(TIMELINES)
    return runs_across or ranks_times or not axes.isdisjoint(("day", "week"))


def _unbroken(in_order: list[Span]) -> Period | None:
    parts = [periods.period_of(span) for span in in_order]
    has_a_gap = any(one.end != other.start for one, other in pairwise(parts))
    return None if has_a_gap else Period(start=parts[0].start, end=parts[-1].end)


def _combines_its_periods(clause: Clause) -> bool:
    ranks_them = clause.has(Rank) and not clause.subjects
    ranks_or_averages = ranks_them or clause.cues("summary")
    return clause.cues("together") or (clause.cues("recurs") and ranks_or_averages)


def _recurring(clause: Clause, context: Context) -> Clause:
    """The words "March each year" mean the March of every year that has data."""
    yearly = next((group for group in clause.all(Group) if group.axis in ("year", FISCAL_YEAR)), None)
    whens = _kept_periods(clause)
    parts = next((when for when in whens if all(span.as_of for span in when.spans)), None)
    if parts is None:
        return clause
    limits = [periods.period_of(span) for when in whens if when != parts for span in when.spans if span.period]
    if len(limits) > 1:
        return clause
    if yearly:
        recurs = len(whens) == 2 or parts == whens[0]
    else:
        recurs = len(whens) == 2 and all(_is_open_ended(limit, context) for limit in limits)
    if not recurs:
        return clause
    placed = _in_every_year(parts, *_days_covered(limits, context), context)
    ranks_the_years = yearly and yearly.role in ("which", "bare")
    if not placed or ranks_the_years:
        raise Unfit("I list a part of each year side by side, and cannot rank those.")
    return clause.without(*whens, yearly).plus(When(placed), Cue("recurs"))


def _is_open_ended(limit: Period, context: Context) -> bool:
    return not periods.whole_years(limit, context.calendar) and limit.start.year <= _OPEN_START_YEAR


def _days_covered(limits: list[Period], context: Context) -> tuple[date, date]:
    """The first and the last day that are within the limits and may have data."""
    vocabulary, today = context.vocabulary, context.calendar.today
    data_starts = [days[0] for name in vocabulary.answerable if (days := vocabulary.catalogs.days(name, today))]
    starts = [limit.start for limit in limits]
    if data_starts:
        starts.append(min(data_starts))
    if not starts:
        raise Unfit("I do not know which years have data. Name them.")
    return max(starts), min([today, *(limit.end - DAY for limit in limits)])


def _in_every_year(parts: When, first: date, last: date, context: Context) -> tuple[Span, ...]:
    unit: Literal["fiscal", "year"] = "fiscal" if parts.spans[0].is_fiscal else "year"
    count = min(last.year - first.year + 2, _MOST_YEARS)
    years = [context.calendar.around(unit, first, offset) for offset in range(count)]
    placed = [period for year in years for span in parts.spans if (period := periods.placed_in(year, span))]
    return tuple(Span(period) for period in placed if period.end > first and period.start <= last)
