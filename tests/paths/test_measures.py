"""The tool `query_measures`, which takes a plan."""

import json

import pytest
from google.genai import types

from postroom.schemas.plan_json import json_schema
from postroom.services.specialists.paths.measures import DESCRIPTION
from postroom.services.specialists.paths.plan_argument import parameters
from tests.paths.office import ANALYST, calls, tool_results
from tests.support.model_server import Says

PATHS = {"analyst": ANALYST | {"tools": ["query_measures"]}}
EXAMPLE = json.loads(DESCRIPTION.splitlines()[-1].replace("MEASURE", "revenue").replace("DIMENSION", "product"))
APRIL, MAY = ({"period": {"start": f"2025-0{month}-01", "end": f"2025-0{month + 1}-01"}} for month in (4, 5))
PRODUCTS = {"id": "products", "op": "all", "axes": ["product"]}


def plan(*steps, name="revenue", **show):
    return {"steps": [{"id": "m", "op": "measure", "name": name}, *steps], "show": [{"columns": ["m"], **show}]}


def asks(*plans):
    return Says(calls=[("query_measures", {"plan": each}) for each in plans])


@pytest.mark.system
async def test_a_plan_gives_the_answer_that_a_caller_would_get(office, server):
    in_april = {"id": "in_april", "op": "within", "of": "m", "scope": APRIL}
    leader = {"id": "leader", "op": "top", "rows": "products", "by": "in_april", "limit": 1}
    share = {"id": "share", "op": "share", "of": "m", "across": ["product"]}
    plans = [
        EXAMPLE,
        plan(in_april, PRODUCTS, leader, scope=MAY | {"among": ["leader"]}),
        plan(PRODUCTS, share, columns=["share"], rows="products"),
        plan(name="takings_per_loaf"),
    ]
    server.script(asks(*plans), "Rye fell by EUR 860 to EUR 340. It has 74.9% of revenue, at EUR 685 a loaf overall.")
    async with office(PATHS) as desk:
        answer = await desk.ask("How did May go?", path="analyst", user="ben")
        results = tool_results(server.requests[-1])
        server.script("")
        direct = [await desk.ask("", plan={"version": 1, **each}) for each in plans]
    assert results == [f"{each.understood}:\n{each.text}" for each in direct]
    assert (answer.status, answer.figure_check, answer.usage.model_calls) == ("answered", "passed", 2)


async def test_a_plan_that_fails_goes_back_with_the_reason_and_the_model_can_mend_it(office, server):
    loaves = {"id": "n", "op": "measure", "name": "loaves"}
    unsound = {
        "The measures are revenue, loaves, takings_per_loaf.": plan(name="payroll"),
        'no dimension "shop"': plan(PRODUCTS | {"axes": ["shop"]}, rows="products"),
        "no product Bagle. Values include: Rye, Bagel": plan(
            scope={"drop": [{"axis": "product", "values": ["Bagle"]}]}
        ),
        "different units": plan(
            loaves, {"id": "sum", "op": "arith", "operator": "+", "left": "m", "right": "n"}, columns=["sum"]
        ),
        "nowhere is not the id of an earlier step": plan(rows="nowhere"),
        "an object with `steps` and `show`": "revenue in May",
    }
    in_order = {"id": "a_to_z", "op": "top", "rows": "products", "end": "low", "scope": None}
    server.script(asks(*unsound.values()), asks(plan(PRODUCTS, in_order, rows="a_to_z", scope=MAY)), "It was EUR 855.")
    async with office(PATHS) as desk:
        answer = await desk.ask("How did May go?", path="analyst", user="ben")
    *errors, mended = tool_results(server.requests[-1])
    for cause, error in zip(unsound, errors, strict=True):
        assert error.startswith("Error") and cause in error
    assert "| Bagel | EUR 515 |\n| Rye | EUR 340 |" in mended
    assert "- revenue: revenue. Dimensions: product." in server.requests[0].instructions
    assert "payroll" not in json.dumps(server.requests[0].body)
    assert answer.figure_check == "passed"


async def test_a_plan_cannot_launder_the_models_own_figure(office, server):
    bar = {"id": "bar", "op": "number", "value": 7777}
    below = {"id": "below", "op": "where", "rows": "products", "test": {"left": "m", "comparator": "<", "right": "bar"}}
    async with office(PATHS) as desk:
        for draft, verdict in [("Rye made EUR 1,540.", "passed"), ("Rye made EUR 7,777.", "replaced")]:
            server.script(asks(plan(PRODUCTS, bar, below, rows="below")), draft)
            answer = await desk.ask("What did rye make?", path="analyst")
            assert (answer.figure_check, "7,777" in answer.text) == (verdict, False)
    assert "> Rye \\| EUR 1,540\n" in answer.text


async def test_a_prompt_that_spells_out_the_first_releases_arguments_still_works(office, server):
    arguments = {"filters": {"product": ["Rye"]}, "by": ["day"], "first_day": "2025-04-03", "last_day": "2025-05-02"}
    server.script(calls("query_measures", measure="revenue", **arguments), "EUR 1,200, and then EUR 340.")
    async with office(PATHS) as desk:
        answer = await desk.ask("How did rye do?", path="analyst")
    assert answer.figure_check == "passed"
    assert "515" not in tool_results(server.requests[-1])[0]


def test_the_schema_is_in_the_subset_that_gemini_and_openai_share():
    def check(schema):
        assert schema.keys() <= {"type", "description", "enum", "required", "items", "properties"}
        assert schema["type"] != "object" or set(schema.get("required", [])) <= schema["properties"].keys()
        for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            check(inner)

    check(schema := parameters())
    types.Schema.model_validate(schema)
    step = schema["properties"]["plan"]["properties"]["steps"]["items"]
    every_kind = json_schema()["properties"]["steps"]["items"]["oneOf"]
    assert len(step["properties"]["op"]["enum"]) == len(every_kind) - 1
