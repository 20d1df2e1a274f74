"""The dimension values and date ranges that the teams have published, put together from their chunks."""

import asyncio
from calendar import monthrange
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from postroom.registry.ownership import is_visible
from postroom.schemas.axes import DATE_PARTS, MONTHS_IN
from postroom.schemas.registry import Registry
from postroom.schemas.task import Catalog

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Listing:
    """What one table holds."""

    values: dict[str, list[str]]
    first_date: date | None = None
    last_date: date | None = None
    features: frozenset[str] = frozenset()


Source = tuple[str, str]
"""A team and one of its tables; the table is empty for a team's own specialist."""


class Catalogs:
    """The latest complete edition of every source."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._chunks: dict[Source, dict[int, Catalog]] = defaultdict(dict)
        self._listings: dict[Source, Listing] = {}
        self._complete = asyncio.Event()
        self.revision = 0
        """Grows with every change, so that readers know when to rebuild their indexes."""

    def add(self, team: str, chunk: Catalog) -> None:
        """Takes a chunk from the team's topic. A team speaks only for its own tables: others are never looked up."""
        held = self._chunks[team, chunk.table]
        held[chunk.chunk] = chunk
        edition = [part for _, part in sorted(held.items()) if part.edition == chunk.edition][: chunk.chunks]
        if len(edition) < chunk.chunks:
            return
        values: dict[str, list[str]] = {}
        for part in edition:
            for dimension, names in part.values.items():
                values.setdefault(dimension, []).extend(names)
        listing = Listing(values, chunk.first_date, chunk.last_date, frozenset(chunk.features))
        if listing != self._listings.get((team, chunk.table)):
            self._listings[team, chunk.table] = listing
            self.revision += 1
        if not self.absent_teams():
            self._complete.set()

    def of_measure(self, name: str) -> Listing | None:
        return self._listings.get(self._source(name))

    def features(self, name: str, team: str) -> frozenset[str]:
        """What both the measure's table and the team that computes it have said that they know."""
        listing = self.of_measure(name) or Listing({})
        own = [each.features for (owner, _), each in self._listings.items() if owner == team]
        return frozenset(
            feature
            for feature in listing.features
            if not own or any(DATE_PARTS in each or feature in each for each in own)
        )

    def span(self, name: str) -> tuple[date, date] | None:
        """The first and last date of a measure's table. They say nothing of a measure dated by another column."""
        firsts, lasts = [], []
        for part in self._registry.parts_of(name):
            table = self.of_measure(part)
            if not (table and table.first_date and table.last_date) or self._registry.measure(part).time:
                return None
            firsts.append(table.first_date)
            lasts.append(_last_day(table.last_date, self._registry.grain_of(part)))
        return max(firsts), min(lasts)

    def days(self, name: str, today: date) -> tuple[date, date] | None:
        """The same, but that a table of monthly figures covers whole months, whichever day it stamps them with."""
        if (span := self.span(name)) is None:
            return None
        first, last = span[0], min(span[1], date.max - _DAY)
        if first < last and first.day == last.day == 1:
            last = max(last, min(last.replace(day=monthrange(last.year, last.month)[1]), today))
        elif first < last and (first + _DAY).day == (last + _DAY).day == 1:
            first = first.replace(day=1)
        return first, last

    def visible_to(self, home: str | None) -> list[Listing]:
        """An asker meets only values from tables with a measure she may see."""
        visible = [name for name in self._registry.measures if is_visible(self._registry, name, home)]
        listings = [
            self._listings[each] for each in dict.fromkeys(map(self._source, visible)) if each in self._listings
        ]
        declared = {dimension: values for name in visible for dimension, values in self._declared(name).items()}
        return [*listings, Listing(declared)] if declared else listings

    def absent_teams(self) -> list[str]:
        """The teams that should have published a catalog and have not."""
        teams, tables = self._registry.teams, self._registry.tables
        absent = {table.owner for name, table in tables.items() if (table.owner, name) not in self._listings}
        promised = {name for name, team in teams.items() if team.catalog and (name, "") not in self._listings}
        return sorted({team for team in absent if teams[team].specialist == "sql"} | promised)

    async def wait_until_complete(self, seconds: float) -> None:
        if self.absent_teams():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._complete.wait(), seconds)

    def _declared(self, name: str) -> dict[str, list[str]]:
        """A team's own specialist need not list a dimension. Its values are then those under `aliases`."""
        dimensions, listing = self._registry.dimensions, self.of_measure(name) or Listing({})
        unlisted = (each for each in self._registry.measure(name).dimensions if each not in listing.values)
        return {each: list(dimensions[each].aliases) for each in unlisted if each in dimensions}

    def _source(self, name: str) -> Source:
        if table := self._registry.measure(name).table:
            return self._registry.tables[table].owner, table
        return self._registry.owner_of(name) or "", ""


def _last_day(day: date, grain: str | None) -> date:
    """Of the period that a row with this date is for."""
    if grain is None:
        return day
    month = day.month + -day.month % MONTHS_IN[grain]
    return date(day.year, month, monthrange(day.year, month)[1])
