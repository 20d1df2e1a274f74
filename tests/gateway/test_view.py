"""What the gateway prepares for the page."""

import csv
import io
from datetime import date
from pathlib import Path

import pytest

from postroom.registry.load import load_registry
from postroom.schemas.answer import Answer
from postroom.schemas.query import Fact, Period, Query
from postroom.services.gateway.page.charts import MAX_BARS, charts_of
from postroom.services.gateway.page.export import to_csv
from postroom.services.gateway.page.markup import Element, elements
from postroom.services.gateway.suggestions import suggestions
from tests.gateway.hosting import as_user, ask, open_site

TODAY = date(2026, 4, 10)


def answer(*scopes, measure="spend_eur", unit="EUR"):
    """Each scope is a Query's fields, with `rows` from a row's names to its value."""
    queries = [Query(measures=[measure], **scope) for scope in scopes]
    facts = [
        Fact(query=index, measure=measure, value=value, unit=unit, by=dict(zip(scope["by"], names, strict=True)))
        for index, scope in enumerate(scopes)
        for names, value in scope["rows"].items()
    ]
    total = Fact(kind="total", measure=measure, value=999, unit=unit)
    return Answer(id="q", conversation="c", status="answered", text="", queries=queries, facts=[*facts, total])


def year(number):
    return Period(start=date(number, 1, 1), end=date(number + 1, 1, 1))


def test_a_trend_keeps_its_gaps_and_flags_a_running_period(acme):
    rows = {("2026-01-01", "A"): 1, ("2026-02-01", "B"): 2, ("2026-04-01", "A"): 1234.5}
    (chart,) = charts_of(answer({"by": ["month", "brand"], "rows": rows}), acme, TODAY)
    assert (chart.kind, chart.title, chart.unfinished) == ("trend", "Spend by month and brand", True)
    assert chart.labels == ["January 2026", "February 2026", "March 2026", "April 2026"]
    assert {each.name: each.values for each in chart.series} == {
        "A": [1, None, None, 1234.5],
        "B": [None, 2, None, None],
    }


def test_two_periods_of_a_ranking_share_one_axis_and_match_rows_by_name(acme):
    new = {"by": ["brand"], "period": year(2025), "rows": {("A",): 5, (None,): 4}}
    old = {"by": ["brand"], "period": year(2024), "rows": {("B",): 3, ("A",): 2}}
    (chart,) = charts_of(answer(new, old), acme, TODAY)
    assert chart.labels == ["A", "(no brand)", "B"]
    assert {each.name: each.shown for each in chart.series} == {
        "2025": ["EUR 5", "EUR 4", ""],
        "2024": ["EUR 2", "", "EUR 3"],
    }


def test_ranked_months_are_bars_in_rank_order(acme):
    order = {"measure": "spend_eur", "direction": "desc"}
    best = {"by": ["month"], "order": order, "rows": {("2026-03-01",): 5, ("2025-01-01",): 4}}
    (chart,) = charts_of(answer(best), acme, TODAY)
    assert (chart.kind, chart.labels) == ("ranking", ["March 2026", "January 2025"])


def test_a_cut_chart_says_so_and_the_csv_has_every_row(acme):
    long = answer({"by": ["brand"], "rows": {(f"B{n}",): n for n in range(1_000)}})
    (chart,) = charts_of(long, acme, TODAY)
    assert len(chart.labels) == MAX_BARS and chart.note == f"The first {MAX_BARS} rows of 1,000 are drawn."
    assert len(to_csv(long, acme).splitlines()) == 1_001


@pytest.mark.parametrize("scope", [{"by": [], "rows": {(): 1}}, {"by": ["brand"], "rows": {("A",): 1}}])
def test_one_figure_gets_no_chart(acme, scope):
    assert charts_of(answer(scope), acme, TODAY) == []


def test_the_csv_has_exact_figures_and_their_scope(acme):
    scope = {"by": ["brand"], "filters": {"region": ["Nordics"]}, "period": year(2025), "rows": {("A",): -0.123456789}}
    assert to_csv(answer(scope, measure="ctr", unit="percent"), acme).splitlines() == [
        '"brand","CTR (fraction)","scope","first day","last day"',
        '"A",-0.123456789,"in region Nordics","2025-01-01","2025-12-31"',
    ]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-A1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1"])
def test_a_name_that_looks_like_a_formula_stays_text(acme, name):
    text = to_csv(answer({"by": ["brand"], "rows": {(name,): 1, ('a;"b",\nc',): 2}}), acme)
    assert list(csv.reader(io.StringIO(text, newline="")))[1:] == [[f"'{name}", "1"], ['a;"b",\nc', "2"]]


@pytest.mark.parametrize(
    "text", ["<b onclick=x>hi</b>", "[a](https://x.example)", "![a](//x.example/i)", "<http://x.example>", "[a]: b"]
)
def test_html_links_and_images_stay_text(text):
    assert elements(text) == [Element(tag="p", children=[text])]


def test_a_table_keeps_its_escaped_names_and_marks_its_figures():
    (table,) = elements("| A | B |\n| --- | ---: |\n| x\\|\\*y\\* | 1 |")
    (row,) = table.children[1].children
    assert [(cell.children, cell.numeric) for cell in row.children] == [(["x|*y*"], False), (["1"], True)]


def unanswered(http, user):
    offered = http.get("/page/session", headers=as_user(user)).json()["suggestions"]
    assert len(offered) == 6
    answers = {text: ask(http, text, as_user(user)).json() for text in offered}
    return {text: each["text"] for text, each in answers.items() if each["status"] != "answered" or not each["facts"]}


@pytest.mark.parametrize("user", ["maria", "sam", "visitor"])
def test_every_suggestion_is_answered_with_figures(http, user):
    assert unanswered(http, user) == {}


def test_so_is_every_suggestion_from_another_registry():
    shop = load_registry(Path(__file__).parents[1] / "writer/teashop/semantic.yaml")
    with open_site(shop) as site, site.gateway() as http:
        assert [unanswered(http, user) for user in ("ana", "fay")] == [{}, {}]


def test_no_suggestion_names_a_hidden_sourceless_or_ambiguous_measure(acme):
    measures = {name: acme.measures[name] for name in ("nps", "clicks", "ctr", "otif")}
    measures["otif"] = measures["otif"].model_copy(update={"visible_to": []})
    measures["ctr"] = measures["ctr"].model_copy(update={"synonyms": ["Clicks"]})
    registry = acme.model_copy(update={"measures": measures})
    assert all("CTR" in text and " and " not in text for text in suggestions(registry, "marketing"))
    assert any("OTIF" in text for text in suggestions(registry, "supply"))
    assert suggestions(acme.model_copy(update={"measures": {}}), None) == []
