"""Everything that one asker can name, indexed for whole names, parts of names and typos, and what each name is like."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from datetime import date
from functools import wraps
from typing import Any, TypeVar

from postroom.language.display import RATES, is_currency
from postroom.language.names import Name, Names, without_suffix
from postroom.language.words import number_forms, plain_words
from postroom.plans.definitions import Definitions
from postroom.plans.units import adds_up, is_distinct
from postroom.registry.catalog import Catalogs
from postroom.registry.ownership import decide, is_visible, may_see_records
from postroom.schemas.axes import HOURS, FieldMeasure, RecordAxis, is_dimension
from postroom.schemas.plan import Field, Measure
from postroom.schemas.registry import Registry
from postroom.services.extract.grammar.phrases import Attribute
from postroom.services.extract.lattice.wordings import GLUE, Wording, stem, stems, wordings_of

Target = Measure | Attribute
Of = TypeVar("Of", bound=Target | Field)
Fact = TypeVar("Fact")

_ROW_COUNT = re.compile(r"\s*count\(\s*(?:\*|1|distinct ([\w.]+))\s*\)\s*", re.IGNORECASE)
_OF_ONE_COLUMN = re.compile(r"\s*(?:sum|avg)\((.*)\)\s*", re.IGNORECASE)
_PARTICIPLE = re.compile(r"[^,.;]*?\b(\w{3,}ed)\b(?![^.;]*\b(?:or|and|plus|including)\b)")
_NEGATION = re.compile(r"\b(?:not|no|never|non|without|excluding|except|less|minus|before|after|net)\b")
_REVENUE = ("revenue", "sales", "turnover", "takings", "income")
_SITES = (
    "site location store office branch warehouse plant depot shop outlet restaurant hotel clinic practice club centre"
)
_ROLES = {
    "site": _SITES,
    "who": "customer client employee rep agent person salesperson owner manager user supplier vendor driver seller "
    "partner recruiter account doctor teacher author technician carrier member patient engineer "
    "instructor trainer clinician dentist vet nurse",
    "from": "origin source from departure sender",
    "to": "destination to arrival recipient",
    "where": "region country market city state territory area zone province district " + _SITES,
}
_PEOPLE = stems("people members customers guests passengers visitors covers staff employees patients users students")
_ONCE_EACH = stems("signups joins cancellations registrations enrolments subscriptions leavers hires churn admissions")
_GAUGES = {
    "duration": stems("days hours hrs minutes mins seconds weeks months nights years"),
    "weight": stems("kg kilograms g grams tonnes tons lb lbs"),
    "distance": stems("km kilometres kilometers miles metres meters"),
}


def _once_each(method: Callable[["Vocabulary", Of], Fact]) -> Callable[["Vocabulary", Of], Fact]:
    """For a fact about one of the registry's measures or fields. It is dropped with the vocabulary."""

    @wraps(method)
    def remembered(vocabulary: "Vocabulary", target: Of) -> Fact:
        try:
            fact: Fact = vocabulary._facts[method, target]
        except KeyError:
            fact = vocabulary._facts[method, target] = method(vocabulary, target)
        return fact

    return remembered


