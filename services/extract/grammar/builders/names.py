"""The productions for names and periods."""

from dataclasses import replace
from typing import Any

from postroom.language.calendar import days_in, shifted
from postroom.language.period_words import ORDINALS
from postroom.schemas.axes import CYCLES, HOUR
from postroom.services.extract.grammar.builders.common import Phrases, changed, only, senses_of, whole_number
from postroom.services.extract.grammar.phrases import (
    Amount,
    Cue,
    Earlier,
    Group,
    Named,
    Ref,
    Span,
    When,
)


def value(axis: str, *values: str) -> Named:
    return Named(axis, values)


def labelled(*parts: object) -> Named | None:
    """A name beside the word for its own dimension: "the Bath store"."""
    [named] = only(Named, parts)
    link = named.link or ("is" if isinstance(parts[0], Group) else "")
    return replace(named, link=link) if all(group.axis == named.axis for group in only(Group, parts)) else None


def listed(*parts: object) -> Named | None:
    names, links = only(Named, parts), set(only(str, parts)) - {"comma"}
    if len({named.axis for named in names}) > 1 or len(links) > 1 or (links == {"vs"} and len(names) == 2):
        return None
    return Named(
        names[0].axis, tuple(dict.fromkeys(each for named in names for each in named.values)), link="".join(links)
    )


def labelled_list(*parts: object) -> Named | None:
    names = listed(*parts)
    return names and labelled(names, *only(Group, parts))


def excluded_names(*parts: object) -> Phrases:
    return excluded(*only(Named, parts))


def included(named: Named) -> Phrases:
    return Cue("including"), named


def periods_only(*parts: object) -> Phrases | None:
    return None if "vs" in parts else tuple(only(Span, parts))


def days_from(first: Named, last: Named) -> Named | None:
    """From Monday to Friday, or from 9am to 5pm."""
    cycle = CYCLES[first.axis]
    start, end = cycle.index(first.values[0]), cycle.index(last.values[0]) + (first.axis != HOUR)
    return Named(first.axis, cycle[start:end], link="or") if start < end else None


def hours(side: str, hour: Named) -> Named | None:
    at = CYCLES[HOUR].index(hour.values[0])
    values = CYCLES[HOUR][:at] if side == "before" else CYCLES[HOUR][at:]
    return Named(HOUR, values, link="or") if values else None


def excluded(*parts: object) -> Phrases:
    return changed(Ref, changed(When, changed(Named, parts, keep=False), keep=False), keep=False)


def whole_span(span: Span) -> Span:
    return replace(span, is_whole=True)


def quarters(*parts: object) -> When | None:
    """As in "the first quarter and the second", or "the third and fourth quarters"."""
    [span], [place] = only(Span, parts), only(int, parts)
    first, *rest = span.typed.lower().split()
    if not (span.period and first in ORDINALS[:4] and 1 <= place <= 4 and rest and rest[0].startswith("quarter")):
        return None
    other = Span(shifted(span.period, place - 1 - ORDINALS.index(first), "quarter"), is_fiscal=span.is_fiscal)
    return When((other, replace(span, as_of=None)))


def when(*parts: object) -> When:
    return When(tuple(only(Span, parts)))


def earlier(*parts: Any) -> Earlier | None:
    counts, units = [whole_number(amount) for amount in only(Amount, parts)] or [1], senses_of(parts)
    return Earlier(units[0] if units else None, count=counts[0]) if counts[0] else None


def following(unit: Any) -> Earlier:
    return Earlier(unit, count=-1)


def out_of() -> Phrases:
    return Cue("same_subject"), Cue("count")


def same(*parts: Any) -> Earlier | None:
    """The same month last year, or a week ago."""
    *of, last = parts
    unit = last.unit if isinstance(last, Span | Earlier) else last
    if isinstance(last, Span) and last.shift != "last":
        return None
    return Earlier(unit, is_same=True, of=next(iter(of), None))


def same_in(*parts: object) -> When | None:
    """In a comparison, a year already stands for the same dates in it."""
    [span] = only(Span, parts)
    return When((span,)) if span.period and not span.shift and days_in(span.period) >= 365 else None
