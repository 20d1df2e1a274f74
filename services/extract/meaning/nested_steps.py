"""Rows that another step picks, as in "revenue by month for the top 3 stores"."""

from collections.abc import Callable
from dataclasses import replace

from postroom.schemas.axes import is_dimension
from postroom.schemas.plan import EVERYTHING, Change, Rows, Scope, Show, Top, Within, axes_of
from postroom.services.extract.grammar.phrases import Among, Bound, Cue, Group, Rank, Ref, Term
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.columns import figures_of, is_a_selection, is_one_row, step_in, with_rows

Edit = Callable[[Show, Clause, Context], Show]


def with_nested_steps(show: Show, clause: Clause, context: Context, edit: Edit) -> Show:
    """Each nested step is a question of its own, which `edit` reads. Its rows become the table's, or narrow it."""
    for nested in clause.all(Among):
        # "The worst of them" picks among the last answer's rows, by its figure.
        is_of_the_last = context.last and isinstance(clause.following(nested), Ref)
        source = context.last[0] if is_of_the_last else replace(show, scope=EVERYTHING)
        inner = _with_a_subject(Clause(nested.phrases), source, clause)
        if inner.has(Term):
            start = Show(())
        else:
            start, inner = Show(tuple(figures_of(source)[:1]), source.scope), inner.plus(Cue("same_measure"))
        chosen = _rows_picked_by(edit(start, inner, context.afresh()))
        show = _among(show, chosen, clause) if nested.keep else _narrowed(show, Scope(outside=(chosen,)))
    return show


def _with_a_subject(inner: Clause, show: Show, outer: Clause) -> Clause:
    """In "revenue by store, without the top 3" the step picks stores."""
    if inner.has(Group):
        return inner
    axes = [*(group.axis for group in outer.groups("all")), *filter(is_dimension, show.axes), *show.axes]
    if not axes:
        raise Unfit
    return inner.plus(Group(axes[0]))


def _rows_picked_by(step: Show) -> Rows:
    """A ranking takes the step's own scope with it."""
    chosen = step.rows
    if not (chosen and is_a_selection(step)):
        raise Unfit
    if step.scope != EVERYTHING and isinstance(chosen, Top) and chosen.by:
        return replace(chosen, by=Within(step.scope, chosen.by))
    return chosen


def _among(show: Show, chosen: Rows, clause: Clause) -> Show:
    """Ranked names each get a row, unless the clause takes them together."""
    lists_each = isinstance(chosen, Top) and not clause.cues("total", "together", "share", "part")
    gives_the_only_rows = lists_each and not show.axes and not step_in(show, Change)
    picks_the_same_rows = axes_of(chosen) == show.axes and not clause.has(Rank, Bound)
    if gives_the_only_rows or picks_the_same_rows:
        return replace(show, rows=chosen)
    show = _narrowed(show, Scope(among=(chosen,)))
    lists_several = lists_each and not is_one_row(chosen)
    if lists_several and show.axes and not clause.has(Rank):
        return with_rows(show, tuple(dict.fromkeys((*axes_of(chosen), *show.axes))))
    return show


def _narrowed(show: Show, scope: Scope) -> Show:
    return replace(show, scope=show.scope.narrowed(scope))
