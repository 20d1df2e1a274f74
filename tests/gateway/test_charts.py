"""The charts and the CSV of real Answers, on every kind of axis and with every wish for a chart."""

import csv
import io

import pytest

from postroom.schemas.axes import FISCAL_YEAR, HOUR, WEEKDAY
from postroom.schemas.plan import All, Along, Arith, Field, Measure, Over, Show, Top
from postroom.schemas.plan_json import encode
from tests.gateway.hosting import ask

POSTAGE, ITEMS = Measure("postage"), Measure("items")
PARCELS, MEAN_WEIGHT = Field("count", "parcels"), Field("mean", "parcels", "weight")
MONTHS = ["January 2025", "February 2025", "March 2025"]


def view_of(http, figure, rows, chart=None):
    rows = All(rows) if isinstance(rows, tuple) else rows
    answer = http.post("/v1/questions", json={"plan": encode((Show((figure,), rows=rows, chart=chart),))}).json()
    assert answer["status"] == "answered", answer["text"]
    return http.get(f"/page/answers/{answer['id']}").json()


@pytest.mark.parametrize(
    ("figure", "axis", "title", "form", "points"),
    [
        (MEAN_WEIGHT, "region", "Average weight by region", "bar", {"South": 11.5, "North": pytest.approx(5.5 / 3)}),
        (
            POSTAGE,
            WEEKDAY,
            "Postage by day of the week",
            "bar",
            {"Monday": 16, "Tuesday": None, "Wednesday": 26, "Thursday": 8},
        ),
        (POSTAGE, HOUR, "Postage by hour", "bar", {"09:00": 10, "10:00": None, "11:00": 12, "12:00": 28}),
        (
            PARCELS,
            "record:parcels.weight/5",
            "Parcel count by weight band",
            "histogram",
            {"0 to under 5": 3, "5 to under 10": 1, "10 to under 15": None, "15 to under 20": 1},
        ),
        (PARCELS, "record:parcels.weight", "Parcel count by weight", "histogram", {"1.5": 1, "2": 2, "7": 1, "16": 1}),
        (POSTAGE, "record:parcels.", "Postage by parcel", "bar", {"P4": 20, "P3": 12, "P5": 8, "P2": 6, "P1": 4}),
        (
            Along("running", POSTAGE),
            "month",
            "Running total of postage by month",
            "line",
            dict(zip(MONTHS, [10, 22, 50], strict=True)),
        ),
        (Arith("/", POSTAGE, ITEMS), "region", "Postage divided by items by region", "bar", {"South": 8, "North": 3}),
        (
            Over("sum", All(("carrier",)), POSTAGE),
            "region",
            "by region",
            "bar",
            {"South": 32, "North": 18},
        ),
    ],
)
def test_the_figure_asked_for_is_drawn_in_the_order_of_its_axis(depot, figure, axis, title, form, points):
    view = view_of(depot, figure, (axis,))

    (chart,) = view["charts"]
    assert chart["title"].endswith(title) and chart["form"] == form
    assert list(zip(chart["labels"], chart["series"][0]["values"], strict=True)) == list(points.items())
    assert len(view["csv"].splitlines()) == 1 + sum(value is not None for value in points.values())


def test_the_csv_has_a_running_total_beside_its_figures_and_names_a_field(depot):
    assert view_of(depot, Along("running", POSTAGE), ("month",))["csv"].splitlines()[:3] == [
        '"month","postage (EUR)","running total of postage (EUR)"',
        '"2025-01-01",10,10',
        '"2025-02-01",12,22',
    ]
    assert view_of(depot, MEAN_WEIGHT, (FISCAL_YEAR,))["csv"].splitlines() == [
        '"fiscal year","average weight (kg)"',
        '"2025-01-01",5.7',
    ]


def test_months_that_the_plan_ranks_are_no_trend(depot):
    (chart,) = view_of(depot, POSTAGE, Top(All(("month",)), Arith("/", POSTAGE, ITEMS), limit=2))["charts"]

    assert (chart["kind"], chart["labels"]) == ("ranking", ["March 2025", "February 2025"])


