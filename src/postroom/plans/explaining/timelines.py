"""A figure from the start of the earlier period to the end of the later: for the whole, and for each lead."""

from dataclasses import replace
from datetime import date

from postroom.language.calendar import add, days_in
from postroom.plans.context import Context
from postroom.plans.explaining import timing
from postroom.plans.explaining.drivers import Lead
from postroom.plans.explaining.history import may_ask_for_trends, periods_of
from postroom.plans.explaining.readouts import Readout
from postroom.plans.explaining.survey import Survey
from postroom.plans.figures import Figure, Series
from postroom.plans.units import accrues
from postroom.schemas.axes import Grain
from postroom.schemas.query import Period


class Timelines:
    def __init__(self, change: Series, survey: Survey, context: Context) -> None:
        self._periods, self._accrues = periods_of(change), accrues(survey.figure, context.registry)
        self._readouts: dict[Lead | None, Readout] = {}
        self.grain: Grain = "day"
        if self._periods and may_ask_for_trends(survey.figure, context):
            self._span = Period(start=self._periods[0].start, end=self._periods[1].end)
            self.grain = "day" if days_in(self._span) <= 200 else "week" if days_in(self._span) <= 1100 else "month"
            frame = replace(
                survey.frames[1], scope=replace(survey.frames[1].scope, period=self._span), axes=(self.grain,)
            )
            for lead in (None, *survey.inside):
                self._readouts[lead] = Readout(survey.figure, survey.frame_in(frame, lead), context)

    def onset(self, lead: Lead | None, direction: float) -> timing.Onset | None:
        timelines = (self._values(each) for each in dict.fromkeys((lead, None)) if each in self._readouts)
        return next(
            filter(None, (timing.onset(each, direction, is_daily=self.grain == "day") for each in timelines)), None
        )

    def per_day(self, percent: Figure | None) -> Figure | None:
        if not (percent and self._periods and self._readouts and self.grain == "day" and self._accrues):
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
