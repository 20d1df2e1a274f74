"""The ways to write a measure or a field, as stems: its own names, and shorter ones that mean the same."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from postroom.language.words import plain_words, root

GLUE = frozenset({"of", "the", "a", "an", "to", "in", "for", "on", "at", "and"})
BUSINESS_WORDS = frozenset(
    plain_words(
        "revenue revenues sales profit profits profitability margin margins ebitda ebit turnover churn retention "
        "headcount attrition arr mrr cac ltv clv roi cpa cpc cpm nps csat aov gmv cogs opex capex kpi kpis backlog "
        "pipeline bookings utilization utilisation conversion conversions customers shipments inventory"
    )
)
"""They name a measure somewhere, even if this registry has none such, and so are no typo and no part of a name."""
_PHRASAL = re.compile(r"(sign|log|check|drop|opt|pay|call|walk)(up|in|out)s?")
_IRREGULAR = {
    "sell": "sale", "seller": "sale", "admit": "admission", "convert": "conversion", "lose": "loss", "buy": "purchase",
    "subscribe": "subscription", "apply": "application", "spender": "spend", "consume": "consumption",
    "emit": "emission", "publish": "publication", "weigh": "weight", "profitable": "profit", "profitability": "profit",
    "resolve": "resolution", "complain": "complaint", "refer": "referral", "produce": "production", "fail": "failure",
}  # fmt: skip
_NOUNS = {root(verb): root(noun) for verb, noun in _IRREGULAR.items()}
_ENDING = re.compile(r"(?<=....)(?:(?<=ab)(?:l|ility)|ation|at|ion|ment|al|[ae]ncy?|anc|y|(?<=n)t)$|(?<=pay)ment$")


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """What a verb shares with the noun made from it: "cancelled" with "cancellations"."""
    base = root(root(word)) if word.endswith("ings") else root(word)
    return re.sub(r"(?<=...)(.)\1$", r"\1", _ENDING.sub("", _NOUNS.get(base, base)))


def stems(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in plain_words(text.replace("_", " ")) if word not in GLUE)


_SAYS_NOTHING = stems("total average avg mean number num count sum amount amt pct percent")
_COSTS = stems("cost fee spend expense charge")
_GAUGES = stems("rate score level ratio index")
_VAGUE_UNITS = stems("units days hours minutes seconds count percent ratio points")


class Wording(NamedTuple):
    stems: frozenset[str]
    is_short: bool = False
    """Whether it leaves out words of the name, as "churn" does of "churn rate"."""


def wordings_of(words: Iterable[str], unit: str) -> Iterator[Wording]:
    words = [word for word in words if word not in GLUE]
    own, of_unit = [stem(word) for word in words], stems(unit)
    yield Wording(frozenset(own))
    if len(words) == 1 and (phrasal := _PHRASAL.fullmatch(words[0])):
        yield Wording(stems(phrasal[1]))  # "Signed up" for signups.
    is_a_suffix = len(unit) < 4 or bool(of_unit & _VAGUE_UNITS) or unit in ("litres", "liters", "tonnes")
    core = [each for each in own if each not in _SAYS_NOTHING and not (is_a_suffix and each in of_unit)]
    if core != own:
        yield Wording(frozenset(core), is_short=True)
    if len(core) > 1 and core[-1] in _COSTS | _GAUGES:
        yield Wording(frozenset(core[:-1]), is_short=True)
    if words[-2:] == ["units", "sold"]:
        yield Wording(frozenset(own[:-1]), is_short=True)
    if len(core) > 3:
        yield Wording(frozenset(core[:-2] + core[-1:]), is_short=True)
    if unit not in ("count", "percent", "ratio") and not re.fullmatch("[A-Z]{3}", unit):
        yield Wording(of_unit, is_short=True)
