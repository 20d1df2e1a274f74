"""Teams that are silent, fail, reply in words, or answer another question."""

import pytest

from postroom.schemas.answer import Missing, Usage
from postroom.schemas.query import Fact
from postroom.schemas.task import Reply
from tests.writer.pipeline import FEBRUARY, JANUARY, arithmetic, change, figures, lead, show, values

SURVEYS = show("survey_spend", period=FEBRUARY, product=["Sencha"])


def replying(*facts, echo=None, **fields):
    """A team's own specialist. `echo` changes the scope that it says it applied; False leaves it out."""

    def reply(task):
        queries = [] if echo is False else [each.model_copy(update=echo) for each in task.queries]
        found = [Fact(**{"measure": "survey_spend", "value": 80} | fact) for fact in facts]
        return Reply(token=task.token, queries=queries, facts=found, **fields)

    return reply


@pytest.mark.parametrize(
    ("team", "why", "fault"),
    [
        (None, "The finance team did not reply in time.", "silent"),
        (replying(failure="Its disk is full."), "The finance team could not answer: Its disk is full.", "failed"),
    ],
)
async def test_a_missing_team_is_named_and_nothing_is_derived_from_it(shop, team, why, fault):
    asked = show([arithmetic("fines % revenue"), arithmetic("revenue - fines")])
    draft = await shop.draft(figures(asked), teams={"finance": team})
    answer = draft.answer
    assert (answer.status, answer.missing) == ("partial", [Missing(what="finance", why=why)])
    assert [(fact.kind, fact.measure) for fact in answer.facts] == [("value", "revenue")]
    assert answer.text.startswith(f"Revenue came to USD 1,800 across all dates.\n\nThis answer is incomplete. {why}")
    assert draft.events == {"reply_faults": fault}


@pytest.mark.parametrize(
    "asked",
    [
        show("revenue", by="product", top=1, rank="fines"),
        show("revenue", by="product", having=[("fines", ">", 30)]),
        show("fines revenue", by="product", top=2),
    ],
)
async def test_no_rows_are_picked_without_the_measure_that_picks_them(shop, asked):
    answer = await shop.ask(asked, teams={"finance": None})
    assert (answer.status, answer.facts) == ("failed", [])


async def test_half_a_ratio_measure_is_no_answer(shop):
    answer = await shop.ask(show("freight_rate"), teams={"shipping": None})
    assert (answer.status, answer.facts) == ("failed", [])


async def test_a_change_covers_only_the_measures_that_arrived(shop):
    answer = await shop.ask(show(change("fines revenue", JANUARY), "country", FEBRUARY), teams={"finance": None})
    assert (answer.status, {fact.measure for fact in answer.facts}) == ("partial", {"revenue"})


async def test_rows_are_not_ranked_by_a_change_that_is_missing(shop):
    answer = await shop.ask(show(change("fines revenue", JANUARY), "country", FEBRUARY, top=1), teams={"finance": None})
    assert (answer.status, answer.facts) == ("failed", [])


async def test_with_no_reply_the_fault_is_ours(shop):
    answer = await shop.ask(show("fines freight"), teams={"finance": None, "shipping": None})
    assert (answer.status, answer.facts) == ("failed", [])
    assert [each.what for each in answer.missing] == ["finance", "shipping"]
    assert "no fault of the question" in lead(answer)


async def test_a_measure_with_no_source_beside_one_that_has(shop):
    answer = await shop.ask(show("revenue mood"))
    assert (answer.status, values(answer)) == ("partial", [(1800,)])
    assert answer.missing == [Missing(what="mood", why="No team has a source for mood.")]


async def test_a_filter_that_a_measure_lacks_never_gives_the_unfiltered_total(shop):
    answer = await shop.ask(show("stock", country=["Peru"]))
    assert (answer.status, answer.facts) == ("cannot", [])
    assert answer.text == "I cannot answer that. The data for stock has no country."


async def test_facts_take_their_unit_and_team_from_the_registry(shop):
    team = replying({"team": "sales"}, usage=Usage(model_calls=2, input_tokens=7))
    answer = await shop.ask(SURVEYS, teams={"research": team}, usage=Usage(model_calls=1))
    assert [(fact.value, fact.unit, fact.team) for fact in answer.facts] == [(80, "USD", "research")]
    assert answer.usage == Usage(model_calls=3, input_tokens=7)


async def test_a_text_reply_is_quoted_as_text(shop):
    team = replying(text="About USD 80.\n\n# See [this](x)")
    answer = await shop.ask(SURVEYS, teams={"research": team})
    assert (answer.status, answer.facts) == ("answered", [])
    assert answer.text == "The research team replied:\n\n> About USD 80.\n>\n> \\# See \\[this\\](x)"


