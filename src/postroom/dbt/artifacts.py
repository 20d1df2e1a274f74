"""What we read of the files that dbt writes into a project's `target` folder."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, model_validator

Name = Annotated[str, AfterValidator(str.lower)]
"""MetricFlow ignores the letter case of names and keywords."""


class NotCarried(Exception):
    """Why something in the project has no exact counterpart in a registry."""


class Artifact(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: object) -> object:
        return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value


class Config(Artifact):
    meta: dict[str, Any] = {}
    group: str = ""


class Described(Artifact):
    name: Name
    label: str = ""
    description: str = ""
    config: Config = Config()


class Element(Described):
    expr: str = ""

    @property
    def sql(self) -> str:
        return self.expr.strip() or self.name


class Entity(Element):
    type: Name


class TimeParams(Artifact):
    time_granularity: Name = "day"
    validity_params: dict[str, bool] = {}


class Dimension(Element):
    type: Name
    is_partition: bool = False
    type_params: TimeParams = TimeParams()


class Percentile(Artifact):
    percentile: float = 0.5
    use_discrete_percentile: bool = False
    use_approximate_percentile: bool = False


class NonAdditive(Artifact):
    name: Name
    window_choice: Name = "min"
    window_groupings: list[Name] = []


class Aggregation(Artifact):
    agg: Name
    agg_params: Percentile = Percentile()
    agg_time_dimension: Name = ""
    non_additive_dimension: NonAdditive | None = None


class Measure(Element, Aggregation):
    pass


class OwnAggregation(Aggregation):
    """In the newer spec, a simple metric names no measure, and says this itself."""

    semantic_model: Name


class Relation(Artifact):
    relation_name: str
    database: str = ""
    schema_name: str = ""
    alias: str = ""


class SemanticModel(Described):
    node_relation: Relation
    defaults: dict[str, Name | None] = {}
    primary_entity: Name = ""
    entities: list[Entity] = []
    dimensions: list[Dimension] = []
    measures: list[Measure] = []

    def entity(self, name: str) -> Entity | None:
        return next((each for each in self.entities if each.name == name), None)

    def dimension(self, name: str) -> Dimension | None:
        return next((each for each in self.dimensions if each.name == name), None)

    @property
    def own_entities(self) -> list[str]:
        """Those that stand for its own rows, the primary one first."""
        kinds = ("primary", "unique", "natural")
        own = [each.name for kind in kinds for each in self.entities if each.type == kind]
        return [self.primary_entity, *own] if self.primary_entity else own


class Filters(Artifact):
    where_filters: list[dict[str, str]] = []

    @property
    def templates(self) -> tuple[str, ...]:
        return tuple(each["where_sql_template"] for each in self.where_filters)


class Window(Artifact):
    count: int
    granularity: Name


class Input(Artifact):
    """A measure or a metric that a metric is made of."""

    name: Name
    filter: Filters = Filters()
    alias: Name = ""
    fill_nulls_with: int | None = None
    offset_window: Window | None = None
    offset_to_grain: Name = ""


class Accumulation(Artifact):
    window: Window | None = None
    grain_to_date: Name = ""
    period_agg: Name = "first"
    metric: Input | None = None


class MetricParams(Artifact):
    measure: Input | None = None
    metric_aggregation_params: OwnAggregation | None = None
    fill_nulls_with: int | None = None
    is_private: bool = False
    numerator: Input | None = None
    denominator: Input | None = None
    expr: str = ""
    metrics: list[Input] = []
    window: Window | None = None
    grain_to_date: Name = ""
    cumulative_type_params: Accumulation = Accumulation()


class Metric(Described):
    type: Name
    type_params: MetricParams
    filter: Filters = Filters()


class SemanticManifest(Artifact):
    semantic_models: list[SemanticModel] = []
    metrics: list[Metric] = []
    saved_queries: list[Described] = []


class Node(Described):
    """A model, a semantic model or a metric, as far as it says who owns it."""

    group: str = ""
    meta: dict[str, Any] = {}
    depends_on: dict[str, Any] = {}


class Group(Artifact):
    name: str
    owner: dict[str, Any] = {}


class Metadata(Artifact):
    project_name: str = "dbt"
    adapter_type: str = ""


class Manifest(Artifact):
    metadata: Metadata
    nodes: dict[str, Node] = {}
    semantic_models: dict[str, Node] = {}
    metrics: dict[str, Node] = {}
    groups: dict[str, Group] = {}


class Invocation(Artifact):
    target: str = ""
    profile: str = ""
    profiles_dir: str = ""


class RunResults(Artifact):
    args: Invocation = Invocation()
