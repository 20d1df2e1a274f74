"""The facts with their whole scope spelled out, and whether a name or a period in a draft agrees with it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from postroom.language.calendar import DAY, EARLIEST, bucket
from postroom.language.words import plain_words, root
from postroom.schemas.axes import TIMELINES
from postroom.schemas.query import Fact, Period, Query
from postroom.schemas.registry import Measure, Registry
from postroom.services.writer.check.phrases import Group
from postroom.services.writer.check.tokens import Token
from postroom.services.writer.facts import written_unit

CHANGES = ("change", "change_pct")
_ALL_DATES = Period(start=EARLIEST, end=date.max)


@dataclass(eq=False, slots=True)
class Known:
    fact: Fact
    query: Query
    measure: Measure
    unit: str
    """As it is written, which tells percentage points from the points of a score."""
    names: dict[str, frozenset[str | None]]
    period: Period
    """Its row's bucket, else its query's period."""
    covered: Period
    """The days for which its table has data."""
    operands: tuple["Known", ...] = ()
    has_later: bool = False
    """Whether another fact gives the same measure for a later period."""
    is_level: bool = field(init=False)
    is_bucket: bool = field(init=False)

    def __post_init__(self) -> None:
        self.is_level = self.fact.kind in ("value", "total")
        self.is_bucket = not self.fact.by.keys().isdisjoint(TIMELINES)

    @property
    def is_short(self) -> bool:
        """Whether it is a bucket that lacks some of its days."""
        whole = self.period.start, self.period.end
        return self.is_bucket and self._with_data(self.period, self.query.period or _ALL_DATES) != whole

    @property
    def days_with_data(self) -> int:
        start, end = self._with_data(self.period, self.query.period or _ALL_DATES)
        return (end - start).days

    @property
    def sides(self) -> tuple["Known", ...]:
        """What a clause may name in giving this figure."""
        return self.operands if len(self.operands) == 2 and self.fact.kind != "average" else (self,)

    def is_measure(self, token: Token) -> bool:
        return any(name.key == self.fact.measure for name in token.names)

    def is_described_by(self, token: Token) -> bool:
        """Whether the registry uses these words in speaking of the measure."""
        wording = " ".join([self.measure.label or "", self.measure.description or "", *self.measure.synonyms])
        return set(map(root, plain_words(token.text))) <= set(map(root, plain_words(wording)))

    def bears_on(self, token: Token) -> bool:
        """Whether the fact has anything to do with a measure, a name or a period."""
        if token.kind == "period":
            return self.overlaps(token)
        if token.kind == "measure":
            return self.is_measure(token) or self.is_described_by(token)
        return self._is_called(token) or any(name.value in self.names.get(name.key, ()) for name in token.names)

    def is_named(self, group: Group) -> bool:
        """A figure for two values together is not the figure of either."""
        for dimension, values in self.names.items():
            said = [values & {name.value for name in token.names if name.key == dimension} for token in group]
            if all(said) and frozenset().union(*said) == values:
                return True
        return len(group) == 1 and self._is_called(group[0])

    def _is_called(self, token: Token) -> bool:
        """The words may be a value of one dimension and also short for the fact's own value of another."""
        if any(name.key in self.names for name in token.names):
            return False
        words = set(plain_words(token.text))
        return any(all(words <= set(plain_words(value or "")) for value in values) for values in self.names.values())

    def has_dimension(self, token: Token) -> bool:
        return any(name.key in self.names for name in token.names)

    def is_dated(self, token: Token) -> bool:
        """Two periods are the same if they differ only in days that have no data."""
        if token.when is None:
            return self.has_later or not token.is_earlier
        own = self._with_data(self.period, self.query.period or _ALL_DATES)
        for said in self.meanings(token):
            slack = DAY * (6 if token.text.lower().startswith("weeks") else 0)
            bounds = (self.query.period if self.is_bucket else None) or _ALL_DATES
            start, end = self._with_data(said, bounds)
            same_end = abs(end - own[1]) <= slack
            if said == self.period or (start < end and same_end and abs(start - own[0]) <= slack):
                return True
            # "As of 30 June" gives only the end, and a level such as stock belongs to the last day.
            if same_end and (said.start == EARLIEST or (self.measure.over_time == "last" and start < end)):
                return True
        return False

    def lies_in(self, token: Token) -> bool:
        start, end = self._with_data(self.period, self.query.period or _ALL_DATES)
        slack = DAY * (6 if "week" in self.fact.by else 0)
        return any(said.start - slack <= start and end - slack <= said.end for said in self.meanings(token))

    def overlaps(self, token: Token) -> bool:
        meanings = self.meanings(token)
        return token.when is None or any(
            each.start < self.period.end and self.period.start < each.end for each in meanings
        )

    def meanings(self, token: Token) -> list[Period]:
        """A month or a quarter with no year is the one nearest to this fact."""
        if token.when is None or token.when.period is None:
            return []
        periods = [token.when.period]
        if token.when.as_of and not token.text.lower().startswith(("last", "this", "past", "today", "yesterday")):
            with suppress(ValueError, OverflowError):
                periods.append(token.when.as_of(min(self.period.end, self.covered.end) - DAY))
        return periods

    def _with_data(self, period: Period, bounds: Period) -> tuple[date, date]:
        return max(period.start, self.covered.start, bounds.start), min(period.end, self.covered.end, bounds.end)


def spell_out(
    facts: Sequence[Fact], queries: Sequence[Query], registry: Registry, coverage: Mapping[str, Period]
) -> list[Known]:
    known = []
    for fact in facts:
        query = queries[fact.query]
        names: dict[str, frozenset[str | None]] = {key: frozenset(values) for key, values in query.filters.items()}
        period = query.period or _ALL_DATES
        for key, value in fact.by.items():
            if key not in TIMELINES:
                names[key] = frozenset([value])
            elif value:
                period = bucket(key, value)
        measure, unit = registry.measure(fact.measure), written_unit(fact, registry)
        known.append(Known(fact, query, measure, unit, names, period, coverage[fact.measure]))
    latest: dict[str, date] = defaultdict(lambda: EARLIEST)
    for each in known:
        latest[each.fact.measure] = max(latest[each.fact.measure], each.period.start)
    for each in known:
        each.operands = tuple([known[index] for index in each.fact.of])
        each.has_later = each.period.start < latest[each.fact.measure]
    return known
