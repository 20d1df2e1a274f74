"""Finds the registry's measures and dimensions, and the catalog's values, wherever a text names them in full."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import Literal, NamedTuple

from postroom.language.words import Word, fold, number_forms, plain_words, split
from postroom.registry.catalog import Listing
from postroom.schemas.registry import Dimension, Registry

GAP = "..."
_WIDEST_GAP = 14
"""In words: room for a long name and a period."""
_SYMBOLS = {"&": "and", "+": "plus", "%": "percent"}


class Name(NamedTuple):
    kind: Literal["measure", "dimension", "value"]
    key: str
    """The measure or the dimension."""
    value: str = ""
    """In its canonical spelling."""


class Mention(NamedTuple):
    """Words that name something. With several `names` they are ambiguous."""

    start: int
    end: int
    names: tuple[Name, ...]
    is_exact: bool = True
    """False for another number or other word breaks than the name's own: "sign up" for "signups"."""
    rest: tuple[tuple[int, int], ...] = ()
    """The spans of the further pieces of a synonym with a gap."""

    @property
    def spans(self) -> tuple[tuple[int, int], ...]:
        return ((self.start, self.end), *self.rest)

    @property
    def length(self) -> int:
        return sum(end - start for start, end in self.spans) if self.rest else self.end - self.start


class Names:
    """An index of every name and its synonyms and aliases. Look-ups take time logarithmic in its size."""

    def __init__(self, registry: Registry, listings: Iterable[Listing] = ()) -> None:
        self.values: dict[str, list[str]] = _values(registry, listings)
        """Each dimension's values."""
        self.phrases: list[tuple[tuple[str, ...], Name]] = []
        """Every way to write every name, as folded words."""
        self._written: dict[str, list[tuple[str, Name]]] = defaultdict(list)
        self._gapped: dict[tuple[str, ...], list[Name]] = defaultdict(list)
        for written, name in _spellings(registry, self.values):
            self.phrases.append((tuple(plain_words(written)), name))
            pieces = tuple(map(_key, written.split(GAP) if name.kind == "measure" else [written]))
            if len(pieces) > 1:
                self._gapped[pieces].append(name)
            elif pieces[0]:
                self._written[pieces[0]].append((written, name))
        self._keys = sorted({*self._written, *(piece for pieces in self._gapped for piece in pieces)})
        self._opened_by = lru_cache(maxsize=4096)(partial(_opened_by, self._keys))

    def find(self, text: str, words: Sequence[Word] | None = None) -> list[Mention]:
        """The names in the text, in order. Where two overlap, the longer wins."""
        taken: set[int] = set()
        found = []
        for mention in self.candidates(text, split(text) if words is None else words):
            characters = {offset for span in mention.spans for offset in range(*span)}
            if taken.isdisjoint(characters):
                taken |= characters
                found.append(mention)
        return sorted(found, key=lambda mention: mention.start)

    def candidates(self, text: str, words: Sequence[Word]) -> list[Mention]:
        """Every mention, overlapping or not, the longest first."""
        hits = [
            hit
            for index, word in enumerate(words)
            if (stems := self._opened_by(word.text)) and not _continues(words, index)
            for hit in self._keys_from(words, index, stems)
        ]
        found: dict[tuple[int, int], Mention] = {}
        for hit in sorted(hits, key=lambda hit: not hit.is_exact):
            mention = self._mention(text, words, hit)
            if mention and (mention.start, mention.end) not in found:
                found[mention.start, mention.end] = mention
        whole = list(found.values())
        mentions = [*whole, *self._across_gaps(words, hits, whole)] if self._gapped else whole
        return sorted(mentions, key=lambda each: (-each.length, not each.is_exact))

    def _keys_from(self, words: Sequence[Word], first: int, stems: Sequence["_Stem"]) -> Iterator["_Hit"]:
        """`stems` are those of the first word."""
        for index in range(first, len(words)):
            if index > first:
                word = _SYMBOLS.get(words[index].text, words[index].text)
                if not word.isalnum():
                    if index - first > 2 and not (words[index - 2].text.isalnum() or words[index - 1].text.isalnum()):
                        return
                    continue
                stems = _grown(self._keys, stems, word)
            for stem in stems:
                if stem.is_a_key and not _continues(words, index + 1):
                    yield _Hit(stem.text, first, index + 1, stem.is_exact)
            if not (stems := [stem for stem in stems if stem.may_grow]):
                return

    def _mention(self, text: str, words: Sequence[Word], hit: "_Hit") -> Mention | None:
        start, end = words[hit.first].start, words[hit.after - 1].end
        typed = text[start:end]
        # "North, East" is a list of two, whatever else the catalog holds.
        entries = self._written.get(hit.key, [])
        for mark in ",;?":
            if mark in typed:
                entries = [entry for entry in entries if mark in entry[0]]
        if not entries:
            return None
        if len(entries) == 1 and typed == entries[0][0] and hit.after == hit.first + 1:
            return Mention(start, end, (entries[0][1],), hit.is_exact and _word_count(typed) == 1)
        # Punctuation is ignored, except to tell "A+" from "A-", and where it ends the name.
        literal = [entry for entry in entries if _is_written_at(text, start, entry[0])]
        if literal:
            longest = max(len(written) for written, _ in literal)
            end = max(end, start + longest)
            if start + longest > words[hit.after - 1].end:
                entries = [entry for entry in literal if len(entry[0]) == longest]
        count = sum(word.text.isalnum() for word in words[hit.first : hit.after])
        is_exact = hit.is_exact and any(_word_count(written) == count for written, _ in entries)
        return Mention(start, end, tuple(dict.fromkeys(name for _, name in entries)), is_exact)

    def _across_gaps(self, words: Sequence[Word], hits: list["_Hit"], whole: list[Mention]) -> Iterator[Mention]:
        """A gap stays inside a sentence, and holds no other measure."""
        by_key: dict[str, list[_Hit]] = defaultdict(list)
        for hit in hits:
            by_key[hit.key].append(hit)
        measures = {mention.start for mention in whole if mention.names[0].kind == "measure"}
        for pieces, names in self._gapped.items():
            for opening in by_key[pieces[0]]:
                chain = [opening]
                for piece in pieces[1:]:
                    after = chain[-1].after
                    chain += [hit for hit in by_key[piece] if after <= hit.first <= after + _WIDEST_GAP][:1]
                inside = [word for one, other in pairwise(chain) for word in words[one.after : other.first]]
                if len(chain) == len(pieces) and not any(w.text in "?;" or w.start in measures for w in inside):
                    (start, end), *rest = [(words[hit.first].start, words[hit.after - 1].end) for hit in chain]
                    yield Mention(start, end, tuple(dict.fromkeys(names)), rest=tuple(rest))


