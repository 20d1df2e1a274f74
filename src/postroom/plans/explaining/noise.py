"""How far rows stray from each other when nothing has happened, judged from the rows themselves and from the days.

A sum of many records strays by the root of its size. A row may also drift as a whole, in proportion to its size.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf, log, sqrt
from statistics import NormalDist, median

from postroom.plans.explaining.cells import Move

_MOST_FREEDOM = 12
"""What one dimension can say about noise. The tails of real data are too heavy for a thousand rows to say more."""
_ROUNDING = 1e-6
_FEWEST_DAYS = 7
_MEDIAN_OF_SQUARES = NormalDist().inv_cdf(0.75) ** 2


@dataclass(frozen=True)
class Scatter:
    """Some rows around their common rate of change."""

    size: float
    rate: float
    squares: float
    """The sum of the squares of what each row's change differs by."""
    linear: float
    quadratic: float
    """The `squares` to expect from a unit of noise, and from a unit of drift."""
    freedom: float
    """Its degrees of freedom: a few large rows count for little more than their number, however many are small."""

    @classmethod
    def of(cls, moves: Sequence[Move]) -> "Scatter":
        sizes = [move.size for move in moves]
        if not (size := sum(sizes)):
            return cls(0, 0, 0, 0, 0, 0)
        rate, squared = sum(move.change for move in moves) / size, sum(each * each for each in sizes)
        return cls(
            size,
            rate,
            squares=sum((move.change - rate * own) ** 2 for move, own in zip(moves, sizes, strict=True)),
            linear=size - squared / size,
            quadratic=sum((own * (1 - own / size)) ** 2 + (own / size) ** 2 * (squared - own * own) for own in sizes),
            freedom=min(size * size / squared - 1, _MOST_FREEDOM),
        )

    @classmethod
    def of_days(cls, moves: Sequence[Move]) -> "Scatter":
        """By medians, since the days on either side of the change itself must not count as noise."""
        if len(moves) < _FEWEST_DAYS:
            return cls.of(())
        rate = median(move.change / move.size for move in moves)
        variance = median((move.change - rate * move.size) ** 2 / move.size for move in moves) / _MEDIAN_OF_SQUARES
        return cls(sum(move.size for move in moves), rate, variance, 1, 0, min(len(moves) / 3, _MOST_FREEDOM))

    def excess(self, move: Move) -> float:
        """What a row changed by, beyond what it would have at the rate of these."""
        return move.change - self.rate * move.size


@dataclass(frozen=True)
class Noise:
    variance: float
    """Of the change in a row of size one."""
    freedom: float

    @classmethod
    def of(cls, scatters: Sequence[Scatter]) -> "Noise":
        """The median of the dimensions by their freedom, since a real cause also scatters those that follow its own."""
        telling = [each for each in scatters if each.freedom > _ROUNDING]
        floor = _ROUNDING**2 * max((each.size for each in scatters), default=1)
        votes = [each.squares / each.linear for each in telling for _ in range(ceil(each.freedom))]
        variance = median(votes) if votes else 0
        return cls(max(variance, floor), sum(each.freedom for each in telling))

    def distance(self, move: Move, peers: Scatter) -> float:
        """How far the row is from its peers, in the standard deviations of a normal distribution."""
        if self.freedom < 1 or not peers.size:
            return 0
        drift = max(0.0, peers.squares - self.variance * peers.linear) / peers.quadratic if peers.quadratic else 0
        variance = self.variance * move.size * (1 + move.size / peers.size)
        variance += drift * move.size**2 * (1 + 1 / (peers.freedom + 1))
        # From Student's t, since the noise is itself an estimate.
        return sqrt((self.freedom - 0.5) * log(1 + peers.excess(move) ** 2 / variance / self.freedom))

    def of_the_whole(self, size: float) -> float:
        return sqrt(self.variance * size)


def bar(chance: float) -> float:
    """The distance that noise alone exceeds so often."""
    return -NormalDist().inv_cdf(chance) if chance else inf
