"""Asks the teams for what a "why" searches, within a fixed number of queries.

The first round takes both sides of the change by each dimension. If some rows look odd, a second round takes each of
those by other dimensions. No figure is kept between rounds, so the second asks for the first one's figures again.
"""

from dataclasses import dataclass
from math import isclose

from postroom.plans.context import Context
from postroom.plans.explaining import drivers
from postroom.plans.explaining.cells import Breakdown, Cell, Evidence
from postroom.plans.explaining.drivers import MOST_LEADS, Inside, Lead
from postroom.plans.explaining.readouts import Readout
from postroom.plans.explaining.terms import terms_of
from postroom.plans.explaining.timelines import Timelines
from postroom.plans.figures import Frame, Series
from postroom.schemas.plan import Change, Names, Scope, leaves_of
from postroom.schemas.query import MAX_ROWS, MAX_TASK_ROWS

MOST_DIMENSIONS = 12
MOST_PARTNERS = 7
"""How many other dimensions a lead is cut by."""
_IN_A_ROUND = 5 + 2 * MOST_DIMENSIONS
"""Both totals, all of the earlier period, the history and the timeline; and both sides by each dimension."""
MOST_QUERIES = 2 * _IN_A_ROUND + MOST_LEADS * (1 + 2 * MOST_PARTNERS)
_MOST_FIGURES = 40_000
"""Of all the dimensions together, so that the replies fit in one record."""
_MOST_NAMES_OF_A_PARTNER = 200
"""A pair with a dimension of more names is found from that dimension's own lead."""


@dataclass(frozen=True)
class Cut:
    """Both sides of the change by one dimension."""

    axis: str
    old: Readout
    new: Readout

    @property
    def is_whole(self) -> bool:
        return self.old.is_whole and self.new.is_whole

    def breakdown(self, *, needs_both: bool = False) -> Breakdown:
        old, new = self.old.amounts(), self.new.amounts()
        keys = [key for key in old | new if not needs_both or (key in old and key in new)]
        sides = ((key, old.get(key, (0.0, 0.0)), new.get(key, (0.0, 0.0))) for key in keys)
        return Breakdown((self.axis,), {key: Cell(was[0], now[0], was[1], now[1]) for key, was, now in sides})


