"""What each team's review holds, from questions that went through every service."""

import json
from pathlib import Path

import pytest
import yaml

from postroom import Client, Question
from postroom.deployment import Blueprint, in_process
from postroom.deployment import review as carrying
from postroom.evaluation.goldens import read_goldens
from postroom.registry.load import load_registry
from postroom.review.report import review_of
from postroom.review.sources import from_log
from postroom.review.subjects import subject_of
from postroom.runtime.transport import TransportError
from postroom.schemas.answer import Answer, Feedback
from postroom.schemas.plan import All, Measure
from postroom.schemas.query import Fact, Query
from postroom.schemas.record import Record
from postroom.schemas.registry import AsRole, PostgresConnection
from postroom.settings import Settings
from tests.extract.proposing import keep, plan, reply
from tests.gateway.hosting import as_user, ask, open_site, problem
from tests.paths.conftest import example as example
from tests.paths.conftest import path_server as path_server
from tests.paths.conftest import server as server

DEPOT = Path(__file__).parents[1] / "gateway/depot/semantic.yaml"
STOPPED = {
    "postage for Narnia": ["depot"],
    "postage in narnia last month": ["depot"],
    "payroll for Narnia": ["people"],
    "postage and payroll for Mordor": ["people"],
    "postage in Svalbard for Gondor": [],
    "postage by grade for Rohan": [],
    "postage and average wage for Arnor": ["people"],
    "takings last month": ["people"],
    "am I fired next week": [],
    "tell me a joke": [],
    "last month": [],
}
"""What pat of the people team asks, and who gets to see it. Only her team's table has Svalbard and grades."""


@pytest.fixture(scope="module")
def depot():
    registry = load_registry(DEPOT)
    with open_site(registry) as site, site.gateway() as http:
        for text in STOPPED:
            ask(http, text, as_user("pat"), id=text)
        http.kept = lambda: site.portal.call(from_log, site.transport, "postroom")
        http.site, http.registry = site, registry
        yield http


def review(http, user):
    return http.get("/page/review", headers=as_user(user)).json()["review"]


def rate(http, user, question_id, **verdict):
    assert http.post(f"/v1/questions/{question_id}/feedback", json=verdict, headers=as_user(user)).status_code == 204


@pytest.mark.parametrize(("user", "team"), [("dana", "depot"), ("pat", "people")])
def test_a_team_sees_what_concerns_it_and_nothing_that_is_closed_to_it(depot, user, team):
    seen = {each["question"] for stop in review(depot, user)["unanswered"] for each in stop["questions"]}

    assert seen & STOPPED.keys() == {text for text, teams in STOPPED.items() if team in teams}


def test_questions_are_grouped_by_their_words_and_name_no_asker(depot):
    [first, *_] = review(depot, "dana")["unanswered"]

    assert (first["words"], first["count"], first["teams"]) == ("narnia", 2, ["depot"])
    assert "pat" not in json.dumps(first)


def test_small_talk_is_not_kept_at_all(depot):
    assert {note.about.question for _, note in depot.kept().notes}.isdisjoint(
        ["am I fired next week", "tell me a joke"]
    )


def test_feedback_on_a_stopped_question_is_as_closed_as_the_question(depot):
    for text in ("postage for Narnia", "postage in Svalbard for Gondor"):
        rate(depot, "pat", text, rating="down")

    assert [each["question"] for each in review(depot, "dana")["feedback"] if each["id"] in STOPPED] == [
        "postage for Narnia"
    ]


def test_a_rating_and_its_comments_are_one_entry_whose_golden_passes(depot, postroom, tmp_path):
    answer = ask(depot, "postage by region", as_user("pat"), id="first", conversation="c").json()
    rate(depot, "pat", "first", rating="down")
    rate(depot, "pat", "first", rating="down", comment="Too low")
    ask(depot, "/feedback Truly", as_user("pat"), conversation="c")
    ask(depot, "only for Swift", as_user("pat"), id="second", conversation="c")
    rate(depot, "pat", "second", rating="up")

    second, first = (each for each in review(depot, "dana")["feedback"] if each["id"] in ("first", "second"))

    assert (first["question"], first["plan"], first["user"]) == ("postage by region", answer["plan"], "pat")
    assert (first["rating"], first["comments"], first["teams"]) == ("down", ["Too low", "Truly"], ["depot"])
    assert "first" not in [each["id"] for each in review(depot, "pat")["feedback"]]
    (file := tmp_path / "goldens.yaml").write_text(f"goldens:\n{first['golden']}{second['golden']}")
    turns = [case.turn for [case] in read_goldens(file, depot.registry)]
    assert [turn.ask for turn in turns] == ["postage by region", second["understood"]]
    assert all(turn.figures for turn in turns)
    assert postroom("eval", file, "--registry", DEPOT).status == 0


