"""Every complete reading of a question that no other is preferred to, or else why there is none."""

from dataclasses import dataclass, field, replace
from math import inf

from postroom.plans.check import MAX_QUERIES, Unsound, check, gap
from postroom.plans.lower import Lowered, lower
from postroom.schemas.axes import HOURS
from postroom.schemas.plan import Change, Plan, leaves_of
from postroom.services.extract.grammar.chart import Match, TooManyReadings
from postroom.services.extract.grammar.phrases import Cue, Hint, Rank, Ref, Term
from postroom.services.extract.grammar.preferences import keeps_names_whole, liberties, times
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Phrases, Unfit
from postroom.services.extract.meaning.interpret import Meaning, meanings
from postroom.services.extract.meaning.terms import target_of

MAX_PARSES = 150
MAX_PHRASES = 1_500
"""In all the parses together, since a long one takes longer to interpret."""
_JOINS, _AMOUNT = (Cue("and"), Cue("comma")), Cue("amount")
TOO_MANY = "That question can be read in too many ways. Ask it in shorter parts."


@dataclass(frozen=True)
class Checked:
    """A sound plan, and the queries of its first hop."""

    plan: Plan
    lowered: list[Lowered]
    has_gaps: bool
    """Whether some measure in it cannot be had as asked."""


@dataclass(frozen=True)
class Candidate:
    meaning: Meaning
    parse: Match
    checked: Checked

    @property
    def has_gaps(self) -> bool:
        return self.checked.has_gaps


@dataclass(frozen=True)
class Readings:
    candidates: list[Candidate] = field(default_factory=list)
    stop: Doubt | Unfit | None = None
    """With no candidates: what stopped the most preferred parse that made sense."""
    stopped: Match | None = None
    reach: int = 0


def readings_of(lattice: Lattice, context: Context) -> Readings:
    chart, search = lattice.chart(), _Search(lattice, context)
    try:
        for parse in chart.parses():
            if search.is_over_at(parse):
                break
            search.consider(parse)
            chart.highest_cost = search.highest_cost
    except TooManyReadings:
        return Readings(stop=Unfit(TOO_MANY))
    return Readings(search.preferred(), search.stop, search.stopped, chart.reach)


class _Search:
    """Takes the parses, the most preferred first, until none that is left could be preferred to what was found."""

    def __init__(self, lattice: Lattice, context: Context) -> None:
        self._lattice, self._context = lattice, context
        self._candidates: list[Candidate] = []
        self._parses: list[Match] = []
        self._first_to_make_sense: Match | None = None
        self.stop: Doubt | Unfit | None = None
        self.stopped: Match | None = None

    @property
    def _is_answered(self) -> bool:
        return any(not each.has_gaps for each in self._candidates)

    @property
    def highest_cost(self) -> float:
        """Once there is an answer, only a parse that ties with it matters."""
        return self._candidates[-1].parse.cost if self._is_answered else inf

    def is_over_at(self, parse: Match) -> bool:
        """Raises TooManyReadings."""
        sensible = self._first_to_make_sense
        if sensible and liberties(parse.cost) > liberties(sensible.cost):
            return True
        if self._parses and not keeps_names_whole(parse.cost, self._parses[0].cost):
            return True
        phrases = sum(len(each.values) for each in (*self._parses, parse))
        is_spent = len(self._parses) >= MAX_PARSES or phrases > MAX_PHRASES
        if is_spent and (self._is_answered or not sensible):
            raise TooManyReadings
        return is_spent

    def consider(self, parse: Match) -> None:
        self._parses.append(parse)
        if self._evades_a_doubt(parse):
            return
        try:
            for candidate in candidates_of(_phrases(parse, self._lattice), parse, self._context):
                if all(_figures_asked(candidate) != _figures_asked(other) for other in self._candidates):
                    self._candidates.append(candidate)
        except (Doubt, Unfit) as stop:
            if not str(stop):
                return
            if self.stop is None:
                self.stop, self.stopped = stop, parse
        self._first_to_make_sense = self._first_to_make_sense or parse

    def _evades_a_doubt(self, parse: Match) -> bool:
        """A doubt about the most preferred parse is not settled by cutting the question in two."""
        if isinstance(self.stop, Doubt) and self.stop.is_firm and self.stopped:
            return parse.cost > self.stopped.cost
        first = self._parses[0]
        is_in_doubt = isinstance(self.stop, Doubt) and bool(self.stop.ways) and self.stopped is first
        return is_in_doubt and times("clauses", parse.cost) > times("clauses", first.cost)

    def preferred(self) -> list[Candidate]:
        """In the order of the registry's measures."""
        found = [each for each in self._candidates if not each.has_gaps] or self._least_incomplete()
        if len(found) < 2:
            return found
        found = [each for each in found if _stays_on_topic(each, self._context)] or found
        found = [each for each in found if _is_of_the_same_things(each, self._context)] or found
        order = {name: place for place, name in enumerate(self._context.vocabulary.visible)}
        return sorted(found, key=lambda each: order.get(leaves_of(each.meaning.plan)[0].name, len(order)))

    def _least_incomplete(self) -> list[Candidate]:
        cost = min((each.parse.cost for each in self._candidates), default=0)
        if self.stopped and self.stopped.cost < cost:
            return []
        return [each for each in self._candidates if each.parse.cost == cost]


