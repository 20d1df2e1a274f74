"""The model of semantic.yaml: who owns each measure, and where its data lives."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from datetime import date
from functools import cached_property, wraps
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, TypeVarTuple

from pydantic import Field, PrivateAttr, model_validator

from postroom.schemas.axes import DAY_TYPE, FISCAL_YEAR, HOUR, WEEKDAY, WEIGHT, FieldMeasure, RecordAxis
from postroom.schemas.derivations import Derivations
from postroom.schemas.formula import FormulaError
from postroom.schemas.join_graph import JoinGraph
from postroom.schemas.measures import Measure as Measure
from postroom.schemas.measures import MeasureRatio as MeasureRatio
from postroom.schemas.paths import MAX_PANEL_MEMBERS
from postroom.schemas.section import Section as Section
from postroom.schemas.tables import RecordField as RecordField
from postroom.schemas.tables import Records as Records
from postroom.schemas.tables import Table as Table


class Calendar(Section):
    timezone: str = "UTC"
    fiscal_year_starts: int = Field(1, ge=1, le=12)
    today: date | None = None
    """Only for frozen data."""


class Team(Section):
    members: list[str] = []
    groups: list[str] = []
    """The sign-in's groups or roles whose users are in this team. Default: the group with the team's name."""
    contact: str | None = None
    headline: list[str] = []
    """The measures of its overview. Default: those that it owns."""
    specialist: Literal["sql", "python", "a2a", "external"] = "sql"
    function: str | None = None
    """For `python`: FILE.py:NAME or MODULE:NAME."""
    url: str | None = None
    """For `a2a`: the address under which the agent's card is found."""
    token: str | None = Field(None, repr=False)
    """For `a2a`: a bearer token, best given as ${NAME}."""
    catalog: str | None = None
    """For `python` and `a2a`: a JSON file that holds a Catalog, or a function that returns one."""


class DataFile(Section):
    """A CSV, Parquet, xlsx or xls file. The options settle what the file itself leaves open."""

    path: str
    encoding: str | None = None
    delimiter: str | None = Field(None, min_length=1, max_length=1)
    sheet: str | None = None
    header_row: int | None = Field(None, ge=1)
    data_row: int | None = Field(None, ge=2)
    """The first row of data, when it does not follow the header."""
    footer_rows: int = Field(0, ge=0)
    """How many rows at the end are notes. Empty ones do not count."""
    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    nulls: list[str] = []
    """Cell texts that mean "no value"."""
    types: dict[str, Literal["text", "number", "code"]] = {}
    total_rows: Literal["drop", "keep"] | None = None
    unpivot: str | None = None
    """For a file with a column for each period: the name of the one column that their figures go into."""

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, value: object) -> object:
        return {"path": str(value)} if isinstance(value, str | Path) else value


class AsUser(Section):
    """Runs each query under the asker's identity."""

    public_dimensions: list[str] = []
    """Those whose values every asker may know. The catalog lists no others."""


class AsRole(AsUser):
    roles: dict[str, str]
    """A user to her PostgreSQL role."""


class WithToken(AsUser):
    tokens: str
    """A folder with a file for each user, which holds her current access token."""


class BaseConnection(Section):
    timeout_s: float = Field(60, gt=0)
    catalog_every_s: float = Field(0, ge=0)
    """The least time between two listings of a table's values."""
    cache_s: float = Field(0, ge=0)
    """For how long a query's result is used again."""


class DuckDBConnection(BaseConnection):
    engine: Literal["duckdb"]
    files: dict[str, DataFile] = {}
    database: str | None = None
    catalog: str = "warehouse"
    """The name by which SQL, and the database's own views, call it."""
    as_user: ClassVar[None] = None


class PostgresConnection(BaseConnection):
    engine: Literal["postgres"]
    dsn: str = Field(repr=False)
    as_user: AsRole | None = None


class BigQueryConnection(BaseConnection):
    engine: Literal["bigquery"]
    project: str
    dataset: str | None = None
    location: str | None = None
    token: str | None = Field(None, repr=False)
    """Without one, Google's application default credentials are used."""
    endpoint: str | None = None
    max_bytes_billed: int = Field(10 * 2**30, gt=0)
    catalog_every_s: float = Field(3600, ge=0)
    as_user: WithToken | None = None


class DatabricksConnection(BaseConnection):
    engine: Literal["databricks"]
    host: str
    http_path: str
    token: str = Field(repr=False, min_length=1)
    catalog: str | None = None
    schema_name: str | None = Field(None, alias="schema")
    catalog_every_s: float = Field(3600, ge=0)
    as_user: WithToken | None = None


Connection = Annotated[
    DuckDBConnection | PostgresConnection | BigQueryConnection | DatabricksConnection, Field(discriminator="engine")
]


class Dimension(Section):
    label: str | None = None
    synonyms: list[str] = []
    aliases: dict[str, list[str]] = {}
    """A canonical value to its other names."""


STOCK_TOOLS = {
    "search_documents": ("documents", "templates"),
    "read_document": ("documents", "templates"),
    "query_measures": (),
    "run_sql": ("tables",),
    "write_document": ("templates",),
}
"""Each with the keys of a path that give it something to work on."""


