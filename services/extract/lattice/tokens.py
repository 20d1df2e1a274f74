"""A question's words, and every token that they could be."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from postroom.language.words import Word, plain_words
from postroom.services.extract.grammar.chart import Chart, Edge, Tokens
from postroom.services.extract.grammar.notation import QUOTED, english
from postroom.services.extract.grammar.phrases import Group, Named, Note, Term
from postroom.services.extract.grammar.preferences import cost_of

_TOKEN = cost_of("split_phrase")
NAMES = ("MEASURE", "FIELD", "NOUN", "DIMENSION", "VALUE")
WEAK = ("HINT", "UNIT", "LABEL", "COMPANY", "TEAM", "CHATTER", "ABOUT_ME", "HEARSAY", "WISH")
"""The classes of a word that means nothing by itself."""
AROUND = ("CHATTER", "REMARK", "ABOUT_ME", "HEARSAY", "WISH")
"""The classes of what is said around a question, which do not show that a word is known."""
SILENT = (
    "VERB", "EARN", "DEED", "REQUEST", "REPORT", "GREETING", "THANKS", "FIGURES", "STYLE", "WHOLE", "DRAWING", "CHART",
    "COMPANY", "LEVEL", "FOLLOW",
)  # fmt: skip
"""The classes that would pass over a name in silence."""
FUNCTION_WORDS = frozenset(
    plain_words(
        "a an the of in on at for from to with as is are was were be do does did has have had can i me my we us our "
        "you it its this that how so if and or no not show give tell get see by up down all any what which who x per "
        "other"
    )
)


@dataclass(slots=True, eq=False)
class Token:
    kind: str
    """Its class in the grammar."""
    start: int
    end: int
    """In words."""
    values: tuple[object, ...] = ()
    cost: int = 0
    notes: tuple[Note, ...] = ()

    @property
    def named(self) -> Named:
        """What a VALUE names."""
        [named] = self.values
        assert isinstance(named, Named)
        return named

    @property
    def is_plural(self) -> bool:
        return any(isinstance(each, Term | Group) and each.is_plural for each in self.values)

    def holds(self, other: "Token") -> bool:
        return self.start <= other.start and other.end <= self.end


class Lattice:
    def __init__(self, text: str, words: list[Word], tokens: Sequence[Token] = ()) -> None:
        self.text = text
        self.words = words
        """Folded, with typos corrected."""
        self.texts = tuple([word.text for word in words])
        self._starts = [word.start for word in words]
        self._capitals_count = not (text.isupper() or text.istitle())
        self.tokens = tokens

    @property
    def tokens(self) -> Sequence[Token]:
        return self._tokens

    @tokens.setter
    def tokens(self, tokens: Sequence[Token]) -> None:
        self._tokens, self._kinds = tokens, {token.kind for token in tokens}

    def add(self, tokens: Iterable[Token]) -> None:
        if more := list(tokens):
            self.tokens = [*self._tokens, *more]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The words within these characters."""
        return bisect_left(self._starts, start), bisect_left(self._starts, end)

    def typed(self, start: int, end: int) -> str:
        return self.text[self.words[start].start : self.words[end - 1].end]

    def word(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def is_written_as_a_name(self, start: int, end: int) -> bool:
        typed = self.typed(start, end)
        if typed.islower() or not self._capitals_count:
            return False
        opens_a_sentence = start == 0 or self.word(start - 1) in ".?!;:"
        is_capitalised = typed[0].isupper() and not opens_a_sentence and not re.match(r"I\b", typed)
        return is_capitalised or (len(typed) > 1 and typed.isupper())

    def of(self, *kinds: str) -> list[Token]:
        present = self._kinds.intersection(kinds)
        return [token for token in self._tokens if token.kind in present] if present else []

    def has(self, *kinds: str) -> bool:
        return not self._kinds.isdisjoint(kinds)

    def untouched(self, *ignored: str) -> list[int]:
        """The words that are in no token, but for those of these classes."""
        kinds, covered = self._kinds.difference(ignored), 0
        for token in self._tokens:
            if token.kind in kinds:
                covered |= (1 << token.end) - (1 << token.start)
        return [index for index in range(len(self.words)) if not covered >> index & 1]

    def outline(self, *kinds: str) -> list[Token]:
        """Of these classes, the longest and most preferred tokens that do not overlap, in order. It is no parse."""
        if len(tokens := self.of(*kinds)) < 2:
            return tokens
        taken: set[int] = set()
        found = []
        for token in sorted(tokens, key=lambda token: (token.start - token.end, token.cost, kinds.index(token.kind))):
            if taken.isdisjoint(places := range(token.start, token.end)):
                taken.update(places)
                found.append(token)
        return sorted(found, key=lambda token: token.start)

    def chart(self) -> Chart:
        return Chart(english(), self.by_position())

    def by_position(self) -> Tokens:
        starting: list[list[tuple[tuple[str, ...], Edge]]] = [[] for _ in self.words]
        quoted = english().quoted
        for token in self.tokens:
            classes = quoted[self.texts[token.start : token.end]] if token.kind == QUOTED else (token.kind,)
            starting[token.start].append((classes, (token.end, token.values, token.cost + _TOKEN, token.notes)))
        return starting
