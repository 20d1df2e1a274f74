"""Resolves a clause's hints, such as the "late" of "how many were late", into the terms that they name."""

from dataclasses import replace
from itertools import pairwise

from postroom.schemas.plan import Measure, Show
from postroom.services.extract.grammar.phrases import (
    Against,
    Bound,
    Cue,
    Group,
    Hint,
    Named,
    Rank,
    Ref,
    Term,
)
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.clues import clues_of
from postroom.services.extract.meaning.columns import is_a_selection
from postroom.services.extract.meaning.implied import with_implied_terms
from postroom.services.extract.meaning.naming import Naming
from postroom.services.extract.meaning.nouns import terms_listed_with, without_mere_nouns
from postroom.services.extract.meaning.terms import first_leaf, target_of, tested_terms, which_measure
from postroom.services.extract.vocabulary import Target, Vocabulary

_WANTED = {
    "count": "count",
    "money": "amount of money",
    "outgoing": "cost",
    "duration": "length of time",
    "weight": "weight",
    "distance": "distance",
}


def named(clause: Clause, last: Show | None, context: Context) -> list[Clause]:
    """Each way to take the clause's hints and nouns, as a clause in which every term stands for itself."""
    vocabulary = context.vocabulary
    clause = with_implied_terms(without_mere_nouns(clause, vocabulary), last, vocabulary)
    clues = clues_of(clause, vocabulary)
    if clues is None:
        return [clause]
    only_counts = clues.gauge == "count" and not clues.hints
    if only_counts and _says_what_is_counted(clause, last, vocabulary):
        return [clause]
    naming = Naming(vocabulary, clues)
    if ways := _elided(clause, naming) or _beside_a_term(clause, naming, vocabulary):
        return ways
    if only_counts and _terms_said(clause):
        if not _counts_money(clause, vocabulary):
            return [clause]
        _require_no_count_of_amounts(clause)
    names_a_second_figure = clause.terms("ranks") and naming.alone()
    if clause.terms("shown", "ranks") and not names_a_second_figure:
        lacks_the_gauge = not clues.hints and clues.gauge in _WANTED
        raise Unfit(f"I have no {_WANTED[clues.gauge]} for that." if lacks_the_gauge else "")
    return _without_a_term(clause, naming, last, context)


def _terms_said(clause: Clause) -> list[Term]:
    return [*clause.terms("shown", "ranks", "by"), *tested_terms(clause)]


def _says_what_is_counted(clause: Clause, last: Show | None, vocabulary: Vocabulary) -> bool:
    """A term may be a count already, and "just the count" is of the last answer's rows."""
    if said := _terms_said(clause):
        return any(vocabulary.gauge(term.item) == "count" for term in said)
    return last is not None and not clause.has(Rank, Bound) and bool(is_a_selection(last))


def _counts_money(clause: Clause, vocabulary: Vocabulary) -> bool:
    """As "how many refunds" does, where refunds are an amount."""
    return clause.cues("count") and any(vocabulary.gauge(term.item) == "money" for term in clause.terms("shown"))


def _require_no_count_of_amounts(clause: Clause) -> None:
    count = Cue("count")
    counted = next((after for phrase, after in pairwise(clause.phrases) if phrase == count), None)
    if isinstance(counted, Term) and counted.is_plural:
        ways = [("the amount", clause.without(count))]
        raise Doubt("I have that as an amount of money, and not as a count. Is the amount what you want?", ways)


def _elided(clause: Clause, naming: Naming) -> list[Clause]:
    """In "gross and net revenue", or "gross vs net revenue", the one word borrows the rest of the other's name."""
    if len(clause.all(Hint)) != 1:
        return []
    [hint] = clause.all(Hint)
    lenders = terms_listed_with(hint, clause)
    after = next(iter(clause.phrases[clause.place(hint) + 1 :]), None)
    if isinstance(after, Against):
        lenders += Clause(after.side.phrases).all(Term)
    if not lenders:
        return []
    anchor = lenders[0].item
    return [clause.swapped(hint, Term(target, True)) for target in naming.beside(anchor) if target != anchor]


def _beside_a_term(clause: Clause, naming: Naming, vocabulary: Vocabulary) -> list[Clause]:
    """The clues refine the first term that they fit: "how many orders were late" is of late orders."""
    hints = clause.all(Hint)
    for term in _anchors(clause):
        if not (found := [each for each in naming.beside(term.item) if _may_stand_for(each, term, clause, vocabulary)]):
            continue
        gauge = vocabulary.gauge(term.item)
        are_parts = all(each != term.item and vocabulary.gauge(each) == gauge for each in found)
        if _is_the_whole_of_a_share(term, clause) and are_parts:
            return [clause.without(*hints[1:]).swapped(hints[0], Term(target, True)) for target in found]
        return [_with_term(clause.without(*hints), term, replace(term, item=target)) for target in found]
    return []


