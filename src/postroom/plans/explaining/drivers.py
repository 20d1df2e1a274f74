"""Which rows drive a change: in a sum by their amounts, and in a ratio by their rates or by their weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import fsum

from postroom.plans.explaining.cells import (
    Breakdown,
    Cell,
    Evidence,
    change_in_ratio,
    in_amount,
    in_mix,
    in_rate,
    mix_effect,
)
from postroom.plans.explaining.search import Search, Suspect, is_large

Lead = tuple[str, str]
"""A dimension and one of its names."""
Inside = dict[Lead, list[Breakdown]]
"""Each lead's own records, by other dimensions."""

MOST_LEADS = 3
_ENOUGH = 0.8
"""When a driver explains this part of the change, no second one is looked for."""


@dataclass(frozen=True)
class Drivers:
    first: Suspect
    second: Suspect | None = None
    """Rows of another dimension, without their records that lie in the first."""


def leads(evidence: Evidence) -> tuple[list[Lead], list[str]]:
    """The rows to cut by a second dimension, and the dimensions in the order in which they promise a partner.

    A pair of names that holds most of a change leaves a mark on each name alone, so only such names are followed up.
    """
    searches = _searches(evidence)
    worthy = _best_first(suspect for search in searches for suspect in search.leads())
    names = ((each.breakdown.axes[0], each.keys[0][0]) for each in worthy)
    found = list(dict.fromkeys((axis, name) for axis, name in names if name is not None))
    odd = (each.breakdown for each in _best_first(suspect for search in searches for suspect in search.suspects))
    return found[:MOST_LEADS], list(dict.fromkeys(each.axes[0] for each in (*odd, *evidence.singles)))


def drivers(evidence: Evidence, inside: Inside) -> Drivers | None:
    first = _driver(evidence, _pairs(evidence.singles, inside)) or _reversal(evidence.singles, evidence.whole)
    if first is None:
        return None
    lead = lead_of(first) if len(first.breakdown.axes) == 1 else None
    if first.effect >= _ENOUGH or not (lead and inside.get(lead)):
        return Drivers(first)
    by_axes = {each.axes: each for each in evidence.singles}
    second = _driver(replace(evidence, singles=[_outside(by_axes[each.axes], each) for each in inside[lead]]), [])
    return Drivers(first, second if second and second.is_sure else None)


def lead_of(suspect: Suspect) -> Lead | None:
    """The one name of the first dimension that all its rows have."""
    name, *others = {key[0] for key in suspect.keys}
    return None if others or name is None else (suspect.breakdown.axes[0], name)


def mix_of(breakdown: Breakdown, whole: Cell) -> float:
    return fsum(mix_effect(cell, whole) for cell in (*breakdown.cells.values(), *breakdown.others))


def is_reversed(breakdown: Breakdown, whole: Cell) -> bool:
    """Whether the ratio went one way overall and the other way in every row: Simpson's paradox."""
    rates = [cell.rates for cell in breakdown.cells.values()]
    is_whole = len(rates) > 1 and not breakdown.others and all(len(each) == 2 for each in rates)
    return is_whole and all((new - old) * change_in_ratio(whole) < 0 for old, new in rates)


def _searches(evidence: Evidence) -> list[Search]:
    if not evidence.whole.rates:
        return [Search(evidence, in_amount)]
    rates = Search(evidence, in_rate)
    return [rates, Search(evidence, in_mix, is_quiet=rates.is_quiet)]


def _best_first(suspects: Iterable[Suspect]) -> list[Suspect]:
    return sorted(suspects, key=lambda each: -each.score)


def _driver(evidence: Evidence, pairs: Sequence[Breakdown]) -> Suspect | None:
    searches = _searches(evidence)
    for search in searches:
        search.add(pairs)
    found = filter(None, (search.driver() for search in searches))
    return max(found, key=lambda each: (each.is_sure, each.effect), default=None)


def _reversal(singles: Sequence[Breakdown], whole: Cell) -> Suspect | None:
    """Then the mix is all of the change, even if every row's weight shifted a little and none stands out."""
    reversed_ = [each for each in singles if whole.rates and is_large(whole) and is_reversed(each, whole)]
    if not reversed_:
        return None
    breakdown, change = max(reversed_, key=lambda each: len(each.cells)), change_in_ratio(whole)
    effects = {key: mix_effect(cell, whole) / change for key, cell in breakdown.cells.items()}
    key = max(effects, key=effects.__getitem__)
    return Suspect(breakdown, (key,), in_mix, effects[key], score=0, distance=0, is_sure=True)


def _pairs(singles: Sequence[Breakdown], inside: Inside) -> list[Breakdown]:
    by_axes = {each.axes: each for each in singles}
    return [
        Breakdown(
            (axis, *within.axes),
            {(name, *key): cell for key, cell in within.cells.items()},
            tuple(cell for key, cell in by_axes[axis,].cells.items() if key != (name,)),
        )
        for (axis, name), breakdowns in inside.items()
        for within in breakdowns
        if len(within.cells) > 1
    ]


def _outside(breakdown: Breakdown, within: Breakdown) -> Breakdown:
    cells = {key: cell.minus(within.cells.get(key, Cell(0, 0))) for key, cell in breakdown.cells.items()}
    return replace(breakdown, cells=cells)
