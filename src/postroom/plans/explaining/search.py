"""Finds the fewest rows that hold much of a change and moved differently from the rest.

As in Adtributor (Bhagwan and others, NSDI 2014), a row needs both explanatory power and surprise. Here its power is
only what it changed by beyond the rate of the rest, and its surprise is measured against the noise in the data.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import inf, log, prod

from postroom.plans.explaining.cells import Breakdown, Cell, Move
from postroom.plans.explaining.noise import Noise, Scatter, bar
from postroom.plans.figures import Key

View = Callable[[Cell, Cell], Move]

MOST_ROWS = 5
_FALSE_ALARMS, _FALSE_ALARMS_WHEN_QUIET = 0.01, 0.0001
"""How often noise alone may pass for a driver, among all the rows of all the dimensions. A change that is itself within
the noise is quiet: any row may be most of it, so being large says nothing for a row."""
_LEAST_OF_A_ROW, _LEAST_OF_A_DRIVER, _MOST_OF_IT = 0.1, 0.25, 2 / 3
"""Parts of the whole change."""
_LARGE_CHANGE = 0.1
"""A change of this part of the figure lies where it lies, even if chance could have put it there."""
_SUSPICIOUS, _LIKELY_IF_LARGE, _LIKELY, _FAR_OUT = 1.5, 2, 2.6, 5
"""In standard deviations."""


@dataclass(frozen=True)
class Suspect:
    """Some rows of one breakdown."""

    breakdown: Breakdown
    keys: tuple[Key, ...]
    view: View
    effect: float
    """The part of the whole change that would be gone, had they moved like the rest."""
    score: float
    """How much better they account for the data than no rows do, less a charge for the choice among so many."""
    distance: float
    """From the rest, for the row that is nearest to it."""
    is_sure: bool
    """Whether noise is ruled out."""
    is_quiet: bool = False


class Search:
    """In one view of the rows. The dimensions themselves say how much noise there is."""

    def __init__(self, singles: Sequence[Breakdown], whole: Cell, view: View, *, is_large: bool = False) -> None:
        self._whole, self._view, self._dimensions = whole, view, len(singles)
        self._noise = _noise_in([self._moves(each)[1] for each in singles])
        self._is_large = is_large
        self.suspects = [suspect for each in singles for suspect in self._suspects_in(each)]

    def add(self, pairs: Sequence[Breakdown]) -> None:
        self.suspects += [suspect for each in pairs for suspect in self._suspects_in(each)]

    def leads(self) -> list[Suspect]:
        """Single rows that are worth cutting by a second dimension, the best first."""
        single = (each for each in self.suspects if len(each.keys) == len(each.breakdown.axes) == 1)
        worthy = (each for each in single if each.distance >= _SUSPICIOUS or self._is_a_driver(each))
        return sorted(worthy, key=lambda each: -each.score)

    def driver(self) -> Suspect | None:
        return max(filter(self._is_a_driver, self.suspects), key=lambda each: (each.is_sure, each.score), default=None)

    def _is_a_driver(self, suspect: Suspect) -> bool:
        if suspect.is_sure:
            return suspect.effect >= _LEAST_OF_A_DRIVER
        is_plain = len(suspect.keys) == len(suspect.breakdown.axes) == 1 and suspect.effect >= _MOST_OF_IT
        has_few_rows = self._noise.freedom < 3
        needed = _LIKELY_IF_LARGE if self._is_large else inf if suspect.is_quiet else _LIKELY
        return is_plain and (has_few_rows or suspect.distance >= needed)

    def _moves(self, breakdown: Breakdown) -> tuple[dict[Key, Move], list[Move]]:
        """Those that may be named, and all."""
        named = {key: move for key, cell in breakdown.cells.items() if (move := self._view(cell, self._whole)).size}
        others = (self._view(cell, self._whole) for cell in breakdown.others)
        return named, [*named.values(), *(move for move in others if move.size)]

    def _suspects_in(self, breakdown: Breakdown) -> Iterator[Suspect]:
        """Its oddest row, its two oddest, and so on, while they are no more than half of its rows."""
        named, moves = self._moves(breakdown)
        if len(moves) < 2:
            return
        everything, noise = Scatter.of(moves), self._noise
        pushing = [key for key, move in named.items() if _effect(move, everything) >= _LEAST_OF_A_ROW]
        oddest = nlargest(min(MOST_ROWS, len(moves) // 2), pushing, key=lambda key: _oddness(named[key], everything))
        choices = self._choices(breakdown)
        for count in range(1, len(oddest) + 1):
            picked = [named[key] for key in oddest[:count]]
            others = [move for move in moves if all(move is not each for each in picked)]
            rest, peers = Scatter.of(others), _without_the_oddest(others, opposed_to=everything.excess(picked[0]))
            distance = min(noise.distance(move, peers) for move in picked)
            excess = abs(sum(map(rest.excess, picked)))
            swing = noise.of_the_whole(everything.size)
            is_quiet = 2 * swing * abs(picked[0].leverage) > 1
            false_alarms = _FALSE_ALARMS_WHEN_QUIET if is_quiet else _FALSE_ALARMS
            gain = sum(everything.excess(move) ** 2 / move.size for move in picked)
            gain += rest.size * (rest.rate - everything.rate) ** 2
            yield Suspect(
                breakdown,
                tuple(oddest[:count]),
                self._view,
                effect=sum(rest.excess(move) * move.leverage for move in picked),
                score=gain / noise.variance - count * _charge(choices, gain / noise.variance),
                distance=distance,
                is_sure=distance >= bar(false_alarms / choices) and excess >= swing,
                is_quiet=is_quiet,
            )

    def _choices(self, breakdown: Breakdown) -> int:
        """How many rows like this one there were to pick from."""
        return prod(self._dimensions for _ in breakdown.axes) * len(breakdown.cells) * (len(breakdown.others) + 1)


def is_large(old: float, new: float) -> bool:
    return abs(new - old) >= _LARGE_CHANGE * max(abs(old), abs(new))


def _charge(choices: int, gain: float) -> float:
    """A further row, or a further dimension, must earn its place even where there is next to no noise."""
    return log(choices) * (2 + gain / 200)


def _effect(move: Move, everything: Scatter) -> float:
    return everything.excess(move) / (1 - move.size / everything.size or 1) * move.leverage


def _oddness(move: Move, everything: Scatter) -> tuple[float, float]:
    """Of two rows that make up the whole, each is as odd as the other, and it is the one that changed more."""
    oddness = everything.excess(move) ** 2 / (move.size * (1 - move.size / everything.size) or 1)
    return float(f"{oddness:.9g}"), abs(move.change) / move.size


def _noise_in(dimensions: list[list[Move]]) -> Noise:
    """Leaving out each dimension's oddest row understates the noise, so it is put back unless it is far out."""
    pairs = [(Scatter.of(moves), _without_the_oddest(moves)) for moves in dimensions]
    least = Noise.of([trimmed for _, trimmed in pairs]).variance
    is_far_out = [
        max((_oddness(move, whole)[0] for move in moves), default=0) > _FAR_OUT**2 * least
        for moves, (whole, _) in zip(dimensions, pairs, strict=True)
    ]
    return Noise.of([trimmed if far else whole for (whole, trimmed), far in zip(pairs, is_far_out, strict=True)])


def _without_the_oddest(moves: list[Move], opposed_to: float = 0) -> Scatter:
    """One row with a cause of its own must not pass for the noise of them all."""
    everything = Scatter.of(moves)
    odd = [move for move in moves if everything.excess(move) * opposed_to <= 0]
    if len(moves) < (4 if opposed_to else 2) or not odd:
        return everything
    oddest = max(odd, key=lambda move: _oddness(move, everything))
    return Scatter.of([move for move in moves if move is not oddest])
