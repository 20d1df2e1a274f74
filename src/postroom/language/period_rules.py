"""Each way to name one stretch of time, as a pattern over standard spellings and the dates it stands for.

A rule is read as of a day. With no year it gives the latest such period begun by then, which is also how a year
written elsewhere ("March to May 2024") reaches it.
"""

import re
from collections.abc import Callable
from datetime import date
from functools import cache
from typing import cast

from postroom.language.calendar import DAY, Calendar, Unit, add, lasting, shifted
from postroom.language.period_words import MONTH_NAMES, WEEKDAYS
from postroom.schemas.query import Period

Found = dict[str, str]
"""The named parts of a pattern that matched."""
Rule = Callable[[Found, Calendar, date], Period]
"""Raises ValueError for a date that does not exist."""

_PARTS = {
    "MONTH": rf"(?P<month>{'|'.join(MONTH_NAMES)}) (?:\. (?=\d))?",
    "WEEKDAY": rf"(?P<weekday>{'|'.join(WEEKDAYS)}) ",
    "DAY": r"(?P<day>[0-7]?\d) (?:th )?",
    "COUNT": r"(?P<count>\d{1,4}) ",
    "UNIT": r"(?:calendar )?(?P<unit>day|week|month|quarter|half|year|fiscal|fy) "
    r"(?:(?<=fiscal )year |(?<=half )year )?",
    "PART": r"(?:fiscal )?(?:(?P<part>q|h|quarter|half) (?P<nth>[1-4]) |(?P<nth2>[1-4]) (?:th )?(?:fiscal )?"
    r"(?P<part2>q|h|(?:(?<=th )|(?<=fiscal ))(?:quarter|half)) (?:of the year (?!\d))?)",
    "YEAR": r"(?:(?P<fiscal>fy|fiscal year|fiscal) (?:(?:\d\d|\d{4}) / )?(?P<fy>\d\d|(?:19|20)\d\d) "
    r"|(?:(?:calendar )?year (?:of )?|cy |calendar )?(?P<year>(?:19|20)\d\d) )",
    "OFYEAR": r"(?:(?:of |in |, |- |/ )?(?:YEAR|(?P<which>this|last|next) (?P<whose>fiscal )?year (?!to date )))",
    "SHORTYEAR": r"(?:- )?(?P<short>[0-4]\d|[89]\d) (?![%,.] \d|% )",
}
_OFFSETS = {"this": 0, "last": -1, "next": 1}


def _unit(found: Found) -> Unit:
    letters = {"w": "week", "m": "month", "q": "quarter", "h": "half", "y": "year", "fy": "fiscal"}
    unit = found.get("unit") or found.get("part") or found["part2"]
    return cast(Unit, letters.get(unit, unit))


def _full_year(digits: str) -> int:
    number = int(digits)
    return number if number > 99 else number + (2000 if number < 70 else 1900)


def _year(found: Found, calendar: Calendar, fiscal: bool = False) -> Period | None:
    """The year that the words name, if any."""
    fiscal = fiscal or "fiscal" in found or "whose" in found
    if digits := found.get("year") or found.get("fy") or found.get("short"):
        year = _full_year(digits)
        return calendar.fiscal_year(year) if fiscal else lasting(date(year, 1, 1), 1, "year")
    if "which" in found:
        return calendar.around("fiscal" if fiscal else "year", calendar.today, _OFFSETS[found["which"]])
    return None


def _latest(start_in: Callable[[int], date], year: Period | None, as_of: date) -> date:
    limit = year.end - DAY if year else as_of
    start = start_in(limit.year)
    return start if start <= limit else start_in(limit.year - 1)


def _month_number(found: Found) -> int:
    return int(found["month"]) if found["month"].isdigit() else MONTH_NAMES.index(found["month"]) + 1


def _day(found: Found, calendar: Calendar, as_of: date) -> Period:
    month, first = _month_number(found), int(found["day"])
    start = _latest(lambda year: date(year, month, first), _year(found, calendar), as_of)
    last = start.replace(day=int(found.get("until", first)))
    if last < start:
        raise ValueError("the days run backwards")
    return Period(start=start, end=last + DAY)


def _numeric_day(found: Found, calendar: Calendar, as_of: date) -> Period:
    low, high = sorted((int(found["one"]), int(found["other"])))
    if low != high <= 12:
        raise ValueError("either number could be the month")
    return _day(found | {"month": str(low), "day": str(high)}, calendar, as_of)


