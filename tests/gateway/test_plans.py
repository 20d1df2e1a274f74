"""A caller's own plan or context, over HTTP."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from postroom.schemas.plan import All, Field, Measure, Names, Number, Scope, Show, Top, Where, Within
from postroom.schemas.plan import Test as Comparison
from postroom.schemas.plan_json import MAX_STEPS, encode
from postroom.schemas.query import Condition
from tests.gateway.hosting import as_user, ask, problem

POSTAGE = Measure("postage")
BY_REGION = encode((Show((POSTAGE,), rows=All(("region",))),))
NESTED = encode((Show((POSTAGE,), Scope(among=(Top(All(("region",)), Measure("items"), limit=1),)), All(("month",))),))


def post(http, user="dana", **body):
    return http.post("/v1/questions", json=body, headers=as_user(user))


@pytest.mark.parametrize(
    "text",
    [
        "Top 2 regions by spend for Verde in Q2 2026 vs Q1 2026",
        "spend YTD vs last year",
        "spend by region for the top campaign by clicks",
        "running total of spend by month this year",
    ],
)
def test_an_answers_plan_gives_the_same_facts_on_any_later_day(http, text):
    first = ask(http, text).json()

    again = post(http, "maria", plan=first["plan"], today="2027-03-01").json()

    assert (first["read_by"], again["read_by"]) == ("code", "caller")
    assert first["facts"] and (again["facts"], again["plan"]) == (first["facts"], first["plan"])


def test_a_text_beside_a_plan_is_ignored_and_a_follow_up_builds_on_the_plan(depot, name):
    answer = post(depot, plan=BY_REGION, text="/reset", conversation=name).json()
    follow_up = post(depot, text="only Swift", conversation=name).json()

    assert answer["understood"] == "postage by region, all dates"
    assert follow_up["understood"] == "postage for carrier Swift by region, all dates"


def test_a_context_counts_only_where_the_conversation_has_none_of_its_own(depot, name):
    post(depot, text="items by month", conversation=name)

    new, known = (post(depot, text="only Swift", context=BY_REGION, conversation=each).json() for each in (None, name))

    assert new["understood"] == "postage for carrier Swift by region, all dates"
    assert known["understood"] == "items for carrier Swift by month, all dates"


@pytest.mark.parametrize(("field", "text"), [("plan", None), ("context", "only Swift")])
def test_an_id_never_fetches_the_answer_to_another_plan(depot, name, field, text):
    plans = [BY_REGION, dict(reversed(BY_REGION.items())), NESTED]

    first, retry, other = (post(depot, id=name, text=text, **{field: plan}) for plan in plans)

    assert retry.json() == first.json()
    assert "another plan" in problem(other, 409)


def doubling(count):
    """Few steps as written, and 2 ** count as used."""
    sums = [
        {"id": f"s{n + 1}", "op": "arith", "operator": "*", "left": f"s{n}", "right": f"s{n}"} for n in range(count)
    ]
    return with_steps({"id": "s0", "op": "measure", "name": "postage"}, *sums)


def with_steps(*steps):
    return {"version": 1, "steps": list(steps), "show": [{"columns": [steps[-1]["id"]]}]}


@pytest.mark.parametrize("field", ["plan", "context"])
@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({}, "version"),
        (BY_REGION | {"version": 2, "more": 1}, "of version 2"),
        (BY_REGION | {"show": []}, "show"),
        (with_steps({"id": "a", "op": "sql", "text": "select 1"}), "`op` of step a"),
        (with_steps({"id": "a", "op": "measure", "name": "postage", "filter": "North"}), "filter"),
        (with_steps({"id": "a", "op": "within", "scope": {}, "of": "a"}), "not the id of an earlier step"),
        (with_steps({"id": "a", "op": "all", "axes": ["region"]}), "columns"),
        (with_steps({"id": "a", "op": "measure", "name": "x" * 40_000}), "bytes"),
        (doubling(40), f"more than {MAX_STEPS} steps"),
    ],
)
def test_what_is_no_plan_fails_with_the_cause(depot, field, plan, cause):
    answer = post(depot, text="postage", **{field: plan}).json()

    assert (answer["status"], answer["facts"]) == ("failed", [])
    assert f"`{field}` cannot be used" in answer["text"] and cause in answer["text"]


@pytest.mark.parametrize("plan", ['"postage"', "[]", '{"a": "\\ud800"}', '{"a":' * 300 + "1" + "}" * 300, "null"])
def test_what_cannot_go_on_the_topic_is_an_invalid_field(depot, plan):
    response = depot.post("/v1/questions", content=f'{{"plan": {plan}}}', headers={"Content-Type": "application/json"})

    assert problem(response, 422).startswith("text: " if plan == "null" else "plan: ")


def test_the_deepest_plan_that_is_allowed_does_not_exhaust_the_stack(depot):
    chain = [{"id": f"s{n + 1}", "op": "within", "scope": {}, "of": f"s{n}"} for n in range(MAX_STEPS - 1)]

    answer = post(depot, plan=with_steps({"id": "s0", "op": "measure", "name": "postage"}, *chain)).json()

    assert [fact["value"] for fact in answer["facts"]] == [50], answer["text"]


def picked_by(figure):
    return Where(All(("region",)), Comparison(figure, ">", Number(1)))


NAMING = {
    "measure": ("payroll", lambda name: Show((POSTAGE, Measure(name)))),
    "measure in a test": ("payroll", lambda name: Show((POSTAGE,), rows=picked_by(Measure(name)))),
    "measure in a nested step": ("payroll", lambda name: Show((POSTAGE,), Scope(among=(picked_by(Measure(name)),)))),
    "dimension": ("grade", lambda name: Show((POSTAGE,), rows=All((name,)))),
    "filter": ("grade", lambda name: Show((Within(Scope(drop=(Names(name, ("Senior",)),)), POSTAGE),))),
    "value": ("Svalbard", lambda name: Show((POSTAGE,), Scope(keep=(Names("region", (name,)),)))),
    "table": ("staff", lambda name: Show((Field("count", name),))),
    "field": ("wage", lambda name: Show((Field("max", "staff", name),))),
    "field as a measure": ("wage", lambda name: Show((Measure(f"max:staff.{name}"),))),
    "condition": (
        "wage",
        lambda name: Show((POSTAGE,), Scope(where=(Condition(table="staff", field=name, op=">", value=1),))),
    ),
    "records": ("staff", lambda name: Show((POSTAGE,), rows=All((f"record:{name}.",)))),
}


@pytest.mark.parametrize("field", ["plan", "context"])
@pytest.mark.parametrize(("hidden", "show_with"), NAMING.values(), ids=NAMING)
def test_a_hidden_name_gets_the_answer_of_one_that_does_not_exist(depot, field, hidden, show_with):
    def answer_about(name):
        answer = post(depot, text="by month", **{field: encode((show_with(name),))}).json()
        return json.loads(json.dumps(answer | dict.fromkeys(["id", "conversation", "trace_id"])).replace(name, "NAME"))

    answer = answer_about(hidden)

    assert answer == answer_about("zzyzx")
    assert (answer["status"], answer["facts"]) == ("cannot", [])


def test_the_owner_may_use_those_names(depot):
    plan = encode(
        (Show((Measure("payroll"), Field("max", "staff", "wage")), Scope(keep=(Names("grade", ("Senior",)),))),)
    )

    assert [fact["value"] for fact in post(depot, "pat", plan=plan).json()["facts"]] == [70_000, 70_000]


def places(node, path=()):
    items = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [place for key, child in items for place in [(*path, key), *places(child, (*path, key))]]


STRAYS = [None, True, 0, -1, 10**30, 1e308, "", "month", "measure1", "all2", [], [[]], {}, ["week", "day"], {"a": 1}]


@settings(max_examples=60)
@given(st.sampled_from(places(NESTED)), st.sampled_from(STRAYS))
def test_no_damage_to_a_plan_becomes_a_fault_of_ours(depot, place, stray):
    node = plan = json.loads(json.dumps(NESTED))
    for key in place[:-1]:
        node = node[key]
    node[place[-1]] = stray

    answer = post(depot, plan=plan).json()

    assert answer["status"] != "failed" or "`plan` cannot be used" in answer["text"]
