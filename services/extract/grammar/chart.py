"""A chart parser over a lattice of tokens. It yields the complete parses, the most preferred first.

Every word is a leaf of every parse. Each symbol is parsed at most once at each position, and parses that build the
same phrases count as one.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from postroom.services.extract.grammar.lookahead import NOTHING, Lookahead
from postroom.services.extract.grammar.notation import END, START, Grammar
from postroom.services.extract.grammar.phrases import VERB, Note
from postroom.services.extract.grammar.preferences import cost_of
from postroom.services.extract.grammar.rules import Rule

MAX_STEPS = 60_000
_PART = cost_of("length")


class Match(NamedTuple):
    """What the grammar built from some tokens."""

    end: int
    values: tuple[object, ...]
    cost: int = 0
    notes: tuple[Note, ...] = ()


class TooManyReadings(Exception):
    pass


Edge = tuple[int, tuple[object, ...], int, tuple[Note, ...]]
"""A token, or what a rule built from some. It is a `Match` as a plain tuple, which is several times quicker to make."""
Tokens = Sequence[Sequence[tuple[Sequence[str], Edge]]]
"""For each word, the tokens that start at it, each with its classes."""
Place = tuple[str, int]
"""The last part of the sentence that was parsed, and the position after it."""
Moves = dict[Place, list[tuple[Place, Edge]]]


class _Column:
    """What starts at one position."""

    __slots__ = ("edges", "missing", "rules", "seconds", "symbols")

    def __init__(self, lookahead: Lookahead, edges: dict[str, Sequence[Edge]], seconds: int, missing: int) -> None:
        self.edges = edges
        """Those of each class of token, and of each symbol that has been parsed here."""
        self.symbols, self.rules = lookahead.predict(tuple(edges))
        self.seconds = seconds
        """The classes of the tokens that follow one from here."""
        self.missing = missing
        """The symbols that can start at no later word."""


def _columns_of(tokens: Tokens, lookahead: Lookahead) -> list[_Column]:
    columns, missing = [_Column(lookahead, {}, 0, 0)] * (len(tokens) + 1), ~0
    for position in reversed(range(len(tokens))):
        edges: dict[str, Sequence[Edge]] = {}
        seconds = NOTHING
        for classes, edge in tokens[position]:
            seconds |= columns[edge[0]].symbols
            alone = (edge,)
            for name in classes:
                edges[name] = (*edges[name], edge) if name in edges else alone
        if edges:
            columns[position] = _Column(lookahead, edges, seconds, missing)
            missing &= ~columns[position].symbols
    return columns


class Chart:
    def __init__(self, grammar: Grammar, tokens: Tokens) -> None:
        self._order, self._last = grammar.order, len(tokens)
        self._columns = _columns_of(tokens, grammar.lookahead)
        self._steps = 0
        self.reach = 0
        """How many words, from the first, some parse accounts for."""
        self.highest_cost: float = inf
        """Of the parses that are still wanted. It may be lowered between two of them."""

    def parses(self) -> Iterator[Match]:
        """Raises TooManyReadings."""
        moves = self._moves()
        left = self._least_costs(moves)
        if (START, 0) not in left:
            return
        ties, seen = count(), _Seen()
        queue: list[tuple[int, int, Place, Edge]] = [(left[START, 0], 0, (START, 0), (0, (), 0, ()))]
        while queue and queue[0][0] <= self.highest_cost:
            _, _, place, so_far = heappop(queue)
            self._spend(5 + len(so_far[1]) // 4)
            if not seen.is_new(place, so_far[1]):
                continue
            if place[0] == END:
                yield Match(*so_far)
                continue
            for following, edge in moves[place]:
                if following in left:
                    longer = _joined(so_far, edge, 0 if following[0] == END else _PART)
                    heappush(queue, (longer[2] + left[following], -next(ties), following, longer))

    def anywhere(self, symbol: str) -> Iterator[tuple[int, Match]]:
        """Each match of one symbol, with the position at which it starts. Raises TooManyReadings."""
        for position, column in enumerate(self._columns):
            if symbol in column.rules:
                yield from ((position, Match(*edge)) for edge in self._parsed(symbol, position))

    def _moves(self) -> Moves:
        """From each place that the start leads to, in the order of their positions."""
        moves: Moves = {}
        reached: dict[int, set[str]] = {0: {START}}
        for position, column in enumerate(self._columns):
            if position not in reached:
                continue
            self.reach = position
            parts: dict[str, list[tuple[Place, Edge]]] = {}
            for last in reached[position]:
                moves[last, position] = onward = []
                for part in filter(column.rules.__contains__, self._order[last]):
                    if part not in parts:
                        parts[part] = []
                        for edge in self._parsed(part, position):
                            parts[part].append(((part, edge[0]), edge))
                            reached.setdefault(edge[0], set()).add(part)
                    onward += parts[part]
                if position == self._last and END in self._order[last]:
                    onward.append(((END, position), (position, (), 0, ())))
        return moves

    def _least_costs(self, moves: Moves) -> dict[Place, int]:
        """From each place that leads to the end of the sentence."""
        left = {(END, self._last): 0}
        for place, onward in reversed(moves.items()):
            for following, edge in onward:
                if following in left:
                    cost = left[following] + edge[2] + (0 if following[0] == END else _PART)
                    if cost < left.get(place, inf):
                        left[place] = cost
        return left

    def _parsed(self, symbol: str, position: int) -> Sequence[Edge]:
        """The symbol is one that may start there."""
        column = self._columns[position]
        if symbol in column.edges:
            return column.edges[symbol]
        edges: list[Edge] = []
        following, missing = column.seconds, column.missing
        for seconds, needs, rule in column.rules[symbol]:
            if seconds & following and not needs & missing:
                edges += self._applied(rule, position)
        column.edges[symbol] = edges = _cheapest(edges) if len(edges) > 1 else edges
        return edges

    def _applied(self, rule: Rule, position: int) -> Sequence[Edge]:
        edges: Sequence[Edge] = [(position, (), rule.cost, ())]
        for item in rule.items:
            longer = last = self._extended(edges, item.symbol)
            while last and item.repeats:
                last = self._extended(last, item.symbol)
                longer = longer + last
            if not item.is_optional:
                if not longer:
                    return ()
                edges = longer
            elif longer:
                edges = [*edges, *longer]
        if rule.build is None:
            return edges
        return [
            (end, built if type(built) is tuple else (built,), cost, notes)
            for end, values, cost, notes in edges
            if (built := rule.build(*values)) is not None
        ]

    def _extended(self, edges: Sequence[Edge], symbol: str) -> list[Edge]:
        longer: list[Edge] = []
        for edge in edges:
            end, values, cost, notes = edge
            column = self._columns[end]
            more = self._parsed(symbol, end) if symbol in column.rules else column.edges.get(symbol)
            if more:
                longer += [_joined(edge, each) for each in more] if values or cost or notes else more
        if longer:
            self._spend(len(longer))
        return longer

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooManyReadings


class _Seen:
    """The phrases with which each place was reached. They are slow to hash, and most places are reached only once."""

    def __init__(self) -> None:
        self._first: dict[Place, tuple[object, ...]] = {}
        self._others: set[tuple[Place, tuple[object, ...]]] = set()

    def is_new(self, place: Place, values: tuple[object, ...]) -> bool:
        if place not in self._first:
            self._first[place] = values
            return True
        if values == self._first[place] or (place, values) in self._others:
            return False
        self._others.add((place, values))
        return True


def _cheapest(edges: list[Edge]) -> list[Edge]:
    """Of those that build the same phrases from the same words."""
    if len({edge[0] for edge in edges}) == len(edges):
        return edges
    best: dict[tuple[int, object], Edge] = {}
    for edge in edges:
        if best.setdefault(key := edge[:2], edge)[2] > edge[2]:
            best[key] = edge
    return list(best.values())


def _joined(first: Edge, second: Edge, more_cost: int = 0) -> Edge:
    _, before, cost, notes = first
    end, values, own_cost, own_notes = second
    if before and values and values[0] is VERB and before[-1] is VERB:
        values = values[1:]  # However a run of verbs is cut up, it stands in the same place.
    return end, before + values, cost + own_cost + more_cost, notes + own_notes