class BasePath(Section):
    owner: str
    description: str = Field(min_length=1)
    """Which questions belong here. The small model chooses by it."""

    @property
    def takes_attachments(self) -> bool:
        return isinstance(self, AgentPath) and self.attachments


class HumanPath(BasePath):
    kind: Literal["human"]


class SearchPath(BasePath):
    kind: Literal["search"]
    prompt: str = ""
    model: str | None = None


class AgentPath(BasePath):
    kind: Literal["agent", "panel"]
    prompt: str = ""
    model: str | None = None
    """Default: the writer's. In a panel, the judge."""
    models: list[str] = Field([], max_length=MAX_PANEL_MEMBERS)
    """A panel's members."""
    tools: list[str] | None = None
    """Stock tools, and functions as FILE.py:NAME or MODULE:NAME. Default: those that read its documents and tables."""
    documents: str | None = None
    templates: str | None = None
    skills: str | None = None
    tables: list[str] = []
    attachments: bool = False
    max_turns: int = Field(8, ge=1, le=50)
    context_tokens: int = Field(32_000, ge=1_000, le=250_000)
    timeout_s: float | None = Field(None, gt=0)
    """For one run, or one member of a panel. Default: until join closes."""
    next: dict[str, str] | None = None
    """A path's name or `finish`, to when it should be picked."""

    @model_validator(mode="after")
    def _members_fit_the_kind(self) -> Self:
        if self.kind == "panel" and len(self.models) < 2:
            raise ValueError("a panel needs at least two `models`")
        if self.kind == "agent" and self.models:
            raise ValueError("`models` is for a panel, and an agent has one `model`")
        return self

    @property
    def tool_names(self) -> list[str]:
        if self.tools is not None:
            return list(dict.fromkeys(self.tools))
        readers = "search_documents", "read_document", "run_sql"
        return [tool for tool in readers if any(getattr(self, key) for key in STOCK_TOOLS[tool])]


AnyPath = Annotated[AgentPath | HumanPath | SearchPath, Field(discriminator="kind")]


_DATE_PARTS = {FISCAL_YEAR: "fiscal year", WEEKDAY: "day of the week", DAY_TYPE: "part of the week", HOUR: "hour"}
_AGGREGATES = {
    "sum": ("total", "sum"),
    "mean": ("average", "avg"),
    "median": ("median", "median"),
    "min": ("lowest", "min"),
    "max": ("highest", "max"),
}


_MOST_RESULTS = 50_000
_Names = TypeVarTuple("_Names")
_Result = TypeVar("_Result")


def once_per_registry(work: Callable[["Registry", *_Names], _Result]) -> Callable[["Registry", *_Names], _Result]:
    """Keeps the results of a function of a registry and some of its names. Callers must not change them."""

    @wraps(work)
    def recalled(registry: "Registry", *names: *_Names) -> Any:
        results, key = registry._results, (recalled, names)
        if (result := results.get(key, results)) is results:
            if len(results) >= _MOST_RESULTS:
                results.clear()
            result = results[key] = work(registry, *names)
        return result

    return recalled


