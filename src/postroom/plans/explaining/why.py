"""Works out where a change lies: its drivers, what a ratio's mix did, when it began, and whether it is usual."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from heapq import nlargest

from postroom.plans.context import Context
from postroom.plans.explaining import drivers, timing
from postroom.plans.explaining.cells import Breakdown, Cell, Evidence, contribution, in_amount, in_mix, in_rate
from postroom.plans.explaining.history import History, history
from postroom.plans.explaining.noise import Scatter
from postroom.plans.explaining.parts import Part, Parts, Row
from postroom.plans.explaining.search import Suspect
from postroom.plans.explaining.survey import Survey
from postroom.plans.figures import Figure, Series, change_in_percent
from postroom.schemas.axes import Grain

_ROWS_ASKED_FOR = 10
_FEW_NAMES = 50
"""With more, rows come and go by chance, and what that does to a ratio would pass for mix."""
_SIZEABLE = 0.05


@dataclass(frozen=True)
class Split:
    """A ratio's change in two: what the rows' weights did, and what their own rates did."""

    axis: str
    mix: Figure
    rate: Figure
    is_reversed: bool


@dataclass
class Why:
    change: Series
    survey: Survey
    history: History | None
    drivers: list[Part] = field(default_factory=list)
    together: tuple[Figure, Figure] | None = None
    """For several drivers: their sum, and its share of the change."""
    parts: list[Part] = field(default_factory=list)
    """The drivers, and the largest other moves of a dimension that was asked about."""
    rest: Part | None = None
    is_sure: bool = True
    is_of_mix: bool = False
    is_alike: bool = False
    """With no driver: whether every sizeable row moved much as the whole did."""
    container: Row = field(default_factory=dict)
    """A wider row that holds all the driver's records."""
    undivided: list[str] = field(default_factory=list)
    """The dimensions in which all the driver's records, or with none all records, have one name."""
    split: Split | None = None
    terms: dict[int, Figure] = field(default_factory=dict)
    """The change in percent of a ratio's numerator, at 0, and of its denominator, at 1."""
    onset: timing.Onset | None = None
    grain: Grain = "day"
    per_day: Figure | None = None
    """The change in percent for each day, if the periods' lengths account for much of it."""

    def figures(self) -> Iterator[Figure]:
        parts = (figure for part in (*self.parts, self.rest) if part for figure in part.figures())
        split = (self.split.mix, self.split.rate) if self.split else ()
        past = (self.history.usual, self.history.last_year) if self.history else ()
        return filter(None, (*parts, *(self.together or ()), *split, *self.terms.values(), *past, self.per_day))


def why(change: Series, axes: tuple[str, ...], context: Context) -> Why:
    """`axes` are the dimensions to search. With none, all are."""
    survey = Survey(change, axes, context)
    found = Why(change, survey, history(change, change.frame, context))
    timelines = survey.timelines
    whole, amount = survey.whole, change.parts["amount"].at(())
    if not (whole and amount):
        return found
    named = drivers.drivers(Evidence(whole, survey.singles, timelines.a_week_apart()), survey.inside)
    first = named.first if named else None
    _add_parts(found, named, Parts(survey, whole, amount), whole, is_by_request=bool(axes))
    if first:
        # With a handful of rows there is no telling what chance does, and the figures speak for themselves.
        found.is_sure, found.is_of_mix = first.is_sure or not first.distance, first.view is in_mix
        found.container = _container(first, survey)
    else:
        found.is_alike = all(_is_alike(each, whole) for each in survey.singles)
    lead = drivers.lead_of(first) if first else None
    axis, name = next(iter(found.drivers[0].row.items())) if found.drivers else ("", "")
    cuts = (*survey.singles, *survey.inside.get((axis, name or ""), ()))
    found.undivided = [each.axes[0] for each in cuts if len(each.cells) == 1]
    if whole.rates:
        found.split, found.terms = (
            _split(first, survey.singles, whole, amount),
            _changes_of_terms(survey, whole, amount),
        )
    found.onset, found.grain = timelines.onset(None if found.is_of_mix else lead, amount.value), timelines.grain
    found.per_day = timelines.per_day(change.parts["percent"].at(()))
    return found


