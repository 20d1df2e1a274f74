"""The words that join two claims. A "but" asserts something too, so it has a test that code applies.

There is no "because", since no test of figures could show a cause.
"""

from collections.abc import Callable
from typing import NamedTuple

from postroom.services.writer.claims import Claim, Link, Move


class Joining(NamedTuple):
    within: str
    """Inside a sentence. Empty if it can only open one."""
    opening: str
    """At the start of a sentence."""
    test: Callable[[Move, Move], bool] | None = None
    """Of the earlier claim's move and the later's. None if the words assert nothing."""


def holds(link: Link, before: Claim, claim: Claim) -> bool:
    if (test := JOININGS[link].test) is None:
        return True
    if before.move is None or claim.move is None or before.move.periods != claim.move.periods:
        return False
    return test(before.move, claim.move)


def _gain(move: Move) -> float:
    return move.amount if move.is_better_higher else -move.amount


def _contrasts(before: Move, move: Move) -> bool:
    """One got better and the other worse. Sales that rise and returns that fall are no contrast."""
    return _gain(before) * _gain(move) < 0


def _agrees(before: Move, move: Move) -> bool:
    return before.amount * move.amount > 0 and _gain(before) * _gain(move) > 0


JOININGS: dict[Link, Joining] = {
    "none": Joining("", ""),
    "and": Joining(", and", ""),
    "but": Joining(", but", "However,", _contrasts),
    "likewise": Joining("", "Likewise,", _agrees),
}
