"""Route: sends each team its part of a question, and tells join whom to wait for."""

from functools import partial

from postroom.language.describe import describe
from postroom.plans import describe as plan_words
from postroom.plans.definitions import Definitions, ask_again
from postroom.schemas.base import Message
from postroom.schemas.registry import Registry
from postroom.schemas.task import Task
from postroom.schemas.turn import JOIN_SHARE, Expected, Findings, Read, Request, Ticket
from postroom.services.route.routing import route_plan, route_without_figures


class Router:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._definitions = registry, Definitions(registry)

    async def __call__(self, read: Read) -> list[Message]:
        turn, reading = read.turn, read.reading
        # The events are extract's, and have been recorded on its span.
        carried = {name: value for name, value in vars(read).items() if name != "events"}
        if reading.kind != "figures":
            return [Findings(**carried, plan=route_without_figures(reading))]
        if (plan := self._definitions.agreed_plan(reading, [turn.team])) is None:
            return [ask_again(read)]
        routing, carried["reading"] = route_plan(plan, reading, self._registry, turn.team, turn.first_row)
        route = routing.route
        if route is None or not route.targets:
            return [Findings(**carried, plan=routing)]

        ticket = partial(Ticket, correlation=turn.correlation, plan=routing.hash, traceparent=turn.traceparent)
        messages: list[Message] = [Expected(**carried, plan=routing)]
        for team in route.targets:
            requests = routing.requests_of(team)
            queries = [request.query for request in requests]
            task = Task(
                token=ticket(route=route, definitions=self._definitions.of_queries(queries) or "").token,
                team=team,
                user=turn.user,
                home_team=turn.team,
                text="; ".join(self._in_words(request) for request in requests),
                queries=queries,
                today=turn.today,
                deadline=turn.time_at(JOIN_SHARE),
                route=route,
                requires=sorted({feature for request in requests for feature in request.query.features}),
            )
            messages.append(task)
        if turn.wants_progress:
            messages += turn.progress("understood", plan_words.describe(plan, self._registry))
            messages += turn.progress("asked", route.reason, route.targets)
        return messages

    def _in_words(self, request: Request) -> str:
        """The limit on a request for all rows is a safeguard, and no part of the question."""
        query = request.query
        if query.limit and not request.selected:
            query = query.model_copy(update={"limit": None})
        return describe(query, self._registry)
