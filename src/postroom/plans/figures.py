"""What evaluation works on. Figures point at their operands, so every one can be traced to a team's reply."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeVar

from postroom.plans.units import unit_of_difference
from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import Expr, Rows, Scope
from postroom.schemas.query import Comparator, Order, Period, Query, Threshold

Key = tuple[str | None, ...]
"""A row's names, in the order of its axes."""
Role = Literal["shown", "deciding", "support", "total", "searched"]
"""Why a figure is needed. A `total` is taken if it comes with a breakdown, and is never asked for by itself. An
answer can do without rows that are only `searched`."""

RESIDUE = 1e-9
"""A sum smaller than this is what floating point leaves of zero."""


@dataclass(eq=False, slots=True)
class Figure:
    """Never changed once made. It is not frozen, since that takes four times as long for each of many cells."""

    kind: str
    """That of its Fact. `none` is the zero of a sum that has no records."""
    query: int
    measure: str
    value: float
    unit: str
    by: dict[str, str | None]
    team: str | None
    of: tuple["Figure", ...] = ()

    @property
    def is_absent(self) -> bool:
        return self.kind == "none"


At = Callable[[Key], Figure | None]
_Found = TypeVar("_Found")


def once_per_row(work: Callable[[Key], _Found]) -> Callable[[Key], _Found]:
    """Like `functools.cache`, which takes longer to set up than most series take to work out."""
    known: dict[Key, _Found] = {}

    def recalled(key: Key) -> _Found:
        if key not in known:
            known[key] = work(key)
        return known[key]

    return recalled


class Choosing(NamedTuple):
    """How a Query says which rows are wanted."""

    order: Order | None = None
    limit: int | None = None
    per: str | None = None
    having: tuple[Threshold, ...] = ()
    by_team: bool = False
    """Whether the team may leave the other rows out."""


_ALL_ROWS = Choosing()


class Frame(NamedTuple):
    """Where an expression is worked out: in which scope, and for which rows."""

    scope: Scope
    axes: tuple[str, ...] = ()
    role: Role = "shown"
    choosing: Choosing | None = None
    """Set until an expression leaves the scope or the rows of its table."""
    is_open: bool = False
    """Whether the scope waits for names that another step has yet to pick."""

    @property
    def timeline(self) -> str | None:
        for axis in self.axes:
            if axis in TIMELINES:
                return axis
        return None

    def without(self, axes: Collection[str | None]) -> "Frame":
        """The frame whose rows are groups of this one's."""
        return self._replace(axes=tuple(axis for axis in self.axes if axis not in axes), choosing=None)

    def key_in(self, groups: "Frame", key: Key) -> Key:
        """The group that a row belongs to."""
        return tuple(key[self.axes.index(axis)] for axis in groups.axes)

    def named(self, key: Key) -> dict[str, str | None]:
        return dict(zip(self.axes, key, strict=True))

    def admits(self, key: Key) -> bool:
        return all(self.scope.admits(axis, name) for axis, name in zip(self.axes, key, strict=True))

    def query(self, measure: str) -> Query:
        scope, choosing = self.scope, self.choosing or _ALL_ROWS
        return Query(
            measures=[measure],
            filters={names.axis: list(names.values) for names in scope.keep},
            exclude={names.axis: list(names.values) for names in scope.drop},
            by=list(self.axes),
            period=scope.period,
            where=list(scope.where),
            order=choosing.order,
            limit=choosing.limit,
            per=choosing.per,
            having=list(choosing.having),
        )


@dataclass(slots=True)
class Delivery:
    """What a team sent for one measure in one frame."""

    query: int
    team: str
    cells: dict[Key, Figure]
    total_rows: int | None = None
    """Set when the team chose the rows, and said how many passed."""
    is_chosen: bool = False
    """Whether the team chose the rows, so that one which is not here may still have records."""
    is_cut_off: bool = False


class Source(Protocol):
    """The teams' figures. Lowering evaluates a plan against a source that only notes what it is asked."""

    unconfirmed: Collection[str]
    """The teams that did not say which scope they applied."""

    def fetch(self, measure: str, frame: Frame) -> Sequence[Delivery] | None:
        """One for each of the measure's parts, or None if a part did not arrive."""

    def dates(self, measure: str) -> Period | None:
        """The days that its table covers, if they are known."""

    def names(self, measure: str, dimension: str) -> Sequence[str]:
        """Every value that the dimension is known to have."""


