"""A plan as a tool's argument: the schema that a model is shown, and the plan that its call comes to."""

from datetime import date, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from postroom.schemas.plan_json import MAX_DEPTH, PLAN_VERSION, BadPlan, PlanJson, is_deeper, json_schema
from postroom.schemas.query import GRAINS
from postroom.schemas.record import cause_of

Json = dict[str, Any]

MOST_ROWS = 100

_NOT_OFFERED = {"Field", "where", "chart", "premise", "explain", "whole"}
"""Single records are closed to a path, and the rest is of no use to one."""


def parameters() -> Json:
    """The plan's own schema, in the subset that every service takes: no reference, union, constant or null.

    So one object stands for every kind of step, and the description of `op` says which fields each kind has.
    """
    schema = json_schema()
    definitions = schema["$defs"]
    kinds = {
        name.lower(): _plain(definition, definitions)
        for name, definition in definitions.items()
        if "id" in definition["properties"] and name not in _NOT_OFFERED
    }
    fields = {name: field for kind in kinds.values() for name, field in kind["properties"].items()}
    del fields["id"], fields["op"]
    # Some services have a model write the fields in the schema's order, so the guide keeps to it.
    guide = " ".join(
        f"{op}({', '.join(name for name in fields if name in kind['properties'])}): {kind['description']}"
        for op, kind in kinds.items()
    )
    first = {"id": {"type": "string"}, "op": {"type": "string", "enum": [*kinds], "description": guide}}
    step = _object(first | fields, "id", "op")
    show = _plain(schema["properties"]["show"], definitions)
    return _object(
        {"plan": _object({"steps": {"type": "array", "items": step}, "show": show}, "steps", "show")}, "plan"
    )


def _object(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties, "required": [*required]}


def _plain(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        [option] = (each for each in schema["anyOf"] if each != {"type": "null"})
        return _plain(option, definitions)
    plain: Json = {key: schema[key] for key in ("description", "enum", "required") if key in schema}
    plain["type"] = schema["type"][0] if isinstance(schema["type"], list) else schema["type"]
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        offered = {name: each for name, each in schema["properties"].items() if name not in _NOT_OFFERED}
        plain["properties"] = {name: _plain(each, definitions) for name, each in offered.items()}
    return plain


def plan_in(arguments: Json) -> PlanJson:
    """Raises BadPlan. The schema has no null, so a null means the same as leaving the field out."""
    if "measure" in arguments:
        return _from_version_1(arguments)
    plan = arguments.get("plan")
    if len(arguments) > 1 or not isinstance(plan, dict) or is_deeper(plan, MAX_DEPTH):
        raise BadPlan("give one argument, `plan`, which is an object with `steps` and `show`")
    return {"version": PLAN_VERSION, **_without_nulls(plan)}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    if not isinstance(value, dict):
        return value
    given = {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return {"by": None} | given if value.get("op") == "top" else given


class _Version1(BaseModel):
    """The tool's first arguments. No model is shown them, but a team's prompt or skill may spell them out."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    measure: str
    filters: dict[str, list[str]] | None = None
    by: list[str] | None = None
    first_day: date | None = None
    last_day: date | None = None


def _from_version_1(arguments: Json) -> PlanJson:
    try:
        call = _Version1.model_validate(arguments)
    except ValidationError as error:
        raise BadPlan(cause_of(error)) from None
    scope: Json = {"keep": [{"axis": axis, "values": names} for axis, names in (call.filters or {}).items() if names]}
    if call.first_day or call.last_day:
        if not (call.first_day and call.last_day and call.last_day < date.max):
            raise BadPlan("give both first_day and last_day, or neither")
        scope["period"] = {"start": call.first_day, "end": call.last_day + timedelta(days=1)}
    steps: list[Json] = [{"id": "figure", "op": "measure", "name": call.measure}]
    if call.by:
        order = {"by": "figure"} if set(call.by).isdisjoint(GRAINS) else {"by": None, "end": "low"}
        steps.append({"id": "all", "op": "all", "axes": list(dict.fromkeys(call.by))})
        steps.append({"id": "rows", "op": "top", "rows": "all", "limit": MOST_ROWS, **order})
    show = {"columns": ["figure"], "rows": "rows" if call.by else None, "scope": scope}
    return {"version": PLAN_VERSION, "steps": steps, "show": [show]}
