"""Which rules are worth trying at a word, from the classes of its tokens and of those that come after.

A set of symbols is an integer with one bit for each.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from postroom.services.extract.grammar.rules import Item, Rule

NOTHING = 1
"""Stands for the second token of a match that has only one."""
_REMEMBERED = 2_048
"""Predictions, of about 3 KB each. A thousand varied questions need some 500."""


class Opening(NamedTuple):
    """A rule, and what must come after its first token."""

    rule: Rule
    seconds: int
    """The second token is in one of these classes."""
    needs: int
    """Each of these symbols starts at some later word."""


Trial = tuple[int, int, Rule]
"""An opening's `seconds` and `needs`, and its rule without the optional items that the word cannot start."""


class Prediction(NamedTuple):
    """What may start at a word."""

    symbols: int
    rules: Mapping[str, Sequence[Trial]]


class Lookahead:
    def __init__(self, rules: Mapping[str, Sequence[Rule]]) -> None:
        self._rules = rules
        symbols = dict.fromkeys(item.symbol for each in rules.values() for rule in each for item in rule.items)
        self._bits = {symbol: NOTHING << place for place, symbol in enumerate(symbols, 1)}
        self._pairs, self._firsts = cache(self._pairs_of), cache(self._firsts_of)
        self._opens: dict[str, list[tuple[str, Opening]]] = defaultdict(list)
        for symbol, each in rules.items():
            for rule in each:
                for first, opening in self._openings(rule):
                    self._opens[first].append((symbol, opening))
        self.predict = lru_cache(maxsize=_REMEMBERED)(self._predict)

    def _predict(self, classes: tuple[str, ...]) -> Prediction:
        rules: dict[str, dict[Rule, Opening]] = defaultdict(dict)
        for name in classes:
            for symbol, opening in self._opens.get(name, ()):
                rule, seconds, needs = opening
                other = rules[symbol].get(rule)
                rules[symbol][rule] = Opening(rule, seconds | other.seconds, needs & other.needs) if other else opening
        starting = {*classes, *rules}
        trials = {
            symbol: [(seconds, needs, _from_first_of(starting, rule)) for rule, seconds, needs in each.values()]
            for symbol, each in rules.items()
        }
        return Prediction(sum(self._bits.get(name, 0) for name in starting), trials)

    def _openings(self, rule: Rule) -> Iterator[tuple[str, Opening]]:
        """Each class that can open the rule."""
        for place, item in enumerate(rule.items, 1):
            rest = rule.items[place:]
            after = self._next(rest) | (self._firsts(item.symbol) if item.repeats else 0)
            needs = sum({self._bits[each.symbol] for each in rest if not each.is_optional})
            for first, seconds in self._pairs(item.symbol).items():
                yield first, Opening(rule, (seconds ^ NOTHING) | after if seconds & NOTHING else seconds, needs)
            if not item.is_optional:
                return
        raise ValueError(f"A rule may not match no words: {rule.items}")

    def _pairs_of(self, symbol: str) -> Mapping[str, int]:
        """Each class that can open the symbol, with those that can come second."""
        if symbol not in self._rules:
            return {symbol: NOTHING}
        pairs: dict[str, int] = defaultdict(int)
        for rule in self._rules[symbol]:
            for first, opening in self._openings(rule):
                pairs[first] |= opening.seconds
        return pairs

    def _next(self, items: Sequence[Item]) -> int:
        """The classes that can open these items."""
        classes = 0
        for item in items:
            classes |= self._firsts(item.symbol)
            if not item.is_optional:
                return classes
        return classes | NOTHING

    def _firsts_of(self, symbol: str) -> int:
        classes = 0 if symbol in self._rules else self._bits[symbol]
        for rule in self._rules.get(symbol, ()):
            classes |= self._next(rule.items)
        return classes


def _from_first_of(starting: set[str], rule: Rule) -> Rule:
    for place, item in enumerate(rule.items):
        if item.symbol in starting:
            return _from(place, rule)
    return rule


@cache
def _from(place: int, rule: Rule) -> Rule:
    return Rule(rule.items[place:], rule.build, rule.cost)
