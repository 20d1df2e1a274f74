"""What all the productions use, and those that only mark a word."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from postroom.services.extract.grammar.phrases import (
    VERB,
    Amount,
    Cue,
)

Builder = Callable[..., object]
Phrases = tuple[object, ...]
T = TypeVar("T")

_MOST_ROWS = 10_000
SELL = "sal"
"""The stem of "sell", "sold" and "sales"."""


def only(kind: type[T], parts: Phrases) -> list[T]:
    return [part for part in parts if isinstance(part, kind)]


def changed(kind: type[Any], parts: Phrases, **changes: object) -> Phrases:
    return tuple(replace(part, **changes) if isinstance(part, kind) else part for part in parts)


def senses_of(parts: Phrases) -> list[Any]:
    """As `english.words` gives them, which is where their values are fixed."""
    return only(str, parts)


def whole_number(amount: Amount) -> int | None:
    is_bare = not (amount.unit or amount.currencies) and amount.value.is_integer()
    return int(amount.value) if is_bare and 0 < amount.value <= _MOST_ROWS else None


def nothing(*parts: object) -> Phrases:
    return ()


def verb(*parts: object) -> Phrases:
    return (*(part for part in parts if part is not VERB), VERB)


def cue(kind: str, *parts: Any) -> Phrases:
    """Any word among the parts is its sense."""
    return (Cue(kind, "".join(only(str, parts)[:1])), *(part for part in parts if not isinstance(part, str)))
