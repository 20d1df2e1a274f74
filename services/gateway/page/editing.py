"""What the page offers for each chip. Every offer is a whole plan, and one that the asker can get figures for."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Literal

from postroom.language.calendar import DAY, EARLIEST, Calendar, Unit
from postroom.language.describe import exact_period, period_name, value_name
from postroom.language.display import capital
from postroom.language.words import fold
from postroom.plans.check import Unsound, check_from_caller, gap
from postroom.plans.describe import describe, join
from postroom.plans.lower import lower
from postroom.schemas.axes import CYCLES, GRAINS
from postroom.schemas.base import Value
from postroom.schemas.plan import All, Leaf, Measure, Plan, Scope
from postroom.schemas.plan_json import PlanJson, encode
from postroom.schemas.query import Period
from postroom.schemas.registry import Registry
from postroom.services.gateway.catalog import VisibleCatalog
from postroom.services.gateway.page.chips import BreakdownChip, Chip, MeasureChip, NameChip, PeriodChip, chips_of

MAX_CHIPS = 24
MAX_CHANGES = 40
_LAST: tuple[Unit, ...] = ("week", "month", "quarter", "year")


class Edit(Value):
    label: str
    text: str
    """The new plan in words, which the page shows as the question."""
    plan: PlanJson


class ChipView(Value):
    kind: Literal["measure", "name", "period", "breakdown"]
    label: str
    removal: Edit | None
    first_day: date | None = None
    last_day: date | None = None


@dataclass(frozen=True)
class Editor:
    plan: Plan
    registry: Registry
    team: str | None

    def chips(self) -> list[ChipView]:
        """None for a plan with so many that its description reads better."""
        chips = chips_of(self.plan) if self.plan else []
        return [self._view(chip) for chip in chips] if len(chips) <= MAX_CHIPS else []

    def says_more_than_its_chips(self) -> bool:
        show, *others = self.plan
        names = Scope(show.scope.keep, show.scope.drop, show.scope.period)
        is_plain = all(isinstance(each, Leaf) for each in show.columns) and isinstance(show.rows, All | None)
        return bool(others or show.whether or show.explain or show.scope != names or not is_plain)

    def title(self) -> str:
        """In short, for a list of conversations."""
        chips = chips_of(self.plan)
        measures = ", ".join(self._label(chip) for chip in chips if isinstance(chip, MeasureChip))
        axes = ", ".join(self.registry.dimension_label(chip.axis) for chip in chips if isinstance(chip, BreakdownChip))
        parts = [
            join(capital(measures), axes and f"by {axes}"),
            ", ".join(self._name(chip) for chip in chips if isinstance(chip, NameChip)),
            ", ".join(
                period_name(chip.period, self.registry)
                for chip in chips
                if isinstance(chip, PeriodChip) and chip.period
            ),
        ]
        return " · ".join(filter(None, parts))

    def changes(self, chip: Chip, catalog: VisibleCatalog, search: str, period: Period | None) -> Iterator[Edit]:
        """The catalog's values are already searched. `period` is one that she typed, in place of those offered."""
        # A period may take the place of the one that it is compared with, which then moves too.
        present = [chip] if isinstance(chip, PeriodChip) else chips_of(self.plan)
        words = [] if isinstance(chip, NameChip) else fold(search).split()
        edits = (
            self._edit(self._choice(other), plan)
            for other, plan in self._alternatives(chip, catalog, period)
            if other not in present and all(word in fold(self._label(other)) for word in words)
        )
        return islice(filter(None, edits), MAX_CHANGES)

    def _alternatives(self, chip: Chip, catalog: VisibleCatalog, period: Period | None) -> Iterator[tuple[Chip, Plan]]:
        match chip:
            case MeasureChip():
                for measure in (Measure(each.name) for each in catalog.measures):
                    yield MeasureChip(measure), chip.changed(self.plan, measure)
            case NameChip():
                listed = (value for each in catalog.dimensions if each.name == chip.axis for value in each.values)
                for value in CYCLES.get(chip.axis, listed):
                    yield NameChip(chip.axis, value, chip.is_excluded), chip.changed(self.plan, value)
            case PeriodChip():
                calendar = Calendar(catalog.today, self.registry.calendar.fiscal_year_starts)
                for each in [period] if period else [calendar.around(unit, catalog.today, -1) for unit in _LAST]:
                    yield PeriodChip(each), chip.changed(self.plan, each)
            case BreakdownChip():
                for axis in (*(each.name for each in catalog.dimensions), *GRAINS):
                    yield BreakdownChip(axis), chip.changed(self.plan, axis)

    def _view(self, chip: Chip) -> ChipView:
        label, without = self._label(chip), chip.removed(self.plan)
        removal = self._edit(label, without) if without and chip not in chips_of(without) else None
        view = ChipView(kind=_KINDS[type(chip)], label=label, removal=removal)
        if isinstance(chip, PeriodChip) and chip.period and chip.period.start > EARLIEST:
            return view.model_copy(update={"first_day": chip.period.start, "last_day": chip.period.end - DAY})
        return view

    def _edit(self, label: str, plan: Plan) -> Edit | None:
        registry, team = self.registry, self.team
        try:
            check_from_caller(plan, registry, team, lambda dimension: ())
        except Unsound:
            return None
        queries = [each.query for each in lower(plan, registry, {})]
        if any(gap(name, query, registry, team) for query in queries for name in query.needed_measures):
            return None
        return Edit(label=label, text=describe(plan, registry), plan=encode(plan))

    def _label(self, chip: Chip) -> str:
        match chip:
            case MeasureChip():
                return self.registry.measure_label(chip.leaf.name)
            case NameChip():
                return f"{self.registry.dimension_label(chip.axis)}: {self._name(chip)}"
            case PeriodChip():
                return exact_period(chip.period, self.registry)
            case BreakdownChip():
                return f"by {self.registry.dimension_label(chip.axis)}"

    def _choice(self, chip: Chip) -> str:
        if isinstance(chip, PeriodChip) and chip.period:
            return period_name(chip.period, self.registry)
        return self._name(chip) if isinstance(chip, NameChip) else self._label(chip)

    def _name(self, chip: NameChip) -> str:
        return join("not" if chip.is_excluded else "", value_name(chip.axis, chip.value, self.registry))


_KINDS = {MeasureChip: "measure", NameChip: "name", PeriodChip: "period", BreakdownChip: "breakdown"}
