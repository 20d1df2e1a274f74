"""The next questions after a "why": inside its driver, a level further down first; with no driver, by a dimension."""

from dataclasses import replace

from postroom.plans.explaining.why import Why
from postroom.schemas.plan import All, Names, Scope, Show
from postroom.schemas.registry import Registry
from postroom.services.writer.explaining.phrases import MOST_CHOICES
from postroom.services.writer.words import one_line


def drill_downs(show: Show, why: Why, registry: Registry) -> dict[str, Show]:
    """By their labels."""
    # Inside a row whose weight changed there is nothing more to find.
    has_an_inside = why.drivers and not why.is_of_mix and all(why.drivers[0].row.values())
    row = {axis: name or "" for axis, name in why.drivers[0].row.items()} if has_an_inside else {}
    scope = show.scope.narrowed(Scope(keep=tuple(Names(axis, (name,)) for axis, name in row.items())))
    below = [
        level for axis in reversed([*(names.axis for names in scope.keep)]) for level in registry.levels_below(axis)
    ]
    above = {axis for axis in why.survey.open_dimensions if not set(registry.levels_below(axis)).isdisjoint(row)}
    closed = {*row, *show.axes, *above, *why.undivided, *why.survey.unsearched}
    axes = [axis for axis in dict.fromkeys([*below, *why.survey.open_dimensions]) if axis in why.survey.open_dimensions]
    opening = f"Within {one_line(' and '.join(row.values()))}, by" if row else "By"
    return {
        f"{opening} {registry.dimension_label(axis)}": replace(show, scope=scope, rows=All((axis,)), premise=None)
        for axis in [axis for axis in axes if axis not in closed][:MOST_CHOICES]
    }
