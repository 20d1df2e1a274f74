"""The words that set a figure against another: ", up USD 5 (10.0%) from USD 50 in 2023"."""

from collections.abc import Hashable

from postroom.plans.describe import join
from postroom.plans.figures import Figure, Key, Series
from postroom.plans.units import is_better_higher
from postroom.schemas.plan import Along, Change
from postroom.services.writer.claims import Move
from postroom.services.writer.shapes import beyond, differ_only_in_period
from postroom.services.writer.words import Words, shown, size


class Comparison:
    """One row's figure in a change: on another scope, or along a timeline on the row before."""

    def __init__(self, series: Series, key: Key, change: Figure, words: Words) -> None:
        self._series, self._key, self._words, self.change = series, key, words, change
        self.new = series.parts.get("new") or series.parts["of"]
        self._scopes = self.new.frame.scope, series.parts.get("old", self.new).frame.scope
        self._percent = series.parts["percent"].at(key)

    @classmethod
    def of(cls, series: Series, key: Key, words: Words) -> "Comparison | None":
        """None unless the series is a change, with a figure for the row."""
        change = series.parts["amount"].at(key) if "amount" in series.parts else None
        return cls(series, key, change, words) if change else None

    @property
    def is_over_time(self) -> bool:
        new, old = self._scopes
        is_later = bool(new.period and old.period and new.period.start > old.period.start)
        return isinstance(self._series.expr, Along) or (is_later and differ_only_in_period(new, old))

    @property
    def is_in_percent(self) -> bool:
        return isinstance(self._series.expr, Change) and self._series.expr.relative and self._percent is not None

    @property
    def topic(self) -> Hashable:
        return self.new.expr, self._scopes

    @property
    def move(self) -> Move | None:
        if not (self.is_over_time and isinstance(self._series.expr, Change)):
            return None
        (new, old), words = self._scopes, self._words
        is_good = is_better_higher(self.new.expr, words.registry)
        return Move(self.change.value, (old.period, new.period), is_good)

    @property
    def movement(self) -> str:
        """For a change over time: "up USD 5 (10.0%)"."""
        return f"{self.way} {self._amount}" if self.change.value else "unchanged"

    @property
    def way(self) -> str:
        return "up" if self.change.value > 0 else "down"

    @property
    def baseline(self) -> str:
        """What it is compared with: "USD 50 in 2023", "none for Tea"."""
        (new, old), words, before, frame = self._scopes, self._words, self.change.of[1], self._series.frame
        if isinstance(self._series.expr, Along):
            where = words.at_row(frame, tuple(before.by.get(axis) for axis in frame.axes))
        elif differ_only_in_period(new, old):
            where = words.span(old)
        else:
            where = join(words.filters(beyond(old, new)) or "overall", words.span(old) * (old.period != new.period))
        return f"{or_none(before)} {where}"

    @property
    def against(self) -> str:
        """To follow the new figure."""
        if self.change.value == 0:
            return f", the same as the {self.baseline}"
        # Against none, the amount would only repeat the other figure.
        has_both = not any(side.is_absent for side in self.change.of)
        if self.is_over_time:
            return f", {self.movement if has_both else self.way} from {self.baseline}"
        if not has_both:
            return f", against {self.baseline}"
        more, less = ("more", "fewer") if self._words.counted(self.new.expr) else ("higher", "lower")
        return f", {self._amount} {more if self.change.value > 0 else less} than the {self.baseline}"

    @property
    def _amount(self) -> str:
        """What she asked for comes first."""
        if self._percent is None:
            return size(self.change)
        first, second = (self._percent, self.change) if self.is_in_percent else (self.change, self._percent)
        return f"{size(first)} ({size(second)})"


def against(series: Series, key: Key, words: Words) -> str:
    """Empty unless the series is a change between two scopes, with a figure for the row."""
    comparison = Comparison.of(series, key, words) if isinstance(series.expr, Change) else None
    return comparison.against if comparison else ""


def or_none(figure: Figure) -> str:
    return "none" if figure.is_absent else shown(figure)
