"""Settles the nouns that name a table's records, which are often no second thing to measure."""

from typing import cast

from postroom.schemas.axes import RecordAxis
from postroom.services.extract.grammar.phrases import Attribute, Group, Named, Rank, Term
from postroom.services.extract.meaning.clause import Clause, Unfit
from postroom.services.extract.meaning.terms import JOINS, is_a_noun, tested_terms
from postroom.services.extract.vocabulary import Vocabulary


def without_mere_nouns(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """In "the weight of express parcels", the parcels are not a second thing to measure."""
    nouns = list(filter(is_a_noun, clause.terms("shown", "ranks")))
    if not nouns:
        return clause
    terms = [*clause.terms("shown", "ranks", "by"), *tested_terms(clause)]
    tables = {vocabulary.table_of(term.item) for term in terms if not is_a_noun(term)}
    if not tables:
        return clause
    for noun in nouns:
        table = cast(Attribute, noun.item).table
        if not _is_a_mere_noun(noun, clause, is_their_table=tables == {table}):
            raise Unfit
        clause = _settled(noun, table, clause, vocabulary)
    return clause


def terms_listed_with(phrase: object, clause: Clause) -> list[Term]:
    """The terms that an "and", an "or" or a comma joins to it, on either side."""
    phrases, at = clause.phrases, clause.place(phrase)
    neighbours = [(phrases[at + step], phrases[at + 2 * step]) for step in (-1, 1) if 0 <= at + 2 * step < len(phrases)]
    return [term for joint, term in neighbours if joint in JOINS and isinstance(term, Term)]


def _is_a_mere_noun(noun: Term, clause: Clause, *, is_their_table: bool) -> bool:
    if noun not in clause.phrases or terms_listed_with(noun, clause):
        return False
    at = clause.place(noun)
    follows_a_name = at > 0 and isinstance(clause.phrases[at - 1], Named)
    ranks_the_subject = noun.role == "ranks" and clause.subjects and clause.terms("shown")
    return (is_their_table or follows_a_name) and not ranks_the_subject


def _settled(noun: Term, table: str, clause: Clause, vocabulary: Vocabulary) -> Clause:
    """It is counted if the other terms only test it. Else it is the rows of a ranking, a share's whole, or nothing."""
    measured = [term for term in clause.all(Term) if not is_a_noun(term)]
    only_pick_rows = ("tests", "by") if clause.subjects and clause.cues("gauge", "summary") else ("tests",)
    if all(term.role in only_pick_rows for term in measured):
        return clause
    is_ranked = clause.has(Rank) and not clause.subjects and table in vocabulary.records
    if is_ranked:
        return clause.swapped(noun, Group(RecordAxis(table).name, noun.is_plural))
    is_the_whole = clause.cues("share", "part") and clause.place(noun) < clause.place(measured[0])
    return clause if is_the_whole else clause.without(noun)
