"""Converts between plans and the forms of version 1, so that its stored state opens and its copies run beside ours."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from postroom.plans.lower import Lowered, lower, supplies
from postroom.plans.operators.change import two_names
from postroom.plans.units import adds_up, direction_of, unit_of
from postroom.schemas import version1 as v1
from postroom.schemas.plan import (
    All,
    Along,
    Arith,
    Change,
    End,
    Expr,
    Measure,
    Names,
    Number,
    Over,
    Plan,
    Rows,
    Scope,
    Share,
    Show,
    Test,
    Top,
    Where,
    core_of,
    layered,
    layers_of,
    rewritten,
    walk,
)
from postroom.schemas.plan_json import decode, encode
from postroom.schemas.query import Direction, Order, Query
from postroom.schemas.reading import PLANS, Reading
from postroom.schemas.registry import Registry

Written = tuple[list[Query], list[v1.Derivation]]


def plan_of(reading: Reading, registry: Registry) -> Plan:
    """A copy of version 1 drops the plan from a reading that it passes on."""
    return decode(reading.plan) if reading.plan else lift(reading.queries, reading.derive, registry)


def with_plan(reading: Reading, plan: Plan, lowered: list[Lowered], registry: Registry) -> Reading:
    """The reading of this plan, for copies of either version."""
    queries, derive = written(plan, lowered, registry) or ([], [])
    fields = {"queries": queries, "derive": derive, "requires": [] if queries else [PLANS]}
    return reading.model_copy(update=fields | {"plan": reading.plan or encode(plan)})


def is_in_step(reading: Reading, lowered: list[Lowered]) -> bool:
    """Whether `with_plan` has made the reading from these very queries, as it has on a plan's first hop."""
    if not reading.plan or reading.picked:
        return False
    return bool(reading.requires) or reading.queries == [each.query for each in lowered if each.is_shown]


def wholes_of(reading: Reading, lowered: list[Lowered]) -> dict[int, int]:
    """For each query with a share, the query that holds its whole, which a writer of version 1 looks for."""
    wholes = {}
    for share in (step for step in reading.derive if isinstance(step, v1.Share)):
        part = reading.queries[share.query]
        whole = Query(
            measures=part.measures,
            filters={name: values for name, values in part.filters.items() if name not in share.across},
            exclude={name: values for name, values in part.exclude.items() if name not in share.across},
            by=[name for name in part.by if name not in share.across],
            period=part.period,
        )
        fitting = (index for index, each in enumerate(lowered) if supplies(each.query, whole, by_team=each.by_team))
        wholes[share.query] = next(fitting)
    return wholes


def written(plan: Plan, lowered: list[Lowered], registry: Registry) -> Written | None:
    """The plan as version 1 would have read it, if it could have."""
    is_nested = any(isinstance(each, Scope) and (each.among or each.outside or each.alone) for each in walk(plan))
    if is_nested or any(show.explain for show in plan) or any(each.query.features for each in lowered):
        return None
    queries: list[Query] = []
    derive: list[v1.Derivation] = []
    for show in plan:
        own = [each.query for each in (lowered if len(plan) == 1 else lower((show,), registry, {})) if each.is_shown]
        steps = _derivations(show, own[0], len(queries), registry)
        if steps is None or len(own) != 1 + any(isinstance(step, v1.Change) for step in steps):
            return None
        queries, derive = [*queries, *own], [*derive, *steps]
    return (queries, derive) if queries == [each.query for each in lowered if each.is_shown] else None


def _derivations(show: Show, query: Query, index: int, registry: Registry) -> list[v1.Derivation] | None:
    """Version 1 did one thing to all of a query's measures."""
    first, *others = show.columns
    steps = _derivation(first, index)
    if steps is None or any(isinstance(first, Arith) or _derivation(each, index) != steps for each in others):
        return None
    if any(_meant_something_else(step, show, registry) for step in steps):
        return None
    layers = layers_of(first.rows if isinstance(first, Over) else show.rows)
    top = layers[-1] if layers and isinstance(layers[-1], Top) else None
    if isinstance(first, Change) and isinstance(steps[0], v1.Change):
        change = steps[0].model_copy(update={"premise": show.premise})
        if top and len(layers) == 1 and (ranking := _ranking_of(first, top, registry)):
            return [change.model_copy(update=ranking)]
        steps = [change]
    if len(layers) != len(query.having) + bool(query.order):
        return None
    if top and top.skip:
        return [*steps, v1.Place(query=index)] if top.limit == 1 and not top.per else None
    return steps


