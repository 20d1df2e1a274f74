"""Writes the JSON Schema of each public format into the json folder beside this file. `make schemas` runs it."""

import json
from pathlib import Path

from pydantic import BaseModel

from postroom.schemas import plan_json
from postroom.schemas.answer import Answer, Feedback, Progress
from postroom.schemas.paths import Escalation
from postroom.schemas.question import Question
from postroom.schemas.record import DeadLetter
from postroom.schemas.registry import Registry
from postroom.schemas.task import Catalog, Reply, Task

FOLDER = Path(__file__).with_name("json")
PUBLIC: dict[str, type[BaseModel]] = {
    "answer": Answer,
    "catalog": Catalog,
    "dead-letter": DeadLetter,
    "escalation": Escalation,
    "feedback": Feedback,
    "progress": Progress,
    "question": Question,
    "registry": Registry,
    "reply": Reply,
    "task": Task,
}


def exported() -> dict[Path, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schemas = {name: model.model_json_schema() for name, model in PUBLIC.items()} | {"plan": plan_json.json_schema()}
    return {FOLDER / f"{name}.json": json.dumps(dialect | schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for path, text in exported().items():
        path.write_text(text)
