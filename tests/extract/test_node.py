"""The node: catalogs, who may see what, memory, and the small model through its real SDK."""

import asyncio
import json
import time

import pytest

from postroom.registry.catalog import Catalogs
from postroom.schemas.plan import All, Measure
from postroom.schemas.registry import Registry
from postroom.schemas.task import Catalog
from postroom.schemas.turn import Started, Turn
from postroom.services.extract import node
from postroom.services.extract.node import Extract
from tests.extract.domain import written
from tests.extract.proposing import CANNOT, keep, plan, reply, revenue
from tests.support.model_server import ModelServer, Refusal


class Asker:
    def __init__(self, domain, model=None, tables=("tickets", "billing"), registry=None, **options):
        self.domain, self.registry, self.memory = domain, registry or domain.registry, None
        self.catalogs = Catalogs(self.registry)
        for table in tables:
            self.publish(table)
        self.extract = Extract(self.registry, self.catalogs, model, time.time, **options)

    def publish(self, name, **more):
        table = self.registry.tables[name]
        values = {each: self.domain.values[each] + more.get(each, []) for each in table.dimensions}
        self.catalogs.add(table.owner, Catalog(table=name, edition=str(more), values=values))

    async def ask(self, text, team="support"):
        now = time.time()
        address = {"id": "t", "question_id": "q", "conversation": "c", "team": team}
        turn = Turn(**address, text=text, today=self.registry.calendar.today, started=now, deadline=now + 120)
        [read] = await self.extract(Started(turn=turn, memory=self.memory))
        self.memory = read.memory.model_dump_json()
        return read


def changed(registry, **measures):
    content = registry.model_dump(exclude_defaults=True)
    content["measures"] = {
        name: entry | measures.get(name, {}) for name, entry in content["measures"].items() if measures.get(name, 1)
    }
    return Registry.model_validate(content)


@pytest.fixture
def finance_only(helpdesk):
    return changed(helpdesk.registry, **{name: {"visible_to": []} for name in ("revenue", "refunds", "churn_rate")})


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        for name, value in running.environment().items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def model(server, models):
    return models.for_role("extract")


async def test_a_new_name_is_askable_as_soon_as_it_is_published(helpdesk):
    asker = Asker(helpdesk)
    assert (await asker.ask("revenue in Peru")).reading.unread == ["Peru"]
    asker.publish("billing", country=["Peru"])
    assert written((await asker.ask("revenue in Peru")).reading) == "revenue; country=Peru"


async def test_the_first_question_waits_for_a_late_catalog(helpdesk):
    asker = Asker(helpdesk, tables=["tickets"])
    asyncio.get_running_loop().call_later(0.02, asker.publish, "billing")
    assert written((await asker.ask("revenue for Starter")).reading) == "revenue; plan=Starter"


async def test_an_absent_catalog_is_named_and_the_word_is_not_called_unknown(helpdesk, monkeypatch):
    monkeypatch.setattr(node, "CATALOG_WAIT_S", 0.01)
    asker = Asker(helpdesk, tables=["tickets"])
    reading = (await asker.ask("revenue for Starter")).reading
    assert (reading.kind, [each.what for each in reading.missing]) == ("cannot", ["finance"])
    assert "has not arrived" in reading.text
    assert (await asker.ask("tickets in France")).reading.kind == "figures"


async def test_an_asker_meets_only_the_names_she_may_see(helpdesk, finance_only, server, model):
    asker = Asker(helpdesk, model, registry=finance_only)
    server.script(CANNOT, role="extract")
    for text in ("what can I ask?", "tickets for Startr", "which plans are there", "define revenue"):
        assert "Starter" not in (await asker.ask(text)).reading.model_dump_json()
    assert "Starter" not in server.requests[0].content and "refunds" not in server.requests[0].content
    assert written((await asker.ask("revenue for Starter", team="finance")).reading) == "revenue; plan=Starter"


async def test_teams_that_share_an_index_keep_their_own_rights(helpdesk):
    asker = Asker(helpdesk)
    assert "sum(amount)" in (await asker.ask("define revenue", team="finance")).reading.text
    assert "sum(amount)" not in (await asker.ask("define revenue", team="support")).reading.text


async def test_a_memory_that_no_longer_fits_is_not_built_on(helpdesk):
    asker = Asker(helpdesk)
    await asker.ask("refunds in May")
    for memory, kind in [(asker.memory, "cannot"), ("{not json", "clarify")]:
        later = Asker(helpdesk, registry=changed(helpdesk.registry, refunds=None))
        later.memory = memory
        assert (await later.ask("by country")).reading.kind == kind


