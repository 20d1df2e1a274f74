"""Tells a follow-up, which edits the last plan, from a question that stands alone."""

from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import Change, Over, Show, walk
from postroom.services.extract.grammar.phrases import (
    VERB,
    Against,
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
    Window,
)
from postroom.services.extract.meaning.clause import Clause, Doubt, Unfit
from postroom.services.extract.meaning.columns import figures_of, step_in
from postroom.services.extract.meaning.terms import counted_axis, tested_terms

_NO_REFERENT = (
    "This is the first question of the conversation, so there is nothing to refer back to. Name what you mean."
)


def follows_on(clause: Clause, last: Show) -> bool:
    """A question with its own measure stands alone, unless a word in it looks back or it picks among the last rows."""
    if clause.cues("overview"):
        return _goes_on_to_an_overview(clause, last)
    if not (clause.terms("shown", "ranks") or tested_terms(clause)):
        return not _is_whole_without_a_measure(clause)
    picks_one_of_an_overview = last.explain == "overview" and all(isinstance(each, Term) for each in clause.phrases)
    if _looks_back(clause) or picks_one_of_an_overview:
        return True
    has_a_name = any(named.keep for named in clause.all(Named))
    if clause.cues("continues") or (clause.cues("only") and has_a_name):
        return not (clause.has(When) and has_a_name)
    has_a_scope = clause.has(When) or has_a_name
    if not has_a_scope and _only_edits(clause, last):
        return True
    if has_a_scope or clause.cues("overall", "all_dates", "current"):
        return _names_the_last_figure(clause, last)
    return _leans_on(clause, last)


def _goes_on_to_an_overview(clause: Clause, last: Show) -> bool:
    """As "and in May?" does after one, and "anything unusual?" after any answer."""
    asks_anew = clause.cues("how") and clause.has(When) and not clause.cues("continues", "instead")
    is_about_the_same = last.explain == "overview" or not clause.has(When, Named)
    return is_about_the_same and not asks_anew


def _is_whole_without_a_measure(clause: Clause) -> bool:
    """As "which store was best in May" and "how many stores are there" are."""
    is_a_breakdown = clause.cues("breakdown") and clause.has(When) and clause.has(Named) and not clause.has(Ref)
    if is_a_breakdown:
        return True
    if clause.cues("continues"):
        return False
    counts, looks_back = counted_axis(clause) is not None, clause.has(Ref, Move)
    if counts and not looks_back and not clause.has(Bound):
        return True
    if clause.cues("instead") or not clause.has(Group):
        return False
    if clause.has(When) and clause.terms("by"):
        return True
    asks_what_we_have_most = clause.cues("we") and any(rank.gauge == "count" for rank in clause.all(Rank))
    has_a_scope = clause.has(When) or asks_what_we_have_most
    picks_or_counts = clause.has(Rank) or counts
    return has_a_scope and picks_or_counts and not looks_back


def _looks_back(clause: Clause) -> bool:
    return bool(referring(clause)) or _drops(clause) or clause.cues("same_subject", "instead", "also", "own_period")


def _drops(clause: Clause) -> bool:
    return bool(clause.terms("dropped") or clause.groups("dropped"))


def _only_edits(clause: Clause, last: Show) -> bool:
    """After revenue by store, "revenue without Leeds" and "revenue as a share" keep the stores."""
    is_the_same = all(term.item in figures_of(last) for term in clause.terms("shown"))
    asks_for_shares = clause.cues("share") or bool(clause.against("%"))
    edits = clause.has(Named) or (asks_for_shares and bool(last.axes))
    return is_the_same and edits and not clause.has(Group)