def _stays_on_topic(candidate: Candidate, context: Context) -> bool:
    """Of two measures that "sold the most of them" may mean, it is the one that the conversation is about."""
    return candidate.meaning.follows and set(leaves_of(candidate.meaning.plan)) <= set(leaves_of(context.last))


def _is_of_the_same_things(candidate: Candidate, context: Context) -> bool:
    """In "how many repairs were there and what did they cost?", the cost is that of the repairs."""
    wordings = [context.vocabulary.wordings.get(target_of(leaf), []) for leaf in leaves_of(candidate.meaning.plan)]
    shared = set.intersection(*({stem for wording in each for stem in wording.stems} for each in wordings))
    said = Clause(candidate.parse.values)
    return bool(shared) and said.has(Ref) and said.cues("and") and len(wordings) > 1


def _phrases(parse: Match, lattice: Lattice) -> Phrases:
    """A measure and a question mark, and nothing else, is short for "and what about it?"."""
    is_bare = all(isinstance(each, Term | Hint | Rank) or each in _JOINS for each in parse.values)
    is_a_fragment = (
        is_bare
        and lattice.word(len(lattice.words) - 1) == "?"
        and lattice.word(0) != "what"
        and not any(token.start == 0 for token in lattice.of("REQUEST"))
    )
    is_a_fragment |= is_bare and lattice.word(0) in ("in", "for")
    is_a_fragment |= parse.values[1:] == (_AMOUNT,)
    return (*parse.values, Cue("fragment")) if is_a_fragment else parse.values


def _figures_asked(candidate: Candidate) -> Plan:
    """A chart, or a yes or no about a comparison that is shown anyway, makes no other reading."""
    return tuple(
        replace(show, chart=None, whether=None if isinstance(show.columns[0], Change) else show.whether)
        for show in candidate.meaning.plan
    )


def candidates_of(phrases: Phrases, parse: Match, context: Context) -> list[Candidate]:
    """Raises Unfit or Doubt."""
    try:
        return [Candidate(meaning, parse, checked(meaning.plan, context)) for meaning in meanings(phrases, context)]
    except Unsound as error:
        raise Unfit(str(error)) from None
    except OverflowError:
        raise Unfit("That date is outside the years that I can count.") from None


def checked(plan: Plan, context: Context) -> Checked:
    """Raises Unsound."""
    vocabulary = context.vocabulary
    check(plan, vocabulary.registry, vocabulary.home, vocabulary.values_of)
    lowered = lower(plan, vocabulary.registry, {})
    queries = [each.query for each in lowered]
    if len(queries) > MAX_QUERIES:
        raise Unsound(f"That takes more than {MAX_QUERIES} queries. Ask it in parts.")
    lacks_hours = any(HOURS in query.features and not vocabulary.has_hours(query.needed_measures) for query in queries)
    has_gaps = lacks_hours or any(
        gap(name, query, vocabulary.registry, vocabulary.home) for query in queries for name in query.needed_measures
    )
    return Checked(plan, lowered, has_gaps)