class Survey:
    def __init__(self, change: Series, axes: tuple[str, ...], context: Context) -> None:
        assert isinstance(change.expr, Change)
        self._change, self._context, self.figure = change, context, change.expr.of
        self.terms = terms_of(self.figure, context.registry)
        self.frames = change.parts["old"].frame, change.parts["new"].frame
        self.totals = [Readout(self.figure, frame, context) for frame in self.frames]
        self.open_dimensions = self._open_dimensions()
        self.dimensions = list(axes) or self.open_dimensions
        self.unsearched = dict.fromkeys(self.dimensions[MOST_DIMENSIONS:], "beyond the cap")
        self.cuts: dict[tuple[Lead | None, str], Cut] = {}
        self.singles: list[Breakdown] = []
        self.inside: Inside = {}
        self.awaits_pairs = False
        self._overlapping: set[str] = set()

        leads, partners, crowded = (context.recalled((name, change.expr), change.frame) for name in _NOTES)
        self.unsearched |= dict.fromkeys(crowded or (), "crowded")
        breakdowns = 2 * len(self.terms.figures) * len(self.dimensions[:MOST_DIMENSIONS])
        self._limit = min(MAX_TASK_ROWS, max(MAX_ROWS, _MOST_FIGURES // max(breakdowns, 1)))
        self.whole = self._whole()
        self.timelines = Timelines(change, context)
        for axis in self._searchable():
            self._take(axis)
        if leads is not None:
            for lead in zip(leads[::2], leads[1::2], strict=True):
                self._follow(lead, [axis for axis in partners or () if axis != lead[0]][:MOST_PARTNERS])
        elif self.whole and not axes:
            self._note_leads(self.whole)

    def adds_up(self, axis: str) -> bool:
        """Whether the rows of this dimension make up the whole, on both sides."""
        return axis not in self._overlapping

    def _frame_in(self, frame: Frame, lead: Lead | None) -> Frame:
        return self._context.enter(frame, Scope(keep=(Names(lead[0], (lead[1],)),))) if lead else frame

    def _open_dimensions(self) -> list[str]:
        """Those that all its measures have, and that neither side is held to one name of. The widest come first."""
        registry, (old, new) = self._context.registry, (frame.scope for frame in self.frames)
        first, *others = (registry.dimensions_of(leaf.name) for leaf in leaves_of(self.figure))
        shared = [axis for axis in first if all(axis in each for each in others)]
        free = [axis for axis in shared if old.kept(axis) == new.kept(axis) and len(new.kept(axis)) != 1]
        return sorted(free, key=lambda axis: sum(axis in registry.levels_below(other) for other in free))

    def _searchable(self) -> list[str]:
        return [axis for axis in self.dimensions if axis not in self.unsearched]

    def _whole(self) -> Cell | None:
        """None if there is nothing to search for: no change, no data on one side, or a ratio of a negative amount."""
        change = self._change.parts["amount"].at(())
        if not (change and change.value and all(each.is_whole for each in self.totals)):
            return None
        (old, old_weight), (new, new_weight) = (each.amounts().get((), (0.0, 0.0)) for each in self.totals)
        is_sound = self.terms.bottom is None or min(old_weight, new_weight) > 0
        return Cell(old, new, old_weight, new_weight) if is_sound else None

    def _cut(self, lead: Lead | None, axis: str) -> Cut:
        frames = (self._frame_in(frame, lead)._replace(axes=(axis,)) for frame in self.frames)
        sides = (Readout(self.figure, frame, self._context, limit=self._limit) for frame in frames)
        return self.cuts.setdefault((lead, axis), Cut(axis, *sides))

    def _take(self, axis: str) -> None:
        cut = self._cut(None, axis)
        if not cut.is_whole:
            self.unsearched[axis] = "crowded" if cut.old.is_crowded or cut.new.is_crowded else "absent"
        elif self.whole:
            is_a_sum = self.terms.add_up(self._context.registry)
            breakdown = cut.breakdown(needs_both=not is_a_sum)
            if not (is_a_sum and _make_up(breakdown, self.whole)):
                self._overlapping.add(axis)
            if self.terms.bottom and not self.adds_up(axis):
                self.unsearched[axis] = "overlapping"
            elif not self._only_tells_the_sides_apart(breakdown):
                self.singles.append(breakdown)

    def _only_tells_the_sides_apart(self, breakdown: Breakdown) -> bool:
        """Between two regions, every store is on one side only."""
        old, new = (frame.scope for frame in self.frames)
        is_shared = (cell.old and cell.new for key, cell in breakdown.cells.items() if key != (None,))
        return old.keep != new.keep and not any(is_shared)

    def _note_leads(self, whole: Cell) -> None:
        singles = [each for each in self.singles if self.adds_up(each.axes[0])]
        leads, by_promise = drivers.leads(Evidence(whole, singles, self.timelines.a_week_apart()))
        if len(singles) < 2 or not leads:
            return
        self.awaits_pairs = True
        names = {each.axes[0]: len(each.cells) for each in singles}
        partners = [axis for axis in by_promise if names[axis] <= _MOST_NAMES_OF_A_PARTNER]
        crowded = [axis for axis, why in self.unsearched.items() if why == "crowded"]
        notes = [each for lead in leads for each in lead], partners, crowded
        for name, note in zip(_NOTES, notes, strict=True):
            self._context.note((name, self._change.expr), self._change.frame, note)

    def _follow(self, lead: Lead, partners: list[str]) -> None:
        self.timelines.follow(lead, self._frame_in(self.frames[1], lead))
        cuts = [self._cut(lead, axis) for axis in partners]
        searched = {each.axes[0] for each in self.singles if self.adds_up(each.axes[0])}
        self.inside[lead] = [cut.breakdown() for cut in cuts if cut.is_whole and {cut.axis, lead[0]} <= searched]


_NOTES = ("leads", "partners", "crowded")
"""What the first round tells the second, in names alone."""


def _make_up(breakdown: Breakdown, whole: Cell) -> bool:
    """A team may have rounded each row to cents."""
    summed = Cell.sum(breakdown.cells.values())
    slack = min(0.005 * len(breakdown.cells), 0.5)
    return all(isclose(own, wanted, rel_tol=1e-9, abs_tol=slack) for own, wanted in zip(summed, whole, strict=True))
