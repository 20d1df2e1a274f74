"""From one parse to its plans: cuts it into clauses, sees which follow on from the last question, and applies each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import Along, Change, Expr, Plan, Show
from postroom.services.extract.grammar.phrases import (
    Against,
    Among,
    Bound,
    Cue,
    Earlier,
    Group,
    Hint,
    Move,
    Named,
    Rank,
    Ref,
    Span,
    Term,
    When,
    Window,
)
from postroom.services.extract.meaning import overviews
from postroom.services.extract.meaning.clause import Clause, Context, Phrases, Unfit
from postroom.services.extract.meaning.clauses import about_the_same_things, clauses_of, sharing
from postroom.services.extract.meaning.columns import step_in
from postroom.services.extract.meaning.edits import BLANK, edit
from postroom.services.extract.meaning.fanning import fanned
from postroom.services.extract.meaning.following import follows_on, referring, standing_alone
from postroom.services.extract.meaning.hints import named
from postroom.services.extract.meaning.remarks import without_remarks
from postroom.services.extract.meaning.tidying import tidied, without_opening

_CONTENT = (Term, Hint, Named, When, Earlier, Group, Rank, Bound, Against, Move, Window, Among, Ref)
_EDITING = (
    "whole_year",
    "summary",
    "total",
    "together",
    "overall",
    "share",
    "part",
    "running",
    "count",
    "gauge",
    "chart",
    "unfiltered",
    "uncompared",
    "all_dates",
    "all_rows",
    "absolute",
    "compare",
    "current",
    "earns",
    "why",
    "happened",
    "overview",
    "drill",
)


@dataclass(frozen=True)
class Meaning:
    plan: Plan
    notes: tuple[str, ...] = ()
    follows: bool = False
    is_scene: bool = False


def meanings(phrases: Phrases, context: Context) -> Iterator[Meaning]:
    """Raises Unfit or Doubt. There are several when a hint fits several measures."""
    whole = overviews.marked(_with_nested_period(without_remarks(without_opening(Clause(phrases)))), context)
    if not (whole.has(*_CONTENT) or whole.cues(*_EDITING)):
        raise Unfit
    clauses = about_the_same_things([tidied(clause, context) for clause in clauses_of(whole)])
    last = context.last[0] if context.last else None
    shared = context.noting_apart()
    only_sets_a_scope = clauses[0].cues("now") and whole.has(Named, When) and not whole.has(Term, Hint)
    for way in product(*(named(clause, last, shared) for clause in clauses)):
        own = context.noting_apart(*shared.notes)
        follows = last is not None and follows_on(way[0], last)
        plan = _merged([show for clause in sharing(way) for show in _shows(clause, follows, own)])
        changes_nothing = follows and plan == context.last
        if changes_nothing and not _asks_to_see_it_again(whole, context.last[0]):
            raise Unfit
        yield Meaning(plan, tuple(dict.fromkeys(own.notes)), follows, is_scene=follows and only_sets_a_scope)


def _with_nested_period(clause: Clause) -> Clause:
    """In "for the best store in 2025, the refunds", the period is the nested step's, as "that year" would be."""
    if not clause.has(Among):
        return clause
    whens = [when for nested in clause.all(Among) for when in Clause(nested.phrases).all(When)]
    pointer = next((ref for ref in clause.all(Ref) if ref.axis in TIMELINES or ref.word == "then"), None)
    if not whens or (clause.has(When, Earlier) and not pointer) or clause.cues("all_dates"):
        return clause
    return clause.swapped(pointer, whens[0]) if pointer else clause.plus(whens[0])


def _asks_to_see_it_again(clause: Clause, last: Show) -> bool:
    """Otherwise a follow-up that changes nothing was not understood. A change is always given both ways."""
    says_what_it_is = clause.has(Term, Named, When, Group, Rank, Against) and not clause.has(Ref)
    if says_what_it_is or clause.has(Move) or clause.cues("chart", "whether", "all_rows", "overview", "why"):
        return True
    is_a_change = bool(step_in(last, Change) or step_in(last, Along))
    return is_a_change and clause.cues("share", "absolute")


def _shows(clause: Clause, follows: bool, context: Context) -> Iterator[Show]:
    clause = _beside_its_year(clause, context)
    refs = referring(clause)
    clause = clause.without(*(ref for ref in clause.all(Ref) if ref not in refs))
    if follows:
        return _edits_of_the_last(clause, context)
    return _new_shows(standing_alone(clause, refs), context)


def _edits_of_the_last(clause: Clause, context: Context) -> Iterator[Show]:
    """A new period replaces all the periods that stood side by side, unless she asks for it as well."""
    has_several_periods = len({show.scope.period for show in context.last}) > 1
    replaces_them = has_several_periods and clause.has(When) and not clause.cues("also")
    adds_a_period = clause.cues("also") and clause.has(When) and not clause.has(Term)
    starts = context.last[-1:] if replaces_them else context.last
    for start, each in product(starts, fanned(clause, context.last[0].scope.period, context)):
        if adds_a_period:
            yield start
        yield edit(start, each, context)


def _beside_its_year(clause: Clause, context: Context) -> Clause:
    """After a month, "vs the full year" adds the year that holds it. A part is not subtracted from its whole."""
    if not clause.cues("whole_year"):
        return clause
    period = context.last[0].scope.period if context.last else None
    if period is None or clause.has(*_CONTENT):
        raise Unfit
    return Clause((Cue("also"), When((Span(context.calendar.around("year", period.start)),))))


def _new_shows(clause: Clause, context: Context) -> Iterator[Show]:
    """After "now look at Leeds", a question with no scope of its own is about Leeds."""
    has_its_own_scope = clause.has(Named, When) or clause.cues("total", "overall") or clause.groups("all")
    is_in_scene = context.is_scene and not has_its_own_scope
    start = replace(BLANK, scope=context.last[0].scope) if is_in_scene else BLANK
    for each in fanned(clause, start.scope.period, context):
        yield edit(start, each, context.afresh())


def _merged(shows: list[Show]) -> Plan:
    """Tables that differ only in their columns are one."""
    if len(shows) == 1 and len(shows[0].columns) == len(set(shows[0].columns)):
        return tuple(shows)
    merged: dict[Show, tuple[Expr, ...]] = {}
    for show in shows:
        key = replace(show, columns=())
        merged[key] = tuple(dict.fromkeys((*merged.get(key, ()), *show.columns)))
    return tuple(replace(key, columns=columns) for key, columns in merged.items())
