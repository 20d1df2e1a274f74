"""What a reader must know before acting on the figures. Code adds it to every answer, whoever wrote the rest."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from postroom.language.calendar import DAY, bucket, days_in, months_between, overlap
from postroom.language.describe import day_name, days_name, usual_name
from postroom.language.display import listing, plural
from postroom.plans.describe import join
from postroom.plans.figures import Series, Table
from postroom.plans.grain import is_boundary
from postroom.plans.units import adds_up
from postroom.schemas.plan import Change, Field, Leaf, Measure, Over, Share, leaves_of
from postroom.schemas.query import Period
from postroom.services.writer.analysis import Analysis
from postroom.services.writer.coverage import Coverage
from postroom.services.writer.shapes import lists_records, parts_of, tables_of
from postroom.services.writer.words import Words, capital, escape, sentence

_LEVELS = {
    "last": "the level on the last day with data",
    "first": "the level on the first day with data",
    "average": "the average level",
}


class Caveats:
    def __init__(self, analysis: Analysis, words: Words, coverage: Coverage) -> None:
        self._analysis, self._evaluation, self._words, self._coverage = analysis, analysis.evaluation, words, coverage

    def all(self) -> list[str]:
        analysis = self._analysis
        sentences = [capital(escape(remark)) for remark in self._evaluation.remarks]
        sources: list[Series] = []
        for result in analysis.results:
            if result.show.premise and not result.explanation:
                sentences.append("The figures show what changed, not why.")
            for table in tables_of(result.table):
                used = [part for series in (*table.columns, *table.deciders.values()) for part in parts_of(series)]
                sources += [series for series in used if isinstance(series.expr, Leaf) and series.is_known]
                sentences += [said for series in used for said in self._on_series(series, table)]
                sentences += [*self._on_buckets(table), *self._on_rows(table)]
        sentences += [f"The {team} team did not confirm the scope it applied." for team in sorted(analysis.unconfirmed)]
        return list(dict.fromkeys([*sentences, *(self._freshness(sources) if sources else ())]))

    def _on_series(self, series: Series, table: Table) -> Iterator[str]:
        match series.expr:
            case Change():
                yield from self._on_lengths(series.parts["new"], series.parts["old"])
            case Share() if series.keys and series.parts["whole"].frame.axes:
                yield self._on_wholes(series.expr, series.parts["whole"].frame.axes)
            case Over(summary="overall", of=figure) if not adds_up(figure, self._words.registry):
                yield f"The {self._words.name(series)} is that of all the records together, not a mean of the rows."
            case Measure() | Field() if series.keys:
                yield from self._on_measure(series, series.expr, table)

    def _on_wholes(self, share: Share, groups: tuple[str, ...]) -> str:
        words = self._words
        axes = dict.fromkeys([*(names.axis for names in (*share.part.keep, *share.part.drop)), *share.across])
        across = f"across all {listing([plural(words.axis(axis)) for axis in axes])}" if axes else ""
        return sentence("Each share is of the total", across, "for its", listing([words.axis(axis) for axis in groups]))

    def _on_measure(self, series: Series, measure: Leaf, table: Table) -> Iterator[str]:
        words, period, asked = self._words, series.frame.scope.period, table.frame.scope.period
        if period and period.start <= self._coverage.today < period.end:
            # A rolling average starts earlier than the period that was asked about.
            name = usual_name(asked if asked and asked.end == period.end else period, words.registry)
            yield f"{name} is unfinished." if name else "The period is unfinished: it includes today."
        if level := _LEVELS.get(words.registry.measure(measure.name).over_time):
            yield f"A figure for {words.name(series)} is {level}, not a sum over days."
        if period and (grain := words.registry.grain_of(measure.name)) and not is_boundary(period.end, grain):
            yield f"The data is for whole {grain}s, so the last {grain} counts in full."
        parts = dict.fromkeys([measure.name, *words.registry.parts_of(measure.name)])
        yield from (escape(caveat) for part in parts if (caveat := words.registry.measure(part).caveat))
        if _rows_overlap(series, table):
            yield f"The rows overlap, so their {words.name(series)} add up to more than the overall figure."

    def _on_lengths(self, new: Series, old: Series) -> Iterator[str]:
        if not (new.frame.scope.period and old.frame.scope.period and new.keys and old.keys):
            return
        covered = self._covered(new), self._covered(old)
        if _differ_in_length(*covered):
            later, earlier = (days_name(period.start, period.end - DAY) for period in covered)
            yield f"The periods differ in length: the data covers {later} against {earlier}."

    def _covered(self, series: Series) -> Period:
        days = self._evaluation.dates_of(series) or Period(start=date.min, end=self._coverage.today + DAY)
        return overlap(days, series.frame.scope.period)

    def _on_buckets(self, table: Table) -> Iterator[str]:
        """Only the first and the last can lack days."""
        frame, column = table.frame, table.columns[0]
        if not (axis := frame.timeline) or lists_records(frame):
            return
        at = frame.axes.index(axis)
        by_first_day = {first_day: key for key in table.keys if (first_day := key[at])}
        for first_day in (pick(by_first_day) for pick in (min, max) if by_first_day):
            if self._evaluation.is_short(column, by_first_day[first_day]):
                yield self._on_short_bucket(axis, first_day, column, frame.scope.period)

    def _on_short_bucket(self, axis: str, first_day: str, column: Series, asked: Period | None) -> str:
        whole, today = bucket(axis, first_day), self._coverage.today
        counted = overlap(whole, self._covered(column))
        if counted.start >= counted.end:
            counted = overlap(whole, asked)
        name = join("the" if axis == "week" else "", self._words.cell(axis, first_day))
        is_cut_by_question = asked is not None and asked.end <= today
        if whole.start <= today < whole.end and counted.start == whole.start and not is_cut_by_question:
            return sentence(name, "is unfinished")
        return sentence(name, "covers only", days_name(counted.start, counted.end - DAY))

    def _on_rows(self, table: Table) -> Iterator[str]:
        if table.is_tied:
            yield "The last place is a tie with at least one row that is not shown."
        if table.nameless:
            yield f"Rows with no {self._words.axis(table.nameless)} are not ranked."
        if table.unranked:
            yield "Rows with no figure to compare, on one side or the other, are not ranked."

    def _freshness(self, sources: list[Series]) -> Iterator[str]:
        """Where the data ends; and where it starts, unless every period asked for starts later."""
        registry = self._words.registry
        periods = [series.frame.scope.period if series.keys else None for series in sources]
        leaves = leaves_of(tuple(series.expr for series in sources))
        names = list(dict.fromkeys(part for leaf in leaves for part in registry.parts_of(leaf.name)))
        by_dates: dict[str, list[str]] = defaultdict(list)
        for name in names:
            if span := self._coverage.span(name):
                first, last = span
                goes_unsaid = all(period and period.start >= first for period in periods)
                by_dates[join("" if goes_unsaid else f"from {day_name(first)}", "to", day_name(last))].append(name)
        if list(by_dates.values()) == [names]:
            yield sentence("The data runs", *by_dates)
        elif by_dates:
            spans = (
                f"{dates} for {listing(list(map(registry.measure_label, own)))}" for dates, own in by_dates.items()
            )
            yield sentence("The data runs", ", and ".join(spans))


def _differ_in_length(one: Period, other: Period) -> bool:
    """Nobody needs telling that one whole month is longer than another, or that a year had a leap day."""
    periods = one, other
    if days_in(one) == days_in(other) or min(map(days_in, periods)) <= 0:
        return False
    if all(period.start.day == period.end.day == 1 for period in periods):
        return months_between(one.start, one.end) != months_between(other.start, other.end)
    return len({(period.start.month, period.start.day, period.end.month, period.end.day) for period in periods}) > 1


def _rows_overlap(series: Series, table: Table) -> bool:
    """Those of a distinct count do: an order with two categories is in both rows."""
    if table.total_rows != len(table.keys) or series.frame.axes != table.frame.axes:
        return False
    totals = (
        each.found() for each in table.totals if (each.expr, each.frame.scope) == (series.expr, series.frame.scope)
    )
    if not (total := next(totals, None)) or total.unit != "count":
        return False
    counts = [figure.value for key in table.keys if (figure := series.found(key))]
    return all(0 <= count <= total.value and count.is_integer() for count in counts) and sum(counts) > total.value
