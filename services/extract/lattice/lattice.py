"""Puts the finders' tokens together, with typos corrected. Each word keeps every sense that it could have."""

import re
from collections.abc import Sequence

from postroom.language.calendar import Calendar
from postroom.language.words import Word, split
from postroom.services.extract.grammar.phrases import Note
from postroom.services.extract.lattice import finders
from postroom.services.extract.lattice.fragments import parts_of_names
from postroom.services.extract.lattice.remarks import remarks
from postroom.services.extract.lattice.rivals import mark_rivals
from postroom.services.extract.lattice.spelling import correct, spelled_out
from postroom.services.extract.lattice.tokens import NAMES, Lattice, Token
from postroom.services.extract.vocabulary import Vocabulary

_MOST_CORRECTIONS = 12
_MEANINGFUL_MARKS = frozenset("?.!;:,()<>=≥≤≠%&+/#*-$€£¥")
_ABBREVIATION = re.compile(r"(?:\b(?:vs|excl|incl|avg|approx|min|max|no|dr|mr|mrs|ms|prof|st|[^\W\d]))$", re.IGNORECASE)
_DAY_RANGE = re.compile(r"(?:mon|tue|wed|thu|fri|sat|day)-(?:tue|wed|thu|fri|sat|sun)", re.IGNORECASE)
_CODE = re.compile(r"[\d-](?:[A-Za-z]|(?<=[A-Za-z]\d))")
"""The only ways in which two words of ASCII run together, or a minus stands on a name."""
_NOT_CHATTER = (*NAMES, "PERIOD", "NUMBER", "NOT", "EXCLUDE", "END", "OP", "DAY")


def lattice_of(text: str, vocabulary: Vocabulary, calendar: Calendar) -> Lattice:
    words = [spelled_out(word, vocabulary) for word in split(text)]
    lattice = _proposed(text, words, vocabulary, calendar)
    fixes = {}
    for index in lattice.untouched("CHATTER")[:_MOST_CORRECTIONS]:
        word, typed = lattice.words[index], lattice.typed(index, index + 1)
        is_capitalised = (word.start > 0 and typed.istitle() and not text.istitle()) or (
            typed.isupper() and not text.isupper()
        )
        if fixed := correct(word.text, vocabulary, is_capitalised):
            fixes[word.start] = fixed
    if not fixes:
        return lattice
    lattice = _proposed(
        text, [word._replace(text=fixes.get(word.start, word.text)) for word in words], vocabulary, calendar
    )
    for token in lattice.tokens:
        if not token.notes and any(word.start in fixes for word in lattice.words[token.start : token.end]):
            corrected = " ".join(word.text for word in lattice.words[token.start : token.end])
            meant = token.named.values[0] if token.kind == "VALUE" else corrected
            token.notes = (Note(lattice.typed(token.start, token.end), meant),)
    return lattice


def _proposed(text: str, words: Sequence[Word], vocabulary: Vocabulary, calendar: Calendar) -> Lattice:
    counted = [word for word in words if word.text.isalnum() or _counts(word, text)]
    lattice = Lattice(text, [word._replace(text=";") if word.text == "|" else word for word in counted])
    tokens = [
        *finders.grammar_words(lattice),
        *finders.periods(lattice, words, calendar),
        *finders.numbers(lattice),
        *finders.names(lattice, words, vocabulary),
        *finders.inflected(lattice, vocabulary),
        *finders.loose_words(lattice, vocabulary),
    ]
    lattice.tokens = _outside_codes([token for token in tokens if token.start < token.end], lattice)
    lattice.add(parts_of_names(lattice, vocabulary))
    mark_rivals(lattice, vocabulary)
    lattice.add(remarks(lattice))
    named = {index for token in lattice.of(*_NOT_CHATTER) for index in range(token.start, token.end)}
    lattice.add(
        Token("CHATTER", index, index + 1)
        for index, word in enumerate(lattice.texts)
        if index not in named and word.isalpha() and not lattice.is_written_as_a_name(index, index + 1)
    )
    return lattice


def _counts(word: Word, text: str) -> bool:
    """Quotes, a hyphen within a word and the dot of an abbreviation are no part of a sentence's structure."""
    if word.text == "-":
        return (
            word.start == 0
            or not text[word.start - 1].isalnum()
            or not text[word.end : word.end + 1].isalnum()
            or (text[word.start - 1].isdigit() and text[word.end].isdigit())
            or bool(_DAY_RANGE.match(text, max(word.start - 3, 0)))
        )
    if word.text == ".":
        return not _ABBREVIATION.search(text[max(word.start - 8, 0) : word.start])
    return word.text in _MEANINGFUL_MARKS or word.text == "|"


def _outside_codes(tokens: list[Token], lattice: Lattice) -> list[Token]:
    if lattice.text.isascii() and not _CODE.search(lattice.text):
        return tokens
    return [token for token in tokens if not _is_in_a_code(token, lattice)]


def _is_in_a_code(token: Token, lattice: Lattice) -> bool:
    """The "A" of "A320" is no article, and a minus on a name is no dash."""
    text, first, last = lattice.text, lattice.words[token.start], lattice.words[token.end - 1]
    if first is last and first.text == "-":
        return text[last.end : last.end + 1].isalpha()
    joins_before = first.start > 0 and text[first.start - 1 : first.start + 1].isalnum()
    joins_after = last.end < len(text) and text[last.end - 1 : last.end + 1].isalnum()
    if token.kind in ("UNIT", "CALENDAR", "END") or (token.kind == "NUMBER" and not joins_before):
        return False  # As in "30kg", "7d" and "top5".
    return joins_before or joins_after
