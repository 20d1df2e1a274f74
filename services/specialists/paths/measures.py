"""The tool that queries measures, through the team's own specialist and so by the registry's formulas."""

from datetime import date, timedelta

from postroom.errors import PostroomError
from postroom.language.describe import describe
from postroom.language.display import display
from postroom.registry.ownership import decide, is_visible
from postroom.schemas.answer import Source
from postroom.schemas.query import GRAINS, Fact, Period, Query
from postroom.schemas.registry import Registry
from postroom.schemas.task import Reply, Task
from postroom.services.specialists.interface import Specialist
from postroom.services.specialists.paths.tools import Result

MAX_ROWS = 100


class Measures:
    def __init__(self, registry: Registry, team: str, specialist: Specialist) -> None:
        self._registry, self._team, self._specialist = registry, team, specialist

    def offered_to(self, home: str | None) -> list[str]:
        """Those that the team computes and the asker may see."""
        return [
            name
            for name, measure in self._registry.measures.items()
            if not measure.ratio
            and decide(self._registry, name, self._team).team == self._team
            and is_visible(self._registry, name, home)
        ]

    def listing(self, home: str | None) -> str:
        registry = self._registry
        return "\n".join(
            f"- {name}: {registry.measures[name].description or registry.measure_label(name)} "
            f"Dimensions: {', '.join(registry.dimensions_of(name)) or 'none'}."
            for name in self.offered_to(home)
        )

    async def query_measures(
        self,
        task: Task,
        measure: str,
        filters: dict[str, list[str]] | None = None,
        by: list[str] | None = None,
        first_day: date | None = None,
        last_day: date | None = None,
    ) -> Result:
        """Computes a measure. Prefer it to SQL.

        `filters` maps a dimension to the values to keep. `by` lists dimensions, and at most one of day, week, month,
        quarter and year. Give both days or, for all dates, neither.
        """
        if measure not in self.offered_to(task.home_team):
            raise PostroomError(f"The measures are {', '.join(self.offered_to(task.home_team)) or 'none'}.")
        query = Query(
            measures=[measure],
            filters={dimension: values for dimension, values in (filters or {}).items() if values},
            by=list(dict.fromkeys(by or [])),
            period=_period(first_day, last_day),
        )
        self._check_shape(query)
        for dimension, values in query.filters.items():
            await self._check_values(task, measure, dimension, values)
        reply = await self._ask(task, query.model_copy(update={"limit": MAX_ROWS if query.by else None}))
        scope = describe(query, self._registry)
        lines = [*map(self._line, reply.facts), *filter(None, [reply.text])] or ["There is no data."]
        if reply.queries and (rows := reply.queries[0].total_rows or 0) > MAX_ROWS:
            lines.append(f"These are the first {MAX_ROWS} of {rows} rows.")
        text = "\n".join([f"{scope}:", *lines])
        return Result(text, text, [Source(title=scope)])

    def _check_shape(self, query: Query) -> None:
        [measure] = query.measures
        known, grains = self._registry.dimensions_of(measure), set(query.by) & set(GRAINS)
        # Not `query.dimensions`, which would let a record axis through, to be computed with the path's own rights.
        if {*query.filters, *(set(query.by) - grains)} - set(known):
            raise PostroomError(f"The dimensions of {measure} are {', '.join(known) or 'none'}.")
        if len(grains) > 1:
            raise PostroomError("Break down by one unit of time at most.")
        if (grains or query.period) and not self._registry.is_dated(measure):
            raise PostroomError(f"{measure} has no dates.")

    async def _check_values(self, task: Task, measure: str, dimension: str, values: list[str]) -> None:
        """A misspelt value would match no row, and the figure for the others would pass for that of all."""

        async def found(filters: dict[str, list[str]], limit: int) -> list[str]:
            reply = await self._ask(task, Query(measures=[measure], filters=filters, by=[dimension], limit=limit))
            return [value for fact in reply.facts if (value := fact.by.get(dimension))]

        if unknown := set(values) - set(await found({dimension: values}, len(values))):
            known = ", ".join(await found({}, MAX_ROWS))
            raise PostroomError(f"{measure} has no data for {', '.join(sorted(unknown))}. Values include: {known}.")

    async def _ask(self, task: Task, query: Query) -> Reply:
        update = {"queries": [query], "text": describe(query, self._registry), "home_team": self._team, "path": None}
        replies = await self._specialist(task.model_copy(update=update))
        if not replies or replies[0].failure:
            raise PostroomError(str(replies[0].failure) if replies else "Time ran out.")
        return replies[0]

    def _line(self, fact: Fact) -> str:
        row = ", ".join(value or "(none)" for value in fact.by.values()) or "overall"
        return f"- {row}: {display(fact.value, fact.unit)}"


def _period(first_day: date | None, last_day: date | None) -> Period | None:
    if first_day is None and last_day is None:
        return None
    if first_day is None or last_day is None or not first_day <= last_day < date.max:
        raise PostroomError("Give both first_day and last_day, in that order, or neither.")
    return Period(start=first_day, end=last_day + timedelta(days=1))
