"""A clause's phrases, what they are read against, and the two ways in which reading them can stop."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, TypeVar

from postroom.language.calendar import Calendar
from postroom.schemas.memory import Lack
from postroom.schemas.plan import Plan
from postroom.services.extract.grammar.phrases import Against, Bound, Cue, Group, Side, Term
from postroom.services.extract.vocabulary import Vocabulary

T = TypeVar("T")
Phrases = tuple[object, ...]
Row = dict[str, str | None]

MOST_CHOICES = 8


class Unfit(Exception):
    """These phrases make no plan. With a message they are understood but unanswerable; without, they are no reading."""


class Doubt(Exception):
    """The asker must say more. Each way is a label, and the phrases that the clause would then have."""

    def __init__(
        self,
        question: str,
        ways: Iterable[tuple[str, "Clause"]] = (),
        lacks: Sequence[Lack] = (),
        *,
        is_firm: bool = False,
    ) -> None:
        super().__init__(question)
        self.ways, self.lacks = list(ways), list(lacks)
        self.is_firm = is_firm
        """Whether it stands even if a less preferred parse would make a plan."""
        self.clause: Clause | None = None
        """The one that raised it, if the question has several."""


@dataclass(frozen=True)
class Context:
    vocabulary: Vocabulary
    calendar: Calendar
    last: Plan = ()
    rows: Sequence[Row] = ()
    """The last answer's first rows, in the order shown."""
    has_all_rows: bool = False
    is_scene: bool = False
    notes: list[str] = field(default_factory=list)
    """What the reading took for granted, to be said in the answer."""

    def afresh(self) -> "Context":
        return Context(self.vocabulary, self.calendar, has_all_rows=self.has_all_rows, notes=self.notes)

    def noting_apart(self, *notes: str) -> "Context":
        """With a list of notes of its own, which starts with these."""
        return Context(self.vocabulary, self.calendar, self.last, self.rows, self.has_all_rows, self.is_scene, [*notes])


class Clause:
    """It never changes. It is asked what it holds some hundreds of times, so it is indexed once."""

    __slots__ = ("_by_kind", "_cues", "phrases")

    def __init__(self, phrases: Phrases) -> None:
        self.phrases: Final = phrases
        self._by_kind: dict[type, tuple[Any, ...]] = {}
        self._cues: set[str] = set()
        for phrase in phrases:
            self._by_kind[type(phrase)] = (*self._by_kind.get(type(phrase), ()), phrase)
            if isinstance(phrase, Cue):
                self._cues.add(phrase.kind)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Clause) and self.phrases == other.phrases

    def __hash__(self) -> int:
        return hash(self.phrases)

    def __repr__(self) -> str:
        return f"Clause({self.phrases!r})"

    def all(self, kind: type[T]) -> list[T]:
        return [*self._by_kind[kind]] if kind in self._by_kind else []

    def first(self, kind: type[T]) -> T | None:
        found: T | None = self._by_kind[kind][0] if kind in self._by_kind else None
        return found

    def has(self, *kinds: type) -> bool:
        return not self._by_kind.keys().isdisjoint(kinds)

    def cues(self, *kinds: str) -> bool:
        return not self._cues.isdisjoint(kinds)

    def sense(self, kind: str) -> str:
        if kind not in self._cues:
            return ""
        return next((cue.sense for cue in self.all(Cue) if cue.kind == kind and cue.sense), "")

    def groups(self, *roles: str) -> list[Group]:
        return [each for each in self._by_kind[Group] if each.role in roles] if Group in self._by_kind else []

    @property
    def subjects(self) -> list[Group]:
        return (self.groups("which") or self.groups("bare")) if Group in self._by_kind else []

    def terms(self, *roles: str) -> list[Term]:
        return [each for each in self._by_kind[Term] if each.role in roles] if Term in self._by_kind else []

    def against(self, *operators: str) -> list[Against]:
        return [each for each in self._by_kind.get(Against, ()) if each.operator in operators]

    def sides(self) -> Iterator["Clause"]:
        for phrase in self.phrases if self.has(Against, Bound) else ():
            if isinstance(phrase, Against | Bound) and isinstance(phrase.side, Side):
                yield Clause(phrase.side.phrases)

    def place(self, phrase: object) -> int:
        return self.phrases.index(phrase)

    def following(self, phrase: object) -> object | None:
        """The phrase that comes straight after this one, if the clause has both."""
        return self.phrases[self.place(phrase) + 1] if phrase in self.phrases[:-1] else None

    def plus(self, *phrases: object) -> "Clause":
        return Clause((*self.phrases, *phrases)) if phrases else self

    def without(self, *phrases: object) -> "Clause":
        return Clause(tuple(phrase for phrase in self.phrases if phrase not in phrases)) if phrases else self

    def swapped(self, old: object, *new: object) -> "Clause":
        return Clause(tuple(each for phrase in self.phrases for each in (new if phrase == old else (phrase,))))
