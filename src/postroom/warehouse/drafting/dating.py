"""What dates a table's rows: a column of dates, or a year with perhaps a quarter, a month and a day beside it."""

import re
from datetime import UTC
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from postroom.schemas.axes import MONTHS_IN
from postroom.warehouse.drafting.headers import Sense
from postroom.warehouse.drafting.names import unused
from postroom.warehouse.drafting.sources import Column, Source
from postroom.warehouse.files.load import PERIOD, quoted
from postroom.warehouse.files.periods import Grain, month_names, span_of
from postroom.warehouse.files.spellings import ISO_DATE, literal

_YEARS = range(1900, 2101)
_TELLING_MONTHS = 6
_QUALIFIERS = {"calendar", "report", "reporting", "order", "sales", "invoice", "name", "number", "num", "no", "id"}
_USUAL_ZONES = (
    *("UTC", "Europe/London", "Europe/Berlin", "Europe/Helsinki", "America/New_York", "America/Chicago"),
    *("America/Denver", "America/Los_Angeles", "America/Sao_Paulo", "Asia/Dubai", "Asia/Kolkata", "Asia/Singapore"),
    *("Asia/Tokyo", "Australia/Sydney", "Pacific/Auckland"),
)


class Dating(NamedTuple):
    name: str
    """The column that the registry names."""
    parts: tuple[Column, ...]
    formula: str | None = None
    """Set where the table's `sql` has to make that column."""
    grain: Grain = "day"

    @property
    def sql(self) -> str:
        return self.formula or quoted(self.name)

    @property
    def day(self) -> str:
        return f"CAST({self.sql} AS DATE)"


def dating_of(source: Source) -> Dating | None:
    """A date such as that of a birth or a deadline comes after a year column."""
    if source.options.unpivot:
        [period] = (column for column in source.columns if column.name == PERIOD)
        is_dated = period.kind == "date"
        return (
            Dating(PERIOD, (period,), None, source.grain_across or "day") if is_dated else _from_parts(source, period)
        )
    dates = sorted(
        (column for column in source.columns if column.kind == "date" and column.filled),
        key=lambda each: (
            each.header.mentions("later"),
            each.filled * 2 < source.rows,
            each.header.sense is Sense.PERIOD,
        ),
    )
    first = Dating(dates[0].name, (dates[0],), None, _grain(source, dates[0])) if dates else None
    if dates and not dates[0].header.mentions("later"):
        return first
    return _from_text(source) or _from_parts(source, None) or first


def zone_of(sources: list[Source]) -> str | None:
    """A time zone that has all the offsets that times were written with, so that each stays on the day it shows."""
    offsets = {each for source in sources for each in source.offsets if each[0]}
    if not offsets:
        return "UTC"

    def fits(name: str) -> bool:
        local = ((moment.replace(tzinfo=UTC).astimezone(ZoneInfo(name)), ahead) for moment, ahead in offsets)
        return all(
            (offset := moment.utcoffset()) is not None and offset.total_seconds() == ahead for moment, ahead in local
        )

    return next(filter(fits, _USUAL_ZONES), None) or next(filter(fits, sorted(available_timezones())), None)


def _grain(source: Source, column: Column) -> Grain:
    """Under a header that names no period, a few dates may all be the first of a month by chance."""
    is_first, months, span = source.one(
        f"bool_and({column.sql} = date_trunc('month', {column.sql}))",
        f"list(DISTINCT month({column.sql})) FILTER ({column.sql} NOTNULL)",
        f"date_diff('month', min({column.sql}), max({column.sql}))",
    )
    header = column.header
    if not is_first or header.has("day") or "week" in header.words:
        return "day"
    grain: Grain = "year" if months == [1] else "quarter" if set(months) <= {1, 4, 7, 10} else "month"
    is_unbroken = span == (column.distinct - 1) * MONTHS_IN[grain]
    if header.sense is Sense.PERIOD:
        return grain if is_unbroken and column.distinct > 1 and not header.has("month") else "month"
    return grain if is_unbroken and column.distinct >= _TELLING_MONTHS else "day"


