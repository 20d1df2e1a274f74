"""Each measure that is defined over others, as one formula over the measures that teams compute."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from postroom.schemas.formula import WINDOWS, Call, Formula, FormulaError, Part, parse, parts_in, under
from postroom.schemas.measures import RATES, Measure, is_currency

MAX_PARTS = 200
"""Counting repeats. A few levels of definitions can stand for a huge formula."""


class Derivations:
    def __init__(self, measures: Mapping[str, Measure]) -> None:
        self._measures = measures
        self._formulas: dict[str, Formula] = {}
        self._inputs: dict[str, list[str]] = {}

    def written(self, name: str) -> Formula | None:
        """The formula as its owner gave it. Raises FormulaError."""
        measure = self._measures.get(name)
        if measure and measure.ratio:
            return Call("/", (Part(measure.ratio.numerator), Part(measure.ratio.denominator)))
        return parse(measure.derived) if measure and measure.derived else None

    def formula(self, name: str, within: tuple[str, ...] = ()) -> Formula:
        """A measure that a team computes is its own one part. Raises FormulaError."""
        if name in within:
            raise FormulaError(f"goes round in a circle: {' needs '.join([*within[within.index(name) :], name])}.")
        if name not in self._formulas:
            if (written := self.written(name)) is None:
                return Part(name)
            formula = self._expanded(written, (*within, name))
            if not 0 < sum(1 for _ in parts_in(formula)) <= MAX_PARTS:
                raise FormulaError(f"should come to at least one measure, and at most {MAX_PARTS}.")
            self._formulas[name] = formula
        return self._formulas[name]

    def parts(self, name: str) -> list[Part]:
        return list({part.name: part for part in parts_in(self.formula(name))}.values())

    def inputs(self, name: str) -> list[str]:
        """The measure and all that it is defined over, at any depth, as far as they are declared and can be read."""
        if name not in self._inputs:
            found = [name]
            for each in found:
                with suppress(FormulaError):
                    named = (part.measure for part in parts_in(self.written(each) or 0.0))
                    found += dict.fromkeys(other for other in named if other in self._measures and other not in found)
            self._inputs[name] = found
        return self._inputs[name]

    @cached_property
    def timed(self) -> dict[str, Part]:
        """The parts that have dates of their own, by the name under which they are computed."""
        found: dict[str, Part] = {}
        for name in (name for name, measure in self._measures.items() if measure.derived):
            with suppress(FormulaError):
                found |= {part.name: part for part in self.parts(name) if part.steps and part.measure in self._measures}
        return found

    def timed_measure(self, name: str) -> Measure | None:
        """It has its measure's owner, formula and audience. A window is a level: it has one figure for each day."""
        if not (part := self.timed.get(name)):
            return None
        measure, last = self._measures[part.measure], part.steps[-1]
        label = replace(part, measure=measure.label or part.measure.replace("_", " ")).name
        over_time = last.pick if last.kind in WINDOWS else measure.over_time
        return measure.model_copy(update={"label": label, "over_time": over_time})

    def unit(self, formula: Formula) -> str:
        """What follows from the units of its parts. Empty for a bare number."""
        if isinstance(formula, Part):
            return measure.unit if (measure := self._measures.get(formula.measure)) else ""
        if not isinstance(formula, Call):
            return ""
        units = list(filter(None, map(self.unit, formula.arguments[formula.function == "if" :])))
        if formula.function == "*":
            return min(units, key=lambda unit: (not is_currency(unit), unit in ("count", *RATES)), default="")
        if formula.function == "/" and (bottom := self.unit(formula.arguments[1])):
            top = self.unit(formula.arguments[0])
            return "ratio" if top in ("", bottom, "count") or is_currency(bottom) else top
        return next(iter(units), "")

    def _expanded(self, formula: Formula, within: tuple[str, ...]) -> Formula:
        if isinstance(formula, Call):
            return Call(formula.function, tuple(self._expanded(each, within) for each in formula.arguments))
        if not isinstance(formula, Part):
            return formula
        inner = self.formula(formula.measure, within)
        if inner == Part(formula.measure):
            return replace(formula, is_strict=self._measures[within[-1]].no_rows == "unknown")
        return under(formula.steps, inner)
