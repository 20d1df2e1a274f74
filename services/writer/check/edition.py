"""What the check needs of a registry and its catalogs. Indexing is slow, so it is done once for each edition."""

from datetime import date
from weakref import WeakKeyDictionary, proxy

from postroom.language.calendar import DAY, EARLIEST
from postroom.registry.catalog import Catalogs, Listing
from postroom.schemas.query import Period
from postroom.schemas.registry import Registry
from postroom.services.writer.check.lexicon import Lexicon


class Edition:
    def __init__(self, registry: Registry, catalogs: Catalogs, home: str | None) -> None:
        self.registry, self.revision = registry, catalogs.revision
        self.units = frozenset(measure.unit for measure in registry.measures.values())
        self._listings = catalogs.visible_to(home)
        self._lexicon = Lexicon(registry, self._listings)
        # The catalogs are the key that this is kept under, and must be free to go.
        self._catalogs = proxy(catalogs)

    def lexicon(self, values: set[tuple[str, str]]) -> Lexicon:
        """One that also knows these dimensions' values, which are those in the facts."""
        if self._lexicon.knows(values):
            return self._lexicon
        more = [Listing({dimension: [value]}) for dimension, value in sorted(values)]
        return Lexicon(self.registry, [*self._listings, *more])

    def coverage(self, measure: str, today: date) -> Period:
        """The days for which the measure has data."""
        parts = self.registry.parts_of(measure)
        listings: list[Listing] = list(filter(None, map(self._catalogs.of_measure, parts)))
        first = min((listing.first_date for listing in listings if listing.first_date), default=EARLIEST)
        last = max((listing.last_date for listing in listings if listing.last_date), default=today)
        return Period(start=first, end=last + DAY)


_built: WeakKeyDictionary[Catalogs, dict[str | None, Edition]] = WeakKeyDictionary()


def edition_of(registry: Registry, catalogs: Catalogs, home: str | None) -> Edition:
    held = _built.setdefault(catalogs, {})
    if home not in held or held[home].revision != catalogs.revision:
        held[home] = Edition(registry, catalogs, home)
    return held[home]
