"""The rows that a "why" shows, and all the others as one, so that their contributions add up to the change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import fsum

from postroom.plans.explaining.cells import Breakdown, Cell, contribution
from postroom.plans.explaining.survey import Survey
from postroom.plans.figures import Figure, Key, change_in_percent, derived, divide, subtract

Row = dict[str, str | None]


@dataclass(frozen=True)
class Part:
    row: Row
    """Empty for all the others."""
    old: Figure | None
    new: Figure | None
    change: Figure | None
    percent: Figure | None
    contribution: Figure | None = None
    """To the whole change. There is none unless the rows add up."""
    share: Figure | None = None
    weights: tuple[Figure, ...] = ()
    """Its share of a ratio's denominator on each side."""
    outside: Row | None = None
    """An earlier part, whose records it leaves out."""

    def figures(self) -> Iterator[Figure]:
        own = self.old, self.new, self.change, self.percent, self.contribution, self.share
        return filter(None, (*own, *self.weights))


class Parts:
    """Takes rows out of the whole, one by one."""

    def __init__(self, survey: Survey, whole: Cell, change: Figure) -> None:
        self._survey, self._whole, self._change = survey, whole, change
        self._left, self._adds_up = whole, True
        self.taken: list[Part] = []

    def take(self, breakdown: Breakdown, key: Key, outside: Row | None = None) -> Part:
        row, cell = dict(zip(breakdown.axes, key, strict=True)), breakdown.cells[key]
        self._left = self._left.minus(cell)
        self._adds_up &= all(map(self._survey.adds_up, breakdown.axes))
        part = replace(self._remainder(row, cell), outside=outside) if outside else self._as_delivered(row)
        self.taken.append(self._contributing(part, cell) if self._adds_up else part)
        return self.taken[-1]

    def rest(self) -> Part | None:
        """None if no record is left, or if the rows do not add up."""
        if not (self.taken and self._adds_up and any(self._left)):
            return None
        return self._contributing(self._remainder({}, self._left), self._left)

    def together(self, parts: list[Part]) -> tuple[Figure, Figure] | None:
        """Their contributions added up, and that as a share of the change."""
        amounts = [part.contribution for part in parts if part.contribution]
        if len(amounts) < 2:
            return None
        total = derived("sum", fsum(each.value for each in amounts), self._change.unit, *amounts)
        share = total and divide("share", replace(total, by={}), self._change, "percent")
        return (share.of[0], share) if share else None

    def _as_delivered(self, row: Row) -> Part:
        *within, (axis, name) = row.items()
        cut = self._survey.cuts[(within[0][0], within[0][1] or "") if within else None, axis]
        old, new = (figure and replace(figure, by=row) for figure in (cut.old.figure((name,)), cut.new.figure((name,))))
        return Part(row, old, new, subtract(new, old), change_in_percent(new, old))

    def _remainder(self, row: Row, cell: Cell) -> Part:
        """No team sent these figures: they are what is left when others are taken away."""
        values = map(self._survey.totals[0].value, (cell.old, cell.new), (cell.old_weight, cell.new_weight))
        old, new = (
            None if value is None else replace(side, kind="rest", value=value, by=row, of=())
            for side, value in zip(reversed(self._change.of), values, strict=True)
        )
        change, percent = (
            each and replace(each, kind=f"rest_{each.kind}")
            for each in (subtract(new, old), change_in_percent(new, old))
        )
        return Part(row, old, new, change, percent)

    def _contributing(self, part: Part, cell: Cell) -> Part:
        whole, (new, old) = self._whole, self._change.of
        value = contribution(cell, whole) if whole.rates else cell.new - cell.old
        amount = replace(self._change, kind="contribution", value=value, by=part.row, of=())
        part = replace(part, contribution=amount, share=divide("share", amount, self._change, "percent"))
        if not whole.rates:
            return part
        sides = (old, cell.old_weight / whole.old_weight), (new, cell.new_weight / whole.new_weight)
        weights = (replace(side, kind="weight", value=own, unit="percent", by=part.row, of=()) for side, own in sides)
        return replace(part, weights=tuple(weights))
