"""A figure in one scope against the same figure in another."""

from collections.abc import Callable
from dataclasses import replace

from postroom.plans import timeline
from postroom.plans.context import Context
from postroom.plans.figures import Figure, Frame, Key, Role, Series, change_in_percent, once_per_row, subtract
from postroom.plans.units import unit_of
from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import Change, Expr, Leaf, Names, Scope


def change(expr: Change, frame: Frame, context: Context) -> Series:
    new, old = _sides(expr, frame, context)
    if lag := timeline.buckets_between(old.frame, new.frame, context.calendar):
        old = _moved_onto(new.frame, old, lag)
    is_relative = expr.relative and unit_of(expr.of, context.registry) != "percent"
    series = compared(expr, frame, new, old, parts={"new": new, "old": old}, is_relative=is_relative)
    if expr.whole and not frame.axes:
        role: Role = "deciding" if frame.role == "deciding" else "support"
        whole = context.enter(frame, replace(expr.old, period=expr.whole))
        series.parts["whole"] = context.series(expr.of, whole._replace(role=role))
    return series


def compared(
    expr: Expr, frame: Frame, new: Series, old: Series, *, parts: dict[str, Series], is_relative: bool = False
) -> Series:
    """New against old, with both the `amount` and the `percent` beside its parts."""

    def beside(compare: Callable[[Figure | None, Figure | None], Figure | None]) -> Series:
        def at(key: Key) -> Figure | None:
            return compare(new.counted(key), old.counted(key)) if new.found(key) or old.found(key) else None

        return Series(expr, frame, at=once_per_row(at))

    def from_none_to_none(key: Key) -> Figure | None:
        figure = subtract(new.counted(key), old.counted(key))
        return figure and replace(figure, kind="none")

    amount, percent = beside(subtract), beside(change_in_percent)
    series = Series.made_of(expr, frame, percent.at if is_relative else amount.at, **parts)
    series.parts |= {"amount": amount, "percent": percent}
    if not is_relative:
        series.zero = once_per_row(from_none_to_none)
    return series


def two_names(change: Change) -> Names | None:
    """The two sides, if each is one name of the same dimension and nothing else."""
    if not (change.new.keep and (axis := change.new.keep[0].axis) not in TIMELINES):
        return None
    values = change.new.kept(axis)[:1] + change.old.kept(axis)[:1]
    sides = [Scope(keep=(Names(axis, (value,)),)) for value in values]
    return Names(axis, values) if sides == [change.new, change.old] else None


def _sides(expr: Change, frame: Frame, context: Context) -> tuple[Series, Series]:
    """Two names of one dimension are two rows of one breakdown, and so take one query."""
    new, old = context.enter(frame, expr.new), context.enter(frame, expr.old)._replace(choosing=None)
    names = two_names(expr)
    if names is None or names.axis in frame.axes or not isinstance(expr.of, Leaf):
        return context.series(expr.of, new), context.series(expr.of, old)
    by_name = context.enter(frame, Scope(keep=(names,)))._replace(axes=(*frame.axes, names.axis))
    both = context.series(expr.of, by_name)

    def side(name: str, own: Frame) -> Series:
        keys = [key[:-1] for key in both.keys if key[-1] == name]
        return replace(both, frame=own, keys=keys, at=lambda key: both.at((*key, name)))

    return side(names.values[0], new), side(names.values[1], old)


def _moved_onto(frame: Frame, old: Series, lag: int) -> Series:
    """The earlier period's figures, under the dates of the buckets that they are compared with."""
    later = (timeline.moved(frame, key, lag) for key in old.keys)
    return replace(
        old,
        keys=[key for key in later if timeline.is_in_period(frame, key)],
        at=lambda key: old.at(timeline.moved(frame, key, -lag)),
        zero=lambda key: old.zero(timeline.moved(frame, key, -lag)),
    )
