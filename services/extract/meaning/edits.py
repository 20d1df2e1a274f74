"""One clause as a run of edits to one table of a plan. A new question edits an empty one."""

from dataclasses import replace
from typing import cast

from postroom.plans.units import accrues
from postroom.schemas.plan import All, Chart, Measure, Number, Over, Show, Test, Within, leaves_of, substituted
from postroom.services.extract.grammar.phrases import Bound, Cue, Earlier, Move, Rank, When
from postroom.services.extract.meaning import (
    bounds,
    drilling,
    follow_ups,
    grouping,
    idioms,
    overviews,
    periods,
    question_words,
    ranking,
    rows,
    scopes,
    shares,
    shown,
    summaries,
    terms,
    why,
    yes_or_no,
)
from postroom.services.extract.meaning.accounts import account_for
from postroom.services.extract.meaning.clause import Clause, Context
from postroom.services.extract.meaning.columns import figures_of
from postroom.services.extract.meaning.comparisons import Comparing
from postroom.services.extract.meaning.nested_steps import with_nested_steps
from postroom.services.extract.meaning.one_figure import as_one_figure
from postroom.services.extract.meaning.pointing import point
from postroom.services.extract.meaning.single_records import of_single_records
from postroom.services.extract.meaning.terms import Figures
from postroom.services.extract.vocabulary import Vocabulary

BLANK = Show(())


def edit(show: Show, clause: Clause, context: Context) -> Show:
    """The table as the clause leaves it. Every phrase must have left its mark."""
    if clause.cues("overview"):
        return overviews.overview(show, clause, context)
    clause = drilling.with_next_level(why.spelled_out(clause, show, context), show, context)
    if clause.cues("why"):
        return why.explained(show, clause, context, _edit)
    if show.explain == "overview":
        show = overviews.for_another_question(show, clause, context.vocabulary)
    return _edit(show, clause, context)


def _edit(show: Show, clause: Clause, context: Context) -> Show:
    last, last_summary = show if show.columns else None, ""
    if last:
        show, last_summary = follow_ups.unfolded(replace(show, premise=None, explain=None))
        clause = follow_ups.completed(clause, show, last_summary, context.vocabulary)
        if extreme := follow_ups.extreme_instead(clause, show):
            return substituted(show, figures_of(show)[0], extreme)
        show = follow_ups.without_stale_steps(point(show, clause, context), clause)
    clause = of_single_records(idioms.spelled_out(clause, context.vocabulary), show, context.vocabulary)
    figures = follow_ups.with_last_ranking(terms.figures(clause, last, context), clause, show)
    show = shown.with_figures(show, clause, figures, context)
    clause = question_words.with_axes_settled(clause, show, context)
    show, thresholds = _filtered(show, clause, figures, context)
    show, spread = _grouped(show, clause, figures, context)
    show, row_tests = _compared(show, clause, context)
    show = with_nested_steps(summaries.other_scope(show, clause, context), clause, context, edit)
    show, tests = _picked(show, clause, figures, row_tests, thresholds, context)
    show = as_one_figure(show, clause, last_summary, spread, context)
    show = yes_or_no.with_question(show, clause, tests, context)
    _require_a_state_if_current(show, clause, context)
    show = _with_chart(show, clause)
    account_for(clause, show, context)
    return show


def _filtered(show: Show, clause: Clause, figures: Figures, context: Context) -> tuple[Show, list[Bound]]:
    """With the clause's names and conditions on records. The bounds that are left over are thresholds for rows."""
    show = scopes.narrow(show, clause, context)
    by_bound = {bound: bounds.condition_of(bound, show, clause, context) for bound in clause.all(Bound)}
    if conditions := [condition for condition in by_bound.values() if condition]:
        show = shown.counting_records(bounds.with_conditions(show, conditions), clause, figures, context.vocabulary)
    return show, [bound for bound, condition in by_bound.items() if not condition]


