"""The plan: the one form that a question has between being read and being answered.

It is a closed algebra over the registry's measures, with no joins and no SQL. A figure (`Expr`) is worked out for each
row of some axes, inside a scope. `Rows` pick and order those rows. A `Show` puts the two together as one table.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, Literal, TypeVar, cast, get_args

from pydantic import Field as Constraint

from postroom.schemas.axes import Aggregate, FieldMeasure
from postroom.schemas.query import Comparator, Condition, Period

End = Literal["high", "low", "best", "worst"]
"""Best and worst stay as they were asked, since their direction changes with the measure."""
Chart = Literal["bar", "stacked bar", "line", "area", "pie", "histogram", "table"]
Operator = Literal["+", "-", "*", "/", "%"]
Summary = Literal["mean", "median", "sum", "count", "overall"]
Node = TypeVar("Node")


@dataclass(frozen=True, slots=True)
class Names:
    axis: str
    values: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Scope:
    """Which records count. It narrows the scope around it, and replaces its period and its names of the same axis."""

    keep: tuple[Names, ...] = ()
    drop: tuple[Names, ...] = ()
    period: Period | None = None
    where: tuple[Condition, ...] = ()
    among: tuple["Rows", ...] = ()
    """Keeps the names that these rows come to."""
    outside: tuple["Rows", ...] = ()
    """Drops them."""
    alone: bool = False
    """Ignores the scope around it."""

    def kept(self, axis: str) -> tuple[str, ...]:
        return next((names.values for names in self.keep if names.axis == axis), ())

    def dropped(self, axis: str) -> tuple[str, ...]:
        return next((names.values for names in self.drop if names.axis == axis), ())

    def admits(self, axis: str, name: str | None) -> bool:
        """Whether its lists of names let this one through."""
        is_kept = all(name in names.values for names in self.keep if names.axis == axis)
        return is_kept and name not in self.dropped(axis)

    def without(self, *axes: str) -> "Scope":
        """With no filter of any kind on these axes."""
        return replace(
            self,
            keep=tuple(names for names in self.keep if names.axis not in axes),
            drop=tuple(names for names in self.drop if names.axis not in axes),
            among=tuple(rows for rows in self.among if axes_of(rows)[0] not in axes),
            outside=tuple(rows for rows in self.outside if axes_of(rows)[0] not in axes),
        )

    def narrowed(self, inner: "Scope") -> "Scope":
        if inner.alone or self is EVERYTHING or self == EVERYTHING:
            return inner
        outer = self.without(*(names.axis for names in inner.keep)) if inner.keep else self
        dropped = {names.axis: (*outer.dropped(names.axis), *names.values) for names in inner.drop}
        return Scope(
            keep=(*outer.keep, *inner.keep),
            drop=(
                *(names for names in outer.drop if names.axis not in dropped),
                *(Names(axis, tuple(dict.fromkeys(values))) for axis, values in dropped.items()),
            ),
            period=inner.period or outer.period,
            where=tuple(dict.fromkeys((*outer.where, *inner.where))),
            among=(*outer.among, *inner.among),
            outside=(*outer.outside, *inner.outside),
            alone=self.alone,
        )


EVERYTHING = Scope()


@dataclass(frozen=True, slots=True)
class Measure:
    """One of the registry's measures."""

    name: str
    op: Literal["measure"] = "measure"


@dataclass(frozen=True, slots=True)
class Field:
    """An aggregate over a table's single records. A count has no field."""

    aggregate: Aggregate
    table: str
    field: str = ""
    op: Literal["field"] = "field"

    @property
    def name(self) -> str:
        return FieldMeasure(self.aggregate, self.table, self.field).name


@dataclass(frozen=True, slots=True)
class Number:
    """Percentages are fractions."""

    value: Annotated[float, Constraint(allow_inf_nan=False)]
    op: Literal["number"] = "number"


@dataclass(frozen=True, slots=True)
class Within:
    """A figure in a scope of its own."""

    scope: Scope
    of: "Expr"
    op: Literal["within"] = "within"


@dataclass(frozen=True, slots=True)
class Arith:
    """`%` divides, and gives the result as a percentage."""

    operator: Operator
    left: "Expr"
    right: "Expr"
    op: Literal["arith"] = "arith"


@dataclass(frozen=True, slots=True)
class Change:
    """A figure in the scope `new` minus the same figure in the scope `old`."""

    of: "Expr"
    old: Scope
    new: Scope = EVERYTHING
    relative: bool = False
    """Whether it stands for the change in percent."""
    whole: Period | None = None
    """All of the earlier period, when only its first days are compared. It is given as a second figure."""
    op: Literal["change"] = "change"


@dataclass(frozen=True, slots=True)
class Share:
    """A figure within `part`, as a share of the figure without it and summed `across` these axes of the rows."""

    of: "Expr"
    part: Scope = EVERYTHING
    across: tuple[str, ...] = ()
    op: Literal["share"] = "share"


@dataclass(frozen=True, slots=True)
class Over:
    """One figure for many rows. `overall` is the figure for all of them at once, which for a rate is no mean."""

    summary: Summary
    rows: "Rows"
    of: "Expr"
    op: Literal["over"] = "over"


