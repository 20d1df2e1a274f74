"""The page on "why" shows what the product says, and states the cap that it has."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from postroom.cli.main import app
from postroom.examples.acme import REGISTRY
from postroom.plans.explaining.survey import MOST_QUERIES

PAGE = (Path(__file__).parents[2] / "docs" / "why.md").read_text()


@pytest.mark.system
def test_the_example_is_answered_as_shown():
    [question], [shown] = re.findall(r'postroom ask "(.*)"', PAGE), re.findall(r"```text\n(.*?)```", PAGE, re.DOTALL)

    printed = CliRunner().invoke(app, ["ask", "--registry", str(REGISTRY), question]).stdout

    assert " ".join(shown.split()) in " ".join(printed.split())


def test_the_cap_is_the_one_stated():
    assert f"| {MOST_QUERIES}, in two hops |" in PAGE
