"""The reply to "how did you get that?" and "why did that go there?"."""

import re

from postroom.registry.ownership import may_see_formula
from postroom.schemas.answer import Answer
from postroom.schemas.axes import WEIGHT
from postroom.schemas.query import Query
from postroom.schemas.registry import Registry, once_per_registry
from postroom.schemas.turn import Findings
from postroom.services.writer.words import capital, escape, one_line
from postroom.warehouse.readable import readable_sql

# An explanation is kept in the conversation's state.
_MOST_STATEMENTS, _LONGEST_STATEMENT = 3, 4_000

_ARITHMETIC = {
    "change": "A change or difference is one figure minus the other; between percentages it is in points.",
    "change_pct": "A change in percent is the change divided by the figure it is compared with.",
    "share": "A share is the part divided by the whole, which the same team computed.",
    "ratio": "The ratio is one figure divided by the other, both over the same scope.",
    "average": "The average is the mean of the rows, leaving out weeks or months that lack days.",
    "median": "The median is that of the rows.",
    "running": "A running total starts on the first day of the period.",
    "rolling": "A rolling average is the mean of a row and those before it, all of them whole.",
    "none": "A sum or a count with no records, within its table's dates, is taken as zero.",
    "contribution": "A row drives a change if it holds much of it, and strays from the other rows by more than noise.",
    "mix": "The mix is what the rows' changing shares of the denominator did, and the rest is down to their own rates.",
    "usual_change": "The typical move is the median size of the like moves before it.",
    "count": "The count is of the rows that passed, whether shown or not.",
}
_SUMMED_UP = "A model worded the answer, and code checked each of its figures."
_AUTHORS = {
    "passed": "Code wrote each statement, and a model chose and ordered them.",
    "replaced": "A model's draft failed the figure check, so code wrote the answer.",
    "not_needed": "Code wrote the answer.",
}


def explain(findings: Findings, answer: Answer, registry: Registry) -> str | None:
    """None for a turn that routed no measure, so that the last explanation stands."""
    if not (answer.route and findings.plan.queries):
        return None
    computed = {name: request.team for request in findings.plan.requests for name in request.query.measures}
    lines = [
        f"I read the question as: {escape(answer.understood)}.",
        f"The route was {answer.route.label}, because {answer.route.reason}.",
    ]
    asked = dict.fromkeys(name for query in answer.queries for name in query.needed_measures)
    for name in asked:
        if (parts := registry.parts_of(name)) != [name] and set(parts) <= set(computed):
            lines += [
                _derivation(each, registry)
                for each in registry.derivations.inputs(name)
                if registry.measures[each].is_derived
            ]
    home, silent = findings.turn.team, {missing.what for missing in answer.missing}
    for name, team in computed.items():
        if team not in silent and not name.startswith(WEIGHT):
            queries = [request.query for request in findings.plan.requests if name in request.query.measures]
            lines += [_source(registry, name, team, home), *_statements(name, team, queries, home, registry)]
    kinds = {fact.kind for fact in answer.facts}
    lines += [sentence for kind, sentence in _ARITHMETIC.items() if kind in kinds]
    lines += [capital(escape(missing.why)) for missing in answer.missing]
    return "\n".join(f"- {line}" for line in lines)


def with_author(explanation: str, figure_check: str, *, is_prose: bool) -> str:
    return f"{explanation}\n- {_SUMMED_UP if is_prose else _AUTHORS[figure_check]}"


def _derivation(name: str, registry: Registry) -> str:
    measure, label = registry.measures[name], registry.measure_label
    if ratio := measure.ratio:
        return f"For {label(name)}, code divided {label(ratio.numerator)} by {label(ratio.denominator)}."
    return f"For {label(name)}, code worked out `{_one_line(measure.derived or '')}`."


@once_per_registry
def _source(registry: Registry, name: str, team: str, home: str | None) -> str:
    measure, owner = registry.measure(name), registry.owner_of(name)
    sentence = f"The {team} team computed {registry.measure_label(name)}"
    if registry.teams[team].specialist != "sql":
        sentence += " with a specialist of its own."
    elif measure.sql and may_see_formula(registry, name, home):
        where = f" where `{_one_line(measure.where)}`" if measure.where else ""
        sentence += f" as `{_one_line(measure.sql)}`{where}, on the table `{measure.table}`."
    else:
        sentence += " by a formula that it has not published."
    if column := registry.time_of(name):
        sentence += f" Its dates are those of the column `{_one_line(column)}`."
    contact = registry.teams[owner].contact if owner else None
    return f"{sentence} Questions about it go to {owner} at {contact}." if contact else sentence


def _statements(name: str, team: str, queries: list[Query], home: str | None, registry: Registry) -> list[str]:
    if not (registry.teams[team].specialist == "sql" and may_see_formula(registry, name, home)):
        return []
    alone = (
        query if query.measures == [name] else query.model_copy(update={"measures": [name]})
        for query in queries[:_MOST_STATEMENTS]
    )
    found = dict.fromkeys(readable_sql(registry, query) for query in alone)
    return [f"In SQL: {_as_code(sql)}" for sql in found if len(sql) <= _LONGEST_STATEMENT]


def _as_code(sql: str) -> str:
    """Fenced by more backticks than any name in it has."""
    if "`" not in sql:
        return f"`{one_line(sql)}`"
    fence = "`" * (max(map(len, re.findall("`+", sql))) + 1)
    return f"{fence} {one_line(sql)} {fence}"


def _one_line(sql: str) -> str:
    return " ".join(sql.replace("`", "").split())
