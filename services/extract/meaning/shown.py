"""Which figures a table shows: those that the clause names, beside or instead of the last ones."""

from dataclasses import replace
from typing import cast

from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    Expr,
    Field,
    Leaf,
    Measure,
    Number,
    Operator,
    Over,
    Rows,
    Share,
    Show,
    Top,
    Where,
    axes_of,
    layered,
    layers_of,
    leaves_of,
    substituted,
)
from postroom.services.extract.grammar.phrases import Attribute, Bound, Earlier, Named, Rank, Ref, Term, When
from postroom.services.extract.meaning import terms
from postroom.services.extract.meaning.assumed import assumed_measure
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.columns import (
    around,
    figure_of,
    figures_of,
    is_a_selection,
    plain,
    with_rows,
    without_steps,
)
from postroom.services.extract.meaning.single_records import lists_records
from postroom.services.extract.meaning.terms import Figures
from postroom.services.extract.vocabulary import Vocabulary


def with_figures(show: Show, clause: Clause, figures: Figures, context: Context) -> Show:
    """With the clause's figures as its columns, inside whichever of the last steps still apply."""
    before, tested = figures_of(show), _tested(clause, context)
    compared = [_figure(term, side, context) for side in clause.sides() for term in side.all(Term)]
    if not before:
        ranking = [figures.ranking] if figures.ranking else []
        first = figures.shown or ranking or dict.fromkeys(tested) or compared[:1]
        return replace(show, columns=tuple(first or [assumed_measure(clause, context)]))
    new = list(figures.shown) or _implied(show, clause, figures.ranking, tested)
    wanted = _wanted(before, new, clause, figures, context)
    if wanted == before:
        return show
    show = _with_columns(_cleared_for(wanted, show, clause, figures), wanted)
    if show.rows and before[0] not in wanted and _ranking_follows(show, clause, figures):
        return replace(show, rows=_reranked(show.rows, before[0], wanted[0]))
    return show


def _figure(term: Term, clause: Clause, context: Context) -> Expr:
    figure, _ = terms.figure_for(term, "sum", clause, None, context)
    return figure


def _tested(clause: Clause, context: Context) -> list[Expr]:
    """The figures that have a threshold. A bound on a field is a condition on records, and has no figure."""
    bounded = [bound.term for bound in clause.all(Bound) if bound.term]
    return [_figure(term, clause, context) for term in bounded if not _is_a_field(term)]


def _is_a_field(term: Term) -> bool:
    return isinstance(term.item, Attribute) and bool(term.item.field)


def _implied(show: Show, clause: Clause, ranking: Expr | None, tested: list[Expr]) -> list[Expr]:
    """A follow-up that names nothing to show may still bring a figure, by ranking or testing its rows with it."""
    before = figures_of(show)
    is_a_new_ranking = ranking not in before or clause.groups("which")
    ranks_the_same = clause.cues("same") and clause.has(Rank)
    shows_the_ranking = is_a_new_ranking and not ranks_the_same
    if ranking and (shows_the_ranking or clause.cues("records")):
        return [ranking]
    is_a_new_test = tested and tested[0] not in before
    has_a_new_subject = clause.subjects and clause.subjects[0].axis not in (*show.axes, "one")
    return tested[:1] if is_a_new_test and has_a_new_subject and not clause.has(Ref) else []


def _wanted(before: list[Expr], new: list[Expr], clause: Clause, figures: Figures, context: Context) -> list[Expr]:
    dropped = [_figure(term, clause, context) for term in clause.terms("dropped")]
    if not new and not set(dropped) <= set(before):
        raise Unfit("The last answer does not have that measure.")
    keeps_the_rest = dropped or not new or _adds(new, clause, figures)
    kept = [each for each in before if each not in dropped] if keeps_the_rest else []
    wanted = list(dict.fromkeys([*kept, *new]))
    if not wanted:
        raise Unfit("That would leave nothing to show.")
    return wanted if figures.shown or figures.ranking else _with_arithmetic(wanted, clause, context)


