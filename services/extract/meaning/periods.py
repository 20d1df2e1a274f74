"""Puts a clause's periods together, and works out those that a comparison leaves unnamed, like for like."""

from dataclasses import replace
from datetime import date
from typing import cast

from postroom.language.calendar import (
    DAY,
    EARLIEST,
    MONTHS_IN,
    Calendar,
    Unit,
    add,
    days_in,
    lasting,
    months_between,
    overlap,
    shifted,
)
from postroom.schemas.query import Period
from postroom.services.extract.grammar.phrases import Earlier, Span, When
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit

UNITS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year", "fiscal", "half")
FORECAST = "I make no forecasts. I report what the data has recorded, such as the trend so far."


def spans_of(clause: Clause, context: Context, last: Period | None = None) -> list[Span]:
    """The periods that the clause keeps. Two phrases are one period if one only gives the other its year or an end."""
    said = clause.all(When)
    whens = [when for place, when in enumerate(said) if when.keep and when not in said[:place]]
    for span in (span for when in said for span in when.spans):
        if span.period is None:
            raise Doubt(f'"{span.typed}" is no date, or could be two. Write it as in "3 April 2025".', [], ["period"])
        if span.period.start > context.calendar.today and span.typed.lower().startswith("next"):
            raise Unfit(FORECAST)
    whens = [_with_parts_repeated(when, context.calendar) for when in whens]
    if len(whens) == 1 and last:
        return [replace(span, period=near(span, last, context.calendar)) for span in whens[0].spans]
    spans = list(whens[0].spans) if whens else []
    for when in whens[1:]:
        spans = _combined(spans, list(when.spans), context.calendar)
    return spans


def _with_parts_repeated(when: When, calendar: Calendar) -> When:
    """A second May is left out of "May last year and this year"."""
    first, *others = when.spans
    if not others or _is_a_year(first, calendar) or not first.typed.lower().endswith("year"):
        return when
    spans = [_in_year(first, period_of(span)) if _is_a_year(span, calendar) else span for span in others]
    if not all(span.period for span in spans):
        raise Unfit
    return replace(when, spans=(first, *spans))


def _is_a_year(span: Span, calendar: Calendar) -> bool:
    return bool(whole_years(period_of(span), calendar))


def period_of(span: Span) -> Period:
    assert span.period, "spans_of stops at a date that does not exist"
    return span.period


def _combined(first: list[Span], second: list[Span], calendar: Calendar) -> list[Span]:
    if [span.period for span in first] == [span.period for span in second]:
        return first
    for years, parts in ((first, second), (second, first)):
        stretches = [year for span in years for year in whole_years(period_of(span), calendar)]
        if (
            all(_is_a_year(span, calendar) for span in years)
            and all(span.as_of or span.shift == "this" for span in parts)
            and not any(span.as_of for span in years)
        ):
            placed = [_in_year(span, year) for year in stretches for span in parts]
            if len(stretches) == 1 and not all(span.period for span in placed):
                raise Unfit("That date does not exist in that year.")
            return [span for span in placed if span.period and span.period.start <= calendar.today]
    if len(first) == len(second) == 1:
        one, other = sorted((period_of(first[0]), period_of(second[0])), key=lambda period: period.start)
        if one.start == EARLIEST and other.end > calendar.today and other.start < one.end:
            return [Span(overlap(one, other))]
        is_plain = first[0].shift == second[0].shift == ""
        runs_to_now = other.end > calendar.today and is_plain and not whole_years(other, calendar)
        has_a_year = whole_years(one, calendar) or whole_years(other, calendar)
        if has_a_year and (one.start == EARLIEST or runs_to_now):
            raise Doubt(
                'Write that period with its first and last month, as in "July to December 2025".', [], ["period"]
            )
    raise Unfit


def _in_year(span: Span, year: Period) -> Span:
    period = placed_in(year, span)
    years = period.start.year - period_of(span).start.year if period else 0
    ends = span.ends and (shifted(span.ends[0], years, "year"), shifted(span.ends[1], years, "year"))
    return replace(span, period=period, ends=ends, as_of=None, shift="")


