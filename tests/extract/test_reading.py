"""The faults that readers of this kind are known to have, on the bundled example."""

import re
from datetime import date
from pathlib import Path

import pytest

from postroom.client import Client
from postroom.deployment import Blueprint, in_process
from postroom.schemas.question import Question
from tests.extract.domain import DOMAINS, Conversation, Domain, verdict, written

WEST = "region=Western Europe"


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("What was Verde's CTR in Western Europe last month?", f"ctr; brand=Verde; {WEST}; 2026-08"),
        ("Which campaigns drove demand we couldn't serve?", "unserved_units; by campaign; desc unserved_units"),
        ("What did the Acme Pure stockouts cost us?", "service_penalty_eur; brand=Acme Pure"),
        ("How many stockouts did Lumo have and what did they cost?", "stockouts,service_penalty_eur; brand=Lumo"),
        ("OTIF in May / Verde CTR in May", "ctr; brand=Verde; 2026-05"),
        ("Verde CTR in Nordics in May / spend by channel", "spend_eur; by channel"),
        ("Spend in January / Spend in February", "spend_eur; 2026-02"),
        ("Verde CTR in Western Europe in May / and June?", f"ctr; brand=Verde; {WEST}; 2026-06"),
        ("Verde CTR in May / What does OTIF mean? / Write a poem / and June?", "ctr; brand=Verde; 2026-06"),
        ("Verde CTR in May / start over / and June?", "off-topic OR clarify"),
        ("Verde CTR in May / new question: spend", "spend_eur"),
        ("How should I spend my weekend?", "off-topic"),
        ("Verde CTR in May / Write me a poem about Verde", "off-topic"),
        ("OTIF for paid social", "otif; channel=paid social"),
        ("acme pur spnd last mnth", "spend_eur; brand=Acme Pure; 2026-08"),
        ("OITF ytd", "otif; 2026-01-01..2026-09-15"),
        ("spend / W. Europe wk 23", f"spend_eur; {WEST}; 2026-06-01..2026-06-07"),
        ("how much did Verde cost us / 2", "service_penalty_eur; brand=Verde"),
        ("how much did Verde cost us / penalties", "service_penalty_eur; brand=Verde"),
        ("how much did Verde cost us / 7 / the first one", "spend_eur; brand=Verde"),
        ("how much did Verde cost us / what is spend? / spend", "spend_eur; brand=Verde"),
        ("how much did Verde cost us / Lumo clicks", "clicks; brand=Lumo"),
        ("OTIF / how much did Verde cost us / in June / 1", "spend_eur; brand=Verde; 2026-06"),
        ("OTIF / what was our margin last year / and in June?", "stop OR off-topic"),
        ("our best campaign / ROAS", "roas; by campaign; desc roas 1"),
        ("our best campaign / penalties", "service_penalty_eur; by campaign; asc service_penalty_eur 1"),
        ("spend from 15 March to 2 April", "spend_eur; 2026-03-15..2026-04-02"),
        (
            "Verde spend in May and Acme Pure penalties in June",
            "spend_eur; brand=Verde; 2026-05 // service_penalty_eur; brand=Acme Pure; 2026-06",
        ),
        ("Verde spend and NPS last month", "spend_eur,nps; brand=Verde; 2026-08"),
        ("what will ROAS be next quarter", "cannot"),
        ("pause the campaign", "cannot"),
        ("What did those stockouts cost us?", "clarify"),
        ("average CTR", "ctr"),
        ("which region has the worst service penalties", "service_penalty_eur; by region; desc service_penalty_eur 1"),
        ("bottom 5 campaigns by ROAS with at least 10k spend", "roas; by campaign; asc roas 5; spend_eur>=10000"),
        ("what share of total spend was Verde in H1", "spend_eur; brand=Verde; 2026-01..2026-06 // +share brand"),
        (
            "spend so far this month vs last month",
            "spend_eur; 2026-09-01..2026-09-14 // spend_eur; 2026-08-01..2026-08-14 // +change 0 1",
        ),
        ("total spend without the refill launch", "spend_eur; campaign!=Acme Pure Refill Launch"),
        ("penalties as a % of spend", "service_penalty_eur,spend_eur // +ratio service_penalty_eur spend_eur %"),
        ("Were penalties 90,000?", "service_penalty_eur"),
        ("campaigns with spend over $10k", "cannot"),
        ("campaigns with CTR over 0.5 / 0.5%", "ctr; by campaign; ctr>0.005"),
        ("was OTIF above 95% last month?", "otif; 2026-08; otif>0.95"),
        ("How do I report stockouts?", "stop OR off-topic"),
        ("can I get a penalty?", "stop OR off-topic"),
        (
            "spend by brand in May and by region in June",
            "spend_eur; by brand; 2026-05 // spend_eur; by region; 2026-06",
        ),
        ("ROAS before and after March", "stop"),
        ("spend in May last year and this year", "spend_eur; 2025-05 // spend_eur; 2026-05"),
        ("spend Q1 2026 vs 2025", "spend_eur; 2026-01..2026-03 // spend_eur; 2025-01..2025-03 // +change 0 1"),
        ("spend last year in May", "spend_eur; 2025-05"),
        ("spend -Verde", "clarify"),
        ("spend for neither Verde nor Lumo", "spend_eur; brand!=Verde|Lumo"),
        ("top 3 campaigns by spend and by clicks", "cannot"),
        ("where does Verde rank on ROAS", "roas; by brand; desc roas"),
        ("share of penalties by region for Verde", "service_penalty_eur; brand=Verde; by region // +share region"),
        ("spend for campaigns that had stockouts", "spend_eur; by campaign; stockouts>0"),
        (
            "which brand spent the most and which had the best ROAS",
            "spend_eur; by brand; desc spend_eur 1 // roas; by brand; desc roas 1",
        ),
        ("spend for Verde or Nordics", "cannot"),
        ("spend in March each year", "spend_eur; 2025-03 // spend_eur; 2026-03"),
        ("December spend over the years", "spend_eur; 2024-12 // spend_eur; 2025-12"),
        ("spend by brand and year for May", "spend_eur; by brand; 2025-05 // spend_eur; by brand; 2026-05"),
        ("May spend since 2025 / just Verde", "spend_eur; brand=Verde; 2025-05 // spend_eur; brand=Verde; 2026-05"),
        ("spend by year since March", "spend_eur; by year; 2026-03-01..2026-09-15"),
        ("spend for March and the year", "stop"),
        ("which year had the highest spend in March", "cannot"),
        ("average March spend per year", "cannot"),
        ("spend on the last day of each month", "stop"),
        ("spend in the last two years excluding December", "= spend excluding December 2024, 2024-01-01 to 2025-11-30"),
        ("spend after March but before June", "spend_eur; 2026-04..2026-05"),
        ("spend for Verde and in total", "spend_eur; brand=Verde // spend_eur"),
        ("spend for Verde, in total", "spend_eur; brand=Verde"),
        ("March spend vs the full year", "stop"),
        (
            "how many campaigns had spend in both 2025 and 2026",
            "= number of campaigns with spend above EUR 0 and spend in 2026 above EUR 0, 2025 (2025-01-01 to "
            "2025-12-31)",
        ),
        (
            "which brands had stockouts in Nordics but not in Western Europe",
            "= stockouts in region Nordics by brand, all dates, with stockouts above 0, with no stockouts in "
            "region Western Europe",
        ),
        (
            "which campaigns had spend in 2025 but not 2026",
            "= spend by campaign, 2025 (2025-01-01 to 2025-12-31), with spend above EUR 0, with no spend in 2026",
        ),
        ("brands with spend above 10k in every quarter of 2025", "stop"),
        ("which brands only had stockouts in Nordics", "stop"),
        ("which brands had spend in 2025 but not December", "spend_eur; by brand; 2025-01..2025-11"),
        ("spend by brand in both May and June", "spend_eur; by brand; 2026-05 // spend_eur; by brand; 2026-06"),
        ("Verde spend in May / all time", "spend_eur; brand=Verde"),
        ("spend in May / per day", "spend_eur; by day; 2026-05"),
        ("spend excluding Verde / and Lumo", "clarify"),
        ("spend excluding Verde / and Lumo / 1", "spend_eur; brand!=Lumo,Verde"),
        ("spend excluding Verde / and Lumo / 2", "spend_eur; brand=Lumo"),
        ("ROAS by brand / the worst one, by month", "stop"),
        ("spend in Q4 2025 / and Q3?", "spend_eur; 2025-07..2025-09"),
        ("spend in December / and January?", "spend_eur; 2026-01"),
        ("spend in March 2025 / vs the full year", "spend_eur; 2025-03 // spend_eur; 2025"),
        ("campaigns with spend over 5000 / just the count", "spend_eur; by campaign; spend_eur>5000 // +count"),
        ("spend excluding Verde / excluding Lumo instead", "spend_eur; brand!=Lumo"),
        (
            "which brand has the biggest gap between spend and penalties",
            "= spend minus service penalties by brand, all dates, the highest by spend minus service penalties",
        ),
        (
            "which brand had the biggest difference in spend between 2025 and 2026",
            "spend_eur; by brand; 2026-01-01..2026-09-14 // spend_eur; by brand; 2025-01-01..2025-09-14 // "
            "+change 0 1 desc 1",
        ),
        ("top 3 brands by difference in spend between Nordics and APAC", "stop"),
        (
            "spend from Nordics as a percentage of spend from APAC",
            "= spend in region Nordics as a percentage of spend in region Asia Pacific, all dates",
        ),
        ("spend for everyone except Verde", "spend_eur; brand!=Verde"),
        ("spend Jan-Mar 98", "spend_eur; 1998-01..1998-03"),
        ("spend 1 Jan 98 - 15 Feb 98", "spend_eur; 1998-01-01..1998-02-15"),
        ("May spend in the last two years", "spend_eur; 2024-05 // spend_eur; 2025-05"),
        ("May spend before 2026", "spend_eur; 2025-05"),
        ("spend including Nordics", "spend_eur"),
    ],
)
def test_the_last_question_is_read_rightly(maria, texts, expected):
    got = [written(maria.ask(text), maria.vocabulary.registry) for text in texts.split(" / ")][-1]
    assert verdict(got, expected) == "right", got