def _adds(new: list[Expr], clause: Clause, figures: Figures) -> bool:
    """As do "also orders", "sort by orders" and "how does that compare with orders?"."""
    says_also = clause.cues("also") and not clause.groups("which")
    only_sorts = any(rank.only_sorts for rank in clause.all(Rank)) and not figures.shown
    compares_it = clause.cues("compare") and clause.has(Ref)
    is_with_a_figure = len(new) == 1 and not clause.has(When, Earlier, Named)
    return says_also or only_sorts or (compares_it and is_with_a_figure)


def _with_arithmetic(figures: list[Expr], clause: Clause, context: Context) -> list[Expr]:
    """With "as a percentage of revenue", or "and per kg?", said of the last figure."""
    for against in clause.against("+", "-", "*", "/", "%"):
        right = terms.operand(against, context)
        others = [each for each in _operands(figures, right) if each != right]
        if right and others:
            figures = [Arith(cast(Operator, against.operator), others[0], right)]
    return figures


def _operands(figures: list[Expr], right: Expr | None) -> list[Expr]:
    """A lone ratio is taken apart, so that "and per kg?" replaces its divisor. So is a sum that holds `right`."""
    last = figures[0]
    if len(figures) > 1 or not isinstance(last, Arith):
        return figures
    parts = [last.left, last.right]
    return parts if last.operator in ("/", "%") or right in parts else figures


def _cleared_for(wanted: list[Expr], show: Show, clause: Clause, figures: Figures) -> Show:
    """Without the rows and steps that do not carry over to these figures."""
    leaves_the_records = lists_records(show) and not all(map(_is_an_extreme, wanted))
    if clause.cues("records") or leaves_the_records:
        return with_rows(without_steps(show, Share, Over, Along, Change), ())
    carries_on = clause.cues("instead", "also", "same_subject", "share")
    is_another_question = clause.has(Ref) and figures.shown and not carries_on
    return plain(show) if is_another_question or clause.against("%") or clause.cues("part") else show


def _is_an_extreme(figure: Expr) -> bool:
    return isinstance(figure, Field) and figure.aggregate in ("min", "max")


def _with_columns(show: Show, wanted: list[Expr]) -> Show:
    """A figure that was there keeps its column, and a new one gets the steps of the first."""

    def column_for(figure: Expr) -> Expr:
        return next((each for each in show.columns if figure_of(each) == figure), around(show.columns[0], figure))

    return replace(show, columns=tuple(map(column_for, wanted)), whether=None)


def _ranking_follows(show: Show, clause: Clause, figures: Figures) -> bool:
    """After the top stores by revenue, "their orders" keeps those stores, and "orders instead" ranks again."""
    is_swapped = clause.cues("instead") or bool(clause.terms("dropped"))
    return is_swapped or not figures.shown or not is_a_selection(show)


def _reranked(picked: Rows, old: Expr, new: Expr) -> Rows:
    """A threshold was set for its own measure, so only a ranking or a change follows the new one."""
    layers = [
        layer if _is_a_threshold(layer) else substituted(replace(layer, rows=All(())), old, new)
        for layer in layers_of(picked)
    ]
    return layered(axes_of(picked), layers)


def _is_a_threshold(layer: Where | Top) -> bool:
    return isinstance(layer, Where) and isinstance(layer.test.right, Number) and layer.test.right.value != 0


def counting_records(show: Show, clause: Clause, figures: Figures, vocabulary: Vocabulary) -> Show:
    """Asking "how many took more than 5 days?" counts the records, whatever the last figure was."""
    asks_how_many = clause.cues("count", "share", "part") and not terms.counted_axis(clause)
    names_a_figure = figures.shown and not clause.cues("same_subject")
    if not (show.scope.where and asks_how_many) or names_a_figure:
        return show
    count = vocabulary.count_of(show.scope.where[0].table)
    is_a_count = _is_a_count(leaves_of(show.columns)[0], vocabulary)
    if lists_records(show):
        show = with_rows(show, ())
    return replace(without_steps(show, Over), columns=(count,)) if count and not is_a_count else show


def _is_a_count(leaf: Leaf, vocabulary: Vocabulary) -> bool:
    return (
        isinstance(leaf, Measure)
        and vocabulary.gauge(terms.target_of(leaf)) == "count"
        and not vocabulary.is_mean(leaf)
    )
