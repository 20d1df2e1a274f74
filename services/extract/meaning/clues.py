"""Gathers what a clause says about its measure without naming it: "heaviest" asks for a weight, "earned" for income."""

from postroom.schemas.plan import Measure
from postroom.services.extract.grammar.phrases import Bound, Cue, Group, Hint, Move, Named, Rank, Ref, Term, When
from postroom.services.extract.meaning.clause import Clause
from postroom.services.extract.meaning.naming import Clues
from postroom.services.extract.meaning.terms import axes_named, counted_axis, tested_terms
from postroom.services.extract.vocabulary import Vocabulary

_RANKED_GAUGES = ("money", "duration", "speed", "weight", "distance")


def clues_of(clause: Clause, vocabulary: Vocabulary) -> Clues | None:
    """None if it has no hint and implies no kind of figure."""
    gauge = _gauge(clause, vocabulary)
    if not (gauge or clause.has(Hint)):
        return None
    has_a_subject = any(group.axis != "one" for group in clause.all(Group))
    ranks_records = clause.has(Rank) and gauge != "count" and not has_a_subject
    return Clues(
        frozenset(hint.stem for hint in clause.all(Hint)),
        gauge,
        frozenset(axes_named(clause)),
        wants_a_field=clause.cues("summary", "single") or ranks_records,
        wants_a_rate=clause.cues("share") and not clause.cues("part"),
    )


def _gauge(clause: Clause, vocabulary: Vocabulary) -> str:
    said = clause.sense("gauge")
    if not said:
        return _implied_gauge(clause, vocabulary)
    if said not in ("spent", "cost", "money"):
        return said
    if said != "money" and _is_our_spending(said, clause):
        return "outgoing"
    return "incoming" if clause.cues("earns") else "money"


def _is_our_spending(said: str, clause: Clause) -> bool:
    """As in "what did we spend" and "the cost per order", but not "what did customers spend"."""
    follows_we = clause.cues("we") and 0 < clause.place(Cue("gauge", said)) - clause.place(Cue("we")) < 3
    is_a_unit_cost = said == "cost" and not _has_a_term(clause) and bool(clause.against("/"))
    return follows_we or is_a_unit_cost


def _implied_gauge(clause: Clause, vocabulary: Vocabulary) -> str:
    if clause.cues("earns") and (_earns_from_things(clause, vocabulary) or _only_earns(clause)):
        return "incoming"
    if gauge := _gauge_of_the_ranking(clause, vocabulary):
        return gauge
    counts = clause.cues("count") or any(rank.gauge == "count" for rank in clause.all(Rank))
    return "count" if counts and not counted_axis(clause) else ""


def _has_a_term(clause: Clause) -> bool:
    return clause.has(Term) or bool(tested_terms(clause))


def _earns_from_things(clause: Clause, vocabulary: Vocabulary) -> bool:
    """The question "who earned the most from events" is about money, though events are counted."""
    asks_how_much = clause.has(Rank) or clause.cues("amount")
    terms = clause.all(Term)
    if not asks_how_much or clause.cues("count") or len(terms) != 1:
        return False
    [term] = terms
    is_counted = isinstance(term.item, Measure) and vocabulary.counted_table(term.item) is not None
    return is_counted and term.role == "shown" and clause.place(Cue("earns")) < clause.place(term)


def _only_earns(clause: Clause) -> bool:
    """In "how much did we make in May", the verb is all that names the measure."""
    names_a_figure = _has_a_term(clause) or clause.has(Hint) or clause.cues("count")
    has_its_own_scope = clause.has(Named, When) and not clause.has(Ref, Bound)
    asks_for_a_figure = clause.cues("amount") or clause.has(Rank, Move) or has_its_own_scope
    return asks_for_a_figure and not names_a_figure


def _gauge_of_the_ranking(clause: Clause, vocabulary: Vocabulary) -> str:
    """The "fastest" is a length of time. So is the "longest", unless nothing is timed."""
    rank = next((rank for rank in clause.all(Rank) if rank.gauge in _RANKED_GAUGES), None)
    if not rank or clause.has(Move):
        return ""
    if any(term.is_plural or vocabulary.gauge(term.item) != "count" for term in clause.terms("by")):
        return ""
    if rank.gauge == "duration" and all(vocabulary.gauge(each) != "duration" for each in vocabulary.wordings):
        return "distance"
    return "duration" if rank.gauge == "speed" else rank.gauge
