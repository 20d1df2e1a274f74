"""A scope to compute, and the figures computed for it. Public: both appear in Answers, Tasks and Replies."""

from datetime import date
from typing import Literal

from pydantic import Field

from postroom.schemas.axes import DATE_PARTS, RECORDS, FieldMeasure, feature_of, is_dimension
from postroom.schemas.axes import GRAINS as GRAINS
from postroom.schemas.axes import Grain as Grain
from postroom.schemas.base import IS_EMPTY, IS_NULL, Value

Direction = Literal["asc", "desc"]
Comparator = Literal[">", ">=", "<", "<=", "="]

MAX_ROWS = 1_000
"""The most rows an Answer holds for one query."""
MAX_TASK_ROWS = 10_000
"""The most rows a task may ask for, when rows from several tables must be ranked together."""
MAX_EXPORT_ROWS = 200_000
"""The most rows of one table that can be fetched, a task's worth at a time."""


class Period(Value):
    """Whole days in the registry's time zone."""

    start: date
    end: date
    """The first day after the period."""

    # Scopes are compared and hashed all the time, and pydantic's own methods take several times as long.
    def __eq__(self, other: object) -> bool:
        return self.__dict__ == other.__dict__ if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.start, self.end))


class Order(Value):
    measure: str
    direction: Direction


class Threshold(Value):
    """Keeps the rows whose measure passes. Percentages are fractions."""

    measure: str
    op: Comparator
    value: float


class Condition(Value):
    """Keeps the single records whose field passes. Percentages are fractions."""

    table: str
    field: str
    op: Comparator
    value: float


class Query(Value):
    """Measures over one scope."""

    measures: list[str]
    filters: dict[str, list[str]] = {}
    """Dimension to the values to keep, in their canonical spelling."""
    exclude: dict[str, list[str]] = {}
    """Dimension to the values to leave out. Rows with no value stay in."""
    by: list[str] = []
    """Dimensions, and at most one of day, week, month, quarter and year."""
    period: Period | None = None
    """Null means all dates."""
    order: Order | None = Field(None, exclude_if=IS_NULL)
    """Without one, a trend is in time order and other rows run from the first measure's largest value down."""
    limit: int | None = Field(None, exclude_if=IS_NULL)
    offset: int | None = Field(None, exclude_if=IS_NULL)
    """How many rows to skip before `limit` applies. Only the stock specialist is sent one."""
    per: str | None = Field(None, exclude_if=IS_NULL)
    """One of `by`, within each value of which `limit` applies: "the top 3 in each region"."""
    having: list[Threshold] = Field(default_factory=list, exclude_if=IS_EMPTY)
    """Applied before `limit`. Here and in `order`, a measure need not be one of `measures`."""
    where: list[Condition] = Field(default_factory=list, exclude_if=IS_EMPTY)
    """Sent only to a specialist whose Catalog lists the feature `records`."""
    total_rows: int | None = Field(None, exclude_if=IS_NULL)
    """In a result: how many rows passed `having`, before any limit."""

    @property
    def grain(self) -> Grain | None:
        return next((grain for grain in GRAINS if grain in self.by), None)

    @property
    def dimensions(self) -> set[str]:
        """Every dimension that a table needs in order to answer this query."""
        return set(filter(is_dimension, self.axes))

    @property
    def axes(self) -> set[str]:
        """All that it filters or breaks down by."""
        return {*self.filters, *self.exclude, *self.by}

    @property
    def features(self) -> set[str]:
        """What a specialist must know, beyond version 1, to compute it."""
        needed = {RECORDS} if self.where or any(map(FieldMeasure.named, self.needed_measures)) else set()
        for axis in (*self.filters, *self.exclude):
            if feature := DATE_PARTS if axis in GRAINS else feature_of(axis):
                needed.add(feature)
        needed.update(filter(None, map(feature_of, self.by)))
        return needed

    @property
    def needed_measures(self) -> list[str]:
        """The measures asked for, then those that only rank or filter the rows."""
        needed = dict.fromkeys(self.measures)
        if self.order:
            needed[self.order.measure] = None
        for threshold in self.having:
            needed[threshold.measure] = None
        return list(needed)


class Fact(Value):
    """One figure. No rows, a null or a zero denominator give no `value`, never a zero."""

    kind: str = "value"
    """`value` for a figure asked for. The others support it or are worked out from it: see docs/answers.md."""
    query: int = 0
    """An index into the `queries` beside it."""
    measure: str
    value: float
    """Percentages are fractions."""
    unit: str = ""
    """A currency code, `percent`, `points` (a difference of percentages), `ratio`, `count` or a noun."""
    by: dict[str, str | None] = {}
    """Dimension to value, null for rows that have none; a grain to the ISO date of its first day."""
    team: str | None = None
    """The team that computed it."""
    of: list[int] = Field(default_factory=list, exclude_if=IS_EMPTY)
    """The operands' indexes in `facts`: [new, old] for a change, [part, whole] for a share or ratio."""
