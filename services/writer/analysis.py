"""Everything that is known in answer to a question: the plan, evaluated over the teams' replies."""

from dataclasses import replace
from functools import cached_property

from postroom.language.calendar import Calendar
from postroom.plans.evaluate import Evaluation, Result
from postroom.plans.explaining.history import do_without_trends
from postroom.plans.figures import Table
from postroom.schemas.answer import Missing
from postroom.schemas.plan import All, Arith, Expr, Measure, Number, Over, Plan, Show, walk
from postroom.schemas.query import Fact, Query
from postroom.schemas.registry import Registry
from postroom.schemas.turn import Findings
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.delivered import Delivered
from postroom.services.writer.facts import facts_of
from postroom.services.writer.replies import gather
from postroom.services.writer.shapes import tables_of


class Analysis:
    def __init__(self, plan: Plan, findings: Findings, registry: Registry, coverage: Coverage) -> None:
        self._registry, self._routing, self._reading = registry, findings.plan, findings.reading
        self._evidence = evidence = gather(self._routing, findings.replies, registry)
        self.home = findings.turn.team
        self.texts, self.unconfirmed = evidence.texts, evidence.unconfirmed
        self.events = {"reply_faults": ",".join(sorted(evidence.faults))} if evidence.faults else {}
        self.plan = plan
        calendar = Calendar(findings.turn.today, registry.calendar.fiscal_year_starts)
        source = Delivered(self._routing, evidence, registry, coverage)
        self.evaluation = Evaluation(registry, source, calendar, self._reading.picked)
        self.results = [result for result in map(self._result, self.plan) if self._says_something(result.table)]

    def needs_another_hop(self) -> bool:
        """A team that fails on the trends behind a "why" or an overview is asked once more, without them."""
        if not self.events:
            return bool(self.evaluation.newly_picked)
        trends = [request.query for request in self._evidence.unanswered if request.query.grain]
        if "silent" in self._evidence.faults or not (trends and all(show.explain for show in self.plan)):
            return False
        do_without_trends([name for query in trends for name in query.measures], self.evaluation)
        return True

    @cached_property
    def facts(self) -> list[Fact]:
        if not self.results:
            return []
        sides = [side for result in self.results for side in result.sides or ()]
        explanations = [result.explanation for result in self.results if result.explanation]
        return facts_of(self._tables, sides, [figure for each in explanations for figure in each.figures()])

    @cached_property
    def queries(self) -> list[Query]:
        """Those that were routed, each breakdown with its number of rows."""
        queries = list(self._routing.queries)
        for table in (table for table in self._tables if table.rows and table.is_known):
            for index in {delivery.query for column in table.columns for delivery in column.deliveries}:
                if set(queries[index].by) == set(table.frame.axes):
                    queries[index] = queries[index].model_copy(update={"total_rows": table.total_rows})
        return queries

    @cached_property
    def missing(self) -> list[Missing]:
        teams = dict.fromkeys([each.team for each in self._evidence.unanswered if each.team in self.texts])
        in_words = [
            Missing(what=team, why=f"The {team} team replied in words, so no arithmetic is done on its figures.")
            for team in (teams if teams and self._combines_measures() else ())
        ]
        return [
            *self._reading.missing,
            *self._routing.missing,
            *self._evidence.missing,
            *in_words,
            *self.evaluation.lacks,
        ]

    @property
    def _tables(self) -> list[Table]:
        return [table for result in self.results for table in tables_of(result.table)]

    def _result(self, show: Show) -> Result:
        """If nothing can be worked out, those of its ingredients that did arrive are still worth having."""
        result = self.evaluation.result(show)
        if result.table.is_known:
            return result
        ingredients = tuple(dict.fromkeys(each for column in show.columns for each in _ingredients(column)))
        return result if ingredients == show.columns else self.evaluation.result(replace(show, columns=ingredients))

    def _says_something(self, table: Table) -> bool:
        """Rows that were too many to work on still have their total."""
        return table.is_known or (bool(self.evaluation.lacks) and any(total.found() for total in table.totals))

    def _combines_measures(self) -> bool:
        return any(
            isinstance(node, Arith) or (isinstance(node, Measure) and self._registry.measure(node.name).is_derived)
            for node in walk(self.plan)
        )


def _ingredients(column: Expr) -> list[Expr]:
    match column:
        case Arith(left=left, right=right):
            return [*_ingredients(left), *_ingredients(right)]
        case Over(rows=All()):
            return [replace(column, summary="overall")]
        case Number():
            return []
    return [column]
