"""An overview: "how did we do last week?" names no measure, and gets the asker's own."""

from dataclasses import replace
from typing import cast

from postroom.language.calendar import Unit
from postroom.language.display import listing
from postroom.plans.check import MAX_COLUMNS
from postroom.schemas.axes import GRAINS
from postroom.schemas.plan import EVERYTHING, Change, Expr, Measure, Scope, Show, leaves_of
from postroom.services.extract.grammar.phrases import (
    Against,
    Cue,
    Earlier,
    Group,
    Move,
    Named,
    Ref,
    Span,
    Term,
    When,
    Window,
)
from postroom.services.extract.meaning import recency, scopes
from postroom.services.extract.meaning.accounts import account_for
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.columns import around
from postroom.services.extract.meaning.comparisons import Comparing
from postroom.services.extract.meaning.terms import axes_named
from postroom.services.extract.vocabulary import Vocabulary

OVERVIEW = Cue("overview")
SMALL_WORDS = frozenset({"verb", "we", "and", "comma", "continues", "instead", "only", "now", "fragment", "same"})
"""The cues that ask for nothing of their own."""
_OF_AN_OVERVIEW = SMALL_WORDS | {
    "how", "team", "figures", "unusual", "happened", "whether", "overall", "current", "compare", "list", "unfiltered",
}  # fmt: skip


def marked(clause: Clause, context: Context) -> Clause:
    """With the cue of an overview if it asks for one. In any other question, "the figures" add nothing."""
    figures = [cue for cue in clause.all(Cue) if cue.kind == "figures"]
    if _names_only_a_scope(clause) and _asks_for_one(clause, context):
        return clause.without(*figures, *clause.all(Ref)).plus(OVERVIEW)
    if clause.cues("unusual", "team"):
        raise Unfit
    return clause.without(*figures)


def _names_only_a_scope(clause: Clause) -> bool:
    def fits(phrase: object) -> bool:
        match phrase:
            case Cue():
                return phrase.kind in _OF_AN_OVERVIEW
            case Against():
                return phrase.operator == "vs" and all(isinstance(each, When | Earlier) for each in phrase.side.phrases)
            case Group():
                return phrase.axis in GRAINS and clause.cues("figures", "how") and not clause.has(When)
            case Term():
                return clause.cues("unusual")
            case Window():
                return phrase.course == "change" and clause.has(When)
            case Ref():
                return phrase == Ref("it") and clause.cues("how") and clause.has(When, Named)
        return isinstance(phrase, When | Earlier | Named)

    return all(map(fits, clause.phrases))


def _asks_for_one(clause: Clause, context: Context) -> bool:
    """In a conversation, "how did Leeds do?" is still about the last figure, and "how did we do?" is not."""
    has_a_scope, is_ours = clause.has(When, Named, Group), clause.cues("we")
    if clause.cues("unusual", "team") or clause.sense("figures") == "overview":
        return True
    if context.last and context.last[0].explain == "overview":
        return not clause.cues("happened") or not clause.has(Named)
    if clause.cues("happened"):
        return not context.last and not (clause.has(Named) and lead_measure(context.vocabulary))
    if context.last:
        return is_ours and clause.cues("how") and not (clause.has(Ref) or clause.cues("continues", "compare"))
    return sum((has_a_scope or is_ours, clause.cues("overall"), clause.cues("how", "figures"))) > 1


def measures_of(vocabulary: Vocabulary, team: str | None, *, everything: bool = False) -> list[str]:
    """The team's headline measures, or else those that it owns; or all, with those first. Only what she may see."""
    headline = vocabulary.registry.teams[team].headline if team else []
    owned = [name for name in vocabulary.answerable if team and _owners_of(name, vocabulary) == {team}]
    own = [name for name in headline if name in vocabulary.answerable] or owned
    takes_all = everything or (not own and team == vocabulary.home)
    return list(dict.fromkeys([*own, *(vocabulary.answerable if takes_all else ())]))


def _owners_of(name: str, vocabulary: Vocabulary) -> set[str | None]:
    """A formula that names no owner goes with its parts."""
    registry = vocabulary.registry
    return set(map(registry.owner_of, [name] if registry.owner_of(name) else registry.parts_of(name)))


def lead_measure(vocabulary: Vocabulary) -> Measure | None:
    """What a "why" with no measure is about, if that is plain: her team's first headline, revenue, or the only one."""
    own, home = measures_of(vocabulary, vocabulary.home), vocabulary.home
    has_a_headline = bool(home and vocabulary.registry.teams[home].headline)
    return Measure(own[0]) if own and (has_a_headline or len(own) == 1) else vocabulary.revenue


