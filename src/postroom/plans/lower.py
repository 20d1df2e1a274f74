"""From a plan to the flat queries that teams compute, found by evaluating it with no data."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from operator import attrgetter
from typing import NamedTuple

from postroom.language.calendar import Calendar
from postroom.plans.evaluate import Evaluation
from postroom.plans.figures import Frame
from postroom.schemas.plan import Plan
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry

_scope = attrgetter("filters", "exclude", "where", "period")
_choice = attrgetter("limit", "per", "having", "order")


class Lowered(NamedTuple):
    query: Query
    is_shown: bool
    """False for one that only picks rows or supports another, such as the whole of a share."""
    by_team: bool
    """Whether its team may choose the rows. Otherwise all are needed, whatever its order and limit."""


def lower(plan: Plan, registry: Registry, picked: Mapping[str, list[str]]) -> list[Lowered]:
    """One query for each scope and breakdown: those shown first, in the plan's order."""
    asked = _Asked()
    evaluation = Evaluation(registry, asked, Calendar(date.max, registry.calendar.fiscal_year_starts), picked)
    for show in plan:
        evaluation.result(show)
    needed = [
        Lowered(frame.query(measure), frame.role == "shown", bool(frame.choosing and frame.choosing.by_team))
        for measure, frame in asked.leaves
        if frame.role != "total"
    ]
    if len(needed) == 1:
        return needed
    lowered: list[Lowered] = []
    for each in sorted(needed, key=lambda each: not each.is_shown):
        if each.is_shown or not any(supplies(other.query, each.query, by_team=other.by_team) for other in lowered):
            _merge(each, lowered)
    # A query that has to supply all its rows to one step cannot leave any out for another.
    in_full = [each.query for each in needed if each.query.by and not each.by_team]
    return [
        each._replace(by_team=False) if any(supplies(each.query, other, by_team=True) for other in in_full) else each
        for each in lowered
    ]


def _merge(new: Lowered, lowered: list[Lowered]) -> None:
    """Adds its measure to the query that differs in nothing else, if there is one."""
    for index, old in enumerate(lowered):
        if _is_alike(old.query, new.query):
            measures = list(dict.fromkeys([*old.query.measures, *new.query.measures]))
            query = old.query.model_copy(update={"measures": measures})
            lowered[index] = Lowered(query, old.is_shown, old.by_team and new.by_team)
            return
    lowered.append(new)


def supplies(query: Query, wanted: Query, *, by_team: bool) -> bool:
    """Whether the replies to a query hold the figures wanted: as its rows, or as its totals."""
    if wanted.by and (set(query.by) != set(wanted.by) or (by_team and _choice(query) != _choice(wanted))):
        return False
    return _scope(query) == _scope(wanted) and wanted.measures[0] in query.needed_measures


def _is_alike(one: Query, other: Query) -> bool:
    return one.by == other.by and _scope(one) == _scope(other) and _choice(one) == _choice(other)


class _Asked:
    """A source that has nothing, and notes what it is asked for."""

    unconfirmed: Collection[str] = ()

    def __init__(self) -> None:
        self.leaves: list[tuple[str, Frame]] = []

    def fetch(self, measure: str, frame: Frame) -> None:
        self.leaves.append((measure, frame))

    def dates(self, measure: str) -> None:
        return None

    def names(self, measure: str, dimension: str) -> Sequence[str]:
        return ()
