"""The buckets of a timeline: which there are, which lack days, and which two correspond."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice

from postroom.language.calendar import DAY, MONTHS_IN, Calendar, add, bucket, months_between, overlap, unit_of_timeline
from postroom.plans.figures import Frame, Key
from postroom.schemas.axes import CYCLES, DAY_TYPE, TIMELINES, WEEKDAY
from postroom.schemas.query import MAX_TASK_ROWS, Period

_MOST_BUCKETS = 4 * MAX_TASK_ROWS
"""Over a century of days. One mistyped year in the data must not make millions of rows."""


def first_day(frame: Frame, key: Key) -> str | None:
    """That of the row's bucket. None if there is no timeline, and for the row of the records that have no date."""
    return key[frame.axes.index(axis)] if (axis := frame.timeline) else None


def span_of(frame: Frame, key: Key) -> Period | None:
    """The days that a row stands for. None means all."""
    axis, start = frame.timeline, first_day(frame, key)
    return overlap(bucket(axis, start), frame.scope.period) if axis and start else frame.scope.period


def is_in_period(frame: Frame, key: Key) -> bool:
    days = span_of(frame, key)
    return days is None or days.start < days.end


def is_covered(frame: Frame, key: Key, days: Period) -> bool:
    """Whether any of these days counts for the row, in its scope. A Tuesday is no Saturday without sales."""
    spans = [overlap(days, span_of(frame, key))]
    for names in frame.scope.keep:
        if names.axis in TIMELINES:
            spans = [overlap(span, bucket(names.axis, start)) for span in spans for start in names.values]
            spans = [span for span in spans if span.start < span.end]
    return any(_counts(day, frame, key) for span in spans for day in _days_in(span))


def _days_in(period: Period) -> Iterator[date]:
    return (period.start + DAY * index for index in range(min((period.end - period.start).days, _MOST_BUCKETS)))


def _counts(day: date, frame: Frame, key: Key) -> bool:
    scope, row = frame.scope, frame.named(key)
    parts = {WEEKDAY: CYCLES[WEEKDAY][day.weekday()], DAY_TYPE: CYCLES[DAY_TYPE][day.weekday() > 4]}
    if not all(row.get(axis, name) == name and scope.admits(axis, name) for axis, name in parts.items()):
        return False
    dropped = (bucket(names.axis, start) for names in scope.drop if names.axis in TIMELINES for start in names.values)
    return not any(each.start <= day < each.end for each in dropped)


def is_short(frame: Frame, key: Key, days: Period | None, today: date) -> bool:
    """Whether the row's bucket lacks days: by the question's period, by the data's, or because it is still running."""
    axis, start = frame.timeline, first_day(frame, key)
    if not (axis and start):
        return False
    whole = bucket(axis, start)
    asked = overlap(whole, frame.scope.period)
    counted = overlap(asked, days)
    is_beyond_the_catalog = counted.start >= counted.end
    return (asked if is_beyond_the_catalog else counted) != whole or whole.start <= today < whole.end


def filled(
    frame: Frame, keys: Iterable[Key], days: Period | None, calendar: Calendar, line: Key | None = None
) -> list[Key]:
    """The rows, and every other bucket that the data covers: for the names in `line`, or else for theirs."""
    keys, axis = list(keys), frame.timeline
    seen = sorted(start for key in keys if (start := first_day(frame, key)))
    if axis and seen and not days:
        days = Period(start=date.fromisoformat(seen[0]), end=bucket(axis, seen[-1]).end)
    if not (axis and days):
        return keys
    at = frame.axes.index(axis)
    starts = list(islice(_starts(axis, overlap(days, frame.scope.period), calendar), _MOST_BUCKETS))
    lines = dict.fromkeys(key[:at] + key[at + 1 :] for key in ([line] if line else keys))
    every = ((*names[:at], start, *names[at:]) for names in lines for start in starts)
    have = dict.fromkeys(keys)
    return [*have, *(key for key in every if key not in have and is_covered(frame, key, days))]


def _starts(axis: str, days: Period, calendar: Calendar) -> Iterator[str]:
    unit = unit_of_timeline(axis)
    start = calendar.start_of(unit, days.start)
    while max(start, days.start) < days.end:
        yield start.isoformat()
        start = add(start, 1, unit)


def moved(frame: Frame, key: Key, buckets: int) -> Key:
    """The same names, so many buckets later."""
    axis, start = frame.timeline, first_day(frame, key)
    if not (axis and start):
        return key
    later = add(date.fromisoformat(start), buckets, unit_of_timeline(axis)).isoformat()
    return tuple(later if each == axis else name for each, name in zip(frame.axes, key, strict=True))


def buckets_between(old: Frame, new: Frame, calendar: Calendar) -> int:
    """Buckets count from their period's start, so that January meets January."""
    if not (new.timeline and new.scope.period and old.scope.period):
        return 0
    unit = unit_of_timeline(new.timeline)
    earlier, later = (calendar.start_of(unit, period.start) for period in (old.scope.period, new.scope.period))
    if unit in MONTHS_IN:
        return months_between(earlier, later) // MONTHS_IN[unit]
    return (later - earlier) // (DAY * (7 if unit == "week" else 1))
