"""Which facts a written figure can stand for, by value, unit, currency and scale."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from postroom.language.display import PERCENTAGE_POINTS, is_currency
from postroom.language.numbers import Figure
from postroom.language.words import plain_words, root
from postroom.services.writer.check.claim import Claim
from postroom.services.writer.check.cues import Cue, Cues
from postroom.services.writer.check.known import Known
from postroom.services.writer.check.misses import MissKind
from postroom.services.writer.check.precision import Hedge, Window, window

_COMMON_UNITS = "units hours minutes seconds days weeks months years kg tonnes tons litres km miles kwh mwh"
_NO_NOUN = ("percent", "points", "ratio", "count", "")


class Amounts:
    """The facts in order of size, so that a look-up does not read them all."""

    def __init__(self, known: Sequence[Known], units: frozenset[str]) -> None:
        self._known = sorted((each for each in known if math.isfinite(each.fact.value)), key=_size)
        self._sizes = [_size(each) for each in self._known]
        self._units, self._nouns = units, _nouns(units)

    def unit_after(self, claim: Claim) -> str:
        """The noun that follows the figure, if it is one that things are measured in."""
        noun = _noun(claim.after[0].text) if claim.after and claim.after[0].kind == "word" else ""
        return noun if noun and noun in self._nouns else ""

    def matching(self, claim: Claim, sentence: Cues) -> Iterator[tuple[Known, MissKind | None]]:
        """Every fact of the figure's size, and what is wrong with its unit, if anything."""
        for figure in claim.figure.meanings:
            for allowed in windows(figure, claim.figure.hedge):
                for factor in (1, 100):
                    for known in self._within(allowed, factor):
                        miss = self._unit_miss(claim, figure, known, factor, sentence)
                        yield known, miss or ("value" if _denies(claim, figure, _size(known) * factor) else None)

    def has_at_another_scale(self, figure: Figure) -> bool:
        others = (replace(figure, power=power) for power in (0, 3, 6, 9) if power != figure.power)
        return not figure.unit and any(self._within(window(other), 1) for other in others)

    def _within(self, allowed: Window, factor: int) -> list[Known]:
        low, high = allowed.low / factor, allowed.high / factor
        return self._known[bisect_left(self._sizes, low) : bisect_right(self._sizes, high)]

    def _unit_miss(self, claim: Claim, figure: Figure, known: Known, factor: int, sentence: Cues) -> MissKind | None:
        unit, noun = known.unit, self.unit_after(claim)
        if factor == 100:
            if figure.unit == "points":
                return None if unit == PERCENTAGE_POINTS else "unit"
            return None if figure.unit == "percent" and unit in ("percent", "ratio") else _wrong(figure, unit)
        if figure.unit:
            is_score = figure.unit == "points" and unit not in ("percent", PERCENTAGE_POINTS) and not is_currency(unit)
            return None if (figure.unit == "times" and unit in ("ratio", "count")) or is_score else "unit"
        if figure.currencies:
            return _currency_miss(figure, known, sentence, self._units)
        if unit in ("percent", PERCENTAGE_POINTS):
            return None if figure.amount_step < 1 and not noun else "unit"
        counts_things = bool(claim.after) and claim.after[0].cue == Cue.NONE and claim.after[0].text.endswith("s")
        if is_currency(unit):
            return "unit" if noun or (counts_things and claim.after[0].kind == "word") else None
        names_it = noun in map(root, plain_words(f"{unit} {known.fact.measure} {known.measure.label or ''}"))
        is_generic = noun == "unit" and unit == "count"
        return None if not noun or names_it or is_generic or known.fact.kind in ("count", "ratio") else "unit"


def windows(figure: Figure, hedge: Hedge) -> set[Window]:
    """After "above" a round figure is a bound, but one given in full is the other side of a comparison."""
    if not hedge:
        return {window(figure)}
    is_round = figure.power > 0 or figure.in_words or (figure.amount_step == 1 and figure.amount % 10 == 0)
    is_bound = hedge in ("over", "under") and (is_round or (figure.amount_step == 1 and figure.unit != ""))
    return {window(figure, hedge)} if is_bound else {window(figure), window(figure, hedge)}


def _denies(claim: Claim, figure: Figure, size: float) -> bool:
    """A fact of 1,234 does not exceed 1,234."""
    if figure.power or claim.baseline or not claim.before or not claim.before[-1].has(Cue.VERSUS):
        return False
    is_strict = claim.figure.hedge in ("over", "under") and not any(each.has(Cue.NOT) for each in claim.before[-3:])
    error = 0.5 if figure.amount > 999 and figure.amount % 10 else 1e-9
    return is_strict and "measure" in claim.own and abs(size - abs(figure.value)) < error


def _currency_miss(figure: Figure, known: Known, sentence: Cues, in_use: frozenset[str]) -> MissKind | None:
    """A ratio may be given as money: "EUR 3.20 for every euro"."""
    unit = known.fact.unit
    if is_currency(unit):
        return None if unit in figure.currencies else "currency"
    if known.operands and known.fact.kind in ("ratio", "value") and is_currency(known.operands[0].fact.unit):
        return None if known.operands[0].fact.unit in figure.currencies else "currency"
    return None if unit == "ratio" and bool(sentence & Cue.PER) and figure.currencies & in_use else "unit"


def _wrong(figure: Figure, unit: str) -> MissKind:
    return "unit" if figure.unit == "percent" or unit == "percent" else "value"


@lru_cache(maxsize=16)
def _nouns(units: frozenset[str]) -> frozenset[str]:
    nouns = [unit for unit in units if unit not in _NO_NOUN and not is_currency(unit)]
    return frozenset(map(_noun, (*nouns, *_COMMON_UNITS.split())))


@lru_cache(maxsize=1024)
def _noun(unit: str) -> str:
    return root(next(iter(plain_words(unit)), ""))


def _size(known: Known) -> float:
    return abs(known.fact.value)
