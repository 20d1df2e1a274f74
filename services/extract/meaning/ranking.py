"""Builds a ranking: the figure that it goes by, from which end, how many rows it keeps, and within what."""

from dataclasses import dataclass, replace

from postroom.plans.units import is_better_higher
from postroom.schemas.plan import EVERYTHING, All, Along, Arith, Change, End, Expr, Over, Share, Show, Top, leaves_of
from postroom.schemas.query import Comparator
from postroom.services.extract.grammar.phrases import Against, Cue, Group, Move, Rank, Term, When
from postroom.services.extract.meaning.clause import Clause, Context, Doubt, Unfit
from postroom.services.extract.meaning.columns import figure_of, step_of
from postroom.services.extract.meaning.grouping import is_a_record, timeline_in
from postroom.services.extract.meaning.terms import target_of


def moved_figure(show: Show) -> Expr | None:
    """The first column, if it is a change."""
    return show.columns[0] if _is_a_change(show.columns[0]) else None


def _is_a_change(column: Expr) -> bool:
    match column:
        case Change() | Along(course="change") | Arith(operator="-"):
            return True
    return False


def way_of(move: Move, show: Show, context: Context) -> Comparator:
    """How a change in that direction compares with zero."""
    if move.direction in ("better", "worse"):
        is_up = (move.direction == "better") == is_better_higher(show.columns[0], context.vocabulary.registry)
    else:
        is_up = move.direction != "down"
    return ">" if is_up else "<"


def _opposite(end: End) -> End:
    return "high" if end == "low" else "low"


