"""Settles which measure is meant when its words are scattered, inflected or only implied: "how many were late"."""

from collections.abc import Callable
from dataclasses import dataclass

from postroom.schemas.plan import Measure
from postroom.services.extract.grammar.builders.common import SELL
from postroom.services.extract.grammar.phrases import Attribute
from postroom.services.extract.lattice.wordings import stems
from postroom.services.extract.vocabulary import Target, Vocabulary

Stems = frozenset[str]

_SPENDING = stems("cost spend pay payment fee expense charge payout")
_IMPLIED = {
    "money": stems("value amount worth money price") | _SPENDING,
    "outgoing": stems("value amount") | _SPENDING,
    "duration": stems("time days hours minutes duration length"),
    "weight": stems("weight"),
    "distance": stems("distance"),
}
_LENGTH = stems("duration length")
_GAUGE_OF = {"outgoing": "money", "incoming": "money"}


@dataclass(frozen=True)
class Clues:
    hints: Stems = frozenset()
    gauge: str = ""
    """The kind of figure that the words ask for: `count`, `money`, `outgoing`, `incoming`, `duration` and so on."""
    axes: frozenset[str] = frozenset()
    """Those that the question uses, which the measure should have."""
    wants_a_field: bool = False
    wants_a_rate: bool = False


@dataclass(frozen=True)
class _Anchor:
    """A measure that the clues may refine."""

    words: Stems
    echoes: Stems
    table: str | None
    gauge: str
    fits: bool
    counts_things: bool
    stays_money: bool
    """Whether it is an amount that she named, which a hint alone does not turn into a count."""