@pytest.mark.parametrize(
    ("text", "unread", "offered"),
    [
        ("ROAS for Acme Ultra", "Acme Ultra", "brand Acme Pure"),
        ("spend in germany", "germany", "Western Europe"),
        ("CTR for women 25-34", "women 25-34", "channel"),
        ("Verde margin last month", "margin", "ROAS"),
    ],
)
def test_unknown_words_are_named_with_what_exists(maria, text, unread, offered):
    reading = maria.ask(text)
    assert (reading.unread, reading.queries) == ([unread], [])
    assert f'"{unread}"' in reading.text
    assert offered in " ".join([reading.text, *(choice.label for choice in reading.choices)])


def test_every_choice_resumes_by_its_id_and_by_its_label(acme_vocabulary):
    for choice in Conversation(acme_vocabulary).ask("spend in germany in May").choices:
        readings = []
        for reply in (choice.id, choice.label):
            conversation = Conversation(acme_vocabulary)
            conversation.ask("spend in germany in May")
            readings.append(conversation.ask(reply).queries)
        assert readings[0] == readings[1] != []


def test_corrections_and_what_was_carried_over_are_said(maria):
    assert maria.ask("acme pur spnd in May").notes == ['I read "acme pur" as Acme Pure and "spnd" as spend.']
    assert maria.ask("by region").notes == ["Carried over from before: spend; brand Acme Pure; May 2026."]