def nothing(key: Key) -> None:
    return None


@dataclass(eq=False, slots=True)
class Series:
    """An expression's figure for each row."""

    expr: Expr
    frame: Frame
    keys: Collection[Key] = ()
    """The rows that have records."""
    at: At = nothing
    is_known: bool = True
    """False if a figure that it needs did not arrive. Then nothing can be said of it, not even that it has no data."""
    parts: dict[str, "Series"] = field(default_factory=dict)
    """What it is worked out from and what is worked out beside it, such as `new`, `old` and `percent` for a change."""
    table: "Table | None" = None
    """The rows that it sums up."""
    deliveries: Sequence[Delivery] = ()
    zero: At = nothing
    """For a row that has no figure to show, yet counts as zero: a change or an average with no records behind it."""

    @classmethod
    def made_of(cls, expr: Expr, frame: Frame, at: At, **parts: "Series") -> "Series":
        """It has the rows of all its parts, and is known if they all are."""
        keys = dict.fromkeys(key for part in parts.values() for key in part.keys if len(key) == len(frame.axes))
        deliveries = [each for part in parts.values() for each in part.deliveries]
        is_known = all(part.is_known for part in parts.values())
        return cls(expr, frame, keys, once_per_row(at), is_known, parts, deliveries=deliveries)

    def counted(self, key: Key) -> Figure | None:
        """The figure as it enters a sum or an average."""
        return self.at(key) or self.zero(key)

    def found(self, key: Key = ()) -> Figure | None:
        """The figure, unless it only stands for the lack of records."""
        figure = self.at(key)
        return None if figure is None or figure.kind == "none" else figure


@dataclass(eq=False, slots=True)
class Table:
    """Some columns, and the rows that were chosen."""

    frame: Frame
    rows: Rows | None
    columns: list[Series]
    keys: list[Key] = field(default_factory=list)
    """In the order to show."""
    contenders: list[Key] = field(default_factory=list)
    """The rows that the last ranking chose from, in its order."""
    total_rows: int | None = None
    """How many passed the tests. Unknown if a team sent only some and did not say."""
    is_known: bool = True
    deciders: dict[Expr, Series] = field(default_factory=dict)
    """The figures by which the rows were tested and ranked."""
    is_tied: bool = False
    """Whether a row beyond the limit has the same figure as the last one within it."""
    nameless: str | None = None
    """The axis whose row with no name would have taken a place in the ranking."""
    unranked: int = 0
    """How many rows had records, but no figure to rank them by."""
    totals: list[Series] = field(default_factory=list)
    """The columns over the whole scope, where they can be had."""
    sums: list[tuple[Series, Figure, Figure | None]] = field(default_factory=list)
    """For each column that adds up: the sum of the rows that were picked, and its share if the column is one."""


def passes(left: float, comparator: Comparator, right: float) -> bool:
    """A thousand times 0.1 is "at least 100", though the sum is a hair short."""
    if math.isclose(left, right, rel_tol=1e-13, abs_tol=RESIDUE):
        return comparator in ("=", ">=", "<=")
    return comparator[0] == (">" if left > right else "<")


def derived(kind: str, value: float, unit: str, *operands: Figure) -> Figure | None:
    """It takes its measure, scope and row from the first operand."""
    first, teams = operands[0], {operand.team for operand in operands}
    team = first.team if len(teams) == 1 else None
    if not math.isfinite(value):
        return None
    return Figure(kind, first.query, first.measure, value, unit, first.by, team, operands)


def subtract(new: Figure | None, old: Figure | None) -> Figure | None:
    if new is None or old is None:
        return None
    change = 0.0 if passes(new.value, "=", old.value) else new.value - old.value
    return derived("change", change, unit_of_difference(new.unit or old.unit), new, old)


def change_in_percent(new: Figure | None, old: Figure | None) -> Figure | None:
    """A percentage of a percentage misleads, and one of a loss has no agreed sign."""
    change = subtract(new, old)
    if not (change and new and old) or new.unit == "percent" or old.value < RESIDUE:
        return None
    return derived("change_pct", change.value / old.value, "percent", new, old)


def divide(kind: str, top: Figure | None, bottom: Figure | None, unit: str) -> Figure | None:
    if top is None or bottom is None or abs(bottom.value) < RESIDUE:
        return None
    return derived(kind, top.value / bottom.value, unit, top, bottom)
