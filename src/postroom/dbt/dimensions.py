"""The registry's dimensions. In dbt a name has a meaning in each model, and in a registry it has one in all."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from postroom.dbt.artifacts import Dimension, Entity, NotCarried
from postroom.dbt.owners import wording
from postroom.dbt.tables import Table
from postroom.schemas.query import GRAINS

_EVENTS = {
    "order",
    "transaction",
    "invoice",
    "payment",
    "booking",
    "session",
    "visit",
    "event",
    "ticket",
    "item",
    "line",
}


class Dimensions:
    def __init__(self, tables: list[Table]) -> None:
        self.entries: dict[str, dict[str, Any]] = {}
        """The registry's `dimensions`."""
        self._tables = tables
        self._reaches = [_reached(table) for table in tables]
        self._declared = {each.name for table in tables for each in table.model.dimensions}

    def declare(self) -> Iterator[tuple[str, str]]:
        """Gives the tables their dimensions, and says which are left out and why."""
        for table in self._tables:
            for dimension in (each for each in table.model.dimensions if each.type == "categorical"):
                try:
                    self._add(table, dimension)
                except NotCarried as why:
                    yield f"the dimension {dimension.name} of {table.name}", str(why)
        pointed_to = (each.name for table in self._tables for each in table.model.entities if each.type == "foreign")
        for entity in dict.fromkeys(pointed_to):
            try:
                self._add_entity(entity)
            except NotCarried as why:
                yield f"the breakdown by {entity}", str(why)
        for table in self._tables:
            self._add_roles(table)

    def _add(self, table: Table, dimension: Dimension) -> None:
        name, entry = dimension.name, wording(dimension, "synonyms")
        rivals = [each for each in self._tables if each is not table and each.model.dimension(name)]
        if name in GRAINS or any(table in reach and not reach.isdisjoint(rivals) for reach in self._reaches):
            own = _noun(next(iter(table.model.own_entities), table.name))
            is_shared = any(_noun(entity) == own for rival in rivals for entity in rival.model.own_entities[:1])
            name = f"{table.name if is_shared or f'{own}_{name}' in self._declared else own}_{name}"
            short = [] if dimension.name in GRAINS else [entry.pop("label", dimension.name.replace("_", " "))]
            entry["synonyms"] = [*short, *entry.get("synonyms", ())]
        table.dimensions[name] = table.column(dimension)
        if entry := {key: value for key, value in entry.items() if value}:
            self.entries.setdefault(name, entry)

    def _add_entity(self, name: str) -> None:
        """Its members go by their names if its own model has those, and else by their ids."""
        holders = [(table, entity) for table in self._tables if (entity := table.model.entity(name))]
        for table, entity in holders:
            is_its_own = name in table.model.own_entities and not table.has_history
            if is_its_own and (label := _label_of(table, entity)) and _noun(name) not in {*self._declared, *GRAINS}:
                table.dimensions[_noun(name)] = {"key": table.column(entity), "label": table.column(label)}
                return
        if _noun(name).rpartition("_")[2] in _EVENTS:
            raise NotCarried("it has about as many values as there are rows, so list them with the table's `records`")
        if name in {*self._declared, *GRAINS}:
            return
        same = (
            dimension
            for table, entity in holders
            for dimension, column in table.dimensions.items()
            if column == table.column(entity) and dimension in self._declared
        )
        if twin := next(same, None):
            # Two dimensions with the same values would make each value ambiguous.
            self.entries.setdefault(twin, {}).setdefault("synonyms", []).append(name.replace("_", " "))
        else:
            for table, entity in holders:
                table.dimensions[name] = table.column(entity)

    def _add_roles(self, table: Table) -> None:
        """A model that is joined twice, as for the buyer and the seller, lends its dimensions to each."""
        for link in (link for link in table.links if link.name != link.there.name):
            for dimension in (each for each in link.there.model.dimensions if each.type == "categorical"):
                if (name := f"{_noun(link.entity)}_{dimension.name}") not in self._declared:
                    with suppress(NotCarried):  # It has been reported for its own model.
                        table.dimensions[name] = f"{link.name}.{link.there.column(dimension)}"


def _label_of(table: Table, entity: Entity) -> Dimension | None:
    names = [f"{_noun(entity.name)}_name", *(("name", "full_name") if entity.type == "primary" else ())]
    return next(filter(None, map(table.model.dimension, names)), None)


def _noun(entity: str) -> str:
    return entity.removesuffix("_id").removesuffix("_key").removeprefix("id_")


def _reached(table: Table) -> set[Table]:
    found = [table]
    for each in found:
        found += {link.there for link in each.links}.difference(found)
    return set(found)
