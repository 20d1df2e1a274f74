"""Which rows drive a change: in a sum by their amounts, and in a ratio by their rates or by their weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum

from postroom.plans.explaining.cells import Breakdown, Cell, change_in_ratio, in_amount, in_mix, in_rate, mix_effect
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


def leads(singles: Sequence[Breakdown], whole: Cell) -> list[Lead]:
    """A pair of names that holds most of a change leaves a mark on each name alone, so only those are followed up."""
    suspects = sorted((each for search in _searches(singles, whole) for each in search.leads()), key=lambda s: -s.score)
    found = ((each.breakdown.axes[0], each.keys[0][0]) for each in suspects)
    return list(dict.fromkeys((axis, name) for axis, name in found if name is not None))[:MOST_LEADS]


def by_promise(singles: Sequence[Breakdown], whole: Cell) -> list[str]:
    """The dimensions, with those first that have the oddest rows."""
    suspects = sorted(
        (each for search in _searches(singles, whole) for each in search.suspects), key=lambda s: -s.score
    )
    return list(dict.fromkeys(each.axes[0] for each in (*(suspect.breakdown for suspect in suspects), *singles)))


def drivers(singles: Sequence[Breakdown], inside: Inside, whole: Cell) -> Drivers | None:
    first = _driver(singles, _pairs(singles, inside), whole) or _reversal(singles, whole)
    if first is None:
        return None
    within = inside.get(lead_of(first) or ("", ""), []) if len(first.breakdown.axes) == 1 else []
    if first.effect >= _ENOUGH or not within:
        return Drivers(first)
    by_axes = {each.axes: each for each in singles}
    second = _driver([_outside(by_axes[each.axes], each) for each in within], [], whole)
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


def _searches(singles: Sequence[Breakdown], whole: Cell) -> list[Search]:
    if not whole.rates:
        return [Search(singles, whole, in_amount, is_large=is_large(whole.old, whole.new))]
    return [Search(singles, whole, view, is_large=is_large(*whole.rates)) for view in (in_rate, in_mix)]


def _driver(singles: Sequence[Breakdown], pairs: Sequence[Breakdown], whole: Cell) -> Suspect | None:
    searches = _searches(singles, whole)
    for search in searches:
        search.add(pairs)
    found = filter(None, (search.driver() for search in searches))
    return max(found, key=lambda each: (each.is_sure, each.effect), default=None)


def _reversal(singles: Sequence[Breakdown], whole: Cell) -> Suspect | None:
    """Then the mix is all of the change, even if every row's weight shifted a little and none stands out."""
    reversed_ = [each for each in singles if whole.rates and is_large(*whole.rates) and is_reversed(each, whole)]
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