def _meant_something_else(step: v1.Derivation, show: Show, registry: Registry) -> bool:
    match step:
        case v1.Count():
            return show.rows is not None
        case v1.Average():  # The average of a rate was the rate over the whole scope.
            return show.rows is not None or not all(adds_up(core_of(each), registry) for each in show.columns)
        case v1.Share():  # A whole had no filter on the dimensions that the share was taken across.
            return show.scope.without(*step.across) != show.scope
    return False


def _ranking_of(change: Change, top: Top, registry: Registry) -> dict[str, object] | None:
    """If the rows are ranked by this very change, in amount or in percent."""
    if top.skip or top.per or not isinstance(top.by, Change) or replace(top.by, relative=change.relative) != change:
        return None
    return {"rank": direction_of(top.end, top.by, registry), "limit": top.limit, "relative": top.by.relative}


def _derivation(column: Expr, index: int) -> list[v1.Derivation] | None:
    match column:
        case Measure():
            return []
        case Change(of=Measure()):
            return [v1.Difference(query=index) if two_names(column) else v1.Change(query=index, baseline=index + 1)]
        case Along(course="change", of=Measure()):
            return [v1.Steps(query=index)]
        case Share(of=Measure(), part=part) if not part.period:
            across = dict.fromkeys([*(names.axis for names in (*part.keep, *part.drop)), *column.across])
            return [v1.Share(query=index, across=list(across))]
        case Arith(operator="-", left=Measure(), right=Measure()):
            return [v1.Difference(query=index)]
        case Arith(operator="/" | "%", left=Measure(name=top), right=Measure(name=bottom)):
            return [v1.Ratio(query=index, numerator=top, denominator=bottom, percent=column.operator == "%")]
        case Over(summary="mean" | "count", of=Measure()):
            return [v1.Average(query=index) if column.summary == "mean" else v1.Count(query=index)]
    return None


def lift(queries: Sequence[Query], derive: Sequence[v1.Derivation], registry: Registry) -> Plan:
    baselines = {step.baseline for step in derive if isinstance(step, v1.Change)} - {step.query for step in derive}
    shows = []
    for index, query in enumerate(queries):
        show = _plain(query)
        for step in sorted((step for step in derive if step.query == index), key=lambda step: _ORDER.index(step.kind)):
            if not isinstance(step, v1.Change):
                show = _derived(show, step, registry)
            elif set(queries[step.baseline].by) == set(query.by):
                show = _compared(show, step, _scope(queries[step.baseline]))
            else:
                baselines.discard(step.baseline)
        shows.append(show)
    return tuple(show for index, show in enumerate(shows) if index not in baselines)


_ORDER = ("place", "ratio", "share", "difference", "steps", "average", "count", "change")


def _scope(query: Query) -> Scope:
    keep, drop = (
        tuple(Names(axis, tuple(values)) for axis, values in names.items() if values)
        for names in (query.filters, query.exclude)
    )
    return Scope(keep, drop, query.period)


def _plain(query: Query) -> Show:
    tests = [Test(Measure(each.measure), each.op, Number(each.value)) for each in query.having]
    show = Show(tuple(map(Measure, query.measures)), _scope(query))
    if not query.by:
        return replace(show, whether=tests[0] if len(tests) == 1 else None)
    rows: Rows = All(tuple(query.by))
    for test in tests:
        rows = Where(rows, test)
    if order := query.order:
        rows = Top(
            rows, Measure(order.measure), "high" if order.direction == "desc" else "low", query.limit, per=query.per
        )
    return replace(show, rows=rows)


