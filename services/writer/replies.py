"""Decides which replies may be used. A team that answered a different question is as good as silent."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from postroom.language.calendar import Calendar, unit_of_timeline
from postroom.language.display import is_currency, listing
from postroom.plans.figures import passes
from postroom.schemas.answer import Missing
from postroom.schemas.axes import CYCLES, TIMELINES, is_numeric
from postroom.schemas.query import Fact, Period, Query
from postroom.schemas.registry import Registry
from postroom.schemas.task import Reply
from postroom.schemas.turn import Request, Routing

_ISO_DATE = len("2024-01-01")
_TERMS = attrgetter(*(name for name in Query.model_fields if name != "total_rows"))


class Response(NamedTuple):
    """A team's figures for one request."""

    request: Request
    echo: Query | None
    facts: list[Fact]


@dataclass
class Evidence:
    responses: list[Response] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)
    """What teams said in words."""
    unanswered: list[Request] = field(default_factory=list)
    """The requests for which there are no figures to use, nor the word that there are none."""
    missing: list[Missing] = field(default_factory=list)
    unconfirmed: set[str] = field(default_factory=set)
    """The teams that replied without echoing the scope they applied."""
    faults: set[str] = field(default_factory=set)
    """`silent`, `failed` or `withheld`."""


def gather(plan: Routing, replies: dict[str, Reply], registry: Registry) -> Evidence:
    evidence = Evidence()
    for team in plan.route.targets if plan.route else []:
        requests, reply = plan.requests_of(team), replies.get(team)
        if why := _why_unusable(team, requests, reply, registry):
            evidence.missing.append(Missing(what=team, why=why))
            evidence.faults.add("silent" if reply is None else "withheld" if reply.failure is None else "failed")
            evidence.unanswered += requests
            continue
        assert reply is not None
        if text := reply.text.strip():
            evidence.texts[team] = text
        if not reply.queries:
            evidence.unconfirmed.add(team)
        by_request: list[list[Fact]] = [[] for _ in requests]
        for fact in _figures(reply):
            by_request[fact.query].append(fact)
        for index, (request, facts) in enumerate(zip(requests, by_request, strict=True)):
            if text and not facts:
                evidence.unanswered.append(request)
            else:
                evidence.responses.append(Response(request, reply.queries[index] if reply.queries else None, facts))
    return evidence


def _figures(reply: Reply) -> list[Fact]:
    """Whatever else a team derived is left aside: that arithmetic is done here, where it can be traced."""
    return [fact for fact in reply.facts if fact.kind in ("value", "total")]


def _why_unusable(team: str, requests: list[Request], reply: Reply | None, registry: Registry) -> str | None:
    if reply is None:
        return f"The {team} team did not reply in time."
    if reply.failure is not None:
        return f"The {team} team could not answer: {reply.failure.strip().rstrip('.') or 'it gave no reason'}."
    if fault := _scope_fault(requests, reply.queries) or _fact_fault(requests, _figures(reply), registry):
        return f"The {team} team's figures are withheld, because {fault}."
    return None


def _scope_fault(requests: list[Request], echoes: list[Query]) -> str | None:
    if echoes and len(echoes) != len(requests):
        return "it answered a different scope from the one asked"
    for request, echo in zip(requests, echoes, strict=False):
        if _TERMS(echo) == _TERMS(request.query):
            continue
        # A team may leave the ranking to us, by sending all the rows.
        ranked = bool(request.selected and echo.limit)
        asked, applied = _scope(request.query, ranked), _scope(echo, ranked)
        if differences := [aspect for aspect in asked if asked[aspect] != applied[aspect]]:
            return f"the scope it applied differs from the one asked in its {listing(differences)}"
    return None


def _scope(query: Query, ranked: bool) -> dict[str, object]:
    """What must agree, in a form in which the order of a list does not matter."""
    return {
        "measures": set(query.measures),
        "filters": {name: set(values) for name, values in query.filters.items()},
        "exclusions": {name: set(values) for name, values in query.exclude.items() if values},
        "breakdown": set(query.by),
        "period": query.period,
        "conditions": set(query.where),
        "thresholds": set(query.having),
        "ranking": (query.order, query.limit, query.offset, query.per) if ranked else None,
    }


