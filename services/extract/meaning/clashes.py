"""Rejects what the grammar allows but no plan can say: neighbouring phrases that clash, and two clauses read as one."""

from itertools import pairwise

from postroom.schemas.axes import TIMELINES, WEEKDAY
from postroom.services.extract.grammar.phrases import (
    VERB,
    Bound,
    Cue,
    Earlier,
    Group,
    Hint,
    Move,
    Named,
    Rank,
    Ref,
    Term,
    When,
)
from postroom.services.extract.meaning.clause import Clause, Doubt, Unfit

_AND, _COMMA, _TOTAL = Cue("and"), Cue("comma"), Cue("total")


def require_no_clash(clause: Clause) -> None:
    is_stranded = clause.cues("with") and not clause.cues("compare")
    if is_stranded or any(_clash(first, second, clause) for first, second in pairwise((None, *clause.phrases))):
        raise Unfit


def _clash(first: object, second: object, clause: Clause) -> bool:
    """The first rule that fits the pair decides."""
    for rules in (_clash_of_periods, _clash_after_a_word, _clash_of_repeats):
        if (clashes := rules(first, second, clause)) is not None:
            return clashes
    return False


def _clash_of_periods(first: object, second: object, clause: Clause) -> bool | None:
    match first, second:
        case Cue("same_subject"), When() | Earlier():  # "The same period last year".
            return True
        case Ref(axis=axis, is_plural=is_plural), _ if axis in TIMELINES:  # "The same months, 2024".
            return isinstance(second, When | Earlier) or (is_plural and clause.has(When))
        case Cue("same"), Group(role="bare", axis=axis):
            return axis in TIMELINES or clause.has(When)
        case _, Cue("over"):
            return not (clause.has(Move) and clause.has(When, Ref))
        case Earlier(unit=None), Cue("and"):  # "Before and after March".
            return clause.has(When)
    return None


def _clash_after_a_word(first: object, second: object, clause: Clause) -> bool | None:
    match first, second:
        case Cue("breakdown"), Move(direction="up" | "down"):  # "Break that down".
            return True
        case Cue("verb"), Ref(is_plural=False):
            return _is_a_second_question(clause, second)
        case Cue("amount"), Group(role="bare", is_plural=False):  # "How much beer" asks for no row for each.
            return True
        case Ref("them", ""), Ref("them", ""):  # "Each of them" is one pointer.
            return True
        case Cue("together"), Group(role="bare"):  # "In all stores".
            return True
        case Group(role="bare" | "which"), Cue("only"):  # "Which brands only sold in France".
            return VERB in clause.phrases[clause.place(second) :] or clause.has(Named)
        case Cue("verb"), Cue("total"):  # "Where loss is the sum of ..." defines it.
            return clause.has(Hint) and len(clause.all(Term)) > 2 and not clause.cues("defined")
    return None


def _clash_of_repeats(_first: object, second: object, clause: Clause) -> bool | None:
    match second:
        case Named(axis=axis) if axis == WEEKDAY:  # "On Monday and Sunday" names no date.
            return any(span.typed.lower().startswith("on ") for when in clause.all(When) for span in when.spans)
        case Group(role="each", axis=axis) if axis in TIMELINES:  # "Stores with over 500 in every month".
            follows_the_subject = any(clause.place(subject) < clause.place(second) for subject in clause.subjects)
            return clause.has(Bound) and follows_the_subject
    return None


def _is_a_second_question(clause: Clause, pointer: object) -> bool:
    """As in "which store sold most, and what was its margin?", where the margin ranks nothing."""
    earlier = Clause(clause.phrases[: clause.place(pointer)])
    return earlier.has(Rank) and earlier.cues("and") and not earlier.has(Term, Hint) and clause.has(Term)


def require_one_clause(clause: Clause) -> None:
    for at, joint in enumerate(clause.phrases) if clause.cues("and", "comma") else ():
        if not isinstance(joint, Cue) or joint not in (_AND, _COMMA):
            continue
        before, after = Clause(clause.phrases[:at]), Clause(clause.phrases[at + 1 :])
        if joint == _AND and _adds_the_whole(before, after):
            raise Unfit
        if not _are_of_two_measures(before, after):
            continue
        if _have_their_own_scopes(before, after):
            raise Unfit
        if _may_total_everything(before, after):
            whole = before.plus(Cue("clause"), Cue("overall"), *after.phrases[1:])
            ways = [("for the same names", clause.without(_TOTAL)), ("for all", whole)]
            raise Doubt('Is that "total" for the same names, or for all?', ways)


def _adds_the_whole(before: Clause, after: Clause) -> bool:
    """As in "revenue in Leeds and overall"."""
    opens_with_a_total = next(iter(after.phrases), None) in (Cue("overall"), _TOTAL, Cue("together"))
    return opens_with_a_total and before.has(Named) and not after.has(Term)


def _are_of_two_measures(before: Clause, after: Clause) -> bool:
    first, second = before.terms("shown"), after.terms("shown")
    return bool(first and second) and first[0] != second[0]


def _have_their_own_scopes(before: Clause, after: Clause) -> bool:
    """As the measures of "revenue in May and refunds by store" do."""
    from_its_measure = Clause(before.phrases[before.place(before.terms("shown")[0]) :])
    has_a_scope = after.has(Named, When, Earlier) or after.cues("overall")
    has_rows = bool(after.groups("by", "each", "all", "bare"))
    return from_its_measure.has(Named, When) and (has_a_scope or has_rows)


def _may_total_everything(before: Clause, after: Clause) -> bool:
    """As "Leeds's revenue and total refunds" may."""
    only_the_second_is_a_total = after.phrases[0] == _TOTAL and not before.cues("total")
    return only_the_second_is_a_total and before.has(Named) and not after.has(Named)
