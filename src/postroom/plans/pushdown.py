"""When the choice of rows can be put in a Query, and when its team may then leave the other rows out."""

from collections.abc import Iterable

from postroom.plans.absent import admits_absent
from postroom.plans.figures import Choosing
from postroom.plans.units import direction_of, is_level, may_be_negative
from postroom.schemas.plan import (
    Arith,
    Change,
    Expr,
    Field,
    Leaf,
    Measure,
    Number,
    Rows,
    Share,
    Test,
    Top,
    Where,
    Within,
    axes_of,
    layers_of,
    tests_of,
)
from postroom.schemas.query import Order, Threshold
from postroom.schemas.registry import Registry


def choosing_for(rows: Rows, columns: Iterable[Expr], registry: Registry, *, may_cut: bool) -> Choosing | None:
    """The choice in a Query's own terms, if it has them: thresholds on measures, then one ranking by a measure."""
    layers = layers_of(rows)
    top = layers.pop() if layers and isinstance(layers[-1], Top) else None
    having = [threshold for layer in layers if isinstance(layer, Where) and (threshold := _threshold(layer.test))]
    if len(having) < len(layers):
        return None
    choosing = Choosing(having=tuple(having))
    if isinstance(top, Top):
        if not isinstance(top.by, Leaf):
            return None
        order = Order(measure=top.by.name, direction=direction_of(top.end, top.by, registry))
        choosing = choosing._replace(order=order, limit=top.limit and top.limit + top.skip, per=top.per)
    needs_absent = any(admits_absent(test, registry) for test in tests_of(rows))
    is_narrowed = bool(choosing.limit or having)
    stands_alone = all(_stands_alone(each, axes_of(rows), registry, is_narrowed=is_narrowed) for each in columns)
    return choosing._replace(by_team=may_cut and stands_alone and not needs_absent)


def _threshold(test: Test) -> Threshold | None:
    if isinstance(test.left, Leaf) and isinstance(test.right, Number):
        return Threshold(measure=test.left.name, op=test.comparator, value=test.right.value)
    return None


def _stands_alone(column: Expr, axes: tuple[str, ...], registry: Registry, *, is_narrowed: bool) -> bool:
    """Whether a row's figure needs no other row of its own query. A change must also find the rows that vanished."""
    match column:
        case Measure() | Field() | Number():
            return True
        case Arith():
            operands = column.left, column.right
            return all(_stands_alone(each, axes, registry, is_narrowed=is_narrowed) for each in operands)
        case Share() if is_narrowed and column.across:
            return _is_judged_by_its_lowest_row(column, axes, registry)
        case Share():
            return _stands_alone(column.of, axes, registry, is_narrowed=is_narrowed)
        case Change() | Within():
            return is_narrowed and _stands_alone(column.of, axes, registry, is_narrowed=True)
    return False


def _is_judged_by_its_lowest_row(share: Share, axes: tuple[str, ...], registry: Registry) -> bool:
    """Whether one more row at most shows if there are shares. Otherwise that takes all the rows."""
    if not isinstance(share.of, Leaf) or is_level(share.of, registry):
        return False
    return set(share.across) == set(axes) or not may_be_negative(share.of, registry)
