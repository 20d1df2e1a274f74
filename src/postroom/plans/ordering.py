"""The orders that rows can be put in. Each sort is stable, so a later one keeps an earlier one's order among equals."""

from collections.abc import Mapping

from postroom.plans.figures import Key, Table
from postroom.schemas.axes import CYCLES, TIMELINES, RecordAxis

_Place = tuple[bool, float, str]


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
    keys = sorted(keys, key=lambda key: _places(key, axes, indexes), reverse=is_descending)
    return sorted(keys, key=lambda key: key[indexes[0]] is None)


def in_order_of_figures(keys: list[Key], figures: Mapping[Key, float], *, is_descending: bool) -> list[Key]:
    """Rows with no figure come last. Two figures that differ only by floating-point residue are equal."""
    ranked = [key for key in keys if key in figures]
    ranked.sort(key=lambda key: float(f"{figures[key]:.13g}"), reverse=is_descending)
    return ranked + [key for key in keys if key not in figures]


def in_their_groups(keys: list[Key], axes: tuple[str, ...], indexes: list[int]) -> list[Key]:
    return sorted(keys, key=lambda key: _places(key, axes, indexes))


def _places(key: Key, axes: tuple[str, ...], indexes: list[int]) -> list[_Place]:
    return [_place(axes[index], key[index]) for index in indexes]


def _place(axis: str, name: str | None) -> _Place:
    if name is None:
        return True, 0, ""
    if axis in CYCLES:
        return False, CYCLES[axis].index(name), ""
    return False, float(name) if _is_numeric(axis) else 0, name


def _has_an_order(axis: str) -> bool:
    return axis in TIMELINES or axis in CYCLES or _is_numeric(axis)


def _is_numeric(axis: str) -> bool:
    records = RecordAxis.named(axis)
    return bool(records and records.field)
