"""Nothing is lost. Each word of the question is heeded by the plan, explained by a quote, or harmless."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from postroom.services.extract.grammar.phrases import Mentioned
from postroom.services.extract.lattice.wordings import stem, stems
from postroom.services.extract.proposals import wording
from postroom.services.extract.proposals.evidence import Evidence, places_of
from postroom.services.extract.proposals.grounds import Ground
from postroom.services.extract.proposals.mentions import Mention, negators_in
from postroom.services.extract.proposals.parts import Part
from postroom.services.extract.proposals.traits import targets_of


class Losses:
    def __init__(self, evidence: Evidence, grounds: Mapping[Part, Ground]) -> None:
        self._evidence, self._lattice = evidence, evidence.lattice
        quoted = {part: ground.places for part, ground in grounds.items() if ground.source == "quote"}
        self._quoted = {at for places in quoted.values() for at in places}
        self._names = {at for part, places in quoted.items() if part.kind == "name" for at in places}

    def certain(self) -> Iterator[Mention]:
        """The names, measures, periods and numbers that code read for sure, and that are not in the plan."""
        heeded = self._evidence.heeded | self._names
        for mention in self._evidence.certain:
            words = [at for at in mention.places if self._lattice.word(at).isalnum()]
            if not (heeded.issuperset(words) or self._only_says_of_what(mention) or self._is_small_talk(mention)):
                yield mention

    def _only_says_of_what(self, mention: Mention) -> bool:
        """In "what did returns cost us?", the measure is not the count of returns."""
        evidence, lattice = self._evidence, self._lattice
        if mention.token.kind != "MEASURE" or wording.is_among_measures(mention.token, lattice):
            return False
        speaks_of_money = lattice.has("MONEY", "EARN") or "much" in (word.text for word in lattice.words)
        is_of_something_else = self._quoted - evidence.harmless - set(mention.places) or (
            speaks_of_money and ("gauge", "money") in evidence.senses
        )
        return bool(is_of_something_else) and all(stem(lattice.word(at)) in self._echoes for at in mention.places)

    def _is_small_talk(self, mention: Mention) -> bool:
        """As the day is in "I started on Monday"."""
        remarks = [each for each in self._lattice.of("REMARK") if each.holds(mention.token)]
        return bool(remarks) and not any(Mentioned(mention.token.values[0]) in each.values for each in remarks)

    def words(self) -> list[int]:
        """The places of the other words that the plan leaves out, and that could narrow the question."""
        evidence, lattice = self._evidence, self._lattice
        numbers = {each.end for each in lattice.of("NUMBER")}
        idle = [each for each in lattice.of("DIMENSION") if wording.only_names_any(each, lattice)]
        idle += [each for each in lattice.of("UNIT") if each.start in numbers]
        for mention in filter(evidence.heeds, (each for each in evidence.mentions if each.is_negated)):
            negators = [each for each in negators_in(lattice) if each.end <= mention.token.start]
            idle.append(max(negators, key=lambda each: (each.end, -each.start)))
        known = [each for each in evidence.mentions if each.token.kind in ("DIMENSION", "END") and not each.token.cost]
        explained = evidence.heeded | evidence.harmless | places_of(evidence.certain) | self._quoted - places_of(known)
        explained.update(at for each in idle for at in range(each.start, each.end))
        return [at for at, word in enumerate(lattice.words) if not (at in explained or stem(word.text) in self._echoes)]

    @cached_property
    def _echoes(self) -> frozenset[str]:
        """The stems that only repeat what the plan's measures and names already say."""
        vocabulary = self._evidence.context.vocabulary
        labels = [part.label for part in self._evidence.parts if part.kind in ("name", "axis")]
        targets = targets_of(self._evidence.plan)
        labels += [vocabulary.registry.tables[table].owner for table in map(vocabulary.table_of, targets) if table]
        own = (vocabulary.echoes.get(each, frozenset()) | stems(vocabulary.unit(each)) for each in targets)
        return stems(" ".join(labels)).union(*own)
