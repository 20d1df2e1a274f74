"""Finds what people say around a question: "I'm new here", "Just being nosy!".

A remark is a whole clause that is about the asker or sets the scene, and wishes for nothing. What it names is kept,
since the question may point at it, and must not be lost if the question does not.
"""

from collections.abc import Iterator
from itertools import pairwise

from postroom.language.period_words import WEEKDAYS
from postroom.services.extract.grammar.builders.names import value
from postroom.services.extract.grammar.phrases import Mentioned, Note
from postroom.services.extract.grammar.preferences import cost_of
from postroom.services.extract.lattice.tokens import Lattice, Token
from postroom.services.extract.lattice.wordings import BUSINESS_WORDS

REMARK = "a remark"
_BREAKS = frozenset(".!?,;:-()")
_CONJUNCTIONS = frozenset({"and", "but", "so", "as", "because", "since"})
_SPEAKERS = frozenset({"i", "im", "ive", "id"})
_IDLE = frozenset({"one", "today", "tomorrow", "next", *WEEKDAYS})
_SIGNS = ("HEARSAY", "ABOUT_ME", "AUX")
"""A remark that is not exclaimed has one of these."""
_MENTIONS = ("VALUE", "MEASURE", "PERIOD", "DAY")
_LIMITING = ("EXCLUDE", "OP", "NUMBER", "BY", "VERSUS", "PERIODIC", "WISH", "COUNT", "END")


def remarks(lattice: Lattice) -> Iterator[Token]:
    if not (lattice.has(*_SIGNS) or "!" in lattice.texts):
        return
    clauses = _clauses(lattice)
    for start, end in clauses if len(clauses) > 1 else ():
        tokens = [token for token in lattice.tokens if start <= token.start and token.end <= end]
        if lattice.word(end) != "!" and not any(token.kind in _SIGNS for token in tokens):
            continue
        clause = Token("REMARK", start, end, cost=cost_of("remark"))
        inside = Lattice(lattice.text, lattice.words, tokens)
        named = [each for each in inside.outline(*_MENTIONS, *_LIMITING) if not _is_idle(each, lattice)]
        unknown = [at for at in inside.untouched() if start <= at < end]
        if any(each.kind in _LIMITING for each in named) or any(_may_be_a_name(at, lattice) for at in unknown):
            continue
        is_exclaimed = lattice.word(end) == "!" and not named
        if is_exclaimed or _is_personal(clause, inside) or (unknown and _sets_the_scene(clause, inside)):
            clause.values = tuple(Mentioned(_named_by(token)) for token in named if not token.cost)
            clause.notes = (Note(lattice.typed(start, end), REMARK),)
            yield clause


def _named_by(token: Token) -> object:
    return value(*map(str, token.values)) if token.kind == "DAY" else token.values[0]


def _is_personal(clause: Token, inside: Lattice) -> bool:
    openings = {clause.start, *(token.end for token in inside.of("GREETING") if token.start == clause.start)}
    return inside.has("HEARSAY") or any(token.start in openings for token in inside.of("ABOUT_ME"))


def _sets_the_scene(clause: Token, inside: Lattice) -> bool:
    """A statement before the question, or a question of yes or no that only leads up to it."""
    verbs = [token.start for token in inside.of("AUX")]
    if not verbs or clause.end >= len(inside.words) - 1:
        return False
    if verbs[0] == clause.start:
        return inside.word(clause.end) == "?"
    asks = any(token.start == clause.start for token in inside.of("WHICH", "ASKS_FOR", "REQUEST", "PREP"))
    return not (asks or inside.word(clause.start) in ("how", "why")) and inside.word(clause.end) != "?"


def _may_be_a_name(at: int, lattice: Lattice) -> bool:
    return lattice.is_written_as_a_name(at, at + 1) or lattice.word(at) in BUSINESS_WORDS


def _is_idle(token: Token, lattice: Lattice) -> bool:
    """As in "a silly one", "I started on Monday" and "I'm visiting next week"."""
    words = {word.text for word in lattice.words[token.start : token.end]}
    if token.kind == "WISH":  # To do something, and not for a figure.
        return lattice.word(token.end) == "to" and not any(
            each.start == token.end + 1 for each in lattice.of("REQUEST", "LISTING", "COMPARE")
        )
    return token.kind in ("NUMBER", "PERIOD", "DAY") and not words.isdisjoint(_IDLE)


def _clauses(lattice: Lattice) -> list[tuple[int, int]]:
    breaks = [
        at
        for at, word in enumerate(lattice.words)
        if word.text in _BREAKS
        or (word.text in _CONJUNCTIONS and lattice.word(at + 1) in _SPEAKERS and lattice.word(at - 1) != "just")
    ]
    return [(before + 1, end) for before, end in pairwise([-1, *breaks, len(lattice.words)]) if before + 1 < end]