class _Stem(NamedTuple):
    """What some key starts with."""

    text: str
    is_exact: bool
    is_a_key: bool
    may_grow: bool


class _Hit(NamedTuple):
    key: str
    first: int
    after: int
    is_exact: bool


def without_suffix(label: str) -> str:
    """A dimension as people say it: "store" for the column "store id"."""
    return re.sub(r"(?<=\w) (?:id|name|code|key|no|number)$", "", label, flags=re.IGNORECASE)


@lru_cache(maxsize=4096)
def _word_count(name: str) -> int:
    return len(plain_words(name))


def _is_written_at(text: str, start: int, name: str) -> bool:
    return text.startswith(name, start) or fold(text[start : start + len(name)]) == fold(name)


def _opened_by(keys: list[str], word: str) -> Sequence[_Stem]:
    return _grown(keys, [_Stem("", True, False, True)], word) if word.isalnum() else ()


def _grown(keys: list[str], stems: Sequence[_Stem], word: str) -> list[_Stem]:
    """The stems with the word added, in either number, if one of the sorted keys still starts with them."""
    texts = {_join(stem.text, form): stem.is_exact and form == word for stem in stems for form in number_forms(word)}
    grown = []
    for text, is_exact in texts.items():
        place = bisect_left(keys, text)
        if holders := [key for key in keys[place : place + 2] if key.startswith(text)]:
            grown.append(_Stem(text, is_exact, is_a_key=holders[0] == text, may_grow=holders[-1] != text))
    return grown


def _continues(words: Sequence[Word], index: int) -> bool:
    """Whether the word is the rest of the one before, as the "2" of "B2"."""
    return (
        0 < index < len(words)
        and words[index - 1].end == words[index].start
        and (words[index - 1].text + words[index].text).isalnum()
    )


def _join(key: str, word: str) -> str:
    """Keys have no spaces, so that "e-commerce" finds "ecommerce"; but "1 23" is not "12 3"."""
    return f"{key}.{word}" if key[-1:].isdigit() and word[0].isdigit() else key + word


def _key(written: str) -> str:
    words = (_SYMBOLS.get(word.text, word.text) for word in split(written))
    return reduce(_join, filter(str.isalnum, words), "")


def _values(registry: Registry, listings: Iterable[Listing]) -> dict[str, list[str]]:
    used = (dimension for measure in registry.measures for dimension in registry.dimensions_of(measure))
    values: dict[str, dict[str, None]] = {dimension: {} for dimension in used}
    for listing in listings:
        for dimension in listing.values.keys() & values.keys():
            values[dimension] |= dict.fromkeys(listing.values[dimension])
    return {dimension: list(names) for dimension, names in values.items()}


def _spellings(registry: Registry, values: dict[str, list[str]]) -> Iterator[tuple[str, Name]]:
    for key, measure in ((key, each) for key, each in registry.measures.items() if not each.hidden):
        for written in dict.fromkeys((registry.measure_label(key), key.replace("_", " "), *measure.synonyms)):
            yield written, Name("measure", key)
    for key, names in values.items():
        dimension = registry.dimensions.get(key) or Dimension()
        own = registry.dimension_label(key), key.replace("_", " ")
        shorter = [short for short in map(without_suffix, own) if short.replace(" ", "_") not in values]
        for written in dict.fromkeys((*own, *shorter, *dimension.synonyms)):
            yield written, Name("dimension", key)
        for value in names:
            for written in (value, *dimension.aliases.get(value, ())):
                yield written, Name("value", key, value)