async def test_what_code_can_read_or_decline_costs_no_call(helpdesk, server, model):
    asker = Asker(helpdesk, model)
    for text in ("revenue in May", "write a poem about Globex", "what can I ask", "tickets for Tom", "2"):
        assert (await asker.ask(text)).usage.model_calls == 0
    assert server.requests == []


TAKINGS = reply(plan(revenue, keep("customer", "Globex")), takings="revenue")


async def test_a_plan_that_passes_is_answered_and_says_what_was_taken_to_mean_what(helpdesk, server, model):
    server.script(TAKINGS, role="extract")
    asker = Asker(helpdesk, model)
    read = await asker.ask("Globex takings")
    assert (written(read.reading), read.reading.read_by) == ("revenue; customer=Globex", "model")
    assert (read.reading.assumption, read.events["rewrite"]) == ('I took "takings" to mean revenue.', "accepted")
    follow_up = await asker.ask("by plan")
    assert (written(follow_up.reading), follow_up.usage.model_calls) == ("revenue; customer=Globex; by plan", 0)


async def test_the_prompt_holds_the_last_plan_the_periods_and_the_likely_values(helpdesk, server, model):
    server.script(CANNOT, role="extract")
    asker = Asker(helpdesk, model)
    first = await asker.ask("Globex revenue")
    read = await asker.ask("how did Brazill shake down in May 2024")
    [request] = server.requests
    content = json.loads(request.content)
    assert content["last_plan"]["show"] == first.reading.plan["show"]
    assert content["periods"]["May 2024"]["a_year_before"] == {"start": "2023-05-01", "end": "2023-06-01"}
    assert {"words": "Brazill", "axis": "country", "value": "Brazil"} in content["likely_values"]
    assert "Brazil" not in request.instructions and "sum(" not in request.content
    assert (read.events["rewrite"], read.reading.kind) == ("declined", "clarify")


async def test_a_setting_makes_every_model_reading_a_choice(helpdesk, server, model):
    server.script(TAKINGS, role="extract")
    asker = Asker(helpdesk, model, confirm_model_readings=True)
    read = await asker.ask("Globex takings")
    assert [each.label for each in read.reading.choices][:1] == ["revenue for customer Globex, all dates"]
    chosen = await asker.ask("1")
    assert (written(chosen.reading), chosen.reading.read_by) == ("revenue; customer=Globex", "model")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "is_reported"), [("not json", False), ('{"readings": [{"plan": 3}]}', False), (Refusal(401), True)]
)
async def test_a_failing_model_leaves_codes_own_reading(helpdesk, server, model, answer, is_reported):
    server.script(answer, role="extract")
    read = await Asker(helpdesk, model).ask("revenue in Spain")
    assert (read.events["rewrite"], read.reading.unread, bool(read.warnings)) == ("failed", ["Spain"], is_reported)
    assert read.reading == (await Asker(helpdesk).ask("revenue in Spain")).reading


@pytest.mark.parametrize(
    ("scope", "event", "choices"),
    [
        ({}, "accepted", ["refunds in country France by plan, all dates"]),
        (
            keep("country", "France"),
            "offered",
            ["refunds by plan, all dates", "refunds in country France by plan, all dates"],
        ),
        (keep("country", "Brazil"), "rejected", ["refunds in country France by plan, all dates"]),
    ],
)
async def test_a_second_opinion_that_differs_is_put_to_her(helpdesk, server, model, scope, event, choices):
    asker = Asker(helpdesk, model, always_rewrite=True)
    server.script(CANNOT, reply(plan(Measure("refunds"), scope, All(("plan",)))), role="extract")
    assert written((await asker.ask("revenue in France")).reading) == "revenue; country=France"
    read = await asker.ask("refunds by plan")
    assert (read.events["rewrite"], [each.label for each in read.reading.choices]) == (event, choices)
    assert read.reading.kind == ("clarify" if event == "offered" else "figures")


async def test_a_reading_that_rests_on_a_guess_gets_a_second_opinion_unasked(helpdesk, server, model):
    server.script(CANNOT, role="extract")
    read = await Asker(helpdesk, model).ask("revenue for Globx")
    assert (written(read.reading), read.reading.read_by, len(server.requests)) == (
        "revenue; customer=Globex",
        "code",
        1,
    )
