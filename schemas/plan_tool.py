"""A plan as the argument of a model's tool: the schema that the model is shown, and the plan that its call comes to."""

from collections.abc import Collection
from typing import Any

from postroom.schemas.plan_json import MAX_DEPTH, PLAN_VERSION, BadPlan, PlanJson, is_deeper, json_schema

Json = dict[str, Any]


def plain_schema(left_out: Collection[str]) -> Json:
    """The plan's own schema, in the subset that every service takes: no reference, union, constant or null.

    So one object stands for every kind of step, and the description of `op` says which fields each kind has.
    `left_out` names the kinds of step and the fields that are not offered.
    """
    schema = json_schema()
    definitions = schema["$defs"]
    kinds = {
        name.lower(): _plain(definition, definitions, left_out)
        for name, definition in definitions.items()
        if "id" in definition["properties"] and name not in left_out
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
    show = _plain(schema["properties"]["show"], definitions, left_out)
    return _object({"steps": {"type": "array", "items": step}, "show": show}, "steps", "show")


def _object(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties, "required": [*required]}


def _plain(schema: Json, definitions: Json, left_out: Collection[str]) -> Json:
    if "$ref" in schema:
        return _plain(definitions[schema["$ref"].rpartition("/")[2]], definitions, left_out)
    if "anyOf" in schema:
        [option] = (each for each in schema["anyOf"] if each != {"type": "null"})
        return _plain(option, definitions, left_out)
    plain: Json = {key: schema[key] for key in ("description", "enum", "required") if key in schema}
    plain["type"] = schema["type"][0] if isinstance(schema["type"], list) else schema["type"]
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions, left_out)
    if "properties" in schema:
        offered = {name: each for name, each in schema["properties"].items() if name not in left_out}
        plain["properties"] = {name: _plain(each, definitions, left_out) for name, each in offered.items()}
    return plain


def from_plain(plan: Json) -> PlanJson:
    """Raises BadPlan. The schema has no version and no null, so a null means the same as leaving the field out."""
    if is_deeper(plan, MAX_DEPTH):
        raise BadPlan("it is nested more deeply than a plan can be")
    return {"version": PLAN_VERSION, **_without_nulls(plan)}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    if not isinstance(value, dict):
        return value
    given = {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return {"by": None} | given if value.get("op") == "top" else given
