"""A figure from the start of the earlier period to the end of the later: for the whole, and for each lead."""

from dataclasses import replace
from datetime import date

from postroom.language.calendar import add, days_in
from postroom.plans.context import Context
from postroom.plans.explaining import timing
from postroom.plans.explaining.cells import Cell
from postroom.plans.explaining.drivers import Lead
from postroom.plans.explaining.history import may_ask_for_trends, periods_of
from postroom.plans.explaining.readouts import Readout
from postroom.plans.figures import Figure, Frame, Series
from postroom.plans.units import accrues
from postroom.schemas.axes import Grain
from postroom.schemas.plan import Change
from postroom.schemas.query import Period


class Timelines:
    def __init__(self, change: Series, context: Context) -> None:
        assert isinstance(change.expr, Change)
        self._figure, self._context = change.expr.of, context
        self._accrues = accrues(self._figure, context.registry)
        self._periods = periods_of(change) if may_ask_for_trends(self._figure, context) else None
        self._readouts: dict[Lead | None, Readout] = {}
        self.grain: Grain = "day"
        if self._periods:
            self._span = Period(start=self._periods[0].start, end=self._periods[1].end)
            self.grain = "day" if days_in(self._span) <= 200 else "week" if days_in(self._span) <= 1100 else "month"
        self.follow(None, change.parts["new"].frame)

    def follow(self, lead: Lead | None, frame: Frame) -> None:
        """Asks for the timeline of the frame's records."""
        if self._periods:
            frame = frame._replace(scope=replace(frame.scope, period=self._span), axes=(self.grain,))
            self._readouts[lead] = Readout(self._figure, frame, self._context)

    def a_week_apart(self) -> list[Cell]:
        """Each day or week of the whole beside that of a week later, if its figures add up."""
        if not (self._periods and self._readouts[None].terms.add_up_over_time(self._context.registry)):
            return []
        amounts, days = self._readouts[None].by_date(), set(self._days())
        pairs = ((amounts[day], amounts[later]) for day in sorted(days) if (later := add(day, 1, "week")) in days)
        return [Cell(old[0], new[0], old[1], new[1]) for old, new in pairs]

    def onset(self, lead: Lead | None, direction: float) -> timing.Onset | None:
        timelines = (self._values(each) for each in dict.fromkeys((lead, None)) if each in self._readouts)
        return next(
            filter(None, (timing.onset(each, direction, is_daily=self.grain == "day") for each in timelines)), None
        )

    def per_day(self, percent: Figure | None) -> Figure | None:
        if not (percent and self._periods and self.grain == "day" and self._accrues):
            return None
        old, new = map(days_in, self._periods)
        value = (1 + percent.value) * old / new - 1
        has_most_days = 2 * len(self._days()) > old + new
        return (
            replace(percent, kind="change_per_day", value=value)
            if has_most_days and value / percent.value < 2 / 3
            else None
        )

    def _days(self) -> list[date]:
        """The first days of the whole buckets that have any records."""
        whole = self._readouts[None]
        starts = whole.by_date() if whole.is_whole else {}
        return [day for day in starts if self._span.start <= day and add(day, 1, self.grain) <= self._span.end]

    def _values(self, lead: Lead | None) -> dict[date, float]:
        readout = self._readouts[lead]
        amounts = readout.by_date() if readout.is_whole else {}
        days = [day for day in self._days() if day in amounts or (amounts and self._accrues)]
        values = {day: readout.value(*amounts.get(day, (0, 0))) for day in days}
        return {day: value for day, value in values.items() if value is not None}
