"""Loads `english.grammar` and `english.words`. Each file's head explains its notation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib.resources import files
from itertools import product

from postroom.services.extract.grammar import builders
from postroom.services.extract.grammar.builders.common import Builder
from postroom.services.extract.grammar.lookahead import Lookahead
from postroom.services.extract.grammar.preferences import cost_of
from postroom.services.extract.grammar.rules import Item, Rule

START, END = "start", "end"
QUOTED = "QUOTED"
_ITEM = re.compile(r'("[^"]+"|\w+)([?*+]?)')
_RULE = re.compile(r'((?:"[^"]+"|[^-!"])+)(?:-> (\w+)(?:\(([^)]*)\))? ?)?(?:!(\w+))?')


@dataclass
class Grammar:
    rules: dict[str, list[Rule]] = field(default_factory=lambda: defaultdict(list))
    order: dict[str, list[str]] = field(default_factory=dict)
    """For each part of a sentence, the parts that may come next."""
    phrases: dict[tuple[str, ...], list[tuple[str, tuple[str, ...]]]] = field(default_factory=lambda: defaultdict(list))
    """A phrase's words, to each class that it is in and its senses there."""
    quoted: dict[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)
    """A phrase's words, to each item in quotes that holds it. In `phrases` they are the one class QUOTED."""
    openings: set[tuple[str, ...]] = field(default_factory=set)
    """The words with which some longer phrase begins."""
    words: set[str] = field(default_factory=set)

    def add_words(self, name: str, senses: tuple[str, ...], text: str) -> None:
        for words in _phrases(text):
            if (name, senses) not in self.phrases[words]:
                self.phrases[words].append((name, senses))
                self.openings.update(words[:length] for length in range(1, len(words)))
                self.words.update(words)

    def add_quoted(self, symbol: str) -> None:
        self.add_words(QUOTED, (), text := symbol.strip('"'))
        for words in _phrases(text):
            self.quoted[words] = tuple(dict.fromkeys((*self.quoted.get(words, ()), symbol)))

    @cached_property
    def lookahead(self) -> Lookahead:
        return Lookahead(self.rules)


@cache
def english() -> Grammar:
    grammar = Grammar()
    for head, body in _entries("english.words"):
        name, *senses = head.split()
        grammar.add_words(name, tuple(senses), " ".join(body))
    for head, body in _entries("english.grammar"):
        if head.startswith("after "):
            grammar.order[head.removeprefix("after ")] = " ".join(body).split()
        else:
            grammar.rules[head] += [_rule(line, grammar) for line in body]
    grammar.rules, grammar.phrases = dict(grammar.rules), dict(grammar.phrases)
    return grammar


def _entries(name: str) -> Iterator[tuple[str, list[str]]]:
    """An entry is a head, a colon, and the lines up to the next line that is not indented."""
    text = re.sub(r"(?m)^\s*# .*$|^#$|  # .*$", "", files(__package__).joinpath(name).read_text("utf-8"))
    for entry in re.split(r"\n(?=\S)", text.strip()):
        head, body = re.split(r":(?=\s)", entry, maxsplit=1)
        yield head, [line.strip() for line in body.splitlines() if line.strip()]


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    for phrase in re.split(r"(?<=\S),\s", text):
        for choice in product(*(word.split("|") for word in phrase.split())):
            if words := tuple(filter(None, choice)):
                yield words


def _rule(line: str, grammar: Grammar) -> Rule:
    if not (parts := _RULE.fullmatch(line)):
        raise ValueError(f"Not a rule: {line}")
    pattern, builder, constants, preference = parts.groups()
    items = tuple(Item(symbol, mark in ("?", "*"), mark in ("*", "+")) for symbol, mark in _ITEM.findall(pattern))
    for item in items:
        if item.symbol.startswith('"'):
            grammar.add_quoted(item.symbol)
    build: Builder | None = builders.named(builder) if builder else None
    if build and constants:
        build = partial(build, *constants.split(", "))
    return Rule(items, build, cost_of(preference) if preference else 0)
