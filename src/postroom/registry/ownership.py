"""The ownership rule. The same measure and the same home team give the same decision, always."""

from dataclasses import dataclass
from typing import Literal

from postroom.schemas.registry import Registry, once_per_registry


@dataclass(frozen=True)
class Decision:
    """Who computes one measure for one asker."""

    case: Literal["local", "federated", "delegate", "cannot"]
    team: str | None
    reason: str


@once_per_registry
def decide(registry: Registry, name: str, home: str | None) -> Decision:
    """Applies the rule to a measure that is not derived; one that is goes by its parts."""
    if timed := registry.derivations.timed.get(name):
        name = timed.measure
    measure, label, owner = registry.measure(name), registry.measure_label(name), registry.owner_of(name)
    if not is_visible(registry, name, home):
        asker = home or "someone with no team"
        return Decision("cannot", None, f"{owner or 'its owner'} has not made {label} visible to {asker}")
    if owner is None or not (measure.table or registry.teams[owner].specialist != "sql"):
        return Decision("cannot", None, f"no team has a source for {label}")
    if home == owner:
        return Decision("local", home, f"{home} owns {label}")
    if home is None:
        return Decision("delegate", owner, f"{owner} owns {label}, and the asker has no team")
    if not measure.published_formula or not measure.table:
        return Decision("delegate", owner, f"{owner} owns {label} and has not published the formula")
    if not can_query(registry, home, measure.table) or registry.teams[home].specialist != "sql":
        return Decision("delegate", owner, f"{owner} owns {label}, and {home} cannot read its table")
    return Decision("federated", home, f"{owner} publishes the formula for {label} and shares its table with {home}")


@once_per_registry
def is_visible(registry: Registry, name: str, home: str | None) -> bool:
    """Whether the team may see the measure's figures. A derived measure is closed when any that it is made of is."""
    return all(
        (audience := registry.measure(each).visible_to) is None
        or (home is not None and home in (*audience, registry.owner_of(each)))
        for each in registry.derivations.inputs(name)
    )


@once_per_registry
def may_see_formula(registry: Registry, name: str, home: str | None) -> bool:
    owns = home is not None and home == registry.owner_of(name)
    return owns or (registry.measure(name).published_formula and is_visible(registry, name, home))


def may_see_records(registry: Registry, table: str, home: str | None) -> bool:
    """Whether the table's single rows are open to the team. As with a measure, the owner is never shut out."""
    if registry.records_of(table) is None:
        return False
    audience = registry.audience_of_records(table)
    return audience is None or home in (*audience, registry.tables[table].owner)


def can_query(registry: Registry, team: str, table: str) -> bool:
    """Whether it can read the table and all that the table joins."""
    return all(can_read(registry, team, each) for each in registry.joins.reached(table))


def can_read(registry: Registry, team: str, table: str) -> bool:
    return team == registry.tables[table].owner or team in registry.tables[table].shared_with
