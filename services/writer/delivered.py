"""The teams' usable replies, as the source that a plan is evaluated over."""

from collections.abc import Collection, Sequence

from postroom.plans.figures import Delivery, Figure, Frame, Key
from postroom.plans.lower import supplies
from postroom.schemas.query import MAX_ROWS, Period, Query
from postroom.schemas.registry import Registry
from postroom.schemas.turn import Routing
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.replies import Evidence, Response


class Delivered:
    def __init__(self, routing: Routing, evidence: Evidence, registry: Registry, coverage: Coverage) -> None:
        self._routing, self._evidence, self._registry, self._coverage = routing, evidence, registry, coverage
        self.unconfirmed: Collection[str] = evidence.unconfirmed
        self._chosen_by_team = {request.scope for request in routing.requests if request.selected}
        self._deliveries: dict[tuple[int, str, tuple[str, ...]], Delivery | None] = {}

    def fetch(self, measure: str, frame: Frame) -> Sequence[Delivery] | None:
        if not self._evidence.responses:
            return None
        wanted, queries = frame.query(measure), self._routing.queries
        fitting = [
            index
            for index, query in enumerate(queries)
            if supplies(query, wanted, by_team=index in self._chosen_by_team)
        ]
        # The query that was made for these figures comes before one that only happens to hold them.
        if len(fitting) > 1:
            fitting.sort(key=lambda index: (queries[index].by != wanted.by, queries[index].order != wanted.order))
        if not fitting:
            return None
        parts = [self._delivery(fitting[0], part, frame.axes) for part in self._registry.parts_of(measure)]
        return list(filter(None, parts)) if all(parts) else None

    def dates(self, measure: str) -> Period | None:
        return self._coverage.days(measure)

    def names(self, measure: str, dimension: str) -> Sequence[str]:
        return self._coverage.names(measure, dimension)

    def _delivery(self, index: int, measure: str, axes: tuple[str, ...]) -> Delivery | None:
        if (index, measure, axes) not in self._deliveries:
            responses = (
                each
                for each in self._evidence.responses
                if each.request.scope == index and measure in each.request.query.measures
            )
            response = next(responses, None)
            self._deliveries[index, measure, axes] = self._read(response, measure, axes) if response else None
        return self._deliveries[index, measure, axes]

    def _read(self, response: Response, measure: str, axes: tuple[str, ...]) -> Delivery:
        """Units and teams come from the registry and the routing, whatever the reply says."""
        request, unit = response.request, self._registry.measure(measure).unit
        scope, team, echo = request.scope, request.team, response.echo or request.query
        cells: dict[Key, Figure] = {}
        for fact in response.facts:
            if fact.measure == measure and bool(by := fact.by) == bool(axes):
                by = by if tuple(by) == axes else {axis: by[axis] for axis in axes}
                cells[tuple(by.values())] = Figure("value", scope, measure, fact.value, unit, by, team)
        if not axes:
            return Delivery(scope, team, cells)
        sent = len(cells) if len(request.query.measures) == 1 else _rows_sent(response)
        total = _total_rows(echo, sent)
        if request.selected and echo.limit == request.query.limit:
            is_whole = total == sent and not request.query.having
            return Delivery(scope, team, cells, total, is_chosen=not is_whole)
        return Delivery(scope, team, cells, is_cut_off=total is None or total > (echo.limit or sent))


def _total_rows(echo: Query, sent: int) -> int | None:
    """As the team counted them; else those it sent, unless the limit may have cut them off."""
    if echo.total_rows is not None:
        return max(echo.total_rows, sent)
    return sent if sent < (echo.limit or MAX_ROWS) else None


def _rows_sent(response: Response) -> int:
    return len({frozenset(fact.by.items()) for fact in response.facts if fact.by})