def _grouped(show: Show, clause: Clause, figures: Figures, context: Context) -> tuple[Show, str]:
    """With its axes and what is taken over or along them. Also gives the mean or median that was asked for."""
    show = grouping.group(show, clause, context)
    spread = figures.spread or follow_ups.spread_of_last(show, clause, figures)
    if spread:
        show = summaries.spread(show, spread, clause, context)
    return summaries.course(show, clause), spread


def _compared(show: Show, clause: Clause, context: Context) -> tuple[Show, list[Test]]:
    """With its periods and any change. A comparison with one of the rows is no change, and comes back as a test."""
    test = _test_against_a_row(show, clause, context)
    if test is None:
        return Comparing(clause, context)(show), []
    rest = clause.without(*clause.against("vs"), *clause.all(Move))
    return Comparing(rest, context)(show), [test]


def _test_against_a_row(show: Show, clause: Clause, context: Context) -> Test | None:
    """Asking "which stores sold more than Bath" tests each row against that one."""
    move, versus = clause.first(Move), clause.against("vs")
    if not versus:
        return None
    side = Clause(versus[0].side.phrases)
    subjects = tuple(group.axis for group in clause.subjects if group.axis in show.axes)
    other = scopes.names_in(side)
    is_against_rows = any(map(other.kept, subjects)) or side.cues("summary", "overall")
    if not (move and subjects and is_against_rows) or side.has(When, Earlier):
        return None
    column, way = show.columns[0], ranking.way_of(move, show, context)
    if not other.keep:
        return bounds.test_of(Bound(way, None), show, clause.without(move), context)
    return Test(column, way, Over("overall", All(subjects), Within(other, column)))


def _picked(
    show: Show, clause: Clause, figures: Figures, row_tests: list[Test], thresholds: list[Bound], context: Context
) -> tuple[Show, list[Test]]:
    """With its rows tested and ranked, and any share. In "the share of the top 3 stores" the rows are picked first."""
    is_picked_first = clause.has(Rank) and bool(clause.subjects) and not clause.groups("which")
    if not is_picked_first:
        show = shares.share(show, clause, context)
    tests = [*row_tests, *(bounds.test_of(bound, show, clause, context) for bound in thresholds)]
    if not tests and _counts_rows_above_zero(show, clause, figures, context.vocabulary):
        tests = [Test(show.columns[0], ">", Number(0))]
    show = rows.select(show, clause, tests if show.axes else [], figures.ranking, context)
    if is_picked_first:
        show = shares.share(show, clause, context)
    return show, tests


def _counts_rows_above_zero(show: Show, clause: Clause, figures: Figures, vocabulary: Vocabulary) -> bool:
    """Asking "how many stores had refunds" leaves out those with none. A count of records is never zero anyway."""
    is_counted = terms.counted_axis(clause) and figures.shown
    if not is_counted or clause.has(Move, Rank) or show.scope.where:
        return False
    column = show.columns[0]
    counts_records = isinstance(column, Measure) and vocabulary.counted_table(column) is not None
    return accrues(column, vocabulary.registry) and not counts_records


def _require_a_state_if_current(show: Show, clause: Clause, context: Context) -> None:
    """There is a "current stock", but "current revenue" needs a period."""
    if not clause.cues("current") or clause.has(Move, When):
        return
    if not all(_is_a_state(leaf.name, context.vocabulary) for leaf in leaves_of(show.columns)):
        question = "That figure builds up over time. Which period do you mean?"
        raise periods.which_period(question, clause.without(Cue("current")), context.calendar)


def _is_a_state(name: str, vocabulary: Vocabulary) -> bool:
    registry = vocabulary.registry
    if name not in vocabulary.answerable or not registry.is_dated(name):
        return True
    return all(registry.measure(part).over_time == "last" for part in registry.parts_of(name))


def _with_chart(show: Show, clause: Clause) -> Show:
    kind = clause.sense("chart")
    if kind in ("", "any"):
        return show
    return replace(show, chart="stacked bar" if kind == "stacked" else cast(Chart, kind))
