"""Works out an overview: each figure against the period before and the year before, with the oddest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from postroom.language.calendar import EARLIEST, add, days_in, months_between, overlap, shifted
from postroom.plans.context import Context
from postroom.plans.explaining.history import History, a_year_earlier, history, is_by_months, periods_of
from postroom.plans.figures import Figure, Frame, Series
from postroom.schemas.plan import Change, Expr, Scope
from postroom.schemas.query import Period

_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Line:
    column: Expr
    now: Series
    before: Series | None = None
    """The change on the period before."""
    year: Series | None = None
    """The change on the year before, if that is another period and the data covers it."""
    history: History | None = None
    lacks_a_year: bool = False
    place: int = 0
    """In the plan, where the asker's chief measure comes first."""

    @property
    def move(self) -> Figure | None:
        """On the period before: in percent, or else as an amount."""
        return (self.before.parts["percent"].at(()) or self.before.parts["amount"].at(())) if self.before else None

    @property
    def is_unusual(self) -> bool:
        return bool(self.history and self.history.is_unusual)


@dataclass(frozen=True)
class Overview:
    lines: list[Line]
    """Those that moved unusually, or else the one that moved most; then the others in the plan's order."""

    def figures(self) -> Iterator[Figure]:
        for line in self.lines:
            changes = [each for each in (line.before, line.year) if each]
            parts = [change.parts[name] for change in changes for name in ("old", "amount", "percent")]
            past = (line.history.usual, line.history.last_year) if line.history else ()
            yield from filter(None, (*(series.found() for series in (line.now, *parts)), *past))


def overview(columns: tuple[Expr, ...], frame: Frame, context: Context) -> Overview:
    asked = (replace(_line(column, frame, context), place=place) for place, column in enumerate(columns))
    lines = [line for line in asked if line.now.is_known]
    by_oddness = sorted((line for line in lines if line.move and line.move.value), key=_oddness, reverse=True)
    first = [line for line in by_oddness if line.is_unusual] or by_oddness[:1]
    return Overview([*first, *(line for line in lines if line not in first)])


def against_the_period_before(column: Expr, period: Period | None) -> Expr:
    """A column that is no change is compared with as many whole months, or else days, just before."""
    if isinstance(column, Change) or not period or add(period.start, -days_in(period) - 31, "day") <= EARLIEST:
        return column
    is_whole_months = period.start.day == period.end.day == 1
    if is_whole_months:
        return Change(column, Scope(period=shifted(period, -months_between(period.start, period.end), "month")))
    return Change(column, Scope(period=shifted(period, -days_in(period), "day")))


def _line(column: Expr, frame: Frame, context: Context) -> Line:
    change = against_the_period_before(column, frame.scope.period)
    if not isinstance(change, Change):
        return Line(column, context.series(column, frame))
    before = context.series(change, frame)
    line = Line(change, before.parts["new"], before, history=history(before, frame, context))
    if not (periods := periods_of(before)):
        return line
    last_year = a_year_earlier(periods[1], by_months=is_by_months(*periods))
    if last_year.start == periods[0].start or last_year.end > periods[1].start or last_year.start <= EARLIEST:
        return line
    year = context.series(replace(change, old=Scope(period=last_year), whole=None), frame)
    is_covered = days_in(overlap(last_year, context.dates_of(year))) >= _NEARLY_ALL * days_in(last_year)
    return replace(line, year=year) if is_covered and year.at(()) else replace(line, lacks_a_year=True)


def _oddness(line: Line) -> tuple[bool, float, float]:
    """A move that came at the same time last year is less of a surprise. With no history, the largest is oddest."""
    past, move = line.history, line.move
    size = abs(move.value) if move and move.kind == "change_pct" else 0
    if move and not size and (old := move.of[1].value):
        size = abs(move.value / old)
    return bool(past and past.is_unusual and not past.is_seasonal), past.oddness if past else 0, size
