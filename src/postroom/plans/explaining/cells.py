"""The numbers that the search works on: each row on both sides of a change, and what it adds to the change."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import fsum
from typing import NamedTuple

from postroom.plans.figures import RESIDUE, Key


class Cell(NamedTuple):
    """A row's amounts or, for a ratio, its numerators with their denominators as weights."""

    old: float
    new: float
    old_weight: float = 0.0
    new_weight: float = 0.0

    @classmethod
    def sum(cls, cells: Iterable["Cell"]) -> "Cell":
        return cls(*map(fsum, zip(cls(0, 0), *cells, strict=True)))

    def minus(self, other: "Cell") -> "Cell":
        rests = (own - taken for own, taken in zip(self, other, strict=True))
        return Cell(*(rest if abs(rest) > RESIDUE * abs(own) else 0.0 for rest, own in zip(rests, self, strict=True)))

    @property
    def rates(self) -> list[float]:
        """The ratio on each side that has one."""
        return [top / bottom for top, bottom in ((self.old, self.old_weight), (self.new, self.new_weight)) if bottom]


@dataclass(frozen=True)
class Breakdown:
    """The whole, cut into rows. Only those in `cells` may be named."""

    axes: tuple[str, ...]
    cells: dict[Key, Cell]
    others: tuple[Cell, ...] = ()
    """For a pair of dimensions: the rows of the first that were not cut by the second."""


@dataclass
class Evidence:
    """All that the search goes by."""

    whole: Cell
    singles: list[Breakdown] = field(default_factory=list)
    """The whole by each dimension."""
    days: list[Cell] = field(default_factory=list)
    """Days of the whole, each beside the same day a week later. They show what noise does."""


class Move(NamedTuple):
    """One thing about a row that may have changed: its amount, its rate or its weight."""

    change: float
    size: float
    """The mean of both sides, so that a row which appeared or vanished has one."""
    leverage: float
    """The part of the whole change that one more unit of it would make."""

    @classmethod
    def between(cls, old: float, new: float, leverage: float) -> "Move":
        return cls(new - old, (abs(old) + abs(new)) / 2, leverage)


def in_amount(cell: Cell, whole: Cell) -> Move:
    return Move.between(cell.old, cell.new, 1 / (whole.new - whole.old))


def in_rate(cell: Cell, whole: Cell) -> Move:
    """The numerators that the row's two rates would give at one and the same weight."""
    if min(cell.old_weight, cell.new_weight) <= 0:
        return Move(0, 0, 0)
    (old, new), weight = cell.rates, _common_weight(cell)
    return Move.between(old * weight, new * weight, 1 / (_common_weight(whole) * change_in_ratio(whole)))


def in_mix(cell: Cell, whole: Cell) -> Move:
    """More weight on a row moves the ratio by as much as the row's own rate differs from that of the rest."""
    rest = whole.minus(cell)
    gap = _mean_rate(cell) - _mean_rate(rest) if cell.rates and rest.rates else 0
    weight = (whole.old_weight + whole.new_weight) / 2
    rest_share = (rest.old_weight + rest.new_weight) / 2 / weight
    return Move.between(cell.old_weight, cell.new_weight, gap * rest_share / (weight * change_in_ratio(whole)))


def change_in_ratio(whole: Cell) -> float:
    old, new = whole.rates
    return new - old


def mix_effect(cell: Cell, whole: Cell) -> float:
    """What the change in the row's share of the denominator does to the ratio, at its mean rate."""
    return _shift(cell, whole) * (_mean_rate(cell) - _mean_rate(whole)) if cell.rates else 0.0


def contribution(cell: Cell, whole: Cell) -> float:
    """A row's effects of mix and of rate together. Those of any rows that make up the whole add up to its change."""
    return cell.new / whole.new_weight - cell.old / whole.old_weight - _shift(cell, whole) * _mean_rate(whole)


def _shift(cell: Cell, whole: Cell) -> float:
    return cell.new_weight / whole.new_weight - cell.old_weight / whole.old_weight


def _mean_rate(cell: Cell) -> float:
    return fsum(cell.rates) / len(cell.rates)


def _common_weight(cell: Cell) -> float:
    """The harmonic mean, since a change in a rate is only as sure as its smaller side."""
    return 2 / (1 / cell.old_weight + 1 / cell.new_weight)