def test_a_measure_that_has_been_closed_since_is_no_longer_shown(depot):
    ask(depot, "postage and payroll for Harad", as_user("pat"))
    measures = depot.registry.measures
    closed = measures | {"postage": measures["postage"].model_copy(update={"visible_to": []})}

    def words(registry):
        return [stop.words for stop in review_of(depot.kept(), registry, "people").unanswered]

    assert "Harad" in words(depot.registry)
    assert "Harad" not in words(depot.registry.model_copy(update={"measures": closed}))


def test_a_bare_record_of_version_1_is_for_the_operator_and_junk_is_skipped(depot):
    bare = Feedback(id="old", user="pat", conversation="old", comment="From before").model_dump_json().encode()
    for value in (b"junk", bare):
        depot.site.portal.call(
            depot.site.transport.topics["postroom.feedback"].append, Record("postroom.feedback", None, value)
        )

    assert review_of(depot.kept(), depot.registry, None).feedback[0].comments == ["From before"]
    assert "From before" not in json.dumps([review(depot, "dana"), review(depot, "pat")])


def test_the_page_gets_a_change_only_for_a_name_that_the_team_may_see(depot):
    def change(user, means):
        return depot.get("/page/review/change", params={"words": "no", "means": means}, headers=as_user(user))

    assert yaml.safe_load(change("pat", "payroll").json()["yaml"]) == {"measures": {"payroll": {"synonyms": ["no"]}}}
    assert "is not a measure" in problem(change("dana", "payroll"), 422)
    assert "no team" in problem(depot.get("/page/review", headers=as_user("guest")), 403)


def test_no_figure_is_kept_where_the_warehouse_ran_as_the_asker(depot):
    own = PostgresConnection(engine="postgres", dsn="unused", as_user=AsRole(roles={}))
    fields = {"queries": [Query(measures=["postage"])], "facts": [Fact(measure="postage", value=4)]}
    answer = Answer(id="q", conversation="c", status="answered", text="", **fields)

    def figures(registry):
        return subject_of(
            answer, registry, question="", team=None, today=registry.calendar.today, is_first=True
        ).figures

    assert figures(depot.registry) and not figures(depot.registry.model_copy(update={"connections": {"files": own}}))


async def test_a_models_reading_leads_to_its_synonyms(server):
    registry = load_registry(DEPOT)
    asked = plan(Measure("postage"), keep("region", "North"), All(("carrier",)))
    server.script(reply(asked, franking="postage", haulier="carrier"), role="extract")

    async with in_process(Blueprint(registry)) as process, Client(process.transport) as client:
        answer = await client.ask(Question(text="What was our franking in North by haulier?", user="pat"))
        [entry] = review_of(await from_log(process.transport, "postroom"), registry, "depot").model_readings

    assert (answer.read_by, entry.plan) == ("model", answer.plan)
    assert {change.words: yaml.safe_load(change.yaml) for change in entry.changes} == {
        "franking": {"measures": {"postage": {"synonyms": ["franking"]}}},
        "haulier": {"dimensions": {"carrier": {"synonyms": ["haulier"]}}},
    }


async def test_a_reading_that_was_only_offered_tells_the_owner_what_the_words_may_mean(server):
    registry = load_registry(DEPOT)
    server.script(reply(plan(Measure("postage"), keep("region", "North")), franking="postage"), role="extract")

    cautious = Blueprint(registry, settings=Settings(confirm_model_readings=True))
    async with in_process(cautious) as process, Client(process.transport) as client:
        await client.ask(Question(text="What was our franking in North?", user="pat"))
        [stop] = review_of(await from_log(process.transport, "postroom"), registry, "depot").unanswered

    assert (stop.words, [change.means for change in stop.changes]) == ("franking", ["postage"])


async def test_a_hand_over_is_for_the_paths_owner_alone(server, example):
    registry = load_registry(example)
    name, path = next((name, path) for name, path in registry.paths.items() if path.kind == "human")

    async with in_process(Blueprint(registry)) as process, Client(process.transport) as client:
        answer = await client.ask(Question(text="Please call me back", user="maria", path=name))
        kept = await from_log(process.transport, "postroom")

    seen = {team: review_of(kept, registry, team).hand_overs for team in registry.teams}
    [entry] = seen.pop(path.owner)
    assert (entry.id, entry.user, entry.question) == (answer.id, "maria", "Please call me back")
    assert not any(seen.values())


async def test_a_topic_that_refuses_notes_does_not_stop_the_answers(monkeypatch, caplog):
    async def refuse(records):
        if records[0].topic == "postroom.review":
            raise TransportError("refused")

    monkeypatch.setattr(carrying, "SEND_S", 0.05)
    async with in_process(Blueprint(load_registry(DEPOT))) as process, Client(process.transport) as client:
        process.transport.keep = refuse
        statuses = [(await client.ask("postage for Narnia")).status for _ in range(2)]

    assert statuses == ["clarify", "clarify"]
    assert caplog.text.count("took no note") == 1
