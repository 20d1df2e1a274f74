"""The rows that have no records. No team sends them, yet for a sum or a count each one is a zero."""

from collections.abc import Iterable, Sequence

from postroom.plans import timeline
from postroom.plans.context import Context
from postroom.plans.figures import Frame, Key, Series, passes
from postroom.plans.units import accrues
from postroom.schemas.axes import CYCLES, TIMELINES, is_dimension
from postroom.schemas.plan import EVERYTHING, All, Arith, Expr, Leaf, Measure, Number, Over, Test, Within, leaves_of
from postroom.schemas.registry import Registry
from postroom.schemas.tables import columns_of

_Pairs = set[tuple[str, str | None]]


def admits_absent(test: Test, registry: Registry) -> bool:
    """Whether a row with no records can pass, as it does "under 100" and may do "below the monthly average"."""
    if not _is_a_sum(test.left, registry):
        return False
    if isinstance(test.right, Number):
        return passes(0, test.comparator, test.right.value)
    return isinstance(test.right, Over) and counts_empty_rows(test.right)


def counts_empty_rows(over: Over) -> bool:
    """An empty month is in the monthly average. A store with no records, perhaps long closed, is in no average."""
    is_over_time = isinstance(over.rows, All) and not set(over.rows.axes).isdisjoint(TIMELINES)
    return is_over_time and over.summary in ("mean", "median")


class EveryRow:
    """The rows that could have had records in a series' scope. Its first axes are `groups`, and the rest its own."""

    def __init__(self, series: Series, groups: tuple[str, ...], context: Context) -> None:
        self._series, self._groups, self._context = series, groups, context
        frame, registry = series.frame, context.registry
        self._own = frame.axes[len(groups) :]
        self._names: Sequence[str] = ()
        self._nestings: dict[str, _Pairs] = {}
        sums = [leaf for leaf in leaves_of(series.expr) if accrues(leaf, registry)]
        if sums and len(self._own) == 1 and frame.timeline not in self._own:
            self._find_names(sums[0], self._own[0])

    def in_group(self, group: Key, seen: Iterable[Key]) -> list[Key]:
        """The group's rows that were seen, and then the others."""
        frame, context = self._series.frame, self._context
        if frame.timeline in self._own:
            line = (*group, None) if len(self._own) == 1 else None
            return timeline.filled(frame, seen, context.dates_of(self._series), context.calendar, line)
        others = ((*group, name) for name in self._names_in(group))
        return list(dict.fromkeys([*seen, *filter(frame.admits, others)]))

    def in_all_groups(self, seen: Iterable[Key]) -> list[Key]:
        groups: dict[Key, list[Key]] = {} if self._groups else {(): []}
        for key in seen:
            groups.setdefault(key[: len(self._groups)], []).append(key)
        return [key for group, keys in groups.items() for key in self.in_group(group, keys)]

    def _find_names(self, leaf: Leaf, axis: str) -> None:
        """Where one dimension lies within another, as products do in categories, a tea is no coffee that did not sell.

        The pairs of names that have ever had records show which dimensions nest.
        """
        scope, context = self._series.frame.scope, self._context
        if _names_one_record(axis, context.registry):
            return
        filtered = dict.fromkeys([*self._groups, *(names.axis for names in (*scope.keep, *scope.drop))])
        others = [other for other in filtered if other != axis and is_dimension(other) and is_dimension(axis)]
        if others:
            ever = context.series(_widest(leaf, context.registry), Frame(EVERYTHING, (axis, *others), "support"))
            if not ever.is_known:
                return
            for index, other in enumerate(others, 1):
                if _is_nested(pairs := {(key[0], key[index]) for key in ever.keys if key[0] is not None}):
                    self._nestings[other] = pairs
        self._names = scope.kept(axis) or CYCLES.get(axis) or context.source.names(leaf.name, axis)

    def _names_in(self, group: Key) -> Sequence[str]:
        names, scope, row = self._names, self._series.frame.scope, dict(zip(self._groups, group, strict=True))
        for other, pairs in self._nestings.items():
            inside = {name for name, value in pairs if row.get(other, value) == value and scope.admits(other, value)}
            names = [name for name in names if name in inside]
        return names


def _is_a_sum(expr: Expr, registry: Registry) -> bool:
    match expr:
        case Within():
            return _is_a_sum(expr.of, registry)
        case Arith(operator="+" | "-"):
            return _is_a_sum(expr.left, registry) and _is_a_sum(expr.right, registry)
    return isinstance(expr, Leaf) and accrues(expr, registry)


def _names_one_record(axis: str, registry: Registry) -> bool:
    """An order of May is not an order of June that came to nothing."""
    return any(
        axis == table.records.noun or table.records.key in columns_of(table.dimensions[axis])
        for table in registry.tables.values()
        if table.records and axis in table.dimensions
    )


def _widest(leaf: Leaf, registry: Registry) -> Leaf:
    """A measure with a `where` sees few of its table's names, so its team is asked for one that sees them all."""
    own = registry.measure(leaf.name)
    for name, other in registry.measures.items() if own.where else ():
        if (other.table, other.owner, other.visible_to, other.where) == (own.table, own.owner, own.visible_to, None):
            return Measure(name)
    return leaf


def _is_nested(pairs: _Pairs) -> bool:
    return any(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True))