@dataclass(frozen=True, slots=True)
class Along:
    """Along the rows' timeline: the running total, the mean of the last `length` rows, or the change on the last."""

    course: Literal["running", "rolling", "change"]
    of: "Expr"
    length: int = 1
    op: Literal["along"] = "along"


@dataclass(frozen=True, slots=True)
class Test:
    """Compares two figures."""

    left: "Expr"
    comparator: Comparator
    right: "Expr"


@dataclass(frozen=True, slots=True)
class All:
    """A row for each combination of the axes' values."""

    axes: tuple[str, ...]
    op: Literal["all"] = "all"


@dataclass(frozen=True, slots=True)
class Where:
    """The rows that pass a test."""

    rows: "Rows"
    test: Test
    op: Literal["where"] = "where"


@dataclass(frozen=True, slots=True)
class Top:
    """The rows in order of a figure or, with none, of their names and dates."""

    rows: "Rows"
    by: "Expr | None"
    end: End = "high"
    limit: int | None = None
    skip: int = 0
    """How many rows come before the first that is wanted: 1 for "the second highest"."""
    per: str | None = None
    """An axis within each value of which the rows are ranked."""
    op: Literal["top"] = "top"


Leaf = Measure | Field
Expr = Measure | Field | Number | Within | Arith | Change | Share | Over | Along
Rows = All | Where | Top


@dataclass(frozen=True, slots=True)
class Show:
    """One table or, with no rows, one figure for each column."""

    columns: tuple[Expr, ...]
    scope: Scope = EVERYTHING
    rows: Rows | None = None
    whether: Test | None = None
    """A question of yes or no, which is answered first."""
    premise: Literal["higher", "lower"] | None = None
    """What a "why" takes for granted. The answer checks it, and offers no cause."""
    chart: Chart | None = None
    explain: Literal["why", "overview"] | None = None
    """`why` searches the dimensions, or those of `rows`, for where its one change lies. `overview` sets each column
    against the period before and the year before."""

    @property
    def axes(self) -> tuple[str, ...]:
        return axes_of(self.rows) if self.rows else ()


Plan = tuple[Show, ...]


def axes_of(rows: Rows) -> tuple[str, ...]:
    return rows.axes if isinstance(rows, All) else axes_of(rows.rows)


def layers_of(rows: Rows | None) -> list[Where | Top]:
    """What is done to all the rows, in the order in which it is done."""
    return [] if rows is None or isinstance(rows, All) else [*layers_of(rows.rows), rows]


def tests_of(rows: Rows | None) -> list[Test]:
    return [layer.test for layer in layers_of(rows) if isinstance(layer, Where)]


def is_limited(rows: Rows | None) -> bool:
    """Whether a ranking keeps only some of them."""
    return any(isinstance(layer, Top) and layer.limit for layer in layers_of(rows))


def layered(axes: tuple[str, ...], layers: list[Where | Top]) -> Rows:
    rows: Rows = All(axes)
    for layer in layers:
        rows = replace(layer, rows=rows)
    return rows


def core_of(expr: Expr) -> Expr:
    """The figure that a change, a share, an average or a running total is of."""
    return core_of(expr.of) if isinstance(expr, Change | Share | Over | Along | Within) else expr


def walk(node: object) -> list[object]:
    """The node, or the nodes of a tuple, and all that they hold, outermost first."""
    found: list[object] = []
    _gather(node, found)
    return found


def _gather(node: object, found: list[object]) -> None:
    if type(node) is tuple:
        for child in node:
            _gather(child, found)
        return
    found.append(node)
    for name in _BRANCHES.get(type(node), ()):
        if child := getattr(node, name):
            _gather(child, found)


def leaves_of(node: object) -> list[Leaf]:
    if isinstance(node, Leaf):
        return [node]
    return list(dict.fromkeys([each for each in walk(node) if isinstance(each, Leaf)]))


def rewritten(node: Node, rule: Callable[[Any], object | None]) -> Node:
    """With each part for which the rule gives a replacement replaced, outermost first."""
    if (replacement := rule(node)) is not None:
        return cast(Node, replacement)
    if isinstance(node, tuple):
        return cast(Node, tuple(rewritten(child, rule) for child in node))
    changes = {name: rewritten(child, rule) for name in _BRANCHES.get(type(node), ()) if (child := getattr(node, name))}
    return cast(Node, replace(cast(Any, node), **changes)) if changes else node


def substituted(node: Node, old: object, new: object) -> Node:
    return rewritten(node, lambda each: new if each == old else None)


STEP_FIELDS = frozenset({"of", "left", "right", "by", "rows", "columns", "among", "outside"})
"""The fields that hold figures or rows."""
_OTHER_BRANCHES = frozenset({"scope", "old", "new", "part", "test", "whether", "keep", "drop", "where"})
KINDS_OF_NODE: tuple[type, ...] = (Show, Scope, Names, Test, *get_args(Expr), *get_args(Rows))
_BRANCHES = {
    kind: [field.name for field in fields(kind) if field.name in STEP_FIELDS | _OTHER_BRANCHES]
    for kind in KINDS_OF_NODE
}
