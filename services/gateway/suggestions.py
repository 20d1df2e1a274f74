"""Questions to start with, made from the measures that the asker can really get figures for."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, cycle, zip_longest

from postroom.language.display import plural
from postroom.registry.ownership import decide, is_visible
from postroom.schemas.registry import Registry

MOST = 6


def suggestions(registry: Registry, home: str | None) -> list[str]:
    """They name no period and no value, since the registry does not know what the data covers."""
    answerable = [name for name in _unambiguous(registry) if _is_answerable(registry, name, home)]
    # A team's own specialist need not support trends and rankings, as SQL does.
    in_tables = [name for name in answerable if all(registry.measures[part].table for part in registry.parts_of(name))]
    if not in_tables:
        return [f"Show {registry.measure_label(name)}" for name in answerable[:MOST]]
    measures = _by_turns(in_tables, registry, home)
    joint = list(_across_teams(measures, registry, home))[:1]
    questions: dict[str, None] = {}
    for turn, name in zip(range(MOST * 2), cycle(measures)):
        forms = _forms(name, turn, registry)
        questions[forms[(turn + turn // len(measures)) % len(forms)]] = None
    return [*list(questions)[: MOST - len(joint)], *joint]


def _is_answerable(registry: Registry, name: str, home: str | None) -> bool:
    """One that looks back in time needs a period, which a suggestion does not name."""
    parts = registry.parts_of(name)
    if registry.measures[name].hidden or not registry.derivations.timed.keys().isdisjoint(parts):
        return False
    return is_visible(registry, name, home) and all(decide(registry, part, home).team for part in parts)


def _unambiguous(registry: Registry) -> list[str]:
    """A label that another measure also answers to would only bring a question back."""
    uses = Counter(
        phrase
        for name, measure in registry.measures.items()
        for phrase in {each.casefold() for each in (registry.measure_label(name), *measure.synonyms)}
    )
    return [name for name in registry.measures if uses[registry.measure_label(name).casefold()] == 1]


def _by_turns(measures: list[str], registry: Registry, home: str | None) -> list[str]:
    """One of each team's, the asker's own first, and so on."""
    owned: dict[str | None, list[str]] = {home: []}
    for name in measures:
        owned.setdefault(registry.owner_of(name), []).append(name)
    return [name for one_each in zip_longest(*owned.values()) for name in one_each if name]


def _forms(name: str, turn: int, registry: Registry) -> list[str]:
    label = registry.measure_label(name)
    forms = [f"Show {label} by month"] if registry.is_dated(name) else []
    if dimensions := registry.dimensions_of(name):
        dimension = registry.dimension_label(dimensions[turn % len(dimensions)])
        forms += [f"Top 5 {plural(dimension)} by {label}", f"Break down {label} by {dimension}"]
    return forms or [f"Show {label}"]


def _across_teams(measures: list[str], registry: Registry, home: str | None) -> Iterator[str]:
    teams = {name: decide(registry, registry.parts_of(name)[0], home).team for name in measures}
    for first, second in combinations(measures[: MOST * 2], 2):
        shared = [name for name in registry.dimensions_of(first) if name in registry.dimensions_of(second)]
        if shared and teams[first] != teams[second]:
            labels = registry.measure_label(first), registry.measure_label(second)
            yield f"Show {labels[0]} and {labels[1]} by {registry.dimension_label(shared[0])}"