def _month(found: Found, calendar: Calendar, as_of: date) -> Period:
    if found.get("shift") == "last":
        as_of = calendar.start_of("month", calendar.today) - DAY
    elif "shift" in found:
        found = found | {"which": "this"}
    return lasting(_latest(lambda year: date(year, _month_number(found), 1), _year(found, calendar), as_of), 1, "month")


def _part_of_year(found: Found, calendar: Calendar, as_of: date) -> Period:
    unit, nth = _unit(found), int(found.get("nth") or found["nth2"])
    if unit == "half" and nth > 2:
        raise ValueError("a year has two halves")
    year = _year(found, calendar, fiscal=True)
    start = add(year.start if year else calendar.start_of("fiscal", as_of), nth - 1, unit)
    return lasting(start if year or start <= as_of else add(start, -1, "year"), 1, unit)


def _week(found: Found, calendar: Calendar, as_of: date) -> Period:
    number, year = int(found["count"]), _year(found, calendar)
    if year:
        return lasting(date.fromisocalendar((year.end - DAY).year, number, 1), 1, "week")
    now = as_of.isocalendar()
    return lasting(date.fromisocalendar(now.year - (number > now.week), number, 1), 1, "week")


def _whole_year(found: Found, calendar: Calendar, as_of: date) -> Period:
    return cast(Period, _year(found, calendar))


def _relative(found: Found, calendar: Calendar, as_of: date) -> Period:
    offset = _OFFSETS[found["shift"]] if "shift" in found else -int(found.get("count", 2))
    return calendar.around(_unit(found), calendar.today, offset)


def _current(found: Found, calendar: Calendar, as_of: date) -> Period:
    return calendar.around(_unit(found), calendar.today)


def _recent(found: Found, calendar: Calendar, as_of: date) -> Period:
    unit, count = _unit(found), int(found.get("count", 1))
    if count == 1 and unit in ("year", "fiscal") and "count" not in found:
        unit, count = "month", 12
    return lasting(add(calendar.start_of(unit, calendar.today), -count, unit), count, unit)


def _to_date(found: Found, calendar: Calendar, as_of: date) -> Period:
    period = calendar.until_today(calendar.start_of(_unit(found), calendar.today))
    year = _year(found, calendar, fiscal=_unit(found) == "fiscal")
    return shifted(period, year.start.year - period.start.year, "year") if year else period


def _edge_of_year(found: Found, calendar: Calendar, as_of: date) -> Period:
    unit, count = _unit(found), int(found.get("count", 1))
    year = _year(found, calendar, fiscal=unit in ("quarter", "half")) or calendar.around("year", as_of)
    return lasting(add(year.end, -count, unit) if found["edge"] == "last" else year.start, count, unit)


def _edge_of_month(found: Found, calendar: Calendar, as_of: date) -> Period:
    month = (
        _month(found, calendar, as_of) if "month" in found else _relative(found | {"unit": "month"}, calendar, as_of)
    )
    unit, count = cast(Unit, found["span"]), int(found.get("count", 1))
    return lasting(add(month.end, -count, unit) if found["edge"] == "last" else month.start, count, unit)


def _half_of_month(found: Found, calendar: Calendar, as_of: date) -> Period:
    month = _month(found, calendar, as_of)
    middle = month.start.replace(day=16)
    return Period(start=month.start, end=middle) if found["nth"] == "1" else Period(start=middle, end=month.end)


def _half_of_year(found: Found, calendar: Calendar, as_of: date) -> Period:
    return lasting(add(date(int(found["year"]), 1, 1), int(found["nth"]) - 1, "half"), 1, "half")


def _last_to_date(found: Found, calendar: Calendar, as_of: date) -> Period:
    return shifted(_to_date(found, calendar, as_of), -1, _unit(found))


def _months_ending(found: Found, calendar: Calendar, as_of: date) -> Period:
    count = int(found.get("count", 12))
    end = (_day if "day" in found else _month)(found, calendar, as_of).end
    return Period(start=add(end, -count, "month"), end=end)


def _weekday(found: Found, calendar: Calendar, as_of: date) -> Period:
    yesterday = calendar.today - DAY
    return lasting(yesterday - DAY * ((yesterday.weekday() - WEEKDAYS.index(found["weekday"])) % 7), 1, "day")


def _fixed(count: int, unit: Unit) -> Rule:
    return lambda found, calendar, as_of: _recent({"count": str(count), "unit": unit}, calendar, as_of)


