"""What kind of thing an axis is on a table, and how its values pass between text and the warehouse."""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from enum import Enum, auto

from postroom.schemas.axes import CYCLES, TIMELINES, RecordAxis
from postroom.schemas.registry import Table
from postroom.warehouse.engine import Parameter


class Kind(Enum):
    DIMENSION = auto()
    TIMELINE = auto()
    CYCLE = auto()
    RECORD = auto()
    FIELD = auto()
    """A field's values, or its bands."""


OF_DATES = (Kind.TIMELINE, Kind.CYCLE)


def kind_of(axis: str, table: Table) -> Kind:
    """The table's own dimensions come first, whatever their names look like."""
    if axis in table.dimensions:
        return Kind.DIMENSION
    if axis in TIMELINES:
        return Kind.TIMELINE
    if axis in CYCLES:
        return Kind.CYCLE
    if record := RecordAxis.named(axis):
        return Kind.FIELD if record.field else Kind.RECORD
    return Kind.DIMENSION


def typed_values(kind: Kind, texts: Iterable[str]) -> list[Parameter]:
    """A text that is no date, or no number, where one is needed matches no row, and so is left out."""
    values: list[Parameter] = []
    for text in texts:
        with suppress(ValueError):
            if kind is Kind.TIMELINE:
                values.append(date.fromisoformat(text))
            elif kind is not Kind.FIELD:
                values.append(text)
            elif math.isfinite(number := float(text)):
                values.append(number)
    return values


def text_of(value: Parameter) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):
        return value
    return str(int(value)) if value.is_integer() else format(Decimal(repr(value)), "f")