class Naming:
    def __init__(self, vocabulary: Vocabulary, clues: Clues) -> None:
        self._vocabulary, self._clues, self._hints = vocabulary, clues, clues.hints
        self._implied = _IMPLIED.get(clues.gauge, frozenset())

    def beside(self, target: Target, *, is_said: bool = True) -> list[Target]:
        """What the clues make of a measure that was named, or that the conversation is about, if they fit it."""
        vocabulary, hints, gauge = self._vocabulary, self._hints, self._clues.gauge
        anchor = self._anchor(target, is_said)
        found = self._best(lambda each, words: self._refines(anchor, each, words), anchor.echoes, hints | anchor.words)
        are_all_means = all(isinstance(each, Measure) and vocabulary.is_mean(each) for each in found)
        if found and (hints or not are_all_means):
            return found
        if anchor.fits and hints <= anchor.echoes:
            return [target]
        wants_more_than_its_count = anchor.gauge == "count" and gauge != "count"
        only_says_the_table = anchor.counts_things or wants_more_than_its_count or not is_said
        if not (gauge and only_says_the_table):
            return []
        neighbours = [each for each in vocabulary.wordings if vocabulary.table_of(each) == anchor.table]
        return self._by_gauge(neighbours, anchor.echoes)

    def alone(self) -> list[Target]:
        """What the clues name by themselves."""
        hints, gauge, revenue = self._hints, self._clues.gauge, self._vocabulary.revenue
        found = self._best(lambda _, words: bool(words & hints) and words <= hints | self._implied, frozenset(), hints)
        if hints == {SELL} and revenue in found:
            return [revenue]
        is_a_bare_count = gauge == "count" and not hints
        if found or not gauge or is_a_bare_count:
            return found
        return self._by_gauge(list(self._vocabulary.wordings), frozenset())

    def partly(self) -> list[Measure]:
        """The measures whose names hold the hints, and more."""
        if not self._hints:
            return []
        return [
            target
            for target, wordings in self._vocabulary.wordings.items()
            if isinstance(target, Measure) and any(self._hints <= each.stems for each in wordings)
        ]

    def by_elimination(self) -> list[Target]:
        """The "sales" of a name that only one table has are that table's, whatever their full name is."""
        vocabulary, axes = self._vocabulary, self._clues.axes
        tables = [table for table in vocabulary.registry.tables if vocabulary.has_axes(Attribute(table), axes)]
        fitting = [each for each in self.partly() if [vocabulary.table_of(each)] == tables and self._fits(each)]
        found: list[Target] = [each for each in fitting if not vocabulary.is_mean(each)]
        return found if len(found) == 1 and len(vocabulary.registry.tables) > 1 else []

    def _anchor(self, target: Target, is_said: bool) -> _Anchor:
        vocabulary, gauge = self._vocabulary, self._vocabulary.gauge(target)
        table = target.table if isinstance(target, Attribute) else ""
        is_a_noun = isinstance(target, Attribute) and not target.field
        count = vocabulary.count_of(table) if is_a_noun else None
        known = count if isinstance(count, Measure) else target
        is_specific = is_said and target != vocabulary.revenue
        return _Anchor(
            words=frozenset().union(*(wording.stems for wording in vocabulary.wordings.get(known, ()))),
            echoes=vocabulary.echoes.get(known) or stems(table),
            table=vocabulary.table_of(target),
            gauge=gauge,
            fits=self._fits(target) or (is_specific and gauge == _GAUGE_OF.get(self._clues.gauge)),
            counts_things=is_a_noun or self._counts(target),
            stays_money=is_specific and gauge == "money" and not self._clues.gauge,
        )

    def _refines(self, anchor: _Anchor, target: Target, words: Stems) -> bool:
        """Whether these words of the target's are all there, and say more than the anchor does."""
        if not words <= self._hints | anchor.words | self._implied:
            return False
        if anchor.stays_money and self._vocabulary.gauge(target) == "count":
            return False
        adds_a_hint = bool(words & (self._hints - anchor.words))
        mends_the_gauge = not anchor.fits and bool(words & anchor.words)
        return (adds_a_hint or mends_the_gauge) and self._is_related(anchor, target, words)

    def _is_related(self, anchor: _Anchor, target: Target, words: Stems) -> bool:
        if words & anchor.words:
            return True
        is_of_such_things = self._vocabulary.table_of(target) == anchor.table or self._counts(target)
        is_another_count = self._clues.gauge == anchor.gauge == "count" and words <= self._hints - anchor.echoes
        return (anchor.counts_things and is_of_such_things) or is_another_count

    def _best(self, is_named_by: Callable[[Target, Stems], bool], echoes: Stems, said: Stems) -> list[Target]:
        """The longest wording that is all there wins."""
        vocabulary = self._vocabulary
        scores: dict[Target, tuple[int, bool, bool]] = {}
        for target, wordings in vocabulary.wordings.items():
            if not self._answers_to(target, echoes):
                continue
            if matches := [each for each in wordings if is_named_by(target, each.stems)]:
                length, is_in_full = max((len(each.stems & said), not each.is_short) for each in matches)
                is_a_rate = vocabulary.gauge(target) == "rate"
                scores[target] = length, is_a_rate == self._clues.wants_a_rate, is_in_full
        best = max(scores.values(), default=None)
        return self._narrowed([target for target, score in scores.items() if score == best])

    def _by_gauge(self, targets: list[Target], echoes: Stems) -> list[Target]:
        vocabulary = self._vocabulary
        found = self._narrowed([each for each in targets if self._answers_to(each, echoes)])
        are_all_fields = all(isinstance(each, Attribute) for each in found)
        if self._clues.wants_a_field and are_all_fields and not self._hints:
            return self._likeliest_fields(found)
        if vocabulary.revenue and vocabulary.revenue in found:
            return [vocabulary.revenue]
        sums = [each for each in found if isinstance(each, Measure) and not vocabulary.is_mean(each)]
        if self._clues.gauge == "count":
            sums = [each for each in sums if vocabulary.counted_table(each)]
        return [*sums] or found

    def _likeliest_fields(self, fields: list[Target]) -> list[Target]:
        if self._clues.gauge == "duration":
            return [each for each in fields if self._vocabulary.echoes[each] & _LENGTH] or fields
        tables = {self._vocabulary.table_of(each) for each in fields}
        return fields[:1] if len(tables) == 1 else fields

    def _narrowed(self, found: list[Target]) -> list[Target]:
        """In the registry's order, those with the question's axes and of the kind that it wants, if there are any."""
        order = [Measure(name) for name in self._vocabulary.visible]
        found = sorted(found, key=lambda each: order.index(each) if each in order else len(order))
        found = [each for each in found if self._vocabulary.has_axes(each, self._clues.axes)] or found
        return [each for each in found if isinstance(each, Attribute) == self._clues.wants_a_field] or found

    def _answers_to(self, target: Target, echoes: Stems) -> bool:
        """Whether it fits the gauge and leaves no hint unexplained."""
        return self._hints <= self._vocabulary.echoes[target] | echoes and self._fits(target)

    def _counts(self, target: Target) -> bool:
        return isinstance(target, Measure) and self._vocabulary.counted_table(target) is not None

    def _fits(self, target: Target) -> bool:
        wanted, own = self._clues.gauge, self._vocabulary.gauge(target)
        if wanted == "count":
            return own not in ("money", "rate")
        if wanted in _GAUGE_OF:
            return own == _GAUGE_OF[wanted] and self._is_a_cost(target) == (wanted == "outgoing")
        return wanted in ("", own)

    def _is_a_cost(self, target: Target) -> bool:
        vocabulary = self._vocabulary
        is_named_as_one = any(wording.stems & _SPENDING for wording in vocabulary.wordings.get(target, ()))
        is_better_lower = isinstance(target, Measure) and vocabulary.registry.measures[target.name].better == "lower"
        return (is_named_as_one or is_better_lower) and target != vocabulary.revenue