_RULES: list[tuple[str, Rule]] = [
    (r"(?P<year>\d{4}) [-/.] (?P<month>\d\d?) [-/.] (?P<day>\d\d?) ", _day),
    (r"(?P<one>\d\d?) [-/.] (?P<other>\d\d?) [-/.] (?P<short>\d{4}|\d\d) ", _numeric_day),
    (r"DAY(?:(?:-|to) (?P<until>\d\d?) (?:th )?)?(?:of |- )?MONTH(?:OFYEAR|(?P<short>[89]\d) )?", _day),
    (r"MONTH(?:the )?DAY(?:(?:-|to) (?P<until>\d\d?) (?:th )?)?OFYEAR?", _day),
    (r"(?:month of |(?P<shift>last|this) )?MONTH(?:OFYEAR|(?P<short>[89]\d) )?", _month),
    (r"(?:YEAR(?:, |in )?|(?P<which>this|last) year in )MONTH", _month),
    (r"(?P<year>(?:19|20)\d\d) [-/] (?P<month>0?[1-9]|1[0-2]) ", _month),
    (r"(?P<month>0?[1-9]|1[0-2]) [-/] (?P<year>(?:19|20)\d\d) ", _month),
    (r"(?P<nth>[12]) th half of (?P<year>(?:19|20)\d\d) ", _half_of_year),
    (r"PART(?:OFYEAR|SHORTYEAR)?", _part_of_year),
    (r"(?:YEAR|(?P<which>this|last) year )(?:- |, |the )?PART", _part_of_year),
    (r"(?:calendar week|iso week|week|w|cw) (?:number |# )?(?P<count>\d\d?) OFYEAR?", _week),
    (r"YEAR(?:- )?(?:w|week) (?P<count>\d\d?) ", _week),
    (r"YEAR", _whole_year),
    (r"(?P<shift>this|last|next) (?:full |complete |whole )?UNIT", _relative),
    (r"COUNTUNITago ", _relative),
    (r"(?<=start of the )UNIT(?!\d)", _current),
    (r"(?<=the )UNIT(?=so far )", _current),
    (r"(?<=between )DAYand (?P<until>\d\d?) (?:th )?(?:of )?MONTHOFYEAR?", _day),
    (r"UNITbefore (?:last|yesterday) (?!day |week |month |quarter |year )", _relative),
    (r"(?:last|past) COUNT(?:full |complete |whole )?UNIT", _recent),
    (r"past UNIT", _recent),
    (r"(?P<edge>1 th|last) (?:COUNT)?UNIT(?=of )(?:OFYEAR|of the year )", _edge_of_year),
    (r"(?P<edge>1 th|last) (?:COUNT)?(?P<span>day|week) (?:of|in) MONTHOFYEAR?", _edge_of_month),
    (r"(?P<edge>1 th|last) (?:COUNT)?(?P<span>day|week) (?:of|in) (?P<shift>this|last) month ", _edge_of_month),
    (r"(?P<nth>[12]) th half of MONTHOFYEAR?", _half_of_month),
    (r"(?:this )?UNIT(?:- )?to (?:- )?date OFYEAR?", _to_date),
    (r"(?:YEAR)?(?P<unit>[wmqy]|fy)td ", _to_date),
    (r"(?P<unit>[wmqy]|fy)td OFYEAR", _to_date),
    (r"last (?P<unit>[wmqy]|fy)td ", _last_to_date),
    (
        r"(?:(?:last )?COUNTmonth (?:to|ending|ended)|year (?:ending|ended)) (?:in |DAY)?MONTHOFYEAR?(?!\d)",
        _months_ending,
    ),
    (r"(?:last |on )WEEKDAY", _weekday),
    (r"today ", lambda found, calendar, as_of: lasting(calendar.today, 1, "day")),
    (r"yesterday ", _fixed(1, "day")),
    (r"(?:ttm|ltm) ", _fixed(12, "month")),
    (r"(?:last|past) fortnight ", _fixed(2, "week")),
]


@cache
def rules() -> list[tuple[re.Pattern[str], Rule]]:
    def expand(pattern: str) -> str:
        return re.sub("|".join(sorted(_PARTS, key=len, reverse=True)), lambda name: expand(_PARTS[name[0]]), pattern)

    return [(re.compile(expand(pattern)), rule) for pattern, rule in _RULES]
