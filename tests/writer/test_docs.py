import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from postroom.cli.main import app

PAGE = Path(__file__).parents[2] / "docs" / "answers.md"
EXAMPLES = dict(re.findall(r"```console\n\$ postroom (.*?)\n(.*?)```", PAGE.read_text(), re.DOTALL))


@pytest.mark.parametrize("command", EXAMPLES)
def test_the_documented_answer_is_the_real_one(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, shlex.split(command)).stdout.split() == EXAMPLES[command].split()
