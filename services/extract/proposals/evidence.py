"""A proposed plan's parts laid beside the question's words: which words stand for which part."""

from collections.abc import Iterable
from dataclasses import replace

from postroom.schemas.plan import Plan, Scope, walk
from postroom.services.extract.grammar.phrases import Span
from postroom.services.extract.lattice.tokens import Lattice, Token
from postroom.services.extract.meaning.clause import Context
from postroom.services.extract.proposals import sides, wording
from postroom.services.extract.proposals.conversation import Conversation
from postroom.services.extract.proposals.mentions import CERTAIN, Mention, mentions_in
from postroom.services.extract.proposals.parts import SUBJECTS, Part, parts_in, parts_of
from postroom.services.extract.proposals.traits import traits_of

_SET_PHRASES = ("GREETING", "THANKS", "POINTER", "ASKS_FOR", "FOLLOW", "END", "ORDINAL", "LEVEL", "ALL_DATES")
_EVERYDAY = frozenset({"one", "a", "an", "wed", "sat"})
"""They are a number or a day only now and then."""


class Evidence:
    def __init__(self, plan: Plan, lattice: Lattice, context: Context) -> None:
        self.plan, self.lattice, self.context = plan, lattice, context
        self.conversation = Conversation(lattice, context)
        periods = [each.period for each in walk(plan) if isinstance(each, Scope) and each.period]
        chart = lattice.chart()
        self.mentions = mentions_in(lattice, chart, context, periods, self.conversation.periods)
        self.certain = _certain(self.mentions, lattice)
        self.parts = [sides.as_spoken(part, self.places, lattice) for part in parts_of(plan, context)]
        self.senses = traits_of(plan, context.vocabulary).union(*(part.senses for part in self.parts))
        self.harmless = wording.harmless(lattice, chart)
        self.heeded = places_of(filter(self.heeds, self.mentions))
        """The places of the words whose sense is in the plan."""

    def grounds(self, part: Part) -> list[Mention]:
        """The words that could stand for it. One word of a longer name counts only if nothing else does."""
        implied = {("implied", *sense[1:]) for sense in part.senses if part.kind in ("period", "measure")}
        senses = part.senses | implied
        found = [each for each in self.mentions if not senses.isdisjoint(each.senses)]
        if whole := [each for each in found if each.token.kind != "HINT"]:
            return whole
        others = places_of(each for each in self.certain if not each.senses & part.senses)
        return [each for each in found if each.token.start not in others]

    def heeds(self, mention: Mention) -> bool:
        token, shared = mention.token, mention.senses & self.senses
        if token.kind == "HINT":
            return not shared and self.conversation.heeds(mention, self.parts)
        if token.kind == "NOUN" and wording.is_among_measures(token, self.lattice):
            shared = frozenset(each for each in shared if each[0] != "table")
        if token.kind in ("DIMENSION", "LABEL") and wording.asks_for_rows(token.start, self.lattice):
            shared = frozenset(each for each in shared if each[0] != "on axis")
        return bool(shared) or self.conversation.heeds(mention, self.parts)

    def places(self, piece: object) -> dict[Part, int]:
        """The measures, names and periods in a piece of the plan, each with where the question first says it."""
        said = {part: self._said_by(part) for part in parts_in(piece, self.context) if part.kind in SUBJECTS}
        return {replace(part, is_free=False): mention.token.start for part, mention in said.items() if mention}

    def _said_by(self, part: Part) -> Mention | None:
        """Both periods of "May against last year" lead to May, but only the first says it."""
        grounds = sorted(self.grounds(part), key=lambda each: each.token.start)
        if part.kind != "period":
            return next(iter(grounds), None)
        direct = (each for each in grounds if any(_starts(value, part) for value in each.token.values))
        return next(direct, grounds[-1] if grounds else None)

    def typed(self, places: Iterable[int]) -> str:
        ordered = sorted(places)
        return self.lattice.typed(ordered[0], ordered[-1] + 1)


def places_of(mentions: Iterable[Mention]) -> set[int]:
    return {at for each in mentions for at in each.places}


def _starts(value: object, period: Part) -> bool:
    return isinstance(value, Span) and value.period is not None and period.key.startswith(str(value.period.start))


def _certain(mentions: list[Mention], lattice: Lattice) -> list[Mention]:
    """The longest of those that overlap, but for any inside a set phrase, as "one" is in "one more thing"."""
    set_phrases = lattice.of(*_SET_PHRASES)

    def is_idle(token: Token) -> bool:
        is_everyday = token.end == token.start + 1 and lattice.word(token.start) in _EVERYDAY
        return is_everyday or any(each.holds(token) and not token.holds(each) for each in set_phrases)

    sure = {each.token: each for each in mentions if each.is_certain}
    outline = Lattice(lattice.text, lattice.words, list(sure)).outline(*CERTAIN)
    return [sure[token] for token in outline if not is_idle(token)]
