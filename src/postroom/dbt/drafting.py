"""The whole content of a registry, from a project and its connection."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from postroom.dbt.dimensions import Dimensions
from postroom.dbt.metrics import Metrics
from postroom.dbt.owners import Owners
from postroom.dbt.project import Project
from postroom.dbt.tables import Table, link_up
from postroom.errors import PostroomError
from postroom.schemas.derivations import Derivations
from postroom.schemas.formula import FormulaError
from postroom.schemas.measures import Measure

Content = dict[str, Any]
CONNECTION = "dbt"


class Draft(NamedTuple):
    content: Content
    left_out: dict[str, str]
    """Each thing that is not carried over, and why."""


def draft(project: Project, connection: dict[str, str]) -> Draft:
    semantics, owners, engine = project.semantics, Owners(project.manifest), connection["engine"]
    if not (semantics.semantic_models and semantics.metrics):
        raise PostroomError(
            f"The dbt project in {project.folder} defines no metrics, and a registry is drafted from those. Add "
            "`semantic_models` and `metrics` to it, and run `dbt build`."
        )
    tables, left_out = [], {}
    for model in semantics.semantic_models:
        if engine == "duckdb" and model.node_relation.database != connection["catalog"]:
            left_out[f"the semantic model {model.name}"] = "it is in another database than the profile's own file"
        else:
            tables.append(Table(model, engine))
    left_out |= link_up(tables)
    dimensions, metrics = Dimensions(tables), Metrics(semantics.metrics, tables, owners, engine)
    left_out |= [*dimensions.declare(), *metrics.declare(), *_without_unsound_formulas(metrics.entries)]
    left_out |= _unused_dates(tables, metrics.entries)
    left_out |= {
        f"the saved query {each.name}": "it is a question, and no definition" for each in semantics.saved_queries
    }

    entries = {
        table.name: _filled({"connection": CONNECTION, "owner": owners.of_model(table.name), **table.keys()})
        for table in tables
    }
    teams = dict.fromkeys(each["owner"] for each in (*entries.values(), *metrics.entries.values()) if "owner" in each)
    content = {
        "version": 1,
        "name": project.manifest.metadata.project_name.replace("_", " "),
        "calendar": {"timezone": "UTC", "fiscal_year_starts": 1},
        "teams": {
            team: {"members": [] if index else ["me"], **_filled({"contact": owners.contacts.get(team)})}
            for index, team in enumerate(teams)
        },
        "connections": {CONNECTION: connection},
        "tables": entries,
        "dimensions": dimensions.entries,
        "measures": metrics.entries,
    }
    return Draft(content, left_out)


def _without_unsound_formulas(measures: Content) -> Iterator[tuple[str, str]]:
    """Removes those that a registry would refuse, such as a window of over ten years, and all that are made of them."""
    formulas = {name: Measure(derived=each.get("derived"), ratio=each.get("ratio")) for name, each in measures.items()}
    derivations = Derivations(formulas)
    for name in formulas:
        try:
            derivations.formula(name)
        except FormulaError as error:
            del measures[name]
            yield f"the metric {name}", f"its formula {str(error).partition('. ')[0].rstrip('.')}"


def _unused_dates(tables: list[Table], measures: Content) -> Iterator[tuple[str, str]]:
    for table in tables:
        used = {each.get("time") for each in measures.values() if each.get("table") == table.name}
        for each in table.model.dimensions:
            if each.type == "time" and each is not table.time() and used.isdisjoint({each.sql, f"dbt_{each.name}"}):
                yield f"the dimension {each.name} of {table.name}", "a trend goes only by the date of its own metric"


def _filled(keys: Content) -> Content:
    return {key: value for key, value in keys.items() if value}