def _may_stand_for(target: Target, term: Term, clause: Clause, vocabulary: Vocabulary) -> bool:
    """Whatever else is said of them, "how many guests" never asks for an average or a field's total."""
    is_counted = (Cue("count"), term) in pairwise(clause.phrases) and not clause.cues("summary")
    is_a_total = isinstance(target, Measure) and not vocabulary.is_mean(target)
    return is_a_total or target == term.item or not is_counted


def _anchors(clause: Clause) -> list[Term]:
    """The terms that the clues may be about, likeliest first. One after "by" must stand near a hint."""
    shown, said, hints = clause.terms("shown"), _terms_said(clause), clause.all(Hint)
    if not hints:
        return shown or said

    def is_near_a_hint(term: Term) -> bool:
        return any(abs(clause.place(hint) - clause.place(term)) <= 2 for hint in hints)

    return [term for term in dict.fromkeys([*shown, *said]) if term.role != "by" or is_near_a_hint(term)]


def _is_the_whole_of_a_share(term: Term, clause: Clause) -> bool:
    """As the orders are in "what share of orders were late"."""
    hint = clause.first(Hint)
    if not (hint and clause.cues("share") and term in clause.phrases):
        return False
    return clause.place(Cue("share")) < clause.place(term) < clause.place(hint)


def _with_term(clause: Clause, old: Term, new: Term) -> Clause:
    for bound in clause.all(Bound):
        if bound.term == old:
            clause = clause.swapped(bound, replace(bound, term=new))
    return clause.swapped(old, new)


def _without_a_term(clause: Clause, naming: Naming, last: Show | None, context: Context) -> list[Clause]:
    """The clues name a measure by themselves, or refine the one that the conversation is about."""
    hints, leaf = clause.all(Hint), first_leaf(last)
    before = target_of(leaf) if leaf else None
    beside = naming.beside(before, is_said=False) if before else []
    alone = naming.alone()
    looks_back = clause.has(Ref) or clause.cues("continues", "instead", "part")
    stands_alone = hints and alone and not looks_back
    refines_the_last = beside and not stands_alone
    found = beside if refines_the_last else alone
    if before in found and not stands_alone:
        return [clause.without(*hints).plus(Cue("same_measure"))]
    if not hints and _is_unnamed(found, clause, context.vocabulary):
        if clause.cues("gauge"):
            raise which_measure(clause.without(*(cue for cue in clause.all(Cue) if cue.kind == "gauge")), context)
        return [clause]
    if refines_the_last:
        return [_with_target(clause, target).plus(Cue("same_subject")) for target in found]
    return _newly_named(clause, found or naming.by_elimination(), naming, context)


def _is_unnamed(found: list[Target], clause: Clause, vocabulary: Vocabulary) -> bool:
    """A bare "spend", with nobody who spends, is a cost and is never taken for revenue."""
    has_a_payer = any(vocabulary.plays(each.axis, "who") for each in clause.all(Named))
    is_a_verb = has_a_payer or clause.has(Group, Ref, Rank) or clause.cues("verb", "whether", "people")
    is_a_noun_of_cost = clause.sense("gauge") == "spent" and not is_a_verb
    return not found or (is_a_noun_of_cost and found == [vocabulary.revenue])


def _newly_named(clause: Clause, found: list[Target], naming: Naming, context: Context) -> list[Clause]:
    registry = context.vocabulary.registry
    if found:
        match found:
            case [Measure(name=name)] if not clause.has(Hint):
                context.notes.append(f"No measure was named, so this is {registry.measure_label(name)}.")
        return [_with_target(clause, target) for target in found]
    ways = [(registry.measure_label(each.name), _with_target(clause, each)) for each in naming.partly()]
    if not ways:
        raise Unfit
    typed = " ".join(hint.typed for hint in clause.all(Hint))
    raise Doubt(f'Which do you mean by "{typed}"?', ways, ["measure"])


def _with_target(clause: Clause, target: Target) -> Clause:
    """Its term takes the place of the hints, or comes last."""
    hints = clause.all(Hint)
    at = clause.place(hints[0]) if hints else len(clause.phrases)
    rest = clause.without(*hints).phrases
    return Clause((*rest[:at], Term(target, True), *rest[at:]))
