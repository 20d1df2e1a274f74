"""The tools `ask` and `catalog`, for one asker, whichever way her assistant is connected."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic import Json as InText

from postroom.errors import PostroomError
from postroom.schemas.answer import Answer
from postroom.schemas.plan_json import BadPlan, PlanJson, decode_from_caller
from postroom.schemas.plan_tool import Json, from_plain, plain_schema
from postroom.schemas.question import Question
from postroom.schemas.record import cause_of
from postroom.services.gateway.catalog import DEFAULT_VALUES, MAX_VALUES, VisibleCatalog
from postroom.services.gateway.mcp.mending import FORMAT, LookUp, advice_on

_ASK = """\
Gets figures from the teams that own them, computed and checked by code, with the route that was taken. Give either \
`text` or `plan`. Text is best for a plain question. Send a plan when text is not understood, or to change the `plan` \
of an earlier answer; take its names from `catalog`. Pass figures on unchanged, with any caveat, and ask for a total, \
share or change instead of working it out. If the status is `clarify`, put the choices to the user, and send her \
choice as `text` in the same `conversation`."""
_CATALOG = """\
Lists the measures, dimensions, fields and dates that the user may see, under the names that a plan needs, and today's \
date. It needs no argument. Give `search` to look up how the data spells a value."""


class _Arguments(BaseModel):
    """An argument that was dropped in silence could change the question."""

    model_config = ConfigDict(extra="forbid")


class _Ask(_Arguments):
    text: str = ""
    plan: Json | InText[Json] | None = None
    conversation: str | None = None


class _Search(_Arguments):
    search: str = Field("", max_length=200)
    dimension: str | None = None
    limit: int = Field(DEFAULT_VALUES, ge=0, le=MAX_VALUES)


@dataclass(frozen=True)
class Result:
    text: str
    """For a model that is shown no structured content."""
    content: BaseModel | None = None
    is_error: bool = False


@dataclass(frozen=True)
class Tools:
    ask: Callable[[Question], Awaitable[Answer]]
    """Fills in who is asking. It raises PostroomError if no Answer can be had."""
    look_up: LookUp

    async def call(self, name: str, arguments: Json) -> Result:
        """A fault is a result, so that the model can read it and try again."""
        given = {key: value for key, value in arguments.items() if value not in (None, "", {})}
        try:
            if name == "ask":
                return await self._ask(_Ask.model_validate(given))
            search = _Search.model_validate(given)
            return self._listed(await self.look_up(search.search, search.dimension, search.limit), search)
        except ValidationError as error:
            takes = ", ".join(definitions()[name]["input_schema"]["properties"])
            return Result(f"{cause_of(error)}. `{name}` takes {takes}.", is_error=True)
        except PostroomError as error:
            return Result(str(error), is_error=True)

    async def _ask(self, call: _Ask) -> Result:
        if not (call.text.strip() or call.plan):
            return Result("Give the question as `text`, or else a `plan`.", is_error=True)
        plan: PlanJson | None = None
        try:
            # Checked here, since a model's slip is no dead letter for an operator.
            decoded = decode_from_caller(plan := from_plain(call.plan)) if call.plan else ()
        except BadPlan as error:
            text, name = f"That plan cannot be used, because {error}.", f"q-{uuid4().hex}"
            refusal = Answer(id=name, conversation=call.conversation or name, status="failed", text=text)
            return Result(f"{text}\n{FORMAT}", refusal, is_error=True)
        answer = await self.ask(Question(text=call.text, plan=plan, conversation=call.conversation))
        if plan and answer.status == "cannot":
            return Result("\n".join([answer.text, *await advice_on(decoded, self.look_up)]), answer, is_error=True)
        return Result(_in_words(answer), answer, is_error=answer.status == "failed")

    def _listed(self, catalog: VisibleCatalog, search: _Search) -> Result:
        if search.dimension and not catalog.dimensions:
            known = dict.fromkeys(name for measure in catalog.measures for name in measure.dimensions)
            return Result(f"There is no such dimension. The dimensions are: {', '.join(known)}.", is_error=True)
        if search.search or search.dimension:
            return Result(catalog.model_dump_json(include={"dimensions", "absent_teams"}), catalog)
        return Result(catalog.model_dump_json(), catalog)


def _in_words(answer: Answer) -> str:
    route = answer.route
    details = {
        "Status": answer.status,
        "Understood as": answer.understood,
        "Route": route and f"{route.label}, because {route.reason}",
        "Sources": "; ".join(source.url or source.title for source in answer.sources),
        "Conversation": answer.conversation,
        "Plan": answer.plan and json.dumps(answer.plan, ensure_ascii=False, separators=(",", ":")),
    }
    return "\n".join([answer.text, "", *(f"{name}: {value}" for name, value in details.items() if value)])


@cache
def definitions() -> dict[str, dict[str, Any]]:
    """The schemas of the arguments keep to what every model service takes."""

    def tool(title: str, description: str, result: type[BaseModel], **properties: Json) -> dict[str, Any]:
        schemas = {"input_schema": {"type": "object", "properties": properties}}
        return {"title": title, "description": description, "output_schema": result.model_json_schema(), **schemas}

    def text(description: str) -> Json:
        return {"type": "string", "description": description}

    return {
        "ask": tool(
            "Ask for figures",
            _ASK,
            Answer,
            text=text('A question in plain English, such as "top 3 regions by revenue last quarter".'),
            plan=plain_schema({"whole"}) | {"description": FORMAT},
            conversation=text("That of an earlier answer, to follow it up. Leave it out for a new question."),
        ),
        "catalog": tool(
            "List measures and values",
            _CATALOG,
            VisibleCatalog,
            search=text("Lists only the values that hold these words."),
            dimension=text("Lists only this dimension."),
            limit={"type": "integer", "description": f"Values for each dimension: {DEFAULT_VALUES} by default."},
        ),
    }
