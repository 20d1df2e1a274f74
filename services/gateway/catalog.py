"""What one team may ask about: its measures, dimensions, fields and dates, and a search of the dimensions' values."""

import asyncio
from collections.abc import Iterable
from datetime import date
from heapq import nsmallest

from postroom.language.words import fold
from postroom.registry.catalog import Catalogs
from postroom.registry.ownership import decide, is_visible, may_see_records
from postroom.schemas.base import Value
from postroom.schemas.registry import Dimension, Registry

DEFAULT_VALUES = 20
MAX_VALUES = 1_000
CATALOG_WAIT_S = 2.0


class MeasureEntry(Value):
    name: str
    """As a plan names it."""
    label: str
    synonyms: list[str]
    description: str | None
    unit: str
    owner: str | None
    has_source: bool
    """False if it is defined, but no team can give its figures."""
    dimensions: list[str]
    is_dated: bool
    first_date: date | None
    last_date: date | None
    """Null, as the first is, where the team has not published its dates."""


class DimensionEntry(Value):
    name: str
    label: str
    synonyms: list[str]
    values: list[str]
    """The best matches first, each in the spelling that a plan needs."""
    matches: int
    """How many values match, listed or not."""


class FieldEntry(Value):
    name: str
    unit: str
    synonyms: list[str]


class RecordsEntry(Value):
    """A table whose single rows are open to questions."""

    table: str
    noun: str
    dimensions: list[str]
    fields: list[FieldEntry]


class VisibleCatalog(Value):
    """What the caller may ask about."""

    today: date
    measures: list[MeasureEntry]
    dimensions: list[DimensionEntry]
    records: list[RecordsEntry]
    absent_teams: list[str]
    """The teams whose values and dates have not arrived."""


async def look_up(
    registry: Registry,
    catalogs: Catalogs,
    team: str | None,
    today: date,
    search: str,
    dimension: str | None,
    limit: int,
) -> VisibleCatalog:
    """Just after a start, it gives the teams' catalogs a moment to arrive."""
    await catalogs.wait_until_complete(CATALOG_WAIT_S)
    return await asyncio.to_thread(catalog_for, registry, catalogs, team, today, search, dimension, limit)


def catalog_for(
    registry: Registry,
    catalogs: Catalogs,
    team: str | None,
    today: date,
    search: str = "",
    dimension: str | None = None,
    limit: int = DEFAULT_VALUES,
) -> VisibleCatalog:
    """Each dimension, or only the one named, lists up to `limit` values whose name or alias holds the searched words.

    It goes through every value, so call it in a thread.
    """
    visible = [name for name, each in registry.measures.items() if not each.hidden and is_visible(registry, name, team)]
    measures = [_measure(name, registry, catalogs, team, today) for name in visible]
    records = list(_records(registry, team))
    listings = catalogs.visible_to(team)

    def entry(name: str) -> DimensionEntry:
        declared = registry.dimensions.get(name) or Dimension()
        values = {value for listing in listings for value in listing.values.get(name, ())}
        matches = _matches(values, declared.aliases, search)
        return DimensionEntry(
            name=name,
            label=registry.dimension_label(name),
            synonyms=declared.synonyms,
            values=[value for *_, value in nsmallest(limit, matches)],
            matches=len(matches),
        )

    names = dict.fromkeys(name for each in (measures, records) for holder in each for name in holder.dimensions)
    return VisibleCatalog(
        today=today,
        measures=measures,
        dimensions=[entry(name) for name in names if dimension in (None, name)],
        records=records,
        absent_teams=catalogs.absent_teams(),
    )


def _measure(name: str, registry: Registry, catalogs: Catalogs, team: str | None, today: date) -> MeasureEntry:
    measure = registry.measures[name]
    first, last = catalogs.days(name, today) or (None, None)
    return MeasureEntry(
        name=name,
        label=registry.measure_label(name),
        synonyms=measure.synonyms,
        description=measure.description,
        unit=measure.unit,
        owner=registry.owner_of(name),
        has_source=all(decide(registry, part, team).team for part in registry.parts_of(name)),
        dimensions=registry.dimensions_of(name),
        is_dated=registry.is_dated(name),
        first_date=first,
        last_date=last,
    )


def _records(registry: Registry, team: str | None) -> Iterable[RecordsEntry]:
    for name, table in registry.tables.items():
        if (records := table.records) and may_see_records(registry, name, team):
            fields = [
                FieldEntry(name=key, unit=each.unit, synonyms=each.synonyms) for key, each in records.fields.items()
            ]
            yield RecordsEntry(
                table=name, noun=records.noun, dimensions=list(registry.joins.dimensions(name)), fields=fields
            )


def _matches(values: Iterable[str], aliases: dict[str, list[str]], search: str) -> list[tuple[int, str, str]]:
    """Each value that matches, behind what it sorts by: the whole name first, then its start, then any part of it."""
    words = fold(search).split()
    typed = " ".join(words)
    found = []
    for value in values:
        spellings = [fold(value), *map(fold, aliases.get(value, ()))]
        if matching := [each for each in spellings if all(word in each for word in words)]:
            rank = 0 if typed in matching else 1 if any(each.startswith(typed) for each in matching) else 2
            found.append((rank, spellings[0], value))
    return found
