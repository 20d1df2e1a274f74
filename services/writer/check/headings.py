"""What a heading says about the numbers under it: "(in thousands)", "$'000", "€m", "% change"."""

import re
from functools import lru_cache
from typing import NamedTuple

from postroom.language.currencies import NAME, SYMBOL, Currencies, currencies_of
from postroom.language.number_words import POWERS
from postroom.language.numbers import SCALES

_SHORT = "|".join(sorted(SCALES.keys() - POWERS.keys(), key=len, reverse=True))
_SCALE = re.compile(
    rf"(?<![a-z])(?P<word>{'|'.join(POWERS)})s?\b"
    rf"|(?:(?:{SYMBOL}|\bin|\()[ '’‘]{{0,2}})(?P<short>{_SHORT})(?![\w&]|(?<=\([a-z])\))"
    rf"|(?<!\w)(?P<leading>[km])(?={SYMBOL})"
    r"|(?<![\d,.])(?P<zeros>000(?:[,'’]?000)?)(?![\d,.]\d)",
    re.IGNORECASE | re.ASCII,
)
_CURRENCY = re.compile(rf"{SYMBOL}|\b{NAME}", re.IGNORECASE | re.ASCII)
_SCALE_AFTER_CODE = re.compile(rf"(?<=[A-Z]{{3}})(?=(?:{_SHORT})\b)")
_PERCENT = re.compile(r"%|\b(?:per ?cent|pct)", re.IGNORECASE)
_CENTS = re.compile(r"\b(?:cents|pence)\b", re.IGNORECASE)
_LONGEST_WORD = 40


class Heading(NamedTuple):
    powers: frozenset[int] = frozenset()
    currencies: Currencies = frozenset()
    percent: bool = False

    def __or__(self, other: "Heading") -> "Heading":
        return Heading(self.powers | other.powers, self.currencies | other.currencies, self.percent or other.percent)


NO_HEADING = Heading()


def read_heading(words: str) -> Heading:
    """Give it text without its figures, whose scale and currency are their own."""
    may_say_something = any(len(word) > _LONGEST_WORD or _may_count(word) for word in words.split(" "))
    return _read(words) if may_say_something else NO_HEADING


@lru_cache(maxsize=8192)
def _may_count(word: str) -> bool:
    """Trying every currency at every position is slow. All that a heading says rests on one word, or on a pair such
    as "in m" and "per cent"."""
    return _read(f"in {word} ; per {word}") != NO_HEADING


def _read(words: str) -> Heading:
    words = _SCALE_AFTER_CODE.sub(" ", words.replace("_", " "))
    powers = {
        found["zeros"].count("0") if found["zeros"] else SCALES[found[found.lastgroup or 0].lower()]
        for found in _SCALE.finditer(words)
    }
    if _CENTS.search(words):
        powers |= {0, -2}
    return Heading(frozenset(powers), narrowest(_CURRENCY.findall(words)), bool(_PERCENT.search(words)))


def narrowest(written: list[str]) -> Currencies:
    """The currencies named. Beside "US$", a plain "$" means no other dollar."""
    named = set(map(currencies_of, written))
    return frozenset(code for codes in named if not any(other < codes for other in named) for code in codes)