def _add_parts(found: Why, named: drivers.Drivers | None, parts: Parts, whole: Cell, *, is_by_request: bool) -> None:
    if named:
        found.drivers = [parts.take(named.first.breakdown, key) for key in named.first.keys]
    if named and named.second:
        found.drivers += [parts.take(named.second.breakdown, key, found.drivers[0].row) for key in named.second.keys]
    if is_by_request and found.survey.singles:
        breakdown, taken = (named.first.breakdown, named.first.keys) if named else (found.survey.singles[0], ())
        sizes = {
            key: abs(contribution(cell, whole) if whole.rates else cell.new - cell.old)
            for key, cell in breakdown.cells.items()
            if key not in taken
        }
        for key in nlargest(_ROWS_ASKED_FOR - len(taken), sizes, key=sizes.__getitem__):
            parts.take(breakdown, key)
    found.parts, found.rest, found.together = parts.taken, parts.rest(), parts.together(found.drivers)


def _container(driver: Suspect, survey: Survey) -> Row:
    """Of the dimensions in which all its records have one name, that with the fewest names."""
    lead = drivers.lead_of(driver)
    names = {each.axes: len(each.cells) for each in survey.singles}
    holding = [each for each in survey.inside.get(lead or ("", ""), ()) if len(each.cells) == 1]
    wider = [each for each in holding if 1 < names[each.axes] < names[driver.breakdown.axes[:1]]]
    widest = min(wider, key=lambda each: names[each.axes], default=None)
    return dict(zip(widest.axes, *widest.cells, strict=True)) if widest and (None,) not in widest.cells else {}


def _is_alike(breakdown: Breakdown, whole: Cell) -> bool:
    moves = [(in_rate if whole.rates else in_amount)(cell, whole) for cell in breakdown.cells.values()]
    scatter = Scatter.of(moves)
    sizeable = (move for move in moves if move.size >= _SIZEABLE * scatter.size)
    if not (whole.old and whole.new):
        return True
    # When most of the figure came or went, all rates are near their limit and only look alike.
    return abs(scatter.rate) < 1.5 and all(
        abs(scatter.excess(move)) <= abs(scatter.rate) * move.size / 2 for move in sizeable
    )


def _split(driver: Suspect | None, singles: list[Breakdown], whole: Cell, change: Figure) -> Split | None:
    """By the driver's dimension or, with none, by that whose mix did most."""
    few = [each for each in singles if 1 < len(each.cells) <= _FEW_NAMES]
    breakdown = (
        driver.breakdown if driver else max(few, key=lambda each: abs(drivers.mix_of(each, whole)), default=None)
    )
    if breakdown is None or len(breakdown.axes) > 1:
        return None
    mix = drivers.mix_of(breakdown, whole)
    effects = (
        replace(change, kind=kind, value=value, of=()) for kind, value in (("mix", mix), ("rate", change.value - mix))
    )
    return Split(breakdown.axes[0], next(effects), next(effects), drivers.is_reversed(breakdown, whole))


def _changes_of_terms(survey: Survey, whole: Cell, change: Figure) -> dict[int, Figure]:
    if not survey.terms.is_weighted:
        sides = zip(*(side.series for side in survey.totals), strict=True)
        found = [change_in_percent(new.at(()), old.at(())) for old, new in sides]
    else:
        pairs = ("numerator", whole.old, whole.new), ("denominator", whole.old_weight, whole.new_weight)
        found = [
            replace(change, kind=f"{name}_change_pct", value=new / old - 1, unit="percent", of=()) if old > 0 else None
            for name, old, new in pairs
        ]
    return {place: percent for place, percent in enumerate(found) if percent}
