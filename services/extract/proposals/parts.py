"""Takes a plan apart into the things that it asserts about the question, each of which some words must stand for."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from postroom.language.calendar import EARLIEST, bucket
from postroom.language.describe import period_name, value_name
from postroom.plans.describe import describe_test, name_of
from postroom.plans.units import direction_of, is_better_higher
from postroom.schemas.axes import TIMELINES, RecordAxis
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Expr,
    Field,
    Measure,
    Names,
    Number,
    Over,
    Plan,
    Scope,
    Share,
    Show,
    Test,
    Top,
    walk,
)
from postroom.schemas.query import Comparator, Period
from postroom.services.extract.grammar.phrases import Attribute
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.meaning.periods import before
from postroom.services.extract.proposals.dates import so_far

Sense = tuple[Hashable, ...]
"""What a word and a part of a plan can have in common, such as ("axis", "brand") or ("rank", "high")."""

MIRRORED: dict[Comparator, Comparator] = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "=": "="}
SUBJECTS = ("measure", "name", "period")
"""The kinds of part that say what a question is about."""
_OPERATIONS = {"+": ["plus"], "-": ["minus"], "*": ["times"], "/": ["ratio"], "%": ["ratio", "share"]}
_EXTREMES = {"max": "high", "min": "low"}


@dataclass(frozen=True)
class Part:
    kind: str
    """`measure`, `axis`, `name`, `period`, `number` or `step`."""
    senses: frozenset[Sense]
    """A word with any of these stands for it."""
    key: str
    """What the model calls it in a quote."""
    label: str
    """What the asker would call it."""
    is_free: bool = False
    """Whether it needs no words, as the order of the rows does not."""
    sides: tuple[object, object] | None = None
    """Those of a test between two figures."""


def _part(kind: str, key: str, label: str, *senses: Sense, is_free: bool = False) -> Part:
    return Part(kind, frozenset(senses), key, label, is_free)


def parts_of(plan: Plan, context: Context) -> list[Part]:
    return list(dict.fromkeys(part for show in plan for part in _Parts(show, context).within(show)))


def parts_in(piece: object, context: Context) -> list[Part]:
    """Those of a figure or a scope, taken by itself."""
    return list(_Parts(Show(()), context).within(piece))


class _Parts:
    def __init__(self, show: Show, context: Context) -> None:
        self._show, self._context, self._registry = show, context, context.vocabulary.registry
        nodes = list(walk(show))
        axes = [axis for each in nodes if isinstance(each, All) for axis in each.axes]
        axes += [each.axis for each in nodes if isinstance(each, Names)]
        self._lists_records = any((axis := RecordAxis.named(each)) and not axis.field for each in axes)
        self._scopes = [each for each in nodes if isinstance(each, Scope)]
        self._changes = [each for each in nodes if isinstance(each, Change)]

    def within(self, piece: object) -> Iterator[Part]:
        for node in walk(piece):
            yield from self._of(node)

    def _of(self, node: object) -> Iterator[Part]:
        match node:
            case Show(explain=str(explain)):
                yield _part("step", explain, explain, (explain,), is_free=explain == "overview")
            case Measure():
                yield _part("measure", node.name, name_of(node, self._registry), ("measure", node))
            case Field():
                yield from self._field(node)
            case All():
                yield from (part for axis in node.axes for part in self._axis(axis))
            case Scope():
                yield from self._scope(node)
            case Top():
                yield from self._top(node)
            case Test():
                yield self._test(node)
            case _:
                yield from self._step(node)

    def _step(self, node: object) -> Iterator[Part]:
        match node:
            case Arith():
                yield from self._arithmetic(node)
            case Change():
                yield _part("step", "change", "a comparison", ("change",), is_free=bool(self._show.explain))
            case Share():
                yield _part("step", "share", "a share", ("share",))
            case Over():
                is_free = node.summary in ("sum", "overall")
                yield _part("step", "over", f"the {name_of(node, self._registry)}", (node.summary,), is_free=is_free)
            case Along():
                yield _part("step", "along", f"the {name_of(node, self._registry)}", (node.course,))
                yield from [_number(node.length)] if node.course == "rolling" else []

    def _field(self, field: Field) -> Iterator[Part]:
        yield self._attribute(field.table, field.field)
        label = f"the {name_of(field, self._registry)}"
        if field.aggregate in _EXTREMES and not self._lists_records:
            yield _part("step", "field", label, ("rank", _EXTREMES[field.aggregate]))
        elif field.aggregate in ("mean", "median"):
            yield _part("step", "field", label, (field.aggregate,), is_free=self._lists_records)

    def _attribute(self, table: str, field: str) -> Part:
        label = self._registry.dimension_label(RecordAxis(table, field).name)
        return _part("measure", f"{table}.{field}", label, ("measure", Attribute(table, field)))

    def _axis(self, axis: str) -> Iterator[Part]:
        label = self._registry.dimension_label(axis)
        if (records := RecordAxis.named(axis)) and records.field:
            yield self._attribute(records.table, records.field)
            yield _part("step", axis, f"by {label}", ("bands",), is_free=True)
            yield from [replace(_number(records.band), is_free=True)] if records.band else []
        else:
            # Names that she listed are shown side by side, and a record with its date.
            is_listed = any(scope.kept(axis) for scope in self._scopes)
            is_free = is_listed or (self._lists_records and (axis == "day" or bool(records)))
            yield _part("axis", axis, label, ("axis", axis), is_free=is_free)

    def _scope(self, scope: Scope) -> Iterator[Part]:
        for role, lists in (("kept", scope.keep), ("dropped", scope.drop)):
            for axis, value in ((names.axis, value) for names in lists for value in names.values):
                if axis in TIMELINES:
                    yield self._period(bucket(axis, value))
                else:
                    label = f"{self._registry.dimension_label(axis)} {value_name(axis, value, self._registry)}"
                    yield _part("name", value, label, (role, axis, value))
        if scope.drop or scope.outside:
            yield _part("step", "drop", "an exclusion", ("without",))
        if scope.period:
            yield self._period(scope.period, is_free=self._is_the_period_before(scope))
        for condition in scope.where:
            yield self._attribute(condition.table, condition.field)
            senses = frozenset(
                {
                    ("bound", condition.op, condition.value),
                    ("condition", condition.field, condition.op, condition.value),
                }
            )
            yield replace(_number(condition.value), senses=senses)

    def _period(self, period: Period, *, is_free: bool = False) -> Part:
        sense, label = ("period", so_far(period, self._context.calendar)), period_name(period, self._registry)
        return _part("period", f"{period.start}/{period.end}", label, sense, is_free=is_free)

    def _is_the_period_before(self, scope: Scope) -> bool:
        """It is what a change is measured against when she names no other."""
        calendar = self._context.calendar
        later = (change.new.period or self._show.scope.period for change in self._changes if change.old is scope)
        return any(period and period.start > EARLIEST and before(period, calendar) == scope.period for period in later)

    def _top(self, top: Top) -> Iterator[Part]:
        end = "high" if direction_of(top.end, top.by, self._registry) == "desc" else "low"
        senses: list[Sense] = [("edge", end)]
        if top.by:
            is_best = (end == "high") == is_better_higher(top.by, self._registry)
            senses = [
                ("rank of change" if _is_a_change(top.by) else "rank", end),
                ("rank", "best" if is_best else "worst"),
            ]
        label = f"the {end}est {name_of(top.by, self._registry) if top.by else 'in order'}"
        yield _part("step", "top", label, *senses, is_free=not top.limit)
        if top.limit:
            yield replace(_number(top.limit), is_free=True)
        if top.skip:
            yield _part("number", str(top.skip), f"place {top.skip + 1}", ("place", top.skip + 1))

    def _test(self, test: Test) -> Part:
        label, comparator = describe_test(test, self._registry), test.comparator
        direction = {">": "up", "<": "down", "=": "level"}[comparator[0]]
        is_good = (direction == "up") == is_better_higher(test.left, self._registry)
        leads = [direction, "better" if is_good else "worse"]
        if not isinstance(test.right, Number):
            part = _part("step", "where", label, *(("than", each) for each in leads))
            return replace(part, sides=(test.left, test.right))
        value = test.right.value
        if not _is_a_change(test.left):
            zero: list[Sense] = [("loss",)] if comparator == "<" else [] if comparator == ">" else [("none",)]
            part = _part("number", f"{value:g}", label, ("bound", comparator, value), *([] if value else zero))
            return part if value else replace(part, kind="step", key="where", is_free=comparator == ">")
        if value:
            bounds = ("bound", comparator, value), ("bound", MIRRORED[comparator], -value)
            return _part("number", f"{value:g}", label, *bounds)
        part = _part("step", "where", label, *((kind, each) for kind in ("move", "than") for each in leads))
        if not isinstance(test.left, Change):
            return part
        new = test.left.new
        return replace(part, sides=(replace(new, period=new.period or self._show.scope.period), test.left.old))

    def _arithmetic(self, sum_: Arith) -> Iterator[Part]:
        senses = ((each,) for each in _OPERATIONS[sum_.operator])
        yield _part("step", "arith", name_of(sum_, self._registry), *senses)
        yield from (_number(each.value) for each in (sum_.left, sum_.right) if isinstance(each, Number))


def _number(value: float) -> Part:
    return _part("number", f"{value:g}", f"{value:,g}", ("number", value))


def _is_a_change(figure: Expr) -> bool:
    return isinstance(figure, Change) or (isinstance(figure, Along) and figure.course == "change")
