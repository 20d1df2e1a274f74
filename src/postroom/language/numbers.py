"""Finds the figures in a text, in digits or in words, in time linear in its length.

Digits that continue a word ("Q2", "B2B"), ordinals, clock times and dates written in digits alone are no figures. A
year, or the day in "30 June", is returned like any other number: only the caller knows whether it is one.
"""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from postroom.language.currencies import CODE, NAME, SYMBOL, Currencies, currencies_of
from postroom.language.number_words import OPENING_WORDS, POWERS, SPELLED, read_spelled

Unit = Literal["", "percent", "points", "times"]


class Figure(NamedTuple):
    """A number with its sign, scale and unit, such as "-€283.6k"."""

    text: str
    start: int
    end: int
    amount: float
    """The number as written, with no sign and no scale: 283.6."""
    amount_step: float = 1
    """What the amount's last digit is worth: 0.1."""
    power: int = 0
    """The scale as a power of ten: 3. Cents and basis points have -2."""
    sign: Literal["", "+", "-"] = ""
    unit: Unit = ""
    """A fraction in words, such as "a third", is given in percent."""
    currencies: Currencies = frozenset()
    """The ISO codes it may be in: one for "€", several for "$", none when it names no currency."""
    in_words: bool = False

    @property
    def value(self) -> float:
        """With sign and scale: -283600. A percentage stays as written, so "20%" is 20."""
        size = self.amount * 10.0**self.power
        if not (size < 1e15 and size.is_integer()):
            size = float(f"{size:.15g}")
        return -size if self.sign == "-" else size

    @property
    def step(self) -> float:
        """The precision shown, in the terms of `value`: 100."""
        return self.amount_step * 10.0**self.power

    @property
    def is_bare(self) -> bool:
        """Whether it is a whole number with no sign, scale, unit or currency."""
        return self.amount_step == 1 and not (self.sign or self.power or self.unit or self.currencies)


SCALES = POWERS | {
    "k": 3, "m": 6, "mm": 6, "mn": 6, "mil": 6, "mln": 6, "mio": 6, "b": 9, "bn": 9, "bln": 9, "tn": 12, "trn": 12,
    "tln": 12,
}  # fmt: skip
"""Each way to write a scale, and its power of ten."""

_MINUS = r"\-−–‑"
_GAP = "[ \u00a0\u202f\u2009]"
_DIGITS = (
    r"(?:\d{1,3}(?:[,'’\u00a0\u202f\u2009]\d{3})+(?!\d)|\d{1,2}(?:,\d\d){1,5},\d{3}(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d\d?\b)?"
    r"|\.\d+"
)
_NO_FIGURE = (
    r"\d{4}-\d\d-\d\d(?!\d)|\d{1,4}/\d\d?/\d{2,4}(?!\d)|\d\d?\.\d\d?\.\d{4}(?!\d)|\d\d?:\d\d(?::\d\d)?(?!\d)"
    r"|\d+(?:st|nd|rd|th)\b"
)
_BEFORE = (
    rf"(?:(?P<sign>(?<![\w%)])[+{_MINUS}]|(?<!\w)(?:minus|negative){_GAP})?"
    rf"(?P<symbol>{SYMBOL})\.??{_GAP}{{0,3}})?(?P<inner>(?(symbol)|(?<![\w%)]))[+{_MINUS}]|(?<!\w)(?:minus|negative){_GAP})?\Z"
)
_AFTER = (
    r"(?=[.,;:)]| (?:and|in|for|to|of|on|at|from) |\Z)|"  # The common case, which need not try every currency.
    rf"(?:(?:{_GAP}|-(?=[a-z]{{4}}))?(?P<scale>{'|'.join(sorted(SCALES, key=len, reverse=True))})"
    rf"(?:(?<=[a-z]{{4}})s)?(?:(?![\w&]|-[a-z]\b)|(?={CODE})))?"
    rf"(?:(?:{_GAP}|-)?(?:"
    r"(?P<points>(?:percentage[ -]|percent |% ?-?)(?:points?|pts?)\b|(?:points?|pts?|ppts?|pp)\b|p\.p\.)"
    r"|(?P<basis>basis[ -]points?\b|bps?\b)"
    r"|(?P<percent>[%％]|per ?cent\b|pct\b)"
    r"|(?P<times>[x×](?!\w)|times\b|fold\b)"
    r"|(?P<cents>(?:euro ?)?cents?\b|pence\b|¢)"
    rf"|(?P<currency>{NAME}|{SYMBOL}(?!{_GAP}?[{_MINUS}(]?\.?\d))"
    r"))?"
)
_FLAGS = re.IGNORECASE | re.ASCII
_LONGEST_PREFIX = 20
_WITHOUT_GROUPING = str.maketrans("", "", ",'’\u00a0\u202f\u2009")
_CENTS = currencies_of("$") | {"EUR", "GBP"}


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    in_digits = rf"(?=[\d.])(?:(?P<other>{_NO_FIGURE})|(?P<digits>{_DIGITS}))"
    initials = "".join({word[0] for word in OPENING_WORDS})
    opening = rf"{in_digits}|\b(?=[{initials}])(?:{'|'.join(OPENING_WORDS)})(?:\b|(?=fold\b))"
    return tuple(re.compile(pattern, _FLAGS) for pattern in (opening, _BEFORE, _AFTER))


