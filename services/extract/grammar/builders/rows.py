"""The productions for rows: their axes, their ranking, and what points at them."""

from dataclasses import replace
from typing import Any

from postroom.schemas.axes import CYCLES, GRAINS, TIMELINES, RecordAxis
from postroom.services.extract.grammar.builders.common import SELL, Phrases, changed, only, senses_of, whole_number
from postroom.services.extract.grammar.phrases import (
    Among,
    Amount,
    Attribute,
    Cue,
    Group,
    Hint,
    Move,
    Named,
    Rank,
    Ref,
    Span,
    Term,
    When,
)


def axis(name: str, number: str = "") -> Group:
    return Group(name, number == "plural")


def field_axis(term: Term, width: Amount | None = None) -> Group | None:
    assert isinstance(term.item, Attribute)
    band = whole_number(width) if width else 0
    return None if band is None else Group(RecordAxis(term.item.table, term.item.field, band).name, True)


def group(role: str, *parts: object) -> Phrases:
    return changed(Group, tuple(part for part in parts if not isinstance(part, str)), role=role)


def grouped(role: str, *parts: object) -> Phrases:
    """The "four" of "by the four regions" picks none of them."""
    return group(role, *only(Group, parts))


def each_in(span: Span) -> Phrases | None:
    """As in "each of the last six months"."""
    return (Group(span.unit, True, "each"), When((span,))) if span.shift == "recent" and span.unit in GRAINS else None


def one_by_one(first: Group, second: Group) -> Phrases | None:
    """As in "store by store"."""
    return group("by", first) if first.axis == second.axis else None


def layered(*parts: object) -> Phrases:
    """A colour or a stack adds to a chart's other dimensions."""
    return Cue("layered"), *grouped("by", *parts)


def same_again() -> Phrases:
    return Cue("instead"), Cue("same")


def periodic(name: str) -> Group:
    return Group(name, True, "per")


def asked_axis(name: str, number: str = "") -> Group:
    return Group(name, number == "plural", "which")


def which_of_them(number: str = "") -> Phrases:
    return asked_axis("one", number), Ref("them", is_plural=True)


def average_axis(unit: Group) -> Phrases:
    return Cue("summary", "mean"), replace(unit, role="per")


def average_day(days: Named) -> Phrases | None:
    return (Cue("summary", "mean"), Group("day", role="per"), days) if days.axis in CYCLES else None


def everyone(kind: str, unit: Group) -> Cue:
    return Cue(kind)


def others(unit: Group) -> Phrases:
    return Cue("others"), replace(unit, role="by")


def one_of(*parts: object) -> Phrases:
    """One row is wanted in "which of our stores sold most", though many are named."""
    return Cue("one_of"), *group("which", *parts)


def which_counted(amount: Amount, *parts: object) -> Phrases | None:
    return counted(amount, *group("which", *parts))


def per_unit(name: str, number: str = "") -> Group | None:
    return None if number else Group(name, role="per")


def pairs(*parts: object) -> Phrases:
    return tuple(
        replace(part, is_plural=True) if isinstance(part, Group) else part
        for part in parts
        if not isinstance(part, Amount)
    )


def corrected(old: object, new: object) -> Phrases:
    """As in "not 2023, 2022"."""
    return Cue("instead"), When((new,)) if isinstance(new, Span) else new


def which_few(amount: Amount) -> Phrases | None:
    return counted(amount, Group("one", True, "which"))


def sellers(*parts: Any) -> Phrases | None:
    ranking = rank(*only(Amount, parts), only(str, parts)[0])
    return (ranking, Hint(SELL), Group("one", "plural" in parts, "noun")) if ranking else None


def movers(direction: Any, number: str = "") -> Phrases:
    return Move(direction), Group("one", number == "plural", "noun")


def sorted_first(ranking: Rank, *parts: object) -> Phrases:
    return replace(ranking, only_sorts=True), *role("by", *parts)


def picked_rows(*parts: object) -> Phrases | None:
    amounts, rest = only(Amount, parts), tuple(part for part in parts if not isinstance(part, Amount))
    return counted(amounts[0], *rest) if amounts else rest


def counted(amount: Amount, *parts: object) -> Phrases | None:
    return changed(Group, parts, count=count) if (count := whole_number(amount)) else None


def kind_of(*parts: object) -> Phrases | None:
    """The "products" of "furniture products" asks for no breakdown."""
    [noun] = only(Group, parts)
    return (
        None
        if noun.axis in TIMELINES or any(named.axis == noun.axis for named in only(Named, parts))
        else group("noun", *parts)
    )


def rank(*parts: Any) -> Rank | None:
    """Senses: an end, and perhaps a gauge. A number is how many, and an ordinal which place."""
    senses, places, limits = (
        senses_of(parts),
        only(int, parts),
        [whole_number(amount) for amount in only(Amount, parts)],
    )
    if None in limits or any(place < 1 for place in places):
        return None
    return Rank(senses[0], "".join(senses[1:2]), limits[0] if limits else None, places[0] if places else 1)


def resized(amount: Amount) -> Phrases | None:
    ranking = rank("high", amount)
    return (Cue("resized"), ranking) if ranking else None


def both_ends(first: Rank, second: Rank) -> Phrases:
    return replace(first, limit=first.limit or second.limit), replace(second, limit=second.limit or first.limit)


def sort(*parts: Any) -> Phrases:
    ends = senses_of(parts) or ["high", "unsaid"]
    return Rank(ends[0], "".join(ends[1:2]), only_sorts=True), *role(
        "by", *(part for part in parts if not isinstance(part, str))
    )


def role(name: str, *parts: object) -> Phrases:
    return changed(Term, parts, role=name)


def among(*parts: object) -> Among:
    return Among(parts)


def outside(*parts: object) -> Among:
    return Among(parts, keep=False)


def all_outside(unit: Group, *parts: object) -> Phrases:
    return replace(unit, role="all"), outside(*parts)


def ref(word: str, number: str = "", *parts: object) -> Phrases:
    groups = only(Group, parts)
    is_plural = groups[0].is_plural if groups else number == "plural"
    return (
        Ref(word, groups[0].axis if groups else "", is_plural),
        *(part for part in parts if not isinstance(part, Group | Amount)),
    )


def each_row() -> Phrases:
    return Ref("them", is_plural=True), Cue("each_row")


def place(*parts: object) -> Ref:
    return Ref(places=tuple(only(int, parts)))


def first_few(end: int, amount: Amount, *parts: object) -> Ref | None:
    count = whole_number(amount)
    return (
        Ref(places=tuple(range(1, count + 1) if end == 1 else range(-count, 0))) if count and end in (1, -1) else None
    )
