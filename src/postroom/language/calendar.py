"""Arithmetic on days, ISO weeks, months, fiscal quarters and years."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, cast

from postroom.schemas.axes import FISCAL_YEAR
from postroom.schemas.query import Period

Unit = Literal["day", "week", "month", "quarter", "half", "year", "fiscal"]
"""`fiscal` is the fiscal year."""

DAY = timedelta(days=1)
EARLIEST = date(1900, 1, 1)
"""The start of a period that has none, such as "before March"."""
MONTHS_IN: dict[Unit, int] = {"month": 1, "quarter": 3, "half": 6, "year": 12, "fiscal": 12}


def add(day: date, count: int, unit: Unit) -> date:
    """The day so many units later. Where the month is too short for it, the first of the next."""
    if unit not in MONTHS_IN:
        return day + timedelta(count * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    first = date(year, month + 1, 1)
    if day.day == 1:
        return first
    later = first + DAY * (day.day - 1)
    return later if later.month == first.month else later.replace(day=1)


def lasting(start: date, count: int, unit: Unit) -> Period:
    return Period(start=start, end=add(start, count, unit))


def shifted(period: Period, count: int, unit: Unit) -> Period:
    return Period(start=add(period.start, count, unit), end=add(period.end, count, unit))


def days_in(period: Period) -> int:
    return (period.end - period.start).days


def months_between(start: date, end: date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month


def unit_of_timeline(axis: str) -> Unit:
    return "fiscal" if axis == FISCAL_YEAR else cast(Unit, axis)


def bucket(axis: str, first_day: str) -> Period:
    """The days of one row of a timeline."""
    return lasting(date.fromisoformat(first_day), 1, unit_of_timeline(axis))


def overlap(one: Period, other: Period | None) -> Period:
    """It ends before it starts if they have no day in common."""
    return Period(start=max(one.start, other.start), end=min(one.end, other.end)) if other else one


@dataclass(frozen=True)
class Calendar:
    today: date
    fiscal_year_starts: int = 1

    def start_of(self, unit: Unit, day: date) -> date:
        """The first day of the unit that holds the day. Quarters and halves follow the fiscal year."""
        if unit not in MONTHS_IN:
            return day - DAY * day.weekday() if unit == "week" else day
        first_month = 1 if unit == "year" else self.fiscal_year_starts
        month = day.month - (day.month - first_month) % MONTHS_IN[unit]
        return date(day.year, month, 1) if month > 0 else date(day.year - 1, month + 12, 1)

    def around(self, unit: Unit, day: date, offset: int = 0) -> Period:
        """The whole unit that holds the day, or the one `offset` units later."""
        return lasting(add(self.start_of(unit, day), offset, unit), 1, unit)

    def fiscal_year(self, year: int) -> Period:
        """A fiscal year is named for the year in which it ends."""
        return self.around("fiscal", date(year, 1, 1))

    def until_today(self, start: date) -> Period:
        return Period(start=start, end=self.today + DAY)
