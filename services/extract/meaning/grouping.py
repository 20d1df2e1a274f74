"""Gives the plan's rows their axes."""

from collections.abc import Iterable
from dataclasses import replace

from postroom.schemas.axes import TIMELINES, RecordAxis
from postroom.schemas.plan import (
    EVERYTHING,
    Along,
    Change,
    Over,
    Scope,
    Share,
    Show,
    Top,
    Where,
    axes_of,
    layered,
    layers_of,
)
from postroom.services.extract.grammar.phrases import Bound, Cue, Group, Move, Named, Rank, When
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Clause, Context
from postroom.services.extract.meaning.columns import is_a_selection, step_in, with_rows, with_step, without_steps


def is_a_record(axis: str) -> bool:
    records = RecordAxis.named(axis)
    return records is not None and not records.field


def timeline_in(axes: Iterable[str]) -> str | None:
    return next((axis for axis in axes if axis in TIMELINES), None)


def group(show: Show, clause: Clause, context: Context) -> Show:
    """A follow-up's axes replace the last question's, but for those that were narrowed to a few names."""
    show = _without_dropped(show, clause)
    said = _axes_said(show, clause)
    if not said:
        return with_rows(without_steps(show, Along), ()) if show.axes and _asks_for_a_total(show, clause) else show
    over = step_in(show, Over)
    is_spread_over_them = over is not None and not set(axes_of(over.rows)).isdisjoint(said)
    if is_spread_over_them and not clause.groups("per"):
        show = without_steps(show, Over)
    for axis in said:
        show = _opened(show, axis, clause)
    axes = tuple(dict.fromkeys((*_axes_staying(show, clause, said), *said)))
    if set(axes) == set(show.axes):
        return show
    keeps_layers = _is_a_swap(show, clause, said, axes) or _is_listing(show, clause)
    return _regrouped(show, axes, _layers_for(show, axes) if keeps_layers else [])


def _without_dropped(show: Show, clause: Clause) -> Show:
    """In "by store, not by region" one axis stands in for the other, so the tests and the ranking stay."""
    dropped = {each.axis for each in clause.groups("dropped")}
    if dropped.isdisjoint(show.axes):
        return show
    kept = tuple(axis for axis in show.axes if axis not in dropped)
    is_a_swap = len(clause.groups("by", "each", "per", "bare")) == len(show.axes) - len(kept)
    return replace(show, rows=layered(kept, layers_of(show.rows))) if is_a_swap else with_rows(show, kept)


def _asks_for_a_total(show: Show, clause: Clause) -> bool:
    if clause.has(Rank, Bound):
        return False
    is_of_something_else = clause.cues("share", "part", "running") or is_a_selection(show)
    return clause.cues("overall") or (clause.cues("total", "together") and not is_of_something_else)


def _opened(show: Show, axis: str, clause: Clause) -> Show:
    """After a question about York, "by store" is about every store."""
    is_named_again = any(each.axis == axis for each in clause.all(Named))
    if len(show.scope.kept(axis)) == 1 and not is_named_again:
        held = tuple(names for names in show.scope.keep if names.axis == axis)
        others = Scope(drop=held) if clause.cues("others") else EVERYTHING
        show = replace(show, scope=show.scope.without(axis).narrowed(others))
    if (share := step_in(show, Share)) and share.part.kept(axis) and not clause.has(Named):
        show = with_step(show, replace(share, part=share.part.without(axis), across=(axis,)))
    if (change := step_in(show, Change)) and change.new.kept(axis):
        show = without_steps(show, Change)
    return show


def _axes_staying(show: Show, clause: Clause, said: list[str]) -> list[str]:
    needed: set[str] = set()
    if _adds_axes(show, clause, said):
        needed.update(show.axes)
    if len(said) < 2 and not clause.cues("instead") and not clause.has(Rank):
        needed.update(names.axis for names in show.scope.keep if len(names.values) > 1)
        needed.update(axis for rows in show.scope.among for axis in axes_of(rows))
    if step_in(show, Along) and not clause.subjects:
        needed.update(TIMELINES)
    if timeline_in(said):
        needed -= set(TIMELINES).difference(said)
    return [axis for axis in show.axes if axis in needed]


