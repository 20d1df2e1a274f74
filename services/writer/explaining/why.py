"""Words a "why": where the change lies, then when it began and whether it is usual, then what was searched."""

from collections import defaultdict
from collections.abc import Iterator

from postroom.language.describe import day_name, value_name
from postroom.language.display import listing, plural
from postroom.plans.describe import join
from postroom.plans.evaluate import Result
from postroom.plans.explaining.history import periods_of
from postroom.plans.explaining.parts import Part, Row
from postroom.plans.explaining.survey import MOST_DIMENSIONS
from postroom.plans.explaining.why import Split, Why
from postroom.plans.figures import Figure
from postroom.services.writer.absences import false_premise, no_data
from postroom.services.writer.claims import Claim, Passage
from postroom.services.writer.explaining.drill_downs import drill_downs
from postroom.services.writer.explaining.phrases import Explained, in_order, kind_of_move, moved, precedent, stated
from postroom.services.writer.explaining.sides import names_of_sides
from postroom.services.writer.explaining.waterfall import table_of
from postroom.services.writer.words import Words, sentence, shown

_NEGLIGIBLE = 0.02
_UNSEARCHED = {
    "beyond the cap": f"since one question searches at most {MOST_DIMENSIONS} dimensions",
    "crowded": "for having too many values",
    "absent": "since the figures did not arrive",
    "overlapping": "since the rows do not add up to the whole",
}


def why_in_words(result: Result, why: Why, words: Words, home: str | None) -> Explained:
    opening, claims = join(*false_premise(result, words)), stated(why.change, words)
    change = why.change.parts["amount"].at(())
    if not (change and why.survey.whole):
        lacking = no_data(result, words) or _nothing_to_search(why, words)
        return Explained([Passage(in_order(claims or stated(why.change.parts["new"], words)), opening, join(*lacking))])
    wording = _Wording(why, change, words, names_of_sides(why.survey.terms, words, home))
    first = Passage(in_order([*claims[:1], *map(Claim, wording.findings()), *claims[1:]]), opening)
    first.below = [table_of(why, words)] if why.parts else []
    return Explained(
        [first, Passage(closing=join(*wording.timing())), Passage(closing=join(*wording.limits()))],
        rows=[part.row for part in why.parts],
        choices=drill_downs(result.show, why, words.registry),
    )


def _nothing_to_search(why: Why, words: Words) -> list[str]:
    lacking = [side for side in (why.change.parts["new"], why.change.parts["old"]) if not side.found()]
    if lacking:
        return [f"There is no data on {words.name(lacking[0])} {words.scope(lacking[0].frame.scope)}."]
    change = why.change.parts["amount"].at(())
    return ["Its denominator is not above zero, so I cannot take it apart."] if change and change.value else []


