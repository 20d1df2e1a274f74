"""The tool that answers a model's plan, through the team's own specialist and so by the registry's formulas."""

import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Protocol

from postroom.errors import PostroomError
from postroom.language.describe import describe
from postroom.language.display import display
from postroom.models.interface import Tool
from postroom.plans.check import MAX_QUERIES, Unsound, check_from_caller, gap
from postroom.plans.lower import lower
from postroom.registry.ownership import decide, is_visible
from postroom.schemas.answer import Answer, Source
from postroom.schemas.axes import RECORDS, is_dimension
from postroom.schemas.plan import Names, Number, Plan, leaves_of, walk
from postroom.schemas.plan_json import BadPlan, decode_from_caller
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry
from postroom.schemas.task import Catalog, Reply, Task
from postroom.services.specialists.interface import Specialist
from postroom.services.specialists.paths.plan_argument import MOST_ROWS, parameters, plan_in
from postroom.services.specialists.paths.tools import Result

QUERY_MEASURES = "query_measures"
DESCRIPTION = f"""\
Computes figures from the listed measures. Prefer it to SQL, and let it do all arithmetic.

A plan has `steps` and the tables to `show`. A step has an `id` of your choosing and an `op`, gives a figure or some \
rows, and refers to earlier steps by id. An axis is a dimension, or one of day, week, month, quarter and year. Dates \
are YYYY-MM-DD, and a period's `end` is the first day after it. A long table is cut short, unless its rows are a `top` \
with a `limit` of up to {MOST_ROWS}.

The three highest DIMENSIONs by MEASURE in May 2025, with their change on April:
{{"steps": [{{"id": "m", "op": "measure", "name": "MEASURE"}}, {{"id": "all", "op": "all", "axes": ["DIMENSION"]}}, \
{{"id": "best", "op": "top", "rows": "all", "by": "m", "limit": 3}}, {{"id": "moved", "op": "change", "of": "m", \
"old": {{"period": {{"start": "2025-04-01", "end": "2025-05-01"}}}}}}], "show": [{{"columns": ["moved"], \
"scope": {{"period": {{"start": "2025-05-01", "end": "2025-06-01"}}}}, "rows": "best"}}]}}"""

Compute = Callable[[list[Query]], Awaitable[Reply]]


class PlanRunner(Protocol):
    """Routing and writing belong to other services, so the deployment supplies this."""

    def learn(self, chunks: Sequence[Catalog]) -> None:
        """Takes the dates and the names of the team's tables."""

    async def answer(self, plan: Plan, task: Task, compute: Compute) -> Answer: ...


