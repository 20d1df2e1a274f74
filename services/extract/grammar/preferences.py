"""The only grounds on which one complete reading beats another. Readings that tie are offered as choices.

A token or a rule carries the name of what it goes against. The first entry outweighs any number of the later ones.
"""

from functools import cache

PREFERENCES = {
    "word_as_name": 'A word such as "in" or "it" is no name, unless it is written as one.',
    "name_as_word": "A name in the data or the registry is never passed over as an everyday word.",
    "split_name": "The words of a name stay together.",
    "fragment": "An everyday word, or a whole name, beats a part of a long name.",
    "remark": "A clause is a remark only if the question makes no sense with it.",
    "clauses": "One question beats two.",
    "nested": "One step beats two.",
    "hint": "A measure's own name beats words that are scattered or inflected.",
    "narrow": "A name or a period applies to the whole question, if it can.",
    "second_sense": "A word that is a measure and also a field, a noun or a dimension is the measure, if it can be.",
    "split_phrase": 'The words of a set phrase, such as "at least", stay together.',
    "length": "Fewer and longer phrases beat more and shorter ones.",
}
_STEP = 1_024
_COSTS: dict[str, int] = {name: _STEP**rank for rank, name in enumerate(reversed(PREFERENCES))}


@cache
def cost_of(*names: str) -> int:
    return sum(_COSTS[name] for name in names)


def times(name: str, cost: int) -> int:
    """How often a reading goes against this preference."""
    return cost // _COSTS[name] % _STEP


def keeps_names_whole(cost: int, first: int) -> bool:
    """A reading that made no sense is no reason to take a name apart."""
    return times("split_name", cost) <= times("split_name", first)


def liberties(cost: int) -> int:
    """How far a reading departs from the names as typed. An answer never beats a doubt by departing further."""
    return cost // _COSTS["fragment"]