def overview(last: Show, clause: Clause, context: Context) -> Show:
    """It keeps the last question's scope if it follows on, and its measures if that was an overview too."""
    vocabulary, is_a_sequel = context.vocabulary, last.explain == "overview"
    wants_all = clause.cues("overall") or clause.sense("we") == "company"
    team = clause.sense("team")
    names = [term.item.name for term in clause.all(Term) if isinstance(term.item, Measure)]
    names = names or (
        [leaf.name for leaf in leaves_of(last.columns)] if is_a_sequel and not (wants_all or team) else []
    )
    show = scopes.narrow(Show((), last.scope), clause, context)
    if not (names := names or measures_of(vocabulary, team or vocabulary.home, everything=wants_all)):
        raise Unfit("No such measure is open to you.")
    names = _fitting(names, show.scope, clause, context)
    dated = [name for name in names if vocabulary.registry.is_dated(name)]
    if not dated:
        return replace(show, columns=tuple(map(Measure, names)), scope=_undated(show.scope, clause), explain="overview")

    # The periods are worked out for the measure whose data runs furthest, and then cut for each of the others.
    today = context.calendar.today
    freshest = Measure(max(dated, key=lambda name: (vocabulary.days([name], today) or (today, today))[1]))
    uncut = [each for each in last.columns if isinstance(each, Change) and each.new == EVERYTHING]
    column = around(uncut[0], freshest) if is_a_sequel and uncut else freshest
    show = _compared(replace(show, columns=(column,)), clause, dated, context)
    columns = tuple(_cut(around(show.columns[0], Measure(name)), show, context) for name in dated)
    show = replace(show, columns=columns, explain="overview")
    account_for(clause.without(*clause.all(Group)), show, context)
    return show


def for_another_question(last: Show, clause: Clause, vocabulary: Vocabulary) -> Show:
    """An overview as a plain table, with the measures that the next question's dimensions apply to."""
    axes = axes_named(clause).intersection(vocabulary.dimensions_of(()))
    fitting = [each for each in last.columns if axes <= set(vocabulary.dimensions_of([leaves_of(each)[0].name]))]
    return replace(last, columns=tuple(fitting) or last.columns)


def _fitting(names: list[str], scope: Scope, clause: Clause, context: Context) -> list[str]:
    """Those that have the scope's dimensions, and dates unless none has. The others are named as left out."""
    vocabulary, registry = context.vocabulary, context.vocabulary.registry
    axes = [each.axis for each in (*scope.keep, *scope.drop)]
    fitting = [name for name in names if vocabulary.has_axes(Measure(name), axes)]
    if not (fitting or clause.has(Term)):
        names = fitting = [name for name in vocabulary.answerable if vocabulary.has_axes(Measure(name), axes)]
    if not fitting:
        raise Unfit("No measure that is open to you can be given for that.")
    dated = list(filter(registry.is_dated, fitting)) or fitting
    lacks = listing([registry.dimension_label(axis) for axis in axes], "or")
    for reason, before, after in (
        (f"with no {lacks} in the data", names, fitting),
        ("with no dates in the data", fitting, dated),
        (f"since an overview holds {MAX_COLUMNS} measures", dated, dated[:MAX_COLUMNS]),
    ):
        if left_out := [registry.measure_label(name) for name in before if name not in after]:
            context.notes.append(f"Left out, {reason}: {listing(left_out)}.")
    return dated[:MAX_COLUMNS]


def _undated(scope: Scope, clause: Clause) -> Scope:
    if clause.has(When, Earlier, Against, Window):
        raise Unfit("The data has no dates, so I cannot give a period's figures or compare it with another.")
    return replace(scope, period=None)


def _compared(show: Show, clause: Clause, measures: list[str], context: Context) -> Show:
    group = clause.first(Group)
    if group or not (show.scope.period or clause.has(When, Against)):
        unit = cast(Unit, group.axis if group else "month")
        running = When((Span(context.calendar.around(unit, context.calendar.today), unit=unit, shift="this"),))
        # "How is the month going" is this one, and a "monthly summary" is of the last.
        is_running = group and clause.cues("how")
        clause = clause.without(group).plus(running if is_running else recency.latest_whole(unit, measures, context))
    show = Comparing(clause.without(Cue("compare")), context)(show)
    if not isinstance(show.columns[0], Change):
        show = Comparing(Clause((OVERVIEW, Move("any"))), context)(show)
    if show.rows or not isinstance(show.columns[0], Change):
        raise Unfit
    return show


def _cut(column: Expr, show: Show, context: Context) -> Change:
    assert isinstance(column, Change) and show.scope.period
    change, period = recency.as_far_as_the_data(column, show.scope.period, context)
    return replace(change, new=EVERYTHING if period == show.scope.period else Scope(period=period), whole=None)
