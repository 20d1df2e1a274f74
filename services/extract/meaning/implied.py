"""Names the terms that one neighbouring phrase settles, before the clause's hints are weighed as a whole."""

from dataclasses import replace
from itertools import pairwise

from postroom.schemas.plan import Measure, Show
from postroom.services.extract.grammar.phrases import (
    VERB,
    Against,
    Amount,
    Attribute,
    Bound,
    Cue,
    Hint,
    Move,
    Named,
    Ref,
    Side,
    Term,
    When,
)
from postroom.services.extract.lattice.wordings import stems
from postroom.services.extract.meaning.clause import Clause, Unfit
from postroom.services.extract.meaning.naming import Clues, Naming
from postroom.services.extract.vocabulary import Target, Vocabulary


def with_implied_terms(clause: Clause, last: Show | None, vocabulary: Vocabulary) -> Clause:
    clause = _with_side_hints_placed(_with_sides_in_money(clause, vocabulary), vocabulary)
    clause = _with_rates(_with_worth(clause, last, vocabulary), vocabulary)
    return _with_bounds_named(clause, vocabulary)


def _the_only(found: list[Target]) -> Target:
    if len(found) != 1:
        raise Unfit
    return found[0]


def _with_sides_in_money(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """In "minus what the refunds cost", the other side is an amount of money."""
    for against in clause.all(Against):
        side = Clause(against.side.phrases)
        if side.cues("gauge") and (term := side.first(Term)):
            target = _the_only(Naming(vocabulary, Clues(gauge="money")).beside(term.item))
            side = side.without(*side.all(Cue)).swapped(term, replace(term, item=target))
            clause = clause.swapped(against, replace(against, side=Side(side.phrases)))
    return clause


def _with_side_hints_placed(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """The "kg" of "per kg" names a measure of its own. A verb in the other side only repeats the question's."""
    for phrase in clause.phrases if clause.has(Against, Bound) else ():
        if not isinstance(phrase, Against | Bound) or not phrase.side:
            continue
        side = Clause(phrase.side.phrases)
        if not (hints := side.all(Hint)):
            continue
        rest = side.without(*hints)
        is_arithmetic = isinstance(phrase, Against) and phrase.operator != "vs"
        if is_arithmetic and not side.has(Term):
            term = Term(_operand_named_by(hints, clause, vocabulary))
            clause = clause.swapped(phrase, replace(phrase, side=Side(rest.plus(term).phrases)))
        elif rest.phrases:
            clause = clause.swapped(phrase, replace(phrase, side=Side(rest.phrases)), *hints)
        else:
            raise Unfit
    return clause


def _operand_named_by(hints: list[Hint], clause: Clause, vocabulary: Vocabulary) -> Target:
    found = Naming(vocabulary, Clues(frozenset(hint.stem for hint in hints))).alone()
    tables = {vocabulary.table_of(term.item) for term in clause.all(Term)}
    return _the_only([each for each in found if vocabulary.table_of(each) in tables] or found)


def _with_worth(clause: Clause, last: Show | None, vocabulary: Vocabulary) -> Clause:
    """Of things that were just counted, "what did they come to in total?" asks what they were worth."""
    if not last or last.rows or not _only_asks_for_their_total(clause, vocabulary):
        return clause
    [counted, *_] = last.columns
    is_a_count = isinstance(counted, Measure) and vocabulary.counted_table(counted)
    return clause.plus(Cue("gauge", "money")) if is_a_count and last.scope.where else clause


def _only_asks_for_their_total(clause: Clause, vocabulary: Vocabulary) -> bool:
    says_more = clause.has(Hint, Named, When) or clause.cues("count", "gauge")
    if says_more or not (clause.cues("together", "total") and clause.has(Ref)):
        return False
    return all(vocabulary.gauge(term.item) == "count" for term in clause.all(Term))


def _with_rates(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """The words "waste %" name the registry's rate of waste, if it has one."""
    if clause.has(Move) or not clause.cues("share"):
        return clause
    for term, after in pairwise(clause.phrases):
        if isinstance(term, Term) and after == Cue("share") and (rate := vocabulary.rate_of(term.item)):
            clause = clause.swapped(term, replace(term, item=rate))
    return clause


def _with_bounds_named(clause: Clause, vocabulary: Vocabulary) -> Clause:
    """The "resolve" of "took over 100 hours to resolve" names the field that is tested."""
    if not clause.has(Hint):
        return clause
    for pair in pairwise(clause.without(VERB).phrases):
        match pair:
            case (Bound(term=None, amount=Amount(unit=unit)) as bound, Hint() as hint) | (
                Hint() as hint,
                Bound(term=None, amount=Amount(unit=unit)) as bound,
            ) if _tests_records(unit, clause):
                fields = _fields_named_by(hint, unit, vocabulary)
                if len(fields) == 1:
                    clause = clause.without(hint).swapped(bound, replace(bound, term=Term(fields[0], role="tests")))
    return clause


def _tests_records(unit: str, clause: Clause) -> bool:
    return bool(unit) or (clause.cues("count") and clause.has(Term) and not clause.subjects)


def _fields_named_by(hint: Hint, unit: str, vocabulary: Vocabulary) -> list[Attribute]:
    return [
        field
        for table in vocabulary.records
        for field in vocabulary.fields_of(table)
        if hint.stem in vocabulary.echoes[field]
        and (unit in stems(vocabulary.unit(field)) if unit else hint.stem in stems(field.field))
    ]
