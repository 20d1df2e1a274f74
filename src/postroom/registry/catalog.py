"""The dimension values and date ranges that the teams have published, put together from their chunks."""

import asyncio
from calendar import monthrange
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from postroom.registry.ownership import is_visible
from postroom.schemas.axes import DATE_PARTS, MONTHS_IN
from postroom.schemas.registry import Registry
from postroom.schemas.tables import Keyed
from postroom.schemas.task import FAILED, Catalog

REMIND_EVERY_S = 20.0
"""How often a running specialist shows which edition it has."""
SILENT_S = 1.5 * REMIND_EVERY_S
"""An edition that has not been heard of for so long belongs to no running copy."""
_FORGOTTEN_S = 2 * SILENT_S
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Listing:
    """What one table holds."""

    values: dict[str, list[str]]
    first_date: date | None = None
    last_date: date | None = None
    features: frozenset[str] = frozenset()
    incomplete: str = ""
    """Why the table may hold further values, as in a Catalog."""


@dataclass
class _Edition:
    chunks: dict[int, Catalog] = field(default_factory=dict)
    heard: float = 0.0
    listing: Listing | None = None
    """None until all its chunks are there."""


Source = tuple[str, str]
"""A team and one of its tables; the table is empty for a team's own specialist."""


class Catalogs:
    """One complete edition of every source. Several can be live at once, as they are during a rollout.

    A newly published edition is taken at once, unless it lacks names that a live one has. A reminder of another
    edition is taken only if it has such names, or once the one in use has fallen silent. So two editions never take
    turns, and that of a copy that has stopped does not last.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._editions: dict[Source, dict[str, _Edition]] = {}
        self._in_use: dict[Source, _Edition] = {}
        self._listings: dict[Source, Listing] = {}
        self._spans: dict[str, tuple[date, date] | None] = {}
        self._complete = asyncio.Event()
        self.revision = 0
        """Grows with every change, so that readers know when to rebuild their indexes."""

    def add(self, team: str, chunk: Catalog, sent_at: float = 0.0) -> None:
        """Takes a chunk from the team's topic. A team speaks only for its own tables: others are never looked up."""
        source = team, chunk.table
        in_use = self._in_use.get(source)
        editions = self._editions[source] = {
            name: each
            for name, each in self._editions.get(source, {}).items()
            if each is in_use or sent_at - each.heard < _FORGOTTEN_S
        }
        edition = editions.setdefault(chunk.edition, _Edition())
        edition.heard = sent_at
        if not (chunk.is_reminder and edition.listing):
            edition.chunks[chunk.chunk] = chunk
            if len(edition.chunks) < chunk.chunks:
                return
            edition.listing = self._assembled(chunk, edition.chunks)
        elif edition is in_use:
            return
        if in_use is None or _displaces(edition, in_use, is_news=not chunk.is_reminder):
            self._in_use[source] = edition
            self._use(source, edition.listing)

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
        if name not in self._spans:
            self._spans[name] = self._span(name)
        return self._spans[name]

    def _span(self, name: str) -> tuple[date, date] | None:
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

    def is_incomplete(self, dimension: str, home: str | None, measures: Collection[str] = ()) -> bool:
        """Whether the asker may meet values of it that are not listed."""
        return any(
            dimension in listed_dimensions(self._registry, table) for table in self.incomplete_tables(home, measures)
        )

    def incomplete_tables(self, home: str | None, measures: Collection[str] = ()) -> dict[str, Listing]:
        """Those of the measures, or else of all that the asker may see, that may hold names beyond their listing."""
        registry = self._registry
        if not any(listing.incomplete for listing in self._listings.values()):
            return {}
        parts = (
            part
            for name in measures or registry.measures
            if is_visible(registry, name, home)
            for part in registry.parts_of(name)
        )
        return {
            table: listing
            for part in parts
            if (table := registry.measure(part).table) and (listing := self.of_measure(part)) and listing.incomplete
        }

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

    def _assembled(self, latest: Catalog, chunks: dict[int, Catalog]) -> Listing:
        """An edition from another registry may lack some of this one's dimensions."""
        values: dict[str, list[str]] = {}
        for _, chunk in sorted(chunks.items())[: latest.chunks]:
            for dimension, names in chunk.values.items():
                values.setdefault(dimension, []).extend(names)
        expected = listed_dimensions(self._registry, latest.table) if self._is_by_sql(latest.table) else []
        incomplete = FAILED if set(expected) - values.keys() else latest.incomplete
        return Listing(values, latest.first_date, latest.last_date, frozenset(latest.features), incomplete)

    def _is_by_sql(self, name: str) -> bool:
        table = self._registry.tables.get(name)
        return table is not None and self._registry.teams[table.owner].specialist == "sql"

    def _use(self, source: Source, listing: Listing) -> None:
        earlier = self._listings.get(source)
        if earlier and listing.incomplete == FAILED:
            listing = replace(listing, values=earlier.values | listing.values)
        if listing != earlier:
            self._listings[source] = listing
            self._spans.clear()
            self.revision += 1
        if not self.absent_teams():
            self._complete.set()

    def _declared(self, name: str) -> dict[str, list[str]]:
        """A team's own specialist need not list a dimension. Its values are then those under `aliases`."""
        dimensions, listing = self._registry.dimensions, self.of_measure(name) or Listing({})
        unlisted = (each for each in self._registry.measure(name).dimensions if each not in listing.values)
        return {each: list(dimensions[each].aliases) for each in unlisted if each in dimensions}

    def _source(self, name: str) -> Source:
        if table := self._registry.measure(name).table:
            return self._registry.tables[table].owner, table
        return self._registry.owner_of(name) or "", ""


def listed_dimensions(registry: Registry, table: str) -> list[str]:
    """Those whose values the table's catalog holds."""
    origins = registry.joins.dimensions(table)
    # A name in a question must mean one member, and not all those who share it.
    labels = {origin.label for origin in origins.values() if isinstance(origin, Keyed)}
    dimensions = [each for each, origin in origins.items() if isinstance(origin, Keyed) or origin not in labels]
    # Everyone meets the catalog, so where rights differ by user it holds only what is declared public.
    connection = registry.connections.get(registry.tables[table].connection)
    as_user = connection.as_user if connection else None
    return [each for each in dimensions if not as_user or each in as_user.public_dimensions]


def _displaces(edition: _Edition, in_use: _Edition, *, is_news: bool) -> bool:
    if edition is in_use or edition.heard - in_use.heard > SILENT_S:
        return True
    is_sound, was_sound = (bool(each.listing and each.listing.incomplete != FAILED) for each in (edition, in_use))
    return is_news if is_sound == was_sound else is_sound


def _last_day(day: date, grain: str | None) -> date:
    """Of the period that a row with this date is for."""
    if grain is None:
        return day
    month = day.month + -day.month % MONTHS_IN[grain]
    return date(day.year, month, monthrange(day.year, month)[1])
