import json
import os
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from benchmarks.processes import ROOT
from postroom.examples.acme import REGISTRY
from tests.formats.nodes import Nodes

VERSION_1 = "907e88e"


@pytest.fixture(scope="session")
def new(acme):
    """A step of this release. Steps are pure, so the many mixes of versions share their results."""
    with closing(Nodes(acme)) as nodes:
        yield cache(nodes.step)


@pytest.fixture(scope="session")
def old(tmp_path_factory):
    """A step of version 1, whose code comes from the repository's history and runs in a process of its own."""
    folder = tmp_path_factory.mktemp("version-1")
    archive = subprocess.run(["git", "archive", VERSION_1, "src", "services", "schemas"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"This checkout lacks the commit {VERSION_1}.")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    command = [sys.executable, "-P", Path(__file__).with_name("nodes.py"), folder / REGISTRY.relative_to(ROOT)]
    environment = os.environ | {"PYTHONPATH": str(folder / "src")}

    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as copy:
        assert copy.stdout.readline().startswith(str(folder))

        @cache
        def step(*arguments):
            print(json.dumps(arguments), file=copy.stdin, flush=True)
            return json.loads(copy.stdout.readline())

        yield step