def _derived(show: Show, step: v1.Derivation, registry: Registry) -> Show:
    columns, rows, scope = show.columns, show.rows, show.scope
    match step:
        case v1.Place() if isinstance(rows, Top) and rows.limit:
            return replace(show, rows=replace(rows, limit=1, skip=rows.limit - 1))
        case v1.Ratio():
            parts = Measure(step.numerator), Measure(step.denominator)
            return replace(
                show,
                columns=(Arith("%" if step.percent else "/", *parts), *(each for each in columns if each not in parts)),
            )
        case v1.Share():
            outer = scope.without(*step.across)
            part = replace(_beyond(scope, outer), period=None)
            across = tuple(axis for axis in show.axes if axis in step.across)
            return replace(show, scope=outer, columns=tuple(Share(each, part, across) for each in columns))
        case v1.Difference():
            return _difference(show, registry)
        case v1.Steps():
            return replace(show, columns=tuple(Along("change", each) for each in columns))
        case v1.Average() if rows and any(adds_up(each, registry) for each in columns):
            means = (Over("mean", rows, each) if adds_up(each, registry) else each for each in columns)
            return replace(show, rows=None, columns=tuple(means))
        case v1.Count() if rows:
            return replace(show, rows=None, columns=(Over("count", rows, columns[0]),))
    return show


def _difference(show: Show, registry: Registry) -> Show:
    pair = next((names for names in show.scope.keep if len(names.values) == 2 and names.axis in show.axes), None)
    if pair and not layers_of(show.rows):
        new, old = (Scope(keep=(Names(pair.axis, (value,)),)) for value in pair.values)
        others = tuple(axis for axis in show.axes if axis != pair.axis)
        columns = tuple(Change(each, old, new) for each in show.columns)
        return replace(
            show, columns=columns, scope=show.scope.without(pair.axis), rows=layered(others, []) if others else None
        )
    if len(show.columns) == 2 and len({unit_of(each, registry) for each in show.columns}) == 1:
        return replace(show, columns=(Arith("-", *show.columns),))
    return show


def _compared(show: Show, step: v1.Change, baseline: Scope) -> Show:
    scope = show.scope
    shared = Scope(
        keep=tuple(names for names in scope.keep if names in baseline.keep),
        drop=tuple(names for names in scope.drop if names in baseline.drop),
        period=scope.period if baseline.period else None,
    )
    # A share's own part is in both sides already.
    parts = [
        names.axis
        for each in walk(show.columns)
        if isinstance(each, Share)
        for names in (*each.part.keep, *each.part.drop)
    ]
    new, old = _beyond(scope, shared), _beyond(baseline.without(*parts), shared)
    columns = tuple(Change(each, old, new, step.relative) for each in show.columns)
    rows = show.rows
    if rows and step.rank:
        limit = step.limit or (rows.limit if isinstance(rows, Top) else None)
        rows = Top(
            rows.rows if isinstance(rows, Top) else rows, columns[0], "high" if step.rank == "desc" else "low", limit
        )
    return replace(show, scope=shared, columns=columns, rows=rows, premise=step.premise)


def _beyond(scope: Scope, shared: Scope) -> Scope:
    return Scope(
        keep=tuple(names for names in scope.keep if names not in shared.keep),
        drop=tuple(names for names in scope.drop if names not in shared.drop),
        period=None if scope.period == shared.period else scope.period,
    )


def lift_asks(asks: Sequence[v1.Ask], registry: Registry) -> Plan:
    queries: list[Query] = []
    derive: list[v1.Derivation] = []
    for ask in asks:
        if ask.is_baseline and queries and queries[-1].measures == ask.measures and len(ask.periods) < 2:
            derive.append(v1.Change(query=len(queries) - 1, baseline=len(queries)))
        ends = (False, True) if ask.rank and ask.rank.both_ends and ask.rank.limit else (False,)
        for is_other_end in ends:
            own, steps = _ask_written(ask, len(queries), registry, is_other_end=is_other_end)
            queries, derive = [*queries, *own], [*derive, *steps]
    plan, rank = lift(queries, derive, registry), asks[0].rank if asks else None
    if rank and len(asks) == 1 and not rank.both_ends:  # So that "best" still follows the measure.
        return rewritten(plan, lambda each: replace(each, end=rank.end) if isinstance(each, Top) else None)
    return plan


_PLAIN_STEPS: dict[str, type[v1.Difference | v1.Steps | v1.Average | v1.Count]] = {
    "difference": v1.Difference, "steps": v1.Steps, "average": v1.Average, "count": v1.Count,
}  # fmt: skip