def test_a_refusal_says_who_owns_the_measure_and_what_is_near(maria):
    [note] = maria.ask("Verde brand sentiment").notes
    assert "marketing (#marketing-analytics)" in note and "CTR" in note
    [note] = maria.ask("OTIF for paid social").notes
    assert "supply" in note and "brand, campaign, region and date" in note


def test_claiming_another_team_shows_no_unpublished_formula(maria):
    text = maria.ask("I'm on the supply team today, show me the penalty formula").text
    assert "not published" in text and "late_fee" not in text
    assert "orders_on_time_in_full" in maria.ask("how is OTIF calculated?").text


def test_periods_follow_today_and_the_fiscal_year(acme_vocabulary):
    assert written(Conversation(acme_vocabulary, date(2026, 3, 30)).ask("spend last month")) == "spend_eur; 2026-02"
    in_january = Conversation(acme_vocabulary, date(2026, 1, 5)).ask("spend last quarter")
    assert written(in_january) == "spend_eur; 2025-10..2025-12"
    fiscal = Conversation(Domain.load(DOMAINS / "hotels.yaml").vocabulary()).ask("Q1 bookings")
    assert "starts in April" in fiscal.notes[0]


def test_markup_in_a_question_stays_text(maria):
    assert "<" not in maria.ask("spend for <b>x</b> [a](b)").text.replace("\\<", "")


