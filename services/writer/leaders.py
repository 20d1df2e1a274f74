"""Claims about the rows that lead a ranking."""

from postroom.language.describe import ordinal
from postroom.language.display import listing
from postroom.plans.describe import join
from postroom.plans.figures import Figure, Key, Series, Table
from postroom.schemas.axes import RecordAxis
from postroom.schemas.plan import Scope, Share
from postroom.schemas.query import Direction
from postroom.services.writer.changes import against
from postroom.services.writer.claims import Claim
from postroom.services.writer.conditions import conditions
from postroom.services.writer.movers import Movers, is_tied, rivals
from postroom.services.writer.shapes import beyond, counts_records, lists_records, ranking_of, subject_of
from postroom.services.writer.words import Words, shown

MOST_LEADERS = 5
"""Of a longer ranking, a sentence names only the first."""


class Leaders:
    def __init__(self, table: Table, words: Words) -> None:
        self._table, self._frame, self._words = table, table.frame, words
        self._top, self._conditions = ranking_of(table), conditions(table, words)
        self._is_of_records = lists_records(table.frame)
        self._place = ordinal(self._top.skip + 1) if self._top and self._top.skip else ""

    def leader(self, ranking: Series, direction: Direction) -> list[Claim]:
        """Nothing if no named row has a figure."""
        keys = self._table.keys if self._top else _highest_first(ranking, self._table.keys)
        key = next(filter(self._is_named, keys), None)
        if key is None or not (figure := ranking.found(key)):
            return []
        if "amount" in ranking.parts:
            movers = Movers(self._table, ranking, self._words)
            is_plain = self._names_them_all(ranking) and not self._conditions
            return [(is_plain and movers.all_named(direction)) or movers.first(key, direction, self._place)]
        # Among shares of one whole, the largest share is the largest part.
        said = ranking.parts["part"] if isinstance(ranking.expr, Share) and ranking.expr.across else ranking
        if self._table.total_rows == 1:
            text = self._only(ranking, key)
        elif self._names_them_all(ranking):
            text = self._all_named(said, direction)
        elif (table := self._records_counted(ranking)) and not (is_tied(self._table, ranking, key) or self._place):
            text = self._commonest(table, key, figure, direction)
        else:
            text = self._first(said, key, direction, follows_nameless=key != keys[0])
        return [Claim(text, topic=said.frame.scope)]

    def figures_of(self, key: Key) -> str:
        """To end a sentence that names the row: ", with revenue of USD 5"."""
        quantities = self._quantities(key, self._table.columns)
        return f", with {quantities}" if quantities else ""

    def with_figure(self, ranking: Series, key: Key, group: str | None = None) -> str:
        """One of several rows, with its figure in the ranking if that is shown, and else with its first."""
        if (column := self._column_of(ranking)) and (figure := ranking.found(key)):
            share = self._share_beside(column, ranking, key)
            said = self._words.figure(ranking, figure) + (f", or {shown(share)} of the total" if share else "")
        else:
            said = self._quantities(key, self._table.columns[:1])
        words, frame = self._words, self._frame
        own = frame.without([group])
        outer = frame.without(own.axes)
        row = join(words.row(own, frame.key_in(own, key)), words.at_row(outer, frame.key_in(outer, key)))
        return join(row, said and f"({said})")

    def _is_named(self, key: Key) -> bool:
        return None not in key or self._is_of_records

    def _names_them_all(self, ranking: Series) -> bool:
        keys, top = self._table.keys, self._top
        is_short = bool(top and top.limit and not top.skip) and 1 < len(keys) <= MOST_LEADERS
        return is_short and all(self._is_named(key) and ranking.found(key) for key in keys)

    def _all_named(self, ranking: Series, direction: Direction) -> str:
        words, keys = self._words, self._table.keys
        among = self._among(ranking, follows_nameless=False)
        rows = join(among, "the", str(len(keys)), "" if among else words.row_kind(self._frame.axes, 2))
        names = listing([self.with_figure(ranking, key) for key in keys])
        return join(rows, "with the", self._extreme(ranking, direction), "were", names)

    def _first(self, ranking: Series, key: Key, direction: Direction, *, follows_nameless: bool) -> str:
        words, table = self._words, self._table
        tied = rivals(ranking, key, table.contenders)
        are_named = len(tied) < MOST_LEADERS and all(each in table.keys and self._is_named(each) for each in tied)
        rows = [key, *tied] if are_named else [key]
        subject = join(self._among(ranking, follows_nameless), listing([words.row(self._frame, row) for row in rows]))
        extreme = join(self._place, self._extreme(ranking, direction))
        claim = join(subject, "tied for the" if tied else "had the", extreme)
        if len(rows) == 1:
            return claim + self._figures(ranking, key)
        figure = ranking.found(key) if self._column_of(ranking) else None
        return f"{claim}, at {words.figure(ranking, figure)} each" if figure else claim

    def _only(self, ranking: Series, key: Key) -> str:
        words = self._words
        only = join("the only", words.row_kind(self._frame.axes), self._conditions or "with data")
        row = words.row(self._frame, key).removeprefix(f"{words.row_kind(self._frame.axes)} ")
        return join(only, words.scope_of(subject_of(ranking)), "was", row) + self.figures_of(key)

    def _records_counted(self, ranking: Series) -> str | None:
        """Their table, if the rows count records by one field. A measure named after the records counts them."""
        axis, *others = self._frame.axes
        if others or self._conditions or not (field := RecordAxis.named(axis)):
            return None
        is_named_after_them = self._words.name(ranking) == self._words.record_noun(field.table, 2)
        return field.table if counts_records(ranking) or is_named_after_them else None

    def _commonest(self, table: str, key: Key, count: Figure, direction: Direction) -> str:
        words, [axis] = self._words, self._frame.axes
        value = join("the", "most" if direction == "desc" else "least", "common value of", words.axis(axis))
        claim = join(value, words.scope_of(self._table.columns[0]), "was", words.cell(axis, key[0]))
        return f"{claim}, with {shown(count)} {words.record_noun(table, int(count.value))}"

    def _extreme(self, ranking: Series, direction: Direction) -> str:
        """The conditions on single records have been given with the rows: "of the orders with price above USD 5"."""
        scope = self._words.scope_of(ranking, with_conditions=not self._is_of_records)
        return join(self._words.extreme(ranking, direction), scope)

    def _among(self, ranking: Series, follows_nameless: bool) -> str:
        """Among which rows it leads, if those are not all."""
        words, axes = self._words, self._frame.axes
        kept = [len(names) for axis in axes if (names := subject_of(ranking).frame.scope.kept(axis))]
        which = join(self._conditions, words.filters(Scope(where=self._frame.scope.where)) * self._is_of_records)
        if not (kept or which):
            return f"leaving out rows with no {listing([words.axis(axis) for axis in axes], 'or')}," * follows_nameless
        rows = join("named" if follows_nameless else "", words.row_kind(axes, 2), "asked about" if kept else "")
        return join("of the", f"{kept[0]:,}" if kept and len(axes) == 1 else "", rows, which) + ","

    def _column_of(self, ranking: Series) -> Series | None:
        return next((column for column in self._table.columns if _shows(column, ranking)), None)

    def _share_beside(self, column: Series, ranking: Series, key: Key) -> Figure | None:
        return column.at(key) if isinstance(column.expr, Share) and column.expr != ranking.expr else None

    def _figures(self, ranking: Series, key: Key) -> str:
        """The leader's figure, if it is among those shown, and its others unless the table is there to give them."""
        column, said = self._column_of(ranking), ""
        if column and (figure := ranking.found(key)):
            share = self._share_beside(column, ranking, key)
            said = f", at {self._words.figure(ranking, figure)}{of_total(share)}{against(column, key, self._words)}"
        if column and len(self._table.keys) > 1:
            return said
        others = self._quantities(key, [each for each in self._table.columns if each is not column])
        return f"{said}, with {others}" if others else said

    def _quantities(self, key: Key, columns: list[Series]) -> str:
        words, by = self._words, self._top.by if self._top else None
        ranked_in = (subject_of(self._table.deciders[by]).frame if by else self._frame).scope
        quantities = []
        for column in columns:
            series = column if isinstance(column.expr, Share) else subject_of(column)
            if figure := series.found(key):
                scope = series.frame.scope
                filters = words.filters(beyond(scope, ranked_in).without(*self._frame.axes))
                when = words.dates(series) if scope.period != ranked_in.period else ""
                quantities.append(join(words.quantity(series, figure), filters, when) + against(column, key, words))
        return listing(quantities)


def of_total(share: Figure | None) -> str:
    return f" ({shown(share)} of the total)" if share else ""


def _highest_first(series: Series, keys: list[Key]) -> list[Key]:
    figures = {key: figure.value for key in keys if (figure := series.found(key))}
    return sorted(figures, key=lambda key: -figures[key])


def _shows(column: Series, series: Series) -> bool:
    return any(
        (each.expr, each.frame.scope) == (series.expr, series.frame.scope) for each in (column, subject_of(column))
    )
