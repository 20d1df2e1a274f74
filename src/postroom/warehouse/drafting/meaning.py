"""What a column means, and how sure that is.

Each witness in evidence.py gives clues, and the strongest clues decide. Where those disagree, the meaning is in doubt.
"""

from collections.abc import Iterable
from enum import Enum, IntEnum
from typing import NamedTuple


class Role(Enum):
    """Each value ends the sentence "It is ..."."""

    SUM = "added up"
    MEAN = "averaged"
    LEVEL = "a level, so that a period gives its last day"
    ONCE = "counted once, however many rows repeat it"
    KEY = "an id"
    LABEL = "a name to filter and break down by"
    NONE = "left out"


class Strength(IntEnum):
    NONE = 0
    """What is assumed when nothing is known."""
    HINT = 1
    """The look of the values."""
    NAME = 2
    """The words of the header."""
    PROOF = 3
    """The cells' format, or a relation to other columns that holds throughout."""
    LAYOUT = 4
    """The shape of the table, which no column can overrule."""


class Clue(NamedTuple):
    strength: Strength
    roles: tuple[Role, ...]
    """Several, if it shows only that the meaning is open."""
    because: str


def weigh(clues: Iterable[Clue]) -> Clue:
    """The verdict: a single role, or all those that it may have."""
    ranked = sorted(clues, key=lambda clue: -clue.strength)
    strongest = [clue for clue in ranked if clue.strength == ranked[0].strength]
    roles = tuple(dict.fromkeys(role for clue in strongest for role in clue.roles))
    reasons = dict.fromkeys(clue.because for clue in (strongest if roles[1:] else strongest[:1]))
    return Clue(ranked[0].strength, roles, ", and ".join(reasons))