def _adds_axes(show: Show, clause: Clause, said: list[str]) -> bool:
    if clause.cues("also", "layered") or clause.groups("dropped") or _is_listing(show, clause):
        return True
    is_one_of_several = len(show.axes) > 1 and set(said) <= set(show.axes)
    return is_one_of_several and bool(clause.subjects) and not clause.has(Rank)


def _is_listing(show: Show, clause: Clause) -> bool:
    """Whether a list of single records goes on being one."""
    return any(map(is_a_record, show.axes)) and not clause.has(Rank) and not clause.groups("by", "each", "per")


def _is_a_swap(show: Show, clause: Clause, said: list[str], axes: tuple[str, ...]) -> bool:
    is_one_for_one = clause.cues("instead") and len(axes) == len(show.axes)
    is_alike = bool(timeline_in(said)) == bool(timeline_in(show.axes))
    return is_alike and (is_one_for_one or bool(clause.groups("dropped")))


def _layers_for(show: Show, axes: tuple[str, ...]) -> list[Where | Top]:
    return [
        replace(layer, per=None) if isinstance(layer, Top) and layer.per not in axes else layer
        for layer in layers_of(show.rows)
    ]


def _regrouped(show: Show, axes: tuple[str, ...], layers: list[Where | Top]) -> Show:
    """A share that was across the old rows is across the new ones."""
    share = step_in(show, Share)
    show = with_rows(show if timeline_in(axes) else without_steps(show, Along), axes, layers)
    now = step_in(show, Share)
    is_of_nothing = now is not None and not now.across and now.part == EVERYTHING
    if share and share.across and is_of_nothing:
        across = tuple(axis for axis in axes if axis not in TIMELINES) or axes
        return with_step(show, replace(share, across=across))
    return show


def _axes_said(show: Show, clause: Clause) -> list[str]:
    if not clause.has(Group) and all(len(names.values) < 2 for names in show.scope.keep):
        return []
    groups = [*_implied_subject(show, clause), *clause.groups("bare", "which", "by", "each", "per")]
    axes = [each.axis for each in groups if not _only_labels_a_name(each, clause)]
    if "trend" in axes:
        axes[axes.index("trend")] = timeline_in((*axes, *show.axes)) or _grain_of_trend(show, clause)
    if clause.cues("apart") or all(axis in TIMELINES for axis in (*axes, *show.axes)):
        apart = [named.axis for named in clause.all(Named) if _is_a_row_each(named, show, clause)]
        axes = [*reversed(apart), *axes]
    return [axis for axis in dict.fromkeys(axes) if axis != "trend"]


def _implied_subject(show: Show, clause: Clause) -> list[Group]:
    """With no subject, a ranking or a test is of the kind of thing that the clause mentions."""
    if clause.subjects:
        return []
    ranks_no_rows = clause.has(Rank) and not clause.groups("by") and not show.axes
    tests_no_rows = clause.has(Bound) and not clause.groups("by", "each", "per")
    if ranks_no_rows or (tests_no_rows and clause.phrases[0] != Cue("whether")):
        return clause.groups("noun", "all")[:1]
    return clause.groups("noun")[:1] if clause.has(Rank) else []


def _only_labels_a_name(group: Group, clause: Clause) -> bool:
    """As "store" does in "revenue of the York store"."""
    single = {named.axis for named in clause.all(Named) if named.keep and len(named.values) == 1}
    return group.role == "bare" and group.axis in single and not clause.has(Rank)


def _grain_of_trend(show: Show, clause: Clause) -> str:
    said = (span.period for when in clause.all(When) for span in when.spans)
    return periods.grain_for(next(said, show.scope.period))


def _is_a_row_each(named: Named, show: Show, clause: Clause) -> bool:
    """Whether "York and Bath" are two rows, and not one sum."""
    if not named.keep or len(show.scope.kept(named.axis)) < 2:
        return False
    is_either = named.link == "or"
    if is_either and not clause.has(Rank, Move) and not clause.cues("apart"):
        return False
    if clause.cues("share") and not is_either and not clause.cues("together"):
        return True
    narrows_a_subject = bool(clause.subjects) and (clause.has(Rank) or clause.cues("count"))
    return not (narrows_a_subject or clause.cues("together", "share", "part", "including"))
