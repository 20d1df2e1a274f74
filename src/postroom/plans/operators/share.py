"""A figure as a share of its whole, where the whole has shares."""

from collections import defaultdict
from dataclasses import replace
from math import fsum

from postroom.plans.context import Context
from postroom.plans.figures import RESIDUE, Choosing, Figure, Frame, Key, Role, Series, divide, once_per_row, passes
from postroom.plans.units import adds_up, is_distinct, is_level, may_be_negative
from postroom.schemas.plan import EVERYTHING, Leaf, Share
from postroom.schemas.query import Order


def share(expr: Share, frame: Frame, context: Context) -> Series:
    part = context.series(expr.of, context.enter(frame, expr.part))
    role: Role = "total" if frame.role == "total" else "support"
    groups = frame.without(expr.across)._replace(role=role)
    whole = context.series(expr.of, groups)
    parts: dict[Key, dict[Key, Figure]] = defaultdict(dict)
    for series in (*_lowest_row(expr, frame, context), part):
        for key in series.keys:
            if figure := series.found(key):
                parts[frame.key_in(groups, key)][key] = figure

    @once_per_row
    def has_shares(group: Key) -> bool:
        total = whole.at(group)
        why = total and _why_no_shares(expr, frame, list(parts[group].values()), total, context)
        if why and frame.role != "total":
            context.remark(f"No share is given, because {why}.")
        return not why

    def at(key: Key) -> Figure | None:
        group = frame.key_in(groups, key)
        return divide("share", part.at(key), whole.at(group), "percent") if has_shares(group) else None

    for group in list(parts):
        has_shares(group)  # The remarks are due whether or not a row is looked at.
    series = Series.made_of(expr, frame, at, part=part, whole=whole)
    return replace(series, keys=part.keys) if expr.across else series


def _lowest_row(expr: Share, frame: Frame, context: Context) -> list[Series]:
    """A loss among the rows that the team leaves out would make the others' shares too large."""
    choosing = frame.choosing
    is_narrowed = choosing and choosing.by_team and (choosing.limit or choosing.having)
    if not (is_narrowed and expr.across and expr.part == EVERYTHING and isinstance(expr.of, Leaf)):
        return []
    if not may_be_negative(expr.of, context.registry):
        return []
    lowest = Choosing(Order(measure=expr.of.name, direction="asc"), limit=1, by_team=True)
    return [context.series(expr.of, frame._replace(role="support", choosing=lowest))]


def _why_no_shares(expr: Share, frame: Frame, parts: list[Figure], total: Figure, context: Context) -> str | None:
    name, registry = context.name(expr.of), context.registry
    is_across_time = expr.part.period is not None or frame.timeline in expr.across
    if not adds_up(expr.of, registry) or (is_level(expr.of, registry) and is_across_time):
        return f"figures for {name} do not add up to a whole"
    if total.is_absent:
        return None
    if total.value < RESIDUE:
        return f"the whole of {name} is {'negative' if total.value <= -RESIDUE else 'zero'}, and so has no shares"
    is_a_stock = is_level(expr.of, registry) and not is_distinct(expr.of, registry)
    if is_a_stock and passes(fsum(part.value for part in parts), ">", total.value):
        return f"the rows of {name} were last counted on different days"
    if any(part.value <= -RESIDUE or passes(part.value, ">", total.value) for part in parts):
        return f"some of the figures for {name} are negative, and a loss has no share"
    return None
