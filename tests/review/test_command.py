"""`postroom review` without Kafka, and the patches that it prints."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from postroom.examples.acme import REGISTRY
from postroom.review.journal import Journal
from postroom.review.patching import patch, with_item
from tests.gateway.hosting import CTR, ask
from tests.gateway.test_deployed import command
from tests.review.test_review import DEPOT

DOCS = Path(__file__).parents[2] / "docs/review.md"
KEYS = ("dimensions", "region", "aliases", "North")


@pytest.mark.system
def test_what_chat_heard_is_there_afterwards_until_it_is_erased(postroom, data_home):
    def review(*more):
        return postroom("review", "--registry", DEPOT, *more)

    assert (review().out, data_home.exists()) == ("There is nothing to review.\n", False)
    postroom("chat", "--registry", DEPOT, stdin=b"postage\n/feedback Too \x1b[2Jlow\npostage for Narnia\n")

    found = json.loads(review("--json").out)
    [feedback], [stop] = found["feedback"], found["unanswered"]
    assert (feedback["question"], feedback["teams"], stop["words"]) == ("postage", ["depot"], "Narnia")
    assert "Comment: Too �[2Jlow" in review().out
    (goldens := Path("goldens.yaml")).write_text(f"goldens:\n{review('--golden', feedback['id']).out}")
    assert "measure: postage" in goldens.read_text() and postroom("eval", goldens, "--registry", DEPOT).status == 0
    assert review("--user", "pat").out == "There is nothing to review for people.\n"
    assert "There are records for Depot" in postroom("review").err
    assert review("--erase", "dana").out == "Deleted 2 records of dana.\n"
    assert b"Narnia" not in (data_home / "postroom/review.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--team", "nobody"], "There is no team"),
        (["--user", "guest"], "is in no team"),
        (["--add", "stamps", "postag"], "Did you mean"),
        (["--add", " ", "postage"], "Give the words"),
        (["--golden", "q"], "no golden"),
    ],
)
def test_bad_usage_says_why(postroom, arguments, said):
    outcome = postroom("review", "--registry", DEPOT, *arguments)
    assert (outcome.status, outcome.out) == (2, "") and said in outcome.err


def test_a_record_expires_after_30_days(monkeypatch):
    journal, now = Journal("Depot"), time.time()
    journal.add("review", b"{}")
    for days, count in ((29, 1), (31, 0), (0, 0)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        assert len(journal.latest("review", 10)) == count


@pytest.mark.parametrize("item", ["Norrland", "no", "a, b: #c", "1.0", "Nørd's"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "name: Å # stays\n",
        "\ufeff# stays\nname: x\ndimensions:\n",
        "dimensions: {}  # stays",
        "dimensions:\n    region:   # stays\n    other: {label: o}\n",
        "dimensions:\n  region: {synonyms: [area]} # stays\n",
        "dimensions:\n  region:\n    aliases:\n      North: [] # stays\n",
        "dimensions:\n  region:\n    aliases: {South: [S], North: [N,\n      Nord]} # stays\n",
        "dimensions:\n  region:\n    aliases:\n      North:\n        - N # stays\n",
        "dimensions:\n  region:\n    aliases:\n      North:\n      - N # stays\n",
    ],
)
def test_a_word_is_added_however_the_file_is_laid_out(text, ending, item):
    edited = with_item(text.replace("\n", ending), KEYS, item)

    assert item in yaml.safe_load(edited)["dimensions"]["region"]["aliases"]["North"]
    assert "# stays" in edited and edited.count("\n") == edited.count(ending)


def test_a_list_that_an_anchor_shares_is_left_to_its_owner():
    assert with_item("a: &both [x]\nb: *both\n", ["a"], "y") is None


@pytest.mark.parametrize("text", [b"a: [x]", b"\xef\xbb\xbfa:\r\n  - x\r\n", b"b: 1\na: [x]\n"])
def test_git_applies_the_patch(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "my registry.yaml").write_bytes(text)

    subprocess.run(["git", "apply"], input=patch(file, ["a"], "y").encode(), check=True)

    assert sorted(yaml.safe_load(file.read_bytes())["a"]) == ["x", "y"]


@pytest.mark.system
def test_the_documented_loop_teaches_code_a_word(tmp_path):
    folder = shutil.copytree(REGISTRY.parent, tmp_path / "acme")
    session = "".join(re.findall(r"```console\n(.*?)```", DOCS.read_text(), re.DOTALL))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        line, *shown = step.splitlines()
        out = subprocess.run(line, shell=True, cwd=folder, env=environment, check=True, capture_output=True, text=True)
        assert [each for each in shown if each not in out.stdout] == [], line


@pytest.mark.system
def test_feedback_to_serve_outlives_a_kill(tmp_path):
    with command(tmp_path, "serve") as (process, http):
        ask(http, id="q")
        http.post("/v1/questions/q/feedback", json={"rating": "down", "comment": "Low"})
        process.send_signal(signal.SIGKILL)
    with command(tmp_path, "serve") as (_, http):
        [entry] = http.get("/page/review").json()["review"]["feedback"]

    assert (entry["question"], entry["comments"]) == (CTR, ["Low"])
