"""Code resolves every period itself. A date in a proposed plan stands only if the question's words lead to it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

from postroom.language.calendar import DAY, EARLIEST, Calendar, Unit, days_in, lasting, overlap
from postroom.schemas.plan import Change, Plan, Show, leaves_of, rewritten, substituted, walk
from postroom.schemas.query import Period
from postroom.services.extract.grammar.phrases import Amount, Earlier, Span
from postroom.services.extract.lattice.tokens import Lattice, Token
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Context, Unfit


def named_periods(lattice: Lattice, context: Context) -> dict[str, Period]:
    last = context.last[0].scope.period if context.last else None
    spans = [span for token in lattice.of("PERIOD") if isinstance(span := token.values[0], Span) and span.period]
    return {
        span.typed: periods.near(span, last, context.calendar) if last else periods.period_of(span) for span in spans
    }


def so_far(period: Period, calendar: Calendar) -> Period:
    """This month, and this month to date, hold the same records."""
    if period.start >= EARLIEST and period.end <= calendar.today:
        return period
    return overlap(period, calendar.until_today(EARLIEST)) if period.start <= calendar.today else period


DATED = frozenset({"PERIOD", "earlier", "word", "NUMBER", "STEP", "CALENDAR"})
"""The kinds of token that may come to a period."""


class Dates:
    """The periods that each of the question's words may come to."""

    def __init__(self, lattice: Lattice, context: Context, own: Sequence[Period], last: Sequence[Period]) -> None:
        self._lattice, self._context, self._calendar = lattice, context, context.calendar
        units = ((each, periods.unit_of(each, self._calendar)) for each in (*own, *last) if each.start > EARLIEST)
        wholes = [self._calendar.around(unit, each.start) for each, unit in units if unit]
        self._last, self._anchors = last, [*own, *last, *wholes]
        self._spans = {
            token: span for token in lattice.of("PERIOD") if isinstance(span := token.values[0], Span) and span.period
        }

    def meant_by(self, token: Token) -> set[Period]:
        return {so_far(period, self._calendar) for period in self._meant_by(token)}

    def _meant_by(self, token: Token) -> Iterator[Period]:
        match token.kind, token.values:
            case "PERIOD", _ if token in self._spans:
                yield from self._named(self._spans[token])
                yield from (
                    each for other in self._spans if other is not token for each in self._together(token, other)
                )
            case "earlier", (Earlier() as earlier,):
                yield from self._earlier(earlier, self._anchors or self.implied_by(token))
            case "word", _ if self._lattice.word(token.start) == "before":  # "The August before", "the 30 before".
                is_named = any(each.end == token.start for each in self._spans)
                yield from self._earlier(Earlier("year", is_same=True) if is_named else Earlier(), self._anchors)
            case "NUMBER", (Amount(value=count),) if self._lattice.word(token.end) == "before":
                yield from (each for each in self._earlier(Earlier(), self._last) if days_in(each) == count)
            case "STEP", (str(unit),):
                yield from self._earlier(Earlier(cast(Unit, unit), is_same=True), self._anchors)
            case "CALENDAR", (str(unit),):  # "The full year", "that month".
                yield from (self._calendar.around(cast(Unit, unit), each.start) for each in self._last)
                yield from self._lasting(token.start - 1, cast(Unit, unit))
            case "NUMBER", _:
                units = (each.values[0] for each in self._lattice.of("CALENDAR") if each.start == token.end)
                yield from (each for unit in units for each in self._lasting(token.start, cast(Unit, unit)))

    def implied_by(self, token: Token) -> list[Period]:
        """With no other period, "up on last year" is about this year."""
        match token.values:
            case (Earlier(unit=unit, of=of),) if of or unit:
                present = of or unit
            case (Span(shift="last", unit=unit),) if self._lattice.has("VERSUS", "COMPARE", "MOVE", "BEATS"):
                present = unit
            case _:
                present = None
        return [so_far(self._calendar.around(present, self._calendar.today), self._calendar)] if present else []

    def _named(self, span: Span) -> Iterator[Period]:
        period, calendar = periods.period_of(span), self._calendar
        yield from (period, *(span.ends or ()))
        yield from (periods.by_complete_buckets(span, grain, calendar) for grain in ("month", "quarter"))
        yield from (periods.near(span, each, calendar) for each in self._last)
        for anchor in (each for each in self._anchors if each.start > EARLIEST and each != period):
            with suppress(Unfit):
                yield periods.baseline(anchor, None, span, self._context)
            gaps = (anchor.start.year - year.start.year for year in periods.whole_years(period, calendar))
            yield from (periods.a_year_before(anchor, self._context, gap) for gap in gaps if gap)
        if period.start == EARLIEST:
            # "Extend it through May" keeps the start. A level "at the end of May" is that of May, and of its last day.
            yield from (Period(start=each.start, end=period.end) for each in self._last)
            yield from (calendar.around(unit, period.end - DAY) for unit in ("day", "month"))
        if span.since:  # "Has it grown since March?" sets the last complete month against March.
            yield span.since
            yield calendar.around(periods.unit_of(span.since, calendar) or "month", calendar.today, -1)

    def _together(self, token: Token, other: Token) -> Iterator[Period]:
        """Two periods are one if they touch or run from one to the other, and either may give the other its year."""
        spans = self._spans[token], self._spans[other]
        first, second = sorted(map(periods.period_of, spans), key=lambda each: each.start)
        if first.end == second.start or self._lattice.word(min(token.end, other.end)) in ("to", "through", "-"):
            yield Period(start=first.start, end=second.end)
        if first.start == EARLIEST:
            yield overlap(first, second)
        for whole, part in (spans, spans[::-1]):
            years = periods.whole_years(periods.period_of(whole), self._calendar) if part.as_of else []
            yield from filter(None, (periods.placed_in(year, part) for year in years))

    def _earlier(self, earlier: Earlier, anchors: Sequence[Period]) -> Iterator[Period]:
        for anchor in anchors:
            with suppress(Unfit):
                yield periods.earlier_than(anchor, earlier, self._context)

    def _lasting(self, at: int, unit: Unit) -> Iterator[Period]:
        """In "the same three months of 2025", the count only repeats how long a period is that other words name."""
        counts = (each.values[0] for each in self._lattice.of("NUMBER") if each.start == at)
        named = {period for span in self._spans.values() for period in self._named(span)} | set(self._last)
        for count in (int(each.value) for each in counts if isinstance(each, Amount) and 0 < each.value < 400):
            yield from (each for each in named if each == lasting(each.start, count, unit))


