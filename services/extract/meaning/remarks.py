"""Reads what a remark beside the question names: "Leeds looks slow. What was its revenue?"."""

from postroom.services.extract.grammar.phrases import Hint, Mentioned, Named, Ref, Span, Term, When
from postroom.services.extract.meaning.clause import Clause, Unfit


def without_remarks(clause: Clause) -> Clause:
    """What a remark names stands in for the question's pointer. With none, the question must say as much itself."""
    if not clause.has(Mentioned):
        return clause
    mentions = _with_names_joined([each.phrase for each in clause.all(Mentioned)])
    clause = clause.without(*clause.all(Mentioned))
    for phrase in mentions:
        clause = _with_mention(clause, phrase)
    return clause


def _with_names_joined(mentions: list[object]) -> list[object]:
    names = [each for each in mentions if isinstance(each, Named)]
    if len(names) < 2 or len({each.axis for each in names}) > 1:
        return mentions
    together = Named(names[0].axis, tuple(value for each in names for value in each.values), link="and")
    return [together, *(each for each in mentions if each not in names)]


def _with_mention(clause: Clause, phrase: object) -> Clause:
    pointer = next((ref for ref in clause.all(Ref) if not ref.places), None)
    match phrase:
        case Span() if not clause.has(When):
            raise Unfit
        case Term() if not clause.has(Term, Hint):
            return clause.swapped(pointer, phrase) if pointer else clause.plus(phrase)
        case Named() if pointer:
            return clause.swapped(pointer, phrase).without(*clause.all(Ref))
        case Named() if not any(phrase in each.phrases for each in (clause, *clause.sides())):
            raise Unfit
    return clause
