"""What becomes of a team's reply, however careless, from its function to the Answer."""

import json
import sys
from types import SimpleNamespace

import pytest

from postroom.services.join.intake import read_reply
from tests.specialists.asking import EXAMPLES, asking, figures
from tests.support.model_server import ModelServer


@pytest.fixture
def team(monkeypatch):
    """The module that finance's specialist is in. A test sets its `reply`."""
    module = SimpleNamespace(answer=lambda task: module.reply(task), catalog=list)
    monkeypatch.setitem(sys.modules, "careless", module)
    return module


@pytest.fixture
def registry(tmp_path, team):
    text = (EXAMPLES / "python-specialist" / "semantic.yaml").read_text()
    (tmp_path / "semantic.yaml").write_text(text.replace("finance.py:", "careless:"))
    return tmp_path / "semantic.yaml"


def fact(**changes):
    return {"measure": "rebates", "value": 7_250} | changes


def echoing(*facts, **scope):
    return lambda task: {"queries": [task.queries[0].model_dump() | scope], "facts": list(facts)}


UNUSABLE = [
    (echoing(fact(), period=None), "differs from the one asked in its period"),
    (echoing(fact(), filters={"retailer": ["Hyperhall"]}), "differs from the one asked in its filters"),
    (echoing(fact(unit="USD")), "in USD, not in EUR"),
    (echoing(fact(unit="kEUR")), "in kEUR, not in EUR"),
    (echoing(fact(query=1)), "not asked for"),
    (echoing(fact(query=-1)), "not asked for"),
    (echoing(fact(measure="rebate")), "not asked for"),
    (echoing(fact(by={"retailer": "Hyperhall"})), "outside the scope"),
    (echoing(fact(), fact(value=1)), "two different figures"),
    (echoing(fact(value=float("nan"))), "finite number"),
    (echoing(fact(value="7,250")), "valid number"),
    (echoing(fact(kind="count")), "none of the kind value"),
    (lambda task: {"queries": task.queries, "fact": [fact()]}, "a Reply has no fact"),
    (lambda task: None, "of type NoneType"),
    (lambda task: " ", "no queries, facts, text or failure"),
    (lambda task: "7,250 " * 100_000, "over 20,000 characters"),
    (lambda task: {"failure": "The books are closed. " * 100_000}, "could not answer: The books are closed."),
]


async def test_an_unusable_reply_gives_no_figure_and_says_why(registry, team):
    async with asking(registry) as ask:
        for team.reply, why in UNUSABLE:
            answer = await ask("rebates in 2025")
            assert (answer.status, answer.facts, [each.what for each in answer.missing]) == ("failed", [], ["finance"])
            assert why in answer.text
            assert "7,250" not in answer.text
            assert len(answer.text) < 2_000


async def test_units_and_teams_come_from_the_registry_and_an_unechoed_scope_is_flagged(registry, team):
    async with asking(registry) as ask:
        team.reply = echoing(fact(team="sales"))
        echoed = await ask("rebates in 2025")
        team.reply = lambda task: {"facts": [fact()], "failure": ""}
        unechoed = await ask("rebates in 2025")
    for answer in (echoed, unechoed):
        assert [(each.value, each.unit, each.team) for each in answer.facts] == [(7_250, "EUR", "finance")]
    assert ["did not confirm the scope" in answer.text for answer in (echoed, unechoed)] == [False, True]


async def test_many_rows_in_any_order_are_ranked_and_cut(registry, team):
    team.reply = echoing(*(fact(value=number, by={"retailer": f"r{number}"}) for number in range(1_200)))
    async with asking(registry) as ask:
        rows = figures(await ask("rebates by retailer"))
    assert (rows[0], len(rows)) == (("r1199", 1_199), 1_000)


@pytest.mark.system
async def test_a_draft_is_checked_against_a_teams_words(registry, team, monkeypatch):
    with ModelServer() as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        async with asking(registry) as ask:
            team.reply = lambda task: "We paid EUR 7,250 in rebates."
            server.script("Rebates were EUR 7,250.", "Rebates were EUR 7,520.")
            right, wrong = await ask("rebates"), await ask("rebates")
    assert (right.figure_check, wrong.figure_check) == ("passed", "replaced")
    assert "7,250" in wrong.text
    assert "7,520" not in wrong.model_dump_json()


def test_null_stands_for_empty_except_as_a_rows_name():
    query = {"measures": ["rebates"], "filters": None, "by": None, "period": None}
    written = {"token": "t", "text": None, "queries": [query], "facts": [fact(unit=None, by={"retailer": None})]}
    reply = read_reply(json.dumps(written).encode())
    assert (reply.failure, reply.queries[0].filters, reply.facts[0].by) == (None, {}, {"retailer": None})


@pytest.mark.parametrize(
    "facts",
    [[fact(value=float("inf"))], [fact(value=None)], {"rebates": 1}, [7], [fact(by={"retailer": "x" * 20_000})]],
)
def test_a_record_with_a_token_always_reaches_the_asker(facts):
    reply = read_reply(json.dumps({"token": "t", "facts": facts}).encode())
    assert (reply.token, reply.facts) == ("t", [])
    assert "could not be used" in reply.failure


@pytest.mark.parametrize("value", [b"", b"[]", b"{}", b'{"token": null}', b"\xff"])
def test_a_record_with_no_token_is_refused_with_the_cause(value):
    with pytest.raises(ValueError, match="validation error"):
        read_reply(value)
