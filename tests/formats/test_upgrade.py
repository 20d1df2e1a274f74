"""What version 1 left behind goes on in this release."""

import json
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from postroom import Client, Question
from postroom.deployment import Blueprint, in_process
from postroom.registry.load import load_registry
from postroom.schemas.axes import WEEKDAY
from postroom.schemas.plan import All, Measure, Over, Scope, Share, Show
from postroom.schemas.plan_json import encode
from postroom.schemas.query import Condition
from tests.formats.nodes import Nodes
from tests.formats.rollout import figures, only

HERE = Path(__file__).parent
INTERRUPTED = [json.loads(line) for line in (HERE / "interrupted/version-1.jsonl").read_text().splitlines()]
"""Conversations that version 1 ran until the last question reached a stage, with the figures that it then gave."""

each_interrupted = pytest.mark.parametrize(
    "sample", INTERRUPTED, ids=lambda sample: f"{' / '.join(sample['asked'])} at {sample['stage']}"
)


@each_interrupted
def test_a_conversation_an_open_choice_or_a_turn_in_flight_goes_on(new, sample):
    rollout = replace(only(new), states=dict(sample["states"]), waiting=list(sample["waiting"]))

    answer = rollout.go_on()

    assert (answer["status"], figures(answer)) == ("answered", sample["figures"])


@pytest.mark.system
@each_interrupted
def test_the_samples_are_what_version_1_writes(old, sample):
    rollout, (*earlier, last) = only(old), sample["asked"]
    for question in earlier:
        rollout.ask(question)

    rollout.ask(last, stop_at=sample["stage"])

    assert (rollout.states, rollout.waiting) == (sample["states"], sample["waiting"])
    assert figures(rollout.go_on()) == sample["figures"]


@pytest.mark.parametrize("text", ["top 2 brands by spend in 2025", "median monthly spend in 2025"])
def test_a_task_with_no_new_kind_of_query_has_only_the_fields_of_version_1(new, text):
    task_fields = {"version", "token", "team", "user", "home_team", "text", "queries", "today", "deadline", "route"}
    query_fields = {"measures", "filters", "exclude", "by", "period", "order", "limit", "per", "having"}
    rollout = only(new)

    rollout.ask(text)

    [task] = rollout.tasks
    assert task.keys() == task_fields and all(query.keys() <= query_fields for query in task["queries"])


def test_no_figure_is_shown_from_a_copy_that_drops_a_condition_on_records():
    """While its pods roll, a team's Catalog may promise what one of its copies does not know."""
    registry = load_registry(HERE.parent / "gateway/depot/semantic.yaml")
    heavy = Scope(where=(Condition(table="parcels", field="weight", op=">", value=5),))
    question = {"plan": encode((Show((Measure("postage"),), heavy),))}

    with closing(Nodes(registry)) as nodes:
        rollout = only(nodes.step, registry.teams)
        whole = rollout.ask(question)
        rollout.steps["specialist"] = lambda stage, task, held: nodes.step(stage, task.replace('"where"', '"_"'), held)
        dropped = rollout.ask(question)

    assert [fact["value"] for fact in whole["facts"]] == [32]
    assert (dropped["status"], dropped["facts"]) == ("failed", [])


async def test_a_specialist_written_for_version_1_serves_new_plans_or_the_answer_says_why_not():
    """The example has not changed since, and lists no feature."""
    registry = load_registry(HERE.parents[1] / "examples/python-specialist/semantic.yaml")
    rebates, retailers = Measure("rebates"), All(("retailer",))
    shows = [
        Show((Share(rebates, across=("retailer",)),), rows=retailers),
        Show((Over("median", retailers, rebates),)),
        Show((rebates,), rows=All((WEEKDAY,))),
    ]

    async with in_process(Blueprint(registry)) as process, Client(process.transport) as client:
        share, median, weekdays = [await client.ask(Question(plan=encode((show,)))) for show in shows]

    assert [fact.value for fact in share.facts if fact.kind == "value"] == [10_800, 1_300]
    assert [fact.value for fact in median.facts if fact.kind == "median"] == [6_050]
    assert (weekdays.status, weekdays.facts) == ("cannot", [])
    assert "finance team's specialist" in weekdays.text
