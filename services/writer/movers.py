"""Claims about the rows that rose or fell the most."""

from postroom.language.display import listing
from postroom.plans.describe import join
from postroom.plans.figures import Figure, Key, Series, Table, passes
from postroom.schemas.plan import Along
from postroom.schemas.query import Direction
from postroom.services.writer.changes import Comparison, or_none
from postroom.services.writer.claims import Claim, Role
from postroom.services.writer.words import Words, size


class Movers:
    """For a table's column of changes."""

    def __init__(self, table: Table, series: Series, words: Words) -> None:
        self._table, self._series, self._words = table, series, words

    def first(self, key: Key, direction: Direction, place: str = "", role: Role = "answer") -> Claim:
        """The row at one end of the ranking. `place` is "second" and so on."""
        words, frame, comparison = self._words, self._table.frame, self._comparison(key)
        new, level = comparison.new, comparison.change.of[0]
        joint = "joint" if is_tied(self._table, self._series, key) else ""
        leads = join(words.row(frame, key), "had the", joint, place, _kind_of_move(comparison, direction))
        when = "" if isinstance(self._series.expr, Along) else words.span(new.frame.scope)
        if not (comparison.is_over_time and comparison.change.value):
            stated = words.stated(new, level, words.dates(new) if when else "")
            return Claim(f"{leads} in {words.name(new)}: {stated}{comparison.against}", role)
        subject = join(leads, "in", words.name(new), words.filters(new.frame.scope))
        # From nothing, the rise and the new figure are one and the same.
        way = "reaching" if comparison.change.of[1].is_absent else f"{comparison.movement} to"
        text = f"{subject}, {way} {join(or_none(level), when)}, from {comparison.baseline}"
        return Claim(text, role, comparison.move, "but", comparison.topic, f"{leads}, {comparison.movement}")

    def all_named(self, direction: Direction) -> Claim | None:
        """None unless they all moved over time, in the ranking's direction."""
        words, frame, keys = self._words, self._table.frame, self._table.keys
        moves = [self._comparison(key) for key in keys]
        first, sign = moves[0], 1 if direction == "desc" else -1
        if not all(each.move and each.change.value * sign > 0 for each in moves):
            return None
        new, old = first.new.frame.scope, self._series.parts["old"].frame.scope
        rows = join("the", str(len(keys)), words.row_kind(frame.axes, 2), "with the", _kind_of_move(first, direction))
        subject = join(f"{rows}s in", words.name(first.new), words.filters(new), words.span(new))
        named = [f"{words.row(frame, key)} ({first.way} {size(self._figure(key))})" for key in keys]
        return Claim(f"{subject}, compared with {words.period(old)}, were {listing(named)}", topic=first.topic)

    def both_ends(self, rises_first: bool) -> list[Claim]:
        """The largest rise and the largest fall of all the table's rows, as details."""
        changes = {key: figure.value for key in self._table.keys if (figure := self._series.at(key))}
        if len(changes) < 2 or not self._comparison(next(iter(changes))).is_over_time:
            return []
        top, bottom = max(changes, key=changes.__getitem__), min(changes, key=changes.__getitem__)
        rise = [self.first(top, "desc", role="detail")] if changes[top] > 0 else []
        fall = [self.first(bottom, "asc", role="detail")] if changes[bottom] < 0 else []
        return [*rise, *fall] if rises_first else [*fall, *rise]

    def _comparison(self, key: Key) -> Comparison:
        comparison = Comparison.of(self._series, key, self._words)
        assert comparison, "a row is ranked by its change only if it has one"
        return comparison

    def _figure(self, key: Key) -> Figure:
        return self._series.at(key) or self._comparison(key).change


def is_tied(table: Table, ranking: Series, key: Key) -> bool:
    return bool(rivals(ranking, key, table.contenders))


def rivals(ranking: Series, key: Key, keys: list[Key]) -> list[Key]:
    """The others that have the same figure."""
    own = ranking.found(key)
    others = ((other, ranking.found(other)) for other in keys if other != key)
    return [other for other, figure in others if own and figure and passes(figure.value, "=", own.value)]


def _kind_of_move(comparison: Comparison, direction: Direction) -> str:
    """When every row moved the other way, the first of the ranking is the one that moved least."""
    change, is_descending = comparison.change.value, direction == "desc"
    percentage = "percentage" if comparison.is_in_percent else ""
    if not comparison.is_over_time:
        return join("highest" if is_descending else "lowest", percentage, "difference")
    if change == 0:
        return "smallest change"
    return join(
        "largest" if (change > 0) == is_descending else "smallest", percentage, "rise" if change > 0 else "fall"
    )