@pytest.mark.parametrize("wish", ["bar", "stacked bar", "line", "area", "pie", "histogram"])
@pytest.mark.parametrize("axis", ["region", "month"])
def test_a_wish_for_a_chart_is_honoured(depot, wish, axis):
    (chart,) = view_of(depot, POSTAGE, (axis,), wish)["charts"]

    assert (chart["form"], chart["note"]) == (wish, "")


def test_a_stack_has_a_part_for_each_value_of_the_second_axis(depot):
    (chart,) = view_of(depot, POSTAGE, ("region", "carrier"), "stacked bar")["charts"]

    assert chart["labels"] == ["South", "North"]
    assert {each["name"]: each["values"] for each in chart["series"]} == {"Heron": [20, 6], "Swift": [12, 12]}


def test_a_wish_for_a_table_leaves_the_chart_out(depot):
    view = view_of(depot, POSTAGE, ("region",), "table")

    assert view["charts"] == [] and "table" in [block["tag"] for block in view["body"]]


@pytest.mark.parametrize(
    ("figure", "axes", "wish"),
    [
        (MEAN_WEIGHT, ("region",), "pie"),
        (MEAN_WEIGHT, ("region", "carrier"), "stacked bar"),
        (Arith("-", ITEMS, Field("sum", "parcels", "weight")), ("region",), "pie"),
        (POSTAGE, ("month", "region"), "pie"),
    ],
)
def test_figures_that_are_no_parts_of_a_whole_are_not_drawn_as_such(depot, figure, axes, wish):
    (chart,) = view_of(depot, figure, axes, wish)["charts"]

    assert chart["form"] in ("bar", "line") and chart["note"].startswith(f"A {wish} chart does not fit, since")


def viewed(http, text):
    return http.get(f"/page/answers/{ask(http, text).json()['id']}").json()


def lines(view):
    return list(csv.DictReader(io.StringIO(view["csv"])))


@pytest.mark.parametrize(
    ("text", "heading", "expected"),
    [
        ("Spend per conversion by channel", "spend divided by conversions (EUR)", lambda spend, other: spend / other),
        ("share of spend by channel in 2025", "share of spend (fraction)", lambda spend, _: spend / 3_091_816),
        ("spend by channel last month vs the month before", "change in spend (EUR)", lambda new, old: new - old),
    ],
)
def test_the_chart_the_csv_and_the_copy_hold_the_figure_asked_for(http, text, heading, expected):
    view = viewed(http, text)

    figures = [float(line[heading]) for line in lines(view)]
    parts = [[float(cell) for cell in list(line.values())[1:3]] for line in lines(view)]
    assert figures == pytest.approx([expected(*each) for each in parts]) and len(figures) == 4
    assert view["charts"][-1]["series"][0]["values"] == figures
    at, headings = next((at, line) for at, line in enumerate(view["pasted"]) if heading in line)
    assert [line[headings.index(heading)] for line in view["pasted"][at + 1 : at + 5]] == figures


@pytest.mark.parametrize("text", ["spend by month in Q1 2026 vs Q1 2025", "spend by month in Q1 2026 and Q1 2025"])
def test_two_periods_are_laid_over_each_other(http, text):
    chart = viewed(http, text)["charts"][0]

    assert sorted(chart["labels"][0].split(" / ")) == ["January 2025", "January 2026"] and len(chart["labels"]) == 3
    assert {each["name"]: each["values"][0] for each in chart["series"]} == {"Q1 2026": 312_839, "Q1 2025": 212_161}


def test_a_trend_of_more_rows_than_an_answer_holds_is_drawn_and_exported_whole(http):
    view = viewed(http, "Daily spend by brand in 2025")

    (chart,) = view["charts"]
    assert (chart["labels"][-1], chart["note"], view["csv_note"]) == ("31 December 2025", "", "")
    assert len(lines(view)) == 1_114 and sum(float(line["spend (EUR)"]) for line in lines(view)) == 3_091_816


def test_what_is_not_drawn_is_said(http):
    assert viewed(http, "spend in May as a pie chart")["chart_note"].endswith("it would have only one point.")
    assert viewed(http, "spend in May")["chart_note"] == ""
    (chart,) = viewed(http, "spend by month and campaign")["charts"]
    assert len(chart["series"]) == 8 and chart["note"].startswith("The 8 largest of")
