"""What a table can answer whose rows are each for a whole month, quarter or year."""

from datetime import date, timedelta

from postroom.schemas.axes import FISCAL_YEAR, MONTHS_IN, is_of_dates
from postroom.schemas.query import Query


def is_too_fine(query: Query, grain: str, fiscal_year_starts: int) -> bool:
    """A period may end part-way through its last month, as a year to date does. It then has all of that month."""
    months = MONTHS_IN[grain]
    buckets = {
        "month": (1, 1),
        "quarter": (3, fiscal_year_starts),
        "year": (12, 1),
        FISCAL_YEAR: (12, fiscal_year_starts),
    }
    whole = {axis for axis, (length, first) in buckets.items() if length >= months and (first - 1) % months == 0}
    if any(is_of_dates(axis) and axis not in whole for axis in query.axes):
        return True
    if not (period := query.period):
        return False
    is_short = period.end - period.start < timedelta(days=months * 28)
    return (
        is_short or not is_boundary(period.start, grain) or (period.end.day == 1 and not is_boundary(period.end, grain))
    )


def is_boundary(day: date, grain: str) -> bool:
    return day.day == 1 and (day.month - 1) % MONTHS_IN[grain] == 0
