"""A plan as a tool's argument: the schema that a model is shown, and the plan that its call comes to."""

from datetime import date, timedelta

from pydantic import BaseModel, ConfigDict, ValidationError

from postroom.schemas.plan_json import PLAN_VERSION, BadPlan, PlanJson
from postroom.schemas.plan_tool import Json, from_plain, plain_schema
from postroom.schemas.query import GRAINS
from postroom.schemas.record import cause_of

MOST_ROWS = 100

_NOT_OFFERED = {"Field", "where", "chart", "premise", "explain", "whole"}
"""Single records are closed to a path, and the rest is of no use to one."""


def parameters() -> Json:
    return {"type": "object", "properties": {"plan": plain_schema(_NOT_OFFERED)}, "required": ["plan"]}


def plan_in(arguments: Json) -> PlanJson:
    """Raises BadPlan."""
    if "measure" in arguments:
        return _from_version_1(arguments)
    plan = arguments.get("plan")
    if len(arguments) > 1 or not isinstance(plan, dict):
        raise BadPlan("give one argument, `plan`, which is an object with `steps` and `show`")
    return from_plain(plan)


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
