"""The productions for terms, bounds, arithmetic and comparisons."""

from dataclasses import replace
from typing import Any

from postroom.schemas.axes import GRAINS
from postroom.schemas.query import Comparator
from postroom.services.extract.grammar.builders.common import Phrases, changed, only, senses_of, whole_number
from postroom.services.extract.grammar.phrases import (
    VERB,
    Against,
    Amount,
    Attribute,
    Bound,
    Cue,
    Earlier,
    Hint,
    Move,
    Ref,
    Side,
    Term,
    When,
    Window,
)
from postroom.services.extract.lattice.wordings import stem

_WE = Cue("we")
_OPPOSITES: dict[Comparator, Comparator] = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


def field_of(*terms: Term) -> Term | None:
    """The weight of a shipment."""
    items = [term.item for term in terms if isinstance(term.item, Attribute)]
    return (
        next(term for term, item in zip(terms, items, strict=True) if item.field)
        if items[0].table == items[1].table
        else None
    )


def equal(*parts: object) -> Phrases:
    return tested(Bound("=", only(Amount, parts)[0]), *only(Term, parts))


def tested_in(*parts: object) -> Phrases:
    return tested(*parts[:-1], Side(parts[-1:]))


def guess(amount: Amount) -> Phrases | None:
    """The figure that she expects, in "were penalties 90,000?"."""
    return None if amount == Amount(1) else (Cue("guess"),)


def with_unit(amount: Amount, unit: str) -> Amount | None:
    return None if amount.unit or amount.currencies else replace(amount, unit=unit)


def bound(*parts: Any) -> Bound:
    return Bound(senses_of(parts)[0], next(iter(only(Amount, parts)), None))


def zero(comparator: Any, *parts: object) -> Phrases:
    return tested(Bound(comparator, Amount(0)), *parts)


def negated(limit: Bound) -> Bound | None:
    return replace(limit, comparator=_OPPOSITES[limit.comparator]) if limit.comparator in _OPPOSITES else None


def range_of(*bounds: Bound) -> Phrases | None:
    """A lower and an upper bound on one figure."""
    first, second = bounds[0], bounds[-1]
    one, other = first.amount, second.amount
    if not (one and other) or first.comparator[0] == second.comparator[0]:
        return None
    is_alike = other.unit == one.unit or not (other.unit or one.unit == "percent")
    return bounds if is_alike and (one.value < other.value) == (first.comparator[0] == ">") else None


def grown_over(other: When) -> Phrases:
    """It needs a change, and a period of its own, earlier in the clause."""
    return Cue("over"), Against("vs", side(other))


def beats(direction: Any, other: Side) -> Phrases:
    return Move(direction, is_comparative=True), Against("vs", other)


def compared_with(other: Side) -> Phrases:
    """It needs a "compare" earlier in the clause."""
    return Cue("with"), Against("vs", other)


def between(low: Amount, high: Amount) -> Phrases | None:
    """In "between 10 and 20k" the scale and the unit belong to both."""
    scaled = low.value * 10**high.power
    low = replace(
        high,
        value=scaled if not low.power and scaled <= high.value else low.value,
        currencies=low.currencies or high.currencies,
    )
    return (
        (Bound(">=", low), Bound("<=", replace(high, currencies=low.currencies))) if low.value <= high.value else None
    )


def tested(*parts: object) -> Phrases:
    """Gives each bound the term beside it."""
    terms, sides = only(Term, parts), only(Side, parts)
    rest = tuple(part for part in parts if not isinstance(part, Term | Side | str) and part is not VERB)
    return changed(
        Bound,
        rest,
        term=replace(terms[0], role="tests") if terms else None,
        side=sides[0] if sides and sides[0].phrases else None,
    )


def side(*parts: object) -> Side:
    return Side(tuple(part for part in parts if part is not VERB and part != _WE))


def against(operator: Any, *parts: object) -> Phrases:
    other = next(iter(only(Side, parts)), None) or side(*only(Term, parts), *only(Amount, parts), *only(Hint, parts))
    return (*(part for part in parts if isinstance(part, Cue | Move | Ref)), Against(operator, other))


def moved_from(change: Move, other: Side) -> Phrases | None:
    """There is no second period in "changed over the last six months"."""
    is_recent = any(span.shift == "recent" for each in only(When, other.phrases) for span in each.spans)
    return None if is_recent else against("vs", change, other)


def moved_on(change: Move, other: Side) -> Phrases | None:
    """In "higher on margin", the margin is what is compared, and not the other side."""
    return None if only(Term, other.phrases) else against("vs", change, other)


def at_a_loss() -> Phrases:
    return Hint(stem("profit"), "profit"), Bound("<", Amount(0))


def by_change(*parts: object) -> Phrases:
    return Cue("by_change"), *parts


def in_money(*parts: object) -> Phrases:
    return Cue("absolute"), Cue("in_money")


def per_many(amount: Amount, term: Term) -> Phrases:
    return Against("/", side(term)), Against("*", side(amount))


def alongside(*parts: object) -> Phrases:
    return against("vs", side(*parts))


def last_one(*parts: object) -> Side:
    return Side((Earlier(),))


def ratio_of(*parts: object) -> Phrases:
    first, other = only(Side, parts)
    return *first.phrases, Against("/", other)


def move(direction: Any, kind: str = "") -> Move:
    return Move(direction, kind == "comparative")


def notable(direction: Any) -> Phrases:
    """That a figure is "so low" is a move only where she asks why."""
    return Cue("notable"), Move(direction, is_comparative=True)


def about_a_team(team: str) -> Phrases:
    return Cue("how"), Cue("team", team)


def our_figures() -> Phrases:
    return Cue("we"), Cue("figures")


def moved_by(change: Move, amount: Amount) -> Phrases:
    return change, Bound(">=", amount)


def window(course: Any, *parts: Any) -> Window | None:
    lengths, units = [whole_number(amount) for amount in only(Amount, parts)], only(str, parts)
    if None in lengths or any(unit not in GRAINS for unit in units):
        return None
    return Window(course, units[0] if units else "", lengths[0] or 0 if lengths else 0)


def summed(first: Term, *others: Term) -> Phrases:
    return first, *(Against("+", side(term)) for term in others)


def defining(name: object) -> Cue:
    return Cue("defined")
