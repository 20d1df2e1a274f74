"""Finds the values that are named by a part of their name, or with a word cut short: "Smith", "N. America"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from postroom.language.names import Name
from postroom.language.words import frequency, number_forms, plain_words
from postroom.services.extract.grammar.phrases import Note
from postroom.services.extract.grammar.preferences import cost_of
from postroom.services.extract.lattice.finders import token_for
from postroom.services.extract.lattice.tokens import FUNCTION_WORDS, NAMES, SILENT, WEAK, Lattice, Token
from postroom.services.extract.lattice.wordings import BUSINESS_WORDS
from postroom.services.extract.vocabulary import Vocabulary

_WIDEST = 5
_MOST_STRAYS = 12
_MOST_NAMES = 9
_MOST_HOLDERS = 300
"""A word that more values hold than this tells none of them apart."""
_FEW_VALUES = 30
"""Among so few, a common word is unlikely to be in a name by chance."""
# With or without one of these, a name is another name: York, New York.
_QUALIFIERS = frozenset(
    plain_words(
        "north south east west northern southern eastern western central latin middle new old upper lower greater "
        "non not no un pre post ex big small large high low late early free net gross first repeat active open"
    )
)
COMPASS = {f"{point}ern": point for point in ("north", "south", "east", "west")}


class _Omitted(NamedTuple):
    before: set[str]
    after: set[str]


def parts_of_names(lattice: Lattice, vocabulary: Vocabulary) -> Iterator[Token]:
    """Around each word that nothing else accounts for, the widest run that is a part of some value."""
    stray = _stray_words(lattice)
    for index in sorted(stray)[:_MOST_STRAYS]:
        for start, end in _runs_around(index, lattice):
            if tokens := _tokens(start, end, stray, lattice, vocabulary):
                _mark_plain_senses(start, end, lattice)
                yield from tokens
                break


def _stray_words(lattice: Lattice) -> set[int]:
    """Those that mean nothing alone, and plain words with a capital."""
    plain = (token for token in lattice.of(*SILENT, "MOVE", "END", "PERIODIC") if token.end - token.start == 1)
    capitalised = (token.start for token in plain if lattice.is_written_as_a_name(token.start, token.end))
    return {*lattice.untouched(*WEAK), *capitalised}


def _runs_around(index: int, lattice: Lattice) -> Iterator[tuple[int, int]]:
    if lattice.word(index) in BUSINESS_WORDS:
        return
    for width in range(_WIDEST, 0, -1):
        for start in range(max(0, index - width + 1), min(index, len(lattice.words) - width) + 1):
            run = [word.text for word in lattice.words[start : start + width]]
            if FUNCTION_WORDS.isdisjoint((run[0], run[-1])) and all(word.isalnum() or word == "&" for word in run):
                yield start, start + width


def _tokens(start: int, end: int, stray: set[int], lattice: Lattice, vocabulary: Vocabulary) -> list[Token]:
    words = tuple(word.text for word in lattice.words[start:end] if word.text != "&")
    is_labelled = any(token.start == end and not token.is_plural for token in lattice.of("DIMENSION"))
    is_alone = lattice.word(start - 1) in ("for", "of", "from", "at", "vs", "excluding") and end not in stray
    is_singled_out = is_labelled or is_alone or lattice.is_written_as_a_name(start, end)
    return [
        replace(
            token_for(name, lattice, start, end),
            cost=cost_of("fragment"),
            notes=(Note(lattice.typed(start, end), name.value, is_doubtful and not is_labelled),),
        )
        for name, is_doubtful in _fragments(words, vocabulary, is_singled_out=is_singled_out)
    ]


def _mark_plain_senses(start: int, end: int, lattice: Lattice) -> None:
    """In "revenue for Best", the capital makes it a name."""
    if lattice.is_written_as_a_name(start, end) and lattice.word(start - 1) in ("for", "with", "from", "at"):
        for token in lattice.tokens:
            if (token.start, token.end) == (start, end) and token.kind not in (*NAMES, *WEAK):
                token.cost |= cost_of("name_as_word")


def _fragments(words: tuple[str, ...], vocabulary: Vocabulary, *, is_singled_out: bool) -> Iterator[tuple[Name, bool]]:
    """Each value that the words are a part of, and whether the asker must confirm it.

    Words are singled out by a capital, by the name of a dimension beside them, or by standing alone after "for".
    """
    if point := COMPASS.get(" ".join(words)):  # "Northern" stands for a value that is just North.
        yield from ((name, False) for name, left_out in _matches((point,), vocabulary).items() if not any(left_out))
    for name, left_out in list(_matches(words, vocabulary).items())[:_MOST_NAMES]:
        is_qualified = bool(left_out.before and left_out.before <= _QUALIFIERS and not left_out.after)
        is_negated = bool(left_out.before & {"non", "not", "no"})
        # One everyday word is little to go by, as "late" is for a product called Late Harvest.
        is_among_many = len(vocabulary.names.values[name.key]) > _FEW_VALUES
        by_chance = len(words) == 1 and (
            words[0] in _QUALIFIERS or (is_among_many and not is_singled_out and frequency(words[0]) > 3_000)
        )
        yield name, is_qualified or is_negated or by_chance


def _matches(words: tuple[str, ...], vocabulary: Vocabulary) -> dict[Name, _Omitted]:
    """The values that hold the words in a row, each with the words left out. Whole names push out the others."""
    if len(words) == 1 and len(words[0]) < 3:
        return {}
    lists = [[vocabulary.holders.get(form, []) for form in number_forms(word)] for word in words]
    rarest = min((each for each in lists if any(each)), key=lambda each: sum(map(len, each)), default=[])
    if sum(map(len, rarest)) > _MOST_HOLDERS:
        return {}
    found: dict[Name, _Omitted] = {}
    for phrase, name in (vocabulary.names.phrases[index] for holders in rarest for index in holders):
        for first in range(len(phrase) - len(words) + 1):
            if _fits(words, phrase[first : first + len(words)]):
                found[name] = _Omitted(set(phrase[:first]), set(phrase[first + len(words) :]))
        # A middle name may be left out: "Dr Okafor".
        if len(words) == 2 and name not in found and words == (phrase[0], phrase[-1]):
            found[name] = _Omitted(set(), set(phrase[1:-1]))
    return {name: left_out for name, left_out in found.items() if not any(left_out)} or found


def _fits(words: Sequence[str], part: Sequence[str]) -> bool:
    for word, full in zip(words, part, strict=True):
        if full not in number_forms(word):
            is_cut_short = len(words) > 1 and word.isalpha() and full.startswith(word)
            if not is_cut_short or (len(word) > 3 and word not in _QUALIFIERS and frequency(word)):
                return False
    return True