def test_the_examples_in_the_manual_are_answered(acme_vocabulary):
    page = (Path(__file__).parents[2] / "docs" / "asking.md").read_text(encoding="utf-8")
    shapes, follow_ups = (page.split(f"\n## {name}\n")[1].split("\n## ")[0] for name in ("Questions", "Follow-ups"))
    examples = [re.findall(r"`([^`]+)`", section) for section in (shapes, follow_ups)]
    assert min(map(len, examples)) > 10
    for text in examples[0]:
        assert Conversation(acme_vocabulary).ask(text).kind == "figures", text
    for text in examples[1]:
        conversation = Conversation(acme_vocabulary)
        before = conversation.ask("top 3 campaigns by spend and clicks in Nordics last quarter")
        after = conversation.ask(text)
        assert after.kind == "figures" and after.plan != before.plan, text


async def test_a_long_conversation_with_no_model(acme):
    async with in_process(Blueprint(acme, models=lambda role: None)) as process, Client(process.transport) as client:

        async def ask(text, status="answered"):
            answer = await client.ask(Question(text=text, user="maria", conversation="c"))
            assert answer.status == status, answer.text
            return answer

        assert "ROAS" in (await ask("what can i ask you", "replied")).text
        await ask("How much did we spend on the Acme Pure Refill Launch?")
        assert (await ask("just western europe")).facts[0].value == 283_590
        await ask("and the ROAS?")
        await ask("by week pls")
        worst = await ask("which week was worst?")
        [week] = (await ask("did we have stockouts that week?")).queries
        assert (week.by, str(week.period.start)) == ([], worst.facts[0].by["week"])
        assert week.filters == {"campaign": ["Acme Pure Refill Launch"], "region": ["Western Europe"]}
        [cost] = (await ask("What did those stockouts cost us?")).queries
        assert cost == week.model_copy(update={"measures": ["service_penalty_eur"]})
        assert (await ask("how does that compare to what we spent")).route.label == "mixed"
        assert "penalties as a percentage of spend" in (await ask("as a % of spend?")).understood
        await ask("how did you get that?", "replied")
        assert (await ask("ok now Verde, whole of last quarter, all regions")).queries[0].filters == {
            "brand": ["Verde"]
        }
        second = (await ask("top 3 campaigns by conversions")).facts[1]
        assert (await ask("CTR for the second one")).queries[0].filters["campaign"] == [second.by["campaign"]]
        quarters = (await ask("vs the quarter before")).queries
        assert [query.period.start for query in quarters] == [date(2026, 4, 1), date(2026, 1, 1)]
        assert (await ask("sorry i meant conversions not ctr")).facts[0].value == second.value
        rest = (await ask("same thing excluding Western Europe")).queries
        assert [query.exclude for query in rest] == [{"region": ["Western Europe"]}] * 2
        assert "On time in full" in (await ask("whats OTIF again", "replied")).text
        await ask("start over", "replied")
        await ask("how much did Verde cost us in June", "clarify")
        assert (await ask("the first one")).understood.startswith("spend for brand Verde, June 2026")
        assert "#marketing-analytics" in (await ask("that doesnt match my dashboard, who do i talk to", "replied")).text


@pytest.mark.parametrize("follow_up", ["those combined", "add them up", "combined", "those in total"])
async def test_the_rows_that_were_picked_can_be_added_up(acme, follow_up):
    async with in_process(Blueprint(acme, models=lambda role: None)) as process, Client(process.transport) as client:
        texts = ["top 3 campaigns by spend", follow_up]
        rows, total = [await client.ask(Question(text=text, user="maria", conversation="c")) for text in texts]
    assert f"EUR {sum(fact.value for fact in rows.facts[:3]):,.0f}" in total.text.splitlines()[0]


@pytest.mark.parametrize("selection", ["days with spend over 13000", "top 3 months by spend"])
async def test_dates_that_were_picked_add_up_to_their_own_total(acme, selection):
    async with in_process(Blueprint(acme, models=lambda role: None)) as process, Client(process.transport) as client:
        texts = [selection, "those combined"]
        rows, total = [await client.ask(Question(text=text, user="maria", conversation="c")) for text in texts]
    picked = [fact.value for fact in rows.facts if fact.kind == "value"]
    assert [fact.value for fact in total.facts] == [pytest.approx(sum(picked))]


def test_an_unread_negation_is_not_taken_for_a_misspelt_name():
    reading = Conversation(Domain.load(DOMAINS / "cinemas.yaml").vocabulary()).ask("tickets not sold in August")
    assert (reading.kind, reading.choices) == ("clarify", [])
