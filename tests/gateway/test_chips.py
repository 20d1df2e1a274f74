"""Changing and removing the parts of real Answers' plans."""

import pytest

from postroom.schemas.plan import All, Measure, Show
from postroom.schemas.plan_json import encode
from tests.gateway.hosting import as_user, ask, problem


def chips_of(http, text):
    answer = ask(http, text).json()
    return answer["plan"], {chip["label"]: chip for chip in http.get(f"/page/answers/{answer['id']}").json()["chips"]}


def changes(http, text, label, **wanted):
    plan, chips = chips_of(http, text)
    chip = next(index for index, each in enumerate(chips) if each.startswith(label))
    return {
        edit["label"]: edit for edit in http.post("/page/changes", json={"plan": plan, "chip": chip, **wanted}).json()
    }


@pytest.mark.parametrize(
    ("text", "label", "wanted", "meant"),
    [
        ("top 2 brands by spend", "spend", {"search": "clicks"}, "top 2 brands by clicks"),
        ("share of spend by brand", "by brand", {"search": "region"}, "share of spend by region"),
        ("spend excluding Nordics", "region", {"search": "asia"}, "spend excluding Asia Pacific"),
        ("spend in May vs April", "May", {"days": ["2026-04-01", "2026-06-30"]}, "spend in Q2 vs Q1"),
        ("spend in May vs last year", "May", {"days": ["2026-07-01", "2026-07-31"]}, "spend in July vs last year"),
        ("spend in May vs January", "May", {"days": ["2026-06-01", "2026-06-30"]}, "spend in June vs January"),
        ("spend in May vs April", "May", {"days": ["2026-04-01", "2026-04-30"]}, "spend in April vs March"),
        ("spend by brand", "all dates", {"days": ["2025-01-01", "2025-12-31"]}, "spend by brand in 2025"),
    ],
)
def test_a_change_gives_the_plan_that_her_words_would(http, text, label, wanted, meant):
    assert [edit["plan"] for edit in changes(http, text, label, **wanted).values()][:1] == [
        ask(http, meant).json()["plan"]
    ]


def test_only_what_leaves_a_sound_question_can_be_removed(http):
    def removable(text):
        return {label: chip["removal"]["text"] for label, chip in chips_of(http, text)[1].items() if chip["removal"]}

    assert removable("Verde vs Acme Pure spend") == {}
    assert removable("spend in May vs April") == {}
    assert removable("running total of spend by month") == {}
    assert removable("spend and clicks by brand") == {
        "spend": "clicks by brand, all dates",
        "clicks": "spend by brand, all dates",
        "by brand": "spend and clicks, all dates",
    }


def test_only_measures_that_fit_are_offered(http):
    offered = changes(http, "spend by channel", "spend")
    assert "clicks" in offered and not {"spend", "OTIF", "NPS"} & offered.keys()


@pytest.mark.parametrize("route", ["changes", "csv"])
def test_a_plan_gives_no_more_rights_here_than_elsewhere(depot, route):
    body = {"plan": encode((Show((Measure("payroll"),), rows=All(("grade",))),)), "chip": 1}
    assert depot.post(f"/page/{route}", json=body, headers=as_user("pat")).status_code == 200
    assert "no measure" in problem(depot.post(f"/page/{route}", json=body, headers=as_user("dana")), 422)
    assert "version" in problem(depot.post(f"/page/{route}", json=body | {"plan": {}}), 422)
