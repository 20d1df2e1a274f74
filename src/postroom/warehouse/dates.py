"""The parts of a date as SQL. Sessions are in the calendar's time zone, so nothing here names one."""

from sqlglot import exp

from postroom.schemas.axes import CYCLES, DAY_TYPE, FISCAL_YEAR, HOUR, WEEKDAY
from postroom.schemas.registry import Calendar

# Engines number the days of the week in three ways, but all name them in English.
_PATTERNS = {
    "duckdb": {WEEKDAY: "%A", HOUR: "%H:00"},
    "postgres": {WEEKDAY: "FMDay", HOUR: "HH24:00"},
    "bigquery": {WEEKDAY: "%A", HOUR: "%H:00"},
    "databricks": {WEEKDAY: "EEEE", HOUR: "HH:00"},
}
_FORMATTERS = {"duckdb": "STRFTIME", "postgres": "TO_CHAR", "databricks": "DATE_FORMAT"}


def date_part(axis: str, moment: exp.Expr, calendar: Calendar, dialect: str) -> exp.Expr:
    """A date for a timeline, and one of its values for a cycle. Null where the moment is."""
    if axis == DAY_TYPE:
        weekday, (weekdays, weekends) = _formatted(WEEKDAY, moment, dialect), CYCLES[DAY_TYPE]
        day_type = exp.case().when(weekday.isin(*CYCLES[WEEKDAY][5:]), exp.convert(weekends))
        return day_type.when(moment.is_(exp.null()).not_(), exp.convert(weekdays))
    if axis in CYCLES:
        return _formatted(axis, moment, dialect)
    if axis == "day":
        return as_date(moment)
    # A fiscal year or quarter is the calendar's, moved by some months.
    offset = calendar.fiscal_year_starts - 1
    months = {FISCAL_YEAR: offset, "quarter": offset % 3}.get(axis, 0)
    unit = {FISCAL_YEAR: "YEAR", "week": "ISOWEEK" if dialect == "bigquery" else "WEEK"}.get(axis, axis.upper())
    start = exp.DateTrunc(this=later(as_date(moment), 0, -months), unit=exp.var(unit))  # type: ignore[no-untyped-call]
    return later(as_date(start), 0, months)


def comparable_with_dates(moment: exp.Expr, dialect: str) -> exp.Expr:
    """A bare column can use its index, but BigQuery will not compare a timestamp with a date."""
    return as_date(moment) if dialect == "bigquery" else moment


def is_past_midnight(moment: exp.Expr, dialect: str) -> exp.Expr:
    return (_as_datetime(moment) if dialect == "bigquery" else moment) > as_date(moment.copy())


def as_date(moment: exp.Expr) -> exp.Expr:
    return exp.Cast(this=moment, to=exp.DataType.build("date"))


def later(day: exp.Expr, days: int, months: int) -> exp.Expr:
    """Where a month is too short for the day, its last."""
    for count, unit in ((months, "MONTH"), (days, "DAY")):
        day = as_date(exp.DateAdd(this=day, expression=exp.convert(count), unit=exp.var(unit))) if count else day
    return day


def _as_datetime(moment: exp.Expr) -> exp.Expr:
    return exp.Cast(this=moment, to=exp.DataType.build("datetime"))


def _formatted(axis: str, moment: exp.Expr, dialect: str) -> exp.Expr:
    pattern = exp.convert(_PATTERNS[dialect][axis])
    if dialect == "bigquery":
        return exp.Anonymous(this="FORMAT_DATETIME", expressions=[pattern, _as_datetime(moment)])
    return exp.Anonymous(this=_FORMATTERS[dialect], expressions=[moment, pattern])
