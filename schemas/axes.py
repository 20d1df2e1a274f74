"""The names that a Query may use beside the registry's own: parts of the date, single records and their fields.

An axis is anything that rows are broken down or filtered by. Its values are always text.
"""

from typing import Literal, NamedTuple, cast, get_args

Grain = Literal["day", "week", "month", "quarter", "year"]
GRAINS: tuple[Grain, ...] = get_args(Grain)
MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
FISCAL_YEAR = "date:fiscal_year"
TIMELINES = (*GRAINS, FISCAL_YEAR)
"""The axes that cut time into buckets. A bucket's value is the ISO date of its first day."""

WEEKDAY, DAY_TYPE, HOUR = "date:weekday", "date:day_type", "date:hour"
CYCLES: dict[str, tuple[str, ...]] = {
    WEEKDAY: ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    DAY_TYPE: ("weekdays", "weekends"),
    HOUR: tuple(f"{hour:02}:00" for hour in range(24)),
}
"""The parts of the date that come round again, each with its values in order."""

DATE_PARTS, HOURS, RECORDS = "date_parts", "hours", "records"
"""The features that a specialist lists in its Catalog, and that a Task may require."""

WEIGHT = "weight:"
"""Before the name of a rate or an average, it names that formula's denominator. Only the stock specialist is asked."""

Aggregate = Literal["sum", "mean", "median", "min", "max", "count"]


class FieldMeasure(NamedTuple):
    """A field aggregated over records, named as in `median:shipments.weight`. A count has no field."""

    aggregate: Aggregate
    table: str
    field: str = ""

    @property
    def name(self) -> str:
        return f"{self.aggregate}:{self.table}.{self.field}"

    @classmethod
    def named(cls, name: str) -> "FieldMeasure | None":
        if ":" not in name:
            return None
        aggregate, _, rest = name.partition(":")
        table, _, field = rest.rpartition(".")
        return cls(cast(Aggregate, aggregate), table, field) if table and aggregate in get_args(Aggregate) else None


class RecordAxis(NamedTuple):
    """One row for each record, for each value of a field, or for each band of it.

    The names are `record:shipments.`, `record:shipments.weight` and, for bands of 5, `record:shipments.weight/5`.
    A band's value is its lower edge.
    """

    table: str
    field: str = ""
    band: int = 0

    @property
    def name(self) -> str:
        return f"record:{self.table}.{self.field}" + (f"/{self.band}" if self.band else "")

    @classmethod
    def named(cls, axis: str) -> "RecordAxis | None":
        if not axis.startswith("record:"):
            return None
        table, _, rest = axis.removeprefix("record:").rpartition(".")
        field, _, band = rest.partition("/")
        found = cls(table, field, int(band) if band.isdecimal() and len(band) < 16 else 0)
        return found if table and found.name == axis else None


def is_of_dates(axis: str) -> bool:
    return axis in TIMELINES or axis in CYCLES


def is_dimension(axis: str) -> bool:
    return not (is_of_dates(axis) or RecordAxis.named(axis))


def is_numeric(axis: str) -> bool:
    """Whether its values are those of a field, or the edges of its bands."""
    records = RecordAxis.named(axis)
    return bool(records and records.field)


def feature_of(axis: str) -> str | None:
    if axis == HOUR:
        return HOURS
    if axis == FISCAL_YEAR or axis in CYCLES:
        return DATE_PARTS
    return RECORDS if RecordAxis.named(axis) else None
