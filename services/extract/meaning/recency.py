"""The periods of a "why" or an overview, which go by how far the data runs and not only by today's date."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from postroom.language.calendar import DAY, Unit, days_in
from postroom.plans.units import is_level
from postroom.schemas.plan import Change, Scope, leaves_of
from postroom.schemas.query import Period
from postroom.services.extract.grammar.phrases import Span, When
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Context

_NEARLY_ALL = 0.9
"""A period counts as whole if the data reaches this far into it, since its last days may just have had no records."""


def latest_whole(unit: Unit, measures: Iterable[str], context: Context) -> When:
    """The last month, or other unit, that is over and that some of the measures have data for."""
    calendar = context.calendar
    period, said = calendar.around(unit, calendar.today, -1), f"last {unit}"
    spans = [span for name in measures if (span := context.vocabulary.days([name], calendar.today))]
    if spans and _falls_short(last := max(last for _, last in spans) + DAY, period):
        period, said = calendar.around(unit, last - DAY), f"the last whole {unit} with data"
        if _falls_short(last, period) and min(first for first, _ in spans) < period.start:
            period = calendar.around(unit, period.start, -1)
    context.notes.append(f"No period was named, so this is {said}.")
    return When((Span(period),))


def as_far_as_the_data(change: Change, period: Period, context: Context) -> tuple[Change, Period]:
    """If its data ends early in the later period, both periods end on that day of theirs."""
    calendar, vocabulary, old = context.calendar, context.vocabulary, change.old.period
    days = vocabulary.days((leaf.name for leaf in leaves_of(change)), calendar.today)
    if not (days and old) or is_level(change.of, vocabulary.registry) or not period.start <= days[1] < period.end - DAY:
        return change, period
    if not (change.whole or _falls_short(days[1] + DAY, period)):
        return change, period
    new, old, whole = periods.like_for_like(period, old, days[1], replace(calendar, today=days[1]))
    return replace(change, old=Scope(period=old), whole=change.whole or whole), new


def _falls_short(end: date, period: Period) -> bool:
    return (end - period.start).days < _NEARLY_ALL * days_in(period)