@pytest.mark.parametrize("text", ["About USD 80.", ""])
async def test_a_reply_with_no_echo_is_flagged(shop, text):
    answer = await shop.ask(SURVEYS, teams={"research": replying(text=text, echo=False)})
    assert "The research team did not confirm the scope it applied." in answer.text


async def test_nothing_is_derived_from_a_text_reply(shop):
    answer = await shop.ask(show(arithmetic("survey_spend / revenue")), teams={"research": replying(text="USD 80.")})
    assert (answer.status, values(answer, "ratio")) == ("partial", [])
    assert "The research team replied in words" in answer.text


@pytest.mark.parametrize(
    ("echo", "aspect"),
    [
        ({"filters": {}}, "filters"),
        ({"period": JANUARY}, "period"),
        ({"period": None}, "period"),
        ({"exclude": {"country": ["UK"]}}, "exclusions"),
        ({"by": ["country"]}, "breakdown"),
        ({"measures": ["revenue"]}, "measures"),
    ],
)
async def test_another_scope_withholds_figures_and_words_alike(shop, echo, aspect):
    answer = await shop.ask(SURVEYS, teams={"research": replying({}, echo=echo, text="It was USD 80.")})
    assert (answer.status, answer.facts) == ("failed", [])
    assert f"withheld, because the scope it applied differs from the one asked in its {aspect}" in answer.text
    assert "USD 80" not in answer.model_dump_json()


async def test_the_order_of_a_list_is_no_difference(shop):
    team = replying({}, echo={"filters": {"product": ["Oolong", "Sencha"]}})
    answer = await shop.ask(show("survey_spend", product=["Sencha", "Oolong"]), teams={"research": team})
    assert values(answer) == [(80,)]


@pytest.mark.parametrize(
    "facts",
    [
        [{"measure": "revenue", "by": {"month": "2025-02-01"}}],
        [{"query": 3, "by": {"month": "2025-02-01"}}],
        [{"by": {"month": "2025-02-01"}, "unit": "GBP"}],
        [{"by": {"month": "2025-02-01"}, "unit": "percent"}],
        [{"kind": "total"}],
        [{"by": {"month": "2025-01-01"}}],
        [{"by": {"month": "2025-02-15"}}],
        [{"by": {"month": "February"}}],
        [{"by": {"country": "UK"}}],
        [{"by": {"month": "2025-02-01"}}, {"by": {"month": "2025-02-01"}, "value": 81}],
    ],
)
async def test_facts_that_do_not_fit_the_task_are_withheld(shop, facts):
    answer = await shop.ask(show("survey_spend revenue", "month", FEBRUARY), teams={"research": replying(*facts)})
    assert (answer.status, {(fact.measure, fact.value) for fact in answer.facts}) == ("partial", {("revenue", 1200)})
    assert "The research team's figures are withheld" in answer.text


@pytest.mark.parametrize(("operator", "kind"), [("/", "ratio"), ("-", "change")])
async def test_two_teams_figures_are_combined_only_when_both_confirm_the_scope(shop, operator, kind):
    asked = show(arithmetic(f"survey_spend {operator} revenue"))
    assert values(await shop.ask(asked, teams={"research": replying({})}), kind)
    answer = await shop.ask(asked, teams={"research": replying({}, echo=False)})
    assert (answer.status, values(answer), values(answer, kind)) == ("partial", [(80,), (1800,)], [])


async def test_a_teams_rows_are_put_in_order_but_must_pass_the_threshold_that_it_echoes(shop):
    rows = [{"by": {"product": name}, "value": value} for name, value in [("A", 1), ("B", 9), ("C", 5), ("D", 7)]]
    asked = show("survey_spend", by="product", bottom=2, having=[("survey_spend", ">", 2)])
    assert values(await shop.ask(asked, teams={"research": replying(*rows[1:])})) == [("C", 5), ("D", 7)]
    assert (await shop.ask(asked, teams={"research": replying(*rows)})).status == "failed"


@pytest.mark.parametrize(
    ("echo", "top"),
    [({"limit": None, "order": None}, [("B", 9)]), ({"limit": None, "total_rows": 3}, []), ({"order": None}, [])],
)
async def test_a_team_may_leave_the_ranking_to_us_if_it_sends_every_row(shop, echo, top):
    team = replying({"by": {"product": "A"}, "value": 1}, {"by": {"product": "B"}, "value": 9}, echo=echo)
    answer = await shop.ask(show("survey_spend", by="product", top=1), teams={"research": team})
    assert (values(answer), bool(answer.missing)) == (top, not top)


async def test_names_in_the_data_stay_text(shop):
    rows = [{"by": {"product": "# A | *b* <i>\n[c](d)\x1b[2J"}}, {"by": {"product": "Plain"}, "value": 1}]
    answer = await shop.ask(show("survey_spend", by="product"), teams={"research": replying(*rows)})
    assert "| # A \\| \\*b\\* \\<i> \\[c\\](d) \\[2J | USD 80 |" in answer.text
