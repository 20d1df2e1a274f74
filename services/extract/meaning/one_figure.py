"""Folds a table's rows into one figure: their count, their share of all rows, their average or their sum."""

from dataclasses import replace
from typing import cast

from postroom.schemas.axes import Aggregate
from postroom.schemas.plan import All, Arith, Field, Measure, Over, Share, Show, Top, substituted
from postroom.services.extract.grammar.phrases import Cue, Group, Rank, Ref, Term
from postroom.services.extract.meaning import shares, summaries, terms
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.columns import (
    figure_of,
    figures_of,
    is_a_selection,
    is_one_row,
    step_in,
    with_rows,
)
from postroom.services.extract.meaning.single_records import lists_records


def as_one_figure(show: Show, clause: Clause, last_summary: str, spread: str, context: Context) -> Show:
    """One figure for the rows, if the clause asks for one or the last question had one."""
    if counted := terms.counted_axis(clause):
        if counted.axis not in show.axes:
            raise Unfit
        return summaries.counted(show, counted.axis, context)
    if shares.is_a_share_of_rows(clause) and show.rows and _picks_along_one_axis(show):
        picked, whole = (Over("count", each, figure_of(show.columns[0])) for each in (show.rows, All(show.axes)))
        return replace(show, rows=None, columns=(Arith("%", picked, whole),))
    if _asks_how_many(clause, show) or _keeps_counting(clause, last_summary):
        return summaries.of_rows(show, "count", context)
    if spread and not step_in(show, Over):
        return _averaged(show, spread, clause, context)
    wants_a_sum = _asks_for_the_total(clause) or _keeps_summing(clause, last_summary)
    return summaries.of_rows(show, "sum", context) if wants_a_sum and _can_be_summed(show) else show


def _picks_along_one_axis(show: Show) -> bool:
    return is_a_selection(show) and len(show.axes) == 1


def _asks_how_many(clause: Clause, show: Show) -> bool:
    """A bare "how many?" counts the rows that were picked."""
    says_more = clause.terms("shown") or clause.has(Rank) or clause.cues("same_subject")
    return clause.cues("count") and is_a_selection(show) and not says_more


def _keeps_counting(clause: Clause, last_summary: str) -> bool:
    asks_for_the_rows = clause.has(Group, Rank) or any(ref.is_plural for ref in clause.all(Ref))
    return last_summary == "count" and not asks_for_the_rows and not clause.terms("shown")


def _keeps_summing(clause: Clause, last_summary: str) -> bool:
    return last_summary == "sum" and not clause.has(Group, Rank)


def _asks_for_the_total(clause: Clause) -> bool:
    """The "total revenue of the top 3 stores" is one figure, but the "top 3 stores by total revenue" are three."""
    if clause.cues("together"):
        return True
    named, rank = clause.terms("shown"), clause.first(Rank)
    if not (clause.cues("total") and named and rank) or clause.groups("which", "by"):
        return False
    return clause.place(Cue("total")) < clause.place(named[0]) < clause.place(rank)


def _can_be_summed(show: Show) -> bool:
    is_ranked_in_groups = isinstance(show.rows, Top) and bool(show.rows.per)
    is_one_list = _picks_along_one_axis(show) and not is_ranked_in_groups
    return is_one_list and not is_one_row(show.rows) and not step_in(show, Share)


def _averaged(show: Show, summary: str, clause: Clause, context: Context) -> Show:
    """Asking "and the average?" takes it of the last figure's field, or else of its rows."""
    leaf = figures_of(show)[0]
    if isinstance(leaf, Field) and leaf.field:
        show = with_rows(show, ()) if lists_records(show) else show
        return substituted(show, leaf, replace(leaf, aggregate=cast(Aggregate, summary)))
    if not isinstance(leaf, Measure) or is_one_row(show.rows):
        raise Unfit
    if show.rows and not context.vocabulary.is_mean(leaf):
        return summaries.of_rows(show, summary, context)
    average, _ = terms.figure_for(Term(leaf), summary, clause, None, context)
    return substituted(show, leaf, average)