class Measures:
    def __init__(self, registry: Registry, team: str, specialist: Specialist, runner: PlanRunner) -> None:
        self._registry, self._team, self._specialist, self._runner = registry, team, specialist, runner
        self.tool = Tool(QUERY_MEASURES, DESCRIPTION, parameters())

    def listing(self, home: str | None) -> str:
        registry = self._registry
        return "\n".join(
            f"- {name}: {(registry.measures[name].description or registry.measure_label(name)).rstrip('.')}. "
            f"Dimensions: {', '.join(registry.dimensions_of(name)) or 'none'}."
            + ("" if registry.is_dated(name) else " It has no dates.")
            for name in self._offered_to(home)
        )

    async def __call__(self, arguments: dict[str, Any], task: Task) -> Result:
        try:
            plan = decode_from_caller(plan_in(arguments))
            self._check(plan, task.home_team)
        except (BadPlan, Unsound) as error:
            raise PostroomError(f"That plan cannot be used: {error}") from None
        for names in dict.fromkeys(each for each in walk(plan) if isinstance(each, Names) and is_dimension(each.axis)):
            await self._check_values(plan, names, task)
        answer = await self._runner.answer(plan, task, partial(self._compute, task))
        text = f"{answer.understood}:\n{answer.text}"
        return Result(text, _without_constants(_unmarked(text), plan, answer), [Source(title=answer.understood)])

    def _offered_to(self, home: str | None) -> list[str]:
        """Those that the team computes and the asker may see."""
        registry = self._registry
        return [
            name
            for name in registry.measures
            if is_visible(registry, name, home)
            and not registry.measures[name].hidden
            and all(decide(registry, part, self._team).team == self._team for part in registry.parts_of(name))
        ]

    def _check(self, plan: Plan, home: str | None) -> None:
        registry, offered = self._registry, self._offered_to(home)
        if any(leaf.name not in offered for leaf in leaves_of(plan)):
            raise Unsound(f"The measures are {', '.join(offered) or 'none'}.")
        check_from_caller(plan, registry, home, lambda dimension: ())
        queries = [each.query for each in lower(plan, registry, {})]
        if len(queries) > MAX_QUERIES:
            raise Unsound(f"It takes more than {MAX_QUERIES} queries. Ask it in parts.")
        for query in queries:
            for name in query.needed_measures:
                if why := gap(name, query, registry, self._team):
                    raise Unsound(f"{why}.")

    async def _check_values(self, plan: Plan, names: Names, task: Task) -> None:
        """A misspelt value would match no row, and the figure for the others would pass for that of all.

        The data is asked, since this service has no catalog of a table that another team shares with it.
        """
        parts = dict.fromkeys(part for leaf in leaves_of(plan) for part in self._registry.parts_of(leaf.name))
        measures = [name for name in parts if names.axis in self._registry.dimensions_of(name)]

        async def found(filters: dict[str, list[str]], limit: int) -> list[str]:
            queries = [Query(measures=[name], filters=filters, by=[names.axis], limit=limit) for name in measures]
            facts = (await self._compute(task, queries)).facts
            return list(dict.fromkeys(value for fact in facts if (value := fact.by.get(names.axis))))

        if unknown := set(names.values) - set(await found({names.axis: list(names.values)}, len(names.values))):
            known = ", ".join(await found({}, MOST_ROWS))
            raise PostroomError(f"There is no {names.axis} {', '.join(sorted(unknown))}. Values include: {known}.")

    async def _compute(self, task: Task, queries: list[Query]) -> Reply:
        """Every query passes here. It is computed with the team's rights, so the asker's are applied first."""
        offered = {part for name in self._offered_to(task.home_team) for part in self._registry.parts_of(name)}
        if any(RECORDS in query.features or not offered.issuperset(query.needed_measures) for query in queries):
            raise PostroomError("Only the listed measures and dimensions can be used, and no single records.")
        update = {
            "queries": queries,
            "text": "; ".join(describe(query, self._registry) for query in queries),
            "requires": sorted({feature for query in queries for feature in query.features}),
            "home_team": self._team,
            "path": None,
        }
        replies = await self._specialist(task.model_copy(update=update))
        if not replies or replies[0].failure:
            raise PostroomError(str(replies[0].failure) if replies else "Time ran out.")
        return replies[0]


def _unmarked(markdown: str) -> str:
    """Evidence is plain text, and is escaped again if it is quoted."""
    lines = (
        line.removeprefix("| ").removesuffix(" |") for line in markdown.splitlines() if not line.startswith("| ---")
    )
    return re.sub(r"\\(\W|_)", r"\1", "\n".join(lines))


def _without_constants(text: str, plan: Plan, answer: Answer) -> str:
    """A number that the model put in its plan proves nothing, unless the data holds it too."""
    constants = {each.value for each in walk(plan) if isinstance(each, Number)} - {fact.value for fact in answer.facts}
    for value in constants:
        for written in {display(abs(value), unit, exact=exact) for unit in ("", "percent") for exact in (True, False)}:
            text = re.sub(rf"(?<![\w.,]){re.escape(written)}(?![\w%]|[.,]\d)", "…", text)
    return text
