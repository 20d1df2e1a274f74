"""Cuts a question into its clauses, and gives each what it leaves to its neighbours to say."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from postroom.services.extract.grammar.phrases import (
    Among,
    Cue,
    Group,
    Hint,
    Named,
    Rank,
    Ref,
    Term,
    When,
)
from postroom.services.extract.meaning.clause import Clause, Unfit


def clauses_of(whole: Clause) -> list[Clause]:
    if not whole.cues("clause"):
        return [whole]
    pieces: list[list[object]] = [[]]
    for phrase in whole.phrases:
        if phrase == Cue("clause"):
            pieces.append([])
        else:
            pieces[-1].append(phrase)
    clauses = [Clause(tuple(piece)) for piece in pieces]
    first, *later = clauses
    is_a_preamble = not first.has(Term, Hint, Rank) and any(clause.has(Term) for clause in later)
    if whole.cues("defined") or is_a_preamble or not all(map(_stands_by_itself, clauses)):
        raise Unfit
    return clauses


def _stands_by_itself(clause: Clause) -> bool:
    """It must ask for a figure of its own, or for the same one in another way."""
    asks_for_a_figure = clause.has(Term, Hint) or clause.cues("total", "together", "overall", "gauge", "count")
    ranks = any(clause.has(Group, Ref) or not rank.limit for rank in clause.all(Rank))
    return asks_for_a_figure or ranks or clause.has(When) or bool(clause.groups("by", "each"))


def about_the_same_things(clauses: list[Clause]) -> list[Clause]:
    """In "how many repairs were there, and what did they cost?", it is the repairs that cost."""
    later = [
        clause.plus(*before.terms("shown")[:1]) if _points_at_things(clause) else clause
        for before, clause in pairwise(clauses)
    ]
    return [clauses[0], *later]


def _points_at_things(clause: Clause) -> bool:
    implies_a_measure = clause.cues("gauge") or clause.has(Hint)
    return implies_a_measure and clause.has(Ref) and not clause.has(Term)


def sharing(clauses: Sequence[Clause]) -> list[Clause]:
    """A clause takes from its neighbours the kinds of phrase that it lacks."""
    if len(clauses) == 1:
        return [*clauses]
    shared: list[Clause] = []
    for index, said in enumerate(clauses):
        before = shared[-1] if shared else None
        neighbours = [*shared[-1:], *clauses[index + 1 :]]
        clause = _with_periods(_with_terms(said, neighbours), before, neighbours)
        if before:
            clause = clause if _is_of_the_whole(said) else _with_names(clause, before)
            clause = _with_rows(clause, before)
        shared.append(clause)
    return shared


def _with_terms(clause: Clause, neighbours: list[Clause]) -> Clause:
    donor = next((each for each in neighbours if each.has(Term)), None)
    if clause.has(Term) or not donor:
        return clause
    terms = donor.terms("shown") or donor.terms("ranks", "by")
    return clause.plus(*(replace(term, role="shown") for term in terms))


def _with_periods(clause: Clause, before: Clause | None, neighbours: list[Clause]) -> Clause:
    """A clause with no period takes a neighbour's. One that names no year takes a year that was said apart."""
    if not clause.has(When):
        whens = next((each.all(When) for each in neighbours if each.has(When)), [])
        return clause if clause.cues("all_dates") else clause.plus(*whens)
    earlier = before.all(When) if before else []
    names_no_year = all(span.as_of for when in clause.all(When) for span in when.spans)
    if names_no_year and len(earlier) > 1:
        return clause.plus(*(when for when in earlier if not when.spans[0].as_of))
    return clause


def _is_of_the_whole(clause: Clause) -> bool:
    """As in "revenue in Leeds, and the total"."""
    is_a_bare_total = clause.cues("total", "together") and not clause.has(Term)
    return is_a_bare_total or clause.cues("overall") or bool(clause.groups("all"))


def _with_names(clause: Clause, before: Clause) -> Clause:
    if clause.has(Named):
        return clause
    grouped = {group.axis for group in clause.all(Group)}
    return clause.plus(*(named for named in before.all(Named) if named.axis not in grouped))


def _with_rows(clause: Clause, before: Clause) -> Clause:
    """In "the top 3 stores by revenue, and their refunds", the pointer is to the rows of the clause before."""
    refs = clause.all(Ref)
    if any(ref.places or not ref.keep for ref in refs):
        raise Unfit
    if before.has(Group) and any(ref.is_plural or ref.word == "it" for ref in refs):
        picked = tuple(phrase for phrase in before.phrases if isinstance(phrase, Rank | Group | When | Term))
        rows = [Among(picked)] if before.has(Rank) else before.all(Group)
        return clause.without(*refs).plus(*rows)
    if clause.has(Rank) and all(group.axis == "one" for group in clause.all(Group)):
        clause = clause.without(*clause.all(Group)).plus(*before.subjects)
    is_self_contained = before.has(Term) and not before.has(Ref)
    return clause.without(*refs) if is_self_contained else clause
