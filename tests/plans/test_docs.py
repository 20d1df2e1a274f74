"""The page on plans: its example is answered as it says, and it names every step and field."""

import json
import re
from dataclasses import fields
from pathlib import Path
from typing import get_args

from typer.testing import CliRunner

from postroom.cli.main import app
from postroom.examples.acme import REGISTRY
from postroom.schemas.plan import Expr, Rows, Scope, Show

PAGE = (Path(__file__).parents[2] / "docs" / "plans.md").read_text()


def test_the_example_is_answered_as_shown():
    [question] = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    [shown] = re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)

    arguments = ["ask", "--registry", str(REGISTRY), "--batch", "-"]
    answer = json.loads(CliRunner().invoke(app, arguments, input=json.dumps(json.loads(question))).stdout)

    assert (answer["status"], answer["read_by"]) == ("answered", "caller")
    assert shown.strip() in answer["text"]


def test_every_step_and_field_is_documented():
    steps = (*get_args(Expr), *get_args(Rows))
    names = [step.__name__.lower() for step in steps]
    names += [field.name for kind in (*steps, Scope, Show) for field in fields(kind)]

    assert [name for name in names if f"`{name}`" not in PAGE] == []
