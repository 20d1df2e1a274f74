"""Checks by the order of the words that the sides of a sum or a test, and the figures' scopes, are not swapped."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from postroom.schemas.plan import Arith, Change, Field, Measure, Plan, Scope, Show, Within, walk
from postroom.services.extract.lattice.tokens import Lattice
from postroom.services.extract.proposals.parts import Part

Places = Callable[[object], dict[Part, int]]
"""The measures, names and periods in a piece of a plan, each with where the question first says it."""

_OPPOSITES: dict[object, str] = {"up": "down", "down": "up", "better": "worse", "worse": "better"}
_BEFORE_THE_RIGHT_SIDE = frozenset({"per", "every", "minus", "/", "divided"})


def doubts(plan: Plan, places: Places, lattice: Lattice, last: Plan) -> Iterator[str]:
    sums = [each for each in walk(plan) if isinstance(each, Arith) and each.operator in "-/%"]
    if any(_is_reversed(each, places, lattice, last) for each in sums):
        yield "the sides are the other way round"
    if not all(_runs_forwards(each, show) for show in plan for each in walk(show) if isinstance(each, Change)):
        yield "it compares no later period with the earlier one"
    if _are_crossed(plan, places):
        yield "the scopes have changed hands"


def as_spoken(part: Part, places: Places, lattice: Lattice) -> Part:
    """A test in the order of her words: May being below April is "April was higher than May"."""
    if not part.sides:
        return part
    left, right = _first_places(*part.sides, places)
    pivot = min((token.start for token in lattice.of("VERSUS", "BEATS", "OP", "MOVE")), default=len(lattice.words))
    if right is None or right > (pivot if left is None else min(left, pivot)):
        return part
    turned = ((kind, _OPPOSITES.get(way, way) if kind == "than" else way) for kind, way in part.senses)
    return replace(part, senses=frozenset(turned))


def _first_places(one: object, other: object, places: Places) -> tuple[int | None, int | None]:
    """Where each side's own words start."""
    left, right = places(one), places(other)
    return min(_firsts(left, right).values(), default=None), min(_firsts(right, left).values(), default=None)


def _firsts(one: dict[Part, int], other: dict[Part, int]) -> dict[str, int]:
    own = {part: at for part, at in one.items() if part not in other}
    return {part.kind: at for part, at in sorted(own.items(), key=lambda pair: -pair[1])}


def _is_reversed(sum_: Arith, places: Places, lattice: Lattice, last: Plan) -> bool:
    """The left side is said first, unless the words before it mark the right: "what share of B is A"."""
    left, right = _first_places(sum_.left, sum_.right, places)
    said = sorted(at for at in (left, right) if at is not None)
    if not said:
        return any(
            isinstance(each, Arith) and (each.right, each.left) == (sum_.left, sum_.right) for each in walk(last)
        )
    opening = [word.text for word in lattice.words[max(said[0] - 3, 0) : said[0]]]
    wholes = (token.end for token in lattice.of("AS_SHARE", "SHARE") if "of" in opening)
    starts_on_the_right = not _BEFORE_THE_RIGHT_SIDE.isdisjoint(opening[-2:]) or any(
        0 <= said[0] - at <= 3 for at in wholes
    )
    if sum_.operator == "-":
        starts_on_the_right |= "from" in (word.text for word in lattice.words[said[0] : said[-1]])
    may_be_either = len(said) == 1 or ("ratio" not in opening and not {"of", "each"}.isdisjoint(opening))
    return said[0] == left if starts_on_the_right else said[0] == right and not may_be_either


def _runs_forwards(change: Change, show: Show) -> bool:
    new, old = change.new.period or show.scope.period, change.old.period
    is_of_names = replace(change.old, period=None) != replace(change.new, period=None)
    return old is None or (new is not None and (is_of_names or old.start < new.start))


def _are_crossed(plan: Plan, places: Places) -> bool:
    """In "A's spend in May and B's clicks in June", what is said first goes with what is said first."""
    uses = [use for show in plan for use in _uses(show)]
    if all(use.scope == uses[0].scope and isinstance(use.of, Measure | Field) for use in uses):
        return False
    for one, other in combinations([places(use) for use in uses], 2):
        own, theirs = _firsts(one, other), _firsts(other, one)
        if len({own[kind] < theirs[kind] for kind in own.keys() & theirs.keys() if own[kind] != theirs[kind]}) > 1:
            return True
    return False


def _uses(show: Show) -> Iterator[Within]:
    """Each measure, with the scope in which it is taken."""
    scope = Scope(show.scope.keep, show.scope.drop, show.scope.period)
    yield from (Within(scope.narrowed(each.scope), each.of) for each in walk(show) if isinstance(each, Within))
    yield from (Within(scope, each) for each in show.columns if isinstance(each, Measure | Field))
