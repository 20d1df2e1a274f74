"""Sentences about one row: the one that leads a ranking, or moved the most."""

from postroom.language.describe import ordinal
from postroom.language.display import listing
from postroom.plans.describe import join
from postroom.plans.figures import Figure, Key, Series, Table, passes
from postroom.schemas.axes import RecordAxis, is_of_dates
from postroom.schemas.plan import Along, Change, Share
from postroom.schemas.query import Direction
from postroom.services.writer.changes import against, since_last_row
from postroom.services.writer.conditions import conditions
from postroom.services.writer.shapes import counts_records, lists_records, ranking_of, subject_of
from postroom.services.writer.words import Words, capital, shown


class Leaders:
    def __init__(self, table: Table, words: Words) -> None:
        self._table, self._frame, self._words = table, table.frame, words
        self._top, self._conditions = ranking_of(table), conditions(table, words)
        self._place = ordinal(self._top.skip + 1) if self._top and self._top.skip else ""

    def leader(self, ranking: Series, direction: Direction) -> list[str]:
        """Nothing if no named row has a figure."""
        keys = self._table.keys if self._top else _highest_first(ranking, self._table.keys)
        key = next((key for key in keys if None not in key or lists_records(self._frame)), None)
        if key is None or not (figure := ranking.found(key)):
            return []
        if "amount" in ranking.parts:
            return [self.mover(ranking, key, direction)]
        if self._table.total_rows == 1:
            return [self._only(ranking, key)]
        joint = "joint" if self._is_tied(ranking, key, figure) else ""
        if (table := self._records_counted(ranking)) and not (joint or self._place):
            return [self._commonest(table, key, figure, direction)]
        # Among shares of one whole, the largest share is the largest part.
        said = ranking.parts["part"] if isinstance(ranking.expr, Share) and ranking.expr.across else ranking
        subject = self._subject(ranking, key, follows_nameless=key != keys[0])
        extreme = join(joint, self._place, self._words.extreme(said, direction))
        claim = join(subject, "had the", extreme, self._words.scope_of_rows(said.frame))
        return [f"{claim}{self._figures(said, key)}."]

    def mover(self, series: Series, key: Key, direction: Direction) -> str:
        words, change = self._words, series.parts["amount"].at(key)
        assert change, "a row is ranked by its change only if it has one"
        new = series.parts.get("new") or series.parts["of"]
        is_relative = isinstance(series.expr, Change) and series.expr.relative and series.parts["percent"].at(key)
        claim = join(
            capital(words.row(self._frame, key)),
            "had the",
            self._place,
            _kind_of_move(series, change, direction),
            "in",
            words.name(new),
            "in percent" if is_relative else "",
            words.filters(new.frame.scope),
        )
        level = words.amount(change.of[0])
        if isinstance(series.expr, Along):
            return f"{claim}: {level}{since_last_row(series, key, words)}."
        return f"{claim}: {join(level, words.when(new.frame.scope))}{against(series, key, words)}."

    def figures_of(self, key: Key) -> str:
        """To end a sentence that names the row: ", where revenue came to USD 5"."""
        clauses = self._clauses(key, self._table.columns)
        link = "when" if all(map(is_of_dates, self._frame.axes)) else "where"
        return f", {link} {clauses}" if clauses else ""

    def _only(self, ranking: Series, key: Key) -> str:
        words, scope = self._words, subject_of(ranking).frame.scope
        only = join("The only", words.row_kind(self._frame.axes), self._conditions or "with data", words.scope(scope))
        return f"{only} was {words.row(self._frame, key)}{self.figures_of(key)}."

    def _is_tied(self, ranking: Series, key: Key, figure: Figure) -> bool:
        rivals = (ranking.found(other) for other in self._table.contenders if other != key)
        return any(rival and passes(rival.value, "=", figure.value) for rival in rivals)

    def _records_counted(self, ranking: Series) -> str | None:
        """Their table, if the rows count records by one field. A measure named after the records counts them."""
        axis, *others = self._frame.axes
        if others or self._conditions or not (field := RecordAxis.named(axis)):
            return None
        is_named_after_them = self._words.name(ranking) == self._words.record_noun(field.table, 2)
        return field.table if counts_records(ranking) or is_named_after_them else None

    def _commonest(self, table: str, key: Key, count: Figure, direction: Direction) -> str:
        words, [axis] = self._words, self._frame.axes
        value = join("The", "most" if direction == "desc" else "least", "common value of", words.axis(axis))
        claim = join(value, words.scope(self._frame.scope), "was", words.cell(axis, key[0]))
        return f"{claim}, with {words.records(table, count)}."

    def _subject(self, ranking: Series, key: Key, *, follows_nameless: bool) -> str:
        """The row, and among which others it leads if those are not all."""
        words, axes = self._words, self._frame.axes
        name = words.row(self._frame, key)
        is_among_named = follows_nameless or any(map(subject_of(ranking).frame.scope.kept, axes))
        if not (is_among_named or self._conditions):
            return capital(name)
        among = join("Of the", "named" if is_among_named else "", words.row_kind(axes, 2), self._conditions)
        return f"{among}, {name}"

    def _figures(self, ranking: Series, key: Key) -> str:
        """The leader's figure, if it is among those shown, and its others unless the table is there to give them."""
        columns = self._table.columns
        column = next((each for each in columns if _shows(each, ranking)), None)
        said = ""
        if column and (figure := ranking.found(key)):
            is_a_part = isinstance(column.expr, Share) and column.expr != ranking.expr
            share = column.at(key) if is_a_part else None
            said = f", at {shown(figure)}{of_total(share)}{against(column, key, self._words)}"
        if column and len(self._table.keys) > 1:
            return said
        others = self._clauses(key, [each for each in columns if each is not column])
        return f"{said}; its {others}" if others else said

    def _clauses(self, key: Key, columns: list[Series]) -> str:
        words, by = self._words, self._top.by if self._top else None
        ranked_in = (subject_of(self._table.deciders[by]).frame if by else self._frame).scope.period
        clauses = []
        for column in columns:
            series = column if isinstance(column.expr, Share) else subject_of(column)
            if figure := series.found(key):
                when = words.when(series.frame.scope) if series.frame.scope.period != ranked_in else ""
                clauses.append(join(words.clause(series, figure), when) + against(column, key, words))
        return listing(clauses)


def of_total(share: Figure | None) -> str:
    return f" ({shown(share)} of the total)" if share else ""


def _highest_first(series: Series, keys: list[Key]) -> list[Key]:
    figures = {key: figure.value for key in keys if (figure := series.found(key))}
    return sorted(figures, key=lambda key: -figures[key])


def _shows(column: Series, series: Series) -> bool:
    return any(
        (each.expr, each.frame.scope) == (series.expr, series.frame.scope) for each in (column, subject_of(column))
    )


def _kind_of_move(series: Series, change: Figure, direction: Direction) -> str:
    """When every row moved the other way, the first of the ranking is the one that moved least."""
    parts, is_descending = series.parts, direction == "desc"
    if isinstance(series.expr, Change) and parts["new"].frame.scope.period == parts["old"].frame.scope.period:
        return f"{'highest' if is_descending else 'lowest'} difference"
    if change.value == 0:
        return "smallest change"
    is_a_rise = change.value > 0
    return f"{'largest' if is_a_rise == is_descending else 'smallest'} {'rise' if is_a_rise else 'fall'}"
