"""The everyday ways to ask why, and how things stand. Today is 15 September 2026."""

import pytest

from postroom.schemas.plan import leaves_of
from postroom.schemas.plan_json import decode
from tests.extract.domain import period_text

OWN = "spend_eur,impressions,clicks,ctr,conversions,roas"
ALL = f"{OWN},otif,stockouts,unserved_units,service_penalty_eur,stock_units"
LAST_WEEK = "2026-09-07..2026-09-13 vs 2026-08-31..2026-09-06"

READINGS = {
    "why clicks 2026-06 vs 2026-05 lower": [
        "why did clicks drop in June 2026?",
        "Clicks fell in June. Why?",
        "why were clicks so low in June",
        "what's behind the big drop in clicks in June?",
        "explain the June decline in clicks",
        "where did the drop in clicks in June come from?",
        "what is the drop in clicks in June due to?",
        "break down the drop in clicks in June",
        "root cause of the clicks drop in June",
        "why did clicks fall 20% in June",
        "why were clicks in May higher than in June",
        "clicks by month / why did it drop in June?",
    ],
    "why clicks 2026-06 vs 2026-05": [
        "what happened to clicks in June?",
        "why haven't clicks grown in June",
        "clicks in June vs May / what drove it?",
        "clicks in June / is that normal?",
        "why did clicks drop in July / and the month before?",
        "why did spend drop in June / what about clicks?",
    ],
    "why clicks by region 2026-06 vs 2026-05 lower": ["which region is responsible for the drop in clicks in June?"],
    "why clicks by region 2026-06 vs 2026-05": ["clicks in June vs May / which region is responsible?"],
    "why clicks Nordics 2026-06 vs 2026-05": ["clicks by region in June / what happened in Nordics?"],
    "why clicks Nordics 2026-08 vs 2026-07 lower": ["why did clicks drop in Nordics"],
    "why spend_eur Verde 2026-05 vs 2026-04 lower": ["spend in May / why is Verde lower?"],
    "why stockouts 2026-09-01..2026-09-14 vs 2026-08-01..2026-08-14 higher": ["why are stockouts worse this month"],
    "why ctr Verde vs Lumo lower": ["why is Verde's CTR lower than Lumo's?"],
    f"why clicks {LAST_WEEK} lower": ["how did we do last week / why did clicks drop?"],
    f"overview {OWN} {LAST_WEEK}": [
        "how did we do last week?",
        "how was last week",
        "how did marketing do last week",
        "weekly summary",
        "summarize last week",
        "anything unusual last week?",
        "what happened last week?",
        "spend in May / how did we do last week?",
        "how did we do in May / and last week?",
    ],
    f"overview {OWN} 2026-08 vs 2026-07": [
        "how are we doing?",
        "how's August tracking?",
        "how's August tracking vs July?",
        "give me last month's numbers",
        "is there anything I should know about?",
        "how's business?",
    ],
    f"overview {OWN} Verde 2026-08 vs 2026-07": ["how is Verde doing", "how did we do in August / and Verde?"],
    f"overview {OWN} 2026-03..2026-05 vs 2025-12..2026-02": ["how did we do from March to May"],
    f"overview {ALL} 2026-06 vs 2026-05": ["how did the company do in June", "show me everything for June"],
    "overview otif,stockouts,unserved_units,service_penalty_eur,stock_units 2026-08 vs 2026-07": [
        "how did supply do last month"
    ],
    f"overview {OWN} 2026-09-01..2026-09-14 vs 2026-08-01..2026-08-14": ["how's the month going?"],
    "overview clicks 2026-06 vs 2026-05": ["any anomalies in clicks in June?"],
    "plain": [
        "spend in May / how is Verde doing",
        "why did clicks drop in June / by region",
        "which campaigns drove spend in June?",
        "spend figures for June",
        "how are clicks doing?",
    ],
    "clarify": ["why did clicks and spend drop in June"],
    "off-topic": ["how are you doing?", "how's it going", "why is the sky blue"],
}


def in_short(reading):
    if not reading.plan:
        return reading.kind
    [show] = decode(reading.plan)
    if not show.explain:
        return "plain"

    def scope(each):
        return [*(name for names in each.keep for name in names.values), each.period and period_text(each.period)]

    change, measures = show.columns[0], ",".join(leaf.name for leaf in leaves_of(show.columns))
    by = [f"by {axis}" for axis in show.axes]
    words = [
        show.explain,
        measures,
        *by,
        *scope(show.scope),
        *scope(change.new),
        "vs",
        *scope(change.old),
        show.premise,
    ]
    return " ".join(filter(None, words))


@pytest.mark.parametrize(("turns", "expected"), [(turns, key) for key, each in READINGS.items() for turns in each])
def test_the_last_turn_is_read_as(maria, turns, expected):
    *_, reading = [maria.ask(text) for text in turns.split(" / ")]
    assert in_short(reading) == expected


def test_normal_for_a_weekday_is_not_taken_for_a_why(maria):
    maria.ask("clicks yesterday")
    assert maria.ask("is that normal for a Sunday?").plan is None
