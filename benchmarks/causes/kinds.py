"""The kinds of trial. Each draws a cause from the records, large enough to be most of the change."""

from collections.abc import Callable
from itertools import combinations
from random import Random
from typing import NamedTuple

from benchmarks.causes.worlds import NAMES, Cause, Row

Pick = Callable[[list[str], float, float], list[Row]]

_FEW = [name for name, count in NAMES.items() if count <= 40]
_TWO = ("region", "segment")
_RELATED = [{"region", "store"}, {"category", "product"}, {"segment", "channel"}]


class Kind(NamedTuple):
    cause: Callable[[Random, Pick], Cause]
    measure: str = "revenue"
    records: int = 30_000
    """In a month."""
    dimensions: tuple[str, ...] = tuple(NAMES)
    """Those that the registry has."""


def _first(pick: Pick, choices: list[list[str]], least: float, most: float, count: int = 1) -> list[Row]:
    return next(rows[:count] for axes in choices if len(rows := pick(axes, least, most)) >= count)


def _any_of(random: Random, names: list[str]) -> list[list[str]]:
    return [[name] for name in random.sample(names, len(names))]


def _volume(random: Random) -> float:
    return random.choice([random.uniform(0.3, 0.6), random.uniform(0.3, 0.6), random.uniform(1.5, 1.9)])


def _with_a_trend(random: Random, rows: list[Row], volume: float) -> Cause:
    """Everything else moves too, by up to 2%, in the same direction."""
    return Cause(rows, volume, trend=1 + random.uniform(0, 0.02) * (1 if volume > 1 else -1))


def one_row(random: Random, pick: Pick) -> Cause:
    return _with_a_trend(random, _first(pick, _any_of(random, _FEW), 0.1, 0.45), _volume(random))


def one_of_a_thousand(random: Random, pick: Pick) -> Cause:
    return _with_a_trend(random, _first(pick, [["product"]], 0.04, 0.2), random.uniform(0.05, 0.3))


def correlated(random: Random, pick: Pick) -> Cause:
    return _with_a_trend(random, _first(pick, _any_of(random, ["segment", "channel"]), 0.1, 0.45), _volume(random))


def pair(random: Random, pick: Pick) -> Cause:
    pairs = [list(each) for each in combinations(NAMES, 2) if set(each) not in _RELATED]
    return _with_a_trend(random, _first(pick, random.sample(pairs, len(pairs)), 0.06, 0.2), random.uniform(0.1, 0.4))


def pair_of_two(random: Random, pick: Pick) -> Cause:
    return _with_a_trend(random, _first(pick, [list(_TWO)], 0.06, 0.2), random.uniform(0.1, 0.4))


def two_rows(random: Random, pick: Pick) -> Cause:
    choices = _any_of(random, ["region", "store", "category"])
    return _with_a_trend(random, _first(pick, choices, 0.07, 0.25, count=2), random.uniform(0.3, 0.6))


def vanished(random: Random, pick: Pick) -> Cause:
    return _with_a_trend(random, _first(pick, _any_of(random, list(NAMES)), 0.04, 0.25), 0)


def appeared(random: Random, pick: Pick) -> Cause:
    return _with_a_trend(random, _first(pick, _any_of(random, list(NAMES)), 0.04, 0.25), float("inf"))


def rate(random: Random, pick: Pick) -> Cause:
    return Cause(_first(pick, _any_of(random, _FEW), 0.15, 0.45), rate=random.uniform(0.4, 0.65))


def mix(random: Random, pick: Pick) -> Cause:
    """The segment that buys most shrinks, while every segment's rate rises."""
    return Cause([{"segment": "Segment 1"}], random.uniform(0.2, 0.45), trend=random.uniform(1.01, 1.04))


def alike(random: Random, pick: Pick) -> Cause:
    return Cause(trend=1 + random.choice([-1, 1]) * random.uniform(0.05, 0.3))


def flat(random: Random, pick: Pick) -> Cause:
    return Cause()


KINDS = {
    "one row": Kind(one_row),
    "one of 1,000 values": Kind(one_of_a_thousand),
    "a row of a correlated dimension": Kind(correlated),
    "a pair of dimensions": Kind(pair),
    "a pair, with only 2 dimensions": Kind(pair_of_two, dimensions=_TWO),
    "two rows": Kind(two_rows),
    "a row that vanished": Kind(vanished),
    "a row that appeared": Kind(appeared),
    "a ratio: one row's rate": Kind(rate, "conversion"),
    "a ratio: the mix": Kind(mix, "conversion"),
    "one row, in 3,000 records": Kind(one_row, records=3_000),
    "none: everything moved": Kind(alike),
    "none: only noise": Kind(flat),
    "none: only noise, with only 2 dimensions": Kind(flat, dimensions=_TWO),
    "none: a ratio moved everywhere": Kind(alike, "conversion"),
    "none: a ratio, only noise": Kind(flat, "conversion"),
    "none: everything moved, in 3,000 records": Kind(alike, records=3_000),
    "none: only noise, in 3,000 records": Kind(flat, records=3_000),
    "none: everything moved, in 300 records": Kind(alike, records=300),
}