def like_for_like(plan: Plan, whole: Sequence[Period], context: Context) -> Plan:
    """Cuts both sides of a change to the same days, unless she asked for the `whole` of the earlier one."""

    def cut(show: Show) -> Show:
        changes = [each for each in walk(show) if isinstance(each, Change) and each.old.period]
        days = context.vocabulary.days((leaf.name for leaf in leaves_of(show)), context.calendar.today)
        period = show.scope.period
        for change in dict.fromkeys(changes):
            new, old = change.new.period or period, change.old.period
            if not (new and old) or old in whole:
                continue
            new, old, rest = periods.like_for_like(new, old, days and days[1], context.calendar)
            sides = replace(change, old=replace(change.old, period=old), whole=rest)
            if change.new.period:
                sides = replace(sides, new=replace(change.new, period=new))
            else:
                show = replace(show, scope=replace(show.scope, period=new))
            show = substituted(show, change, sides)
        return show

    return tuple(show if show.explain == "overview" else cut(show) for show in plan)


def uncut(plan: Plan, calendar: Calendar) -> Plan:
    """As it was before `like_for_like`."""

    def whole_again(node: object) -> Change | None:
        if not (isinstance(node, Change) and node.whole):
            return None
        return replace(node, old=replace(node.old, period=node.whole), whole=None)

    def restored(show: Show) -> Show:
        if not any(isinstance(node, Change) and node.whole for node in walk(show)):
            return show
        whole, period = rewritten(show, whole_again), show.scope.period
        if not period:
            return whole
        return replace(whole, scope=replace(show.scope, period=Period(start=period.start, end=calendar.today + DAY)))

    return tuple(map(restored, plan))
