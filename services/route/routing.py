"""From a plan to its routing: which team computes what, and what nobody can."""

from hashlib import sha256

from postroom.plans.check import gap
from postroom.plans.lower import lower
from postroom.plans.version1 import is_in_step, wholes_of, with_plan
from postroom.registry.ownership import Decision, decide
from postroom.schemas.answer import Missing, Route
from postroom.schemas.axes import WEIGHT
from postroom.schemas.plan import Plan
from postroom.schemas.query import MAX_TASK_ROWS, Query
from postroom.schemas.reading import Reading
from postroom.schemas.registry import Registry
from postroom.schemas.turn import Request, Routing

_UNROUTED = {
    "off-topic": Route(label="off-topic", reason="the question is not about the business's data"),
    "cannot": Route(label="cannot", reason="the question asks for something that no team's data gives"),
}
_ALL_ROWS: dict[str, object] = {"order": None, "limit": None, "per": None, "having": []}
_FIGURES_IN_A_PAGE = 20_000
"""So many fit in one record, even under long names."""


def route_without_figures(reading: Reading) -> Routing:
    return Routing(route=_UNROUTED.get(reading.kind))


def route_plan(
    plan: Plan, reading: Reading, registry: Registry, home: str | None, first_row: int | None = None
) -> tuple[Routing, Reading]:
    """The same plan and the same home team give the same routing, always. The reading comes back in step with it."""
    lowered = lower(plan, registry, reading.picked)
    if not is_in_step(reading, lowered):
        reading = with_plan(reading, plan, lowered, registry)
    decisions: dict[str, Decision] = {}
    refusals: dict[str, str] = {}
    requests: list[Request] = []
    for scope, each in enumerate(lowered):
        query, deciding = each.query, _deciding_measures(each.query)
        measures, refused = _computable(query, deciding, registry, home)
        refusals = refused | refusals
        parts = {part: decide(registry, part, home) for name in measures for part in registry.parts_of(name)}
        decisions |= parts
        # A specialist can pick the rows only if it sees every figure that the choice depends on.
        may_select = each.by_team and list(parts) == measures == query.needed_measures
        requests += _requests(scope, query, parts, may_select, deciding, registry, first_row if each.is_shown else None)
    routing = Routing(
        route=_route(list(decisions.values()), list(refusals.values())),
        missing=[Missing(what=name, why=f"{why}.") for name, why in refusals.items() if not name.startswith(WEIGHT)],
        queries=[each.query for each in lowered],
        wholes=wholes_of(reading, lowered),
        requests=requests,
    )
    return routing.model_copy(update={"hash": sha256(routing.model_dump_json().encode()).hexdigest()[:16]}), reading


def _computable(
    query: Query, deciding: list[str], registry: Registry, home: str | None
) -> tuple[list[str], dict[str, str]]:
    """The query's measures that can be computed, and why the others cannot."""
    needed = query.needed_measures
    if not (refused := {name: why for name in needed if (why := gap(name, query, registry, home))}):
        return needed, {}
    # Rows picked without the measure that should pick them would answer a different question.
    if blocking := [name for name in deciding if name in refused]:
        why = f"the rows depend on {registry.measure_label(blocking[0])}"
        return [], refused | {name: why for name in query.measures if name not in refused}
    measures = [name for name in needed if name not in refused]
    return (measures if set(measures) & set(query.measures) else []), refused


def _deciding_measures(query: Query) -> list[str]:
    """Those whose figures pick the rows, by a threshold or by rank."""
    ranking = [query.order.measure] if query.order and query.limit else []
    return [threshold.measure for threshold in query.having] + ranking


def _requests(
    scope: int,
    query: Query,
    parts: dict[str, Decision],
    may_select: bool,
    deciding: list[str],
    registry: Registry,
    first_row: int | None,
) -> list[Request]:
    """One request for each table, or for each team that has a specialist of its own."""
    sources: dict[tuple[str, str | None], list[str]] = {}
    for name, decision in parts.items():
        assert decision.team is not None
        table = registry.measure(name).table if registry.teams[decision.team].specialist == "sql" else None
        sources.setdefault((decision.team, table), []).append(name)
    selected = may_select and len(sources) == 1
    deciding_parts = {part for name in deciding for part in registry.parts_of(name)}
    requests = []
    for (team, table), measures in sources.items():
        if not selected:
            rows = _ALL_ROWS | {"limit": MAX_TASK_ROWS if query.by else None}
        elif query.limit and table:
            # One row more stands in for a row with no name, and another shows whether the last place is a tie.
            rows = {"limit": min(query.limit + 2, MAX_TASK_ROWS)}
        elif first_row is not None and query.by and table:
            rows = {"limit": min(MAX_TASK_ROWS, _FIGURES_IN_A_PAGE // len(measures)), "offset": first_row or None}
        else:
            rows = {}
        asked = query.model_copy(update={"measures": measures, **rows}) if rows or measures != query.measures else query
        decisive = not deciding_parts.isdisjoint(measures)
        requests.append(Request(team=team, query=asked, scope=scope, selected=selected, decisive=decisive))
    return requests


def _route(decisions: list[Decision], refusals: list[str]) -> Route:
    targets = sorted({decision.team for decision in decisions if decision.team})
    cases = {decision.case for decision in decisions}
    first_case = next((case for case in ("delegate", "federated", "local") if case in cases), "cannot")
    reasons = dict.fromkeys([decision.reason for decision in decisions] + refusals)
    return Route(label="mixed" if len(targets) > 1 else first_case, targets=targets, reason="; ".join(reasons))
