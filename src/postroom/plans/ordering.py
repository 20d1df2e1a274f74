"""The orders that rows can be put in. Each sort is stable, so a later one keeps an earlier one's order among equals."""

from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any

from postroom.plans.figures import Key, Table
from postroom.schemas.axes import CYCLES, TIMELINES, is_numeric


def in_plain_order(keys: list[Key], table: Table) -> list[Key]:
    """Dates and bands in their own order; names from the largest figure down, then by name."""
    axes, column = table.frame.axes, next((each for each in table.columns if each.is_known), None)
    while column and (inner := column.parts.get("new") or column.parts.get("part")):
        column = inner
    figures = {key: figure.value for key in keys if column and (figure := column.found(key))}
    keys = in_order_of_figures(in_order_of_names(keys, axes), figures, is_descending=True)
    return in_their_groups(keys, axes, [index for index, axis in enumerate(axes) if _has_an_order(axis)])


def in_order_of_names(keys: list[Key], axes: tuple[str, ...], *, is_descending: bool = False) -> list[Key]:
    """Dates count before names. A row that lacks the first of them comes last in either direction."""
    indexes = sorted(range(len(axes)), key=lambda index: axes[index] not in TIMELINES)
    keys = in_their_groups(keys, axes, indexes, reverse=is_descending)
    return sorted(keys, key=lambda key: key[indexes[0]] is None) if is_descending else keys


def in_order_of_figures(keys: list[Key], figures: Mapping[Key, float], *, is_descending: bool) -> list[Key]:
    """Rows with no figure come last. Two figures that differ only by floating-point residue are equal."""
    ranked = [key for key in keys if key in figures]
    ranked.sort(key=lambda key: float(f"{figures[key]:.13g}"), reverse=is_descending)
    return ranked + [key for key in keys if key not in figures]


def in_their_groups(keys: list[Key], axes: tuple[str, ...], indexes: list[int], *, reverse: bool = False) -> list[Key]:
    """By the axes at these indexes, of which the first counts most. Rows with no name are the largest."""
    for index in reversed(indexes):
        nameless = [key for key in keys if key[index] is None]
        named = [key for key in keys if key[index] is not None] if nameless else keys
        named = sorted(named, key=_place(axes[index], index), reverse=reverse)
        keys = nameless + named if reverse else named + nameless
    return keys


def _place(axis: str, index: int) -> Callable[[Any], Any]:
    if axis in CYCLES:
        return lambda key: CYCLES[axis].index(key[index])
    return (lambda key: (float(key[index]), key[index])) if is_numeric(axis) else itemgetter(index)


def _has_an_order(axis: str) -> bool:
    return axis in TIMELINES or axis in CYCLES or is_numeric(axis)
