"""Checks a draft's figures against free text: value, scale, sign, percent, currency and unit."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from postroom.language.numbers import Figure, find_figures
from postroom.services.writer.check.evidence import NO_UNIT, Kind, amounts_in
from postroom.services.writer.check.precision import Window, hedge_before, window
from postroom.services.writer.check.units import ANY, unit_after
from postroom.services.writer.check.written import is_small, is_year, plain, readings, without_dates

_IN_BRACKETS = re.compile(r"(?<=[$€£¥]) ?\((\d[\d,.]{0,30})\)|\((\d[\d,.]{0,30})\)(?= ?%| (?:thousand|[mb]illion))")
_LIST_NUMBER = re.compile(r"^ {0,8}\d{1,3}[.)] (?=\S)", re.MULTILINE)


def ungrounded_numbers(draft: str, evidence: Sequence[str], question: str = "") -> list[str]:
    """The draft's figures that stand in neither the evidence nor the question, each once, as the draft writes them.

    A figure may be rounded, or rescaled from a heading such as "in thousands". Years and dates are exempt, and so
    are whole numbers up to 12 that have no unit: "3 regions", but not "7 days".

    >>> ungrounded_numbers("Sales were $5.7M, up 14%.", ["($ in thousands)\\nSales | 5,687 | 5,120"])
    ['14%']
    """
    return Prose(draft).ungrounded([question, *([evidence] if isinstance(evidence, str) else evidence)])


class Prose:
    """A draft, read once."""

    def __init__(self, draft: str) -> None:
        text = _LIST_NUMBER.sub("", plain(draft))
        self._text = text = _IN_BRACKETS.sub(r"\1\2", text) if "(" in text else text
        found = readings(text, without_dates(text, find_figures(text)))
        self.figures = [meanings for meanings in found if not any(map(self._is_exempt, meanings))]
        """Those that need grounds, each with its possible meanings."""

    def ungrounded(self, evidence: Sequence[str]) -> list[str]:
        grounds = Grounds(evidence if self.figures else [])
        missing = (each[0].text for each in self.figures if not any(self._stands(one, grounds) for one in each))
        return list(dict.fromkeys(missing))

    def _is_exempt(self, figure: Figure) -> bool:
        return is_year(figure) or (is_small(figure) and not unit_after(self._text, figure))

    def _stands(self, figure: Figure, grounds: "Grounds") -> bool:
        """A text that itself says "over 40" grounds the same words, so the plain rounding always counts."""
        unit = unit_after(self._text, figure)
        if grounds.hold(figure, window(figure), unit):
            return True
        hedge = hedge_before(self._text, figure)
        return bool(hedge) and grounds.hold(figure, window(figure, hedge), unit)


class Grounds:
    """The amounts in some texts, sorted so that a look-up does not read them all."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._sizes: dict[Kind, list[float]] = defaultdict(list)
        for kind, size in amounts_in(texts):
            self._sizes[kind].append(size)
        for sizes in self._sizes.values():
            sizes.sort()

    def hold(self, figure: Figure, allowed: Window, unit: str) -> bool:
        for kind, sizes in self._sizes.items():
            index = bisect_left(sizes, allowed.low)
            is_there = index < len(sizes) and allowed.holds(sizes[index])
            if is_there and _may_quote(figure, kind) and _is_in_unit(figure, unit, kind):
                return True
        return False


def _is_in_unit(figure: Figure, unit: str, kind: Kind) -> bool:
    """Almost any text holds a small number somewhere, so one that counts or numbers something else is no ground."""
    if unit in ("", ANY) or kind.measured_in in ("", ANY, unit):
        return True
    return kind.measured_in == NO_UNIT and not is_small(figure)


def _may_quote(figure: Figure, kind: Kind) -> bool:
    if figure.sign and figure.sign not in kind.signs:
        return False
    if figure.currencies and kind.currencies is not None and not figure.currencies & kind.currencies:
        return False
    if figure.unit != kind.unit:
        return kind.unit == "times" and not (figure.unit or figure.currencies)
    return not (kind.verbatim and figure.power)
