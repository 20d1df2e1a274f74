"""`postroom.ask`, and an Answer's rows in pandas."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import postroom
from postroom import PostroomError, Question
from postroom.examples.acme import REGISTRY
from tests.gateway.hosting import open_site
from tests.gateway.issuer import Issuer

pytestmark = pytest.mark.system

DEPOT = Path(__file__).parents[1] / "gateway/depot"


def frame(text, **options):
    return pd.DataFrame(postroom.ask(text, registry=REGISTRY, **options).rows())


def test_the_documented_script_runs_and_exits_cleanly(tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/notebooks.md").read_text(), re.S)
    script += "print(frame.shape[0], verde.understood)"

    ran = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)

    assert re.search(r"\n[1-9] .*Verde.*\n$", ran.stdout) and "Traceback" not in ran.stderr


async def test_rows_hold_the_figure_asked_for_even_inside_an_event_loop():
    media = pd.read_csv(REGISTRY.parent / "data/media.csv").groupby("channel")[["spend_eur", "conversions"]].sum()

    asked = frame("spend per conversion by channel").set_index("channel")["spend divided by conversions"]

    assert asked.to_dict() == pytest.approx((media.spend_eur / media.conversions).to_dict())


def test_every_shape_of_answer_gives_a_frame():
    assert frame("spend").shape == (1, 1)
    assert frame("tell me a joke").empty
    assert frame("CTR by month in 2025").month.tolist()[:2] == ["2025-01-01", "2025-02-01"]
    apart = frame("Verde spend in May and Lumo clicks in June")
    assert apart[["table", "brand", "last day"]].values.tolist() == [
        [0, "Verde", "2026-05-31"],
        [1, "Lumo", "2026-06-30"],
    ]
    assert {"measure", "kind", "value", "unit", "first day"} <= set(frame("why did spend change last month"))
    long = postroom.ask("daily spend by brand in 2025", registry=REGISTRY)
    with pytest.warns(UserWarning, match="1,000 of 1,114 rows"):
        assert len(long.rows()) == 1_000
    assert len(frame(Question(plan=long.plan, first_row=0))) == 1_114


def test_a_cell_that_is_run_again_follows_up_the_same_answer():
    first = postroom.ask("Verde spend by region", registry=REGISTRY)

    for text in ("in 2025", "and clicks?"):
        answer = postroom.ask(text, after=first, registry=REGISTRY)

    [query] = answer.queries
    assert (query.measures, query.filters, query.period) == (["clicks"], {"brand": ["Verde"]}, None)
    choice = postroom.ask("cost", registry=REGISTRY)
    assert postroom.ask("1", after=choice, registry=REGISTRY).status == "answered"


def test_a_data_file_that_was_saved_again_is_read_again(tmp_path):
    registry = shutil.copytree(DEPOT, tmp_path / "depot") / "semantic.yaml"
    [before] = postroom.ask("postage", registry=registry).facts
    with (tmp_path / "depot/parcels.csv").open("a") as file:
        file.write("P99,2025-02-03 11:05:00,South,Swift,7,100,2\n")

    assert postroom.ask("postage", registry=registry).facts[0].value == before.value + 100


def test_a_gateway_gives_the_same_rows_or_says_why_not(acme):
    local = postroom.ask("OTIF by region", registry=REGISTRY)
    with Issuer() as issuer, open_site(acme) as site:
        with site.gateway() as http:
            assert postroom.ask("/whoami", url=http.process.url, user="sam").user == "sam"
        with site.gateway(oidc_issuer=issuer.url, oidc_audience="postroom") as http:
            url = f"{http.process.url}/"
            assert postroom.ask(Question(plan=local.plan), url=url, token=issuer.token()).rows() == local.rows() != []
            with pytest.raises(PostroomError, match="Send a token"):
                postroom.ask("spend", url=url)
    with pytest.raises(PostroomError, match="Cannot reach a gateway"):
        postroom.ask("spend", url=url)
    with pytest.raises(PostroomError, match="empty"):
        postroom.ask(" ", url=url)
