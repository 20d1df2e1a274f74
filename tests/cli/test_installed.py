"""The package as users get it, run outside the checkout."""

import json
import os
import subprocess
import sys

import pytest

from benchmarks.processes import ROOT

pytestmark = pytest.mark.system

QUESTION = "What did the Acme Pure Refill Launch stockouts in Western Europe cost us?"


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("This is no git checkout.")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_answers(source, tmp_path):
    """The environment has only the pinned requirements, so an import of a development tool or an extra fails."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    pip("--python", tmp_path / "env", "install", "--no-compile", "-c", ROOT / "requirements.txt", source(tmp_path))

    command = [tmp_path / "env" / "bin" / "postroom", "ask", QUESTION, "--json"]
    asked = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, check=True)

    assert json.loads(asked.stdout)["facts"][0]["value"] == 51_331
    for file in ("services/gateway/page/static/index.html", "schemas/json/plan.json"):
        assert list((tmp_path / "env").rglob(f"postroom/{file}"))
