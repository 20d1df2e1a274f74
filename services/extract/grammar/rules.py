"""A rule of the grammar: the symbols that it matches in a row, and what it builds from them."""

from dataclasses import dataclass
from typing import NamedTuple

from postroom.services.extract.grammar.builders.common import Builder


class Item(NamedTuple):
    symbol: str
    is_optional: bool
    repeats: bool


@dataclass(frozen=True, eq=False, slots=True)
class Rule:
    items: tuple[Item, ...]
    build: Builder | None
    cost: int