class Registry(Section):
    version: int = Field(ge=1, le=1)
    name: str
    calendar: Calendar = Calendar()
    teams: dict[str, Team]
    connections: dict[str, Connection] = {}
    tables: dict[str, Table] = {}
    dimensions: dict[str, Dimension] = {}
    hierarchies: dict[str, list[str]] = {}
    """Each lists dimensions from the widest to the narrowest."""
    measures: dict[str, Measure] = {}
    paths: dict[str, AnyPath] = {}

    # Paths stay as they were written, so that a registry's content is the same on every machine.
    _folder: Path = PrivateAttr(default_factory=Path)

    @model_validator(mode="after")
    def _units_of_derived_measures(self) -> Self:
        for name in self.measures:
            with suppress(FormulaError):
                self.derivations.formula(name)
                self._give_unit(name)
        return self

    def _give_unit(self, name: str) -> None:
        measure = self.measures[name]
        if measure.derived and "unit" not in measure.model_fields_set:
            for other in self.derivations.inputs(name)[1:]:
                self._give_unit(other)
            unit = self.derivations.unit(self.derivations.written(name) or 0.0)
            self.measures[name] = measure.model_copy(update={"unit": unit or "count"})

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """What was worked out from the old content must not pass to the new."""
        copied = super().model_copy(update=update, deep=deep)
        for cached in ("_worked_out", "_results"):
            copied.__dict__.pop(cached, None)
        return copied

    def located_in(self, folder: Path) -> Self:
        located = self.model_copy()
        located._folder = folder
        return located

    def resolve(self, path: str) -> Path:
        """Where a path in the registry leads."""
        return self._folder / Path(path).expanduser()

    @property
    def takes_attachments(self) -> bool:
        return any(path.takes_attachments for path in self.paths.values())

    @cached_property
    def _worked_out(self) -> tuple[JoinGraph, Derivations]:
        """Under a private name, which keeps it out of the registry's own keys."""
        return JoinGraph(self.tables), Derivations(self.measures)

    @cached_property
    def _results(self) -> dict[Hashable, object]:
        return {}

    @property
    def joins(self) -> JoinGraph:
        return self._worked_out[0]

    @property
    def derivations(self) -> Derivations:
        return self._worked_out[1]

    def levels_below(self, dimension: str) -> list[str]:
        """The narrower dimensions of each hierarchy that holds this one, the nearest first."""
        tails = [levels[levels.index(dimension) + 1 :] for levels in self.hierarchies.values() if dimension in levels]
        return list(dict.fromkeys(level for step in zip_longest(*tails) for level in step if level))

    def home_team(self, user: str | None) -> str | None:
        return self._home_teams().get(user)

    @once_per_registry
    def _home_teams(self) -> dict[str | None, str]:
        """Of a user whom two teams list, the first."""
        return {user: name for name, team in reversed(self.teams.items()) for user in team.members}

    def records_of(self, table: str) -> Records | None:
        return self.tables[table].records if table in self.tables else None

    def knows(self, name: str) -> bool:
        return name in self.measures or self._implied(name) is not None

    def measure(self, name: str) -> Measure:
        return self.measures.get(name) or self._unlisted(name)

    @once_per_registry
    def _unlisted(self, name: str) -> Measure:
        """An unknown name raises KeyError, and so is never kept."""
        return self._implied(name) or self.measures[name]

    def _implied(self, name: str) -> Measure | None:
        """What the registry does not list, yet teams compute. As measures, they fall under the rule of ownership."""
        return self.derivations.timed_measure(name) or self._weight(name) or self._over_records(name)

    def _weight(self, name: str) -> Measure | None:
        """It has its measure's owner, audience and label."""
        weighed = name.removeprefix(WEIGHT)
        if weighed == name or not (measure := self.measures.get(weighed)) or not measure.sql:
            return None
        return measure.model_copy(update={"label": self.measure_label(weighed), "unit": "count"})

    def _over_records(self, name: str) -> Measure | None:
        asked = FieldMeasure.named(name)
        if not asked or not (records := self.records_of(asked.table)):
            return None
        shared = {"table": asked.table, "visible_to": self.audience_of_records(asked.table)}
        if asked.aggregate == "count":
            return None if asked.field else Measure(label=f"{records.noun} count", sql="count(*)", **shared)
        if not (field := records.fields.get(asked.field)):
            return None
        word, function = _AGGREGATES[asked.aggregate]
        label = f"{word} {asked.field.replace('_', ' ')}"
        return Measure(label=label, sql=f"{function}({field.sql})", unit=field.unit, **shared)

    @once_per_registry
    def audience_of_records(self, table: str) -> list[str] | None:
        """The teams that may see every measure of the table, since its rows would give each of them away."""
        audiences = [
            {*measure.visible_to, self.owner_of(name) or ""}
            for name, measure in self.measures.items()
            if measure.visible_to is not None
            and table in (self.measures[each].table for each in self.derivations.inputs(name))
        ]
        return sorted(set.intersection(*audiences)) if audiences else None

    @once_per_registry
    def measure_label(self, name: str) -> str:
        return self.measure(name).label or name.replace("_", " ")

    @once_per_registry
    def dimension_label(self, name: str) -> str:
        if name in _DATE_PARTS:
            return _DATE_PARTS[name]
        if (axis := RecordAxis.named(name)) and (records := self.records_of(axis.table)):
            return (axis.field.replace("_", " ") or records.noun) + (" band" if axis.band else "")
        dimension = self.dimensions.get(name)
        return dimension.label if dimension and dimension.label else name.replace("_", " ")

    @once_per_registry
    def parts_of(self, name: str) -> list[str]:
        """The measures that a specialist computes for this one: those of its formula, else itself."""
        return [part.name for part in self.derivations.parts(name)] if self.measure(name).is_derived else [name]

    def owner_of(self, name: str) -> str | None:
        measure = self.measure(name)
        return measure.owner or (self.tables[measure.table].owner if measure.table else None)

    @once_per_registry
    def dimensions_of(self, name: str) -> list[str]:
        """What the measure can be filtered and broken down by."""
        measure = self.measure(name)
        if measure.is_derived:
            first, *others = map(self.dimensions_of, self.parts_of(name))
            return [dimension for dimension in first if all(dimension in other for other in others)]
        return list(self.joins.dimensions(measure.table)) if measure.table else measure.dimensions

    def time_of(self, name: str) -> str | None:
        """The column that dates the measure's rows."""
        measure = self.measure(name)
        return measure.time or (self.tables[measure.table].time if measure.table else None)

    def grain_of(self, name: str) -> str | None:
        """The whole period that each of the measure's rows is for, if that is longer than a day."""
        measure = self.measure(name)
        return self.tables[measure.table].grain if measure.table and not measure.time else None

    @once_per_registry
    def is_dated(self, name: str) -> bool:
        """Whether a period or a trend can apply. A team's own specialist is taken to have dates."""
        return all(self.time_of(part) or not self.measure(part).table for part in self.parts_of(name))
