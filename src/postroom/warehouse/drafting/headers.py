"""What a column's header says, read by the classes of its words in headers.words."""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib.resources import files
from typing import Self

_WORD = re.compile(r"[^\W\d_]+\d*|\d+|[%/#]")
_CASE_CHANGE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ASIDE = re.compile(r"(?<=\w)\W*[(\[].*")
_LONGEST_PHRASE, _LONGEST_WORD = 3, 40
_SHORT_ENDINGS = ("id", "no", "nr", "num", "key", "qty", "amt", "pct")
_TRAITS = ("cash", "bad", "later", "void", "result", "usually_rate", "lasting", "scaled", "report")
_UNCOUNTED = re.compile(r".*(ss|us|is)|.{,3}")


class Sense(Enum):
    KEY = auto()
    PERIOD = auto()
    POSITION = auto()
    PERCENT = auto()
    RATE = auto()
    PRICE = auto()
    GAUGE = auto()
    EXTREME = auto()
    LEVEL = auto()
    AMOUNT_OR_RATE = auto()
    MONEY = auto()
    PLAN = auto()
    COUNT = auto()
    PEOPLE = auto()


RATES = (Sense.PERCENT, Sense.RATE, Sense.PRICE)
_TIME = "year|quarter|month|day|period"
_FIGURE = "money|plan|count|size|price|either|level"
_READINGS = {
    r"^ number of|^ number (things|events|plural|people)|total number $": Sense.COUNT,
    r" (key|number) $|^ (key|number) (thing|event|word)": Sense.KEY,
    r" coordinate $": Sense.POSITION,
    r" percent ": Sense.PERCENT,
    rf" ({_FIGURE}|total) ((per|slash) unit|per|unit) $| unit (\w+ )?(money|price|size|either) ": Sense.PRICE,
    r" price (per|slash) | average (\w+ )?price ": Sense.PRICE,
    rf" ({_FIGURE}|plural|events|things|people) slash \w": Sense.RATE,
    r" \w+ per \w| average | ratio | share $|^ share (of|word|either)": Sense.RATE,
    r" total (\w+ )?price | price (\w+ )?(total|money) ": Sense.MONEY,
    r" price ": Sense.PRICE,
    r"^(?! date |.* total ).* gauge (?!.*(money|count|size))": Sense.GAUGE,
    r" extreme ": Sense.EXTREME,
    r"^(?!.* (flow|events) ).* level ": Sense.LEVEL,
    rf"^(?!.* ({_FIGURE}|things|events|total) ).* ({_TIME}) ": Sense.PERIOD,
    r"^(?!.* (count|size|total) ).* (thing|event|line) $": Sense.KEY,
    r" people ": Sense.PEOPLE,
    r" either $|^(?!.* (money|count|total) ).* either ": Sense.AMOUNT_OR_RATE,
    r" money $": Sense.MONEY,
    r" count ": Sense.COUNT,
    r" plan ": Sense.PLAN,
    r" (money|either|level) ": Sense.MONEY,
    r" (size|things|events|lines|plural) ": Sense.COUNT,
    r" total ": Sense.MONEY,
}
"""The first pattern that the header's classes fit gives its sense."""


