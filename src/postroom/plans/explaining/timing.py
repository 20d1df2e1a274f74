"""When a change began, and whether one of its size is usual. Both go by numbers alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate
from math import inf
from statistics import fmean, linear_regression, median
from typing import NamedTuple

_FEWEST_ON_A_SIDE = 2
_CLEAR, _CLEARER = 20, 3
"""In units of the noise's variance: what a step or a slope must account for, and by how much it must beat the other."""
FEWEST_PRECEDENTS = 6
UNUSUAL = 3.0
"""In standard deviations."""
_MEDIAN_TO_DEVIATION = 1.4826


class Onset(NamedTuple):
    day: date | None
    """The first day of the first bucket at the new level. None if the change came gradually."""


def onset(timeline: Mapping[date, float], direction: float, *, is_daily: bool) -> Onset | None:
    """The step in this direction that fits the timeline best, unless a straight line fits better or neither does."""
    days = sorted(timeline)
    values = _without_weekdays(days, timeline) if is_daily else [timeline[day] for day in days]
    count, mean = len(values), fmean(values or [0])
    squares = sum((value - mean) ** 2 for value in values)
    if count < 4 * _FEWEST_ON_A_SIDE or squares <= 1e-18 * count * mean**2:
        return None
    before = list(accumulate(value - mean for value in values))
    steps = {
        at: before[at - 1] ** 2 * count / (at * (count - at))
        for at in range(_FEWEST_ON_A_SIDE, count - _FEWEST_ON_A_SIDE + 1)
        if before[at - 1] * direction < 0
    }
    slope = linear_regression(range(count), values).slope
    by_line = slope**2 * count * (count**2 - 1) / 12 if slope * direction > 0 else 0
    by_step = max(steps.values(), default=0)
    best = max(by_line, by_step)
    noise = (squares - best) / (count - 2)
    if best < max(_CLEAR * noise, squares / 4) or abs(by_step - by_line) < _CLEARER * noise:
        return None
    return Onset(days[max(steps, key=steps.__getitem__)] if by_step >= by_line else None)


def _without_weekdays(days: list[date], timeline: Mapping[date, float]) -> list[float]:
    """Otherwise every weekend would look like the start of something. It takes three weeks to tell."""
    by_weekday = defaultdict(list)
    for day in days:
        by_weekday[day.weekday() if len(days) >= 21 else 0].append(timeline[day])
    usual = {weekday: fmean(values) for weekday, values in by_weekday.items()}
    if min(usual.values(), default=0) <= 0:
        return [timeline[day] for day in days]
    return [timeline[day] / usual.get(day.weekday(), usual.get(0, 1)) for day in days]


def oddness(move: float, earlier: Sequence[float]) -> float:
    """How far a move is from the earlier ones, in standard deviations that a few wild ones do not widen."""
    centre = median(earlier)
    spread = _MEDIAN_TO_DEVIATION * median(abs(each - centre) for each in earlier)
    gap = abs(move - centre)
    return gap / spread if spread > 1e-9 else inf if gap > 1e-9 else 0


def is_unusual(move: float, earlier: Sequence[float]) -> bool:
    """It must also be larger than nine in ten of them, since a measure may have long stretches of calm."""
    as_large = sum(abs(each) >= abs(move) for each in earlier)
    return oddness(move, earlier) >= UNUSUAL and as_large <= len(earlier) // 10