def _leans_on(clause: Clause, last: Show) -> bool:
    """Whether a clause with a measure and no scope needs the last answer to make sense."""
    divides_by_it = bool(clause.against("/")) and not clause.has(Group) and _names_the_last_figure(clause, last)
    has_a_relative_period = any(each.has(Earlier) for each in (clause, *clause.sides()))
    is_relative_to_it = has_a_relative_period and last.scope.period is not None
    asks_of_a_change = clause.has(Move) or clause.cues("why", "happened")
    is_about_its_change = asks_of_a_change and not clause.has(Against, Window) and step_in(last, Change) is not None
    is_a_fragment = clause.cues("only", "fragment", "now") and not clause.cues("total")
    return divides_by_it or is_relative_to_it or is_about_its_change or is_a_fragment or _picks_among(clause, last)


def _picks_among(clause: Clause, last: Show) -> bool:
    """As "which had the most refunds" does among the last answer's stores."""
    overs = [node for node in walk(last.columns) if isinstance(node, Over)]
    axes = {*last.axes, *(axis for over in overs for axis in Show((), rows=over.rows).axes)}
    picks = clause.has(Rank, Bound) or (clause.has(Move) and clause.has(Group))
    keeps_the_rows = all(group.axis in (*axes, "one", "who", "where", "when") for group in clause.all(Group))
    return bool(axes) and picks and keeps_the_rows


def _names_the_last_figure(clause: Clause, last: Show) -> bool:
    """In "compare Tea's revenue with the refunds", asked right after Tea's refunds, those refunds are meant."""
    if not clause.against("vs", "/") or clause.has(When):
        return False
    others = [term.item for side in clause.sides() for term in side.all(Term)]
    agrees = all(last.scope.kept(named.axis) == named.values for named in clause.all(Named))
    return agrees and any(item in figures_of(last) for item in others)


def referring(clause: Clause) -> list[Ref]:
    """The pointers that have nothing in the clause itself to point at."""
    return [
        phrase
        for at, phrase in enumerate(clause.phrases)
        if isinstance(phrase, Ref) and not _has_an_antecedent(phrase, Clause(clause.phrases[:at]))
    ]


def _has_an_antecedent(ref: Ref, earlier: Clause) -> bool:
    if ref.axis in TIMELINES:
        return earlier.has(When)
    if ref.axis or ref.places or ref.word in ("there", "then"):
        return False
    is_the_part_of_a_share = Cue("share") in earlier.phrases and earlier.phrases[-1] == VERB
    is_joined = Cue("and") in earlier.phrases or Cue("comma") in earlier.phrases
    follows_a_name = earlier.has(Named) and not earlier.has(Group)
    follows_a_question = is_joined and earlier.has(Term, Group)
    return (follows_a_name or follows_a_question) and not is_the_part_of_a_share


def standing_alone(clause: Clause, refs: list[Ref]) -> Clause:
    """The clause without these pointers. It stops if it needs an answer before it."""
    has_rows_and_a_measure = clause.has(Group) and clause.has(Term)
    if not all(has_rows_and_a_measure and _may_point_within(ref, clause) for ref in refs):
        can_do_without = clause.has(Term) and not any(ref.places or ref.axis for ref in refs)
        ways = [("all of it, with no filter", clause.without(*refs))] if can_do_without else []
        raise Doubt(_NO_REFERENT, ways, ["name", "period"])
    undoes_something = clause.cues("others", "unfiltered", "uncompared") and not clause.has(Named)
    if _drops(clause) or undoes_something:
        raise Unfit
    if clause.cues("same_subject") and not clause.has(When):
        raise Doubt(_NO_REFERENT, [], ["period"])
    return clause.without(*refs)


def _may_point_within(ref: Ref, clause: Clause) -> bool:
    """As in "which store grew its revenue", but not in "which store is quickest at it"."""
    is_a_pronoun = ref.word in ("it", "them") and not (ref.axis or ref.places)
    earlier = Clause(clause.phrases[: clause.place(ref)])
    is_implied = clause.all(Term) == [clause.phrases[-1]] and any(rank.gauge for rank in earlier.all(Rank))
    return is_a_pronoun and earlier.has(Term, Group, Hint) and not is_implied
