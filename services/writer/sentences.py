"""What a table's rows say, as claims. The first one is the answer: the leader, the rows that passed, or a trend."""

from dataclasses import replace

from postroom.language.describe import ordinal
from postroom.language.display import listing
from postroom.plans.describe import join
from postroom.plans.evaluate import Evaluation
from postroom.plans.figures import Series, Table
from postroom.plans.units import direction_of, is_level
from postroom.schemas.plan import Along, Change, Leaf, Over, Top
from postroom.schemas.query import MAX_ROWS
from postroom.services.writer.claims import Claim, Role
from postroom.services.writer.conditions import conditions, conditions_in_scope, has_own_periods
from postroom.services.writer.leaders import MOST_LEADERS, Leaders, of_total
from postroom.services.writer.movers import Movers
from postroom.services.writer.shapes import has_figures, lists_records, ranking_of, subject_of, tests_of
from postroom.services.writer.statements import rows_summed, statements, there_were, totals
from postroom.services.writer.trends import Trend
from postroom.services.writer.words import Words, shown

_MOST_NAMED = 8


class Sentences:
    def __init__(self, table: Table, evaluation: Evaluation, words: Words) -> None:
        self._table, self._frame, self._keys, self._words = table, table.frame, table.keys, words
        self._column = next((column for column in table.columns if column.is_known), table.columns[0])
        self._top, self._is_tested = ranking_of(table), bool(tests_of(table))
        self._is_whole = not self._is_tested and table.total_rows == len(table.keys)
        self._leaders, self._trend = Leaders(table, words), Trend(table, evaluation, words)

    def all(self) -> list[Claim]:
        if not self._table.is_known:
            return statements(self._table.totals, self._words)
        if not self._keys:
            return self._no_rows()
        return self._picked() or self._breakdown()

    def overall(self) -> list[Claim]:
        """To follow a claim about the rows."""
        table, frame, words = self._table, self._frame, self._words
        if lists_records(frame) or (table.total_rows == 1 and not self._is_tested):
            return []
        # Over time, a level's total is only its last row.
        wholes = [each for each in table.totals if not (frame.timeline and is_level(each.expr, words.registry))]
        if any(map(frame.scope.kept, frame.axes)):
            return totals(wholes, words, "taken together", frame.axes)
        is_a_selection = not self._is_whole and len(frame.axes) == 1
        return totals(wholes, words, f"across all {words.row_kind(frame.axes, 2)}" if is_a_selection else "overall")

    def _claim(self, *words: str, role: Role = "answer") -> Claim:
        """After a sentence that names two periods, the next must say which is its own."""
        return Claim(join(*words), role, topic=None if has_own_periods(self._table) else self._frame.scope)

    def _picked(self) -> list[Claim]:
        """For rows that were ranked or tested."""
        top = self._top
        if top and top.limit and top.by is None:
            return [self._first_or_last(top)]
        if top and top.limit and top.per:
            return [self._leaders_of_groups(top), *self.overall()]
        if self._is_tested and not (top and top.limit):
            opening = [self._passed()]
        elif top and top.by:
            direction = direction_of(top.end, top.by, self._words.registry)
            opening = self._leaders.leader(self._table.deciders[top.by], direction) or self._listed()
        else:
            return []
        return [*opening, *self._together(), *self._averages(), *self.overall()]

    def _breakdown(self) -> list[Claim]:
        frame, column = self._frame, self._column
        if frame.timeline and not lists_records(frame):
            if len(frame.axes) == 1 and self._is_whole:
                return self._trend.of(column) or self._listed()
            whole = statements(self._table.totals, self._words)
            return [*whole, *self._listed("detail" if whole else "answer")]
        if isinstance(column.expr, Change):
            return self._moves()
        return [*(self._leaders.leader(column, "desc") or self._listed()), *self.overall(), *self._other_leaders()]

    def _moves(self) -> list[Claim]:
        """How the whole changed, then the row that moved most the same way, and the one that went most against it."""
        whole, ends = statements(self._table.totals, self._words), []
        if self._is_whole and len(self._keys) <= MAX_ROWS:
            fell = bool(whole and whole[0].move and whole[0].move.amount < 0)
            ends = Movers(self._table, self._column, self._words).both_ends(rises_first=not fell)
        if not whole:
            return [replace(ends[0], role="answer"), *ends[1:]] if ends else self._listed()
        return [whole[0], *ends, *whole[1:]]

    def _other_leaders(self) -> list[Claim]:
        """The table is in the order of its first column, so it does not show at a glance who leads the others."""
        if not (self._is_whole and 1 < len(self._keys) <= MAX_ROWS):
            return []
        others = (each for each in self._table.columns if each is not self._column and isinstance(each.expr, Leaf))
        return [replace(claim, role="extra") for each in others for claim in self._leaders.leader(each, "desc")]

    def _no_rows(self) -> list[Claim]:
        words, top, axes = self._words, self._top, self._frame.axes
        which = conditions_in_scope(self._table, words)
        if top and top.skip and self._table.contenders:
            place = ("came", ordinal(top.skip + 1))
            parts = (which, *place) if self._is_tested else (*place, which)
            return [self._claim("no", words.row_kind(axes), *parts)]
        return [self._claim(there_were(0, axes, words), which)] if self._is_tested else []

    def _listed(self, role: Role = "answer") -> list[Claim]:
        """For rows of which no one is the answer."""
        words, frame = self._words, self._frame
        if not (tabled := [each for column in self._table.columns for each in _tabled(column)]):
            return []
        first, breakdown = tabled[0], listing(list(map(words.axis, frame.axes)))
        subject = join("the table gives", "the" if isinstance(first.expr, Along) else "", words.names(tabled))
        when, which = words.when(frame.scope) or words.dates(first), conditions(self._table, words)
        claim = self._claim(subject, words.filters(first.frame.scope), "by", breakdown, when, which, role=role)
        return [replace(claim, brief=join(subject, "by", breakdown, which) if first.frame.scope == frame.scope else "")]

    def _first_or_last(self, top: Top) -> Claim:
        words, frame, key = self._words, self._frame, self._keys[0]
        end = "last" if direction_of(top.end, None, words.registry) == "desc" else "first"
        having = "" if lists_records(frame) else f"with {words.names(self._table.columns)}"
        place = f"{ordinal(top.skip + 1)}{' to last' if end == 'last' else ''}" if top.skip else end
        row = join("the", place, words.row_kind(frame.axes), having, conditions_in_scope(self._table, words))
        return self._claim(row, "was", words.row(frame, key) + self._leaders.figures_of(key))

    def _leaders_of_groups(self, top: Top) -> Claim:
        assert top.by and top.per and top.limit
        words, ranking, group = self._words, self._table.deciders[top.by], self._words.axis(top.per)
        kind = words.row_kind(tuple(axis for axis in self._frame.axes if axis != top.per), top.limit)
        place = ordinal(top.skip + 1) if top.skip else ""
        extreme = words.extreme(ranking, direction_of(top.end, top.by, words.registry))
        leaders = join("the", str(top.limit) if top.limit > 1 else "", kind, "with the", place, extreme)
        which = conditions_in_scope(self._table, words)
        if top.limit > 1 or len(self._keys) > MOST_LEADERS or any(None in key for key in self._keys):
            return self._claim(f"for each {group}, the table gives", leaders, which)
        names = listing([self._leaders.with_figure(ranking, key, group=top.per) for key in self._keys])
        return self._claim(f"by {group},", leaders, which, "was", names)

    def _passed(self) -> Claim:
        """A row with no name is in the table, but is not one more of what is counted."""
        words, frame, passed = self._words, self._frame, self._table.total_rows or len(self._keys)
        named = [key for key in self._keys if None not in key or lists_records(frame)]
        count = passed - (len(self._keys) - len(named))
        rows = join(there_were(count, frame.axes, words), conditions_in_scope(self._table, words))
        if 0 < count == len(named) <= _MOST_NAMED:
            names = listing([words.row(frame, key) for key in named])
            rows = f"{rows}: {names}{self._leaders.figures_of(named[0]) if count == 1 else ''}"
        return self._claim(rows)

    def _averages(self) -> list[Claim]:
        """What "above average" came to, and of which rows it is the average."""
        words, claims = self._words, []
        for bar in (test.right for test in tests_of(self._table) if isinstance(test.right, Over)):
            series = self._table.deciders[bar]
            if series.table and not series.keys and (figure := series.at(self._keys[0])) and not figure.by:
                rows = rows_summed(series.table, figure, words)
                claims.append(
                    self._claim("the", words.name(series), f"was {shown(figure)}, over {rows}", role="detail")
                )
        return claims

    def _together(self) -> list[Claim]:
        """The sum of the rows that were picked, where they have one and are not all the rows."""
        words, sums = self._words, self._table.sums
        if self._is_whole or len({series.frame.scope for series, _, _ in sums}) != 1:
            return []
        first, count = sums[0][0], len(self._keys)
        clauses = listing([words.clause(series, total) + of_total(share) for series, total, share in sums])
        has_nameless = any(None in key for key in self._keys)
        rows = "rows shown" if has_nameless else f"{count:,} {words.row_kind(self._frame.axes, count)}"
        text = f"{join('for the', rows, 'together', words.scope_of(first))}, {clauses}"
        return [Claim(text, "detail", topic=first.frame.scope, brief=f"for the {rows} together, {clauses}")]


def _tabled(series: Series) -> list[Series]:
    """What the table gives for a column: its figures or, if it has none, those that it is worked out from."""
    if has_figures(subject := subject_of(series)):
        return [subject]
    return [each for name in ("of", "left", "right") if name in subject.parts for each in _tabled(subject.parts[name])]
