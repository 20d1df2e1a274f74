"""Sets the plan's period, and what its figures are compared with: another period, another name, or the whole."""

from dataclasses import replace

from postroom.language.calendar import EARLIEST, Unit, days_in, shifted
from postroom.plans.units import unit_of
from postroom.schemas.axes import GRAINS, TIMELINES
from postroom.schemas.plan import EVERYTHING, Along, Arith, Change, Expr, Names, Scope, Show, layers_of, leaves_of
from postroom.schemas.query import Period
from postroom.services.extract.grammar.phrases import (
    Bound,
    Earlier,
    Move,
    Named,
    Rank,
    Ref,
    Span,
    When,
    Window,
)
from postroom.services.extract.meaning import periods
from postroom.services.extract.meaning.clause import Clause, Context, Unfit
from postroom.services.extract.meaning.columns import figures_of, step_in, with_rows, with_step, without_steps
from postroom.services.extract.meaning.scopes import names_in, without_periods
from postroom.services.extract.meaning.terms import operand


class Comparing:
    def __init__(self, clause: Clause, context: Context) -> None:
        self._clause, self._context, self._calendar = clause, context, context.calendar
        self._move = clause.first(Move)
        self._versus = next(iter(clause.against("vs")), None)
        self._side = Clause(self._versus.side.phrases if self._versus else ())
        self._unit: Unit | None = None
        """That of the clause's own period, when its words say."""
        if (
            len(clause.against("vs")) > 1
            or len(clause.all(Earlier)) > 1
            or len({move.direction for move in clause.all(Move)} - {"any"}) > 1
        ):
            raise Unfit

    def __call__(self, show: Show) -> Show:
        clause, context = self._clause, self._context
        spans = periods.spans_of(clause, context, show.scope.period)
        if len(spans) == 1 and spans[0].ends and self._wants_two(show) and not self._versus:
            spans = [Span(end) for end in spans[0].ends]
        if len(spans) > 2:
            raise Unfit
        if len(spans) == 1 and (was := self._period_pointed_at(show)) and was != spans[0].period:
            return self._over_time(replace(show, scope=replace(show.scope, period=spans[0].period)), was)
        if spans:
            self._unit = spans[0].unit if spans[0].shift in ("this", "last") else None
            show = self._in_period(show, periods.by_complete_buckets(spans[0], _timeline(show), self._calendar))
        scope = without_periods(show.scope, clause, context)
        return self._compared(show if scope is show.scope else replace(show, scope=scope), spans)

    def _compared(self, show: Show, spans: list[Span]) -> Show:
        clause, context, earlier = self._clause, self._context, self._clause.first(Earlier)
        if len(spans) == 2:
            if self._versus and self._side.has(When, Earlier):
                raise Unfit
            return self._over_time(
                show,
                periods.baseline(periods.period_of(spans[0]), self._unit, spans[1], context),
                is_whole=spans[1].is_whole,
            )
        if earlier and earlier.unit is None and self._side.has(When):
            raise Unfit
        if earlier and spans and not clause.cues("and", "compare", "comma") and not self._move:
            raise Unfit
        is_the_same_change = clause.cues("same") and step_in(show, Change)
        if earlier and (spans or self._move or clause.cues("compare")) and not (self._versus or is_the_same_change):
            show = self._anchored(show, earlier)
            return self._over_time(show, self._earlier(show, earlier))
        if earlier:
            show = self._moved_back(show, earlier)
        if self._versus:
            return self._against(show, self._side)
        if step := next((each for each in clause.all(Window) if each.course == "change"), None):
            return self._step_by(show, step.unit)
        return self._unnamed(show, spans[0] if spans else None)

    def _period_pointed_at(self, show: Show) -> Period | None:
        """After a figure for December, "was it any lower in February?" compares the two."""
        clause = self._clause
        if not clause.has(Ref):
            return None
        points = any(not (ref.axis or ref.places or (ref.is_plural and show.axes)) for ref in clause.all(Ref))
        is_open = self._move and not (self._versus or step_in(show, Change) or _timeline(show))
        return (
            show.scope.period
            if points and is_open and not clause.has(Earlier, Window) and not clause.cues("why")
            else None
        )

    def _wants_two(self, show: Show) -> bool:
        """With "change" or "difference", "from 2023 to 2024" names two periods and not one long one."""
        clause = self._clause
        has_names = any(len(named.values) > 1 for named in clause.all(Named))
        asks = (self._move and not (self._move.is_comparative and has_names)) or (
            clause.cues("compare") and not has_names and len(show.columns) == 1
        )
        return bool(asks) and not _timeline(show) and not clause.has(Window, Earlier)

    def _in_period(self, show: Show, period: Period) -> Show:
        """A comparison with the period before, or the year before, follows the period."""
        change, was = step_in(show, Change), show.scope.period
        moved = replace(show, scope=replace(show.scope, period=period))
        if not (change and was and (old := change.old.period)) or period == was:
            return moved
        if change.new != EVERYTHING or self._versus or was.start <= EARLIEST:
            return moved if self._versus else without_steps(moved, Change)
        if periods.a_year_before(was, self._context.noting_apart()).start == old.start:
            return self._over_time(moved, periods.a_year_before(period, self._context))
        if (change.whole or old).end == was.start and period.start != old.start:
            return self._over_time(moved, periods.before(period, self._calendar, self._unit))
        return without_steps(moved, Change)

    def _anchored(self, show: Show, earlier: Earlier) -> Show:
        """With no period of its own, "vs last year" is about this year so far."""
        if show.scope.period:
            return show
        unit = earlier.of or earlier.unit
        if unit is None:
            raise periods.which_period("Which period should I start from?", self._clause, self._calendar)
        self._unit = unit
        self._context.notes.append(
            f"No period was named, so this is the {unit.replace('fiscal', 'fiscal year')} so far."
        )
        return replace(show, scope=replace(show.scope, period=self._calendar.around(unit, self._calendar.today)))

    def _earlier(self, show: Show, earlier: Earlier) -> Period:
        assert show.scope.period
        return periods.earlier_than(show.scope.period, earlier, self._context, self._unit)

    def _moved_back(self, show: Show, earlier: Earlier) -> Show:
        if show.scope.period:
            return self._in_period(show, self._earlier(show, earlier))
        if earlier.unit is None or earlier.of or earlier.count != 1:
            raise periods.which_period("Which period should I start from?", self._clause, self._calendar)
        return self._in_period(show, self._calendar.around(earlier.unit, self._calendar.today, -1))

    def _over_time(self, show: Show, other: Period, *, is_whole: bool = False) -> Show:
        """The later period against the earlier, whichever was named first."""
        assert show.scope.period
        old, new = sorted((show.scope.period, other), key=lambda period: (period.start, period.end))
        if old.start < new.start and new.end <= old.end and days_in(new) == 1:
            raise Unfit  # "Oct 24" is then more likely a month of 2024.
        if (old.start <= EARLIEST) != (new.start <= EARLIEST):
            raise Unfit
        whole = None
        if not is_whole:
            days = self._context.vocabulary.days((leaf.name for leaf in leaves_of(show.columns)), self._calendar.today)
            new, old, whole = periods.like_for_like(new, old, days and days[1], self._calendar)
        if (
            (before := step_in(show, Change))
            and before.new.keep
            and before.old.keep
            and before.new.keep[0].axis == before.old.keep[0].axis
        ):
            # Two names that were compared become two rows.
            axis = before.new.keep[0].axis
            both = Scope(keep=(Names(axis, (*before.new.kept(axis), *before.old.kept(axis))),))
            show = with_rows(replace(show, scope=show.scope.narrowed(both)), (axis, *show.axes))
        if (along := step_in(show, Along)) and along.course == "change":
            show = without_steps(show, Along)
        return with_step(
            replace(show, scope=replace(show.scope, period=new)),
            Change(show.columns[0], Scope(period=old), whole=whole),
        )

    def _against(self, show: Show, side: Clause) -> Show:
        assert self._versus
        figure, own = operand(self._versus, self._context), figures_of(show)
        other = names_in(side)
        spans, earlier = periods.spans_of(side, self._context, show.scope.period), side.first(Earlier)
        if len(spans) + bool(earlier) > 1 or side.cues("summary"):
            raise Unfit
        is_another_figure = figure is not None and figure not in own
        if is_another_figure or side.has(Ref):
            return self._two_measures(show, side, figure)
        if side.cues("others") and len(axes := [names.axis for names in show.scope.keep[-1:]]) == 1:
            return with_rows(replace(show, scope=show.scope.without(*axes)), tuple(dict.fromkeys((*axes, *show.axes))))
        if not (other.keep or side.cues("overall")):
            if not (spans or earlier):
                raise Unfit
            show = self._anchored(show, earlier) if earlier else self._present(show, spans[0])
            assert show.scope.period
            old = (
                self._earlier(show, earlier)
                if earlier
                else periods.baseline(show.scope.period, self._unit, spans[0], self._context)
            )
            return self._over_time(show, old, is_whole=bool(spans and spans[0].is_whole))
        if earlier and not show.scope.period:
            raise Unfit
        period = periods.period_of(spans[0]) if spans else self._earlier(show, earlier) if earlier else None
        if period and not show.scope.period:
            raise Unfit
        return self._two_scopes(show, replace(other, period=None if period == show.scope.period else period), side)

    def _present(self, show: Show, span: Span) -> Show:
        """With one period named, the other is the current one of its kind."""
        if show.scope.period:
            return show
        named = periods.period_of(span)
        unit = periods.unit_of(named, self._calendar)
        if unit is None or (present := self._calendar.around(unit, self._calendar.today)) == named:
            raise periods.which_period("Which period should I compare that with?", self._clause, self._calendar)
        self._unit = unit
        self._context.notes.append(
            f"Only one period was named, so it is compared with this {unit.replace('fiscal', 'year')}."
        )
        return replace(show, scope=replace(show.scope, period=present))

    def _two_measures(self, show: Show, side: Clause, figure: Expr | None) -> Show:
        has_its_own_scope = side.has(Named, When, Earlier) and not _repeats(side, show, self._context)
        if has_its_own_scope or side.has(Ref) or not figure:
            raise Unfit
        return side_by_side(replace(show, columns=(*show.columns, figure)), self._context)

    def _two_scopes(self, show: Show, other: Scope, side: Clause) -> Show:
        scope, before = show.scope, step_in(show, Change)
        if before and before.new.keep:
            scope = scope.narrowed(before.new)
        axes = [names.axis for names in other.keep if scope.kept(names.axis)]
        if not axes:  # Then the other side stands against the name that came last.
            axes = [names.axis for names in scope.keep[-1:]]
        if not axes or any(names.axis in show.axes and not scope.kept(names.axis) for names in other.keep):
            raise Unfit
        new = Scope(keep=tuple(names for names in scope.keep if names.axis in axes))
        show = with_rows(
            replace(show, scope=scope.without(*axes)),
            tuple(axis for axis in show.axes if axis not in axes),
            layers_of(show.rows) if set(axes).isdisjoint(show.axes) else [],
        )
        return with_step(show, Change(show.columns[0], other, new))

    def _step_by(self, show: Show, name: str) -> Show:
        """Month over month is a trend within a longer period, and otherwise one month against the one before."""
        unit: Unit = next(grain for grain in GRAINS if grain == name)
        period, timeline, calendar = show.scope.period, _timeline(show), self._calendar
        is_finer = timeline in GRAINS and GRAINS.index(timeline) < GRAINS.index(unit)
        if period is None and (is_finer or (self._clause.subjects and not timeline)):
            period = calendar.around(unit, calendar.today, 0 if is_finer else -1)
            self._context.notes.append(f"No period was named, so this is {'this' if is_finer else 'last'} {unit}.")
        if period and (is_finer or days_in(period) <= days_in(calendar.around(unit, period.start)) + 1):
            show = replace(show, scope=replace(show.scope, period=period))
            return self._over_time(show, self._earlier(show, Earlier(unit, is_same=True)))
        axes = (
            *(axis for axis in show.axes if axis not in TIMELINES),
            timeline if timeline and unit == "year" else unit,
        )
        return with_step(
            with_rows(without_steps(show, Change), axes, layers_of(show.rows) if axes == show.axes else []),
            Along("change", show.columns[0]),
        )

    def _unnamed(self, show: Show, span: Span | None) -> Show:
        """A comparison that has no "vs": of the two names or measures in the clause, or with the period before."""
        clause, move = self._clause, self._move
        if not (move or clause.cues("compare")):
            return show
        pair = next((named for named in clause.all(Named) if named.keep and len(named.values) == 2), None)
        compares = clause.cues("compare") or bool(move and move.is_comparative)
        if compares and pair:
            new, old = (Scope(keep=(Names(pair.axis, (value,)),)) for value in pair.values)
            show = with_rows(
                replace(show, scope=show.scope.without(pair.axis)),
                tuple(axis for axis in show.axes if axis != pair.axis),
            )
            return with_step(show, Change(show.columns[0], old, new))
        if compares and len(show.columns) == 2 and not step_in(show, Change):
            return side_by_side(show, self._context)
        along = step_in(show, Along)
        is_about_rows = any(group.axis not in TIMELINES for group in clause.subjects) and not _timeline(show)
        if along and along.course == "change" and move and is_about_rows:
            show = without_steps(show, Along)
        if (
            move is None
            or step_in(show, Change)
            or step_in(show, Along)
            or (move.is_comparative and show.axes and not span and not clause.cues("whether"))
        ):
            if clause.cues("compare") and not (show.axes or step_in(show, Change) or len(show.columns) > 1):
                raise (
                    periods.which_period("What should I compare that with?", clause, self._calendar)
                    if not show.scope.period
                    else Unfit("Name what to compare it with.")
                )
            return show
        if _timeline(show):
            return with_step(show, Along("change", show.columns[0]))
        return self._change_within(show, span, move)

    def _change_within(self, show: Show, span: Span | None, move: Move) -> Show:
        clause, calendar, period, notes = self._clause, self._calendar, show.scope.period, self._context.notes
        is_explained = clause.cues("why", "overview")
        needs_two = bool(clause.has(Rank, Bound) or is_explained or clause.subjects)
        has_a_way = move.direction != "any"
        since = span.since if span else None
        if (
            since
            and (needs_two or has_a_way)
            and (unit := periods.unit_of(since, calendar)) not in (None, "day")
            and unit
        ):
            # "Has it grown since May" sets the latest month against May, a whole one if there is one.
            present = calendar.around(unit, calendar.today)
            if since.start >= present.start:
                raise Unfit("Name an earlier period to compare that with.")
            latest = present if since.end == present.start else shifted(present, -1, unit)
            notes.append(
                f"It is compared with {'this' if latest == present else 'last'} {unit.replace('fiscal', 'year')}."
            )
            return self._over_time(replace(show, scope=replace(show.scope, period=latest)), since)
        if period and (periods.unit_of(period, calendar) or needs_two or has_a_way) and not since:
            notes += [] if is_explained else ["It is compared with the period just before."]
            return self._over_time(show, periods.before(period, calendar, self._unit))
        stepped = next(
            (
                _timeline(last)
                for last in self._context.last
                if (along := step_in(last, Along)) and along.course == "change"
            ),
            None,
        )
        if not period and stepped in GRAINS and needs_two:
            unit = next((grain for grain in GRAINS if grain == stepped), "month")
            notes.append(f"No period was named, so this is last {unit} against the {unit} before.")
            show = replace(show, scope=replace(show.scope, period=calendar.around(unit, calendar.today, -1)))
            return self._over_time(show, calendar.around(unit, calendar.today, -2))
        if not needs_two:
            if move.is_comparative:
                raise Unfit
            show = with_rows(show, (*show.axes, periods.grain_for(period)))
            return with_step(show, Along("change", show.columns[0])) if has_a_way else show
        if period:
            raise Unfit('I need two periods to measure that change, as in "last month vs January".')
        raise periods.which_period("Over which period? I will compare it with the one before.", clause, calendar)


def side_by_side(show: Show, context: Context) -> Show:
    """Two measures in one unit are also subtracted."""
    units = {unit_of(column, context.vocabulary.registry) for column in show.columns}
    return replace(show, columns=(Arith("-", *show.columns),)) if len(show.columns) == 2 and len(units) == 1 else show


def _repeats(side: Clause, show: Show, context: Context) -> bool:
    same_period = all(span.period == show.scope.period for span in periods.spans_of(side, context))
    return same_period and not side.has(Earlier) and all(names in show.scope.keep for names in names_in(side).keep)


def _timeline(show: Show) -> str | None:
    return next((axis for axis in show.axes if axis in TIMELINES), None)