@dataclass(frozen=True)
class Header:
    words: tuple[str, ...]
    """In lower case, with those that were run together set apart."""
    classes: tuple[str, ...]
    sense: Sense | None
    lead: tuple[str, ...]
    """The words before any brackets."""

    @classmethod
    def of(cls, text: str) -> Self:
        """What stands in brackets is a unit or a remark, and counts only where it makes the column a rate."""
        tokens, lead = _tokens(text), _tokens(_ASIDE.sub("", text))
        classes = _classes(lead)
        if re.fullmatch(r"(?i)(column|unnamed)\W*_?\d+", text):
            classes = ("line",)
        elif "%" in tokens and "percent" not in classes:
            classes += ("percent",)
        spelt = f" {' '.join(classes)} "
        sense = next((sense for pattern, sense in _READINGS.items() if re.search(pattern, spelt)), None)

        def words(tokens: list[str]) -> tuple[str, ...]:
            spoken = ("per" if token == "/" and sense in (Sense.RATE, Sense.PRICE) else token for token in tokens)
            return tuple(word for word in spoken if word[0].isalnum())

        return cls(words(tokens), classes, sense, words(lead))

    def has(self, *classes: str) -> bool:
        return not set(classes).isdisjoint(self.classes)

    def without(self, *classes: str) -> tuple[str, ...]:
        return tuple(word for word in self.words if class_of(word) not in classes)

    @property
    def subject(self) -> tuple[str, ...]:
        """What an id or a name is of: customer, for both Customer ID and Customer Name."""
        marks = ("id", "identifier", "key", "code", "no", "nr", "num", "number", "nummer", "ref", "name", "names")
        return tuple(word for word in self.words if word not in marks)

    def mentions(self, trait: str) -> bool:
        return any({word, singular(word)} & _lexicon()[trait] for word in self.words)


def class_of(word: str) -> str:
    plain = unaccented(word)
    if found := _classes_by_word().get(plain):
        return found
    if (one := singular(plain)) == plain:
        return "word"
    found = _classes_by_word().get(one, "plural")
    if found in ("thing", "event", "line"):
        return f"{found}s"
    return "gauge" if found in _TIME.split("|") else "plural" if found in ("key", "share", "name") else found


def is_acronym(word: str, header: str) -> bool:
    return len(word) <= 4 and word.upper() in re.findall(r"\b[A-Z]{2,}\b", header) and word not in _english()


def singular(word: str) -> str:
    if _UNCOUNTED.fullmatch(word):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])ys$", "ies", re.sub(r"(s|x|ch|sh)s$", r"\1es", noun + "s"))


def unaccented(text: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


def _tokens(text: str) -> list[str]:
    return [part for word in _WORD.findall(_CASE_CHANGE.sub(" ", text).lower()) for part in _set_apart(word)]


def _classes(tokens: list[str]) -> tuple[str, ...]:
    classes: list[str] = []
    at = 0
    while at < len(tokens):
        phrases = (tokens[at : at + length] for length in range(_LONGEST_PHRASE, 1, -1))
        phrase = next((each for each in phrases if "_".join(each) in _classes_by_word()), tokens[at : at + 1])
        classes += [class_of(part) for part in (_compound(phrase[0]) if len(phrase) == 1 else ["_".join(phrase)])]
        at += len(phrase)
    return tuple(classes)


def _set_apart(word: str) -> list[str]:
    """customerid is two words. Einzelpreis stays one, though it is classed by its parts."""
    parts = _compound(word)
    return parts if len(parts) == 1 or all(part in _english() or part in _SHORT_ENDINGS for part in parts) else [word]


@cache
def _compound(word: str) -> list[str]:
    plain = unaccented(word)
    if plain in _classes_by_word() or singular(plain) in _classes_by_word() or len(word) > _LONGEST_WORD:
        return [word]
    for at in range(2, len(word) - 1):
        head, tail = word[:at], word[at:]
        is_known = class_of(tail) not in ("word", "plural") and (len(tail) > 3 or tail in _SHORT_ENDINGS)
        if is_known or (
            len(head) > 3 and unaccented(head) in _classes_by_word() and len(tail) > 2 and tail in _english()
        ):
            return [word] if word in _english() else [*_compound(head), tail]
    return [word]


@cache
def _lexicon() -> dict[str, set[str]]:
    text = re.sub(r"(?m)^#.*", "", files(__package__).joinpath("headers.words").read_text("utf-8"))
    return {name: set(words.split()) for name, words in re.findall(r"(?m)^(\w+):(.*(?:\n  .*)*)", text)}


@cache
def _classes_by_word() -> dict[str, str]:
    return {word: name for name, words in reversed(_lexicon().items()) if name not in _TRAITS for word in words}


@cache
def _english() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary)