def whole_years(period: Period, calendar: Calendar) -> list[Period]:
    """The years that it is made of, if it is. One that is still running counts."""
    start = period.start
    if start.day != 1 or start.month not in (1, calendar.fiscal_year_starts) or start == EARLIEST:
        return []
    years = [
        lasting(add(start, count, "year"), 1, "year")
        for count in range(-(-(months_between(start, period.end) + (period.end.day > 1)) // 12))
    ]
    is_running = period.end == calendar.today + DAY and len(years) > 1
    return years if years and (years[-1].end == period.end or is_running) else []


def placed_in(year: Period, span: Span) -> Period | None:
    period = period_of(span)
    try:
        placed = (
            span.as_of(year.end - DAY)
            if span.as_of
            else shifted(period, -(months_between(year.start, period.start) // 12), "year")
        )
    except ValueError:
        return None
    return placed if year.start <= placed.start < year.end else None


def near(span: Span, last: Period, calendar: Calendar) -> Period:
    """After a question about 2023, or about May 2023, "and June?" is June 2023. Otherwise it is the nearest."""
    period = period_of(span)
    if not span.as_of or last.start == EARLIEST or span.typed.lower().startswith(("last", "this")):
        return period
    if len(whole_years(last, calendar)) == 1 and last.end <= calendar.today:
        return placed_in(last, span) or period
    year = calendar.around("fiscal" if span.is_fiscal else "year", last.start)
    placed = placed_in(year, span) or period
    if last.end <= year.end and add(last.start, 1, "year") <= calendar.today:
        return placed
    return min(period, placed, key=lambda each: (each.start > calendar.today, abs(each.start - last.start)))


def unit_of(period: Period, calendar: Calendar) -> Unit | None:
    """The day, week, month, quarter or year that the period is, whole or so far."""
    start = period.start
    running: Unit | None = None
    for unit in UNITS if start.day == 1 else UNITS[:2]:
        if calendar.start_of(unit, start) == start:
            end = add(start, 1, unit)
            if end == period.end:
                return unit
            if not running and start <= calendar.today < end and calendar.today - 7 * DAY <= period.end <= end:
                running = unit
    return running


def before(period: Period, calendar: Calendar, unit: Unit | None = None) -> Period:
    """The like period before: the last such unit, as many whole months, or as many days."""
    if period.start <= EARLIEST:
        raise Unfit("That period has no start, so there is none before it to compare with. Name two periods.")
    if unit := unit or unit_of(period, calendar):
        return calendar.around(unit, period.start, -1)
    if period.start.day == period.end.day == 1:
        return shifted(period, -months_between(period.start, period.end), "month")
    return shifted(period, -days_in(period), "day")


def a_year_before(period: Period, context: Context, count: int = 1) -> Period:
    """Whole months keep their names, weeks their ISO numbers, and other days their number."""
    start, calendar = period.start, context.calendar
    if start <= EARLIEST:
        return Period(start=start, end=add(period.end, -count, "year"))
    unit = unit_of(period, calendar)
    if unit != "week" and start.day == 1 and (period.end.day == 1 or unit not in (None, "day")):
        return shifted(period, -count, "year")
    if start.weekday() == 0 and (unit == "week" or days_in(period) % 7 == 0):
        year, week, _ = start.isocalendar()
        weeks = date(year - count, 12, 28).isocalendar().week
        return lasting(date.fromisocalendar(year - count, min(week, weeks), 1), days_in(period), "day")
    if (start.month, start.day) == (2, 29):
        context.notes.append(f"There was no 29 February in {start.year - count}, so the 28th stands in for it.")
        start -= DAY
    return lasting(add(start, -count, "year"), days_in(period), "day")


def earlier_than(period: Period, earlier: Earlier, context: Context, own_unit: Unit | None = None) -> Period:
    calendar, unit = context.calendar, earlier.unit
    own_unit = own_unit or unit_of(period, calendar)
    if earlier.count < 0:
        if unit is None or unit != own_unit:
            raise Unfit
        return calendar.around(unit, period.start, 1)
    if unit in ("year", "fiscal") and (earlier.count == 1 or days_in(period) <= 366):
        return a_year_before(period, context, earlier.count)
    if unit is None or (unit == own_unit and earlier.count == 1):
        return before(period, calendar, own_unit)
    if earlier.count > 1 and abs(days_in(lasting(period.start, earlier.count, unit)) - days_in(period)) <= 3:
        return shifted(period, -earlier.count, unit)
    is_a_day_within = own_unit == "day" and days_in(period) < days_in(calendar.around(unit, period.start))
    if earlier.is_same or is_a_day_within:
        moved = shifted(period, -earlier.count, unit)
        return moved if moved.start < moved.end else lasting(moved.start - DAY, 1, "day")
    if earlier.count > 1:
        raise Unfit
    return calendar.around(unit, period.start, -1)


def baseline(period: Period, own_unit: Unit | None, other: Span, context: Context) -> Period:
    """What a period is compared with, when she says "vs last year" or "vs 2024" of something shorter than a year."""
    named, calendar = period_of(other), context.calendar
    is_a_year = len(whole_years(named, calendar)) == 1 and named.end == add(named.start, 1, "year")
    is_one_too = whole_years(period, calendar) and period.start.month == named.start.month
    if named == period:
        return a_year_before(period, context) if other.as_of or not other.unit else before(period, calendar, own_unit)
    if is_a_year and not is_one_too and not other.is_whole and days_in(period) <= 366 and period.start > EARLIEST:
        count = 1 if other.shift == "last" else months_between(named.start, period.start) // 12
        if count < 1:
            raise Unfit("A period cannot be compared with the year that holds it.")
        if own_unit not in ("year", "fiscal") and unit_of(period, calendar) != "fiscal":
            context.notes.append(
                f'I read "{other.typed}" as the same dates {"a year" if count == 1 else f"{count} years"} earlier.'
            )
        return a_year_before(period, context, count)
    if other.shift == "last" and other.unit and own_unit == "day" and other.unit != "day" and not other.is_whole:
        return earlier_than(period, Earlier(other.unit, is_same=True), context)
    return named


def like_for_like(
    new: Period, old: Period, last_day: date | None, calendar: Calendar
) -> tuple[Period, Period, Period | None]:
    """If the later period is unfinished, both end on the same day of theirs. The third is all of the earlier one."""
    today = calendar.today
    are_days = days_in(new) == 1 and unit_of(old, calendar) == "day"
    if not new.start <= today < new.end or old.start <= EARLIEST or are_days:
        return new, old, None
    end = min(today, last_day) + DAY if last_day and last_day >= new.start else today + DAY
    units = [
        unit
        for unit in UNITS[1:]
        if calendar.start_of(unit, today) == new.start and calendar.start_of(unit, old.start) == old.start
    ]
    whole = next((each for unit in units if (each := calendar.around(unit, old.start)).end >= old.end), None)
    if whole is None and units:
        return new, old, None  # The earlier one is a longer kind of period.
    is_by_months = new.start.day == old.start.day and (whole is None or days_in(whole) > 7)
    old_end = (
        add(end, -months_between(old.start, new.start), "month") if is_by_months else old.start + (end - new.start)
    )
    if old_end > old.end + 3 * DAY:
        return new, old, None
    cut = Period(start=old.start, end=min(old_end, old.end))
    return Period(start=new.start, end=end), cut, whole if whole != cut else None


def by_complete_buckets(span: Span, grain: str | None, calendar: Calendar) -> Period:
    """By quarter, "the last 2 years" ends with the last complete quarter."""
    period = period_of(span)
    if span.shift != "recent" or span.unit != "year" or grain not in ("month", "quarter"):
        return period
    end = calendar.start_of(cast(Unit, grain), calendar.today)
    return Period(start=add(end, -months_between(period.start, period.end), "month"), end=end)


def minus(period: Period | None, left_out: Period) -> Period | None:
    """The period without one of its ends. None if the other lies in its middle or outside it."""
    if period is None or not (period.start < left_out.end and left_out.start < period.end):
        return None
    if left_out.start <= period.start and left_out.end < period.end:
        return Period(start=left_out.end, end=period.end)
    return (
        Period(start=period.start, end=left_out.start)
        if left_out.end >= period.end and left_out.start > period.start
        else None
    )


def grain_for(period: Period | None) -> str:
    days = days_in(period) if period else 999
    return "day" if days <= 14 else "week" if days <= 62 else "month"


def which_period(question: str, clause: Clause, calendar: Calendar) -> Doubt:
    units: list[Unit] = [unit for unit in MONTHS_IN if unit in ("month", "quarter", "year")]
    spans = [Span(calendar.around(unit, calendar.today, -1), f"last {unit}", unit, "last") for unit in units]
    return Doubt(question, [(span.typed, clause.plus(When((span,)))) for span in spans], ["period"])
