"""Finds the fewest rows that hold much of a change and moved differently from the rest.

As in Adtributor (Bhagwan and others, NSDI 2014), a row needs both explanatory power and surprise. Here its power is
only what it changed by beyond the rate of the rest, and its surprise is measured against the noise in the data.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import inf, log, prod

from postroom.plans.explaining.cells import Breakdown, Cell, Evidence, Move
from postroom.plans.explaining.noise import Noise, Scatter, bar
from postroom.plans.figures import Key

View = Callable[[Cell, Cell], Move]

MOST_ROWS = 5
_FALSE_ALARMS, _FALSE_ALARMS_WHEN_QUIET = 0.01, 0.0001
"""How often noise alone may pass for a driver, among all the rows of all the dimensions."""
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


class Search:
    """In one view of the rows. The dimensions themselves say how much noise there is."""

    def __init__(self, evidence: Evidence, view: View, *, is_quiet: bool = False) -> None:
        whole = evidence.whole
        self._whole, self._view, self._dimensions = whole, view, len(evidence.singles)
        self._is_large = is_large(whole)
        self._days = Scatter.of_days([move for cell in evidence.days if (move := view(cell, whole)).size])
        self._scatters = _scatters({each.axes[0]: self._moves(each)[1] for each in evidence.singles}, self._days)
        self._noise = Noise.of([*self._scatters.values(), self._days])
        self._is_quiet_elsewhere = is_quiet
        self.is_quiet = self._is_quiet_in(self._noise)
        self.suspects = [suspect for each in evidence.singles for suspect in self._suspects_in(each)]

    def add(self, pairs: Sequence[Breakdown]) -> None:
        self.suspects += [suspect for each in pairs for suspect in self._suspects_in(each)]

    def leads(self) -> list[Suspect]:
        """Single rows that are worth cutting by a second dimension."""
        single = (each for each in self.suspects if len(each.keys) == len(each.breakdown.axes) == 1)
        return [each for each in single if each.distance >= _SUSPICIOUS or self._is_a_driver(each)]

    def driver(self) -> Suspect | None:
        return max(filter(self._is_a_driver, self.suspects), key=lambda each: (each.is_sure, each.score), default=None)

    def _is_a_driver(self, suspect: Suspect) -> bool:
        if suspect.is_sure:
            return suspect.effect >= _LEAST_OF_A_DRIVER
        is_plain = len(suspect.keys) == len(suspect.breakdown.axes) == 1 and suspect.effect >= _MOST_OF_IT
        is_noise_unknown = self._noise.freedom < 3
        needed = _LIKELY_IF_LARGE if self._is_large else inf if self.is_quiet else _LIKELY
        return is_plain and (is_noise_unknown or suspect.distance >= needed)

    def _is_quiet_in(self, noise: Noise) -> bool:
        """Whether the whole change is itself within the noise. Then any row may be most of it by chance."""
        overall = self._view(self._whole, self._whole)
        return self._is_quiet_elsewhere or 2 * noise.of_the_whole(overall.size) * abs(overall.leverage) > 1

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
        everything = Scatter.of(moves)
        pushing = [key for key, move in named.items() if _effect(move, everything) >= _LEAST_OF_A_ROW]
        oddest = nlargest(min(MOST_ROWS, len(moves) // 2), pushing, key=lambda key: _oddness(named[key], everything))
        for count in range(1, len(oddest) + 1):
            yield self._suspect(breakdown, {key: named[key] for key in oddest[:count]}, moves, everything)

    def _suspect(self, breakdown: Breakdown, rows: dict[Key, Move], moves: list[Move], everything: Scatter) -> Suspect:
        picked, choices = list(rows.values()), self._choices(breakdown)
        others = [move for move in moves if all(move is not each for each in picked)]
        rest, peers = Scatter.of(others), _without_the_oddest(others, opposed_to=everything.excess(picked[0]))
        # If these rows are the cause, their dimensions say nothing of the noise but through the other rows.
        elsewhere = [scatter for axis, scatter in self._scatters.items() if axis not in breakdown.axes]
        noise = Noise.of([*elsewhere, peers, self._days])
        distance, swing = min(noise.distance(move, peers) for move in picked), noise.of_the_whole(everything.size)
        is_far = distance >= bar((_FALSE_ALARMS_WHEN_QUIET if self._is_quiet_in(noise) else _FALSE_ALARMS) / choices)
        gain = sum(everything.excess(move) ** 2 / move.size for move in picked)
        gain = (gain + rest.size * (rest.rate - everything.rate) ** 2) / self._noise.variance
        return Suspect(
            breakdown,
            tuple(rows),
            self._view,
            effect=sum(rest.excess(move) * move.leverage for move in picked),
            score=gain - len(picked) * _charge(choices, gain),
            distance=distance,
            is_sure=is_far and abs(sum(map(rest.excess, picked))) >= swing,
        )

    def _choices(self, breakdown: Breakdown) -> int:
        """How many rows like this one there were to pick from."""
        return prod(self._dimensions for _ in breakdown.axes) * len(breakdown.cells) * (len(breakdown.others) + 1)


def is_large(whole: Cell) -> bool:
    old, new = whole.rates or (whole.old, whole.new)
    return abs(new - old) >= _LARGE_CHANGE * max(abs(old), abs(new))


def _charge(choices: int, gain: float) -> float:
    """A further row, or a further dimension, must earn its place even where there is next to no noise."""
    return log(choices) * (2 + gain / 200)


def _effect(move: Move, everything: Scatter) -> float:
    return everything.excess(move) / (1 - move.size / everything.size or 1) * move.leverage


def _oddness(move: Move, everything: Scatter) -> float:
    """Of two rows that make up the whole each is as odd as the other, so the one that changed more gets a hair more."""
    oddness = everything.excess(move) ** 2 / (move.size * (1 - move.size / everything.size) or 1)
    return oddness * (1 + 1e-6 * abs(move.change) / move.size)


def _scatters(dimensions: dict[str, list[Move]], days: Scatter) -> dict[str, Scatter]:
    """Leaving out each dimension's oddest row understates the noise, so it is put back unless it is far out."""
    scatters = {axis: _without_the_oddest(moves) for axis, moves in dimensions.items()}
    least = Noise.of([*scatters.values(), days]).variance
    for axis, moves in dimensions.items():
        whole = Scatter.of(moves)
        if all(_oddness(move, whole) <= _FAR_OUT**2 * least for move in moves):
            scatters[axis] = whole
    return scatters


def _without_the_oddest(moves: list[Move], opposed_to: float = 0) -> Scatter:
    """One row with a cause of its own must not pass for the noise of them all."""
    everything = Scatter.of(moves)
    odd = [move for move in moves if everything.excess(move) * opposed_to <= 0]
    if len(moves) < (4 if opposed_to else 2) or not odd:
        return everything
    oddest = max(odd, key=lambda move: _oddness(move, everything))
    return Scatter.of([move for move in moves if move is not oddest])
