"""Divides a measure into one for each currency, unit or side that its rows have."""

from dataclasses import replace
from typing import Any

from postroom.warehouse.drafting.dividers import Divider, Division, is_bare
from postroom.warehouse.drafting.headers import RATES, Header, Sense
from postroom.warehouse.drafting.measures import GUESSED_SUM, PLAIN_MEAN, Measure, Undraftable, names_of
from postroom.warehouse.drafting.sources import Column
from postroom.warehouse.drafting.units import currency_of, is_money
from postroom.warehouse.files.spellings import literal

_MOST_PARTS = 60


def in_parts(measure: Measure) -> list[Measure]:
    """The parts share a synonym, so that an asker who names none is asked which she means."""
    assert measure.column
    source, column = measure.table.source, measure.column

    def found(*among: Divider) -> list[tuple[Any, ...]]:
        cells = ", ".join(map(_cell, among))
        return source.all(
            f"SELECT {cells} FROM {source.sql} WHERE {column.sql} NOTNULL GROUP BY ALL ORDER BY min(rowid)"
        )

    varying = []
    for divider in measure.table.relations.dividers_of(column):
        # Blanks beside a single currency, as on the further lines of an order, are in that currency.
        values = [value for (value,) in found(divider) if value]
        if values[1:]:
            varying.append(divider)
        elif values and divider.division is Division.CURRENCY and is_money(column):
            measure.keys["unit"] = currency_of(values[0])
    if not varying:
        return [measure]
    parts, by = found(*varying), " and ".join(each.column.name for each in varying)
    if len(parts) > _MOST_PARTS:
        raise Undraftable(f"it is another figure for each {by}. Write a measure with a `where` for each that you need")
    measure.guess = measure.guess and f"{measure.guess}, but apart for each {by}"
    return [_part(measure, dict(zip(varying, values, strict=True))) for values in parts]


def _part(whole: Measure, values: dict[Divider, str | None]) -> Measure:
    tests = (f"{_cell(each)} {f'= {literal(value)}' if value else 'IS NULL'}" for each, value in values.items())
    part = replace(
        whole, keys=whole.keys | {"where": " AND ".join(tests)}, parted_by=tuple(each.column for each in values)
    )
    for divider, value in values.items():
        _rename(part, divider, value)
    return part


def _cell(divider: Divider) -> str:
    return f"{'upper' if divider.division is Division.CURRENCY else 'lower'}({divider.column.sql})"


def _rename(part: Measure, divider: Divider, value: str | None) -> None:
    assert part.column
    label, part.synonyms = part.label, [part.label, *part.synonyms]
    if value is None:
        part.label = f"{label} with no {' '.join(divider.column.header.words)}"
    elif divider.division in (Division.CURRENCY, Division.UNIT):
        part.label = f"{label} in {value}"
        part.keys["unit"] = value if divider.division is Division.UNIT else currency_of(value)
    elif divider.division in (Division.MEASURE, Division.LINE) and is_bare(part.column, part.table.source):
        _read_as_header(part, part.column, value)
    else:
        part.label = f"{value} {label}"


def _read_as_header(part: Measure, column: Column, value: str) -> None:
    header = Header.of(value)
    part.label, *part.synonyms = names_of(value)
    part.keys["caveat"] = None if header.sense else GUESSED_SUM.format(part.label)
    if header.sense in (*RATES, Sense.GAUGE, Sense.EXTREME) or header.mentions("usually_rate"):
        part.keys |= {"sql": f"avg({column.sql})", "unit": None, "caveat": PLAIN_MEAN}
        part.label, part.synonyms = f"average {part.label}", [part.label, *part.synonyms]
    elif header.sense is Sense.LEVEL and part.table.dating:
        part.keys["over_time"] = "last"