class _Wording:
    def __init__(self, why: Why, change: Figure, words: Words, sides: list[str]) -> None:
        self._why, self._change, self._words, self._survey = why, change, words, why.survey
        self._over_time = periods_of(why.change) is not None
        self._it = f"the {kind_of_move(change)}" if self._over_time else "the gap"
        self._name, self._sides = words.name_of(why.survey.figure), sides

    def findings(self) -> Iterator[str]:
        why = self._why
        if not why.drivers:
            yield self._no_driver()
            if why.parts and not why.is_alike:
                yield f"the largest move is that of {self._row(why.parts[0].row)}, which {self._own(why.parts[0])}"
        elif why.is_of_mix:
            yield from self._mix()
        else:
            yield from self._drivers()
        if why.drivers and why.container:
            yield f"all of {self._row(why.drivers[0].row, labelled=False)} lies within {self._row(why.container)}"
        if why.drivers and not why.is_sure:
            yield "the data varies enough that this could be chance"
        if why.split:
            yield from self._split(why.split)
        if why.terms:
            yield listing([f"{self._sides[at]} {self._moved(percent)}" for at, percent in why.terms.items()])

    def timing(self) -> Iterator[str]:
        why = self._why
        if why.per_day:
            yield sentence("the periods differ in length, and per day", self._name, moved(why.per_day))
        if why.onset and (day := why.onset.day):
            bucket = value_name(why.grain, day.isoformat(), self._words.registry)
            when = day_name(day) if why.grain == "day" else f"the {bucket}" if why.grain == "week" else bucket
            yield sentence(self._it, "began around", when)
        elif why.onset:
            yield sentence(self._it, "came gradually")
        if why.history:
            yield from precedent(why.history)
        if why.history and not why.history.usual:
            yield "There is too little history to say whether a move of this size is usual."

    def limits(self) -> Iterator[str]:
        survey = self._survey
        yield f"The figures show where {self._it} lies, not what caused it."
        if self._why.parts and not self._why.parts[0].contribution:
            yield f"The rows' {self._name} cannot be added up, so no row is given a part of {self._it}."
        if searched := [self._words.axis(each.axes[0]) for each in survey.singles]:
            pairs = ", and the rows that stood out by a second dimension" if any(survey.inside.values()) else ""
            yield f"I searched by {listing(searched)}{pairs}."
        if survey.awaits_pairs:
            yield "There was no time to search pairs of dimensions."
        by_reason = defaultdict(list)
        for axis, reason in survey.unsearched.items():
            by_reason[reason].append(self._words.axis(axis))
        for reason, labels in by_reason.items():
            yield f"I did not search by {listing(labels, 'or')}, {_UNSEARCHED[reason]}."

    def _no_driver(self) -> str:
        why, survey = self._why, self._survey
        if not (axes := [self._words.axis(each.axes[0]) for each in survey.singles if len(each.cells) > 1]):
            lack = "no dimension that I could search" if survey.unsearched else "no dimension that divides it further"
            return f"the data for {self._name} has {lack}, so I cannot say where {self._it} lies"
        rows = listing(axes, "or") if len(axes) <= 4 else "row of any dimension"
        if why.split and why.split.mix.value / self._change.value > 0.5:
            axis = self._words.axis(why.split.axis)
            return f"{self._it} lies in the mix of {plural(axis)}, with no one {axis} standing out"
        if why.is_alike:
            return f"{self._it} is much alike everywhere: no {rows} stands out from the rest"
        spread = "" if why.parts else f"{self._it} is spread out:"
        return join(spread, f"no {rows} stands out from the rest by more than chance would give")

    def _drivers(self) -> Iterator[str]:
        why = self._why
        first, *others = why.drivers
        if others:
            together = f", which together account for {shown(why.together[1])} of it" if why.together else ""
            yield f"{self._it} lies in {listing([self._part(part) for part in why.drivers])}{together}"
            yield from (f"{self._part(part, labelled=False)} {self._own(part)}" for part in why.drivers)
        elif first.share:
            lies = "lies" if first.share.value > 0.5 else "lies partly"
            yield f"{self._it} {lies} in {self._row(first.row)}, which {self._own(first)}"
        else:
            yield f"the row that stands out is {self._row(first.row)}, which {self._own(first)}"
        if why.rest and why.rest.change and why.parts == why.drivers:
            yield f"the rest {self._moved(why.rest.change, why.rest.percent)}"

    def _own(self, part: Part) -> str:
        """What it did, and its part of the whole change."""
        old, new = (figure if figure and not figure.is_absent else None for figure in (part.old, part.new))
        if old and new and part.change:
            did = self._moved(part.change, part.percent)
        elif old:
            did = f"vanished, from {shown(old)} to none," if self._over_time else f"has none against {shown(old)}"
        else:
            did = join(
                "is new, with" if self._over_time else "is on this side alone, with", f"{shown(new)}," if new else ""
            )
        return f"{did} and accounts for {shown(part.share)} of {self._it}" if part.share else did.removesuffix(",")

    def _mix(self) -> Iterator[str]:
        why = self._why
        kinds = listing([plural(self._words.axis(axis)) for axis in why.drivers[0].row])
        yield f"{self._it} lies in the mix of {kinds}"
        for part in why.drivers:
            old, new = map(shown, part.weights)
            weight = f"went from {old} to {new}" if self._over_time else f"is {new} against {old}"
            rate, others = (each and (each.new or each.old) for each in (part, why.rest))
            beside = f" against {shown(others)} for the rest" if others and why.parts == why.drivers else ""
            own = f", and has {self._name} of {shown(rate)}{beside}" if rate else ""
            yield f"{self._part(part)} {weight} of {self._sides[1]}{own}"

    def _split(self, split: Split) -> Iterator[str]:
        axis = self._words.axis(split.axis)
        if split.is_reversed:
            up, down = ("rose", "fell") if self._over_time else ("is higher", "is lower")
            yield f"{self._name} {down if self._change.value > 0 else up} within every {axis}"
        if abs(split.mix.value) < _NEGLIGIBLE * abs(self._change.value):
            yield f"the mix of {plural(axis)} makes next to no difference: {self._it} is in the rates within them"
            return
        mix, rate = (shown(each, signed=True) for each in (split.mix, split.rate))
        yield f"the mix of {plural(axis)} accounts for {mix}, and the rates within them for {rate}"

    def _moved(self, change: Figure, percent: Figure | None = None) -> str:
        return moved(change, percent, over_time=self._over_time)

    def _part(self, part: Part, *, labelled: bool = True) -> str:
        outside = part.outside and f"outside {self._row(part.outside, labelled=False)}"
        return join(self._row(part.row, labelled=labelled), outside or "")

    def _row(self, row: Row, *, labelled: bool = True) -> str:
        """As "region West" or "region West with channel Web"."""
        words = self._words
        names = [
            f"the rows with no {words.axis(axis)}" if name is None else words.values(axis, [name], labelled)
            for axis, name in row.items()
        ]
        return " with ".join(names)
