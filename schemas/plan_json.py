"""A plan as JSON: a flat list of named steps, and the tables to show. A step may use only the steps before it."""

from dataclasses import fields
from functools import cache
from typing import Annotated, Any, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from pydantic import Field as Constraint
from pydantic_core import to_json

from postroom.schemas.plan import KINDS_OF_NODE, STEP_FIELDS, Expr, Plan, Rows, Show
from postroom.schemas.query import Period

PLAN_VERSION = 1
MAX_STEPS = 200
"""Counting a step each time that it is used."""
MAX_PLAN_BYTES = 32 * 1024
MAX_DEPTH = 12
"""Of the JSON's lists and objects. Steps refer to each other by id, so no plan comes near it."""

PlanJson = dict[str, Any]
_KINDS: dict[str, type] = {kind.__name__.lower(): kind for kind in (*get_args(Expr), *get_args(Rows))}
_NESTING = dict, list
_DEFAULTS = {kind: [(each.name, each.default) for each in fields(kind)] for kind in KINDS_OF_NODE}


class BadPlan(ValueError):
    """Its message says what is wrong, and quotes nothing from the registry."""


def encode(plan: Plan) -> PlanJson:
    steps: dict[object, dict[str, Any]] = {}
    shows = _written(plan, steps)
    return {"version": PLAN_VERSION, "steps": list(steps.values()), "show": shows}


def _written(node: Any, steps: dict[object, dict[str, Any]]) -> Any:
    """A step is added to `steps`, and its id stands for it."""
    kind = type(node)
    if kind is str:
        return node
    if kind is tuple:
        return [_written(item, steps) for item in node]
    if kind is Period:
        return {"start": node.start.isoformat(), "end": node.end.isoformat()}
    if kind not in _DEFAULTS:
        return node.model_dump(mode="json") if isinstance(node, BaseModel) else node
    given = {}
    for name, default in _DEFAULTS[kind]:
        if (value := getattr(node, name)) is not default and value != default:
            given[name] = _written(value, steps)
    if not (op := getattr(node, "op", None)):
        return given
    return steps.setdefault(node, {"id": f"{op}{len(steps) + 1}", "op": op, **given})["id"]


def decode(document: PlanJson) -> Plan:
    """Raises BadPlan. Whether the plan makes sense for a registry and an asker is for `check` to say."""
    version = document.get("version")
    if isinstance(version, int | float) and version > PLAN_VERSION:
        raise BadPlan(f"it is of version {version!s:.10}, and this release knows only version {PLAN_VERSION}")
    try:
        outline = _adapter(_Outline).validator.validate_python(document)
        steps = _Steps()
        for step in outline.steps:
            steps.add(step)
        return tuple([steps.built(Show, show) for show in outline.show])
    except ValidationError as error:
        raise BadPlan(_cause(error)) from None


def decode_from_caller(document: PlanJson) -> Plan:
    if is_deeper(document, MAX_DEPTH):
        raise BadPlan("it is nested more deeply than a plan can be")
    if (size := len(to_json(document))) > MAX_PLAN_BYTES:
        raise BadPlan(f"it has {size:,} bytes, and the limit is {MAX_PLAN_BYTES:,}")
    return decode(document)


def is_deeper(value: object, levels: int) -> bool:
    level = [value] if isinstance(value, _NESTING) else []
    while level and levels:
        levels -= 1
        level = [
            item
            for each in level
            for item in (each.values() if isinstance(each, dict) else each)
            if isinstance(item, _NESTING)
        ]
    return bool(level)


class _Outline(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)

    version: Annotated[int, Constraint(ge=1, le=PLAN_VERSION, strict=False)]
    """Not strict, since A2A writes every number as a float."""
    steps: Annotated[list[dict[str, Any]], Constraint(max_length=MAX_STEPS)]
    show: Annotated[list[dict[str, Any]], Constraint(min_length=1, max_length=MAX_STEPS)]


class _Steps:
    def __init__(self) -> None:
        self._steps: dict[str, tuple[object, int]] = {}
        """Each with its size."""
        self._size = 0

    def add(self, step: dict[str, Any]) -> None:
        given = step.copy()
        name, op = given.pop("id", None), given.get("op")
        if not isinstance(name, str) or name in self._steps:
            raise BadPlan("each step needs an `id` of its own")
        if not isinstance(op, str) or op not in _KINDS:
            raise BadPlan(f"the `op` of step {name:.40} must be one of {', '.join(_KINDS)}")
        self._size = 1
        node = self.built(_KINDS[op], given, name)
        self._steps[name], self._size = (node, self._size), 0

    def built(self, kind: type, given: dict[str, Any], name: str | None = None) -> Any:
        try:
            return _adapter(kind).validator.validate_python(self._linked(given), extra="forbid")
        except ValidationError as error:
            place = "show" if name is None else f"step {name:.40}"
            raise BadPlan(f"in {place}, {_cause(error)}") from None

    def _linked(self, value: dict[str, Any] | list[Any]) -> Any:
        """With the steps themselves in place of their ids."""
        if isinstance(value, list):
            return [self._linked(item) if isinstance(item, _NESTING) else item for item in value]
        linked = value.copy()
        for key, item in value.items():
            if key in STEP_FIELDS:
                linked[key] = self._step(item)
            elif isinstance(item, _NESTING):
                linked[key] = self._linked(item)
        return linked

    def _step(self, name: object, *, is_listed: bool = False) -> object:
        if name is None:
            return None
        if isinstance(name, list) and not is_listed:
            return [self._step(item, is_listed=True) for item in name]
        if not isinstance(name, str) or name not in self._steps:
            raise BadPlan(f"{name!s:.40} is not the id of an earlier step")
        node, size = self._steps[name]
        self._size += size
        if self._size > MAX_STEPS:
            raise BadPlan(f"it has more than {MAX_STEPS} steps")
        return node


def _cause(error: ValidationError) -> str:
    problem = error.errors(include_url=False, include_input=False)[0]
    return f"{'.'.join(map(str, problem['loc'][:1])):.40}: {problem['msg']}"


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def json_schema() -> dict[str, Any]:
    """That of the classes, with an id wherever one holds another step."""
    definitions = TypeAdapter(Plan).json_schema()["$defs"]
    step_id = {"type": "string", "description": "The id of an earlier step."}
    for title, definition in definitions.items():
        properties = definition["properties"]
        definition["additionalProperties"] = False
        for name in properties.keys() & STEP_FIELDS:
            may_be_null = {"type": "null"} in properties[name].get("anyOf", [])
            single = step_id | {"type": ["string", "null"]} if may_be_null else step_id
            properties[name] = {"type": "array", "items": step_id} if "items" in properties[name] else single
        if title.lower() in _KINDS:
            properties["id"] = {"type": "string"}
            definition["required"] = ["id", "op", *definition["required"]]
    kinds = [{"$ref": f"#/$defs/{kind.__name__}"} for kind in _KINDS.values()]
    return {
        "title": "Plan",
        "description": __doc__,
        "type": "object",
        "additionalProperties": False,
        "required": ["version", "steps", "show"],
        "properties": {
            "version": {"const": PLAN_VERSION},
            "steps": {"type": "array", "maxItems": MAX_STEPS, "items": {"oneOf": kinds}},
            "show": {"type": "array", "minItems": 1, "items": {"$ref": "#/$defs/Show"}},
        },
        "$defs": definitions,
    }