def _ask_written(ask: v1.Ask, first: int, registry: Registry, *, is_other_end: bool) -> Written:
    query = Query(measures=ask.measures, filters=ask.filters, exclude=ask.exclude, by=ask.by, having=ask.having)
    ranking: dict[str, object] = {}
    if rank := ask.rank:
        by = rank.measure or ask.measures[0]
        is_descending = (direction_of(rank.end, Measure(by), registry) == "desc") != is_other_end
        order = Order(measure=by, direction="desc" if is_descending else "asc")
        if rank.of_change and "change" in ask.derive:
            query = query.model_copy(update={"measures": list(dict.fromkeys([by, *ask.measures]))})
            ranking = {"rank": order.direction, "relative": rank.relative, "limit": rank.limit}
        else:
            query = query.model_copy(update={"order": order, "limit": rank.limit, "per": rank.per})
    queries = [query.model_copy(update={"period": period}) for period in ask.periods] or [query]
    in_time = (
        sorted(range(len(ask.periods)), key=lambda index: ask.periods[index].start) if "change" in ask.derive else []
    )
    derive: list[v1.Derivation] = [
        v1.Change(query=first + later, baseline=first + earlier).model_copy(update=ranking)
        for earlier, later in pairwise(in_time)
    ]
    for index in [step.query for step in derive] or range(first, first + len(queries)):
        derive += [_PLAIN_STEPS[name](query=index) for name in ask.derive if name in _PLAIN_STEPS]
        derive += [v1.Share(query=index, across=ask.share)] if ask.share is not None else []
        derive += [v1.Ratio(query=index, **ask.quotient.model_dump())] if ask.quotient else []
        derive += [v1.Place(query=index)] if rank and rank.is_place else []
    return queries, derive


def asks_of(reading: Reading, plan: Plan) -> list[v1.Ask]:
    """For a reader of version 1 to follow on from. It gets none that it would misread."""
    changes = [step for step in reading.derive if isinstance(step, v1.Change)]
    if not all(_is_over_time(reading.queries[each.query], reading.queries[each.baseline]) for each in changes):
        return []
    baselines = {change.baseline for change in changes}
    return [_ask(reading, plan, index) for index in range(len(reading.queries)) if index not in baselines]


def _is_over_time(new: Query, old: Query) -> bool:
    is_later = new.period and old.period and new.period.start > old.period.start
    return bool(is_later) and (old.filters, old.exclude) == (new.filters, new.exclude)


def _ask(reading: Reading, plan: Plan, index: int) -> v1.Ask:
    query, steps = reading.queries[index], [step for step in reading.derive if step.query == index]
    baselines = [reading.queries[step.baseline] for step in steps if isinstance(step, v1.Change)]
    return v1.Ask(
        measures=query.measures,
        filters=query.filters,
        exclude=query.exclude,
        by=query.by,
        having=query.having,
        periods=[each.period for each in (query, *baselines) if each.period],
        rank=_rank(plan, query, steps),
        share=next((step.across for step in steps if isinstance(step, v1.Share)), None),
        quotient=next((v1.Quotient(**step.model_dump()) for step in steps if isinstance(step, v1.Ratio)), None),
        derive=[step.kind for step in steps if step.kind in (*_PLAIN_STEPS, "change")],
    )


def _rank(plan: Plan, query: Query, steps: list[v1.Derivation]) -> v1.Rank | None:
    for step in steps:
        if isinstance(step, v1.Change) and step.rank:
            return v1.Rank(end=_end(plan, step.rank), limit=step.limit, of_change=True, relative=step.relative)
    if not (order := query.order):
        return None
    end, is_place = _end(plan, order.direction), any(isinstance(step, v1.Place) for step in steps)
    return v1.Rank(end=end, measure=order.measure, limit=query.limit, per=query.per, is_place=is_place)


def _end(plan: Plan, direction: Direction) -> End:
    """As it was asked if there is one ranking, so that "best" still follows the measure."""
    tops = [each for each in walk(plan) if isinstance(each, Top)]
    if len(tops) == 1:
        return tops[0].end
    return "high" if direction == "desc" else "low"
