"""Sums up a question and its Answer, and says which teams it concerns. The Answer's text is never kept."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from postroom.schemas.answer import Answer, Subject
from postroom.schemas.axes import RECORDS, FieldMeasure
from postroom.schemas.query import Fact
from postroom.schemas.registry import Registry, once_per_registry

MOST_FIGURES = 30


def subject_of(
    answer: Answer,
    registry: Registry,
    *,
    question: str,
    team: str | None,
    today: date,
    is_first: bool,
    named: Sequence[str] = (),
) -> Subject:
    """`named` holds the measures that the question spoke of, for an Answer that has no plan."""
    measures = [name for name in dict.fromkeys([*_measures_in(answer, registry), *named]) if registry.knows(name)]
    route = answer.route
    # With queries, a target may only have computed another team's measure.
    paths = route.targets if route and (route.label == "mixed" or not answer.queries) else []
    return Subject(
        question=question,
        team=team,
        today=today,
        is_first=is_first,
        status=answer.status,
        read_by=answer.read_by,
        plan=answer.plan,
        route=route,
        measures=measures,
        owners=list(dict.fromkeys([*owners_of(measures, registry), *paths])),
        figures=_figures(answer.facts) if answer.facts and not _runs_as_the_user(measures, registry) else [],
    )


def owners_of(measures: Iterable[str], registry: Registry) -> list[str]:
    """A derived measure also concerns the owners of what it is made of."""
    return list(dict.fromkeys([owner for name in measures for owner in _owners(registry, name)]))


@once_per_registry
def _owners(registry: Registry, name: str) -> list[str]:
    return list(filter(None, map(registry.owner_of, registry.derivations.inputs(name))))


def _measures_in(answer: Answer, registry: Registry) -> Iterator[str]:
    """Single records count as a measure of their own, since they can be closed where their table's measures are not."""
    for step in (answer.plan or {}).get("steps", []):
        if step["op"] == "measure":
            yield step["name"]
        elif step["op"] == "field":
            yield FieldMeasure("count", step["table"]).name
    for query in answer.queries:
        is_of_records = RECORDS in query.features
        for name in filter(registry.knows, query.needed_measures):
            if is_of_records and (table := registry.measure(name).table):
                yield FieldMeasure("count", table).name
            if not answer.plan:
                yield name


def _runs_as_the_user(measures: Iterable[str], registry: Registry) -> bool:
    """Then the warehouse chose the rows by who asked, and a colleague may have no right to the figures."""
    tables = (registry.measure(each).table for name in measures for each in registry.derivations.inputs(name))
    return any(registry.connections[registry.tables[table].connection].as_user for table in tables if table)


def _figures(facts: list[Fact]) -> list[Fact]:
    kept = facts if len(facts) <= MOST_FIGURES else [fact for fact in facts if fact.kind != "value" and not fact.by]
    return [fact.model_copy(update={"of": []}) if fact.of else fact for fact in kept[:MOST_FIGURES]]