def _fact_fault(requests: list[Request], facts: list[Fact], registry: Registry) -> str | None:
    if not facts:
        return None
    by_index = {index: _Asked(request.query, registry) for index, request in enumerate(requests)}
    seen: dict[tuple[int, str, frozenset[object]], float] = {}
    with_values = set()
    for fact in facts:
        index, measure, value, by = fact.query, fact.measure, fact.value, fact.by
        if not (asked := by_index.get(index)) or (unit := asked.units.get(measure)) is None:
            return "it gave a measure that was not asked for"
        if is_value := fact.kind == "value":
            with_values.add(index)
        if not (asked.has_row(by) and asked.is_passed_by(measure, value) if is_value else not by):
            return "it gave a row outside the scope asked"
        if fact.unit != unit and _clashes(fact.unit, unit):
            return f"it gave {registry.measure_label(measure)} in {fact.unit}, not in {unit}"
        if seen.setdefault((index, measure, frozenset(by.items())), value) != value:
            return "it gave two different figures for the same thing"
    for index, query in enumerate(request.query for request in requests):
        if query.by and not query.having and index not in with_values:
            ranking = query.order.measure if query.order else query.measures[0]
            if (index, ranking, frozenset()) in seen:
                return "it gave a total and not the breakdown asked"
    return None


def _clashes(given: str, unit: str) -> bool:
    """Two nouns may mean one thing. Money and percentages must be just what the registry says."""
    strict = any(is_currency(each) or each in ("percent", "%") for each in (given, unit))
    return strict and given.lower() not in ("", unit.lower())


class _Asked:
    """What a query's facts must keep to. It is read from the query once, since there may be very many."""

    def __init__(self, query: Query, registry: Registry) -> None:
        self.units = {name: registry.measure(name).unit for name in query.measures}
        self._axes, self._having, self._period = set(query.by), query.having, query.period
        self._kept = [(axis, set(names)) for axis, names in query.filters.items() if axis in query.by]
        self._dropped = [(axis, set(names)) for axis, names in query.exclude.items() if axis in query.by]
        self._with_a_form = [axis for axis in query.by if axis in CYCLES or is_numeric(axis)]
        self._grain = next((axis for axis in query.by if axis in TIMELINES), None)
        self._fiscal_year_starts = registry.calendar.fiscal_year_starts

    def has_row(self, by: dict[str, str | None]) -> bool:
        if by.keys() != self._axes:
            return False
        for axis in self._with_a_form:
            if (name := by[axis]) is not None and not _is_well_formed(axis, name):
                return False
        for axis, names in self._kept:
            if by[axis] not in names:
                return False
        for axis, names in self._dropped:
            if by[axis] in names:
                return False
        return self._grain is None or self._has_bucket(self._grain, by[self._grain])

    def is_passed_by(self, measure: str, value: float) -> bool:
        """A figure within rounding of the threshold is the warehouse's to judge."""
        return not self._having or all(
            passes(value, each.op, each.value) or math.isclose(value, each.value)
            for each in self._having
            if each.measure == measure
        )

    def _has_bucket(self, grain: str, first_day: str | None) -> bool:
        if first_day is None:
            return self._period is None
        if len(first_day) != _ISO_DATE or not (days := _bucket(grain, first_day, self._fiscal_year_starts)):
            return False
        return self._period is None or (days.start < self._period.end and days.end > self._period.start)


def _is_well_formed(axis: str, name: str) -> bool:
    if axis in CYCLES:
        return name in CYCLES[axis]
    with suppress(ValueError):
        return math.isfinite(float(name))
    return False


@lru_cache(maxsize=4096)
def _bucket(grain: str, first_day: str, fiscal_year_starts: int) -> Period | None:
    """None if no bucket starts on that day."""
    try:
        day = date.fromisoformat(first_day)
        days = Calendar(day, fiscal_year_starts).around(unit_of_timeline(grain), day)
    except (ValueError, OverflowError):
        return None
    return days if days.start.isoformat() == first_day else None
