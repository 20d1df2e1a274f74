"""Wordings that stand for other phrases: a histogram, an absence and a list."""

from dataclasses import replace

from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import Measure
from postroom.schemas.query import Comparator, Period
from postroom.services.extract.grammar.phrases import (
    Amount,
    Attribute,
    Bound,
    Group,
    Move,
    Named,
    Rank,
    Side,
    Term,
    When,
)
from postroom.services.extract.meaning.clause import Clause, Unfit
from postroom.services.extract.vocabulary import Vocabulary

_LISTED = 20


def spelled_out(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """With each idiom replaced by the groups, tests or ranking that it stands for."""
    clause = _as_a_histogram(clause, vocabulary)
    clause = _as_absence(clause)
    return _as_a_list(clause, vocabulary)


def _as_a_histogram(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """A histogram of a figure counts the records that have each value of it."""
    term = clause.first(Term)
    if clause.sense("chart") != "histogram" or clause.has(Group) or term is None:
        return clause
    field = term.item if isinstance(term.item, Attribute) else vocabulary.field_behind(term.item)
    if not (field and field.field) or vocabulary.gauge(field) in ("money", "rate"):
        raise Unfit('A histogram counts records by a field, or by its bands: "orders by value in bands of 100".')
    return clause.swapped(term, Group(RecordAxis(field.table, field.field).name, is_plural=True, role="by"))


def _as_absence(clause: Clause) -> Clause:
    """Of rows, "in June but not in July" and "in both June and July" are tests, and no cut from the period."""
    if not clause.subjects:
        return clause
    kept = [span.period for when in clause.all(When) if when.keep for span in when.spans]
    for phrase in clause.phrases:
        if isinstance(phrase, When | Named) and _is_absent(phrase, kept, clause):
            clause = clause.swapped(phrase, _against_zero("=", replace(phrase, keep=True)))
        elif isinstance(phrase, When) and _is_in_both(phrase, clause):
            first, second = (When((span,)) for span in phrase.spans)
            clause = clause.swapped(phrase, first, _against_zero(">", second))
    return Clause((Bound(">", Amount(0)), *clause.phrases)) if _implies_presence(clause) else clause


def _is_absent(phrase: When | Named, kept: list[Period | None], clause: Clause) -> bool:
    """Whether what is left out stands beside what is kept, so that it cannot be cut from it."""
    if phrase.keep:
        return False
    if isinstance(phrase, When):
        return bool(kept) and not any(_starts_in(span.period, period) for period in kept for span in phrase.spans)
    has_a_kept_peer = any(each.keep and each.axis == phrase.axis for each in clause.all(Named))
    return has_a_kept_peer and phrase.axis != clause.subjects[0].axis


def _starts_in(inner: Period | None, outer: Period | None) -> bool:
    return inner is not None and outer is not None and outer.start <= inner.start < outer.end


def _is_in_both(when: When, clause: Clause) -> bool:
    return clause.cues("both") and len(when.spans) == 2 and not clause.has(Bound, Rank, Move)


def _against_zero(comparator: Comparator, scope: When | Named) -> Bound:
    return Bound(comparator, Amount(0), side=Side((scope,)))


def _implies_presence(clause: Clause) -> bool:
    """Stores that sold "in June but not in July" must have sold something in June."""
    said = clause.all(Bound)
    only_tests_elsewhere = all(bound.side for bound in said) and any(bound.amount == Amount(0) for bound in said)
    has_a_scope = clause.has(When) or any(each.keep for each in clause.all(Named))
    return only_tests_elsewhere and has_a_scope


def _as_a_list(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """The words "list the orders over 500" ask for the largest few, and not for how many there are."""
    tested = [bound.term for bound in clause.all(Bound) if bound.term]
    said = [*clause.terms("shown"), *tested]
    if not (said and _asks_for_a_list(clause)):
        return clause
    table = _table_counted_by(said[0], vocabulary)
    if not table:
        return clause
    fields = [term for term in tested if isinstance(term.item, Attribute) and term.item.field]
    ranking = replace(fields[0], role="ranks") if fields else Term(Attribute(table), is_plural=True, role="ranks")
    records = Group(RecordAxis(table).name, is_plural=True)
    return clause.without(said[0]).plus(Rank("high", limit=_LISTED), ranking, records)


def _asks_for_a_list(clause: Clause) -> bool:
    asks_for_any = clause.cues("any") and clause.has(Bound) and not clause.cues("whether")
    has_another_shape = clause.has(Group, Rank) or clause.cues("count", "total", "summary")
    return (clause.cues("list") or asks_for_any) and not has_another_shape


def _table_counted_by(term: Term, vocabulary: Vocabulary) -> str | None:
    if isinstance(term.item, Measure):
        return vocabulary.counted_table(term.item)
    return None if term.item.field else term.item.table