@dataclass(frozen=True)
class Ranking:
    show: Show
    clause: Clause
    context: Context
    figure: Expr | None
    """What the clause says to rank by."""
    before: Top | None
    """The last question's ranking."""

    def top(self, rank: Rank | None) -> Top:
        before, axes = self.before, self.show.axes
        if rank is None:
            return self._by_another_figure()
        if self.clause.cues("resized"):
            if before is None:
                raise Unfit
            return replace(before, limit=rank.limit)
        subject = self._subject()
        by, end = self._order(rank)
        if rank.only_sorts and before and before.limit:
            return before if (by, end) == (before.by, before.end) else Top(All(axes), by, end)
        limit = self._limit(rank, subject)
        per = self._per(rank, subject, limit)
        return Top(All(axes), by, end, limit, rank.place - 1, per if limit and len(axes) > 1 else None)

    @property
    def _change_before(self) -> Change | None:
        """The change that the last question ranked by."""
        return self.before.by if self.before and isinstance(self.before.by, Change) else None

    def _is_relative(self, *, is_implied: bool = False) -> bool:
        was_relative = self._change_before is not None and self._change_before.relative
        return (is_implied or was_relative) and not self.clause.cues("absolute")

    def _by_another_figure(self) -> Top:
        assert self.before
        if self.figure and (change := self._change_before):
            is_relative = self.clause.cues("share") or self._is_relative()
            return replace(self.before, by=replace(change, of=self.figure, relative=is_relative))
        return replace(self.before, by=self.figure)

    def _subject(self) -> Group | None:
        groups = self.clause.subjects or self.clause.groups("noun", "all", "by", "per", "each")
        return next((group for group in groups if group.axis in self.show.axes), None)

    def _limit(self, rank: Rank, subject: Group | None) -> int | None:
        said = rank.limit or (subject.count if subject else None)
        if said or rank.only_sorts:
            return said or None
        if rank.place > 1 or not self._wants_several(subject):
            return 1
        asks_anew = subject is not None and subject.role == "which" and not self.clause.cues("continues")
        return self.before.limit if self.before and not asks_anew else None

    def _wants_several(self, subject: Group | None) -> bool:
        clause = self.clause
        if subject:
            is_a_breakdown = subject.role in ("each", "per") or (subject.role == "by" and not clause.groups("each"))
            return (subject.is_plural or is_a_breakdown) and not clause.cues("one_of")
        if self.before:
            return self.before.limit != 1 and not clause.cues("one", "one_of")
        return clause.cues("several")

    def _per(self, rank: Rank, subject: Group | None, limit: int | None) -> str | None:
        """The "region" of "the top store in each region"."""
        clause, axes = self.clause, self.show.axes
        ranked = {group.axis for group in (subject, *clause.subjects) if group}
        others = [axis for axis in axes if axis not in ranked] if subject else []
        said = (group.axis for group in clause.groups("each", "per", "by") if group.axis in others)
        per = next(said, self.before.per if self.before else None)
        if self._breaks_down(per, rank) and clause.terms("shown") and not clause.groups("which"):
            raise Unfit  # "Revenue by channel for the top 2 stores" has two steps.
        if per is None and len(axes) > 1 and clause.groups("each"):
            per = clause.groups("each")[0].axis
        is_within_two = len(others) > 1 and not any(map(is_a_record, axes))
        if limit and per and is_within_two:
            raise Unfit("I can rank within each value of one dimension, but not of two.")
        return per

    def _breaks_down(self, axis: str | None, rank: Rank) -> bool:
        clause = self.clause
        places = [clause.place(group) for group in clause.groups("by") if group.axis == axis]
        if not places:
            return False
        comes_first = rank in clause.phrases and min(places) < clause.place(rank)
        return comes_first or bool(clause.terms("by"))

    def _order(self, rank: Rank) -> tuple[Expr | None, End]:
        """The figure and the end. With no figure, the rows go by their own order."""
        end, columns = rank.end, self.show.columns
        if end == "first" or end == "last":
            if not rank.only_sorts and not timeline_in(self.show.axes):
                raise Unfit
            return None, "low" if end == "first" else "high"
        column = next((each for each in columns if figure_of(each) == self.figure), columns[0])
        if self._goes_by_change(column):
            return self._order_of_change(column, rank, end)
        if rank.gauge == "speed" and not self._is_a_duration(self.figure or column):
            end = _opposite(end)
        if self._could_go_by_either(column):
            ways = [
                ("by the figure itself", self.clause.plus(Cue("by_level"))),
                ("by its change", self.clause.plus(Move("up"))),
            ]
            raise Doubt("Should I rank them by the figure, or by its change?", ways)
        return self._level(column, rank), end

    def _goes_by_change(self, column: Expr) -> bool:
        clause = self.clause
        follows_one = self._change_before is not None and not self.figure and not clause.terms("shown")
        asks_for_one = clause.has(Move) or clause.cues("compare", "drives", "absolute")
        is_its_figure = self.figure in (None, figure_of(column), column)
        return _is_a_change(column) and is_its_figure and (asks_for_one or follows_one)

    def _order_of_change(self, column: Expr, rank: Rank, end: End) -> tuple[Expr, End]:
        """The "fastest" change is the largest in percent, and the "biggest fall" is the lowest change."""
        is_speed, move = rank.gauge == "speed", self.clause.first(Move)
        if isinstance(column, Change):
            column = replace(column, relative=self._is_relative(is_implied=is_speed or self.clause.cues("share")))
        if is_speed:
            end = _opposite(end)
        if move and end in ("high", "low") and way_of(move, self.show, self.context) == "<":
            end = _opposite(end)
        return column, end

    def _is_a_duration(self, figure: Expr) -> bool:
        return self.context.vocabulary.gauge(target_of(leaves_of(figure)[0])) == "duration"

    def _could_go_by_either(self, column: Expr) -> bool:
        """After a comparison of two periods, a bare "top 3" does not say of what."""
        clause = self.clause
        is_over_time = isinstance(column, Change) and column.old.period is not None
        says_more = clause.has(Term, When, Against) or bool(clause.subjects) or clause.cues("by_level")
        return is_over_time and not (self.figure or self.before or says_more)

    def _level(self, column: Expr, rank: Rank) -> Expr:
        """What to rank by, when it is no change."""
        clause, before = self.clause, self.before
        if self.figure:
            return self._as_shown(column) if figure_of(column) == self.figure else self.figure
        picks_one = clause.cues("one") or (rank.limit == 1 and not clause.subjects)
        keeps_its_order = not self._change_before and (picks_one or not clause.terms("shown"))
        if before and before.by and keeps_its_order:
            return before.by
        column = column.of if isinstance(column, Change | Along) else column
        return column.of if isinstance(column, Share) and column.part == EVERYTHING else column

    def _as_shown(self, column: Expr) -> Expr:
        """A figure that is shown as an average, or asked for as a share, is ranked as one."""
        if spread := step_of(column, Over):
            return spread
        share = step_of(column, Share)
        if share and share.part != EVERYTHING and self.clause.cues("share"):
            return share
        return figure_of(column)