class Vocabulary:
    def __init__(self, registry: Registry, catalogs: Catalogs, home: str | None) -> None:
        self.registry, self.catalogs, self.definitions = registry, catalogs, Definitions(registry)
        self.names = Names(registry, catalogs.visible_to(home))
        self.holders: dict[str, list[int]] = defaultdict(list)
        """A word to the indexes, in `names.phrases`, of the values that hold it."""
        self.terms = [entry for entry in self.names.phrases if entry[1].kind != "value"]
        """Every way to write a measure or a dimension."""
        self.words: set[str] = set()
        for index, (words, name) in enumerate(self.names.phrases):
            self.words.update(words)
            if name.kind == "value":
                for word in set(words):
                    self.holders[word].append(index)
        self.inflected_terms: dict[tuple[str, ...], list[Name]] = defaultdict(list)
        """The same in the other number."""
        for words, name in self.terms:
            for last in number_forms(words[-1])[1:] if words else ():
                self.inflected_terms[(*words[:-1], last)].append(name)
        self.turned_terms: dict[tuple[str, ...], Name] = {
            (first, "of", last): name
            for words, name in self.terms
            if name.kind == "dimension" and len(words) == 2 and words[1] not in ("number", "count", "date", "name")
            for first in number_forms(words[1])
            for last in number_forms(words[0])
        }
        """Such as "type of repair", for the dimension repair type."""
        self.company = tuple(plain_words(registry.name))
        self.teams = {team: words for team in registry.teams if (words := tuple(plain_words(team.replace("_", " "))))}
        """The words of each team's name."""
        self.team_openers = {words[0] for words in self.teams.values()}
        self._value_sets = {dimension: frozenset(values) for dimension, values in self.names.values.items()}
        self._sorted_values: dict[str, list[str]] = {}
        self.alike: dict[tuple[str, int], list[str]] = defaultdict(list)
        """The words with a given first letter and length, among which a typo is looked for."""
        for word in sorted(filter(str.isalpha, self.words)):
            self.alike[word[0], len(word)].append(word)
        self._set_home(home)

    def for_team(self, home: str | None) -> "Vocabulary":
        """The same index, for another team that sees the same tables."""
        other = copy(self)
        other._set_home(home)
        return other

    def _set_home(self, home: str | None) -> None:
        registry, self.home = self.registry, home
        self._facts: dict[tuple[object, Target | Field], Any] = {}
        self.visible = [
            name for name, each in registry.measures.items() if not each.hidden and is_visible(registry, name, home)
        ]
        self.answerable = [
            name for name in self.visible if all(decide(registry, part, home).team for part in registry.parts_of(name))
        ]
        self.records = {
            name: table.records
            for name, table in registry.tables.items()
            if table.records and may_see_records(registry, name, home)
        }
        visible = set(self.visible)
        spellings: list[tuple[tuple[str, ...], Target]] = [
            (words, Measure(name.key)) for words, name in self.terms if name.kind == "measure" and name.key in visible
        ]
        self.attributes: dict[tuple[str, ...], list[Attribute]] = defaultdict(list)
        """The words for each field, and for each table's records, in either number."""
        for words, attribute in self._attribute_spellings():
            spellings += [(words, attribute)] if attribute.field else []
            for last in number_forms(words[-1]):
                self.attributes[(*words[:-1], last)] += (
                    [attribute] if attribute not in self.attributes[(*words[:-1], last)] else []
                )
        self.wordings: dict[Target, list[Wording]] = defaultdict(list)
        for words, target in spellings:
            self.wordings[target] += [
                each
                for each in wordings_of(words, self.unit(target))
                if each.stems and each not in self.wordings[target]
            ]
        self.worded: dict[frozenset[str], list[tuple[Target, bool]]] = defaultdict(list)
        for target, wordings in self.wordings.items():
            for wording in wordings:
                self.worded[wording.stems].append((target, wording.is_short))
        sales_tables = self._sales_tables()
        self.echoes = {target: self._echoes(target, sales_tables) for target in self.wordings}
        """The stems that add nothing to each: of its own names, its unit, its table and its date column."""
        self.echoed_by: dict[str, list[Target]] = defaultdict(list)
        for target, echoes in self.echoes.items():
            for echo in echoes:
                self.echoed_by[echo].append(target)
        self.name_stems = frozenset(
            each for wordings in self.wordings.values() for wording in wordings for each in wording.stems
        )
        self.hint_stems = self.name_stems.union(*self.echoes.values())
        self.units = frozenset(map(self.unit, self.wordings))
        self.unit_stems = frozenset().union(*map(stems, self.units), *_GAUGES.values()) - stems("count percent ratio")
        self.labels: dict[str, list[str]] = defaultdict(list)
        """The stem of each word of a dimension's longer names, to those dimensions."""
        for words, name in self.terms:
            for word in words if name.kind == "dimension" and len(words) > 1 else ():
                self.labels[stem(word)] += (
                    [name.key] if word not in GLUE and name.key not in self.labels[stem(word)] else []
                )
        times = {column for name in self.answerable if (column := registry.time_of(name))}
        self.date_words = {
            words
            for column in times
            if len(words := tuple(plain_words(column.replace("_", " ")))) > 1 and "date" in words
        }
        phrases = (*self.attributes, *self.inflected_terms, *self.turned_terms, *self.date_words)
        self.first_words = {words[0] for words in phrases}
        """Those with which an attribute, an inflected or turned term, or a date column can begin."""
        self.revenue = next(
            (
                Measure(name.key)
                for word in _REVENUE
                for words, name in self.terms
                if words == (word,) and name.key in self.answerable and self.gauge(Measure(name.key)) == "money"
            ),
            None,
        )

    def _attribute_spellings(self) -> Iterable[tuple[tuple[str, ...], Attribute]]:
        named = [(records.noun, Attribute(table)) for table, records in self.records.items()]
        named += [
            (written, Attribute(table, name))
            for table, records in self.records.items()
            for name, field in records.fields.items()
            for written in (name, *field.synonyms)
        ]
        spellings = [(tuple(plain_words(written.replace("_", " "))), attribute) for written, attribute in named]
        spellings += [
            (words, Attribute(table))
            for words, name in self.terms
            if name.kind == "measure"
            and name.key in self.answerable
            and (table := self.counted_table(Measure(name.key)))
        ]
        return [(words, attribute) for words, attribute in spellings if words]

    def _echoes(self, target: Target, sales_tables: Collection[str | None]) -> frozenset[str]:
        registry, table = self.registry, self.table_of(target)
        own = [wording.stems for wording in self.wordings[target]]
        records = registry.tables[table].records if table else None
        words = [table or "", records.noun if records else ""]
        if isinstance(target, Attribute):
            return stems(" ".join([*words, registry.tables[target.table].time or ""])).union(*own)
        verb = _PARTICIPLE.match((registry.measures[target.name].description or "").lower())
        words += [
            verb[1] if verb and not _NEGATION.search(verb[0]) else "",
            *(registry.time_of(part) or "" for part in registry.parts_of(target.name)[:1]),
        ]
        words += ["sold"] if table and table in sales_tables else []
        counted = _ROW_COUNT.fullmatch(registry.measures[target.name].sql or "")
        words += [counted[1]] if counted and counted[1] else []
        parts = (
            wording.stems for part in registry.parts_of(target.name) for wording in self.wordings.get(Measure(part), ())
        )
        return stems(" ".join(words)).union(*own, *parts)

    def _sales_tables(self) -> set[str | None]:
        sales = stem("sales")
        return {self.table_of(target) for words, named in self.worded.items() if sales in words for target, _ in named}

    def values_of(self, dimension: str) -> Collection[str]:
        """All of them, or none where not all are listed."""
        return () if self.catalogs.is_incomplete(dimension, self.home) else self._value_sets.get(dimension, ())

    def sorted_values(self, dimension: str) -> Sequence[str]:
        if dimension not in self._sorted_values:
            self._sorted_values[dimension] = sorted(self.names.values[dimension])
        return self._sorted_values[dimension]

    def dimensions_of(self, measures: Iterable[str]) -> list[str]:
        """Those that all the measures have; with no measure, every one that the asker can use."""
        lists = [
            self.registry.dimensions_of(name)
            for name in measures
            if name in self.answerable or FieldMeasure.named(name)
        ]
        if not lists:
            return list(dict.fromkeys(each for name in self.answerable for each in self.registry.dimensions_of(name)))
        return [name for name in lists[0] if all(name in other for other in lists)]

    def has_axes(self, target: Target, axes: Iterable[str]) -> bool:
        table = self.table_of(target)
        own = (
            self.registry.dimensions_of(target.name)
            if isinstance(target, Measure)
            else self.registry.joins.dimensions(target.table)
        )
        return all(
            axis in own if is_dimension(axis) else not (records := RecordAxis.named(axis)) or records.table == table
            for axis in axes
        )

    def plays(self, dimension: str, role: str) -> bool:
        """Whether its values answer "who" or "where", or follow "from" or "to"."""
        entry = self.registry.dimensions.get(dimension)
        names = [self.registry.dimension_label(dimension), *(entry.synonyms if entry else ())]
        places = slice(None) if role in ("from", "to") else slice(-1, None)
        nouns = (word for name in names for word in plain_words(without_suffix(name))[places])
        return not set(_ROLES[role].split()).isdisjoint(nouns)

    def unit(self, target: Target) -> str:
        if isinstance(target, Measure):
            return self.registry.measures[target.name].unit
        return self.records[target.table].fields[target.field].unit if target.field else "count"

    @_once_each
    def gauge(self, target: Target) -> str:
        """`money`, `rate`, `duration`, `weight`, `distance` or `count`."""
        unit = self.unit(target)
        if is_currency(unit) or unit in RATES:
            return "rate" if unit in RATES else "money"
        return next((gauge for gauge, units in _GAUGES.items() if units & stems(unit)), "count")

    def table_of(self, target: Target | Field) -> str | None:
        """A ratio's is that of its numerator."""
        if isinstance(target, Measure):
            return self.registry.measure(self.registry.parts_of(target.name)[0]).table
        return target.table

    @_once_each
    def counted_table(self, measure: Measure) -> str | None:
        """The table whose records it counts, one each, with no filter."""
        entry = self.registry.measures[measure.name]
        count = _ROW_COUNT.fullmatch(entry.sql or "")
        if not (count and entry.table) or entry.where or entry.time:
            return None
        return entry.table if not count[1] or stems(count[1]) - stems("id number no") <= stems(entry.table) else None

    def rate_of(self, target: Target) -> Measure | None:
        """The one percentage that has it as its numerator."""
        rates = [
            Measure(name)
            for name in self.answerable
            if self.unit(Measure(name)) == "percent"
            and (ratio := self.registry.measures[name].ratio)
            and Measure(ratio.numerator) == target
        ]
        return rates[0] if len(rates) == 1 else None

    def is_in_people(self, measure: Measure) -> bool:
        return not stems(self.unit(measure)).isdisjoint(_PEOPLE)

    def counts_people(self, measure: Measure) -> bool:
        """As joins and visits do. Sales do not, since one person makes many."""
        if self.gauge(measure) != "count":
            return False
        if self.is_in_people(measure) or any(
            each.stems & (_PEOPLE | _ONCE_EACH) for each in self.wordings.get(measure, ())
        ):
            return True
        beside = [Measure(name) for name in self.answerable if self.table_of(Measure(name)) == self.table_of(measure)]
        return not any(self.gauge(each) == "money" or is_distinct(each, self.registry) for each in beside)

    @_once_each
    def counted_dimensions(self, measure: Measure) -> Sequence[str]:
        """Those that go by the same word, as the dimension customer does beside the measure customers."""
        own = [wording.stems for wording in self.wordings.get(measure, ()) if not wording.is_short]
        return (
            [name.key for words, name in self.terms if name.kind == "dimension" and stems(" ".join(words)) in own]
            if self.gauge(measure) == "count"
            else []
        )

    def count_of(self, table: str) -> Measure | Field | None:
        """The measure that counts a table's records."""
        counts = [Measure(name) for name in self.answerable if self.counted_table(Measure(name)) == table]
        plain = [each for each in counts if "distinct" not in (self.registry.measures[each.name].sql or "").lower()]
        return next(iter(plain or counts), Field("count", table) if table in self.records else None)

    @_once_each
    def field_behind(self, measure: Measure) -> Attribute | None:
        """The field that the measure only adds up or averages, if records are open."""
        parts = self.registry.parts_of(measure.name)
        entry = self.registry.measures[parts[0]]
        column = _OF_ONE_COLUMN.fullmatch(entry.sql or "")
        if (
            not (column and entry.table in self.records)
            or entry.where
            or self.registry.measures[measure.name].derived
            or (len(parts) > 1 and self.counted_table(Measure(parts[1])) != entry.table)
        ):
            return None
        return next(
            (
                Attribute(entry.table, name)
                for name, field in self.records[entry.table].fields.items()
                if field.sql == column[1]
            ),
            None,
        )

    def fields_of(self, table: str | None) -> list[Attribute]:
        return (
            [Attribute(table, name) for name in self.records[table].fields] if table and table in self.records else []
        )

    @_once_each
    def is_mean(self, measure: Measure) -> bool:
        """Whether it is already a rate or a mean, so that "average" adds nothing to it."""
        entry = self.registry.measures[measure.name]
        if entry.sql and not adds_up(measure, self.registry) and entry.unit not in RATES:
            return "avg" in entry.sql.lower() or "/" in entry.sql
        return (
            bool(entry.ratio)
            or entry.unit in RATES
            or entry.over_time == "average"
            or measure.name not in self.answerable
            or "average" in plain_words(self.registry.measure_label(measure.name))
        )

    def has_hours(self, measures: Iterable[str]) -> bool:
        listings = (self.catalogs.of_measure(part) for name in measures for part in self.registry.parts_of(name))
        return all(HOURS in listing.features for listing in listings if listing)

    def usual_summary(self, field: Attribute) -> str:
        """How the registry's measures sum the field up. Beside a total, an average must be asked for."""
        behind = [each for each in map(Measure, self.answerable) if self.field_behind(each) == field]
        summaries = {"mean" if self.is_mean(each) else "sum" for each in behind}
        return "sum" if "sum" in summaries else next(iter(summaries), "")

    def days(self, measures: Iterable[str], today: date) -> tuple[date, date] | None:
        """The first and last day for which all the measures have data."""
        spans = [span for name in measures if (span := self.catalogs.days(name, today))]
        return (max(first for first, _ in spans), min(last for _, last in spans)) if spans else None