@cache
def _spelled() -> re.Pattern[str]:
    return re.compile(SPELLED, _FLAGS)


def find_figures(text: str) -> list[Figure]:
    """Every figure, in order. Spans index the text as given and never overlap."""
    opening = _patterns()[0]
    figures: list[Figure] = []
    position = 0
    while found := opening.search(text, position):
        figure = None if found["other"] else _read_figure(text, found, figures[-1].end if figures else 0)
        if figure:
            figures.append(figure)
        position = figure.end if figure else found.end()
    return figures


def _read_figure(text: str, found: re.Match[str], floor: int) -> Figure | None:
    start, end = found.span()
    power, is_fraction = 0, False
    if digits := found["digits"]:
        if digits[0] == "." and text[start - 1 : start].isalnum():
            start, digits = start + 1, digits[1:]
        amount, step = _read_digits(digits)
    elif words := _spelled().match(text, start):
        amount, power, step, is_fraction, length = read_spelled(words[0])
        end = start + length
    else:
        return None

    _, prefix, suffix = _patterns()
    before, after = prefix.search(text, _prefix_start(text, floor, start), start), suffix.match(text, end)
    assert before and after, "both patterns match the empty text"
    if not before[0] and text[start - 1 : start].isalpha() and text[start - 1].isascii():
        return None

    unit = _unit_of(after) if after[0] else ""
    if is_fraction and not unit:
        amount, step, unit = amount * 100, step * 100, "percent"
    if after["scale"]:
        power += SCALES[after["scale"].casefold()]
    if after["basis"] or after["cents"]:
        power -= 2
    currencies = _currencies_of(before["symbol"], after)
    mark = before["sign"] or before["inner"]
    sign: Literal["", "+", "-"] = "" if not mark else "+" if mark == "+" else "-"
    start, end = before.start(), after.end()
    return Figure(text[start:end], start, end, amount, step, power, sign, unit, currencies, in_words=not digits)


def _prefix_start(text: str, floor: int, start: int) -> int:
    """Trying every currency at every position is slow, so the search starts after the last plain word."""
    floor = max(floor, start - _LONGEST_PREFIX)
    at = start
    for word in reversed(text[floor:start].split(" ")):
        if _is_plain_word(word):
            return at
        at -= len(word) + 1
    return floor


@lru_cache(maxsize=1024)
def _is_plain_word(word: str) -> bool:
    """Whether it can be no part of a sign or a currency, as "US" is of "US $"."""
    prefix = _patterns()[1]
    return word.isalpha() and all(
        found.start() >= len(word) for gap in (" ", " $") for found in prefix.finditer(word + gap)
    )


def _read_digits(digits: str) -> tuple[float, float]:
    if (plain := digits.replace(",", "")).isdecimal():
        return float(plain), 1.0
    plain = digits.lower().translate(_WITHOUT_GROUPING)
    mantissa, _, exponent = plain.partition("e")
    return float(plain), 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))


def _currencies_of(symbol: str | None, after: re.Match[str]) -> Currencies:
    """Of two, the narrower counts, as in "$5 USD"."""
    if name := after["currency"]:
        return min(currencies_of(name), currencies_of(symbol or name), key=len)
    return currencies_of(symbol) if symbol else _CENTS if after["cents"] else frozenset()


def _unit_of(after: re.Match[str]) -> Unit:
    if after["points"] or after["basis"]:
        return "points"
    return "percent" if after["percent"] else "times" if after["times"] else ""
