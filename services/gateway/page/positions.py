"""The places along an axis that has an order of its own. One with no figure keeps its place, as a gap."""

from collections.abc import Collection
from datetime import date

from postroom.language.calendar import bucket
from postroom.language.describe import day_name, value_name
from postroom.schemas.axes import CYCLES, TIMELINES, RecordAxis
from postroom.schemas.registry import Registry

MAX_POINTS = 2_000


def is_ordered(axis: str) -> bool:
    return axis in TIMELINES or axis in CYCLES or is_numeric(axis)


def is_numeric(axis: str) -> bool:
    records = RecordAxis.named(axis)
    return bool(records and records.field)


def positions(axis: str, values: Collection[str]) -> list[str]:
    """Every place from the first of these values to the last, or none if there are too many."""
    if axis in CYCLES:
        places = [place for place, value in enumerate(CYCLES[axis]) if value in values]
        found = list(CYCLES[axis][min(places, default=0) : max(places, default=0) + 1])
    elif records := RecordAxis.named(axis):
        found = _bands(values, records.band) if records.band else sorted(values, key=float)[:MAX_POINTS]
    else:
        found, last = [min(values)], max(values)
        while found[-1] < last and len(found) < MAX_POINTS:
            found.append(bucket(axis, found[-1]).end.isoformat())
    return found if set(values) <= set(found) else []


def _bands(values: Collection[str], width: int) -> list[str]:
    edges = {round(float(value)): value for value in values}
    return [edges.get(edge, str(edge)) for edge in range(min(edges), max(edges) + 1, width)[:MAX_POINTS]]


def label_of(axis: str, value: str | None, registry: Registry) -> str:
    if value is None:
        return f"(no {registry.dimension_label(axis)})"
    if not value:
        return "(blank)"
    return day_name(date.fromisoformat(value)) if axis == "week" else value_name(axis, value, registry)