def _from_text(source: Source) -> Dating | None:
    """Quarters such as Q1 2026, and the dates that a Parquet file holds as text."""
    for column in source.columns:
        if column.type != "VARCHAR" or not column.filled or column.unreadable or column.header.sense is Sense.KEY:
            continue
        cell, year = column.sql, rf"regexp_extract({column.sql}, '\d{{4}}')::INT"
        quarter = rf"regexp_extract({cell}, '[Qq]([1-4])', 1)::INT"
        spellings: dict[str, tuple[str, Grain]] = {
            f"{ISO_DATE}([ T][0-9:.]+)?": (f"CAST({cell} AS TIMESTAMP)", "day"),
            r"\d{4}-\d\d": (f"CAST({cell} || '-01' AS DATE)", "month"),
            r"(?i)\d{4}\W?Q[1-4]|Q[1-4]\W?\d{4}": (f"make_date({year}, {quarter} * 3 - 2, 1)", "quarter"),
        }
        fits = source.one(*(f"bool_and(regexp_full_match({cell}, {literal(each)}))" for each in spellings))
        for (formula, grain), is_fit in zip(spellings.values(), fits, strict=True):
            if is_fit and "fiscal" not in column.header.words and (made := _made(source, (column,), formula, grain)):
                return made
    return None


def _from_parts(source: Source, across: Column | None) -> Dating | None:
    """`across` holds the headers of a column for each month or quarter."""
    year = _part(source, "year")
    if across and not year:
        return _from_title(source, across)
    if not (year and year.is_whole and year.low in _YEARS and year.high in _YEARS):
        return None
    within = across or _part(source, "month") or _part(source, "quarter")
    if not within:
        return _made(source, (year,), f"make_date({year.sql}::INT, 1, 1)", "year")
    grain: Grain = (source.grain_across or "month") if across else "month" if within.header.has("month") else "quarter"
    if not (month := _month_number(source, within, grain)):
        return None
    if grain == "month" and (day := _part(source, "day")) and day.is_whole:
        return _made(source, (year, within, day), f"make_date({year.sql}::INT, {month}, {day.sql}::INT)", "day")
    return _made(source, (year, within), f"make_date({year.sql}::INT, {month}, 1)", grain)


def _from_title(source: Source, across: Column) -> Dating | None:
    """Months from January on, in a file such as Budget 2026. A fiscal year's months lie in two years."""
    years = set(re.findall(r"(?<![\dY])20\d\d(?!\d)", source.title))
    [(first,)] = source.all(f"SELECT {across.sql} FROM {source.sql} LIMIT 1")
    span, month = span_of(first), _month_number(source, across, source.grain_across or "month")
    if len(years) != 1 or not (span and span.month == 1 and month):
        return None
    return _made(source, (across,), f"make_date({years.pop()}, {month}, 1)", span.grain)


def is_part_of_date(column: Column, *units: str) -> bool:
    """Year and Order Year are the year of the row, and Year Built and Fiscal Year are not."""
    return column.header.has(*units) and set(column.header.without(*units)) <= _QUALIFIERS


def _part(source: Source, unit: str) -> Column | None:
    return next((column for column in source.columns if column.filled and is_part_of_date(column, unit)), None)


def _month_number(source: Source, column: Column, grain: Grain) -> str | None:
    if column.distinct > 24:
        return None
    if grain == "quarter":
        return f"regexp_extract({column.sql}::VARCHAR, '[1-4]')::INT * 3 - 2"
    values = {str(value).lower() for value in source.values(column)}
    if column.is_whole or all(map(str.isdigit, values)):
        return f"{column.sql}::INT"
    names = next((names for names in month_names() if values <= set(names)), None)
    if names:
        return f"list_position([{', '.join(map(literal, names))}], lower({column.sql}))"
    spans = {value: span.month for value in sorted(values) if (span := span_of(value)) and not span.year}
    cases = " ".join(f"WHEN {literal(value)} THEN {month}" for value, month in spans.items())
    return f"CASE lower({column.sql}) {cases} END" if len(spans) == len(values) else None


def _made(source: Source, parts: tuple[Column, ...], formula: str, grain: Grain) -> Dating | None:
    [dated] = source.one(f"count(TRY({formula}))")
    name = unused("date", [column.name.lower() for column in source.columns])
    return Dating(name, parts, formula, grain) if dated == max(part.filled for part in parts) else None
