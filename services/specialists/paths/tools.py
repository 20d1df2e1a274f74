"""Turns a Python function into a tool: its name, docstring and annotations are what the model sees."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from pydantic import ConfigDict, ValidationError, create_model
from pydantic_core import to_json

from postroom.errors import PostroomError
from postroom.models.interface import Tool
from postroom.registry.functions import Caller
from postroom.schemas.answer import Source
from postroom.schemas.paths import Document
from postroom.schemas.record import cause_of
from postroom.schemas.task import Task

log = logging.getLogger(__name__)

TASK = "task"
"""A parameter of this name is given the Task, which says who asks. The model neither sees nor sets it."""


@dataclass(frozen=True)
class Result:
    text: str
    """For the model."""
    evidence: str | None = None
    """What figures may be checked against: the text, less anything that only repeats the model. None if not data."""
    sources: list[Source] = field(default_factory=list)
    document: Document | None = None
    passages: dict[str, str] = field(default_factory=dict)
    """What the text holds of each reference document, by its name."""


class Usable(Protocol):
    tool: Tool

    async def __call__(self, arguments: dict[str, Any], task: Task) -> Result:
        """Raises PostroomError with what the model should be told."""


async def use(usable: Usable, arguments: dict[str, Any], task: Task) -> Result:
    """A failure goes back to the model, which may try again. It is never evidence."""
    try:
        return await usable(arguments, task)
    except PostroomError as error:
        return Result(f"Error: {error}", "")
    except Exception:
        # Its message may hold a secret, such as a URL with a key.
        log.exception("The tool %s failed", usable.tool.name)
        return Result("Error: the tool failed.", "")


class Function:
    def __init__(self, function: Callable[..., Any], caller: Caller) -> None:
        self._function, self._caller = function, caller
        parameters = dict(inspect.signature(function, eval_str=True).parameters)
        self._wants_task = parameters.pop(TASK, None) is not None
        fields: dict[str, Any] = {
            name: (
                str if each.annotation is each.empty else each.annotation,
                ... if each.default is each.empty else each.default,
            )
            for name, each in parameters.items()
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        self._arguments = create_model(function.__name__, __config__=config, **fields)
        description = inspect.getdoc(function) or function.__name__
        self.tool = Tool(function.__name__, description, self._arguments.model_json_schema())

    async def __call__(self, arguments: dict[str, Any], task: Task) -> Result:
        try:
            given = dict(self._arguments.model_validate(arguments)) | ({TASK: task} if self._wants_task else {})
        except ValidationError as error:
            return Result(f"Error in the arguments: {cause_of(error)}", "")
        return _as_result(await self._caller.call(partial(self._function, **given)), self.tool.name)


def _as_result(value: object, name: str) -> Result:
    if isinstance(value, Result):
        return value
    text = value if isinstance(value, str) else to_json(value, indent=1, fallback=str).decode()
    return Result(text, text, [Source(title=name)])
