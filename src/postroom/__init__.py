"""Postroom routes a question to the teams that own the numbers. The names below are its whole Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from postroom.client import Client as Client
    from postroom.errors import PostroomError as PostroomError
    from postroom.notebook import ask as ask
    from postroom.schemas.answer import Answer as Answer
    from postroom.schemas.answer import Progress as Progress
    from postroom.schemas.query import Fact as Fact
    from postroom.schemas.query import Query as Query
    from postroom.schemas.question import Question as Question
    from postroom.schemas.task import Catalog as Catalog
    from postroom.schemas.task import Reply as Reply
    from postroom.schemas.task import Task as Task
    from postroom.services.writer.check import ungrounded_numbers as ungrounded_numbers

# Imported on first use, so that no process pays for the parts it does not run.
_HOMES = {
    "Answer": "schemas.answer",
    "Catalog": "schemas.task",
    "Client": "client",
    "Fact": "schemas.query",
    "PostroomError": "errors",
    "Progress": "schemas.answer",
    "Query": "schemas.query",
    "Question": "schemas.question",
    "Reply": "schemas.task",
    "Task": "schemas.task",
    "ask": "notebook",
    "ungrounded_numbers": "services.writer.check",
}
__all__ = [
    "Answer",
    "Catalog",
    "Client",
    "Fact",
    "PostroomError",
    "Progress",
    "Query",
    "Question",
    "Reply",
    "Task",
    "ask",
    "ungrounded_numbers",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'postroom' has no attribute {name!r}")
    return getattr(import_module(f"postroom.{_HOMES[name]}"), name)
