"""What a table's rows say, in sentences. The first one is the answer: the leader, the rows that passed, or a trend."""

from postroom.language.describe import ordinal
from postroom.language.display import listing
from postroom.plans.describe import join
from postroom.plans.evaluate import Evaluation
from postroom.plans.figures import Table
from postroom.plans.units import direction_of
from postroom.schemas.plan import Along, Change, Over, Top
from postroom.services.writer.conditions import conditions, conditions_in_scope
from postroom.services.writer.leaders import Leaders, of_total
from postroom.services.writer.shapes import lists_records, ranking_of, subject_of, tests_of
from postroom.services.writer.statements import rows_summed, statements, there_were
from postroom.services.writer.trends import Trend
from postroom.services.writer.words import Words, sentence, shown

_MOST_NAMED = 8


class Sentences:
    def __init__(self, table: Table, evaluation: Evaluation, words: Words) -> None:
        self._table, self._frame, self._keys, self._words = table, table.frame, table.keys, words
        self._column = next((column for column in table.columns if column.is_known), table.columns[0])
        self._top, self._is_tested = ranking_of(table), bool(tests_of(table))
        self._leaders, self._trend = Leaders(table, words), Trend(table, evaluation, words)

    def all(self, *, asks_why: bool) -> list[str]:
        if not self._table.is_known:
            return self.overall()
        if not self._keys:
            return self._no_rows()
        if asks_why and isinstance(self._column.expr, Change):
            return [*self.overall(), *self._main_move()]
        return self._picked() or self._breakdown()

    def overall(self) -> list[str]:
        """To follow a sentence about the rows, which has usually given the scope."""
        table, frame, words = self._table, self._frame, self._words
        if lists_records(frame) or (table.total_rows == 1 and not self._is_tested):
            return []
        if any(map(frame.scope.kept, frame.axes)):
            return statements(table.totals, words, "Taken together", with_scope=False)
        is_a_selection = self._is_tested or table.total_rows != len(self._keys)
        if is_a_selection and len(frame.axes) == 1:
            return statements(table.totals, words, f"Across all {words.row_kind(frame.axes, 2)}")
        return statements(table.totals, words, "Overall", with_scope=False)

    def _picked(self) -> list[str]:
        """For rows that were ranked or tested."""
        top = self._top
        if top and top.limit and top.by is None:
            return [self._first_or_last(top)]
        if top and top.limit and top.per:
            return [self._leaders_of_groups(top), *self.overall()]
        if self._is_tested and not (top and top.limit):
            opening = [self._passed(), *self._averages()]
        elif top and top.by:
            direction = direction_of(top.end, top.by, self._words.registry)
            opening = self._leaders.leader(self._table.deciders[top.by], direction) or [self._listed()]
        else:
            return []
        return [*opening, *self._together(), *self.overall()]

    def _breakdown(self) -> list[str]:
        frame, column = self._frame, self._column
        if frame.timeline and not lists_records(frame):
            if len(frame.axes) == 1 and self._table.total_rows == len(self._keys):
                return self._trend.of(column) or [self._listed()]
            return [self._listed(), *self.overall()]
        if isinstance(column.expr, Change):
            return self.overall() or [self._listed()]
        return [*(self._leaders.leader(column, "desc") or [self._listed()]), *self.overall()]

    def _no_rows(self) -> list[str]:
        words, top, axes = self._words, self._top, self._frame.axes
        which = conditions_in_scope(self._table, words)
        if top and top.skip and self._table.contenders:
            return [sentence("No", words.row_kind(axes), which, "came", ordinal(top.skip + 1))]
        return [sentence(there_were(0, axes, words), which)] if self._is_tested else []

    def _listed(self) -> str:
        """For rows of which no one is the answer."""
        words, frame = self._words, self._frame
        article = "the" if isinstance(self._column.expr, Along) else ""
        subject = join(article, words.names(self._table.columns), words.filters(subject_of(self._column).frame.scope))
        breakdown = listing([words.axis(axis) for axis in frame.axes])
        return sentence(
            "The table gives", subject, "by", breakdown, words.when(frame.scope), conditions(self._table, words)
        )

    def _first_or_last(self, top: Top) -> str:
        words, frame, key = self._words, self._frame, self._keys[0]
        end = "last" if direction_of(top.end, None, words.registry) == "desc" else "first"
        having = "" if lists_records(frame) else f"with {words.names(self._table.columns)}"
        row = join("The", end, words.row_kind(frame.axes), having, conditions_in_scope(self._table, words))
        return f"{row} was {words.row(frame, key)}{self._leaders.figures_of(key)}."

    def _leaders_of_groups(self, top: Top) -> str:
        assert top.by and top.per and top.limit
        words, ranking = self._words, self._table.deciders[top.by]
        kind = words.row_kind(tuple(axis for axis in self._frame.axes if axis != top.per), top.limit)
        place = ordinal(top.skip + 1) if top.skip else ""
        extreme = words.extreme(ranking, direction_of(top.end, top.by, words.registry))
        leaders = join("the", str(top.limit) if top.limit > 1 else "", kind, "with the", place, extreme)
        return sentence(
            f"For each {words.axis(top.per)}, the table gives", leaders, conditions_in_scope(self._table, words)
        )

    def _passed(self) -> str:
        """A row with no name is in the table, but is not one more of what is counted."""
        words, frame, passed = self._words, self._frame, self._table.total_rows or len(self._keys)
        named = [key for key in self._keys if None not in key or lists_records(frame)]
        count = passed - (len(self._keys) - len(named))
        rows = join(there_were(count, frame.axes, words), conditions_in_scope(self._table, words))
        if not 0 < count == len(named) <= _MOST_NAMED:
            return sentence(rows)
        names = listing([words.row(frame, key) for key in named])
        return sentence(f"{rows}:", names + (self._leaders.figures_of(named[0]) if count == 1 else ""))

    def _averages(self) -> list[str]:
        """What "above average" came to, and of which rows it is the average."""
        words, sentences = self._words, []
        for bar in (test.right for test in tests_of(self._table) if isinstance(test.right, Over)):
            series = self._table.deciders[bar]
            if series.table and not series.keys and (figure := series.at(self._keys[0])) and not figure.by:
                rows = rows_summed(series.table, figure, words)
                sentences.append(sentence(words.name(series), f"came to {shown(figure)}, over {rows}"))
        return sentences

    def _together(self) -> list[str]:
        """The sum of the rows that were picked, where they have one."""
        clauses = [self._words.clause(series, total) + of_total(share) for series, total, share in self._table.sums]
        rows = "the rows shown" if any(None in key for key in self._keys) else f"these {len(self._keys):,}"
        return [f"For {rows} together, {listing(clauses)}."] if clauses else []

    def _main_move(self) -> list[str]:
        """For "why": the row that moved most in the direction of the whole."""
        column, totals = self._column, self._table.totals
        moves = {key: figure.value for key in self._keys if None not in key and (figure := column.at(key))}
        if not (moves and totals and (whole := totals[0].at(()))):
            return []
        if whole.value > 0:
            return [self._leaders.mover(column, max(moves, key=moves.__getitem__), "desc")]
        return [self._leaders.mover(column, min(moves, key=moves.__getitem__), "asc")]
