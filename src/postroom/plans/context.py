"""What every step of an evaluation can use: the other steps' figures, the data's dates, and the notes for the asker."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from postroom.language.calendar import Calendar
from postroom.language.display import listing
from postroom.plans import timeline
from postroom.plans.describe import name_of
from postroom.plans.figures import Delivery, Frame, Key, Series, Source, Table
from postroom.schemas.answer import Missing
from postroom.schemas.plan import Expr, Rows, Scope, leaves_of
from postroom.schemas.query import Period
from postroom.schemas.registry import Registry


class Context(ABC):
    def __init__(self, registry: Registry, source: Source, calendar: Calendar) -> None:
        self.registry, self.source, self.calendar = registry, source, calendar
        self.lacks: list[Missing] = []
        """What was asked for and could not be worked out."""
        self.remarks: list[str] = []
        """On arithmetic that was asked for and would mean nothing."""

    @abstractmethod
    def series(self, expr: Expr, frame: Frame) -> Series:
        """The expression's figure for each of the frame's rows."""

    @abstractmethod
    def enter(self, frame: Frame, scope: Scope) -> Frame:
        """The frame inside the scope, with names in place of any nested rows."""

    @abstractmethod
    def table(self, rows: Rows, columns: tuple[Expr, ...], outer: Frame, *, may_cut: bool) -> Table:
        """The rows within each row of the outer frame. If it `may_cut`, a team need not send those that lose."""

    @abstractmethod
    def note(self, step: object, frame: Frame, names: list[str]) -> None:
        """Asks for another hop, in which the step can recall these names."""

    @abstractmethod
    def recalled(self, step: object, frame: Frame) -> list[str] | None:
        """None until a hop has noted them."""

    def dates_of(self, series: Series) -> Period | None:
        """The days for which every table behind the series has data."""
        spans = [span for leaf in leaves_of(series.expr) if (span := self.source.dates(leaf.name))]
        return Period(start=max(each.start for each in spans), end=min(each.end for each in spans)) if spans else None

    def is_short(self, series: Series, key: Key) -> bool:
        frame = series.frame
        return frame.timeline is not None and timeline.is_short(frame, key, self.dates_of(series), self.calendar.today)

    def may_combine(self, deliveries: Iterable[Delivery]) -> bool:
        """Two teams' figures are combined only when both say that they applied the one scope."""
        teams = {delivery.team for delivery in deliveries}
        doubted = sorted(teams.intersection(self.source.unconfirmed)) if len(teams) > 1 else []
        for team in doubted:
            self.lack(team, f"The {team} team's figures are not combined with others, as its scope is unconfirmed.")
        return not doubted

    def name(self, expr: Expr) -> str:
        return name_of(expr, self.registry)

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)

    def lack(self, what: str, why: str) -> None:
        if all(each.why != why for each in self.lacks):
            self.lacks.append(Missing(what=what, why=why))

    def lack_rows(self, axes: Iterable[str], expr: Expr | None) -> None:
        rows = listing([self.registry.dimension_label(axis) for axis in axes])
        what = leaves_of(expr)[0].name if expr else rows
        self.lack(what, f"There are too many rows by {rows} to work on together. Narrow the question.")
