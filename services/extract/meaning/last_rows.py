"""Narrows a table to the last answer's rows or leaves them out: by name, or else by the step that picked them."""

from collections.abc import Sequence
from dataclasses import replace

from postroom.language.calendar import bucket, overlap
from postroom.schemas.axes import TIMELINES
from postroom.schemas.plan import (
    Along,
    Change,
    Names,
    Over,
    Rows,
    Scope,
    Share,
    Show,
    Test,
    Top,
    Where,
    Within,
    layered,
    layers_of,
)
from postroom.schemas.query import Period
from postroom.services.extract.meaning.clause import Row, Unfit
from postroom.services.extract.meaning.columns import is_one_row, step_in, with_rows, with_step, without_steps

_NO_PAIRS = "I can go on from the rows of one dimension, but not from pairs. Name the ones you mean."


def kept(show: Show, rows: Sequence[Row]) -> Show:
    """Narrowed to these rows. An axis that is left with one name is an axis no longer."""
    if len(rows) > 1 and len(rows[0]) > 1:
        raise Unfit(_NO_PAIRS)
    axes = show.axes
    for axis in rows[0]:
        values = dict.fromkeys(row[axis] for row in rows)
        if None in values:
            raise Unfit("That row has no name, so I cannot pick it.")
        names = tuple(map(str, values))
        if axis in TIMELINES and len(names) == 1:
            show = _in_period(show, bucket(axis, names[0]))
        else:
            show = narrowed_to(show, Names(axis, names))
        if len(names) == 1:
            axes = tuple(each for each in axes if each != axis)
    return with_rows(show, axes)


def _in_period(show: Show, period: Period) -> Show:
    scope = replace(show.scope, period=overlap(period, show.scope.period))
    return replace(without_steps(show, Change, Along), scope=scope)


def narrowed_to(show: Show, names: Names) -> Show:
    """A share across this axis keeps its whole, so there the names are its part."""
    scope, share = Scope(keep=(names,)), step_in(show, Share)
    if share and _is_split_on(share, names.axis):
        return with_step(show, replace(share, part=share.part.narrowed(scope)))
    return replace(show, scope=show.scope.narrowed(scope))


def _is_split_on(share: Share, axis: str) -> bool:
    return axis in share.across or bool(share.part.kept(axis) or share.part.dropped(axis))


def dropped(show: Show, rows: Sequence[Row]) -> Show:
    """Without these rows."""
    if len(rows[0]) > 1 or any(None in row.values() for row in rows):
        raise Unfit("I can leave out the named rows of one dimension, but not these.")
    [axis] = rows[0]
    names = Names(axis, tuple(str(row[axis]) for row in rows))
    return replace(show, scope=show.scope.narrowed(Scope(drop=(names,))))


def outside(show: Show, remembered: Sequence[Row]) -> Show:
    """All the rows but those that the table picked."""
    if remembered:
        return with_rows(dropped(show, remembered), show.axes)
    scope = replace(show.scope, outside=(*show.scope.outside, _as_they_were(show)))
    return with_rows(replace(show, scope=scope), show.axes)


def picked_again(show: Show) -> Show:
    """When the rows are not all remembered, a step picks them once more."""
    rows, share = _as_they_were(show), step_in(show, Share)
    axes = () if is_one_row(show.rows) else show.axes
    if share and share.across:
        show = with_step(show, replace(share, part=replace(share.part, among=(rows,))))
    else:
        show = replace(show, scope=replace(show.scope, among=(*show.scope.among, rows)))
    return with_rows(show, axes)


def _as_they_were(show: Show) -> Rows:
    """The rows, picked in the last question's scope whatever the next one's is."""
    if len(show.axes) > 1:
        raise Unfit(_NO_PAIRS)
    scope = replace(show.scope, alone=True)
    return layered(show.axes, [_pinned_to(scope, layer) for layer in layers_of(show.rows)])


def _pinned_to(scope: Scope, layer: Where | Top) -> Where | Top:
    if isinstance(layer, Top):
        return replace(layer, by=Within(scope, layer.by)) if layer.by else layer
    test = layer.test
    right = Within(scope, test.right) if isinstance(test.right, Over) else test.right
    return replace(layer, test=Test(Within(scope, test.left), test.comparator, right))
