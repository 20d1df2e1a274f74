"""A column is a figure inside up to four steps, always in one order: a share, an average, a course, then a change."""

from dataclasses import replace
from typing import TypeVar

from postroom.schemas.plan import (
    Along,
    Change,
    Expr,
    Over,
    Rows,
    Share,
    Show,
    Top,
    Where,
    layered,
    layers_of,
    rewritten,
)

Step = Change | Along | Over | Share
S = TypeVar("S", bound=Step)
_OUTERMOST_FIRST = (Change, Along, Over, Share)


def figure_of(column: Expr) -> Expr:
    return figure_of(column.of) if isinstance(column, Step) else column


def figures_of(show: Show) -> list[Expr]:
    return [figure_of(column) for column in show.columns]


def step_of(column: Expr, kind: type[S]) -> S | None:
    if isinstance(column, kind):
        return column
    return step_of(column.of, kind) if isinstance(column, Step) else None


def step_in(show: Show, kind: type[S]) -> S | None:
    return step_of(show.columns[0], kind) if show.columns else None


def around(column: Expr, figure: Expr) -> Expr:
    """The same steps around another figure."""
    return replace(column, of=around(column.of, figure)) if isinstance(column, Step) else figure


def put(column: Expr, step: Step) -> Expr:
    """With this step in its place, instead of any of its kind."""
    if not isinstance(column, Step) or _depth(column) > _depth(step):
        return replace(step, of=column)
    if _depth(column) == _depth(step):
        return replace(step, of=column.of)
    return replace(column, of=put(column.of, step))


def _depth(step: Step) -> int:
    return _OUTERMOST_FIRST.index(type(step))


def with_step(show: Show, step: Step) -> Show:
    """On every column. Rows that were picked by a step of this kind are picked by the new one."""

    def follow(node: object) -> Step | None:
        if isinstance(node, Change) and isinstance(step, Change):
            return replace(step, of=node.of, relative=node.relative)
        if isinstance(node, Along | Share) and type(node) is type(step):
            return replace(step, of=node.of)
        return None

    rows = rewritten(show.rows, follow) if step_in(show, type(step)) else show.rows
    return replace(show, columns=tuple(put(column, step) for column in show.columns), rows=rows)


def without_steps(show: Show, *kinds: type[Step]) -> Show:
    """Nor are rows picked by them any longer."""

    def bare(column: Expr) -> Expr:
        if not isinstance(column, Step):
            return column
        return bare(column.of) if isinstance(column, kinds) else replace(column, of=bare(column.of))

    def uses(layer: Where | Top) -> bool:
        figure = layer.test.left if isinstance(layer, Where) else layer.by
        return figure is not None and bare(figure) != figure

    rows = show.rows and layered(show.axes, [layer for layer in layers_of(show.rows) if not uses(layer)])
    return replace(show, columns=tuple(map(bare, show.columns)), rows=rows)


def plain(show: Show) -> Show:
    """Without a share, an average or a course. A share's part stays as the scope."""
    if share := step_in(show, Share):
        show = replace(show, scope=show.scope.narrowed(share.part))
    return without_steps(show, Share, Over, Along)


def with_rows(show: Show, axes: tuple[str, ...], layers: list[Where | Top] | None = None) -> Show:
    """With these axes, and no step that the rows no longer allow."""
    show = replace(show, rows=layered(axes, layers or []) if axes else None)
    if (share := step_in(show, Share)) and not set(share.across) <= set(axes):
        show = with_step(show, replace(share, across=tuple(axis for axis in share.across if axis in axes)))
    return show


def is_a_selection(show: Show) -> bool:
    """Whether a test or a ranking keeps only some of the rows."""
    return any(isinstance(layer, Where) or layer.limit for layer in layers_of(show.rows))


def is_one_row(rows: Rows | None) -> bool:
    """Whether a ranking keeps only its first."""
    return isinstance(rows, Top) and rows.limit == 1
