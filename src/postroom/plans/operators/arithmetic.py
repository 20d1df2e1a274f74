"""Two figures added, subtracted, multiplied or divided, row by row."""

from dataclasses import replace

from postroom.language.display import is_currency
from postroom.plans.context import Context
from postroom.plans.figures import RESIDUE, Figure, Frame, Key, Series, derived, divide, nothing, subtract
from postroom.plans.units import unit_of
from postroom.schemas.plan import Arith, Operator


def arithmetic(expr: Arith, frame: Frame, context: Context) -> Series:
    left, right = context.series(expr.left, frame), context.series(expr.right, frame)
    unit = unit_of(expr, context.registry)

    def at(key: Key) -> Figure | None:
        first, second = left.counted(key), right.counted(key)
        if not (first and second and (figure := _combined(expr.operator, first, second, unit))):
            return None
        has_records = any(each.kind not in ("none", "number") for each in (first, second))
        return figure if has_records or figure.value else replace(figure, kind="none")

    if not _is_in_one_currency(expr, context):
        return Series.made_of(expr, frame, nothing, left=left, right=right)
    if expr.operator in "/%" and not frame.axes and (whole := right.found()) and abs(whole.value) < RESIDUE:
        context.remark(
            f"{context.name(expr.left)} cannot be divided by {context.name(expr.right)}, which came to zero."
        )
    may_combine = context.may_combine([*left.deliveries, *right.deliveries])
    return Series.made_of(expr, frame, at if may_combine else nothing, left=left, right=right)


def _combined(operator: Operator, first: Figure, second: Figure, unit: str) -> Figure | None:
    match operator:
        case "+":
            return derived("sum", first.value + second.value, unit, first, second)
        case "-":
            return subtract(first, second)
        case "*":
            return derived("product", first.value * second.value, unit, first, second)
        case "/" | "%":
            return divide("ratio", first, second, unit)


def _is_in_one_currency(expr: Arith, context: Context) -> bool:
    left, right = unit_of(expr.left, context.registry), unit_of(expr.right, context.registry)
    if is_currency(left) and is_currency(right) and left != right:
        why = f"One figure is in {left} and the other in {right}, so they are not combined."
        context.lack(context.name(expr.left), why)
        return False
    return True
